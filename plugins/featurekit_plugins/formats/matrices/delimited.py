"""The matrix as CSV and TSV."""

import re
from dataclasses import replace
from pathlib import Path

from featurekit import Cell, Table, tables
from featurekit_plugins.formats.matrices.parts import from_text_rows, numbers_as_text

# Every separator, since a spreadsheet may split at another than ours and then run the piece after it.
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^ ')


def write_delimited(table: Table, path: Path, *, separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(separator.join(map(_cell, ["id", *table.metadata, *table.names])) + "\n")
        for row, *labels in zip(table.values, table.ids, *table.metadata.values(), strict=True):
            numbers = numbers_as_text(row, missing="").replace(",", separator)
            file.write(separator.join([*map(_cell, labels), numbers]) + "\n")


def read_delimited(path: Path) -> Table:
    sheet = tables.open_table(path)
    table = from_text_rows(sheet.header, sheet.rows, decimal_comma=sheet.decimal_comma)
    metadata = {
        name: [_restored(cell, sheet.decimal_comma) for cell in cells]
        for name, cells in table.metadata.items()
    }
    return replace(table, ids=list(map(tables.unescape_formula, table.ids)), metadata=metadata)


def _cell(value: Cell) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = tables.escape_formula(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _restored(cell: Cell, decimal_comma: bool) -> Cell:
    if not isinstance(cell, str):
        return cell
    is_decimal = decimal_comma and tables.number(cell, decimal_comma=True) is not None
    return cell.replace(",", ".") if is_decimal else tables.unescape_formula(cell)
