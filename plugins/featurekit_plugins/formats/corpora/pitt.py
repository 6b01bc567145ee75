"""The Pitt corpus of DementiaBank."""

import re
from pathlib import Path

from featurekit import Cell, Conventions

_VISIT = re.compile(
    r"/(?:control|dementia)/(?:cookie|fluency|recall|sentence)/(?:[^/]+/)?(\d{3})-\d+[a-z]?\.\w+$"
)


def _subject(path: Path) -> dict[str, Cell]:
    """Control/cookie/002-1.cha is the second visit of subject 002."""
    visit = _VISIT.search(path.as_posix().lower())
    return {"subject": visit[1]} if visit else {}


# As elsewhere in TalkBank, 0wav holds each MP3 a second time.
CONVENTIONS = Conventions(metadata=_subject, copy_folders=("0wav",))
