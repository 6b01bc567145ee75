"""Catching the windows in which Whisper loops, stops early or skips speech, and hearing them again."""

import zlib
from itertools import pairwise

import numpy as np

from featurekit import spans
from featurekit_plugins.asr.whisper import Listener, Reading
from featurekit_plugins.asr.windows import Window

# A shorter window gives Whisper too little context to do better on a second try.
_SHORTEST_RETRIED_S = 5.0
_LONGEST_WORD_S, _LONGEST_WORDLESS_PIECE_S = 2.0, 1.0
# Whisper's own limit on how well a window's text may compress.
_MOST_COMPRESSION = 2.4
# Nobody begins this many words in this time.
_CROWD_WORDS, _CROWD_S = 7, 0.4
_SENTENCE_END_SLACK_S = 0.5

Heard = list[tuple[Window, Reading]]


def listen(listener: Listener, windows: list[Window]) -> Heard:
    """Readings that cover the windows, in order. Nothing is sampled at random, so every run agrees."""
    heard: Heard = []
    for window, reading in zip(windows, listener.hear([one.samples() for one in windows]), strict=True):
        if window.length <= _SHORTEST_RETRIED_S or not is_doubtful(window, reading):
            heard.append((window, reading))
        elif count := _faultless_pieces(window, reading):
            head, rest = window.split(count)
            heard += [(head, _until(reading, head.length)), *listen(listener, [rest])]
        else:
            heard += listen(listener, list(window.halves()))
    return heard


def is_doubtful(window: Window, reading: Reading) -> bool:
    text = "".join(word.text for word in reading.words).encode()
    # People repeat themselves too, so repetition alone earns a second hearing and is never removed.
    repetitive = len(text) > _MOST_COMPRESSION * len(zlib.compress(text))
    return repetitive or loops(reading) or wordless_s(window, reading) > 0


def loops(reading: Reading) -> bool:
    """Whether it holds more words than anyone could have said."""
    starts = np.array([word.start for word in reading.words])
    crowded = starts[_CROWD_WORDS - 1 :] - starts[: 1 - _CROWD_WORDS] < _CROWD_S
    return not reading.finished or bool(crowded.any())


def wordless_s(window: Window, reading: Reading) -> float:
    """The seconds of speech in stretches without a new word, where those are too long to be one word."""
    marks = [0.0, *(word.end for word in reading.words), window.length]
    stretches = np.array([window.speech_within(start, end).sum() for start, end in pairwise(marks)])
    worded = [window.piece_at(word.end) for word in reading.words]
    pieces = np.delete(spans.durations(window.speech), worded)
    return float(
        max(stretches[stretches > _LONGEST_WORD_S].sum(), pieces[pieces > _LONGEST_WORDLESS_PIECE_S].sum())
    )


def _faultless_pieces(window: Window, reading: Reading) -> int:
    """How many leading pieces were read without fault, up to the end of a sentence."""
    for count in () if loops(reading) else range(len(window.pieces) - 1, 0, -1):
        head, _ = window.split(count)
        kept = _until(reading, head.length)
        if (
            kept.words
            and kept.words[-1].text.endswith((".", "?", "!"))
            and kept.words[-1].end > head.speech[-1, 1] - _SENTENCE_END_SLACK_S
            and not is_doubtful(head, kept)
        ):
            return count
    return 0


def _until(reading: Reading, time: float) -> Reading:
    return Reading(tuple(word for word in reading.words if word.end <= time))
