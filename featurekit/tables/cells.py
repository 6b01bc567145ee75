"""What the text in a cell means."""

import math
import re
import unicodedata
from collections.abc import Sequence

from featurekit.contract.recording import Cell

_NUMBER = re.compile(r"-?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
# With both marks, or with spaces, the groups of three can only be thousands.
_GROUPED = re.compile(
    r"-?[1-9]\d{0,2}(?:([,.])\d{3}(?:\1\d{3})*(?!\1)[,.]\d+|([\xa0\u202f])\d{3}(?:\2\d{3})*([,.]\d+)?)"
)
_LAST_MARK = re.compile(r"([,.])[^,.]*$")
_FORMULA = re.compile(r"'*[=+\-@\t\r＝＋－＠]")
# As R, pandas and Excel write an empty cell. In another letter case, each could be something that was said.
_BLANK = frozenset({"", "NA", "N/A", "#N/A", "NaN", "<NA>"})
_GAP = frozenset({*map(str.lower, _BLANK), "null"})
_MISSING = _GAP | {"n.a.", "#null!", "#div/0!", "#value!"}
_UNKNOWN = frozenset({".", "?"})
# These can be categories, as in + and -, so they mean "missing" only among numbers.
_NO_NUMBER = _UNKNOWN | {"-", "--", "–", "—", "none"}
NO_LABEL = _GAP | _UNKNOWN
"""Lower-case cells that name no class."""
_MOST_EXACT_DIGITS = 15


def is_blank(text: str) -> bool:
    """Whether a cell, where any words may stand, says that there are none."""
    return text in _BLANK


def is_missing(text: str) -> bool:
    """Whether a cell, where a number is expected, says that there is none."""
    folded = text.strip().lower()
    return folded in _MISSING or folded in _NO_NUMBER


def number(text: str, *, decimal_comma: bool = False) -> int | float | None:
    """The number in a cell, or None. `007` is a code, and `1,234` needs `decimal_comma` to be 1.234."""
    text = text.strip().replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        text, decimal_comma = text.replace(grouped[1] or grouped[2], ""), True
    if decimal_comma or not _THOUSANDS.fullmatch(text):
        text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text):
        return None
    if (digits := text.lstrip("-")).isdigit():
        return int(text) if len(digits) <= _MOST_EXACT_DIGITS else None
    return value if math.isfinite(value := float(text)) else None


def typed_column(cells: Sequence[Cell], *, decimal_comma: bool = False) -> list[Cell]:
    """Whole numbers, floats or text, whichever fits every cell. Empty cells and `NA` become None."""
    texts = ["" if cell is None else unicodedata.normalize("NFC", str(cell).strip()) for cell in cells]
    present = {text for text in texts if not is_missing(text)}
    marks = {text: mark[1] for text in present if (mark := _LAST_MARK.search(text))}
    decimal_comma |= any(mark == "," and not _THOUSANDS.fullmatch(text) for text, mark in marks.items())
    numbers = {text: number(text, decimal_comma=decimal_comma) for text in present}
    if not numbers or None in numbers.values() or len(set(marks.values())) > 1:
        return [None if text.lower() in _MISSING else text for text in texts]
    values = [numbers.get(text) for text in texts]
    if any(isinstance(value, float) for value in values):
        return [None if value is None else float(value) for value in values]
    return list(values)


def escape_formula(text: str) -> str:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    return "'" + text if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
