"""The picture that `featurekit inspect` draws: what was measured, on one time axis."""

import math
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from featurekit.records import spans
from featurekit.records.base import Array
from featurekit.records.sound import Audio, Pitch, Speech, Turns
from featurekit.records.transcript import Transcript

# Time runs on from row to row. Rows grow longer only when there would be too many.
_ROW_S, _MOST_ROWS, _LONGEST_DETAILED_ROW_S = 15, 8, 24
_WIDTH_IN, _MARGIN_IN, _HEAD_IN, _ROW_GAP_IN, _LINE_IN = 15, 0.8, 0.85, 0.45, 0.19
_WAVE_IN, _PITCH_IN, _WORDS_IN = 1.0, 0.95, 0.65
_WAVE_POINTS, _LANES, _LETTER_IN, _FOOTER_LETTERS = 1500, 4, 0.07, 190
_INK, _FAINT, _VOICE = "#1f2933", "#6b7280", "#b3261e"
_SHADES = {"speech": "#bfe0f5", "pause": "#ffd48a", "not the chosen speaker's turn": "#dcdcdc"}
# Users' text is never read as mathematics.
_STYLE: Any = ["default", {"text.parse_math": False, "font.size": 9, "svg.fonttype": "none"}]


@dataclass(frozen=True)
class Timeline:
    name: str
    audio: Audio
    speech: Speech
    pitch: Pitch
    turns: Turns
    transcript: Transcript | None


@dataclass(frozen=True)
class _Word:
    text: str
    start: float
    own: bool
    exact: bool


def save(timeline: Timeline, path: Path, *, start_s: float, end_s: float) -> None:
    """Write the picture in the format that the suffix names."""
    with style.context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw(timeline, start_s=start_s, end_s=end_s).savefig(path, dpi=110)


def draw(timeline: Timeline, *, start_s: float, end_s: float) -> Figure:
    rows = min(_MOST_ROWS, math.ceil((end_s - start_s) / _ROW_S))
    edges = np.linspace(start_s, end_s, rows + 1)
    detailed = edges[1] - edges[0] <= _LONGEST_DETAILED_ROW_S
    words = list(_words(timeline))
    footer = _footer(timeline.transcript, words, detailed=detailed)
    heights = [_WAVE_IN, _PITCH_IN, *([_WORDS_IN] if words and detailed else [])]
    height = _HEAD_IN + rows * (sum(heights) + _ROW_GAP_IN) + _LINE_IN * (len(footer) + 1)
    figure = Figure(figsize=(_WIDTH_IN, height))
    left, width = _MARGIN_IN / _WIDTH_IN, 1 - 1.4 * _MARGIN_IN / _WIDTH_IN
    top = height - _HEAD_IN
    for start, end in pairwise(edges):
        panels = []
        for panel_height in heights:
            top -= panel_height
            panels.append(figure.add_axes((left, top / height, width, panel_height / height)))
            panels[-1].set_xlim(start, end)
            panels[-1].tick_params(bottom=False, labelbottom=False)
            _shade(panels[-1], timeline)
        top -= _ROW_GAP_IN
        panels[-1].tick_params(bottom=True, labelbottom=True)
        panels[-1].xaxis.set_major_formatter("{x:g} s")
        _draw_wave(panels[0], timeline.audio)
        _draw_pitch(panels[1], timeline.pitch, size=2.5 if detailed else 1)
        if detailed:
            _label_spans(panels[0], timeline)
        for panel in panels[2:]:
            _draw_words(panel, words)
    figure.text(left, 1 - 0.3 / height, _printable(timeline.name)[:90], size=13, weight="bold")
    figure.text(left, 1 - 0.58 / height, _summary(timeline))
    figure.text(left, 0.5 * _LINE_IN / height, "\n".join(footer), color=_FAINT, va="bottom")
    shades = [Patch(color=colour, label=label) for label, colour in _SHADES.items()]
    figure.legend(handles=shades, ncols=len(shades), loc="upper right", frameon=False)
    return figure


def _summary(timeline: Timeline) -> str:
    speech, hz = timeline.speech, timeline.pitch.hz[~np.isnan(timeline.pitch.hz)]
    voice = f"F0 mean {hz.mean():.0f} Hz, median {np.median(hz):.0f} Hz" if len(hz) else "no F0"
    return (
        f"Whole recording: {timeline.audio.duration_s:.1f} s  ·  speech {speech.speech_s:.1f} s  ·  "
        f"pauses {len(speech.pauses)}, {speech.pauses.sum():.1f} s in all  ·  {voice}"
    )


def _footer(transcript: Transcript | None, words: list[_Word], *, detailed: bool) -> list[str]:
    if not detailed:
        return ["Use --start and --end to see words and pause lengths, up to 3 minutes at a time."]
    if transcript is None:
        return ["No transcript."]
    untimed = [one.text for one in transcript.utterances if one.start is None and not one.timed_words]
    lines = textwrap.wrap(_printable(" ".join(untimed))[:5000], _FOOTER_LETTERS, max_lines=8)
    spread = ["Words without times of their own are spread evenly over the speech in their utterance."]
    return [
        *(spread if not all(word.exact for word in words) else []),
        *(["Text without times:", *lines] if lines else []),
    ]


def _words(timeline: Timeline) -> Iterator[_Word]:
    if (transcript := timeline.transcript) is None:
        return
    # A clock that all but stops in silence, so that words without times are not put into pauses.
    moments = np.r_[0, timeline.speech.anyone.ravel(), timeline.audio.duration_s]
    clock = np.r_[0, np.cumsum(np.diff(moments) * np.resize([0.001, 1], len(moments) - 1))]
    for utterance in transcript.utterances:
        own = transcript.is_own(utterance)
        given = [(word.text, word.start) for word in utterance.timed_words]
        given = given or [(text, None) for text in utterance.text.split()]
        marks = [utterance.start, *(start for _, start in given), utterance.end]
        places = [-1e-6, *range(len(given) + 1)]
        known = [(place, time) for place, time in zip(places, marks, strict=True) if time is not None]
        if known:
            at, when = np.transpose(known)
            ticks = np.interp(range(len(given)), at, np.interp(when, moments, clock))
            times = np.interp(ticks, clock, moments)
            for (text, start), time in zip(given, times, strict=True):
                yield _Word(_printable(text).strip()[:40], time, own, start is not None or len(given) == 1)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _visible(axes: Axes, merged: Array) -> Array:
    return spans.intersect(merged, np.array([axes.get_xlim()]))


def _others(timeline: Timeline) -> Array:
    return spans.subtract(np.array([[0, timeline.audio.duration_s]]), timeline.audio.turns)


def _shade(axes: Axes, timeline: Timeline) -> None:
    kinds = (timeline.speech.spans, timeline.speech.pause_spans, _others(timeline))
    for kind, (label, colour) in zip(kinds, _SHADES.items(), strict=True):
        bars = [(start, end - start) for start, end in _visible(axes, kind)]
        axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), color=colour, lw=0, label=label)


def _label_spans(axes: Axes, timeline: Timeline) -> None:
    """Each pause's length along the top, and each speaker's turns along the bottom."""
    first, last = axes.get_xlim()
    place = axes.get_xaxis_transform()
    for start, end in timeline.speech.pause_spans:
        if first <= (middle := (start + end) / 2) < last:
            axes.text(middle, 0.97, f"{end - start:.2f}", transform=place, size=7, ha="center", va="top")
    labelled = timeline.turns.labelled
    for index, speaker in enumerate(dict.fromkeys(label for _, _, label in labelled)):
        turns = spans.merge([(start, end) for start, end, label in labelled if label == speaker])
        height, colour = 0.03 + 0.035 * (index % 4), f"C{(index + 4) % 10}"
        for start, end in _visible(axes, turns):
            axes.plot([start, end], [height] * 2, transform=place, color=colour, lw=2, solid_capstyle="butt")
            label = _printable(speaker)[:20]
            axes.text(start, height + 0.04, label, transform=place, color=colour, size=7, clip_on=True)


def _draw_wave(axes: Axes, audio: Audio) -> None:
    (samples,) = audio.cut(np.array([axes.get_xlim()]))
    firsts = np.arange(0, len(samples), max(1, len(samples) // _WAVE_POINTS))
    low, high = np.minimum.reduceat(samples, firsts), np.maximum.reduceat(samples, firsts)
    axes.fill_between(axes.get_xlim()[0] + firsts / audio.sample_rate, low, high, color=_INK, lw=0.4)
    peak = 1.1 * max(audio.samples.max(), -audio.samples.min()) or 1
    axes.set(ylim=(-peak, peak), yticks=[], ylabel="Sound")


def _draw_pitch(axes: Axes, pitch: Pitch, *, size: float) -> None:
    voiced = ~np.isnan(pitch.hz)
    shown = voiced & spans.contains(np.array([axes.get_xlim()]), pitch.times)
    axes.plot(pitch.times[shown], pitch.hz[shown], ".", color=_VOICE, markersize=size, rasterized=size < 2)
    low, high = (pitch.hz[voiced].min(), pitch.hz[voiced].max()) if voiced.any() else (75, 300)
    axes.set(ylim=(0.85 * low, 1.1 * high), ylabel="F0 (Hz)")
    axes.locator_params(axis="y", nbins=4)


def _draw_words(axes: Axes, words: list[_Word]) -> None:
    """Each word starts at its time, on the highest line that has room."""
    first, last = axes.get_xlim()
    letter_s = _LETTER_IN * (last - first) / (_WIDTH_IN - _MARGIN_IN)
    free = np.full(_LANES, -np.inf)
    for word in sorted((word for word in words if first <= word.start < last), key=lambda word: word.start):
        lane = int(np.maximum(free, word.start).argmin())
        free[lane] = word.start + letter_s * (len(word.text) + 0.8)
        colour, slant = (_INK, "normal") if word.own else (_FAINT, "italic")
        axes.text(word.start, lane, word.text, color=colour, style=slant, size=8, va="center")
    axes.set(ylim=(_LANES - 0.4, -0.7), yticks=[], ylabel="Words")
