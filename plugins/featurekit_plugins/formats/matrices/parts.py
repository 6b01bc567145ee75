"""What the matrix formats share: telling features from metadata, and numbers as text."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from pydantic_core import from_json, to_json

from featurekit import Array, Cell, Problem, Table, tables

# Not three underscores, which survey exports put in labels, nor pandas's __index_level_0__.
_FEATURE = re.compile(r"[^_]__[^_]")
_ROW_NAMES = ("", "__index_level_0__")


def is_feature(name: str) -> bool:
    return _FEATURE.search(name) is not None


def numbers_as_text(row: Array, *, missing: str) -> str:
    """Comma-separated, in the fewest digits that read back exactly. Several times faster than `repr`."""
    return to_json(row.tolist(), inf_nan_mode="null")[1:-1].decode().replace("null", missing)


def assemble(others: dict[str, list[Cell]], names: list[str], values: Array) -> Table:
    """A table from its features and its other columns. Without `id`, row names or numbers are the ids."""
    if not names:
        raise Problem("it has no feature columns, whose names look like pause__count.")
    keys = (name for wanted in ("id", *_ROW_NAMES) for name in sorted(others)[::-1] if name.lower() == wanted)
    key = next(keys, None)
    cells = range(1, len(values) + 1) if key is None else others[key]
    ids = ["" if cell is None else str(cell) for cell in cells]
    if "" in ids:
        raise Problem(f"data row {ids.index('') + 1} has no id. Give it one, or delete the row.")
    for id, count in Counter(ids).most_common(1):
        if count > 1:
            raise Problem(f"{count} rows have the id '{id}'. Give each row its own.")
    metadata = {name: cells for name, cells in others.items() if name != key and name not in _ROW_NAMES}
    values[np.isinf(values)] = np.nan
    return Table(ids, metadata, names, values)


def from_text_rows(
    header: list[str], rows: Iterable[tuple[int, list[str]]], *, decimal_comma: bool = False
) -> Table:
    """A table from numbered rows of text, of which only one is held at a time."""
    wanted = list(map(is_feature, header))
    names = list(compress(header, wanted))
    places = {name: at for at, name in reversed(list(enumerate(header))) if not wanted[at]}
    others: dict[str, list[Cell]] = {name: [] for name in header if name in places}
    buffer, count = bytearray(), 0
    for line, cells in rows:
        if len(cells) != len(header):
            raise Problem(
                f"row {line} has {len(cells)} cells under {len(header)} column names. "
                "The file may be cut off; copy or extract it again."
            )
        buffer += _numbers(list(compress(cells, wanted)), names, line, decimal_comma).tobytes()
        count += 1
        for name, at in places.items():
            others[name].append(cells[at] or None)
    return assemble(others, names, np.frombuffer(buffer).reshape(count, len(names)))


def _numbers(cells: list[str], names: Sequence[str], line: int, decimal_comma: bool) -> Array:
    try:
        values = np.array(from_json(f"[{','.join([cell or 'NaN' for cell in cells])}]"), dtype=np.float64)
        if values.shape == (len(cells),):
            return values
    except (ValueError, TypeError, OverflowError):
        pass  # Spelt in a way that JSON lacks, such as NA or 1,5.
    decimal_comma |= any("," in cell and tables.number(cell) is not None for cell in cells)
    return np.array([_number(*pair, line, decimal_comma) for pair in zip(cells, names, strict=True)])


def _number(cell: str, name: str, line: int, decimal_comma: bool) -> float:
    try:
        return math.nan if tables.is_missing(cell) else float(cell)
    except ValueError:
        value = tables.number(cell, decimal_comma=decimal_comma)
    if value is None:
        raise Problem(
            f"'{cell[:30]}' in row {line} of the feature column {name} is not a plain number. "
            "Correct it or, if the column is no feature, take the __ out of its name."
        )
    return float(value)
