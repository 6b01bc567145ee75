"""Quick looks at files while recordings are found. Cached runs do this too, so it loads no reader."""

import re
from pathlib import Path

from featurekit import tables

_WHISPER = re.compile(r'"segments"\s*:\s*\[\s*[{\]]')
_WHISPER_OPENING = re.compile(r'\s*\{\s*"text"\s*:\s*"')
_COLUMNS = ("speaker", "begin", "end")
_PEEK_BYTES = 200_000


def first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_PEEK_BYTES)
    except OSError:
        return b""


def ascii_opening(path: Path) -> str:
    """In any encoding, this is enough to know a file's kind without loading a decoder."""
    return first_bytes(path).replace(b"\0", b"").decode("ascii", errors="ignore")


def is_whisper_output(path: Path) -> bool:
    opening = ascii_opening(path)
    # Whisper writes the whole text first, which in a long recording fills all that is read here.
    long_text = len(opening) > _PEEK_BYTES / 4 and _WHISPER_OPENING.match(opening)
    return bool(_WHISPER.search(opening) or long_text)


def is_segmentation(path: Path) -> bool:
    return segmentation_header(ascii_opening(path).replace("\r", "\n")) is not None


def segmentation_header(text: str) -> tuple[int, str, list[int]] | None:
    """The number of lines above the header, its delimiter, and the places of speaker, begin and end."""
    for index, line in enumerate(text[:4000].split("\n")[:10]):
        delimiter = tables.separator_of(line)
        cells = [cell.strip(" \"'\u00a0").lower() for cell in line.split(delimiter)]
        if all(column in cells for column in _COLUMNS):
            return index, delimiter, [cells.index(column) for column in _COLUMNS]
    return None
