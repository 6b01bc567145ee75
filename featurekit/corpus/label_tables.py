"""Joining label tables to recordings."""

import re
from collections.abc import Sequence
from pathlib import Path

from featurekit import tables
from featurekit.contract.problem import FeaturekitError
from featurekit.contract.recording import Cell, Recording
from featurekit.corpus.files import AUDIO_SUFFIXES, folded, listed
from featurekit.corpus.key_column import Key, choose_key
from featurekit.corpus.lookup import WHOLE_NUMBER, Index, Matches
from featurekit.installed.hook_calls import Hooks

FILE_COLUMNS = {
    "audio": "audio audiofile audiopath audiofilepath wav",
    "transcript": "transcript transcriptfile transcriptpath transcription",
    "turns": "turnsfile turnspath rttm",
    "file": "file filename filepath path",
    "text": "text",
}
"""A manifest's columns for its inputs, with the names that each goes by (less spaces and underscores)."""

_NEVER_LABELS = frozenset(" ".join(FILE_COLUMNS.values()).split())


def join(
    recordings: Sequence[Recording], rows: Sequence[dict[str, Cell]], paths: Sequence[Path], hooks: Hooks
) -> list[str]:
    """Add each table's columns to the recordings' `rows` of metadata. Returns what the user should know."""
    if not paths:
        return []
    suffixes = AUDIO_SUFFIXES.union(hooks.suffixes_where(lambda format: format.holds == "words"))
    by_id = Index(((index, name) for index, one in enumerate(recordings) for name in _names(one)), suffixes)
    notices: list[str] = []
    # Tables that begin with the same column, such as one for each group, make up one table between them.
    covered: dict[str, tuple[list[Path], set[int]]] = {}
    for path in paths:
        table = tables.read_columns(path)
        key = choose_key(path, table, by_id, recordings, rows)
        names = [
            name
            for name in table.cells
            if name
            and re.sub(r"[ _]", "", name) not in _NEVER_LABELS
            and (name != key.column or name == "subject")
        ]
        for name in names:
            if not (key.by_subject and name == key.column):
                _fill(name, table.typed(name), key.matches, recordings, rows, path)
        sources, indexes = covered.setdefault("".join(names[:1]), ([], set()))
        sources.append(path)
        indexes.update(key.found)
        notices += [*table.notices, *_row_notices(path, table, key, recordings)]
    for sources, indexes in covered.values():
        if left := [one.id for index, one in enumerate(recordings) if index not in indexes]:
            notices.append(f"Recordings with no row in {listed(sources)}: {listed(left)}.")
    return notices


def _names(recording: Recording) -> list[str]:
    """Its id, and the paths of its files as a table might give them."""
    paths = [path for path in (recording.audio, recording.transcript) if isinstance(path, Path)]
    stem = paths[0].stem if paths else ""
    return [recording.id, *("/".join([*path.parts[-4:-1], stem]) for path in paths)]


def _fill(
    name: str,
    cells: list[Cell],
    matches: Matches,
    recordings: Sequence[Recording],
    rows: Sequence[dict[str, Cell]],
    path: Path,
) -> None:
    for row in rows:
        row.setdefault(name, None)
    for cell, found in zip(cells, matches, strict=True):
        for index in found if cell is not None else ():
            earlier = rows[index][name]
            if earlier is None:
                rows[index][name] = cell
            elif _plain(earlier) != _plain(cell):
                raise FeaturekitError(
                    f"The recording '{recordings[index].id}' has two values for {name}: '{earlier}' and, in "
                    f"{listed([path])}, '{cell}'. Correct one, or rename the column. "
                    "A table with a row for each visit needs a column of the recordings' ids."
                )


def _plain(cell: Cell) -> str:
    text = folded(str(cell))
    return whole[1] if (whole := WHOLE_NUMBER.fullmatch(text)) else text


def _row_notices(path: Path, table: tables.Columns, key: Key, recordings: Sequence[Recording]) -> list[str]:
    notices = []
    if {"start", "end"} <= table.cells.keys():
        notices.append(
            f"The start and end in {listed([path])} are only labels, and cut nothing. To measure those "
            "parts, give the table as the input."
        )
    rows = list(zip(table.row_numbers, key.cells, key.matches, strict=True))
    if left := [cell[:40] or f"row {number}" for number, cell, found in rows if not found]:
        notices.append(f"Rows of {listed([path])} that match no recording: {listed(left)}.")
    if not key.by_subject and (shared := next((found for found in key.matches if len(found) > 1), None)):
        notices.append(
            f"Some rows of {listed([path])} match several recordings, such as "
            f"{listed([recordings[index].id for index in shared], 2)}, and were given to each."
        )
    return notices
