"""Packing speech into Whisper's 30 s windows, and taking times back to the recording."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from featurekit import Array, Audio, spans

WINDOW_S = 30.0
# Sound kept on each side of a stretch of speech: a detector clips soft edges, and Whisper punctuates by ear.
_MARGIN_S = 0.2
_LONGEST_PIECE_S = WINDOW_S - 2 * _MARGIN_S
_QUIET_S = 0.1


@dataclass(frozen=True)
class Piece:
    """A span of speech, or a part of one that was too long. Times are the recording's."""

    span: int
    start: float
    end: float
    before: float
    """The margin (s) that is heard before `start`."""
    after: float

    @property
    def length(self) -> float:
        return self.before + self.end - self.start + self.after


@dataclass(frozen=True, eq=False)
class Window:
    """Pieces of one recording, joined end to end."""

    audio: Audio
    pieces: tuple[Piece, ...]

    @property
    def length(self) -> float:
        return sum(piece.length for piece in self.pieces)

    @cached_property
    def joins(self) -> Array:
        """Where one piece meets the next, in the window's time."""
        return np.cumsum([piece.length for piece in self.pieces])[:-1]

    @cached_property
    def speech(self) -> Array:
        """Each piece's speech, in the window's time."""
        ends = np.append(self.joins, self.length) - [piece.after for piece in self.pieces]
        return np.column_stack([ends - [piece.end - piece.start for piece in self.pieces], ends])

    def samples(self) -> Array:
        heard = [(piece.start - piece.before, piece.end + piece.after) for piece in self.pieces]
        return np.concatenate(self.audio.cut(np.array(heard)))

    def speech_within(self, start: float, end: float) -> Array:
        """The seconds of each piece's speech between two of the window's times."""
        return spans.durations(self.speech.clip(start, end))

    def piece_at(self, time: float) -> int:
        """The index of the piece, margins included, that is heard at one of the window's times."""
        return int(np.searchsorted(self.joins, time))

    def recording_time(self, time: float, index: int) -> float:
        """One of the window's times as the recording's, confined to a piece's speech."""
        piece = self.pieces[index]
        return float(np.clip(piece.start + time - self.speech[index, 0], piece.start, piece.end))

    def split(self, count: int) -> tuple[Self, Self]:
        return replace(self, pieces=self.pieces[:count]), replace(self, pieces=self.pieces[count:])

    def halves(self) -> tuple[Self, Self]:
        """Two shorter windows, divided at the pause nearest the middle or else at a quiet moment."""
        if len(self.pieces) == 1:
            return replace(self, pieces=_divide(self.pieces[0], self.audio)).split(1)
        return self.split(int(np.abs(self.joins - self.length / 2).argmin()) + 1)


def pack(audio: Audio, speech: Array) -> list[Window]:
    """The fewest windows that hold all the spans and, among such, those that end at the longest pauses."""
    pieces = _pieces(audio, speech)
    # For each number of leading pieces: the best (windows, −pauses at their ends, last window's first piece).
    best = [(0, 0.0, 0)]
    for stop in range(1, len(pieces) + 1):
        choices: list[tuple[int, float, int]] = []
        length = 0.0
        for first in reversed(range(stop)):
            length += pieces[first].length
            if length > WINDOW_S and choices:
                break
            pause = pieces[first].start - pieces[first - 1].end if first else 0.0
            choices.append((best[first][0] + 1, best[first][1] - pause, first))
        best.append(min(choices))
    windows, stop = [], len(pieces)
    while stop:
        windows.append(Window(audio, tuple(pieces[best[stop][2] : stop])))
        stop = best[stop][2]
    return windows[::-1]


def _pieces(audio: Audio, speech: Array) -> list[Piece]:
    # Neighbours share the gap between them, so that no sound is heard twice.
    gaps = spans.durations(np.r_[0, speech.ravel(), audio.duration_s].reshape(-1, 2))
    margins = np.minimum(gaps / 2, _MARGIN_S).tolist()
    pieces = []
    for span, (start, end) in enumerate(speech.tolist()):
        rest = Piece(span, start, end, margins[span], margins[span + 1])
        while rest.end - rest.start > _LONGEST_PIECE_S:
            piece, rest = _divide(rest, audio)
            pieces.append(piece)
        pieces.append(rest)
    return pieces


def _divide(piece: Piece, audio: Audio) -> tuple[Piece, Piece]:
    """Cut unbroken speech at a quiet moment, which is unlikely to lie inside a word."""
    length = piece.end - piece.start
    latest = min(length * 2 / 3, _LONGEST_PIECE_S)
    moments = piece.start + np.arange(latest / 2, latest, _QUIET_S / 4)
    around = audio.cut(moments[:, None] + [-_QUIET_S / 2, _QUIET_S / 2])
    cut = round(float(moments[np.argmin([samples.var() for samples in around])]), 3)
    return (
        Piece(piece.span, piece.start, cut, piece.before, 0.0),
        Piece(piece.span, cut, piece.end, 0.0, piece.after),
    )
