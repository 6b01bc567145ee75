"""The matrix as Weka's ARFF."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from featurekit import Cell, Problem, Table, decode_text
from featurekit_plugins.formats.matrices.parts import from_text_rows, numbers_as_text

_PLAIN = re.compile(r"\w[\w.\-]*", re.ASCII)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "\\'\"%"}
    | {character: "\\" + letter for letter, character in _CONTROLS.items()}
)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*+({_QUOTED}|[^,'\"]*+)\s*+,")


def write_arff(table: Table, path: Path) -> None:
    """Text columns are nominal, since most of Weka's classifiers refuse strings."""
    labels: dict[str, Sequence[Cell]] = {"id": table.ids, **table.metadata}
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("@relation featurekit\n\n")
        for name, cells in labels.items():
            classes = sorted({cell for cell in cells if isinstance(cell, str)})
            kind = "{" + ",".join(map(_value, classes)) + "}" if classes else "numeric"
            file.write(f"@attribute {_value(name)} {kind}\n")
        file.writelines(f"@attribute {_value(name)} numeric\n" for name in table.names)
        file.write("\n@data\n")
        for row, *head in zip(table.values, *labels.values(), strict=True):
            file.write(",".join([*map(_value, head), numbers_as_text(row, missing="?")]) + "\n")


def read_arff(path: Path) -> Table:
    lines = _lines(path)
    header: list[str] = []
    for _, line in lines:
        if line.lower().startswith("@data"):
            return from_text_rows(header, ((number, _split(number, row)) for number, row in lines))
        if attribute := _ATTRIBUTE.match(line):
            header.append(_text(attribute[1]))
    raise Problem("it has no @data line, so it is cut off or is no ARFF file.")


def _value(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "?" if cell is None else str(cell)
    return cell if _PLAIN.fullmatch(cell) else f'"{cell.translate(_ESCAPES)}"'


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    data = io.BytesIO(decode_text(path.read_bytes()).encode())
    for number, line in enumerate(io.TextIOWrapper(data, encoding="utf-8"), 1):
        if (text := line.strip()) and not text.startswith("%"):
            yield number, text


def _split(number: int, line: str) -> list[str]:
    if line.startswith("{"):
        raise Problem("it is a sparse ARFF file. Convert it with Weka's SparseToNonSparse filter.")
    line += ","
    # Only the start of a row has quoted text. The many numbers after it are split the quick way.
    last_quote = max(line.rfind("'"), line.rfind('"'))
    cells, at = [], 0
    while at <= last_quote:
        if not (value := _VALUE.match(line, at)):
            raise Problem(f"a quotation mark in row {number} does not enclose a whole value. Correct it.")
        cells.append(_text(value[1].strip()))
        at = value.end()
    return cells + ["" if cell == "?" else cell for cell in map(str.strip, line[at:].split(",")[:-1])]


def _text(value: str) -> str:
    if value.startswith(("'", '"')):
        return re.sub(r"\\(.)", lambda escape: _CONTROLS.get(escape[1], escape[1]), value[1:-1])
    return "" if value == "?" else value
