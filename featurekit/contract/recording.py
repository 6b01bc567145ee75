"""One recording, as users and corpus readers describe it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from featurekit.records.base import Array

Cell = str | int | float | None


@dataclass(frozen=True, eq=False)
class Recording:
    """A row of the matrix: sound, a transcript or both, in files or in memory."""

    id: str
    audio: "str | os.PathLike[str] | Array | None" = None
    """A path, or samples of shape (frames,), (frames, channels) or (channels, frames)."""
    sample_rate: int | None = None
    """Needed with samples."""
    transcript: str | os.PathLike[str] | None = None
    """A path, or the text itself."""
    turns: str | os.PathLike[str] | None = None
    """A file that says who speaks when."""
    start: float | None = None
    """With `end`, the part of the files to use, in seconds."""
    end: float | None = None
    channel: int | None = None
    """Counted from 0."""
    speaker_label: str | None = None
    """Whose speech to measure in this recording, in place of the run's choice."""
    metadata: Mapping[str, Cell] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    language: str | None = None
    """What is spoken, as a code such as "es". None if nothing states it."""


@dataclass(frozen=True)
class Corpus:
    """The recordings of a run, and what was noticed while finding them."""

    recordings: list[Recording]
    notices: list[str] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)
    """Tables that were read or that lie in an input folder, which an output must not replace."""
    labels: list[Path] = field(default_factory=list)
    """From a corpus reader: label tables to join, as if they were given with `--metadata`."""
