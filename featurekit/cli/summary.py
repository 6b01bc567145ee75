"""What commands print: aligned lists, and the closing summary on stderr."""

import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from featurekit.support.phrases import count, some

if TYPE_CHECKING:
    from featurekit.engine.run import Run
    from featurekit.matrix.result import Report

_MOST_FAILURES, _MOST_NOTICES = 20, 8


def say(message: str) -> None:
    print(message, file=sys.stderr)


def effort(run: "Run", started: float) -> str:
    """How long a run took since `started`, and how much of it the cache spared."""
    reused = f", {run.reused:,} from the cache" if run.reused else ""
    return f"in {time.perf_counter() - started:.1f} s{reused}"


def show_reports(reports: "Iterable[Report]") -> None:
    """Failures one by one, and each notice once with the recordings that it concerns."""
    notices: dict[str, list[str]] = {}
    failures: dict[str, None] = {}
    for report in reports:
        if report.severity == "failure":
            failures[report.message] = None
        else:
            notices.setdefault(report.message, []).extend([report.id] if report.id else [])
    lines = [f"Notice: {_naming(ids)}{message}" for message, ids in notices.items()]
    _show(lines, _MOST_NOTICES, "notice")
    _show([f"Failed: {message}" for message in failures], _MOST_FAILURES, "failure")


def _naming(ids: list[str]) -> str:
    return f"{some(ids, 3)}: " if ids else ""


def _show(lines: list[str], most: int, noun: str) -> None:
    for line in lines[:most]:
        say(line)
    if len(lines) > most:
        say(f"… and {count(len(lines) - most, f'more {noun}')}.")


def print_columns(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
