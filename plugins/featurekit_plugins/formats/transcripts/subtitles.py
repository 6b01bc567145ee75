"""SubRip and WebVTT. pysubs2 drops voice tags, and reads notes and damaged times as speech."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from featurekit import Problem, Transcript, TranscriptFile, Utterance
from featurekit_plugins.formats.transcripts import peeks
from featurekit_plugins.formats.transcripts.line_labels import is_name, is_role, split_labels

_TIME = r"(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_TIMING_ATTEMPT = re.compile(r"\d+:\d[\d:., ]{0,20}[-–—]+ ?>")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]{1,100})>", re.I)
_DIALOGUE_DASH = re.compile(r"^(?:[-–]|>>) *")
_STYLE = re.compile(r"</?(?:[biuc]|font|\d[\d:.]*)(?:[ .][^<>]{0,100})?>|\{\\[^{}]{0,100}\}", re.I)
_OLD_TEAMS = re.compile(r"^ *\d:\d:\d\d?\.\d+ *-->", re.M)


@dataclass
class _Cue:
    start: float
    end: float
    lines: list[str] = field(default_factory=list)


def read_srt(file: TranscriptFile) -> Transcript:
    return parse(file.text, webvtt=file.text.lstrip().startswith("WEBVTT"))


def read_vtt(file: TranscriptFile) -> Transcript:
    if file.text.strip() and file.text.lstrip()[:6].upper() != "WEBVTT":
        raise Problem("it does not start with WEBVTT, so it is not a WebVTT file. Add that first line.")
    return parse(file.text, webvtt=True)


def parse(text: str, *, webvtt: bool) -> Transcript:
    """One utterance for each speaker in each cue."""
    if _OLD_TEAMS.search(text):  # It pads no number, so "2.90" is 2 s and 90 ms.
        text = re.sub(
            r"(:\d\d?\.)(\d\d?)(?= *-->| *$)", lambda time: time[1] + time[2].zfill(3), text, flags=re.M
        )
    cues = list(_cues([line.strip() for line in text.split("\n")], webvtt))
    cues = _without_styles(cues, shown_again="<u>" in text or "<c>" in text)
    parts = _by_voice(cues) if _VOICE.search(text) else _by_first_line(cues) or _by_label(cues)
    utterances = (
        Utterance.from_text(" ".join(lines), speaker=speaker, start=cue.start, end=cue.end)
        for cue, speaker, lines in parts
    )
    language = peeks.language_above_cues(text) or "en"
    return Transcript(tuple(one for one in utterances if one.has_speech), language=language)


def _cues(lines: list[str], webvtt: bool) -> Iterator[_Cue]:
    timings = [
        index for index, line in enumerate(lines) if _TIMING_ATTEMPT.match(line) or (webvtt and "-->" in line)
    ]
    for index, line in enumerate([] if webvtt else lines[: timings[0] if timings else None]):
        if line and not (timings and line.isdigit()):
            raise _outside_any_cue(index)
    for at, following in zip(timings, [*timings[1:], len(lines)], strict=False):
        cue = _timed_cue(lines[at], at)
        stop = following
        if following < len(lines) and (before := following - 1) > at:
            # The line above a timing line names that cue.
            numbered = lines[before].isdigit() and before > at + 1
            stop -= numbered or (webvtt and not lines[before - 1])
        closed = in_note = False
        for index in range(at + 1, stop):
            line = lines[index]
            if not line:
                closed, in_note = bool(cue.lines), False
            elif in_note or (webvtt and not lines[index - 1] and _NOT_A_CUE.match(line)):
                in_note = True
            elif line.isdigit() and not lines[index - 1] and not any(lines[index + 1 : stop]):
                continue
            elif closed:
                raise _outside_any_cue(index)
            else:
                cue.lines.append(line)
        yield cue


def _timed_cue(line: str, index: int) -> _Cue:
    timing = _TIMING.fullmatch(line)
    if not timing:
        raise Problem(f"line {index + 1} has no valid times. Write them as 00:01:02.500 --> 00:01:04.000.")
    start, end = (
        round(int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}"), 3)
        for hours, minutes, seconds, fraction in (timing.groups("0")[:4], timing.groups("0")[4:])
    )
    if end < start:
        raise Problem(f"the cue on line {index + 1} ends before it starts. Correct its times.")
    return _Cue(start, end)


def _outside_any_cue(index: int) -> Problem:
    return Problem(
        f"line {index + 1} belongs to no subtitle cue. Give it a line of times (START --> END), or remove it."
    )


def _without_styles(cues: list[_Cue], *, shown_again: bool) -> list[_Cue]:
    """Whisper's highlighted words and YouTube's rolling captions show a line in several cues running."""
    kept: list[_Cue] = []
    previous, shown = _Cue(0, 0), list[str]()
    for cue in cues:
        lines = [html.unescape(_STYLE.sub("", line)).strip() for line in cue.lines]
        runs_on = shown_again and cue.start == previous.end and cue.lines != previous.lines
        new = [line for line in lines if not (runs_on and line in shown)]
        if new:
            kept.append(_Cue(cue.start, cue.end, new))
        elif lines:
            kept[-1].end = cue.end
        previous, shown = cue, lines[-5:]
    return kept


def _by_first_line(cues: list[_Cue]) -> list[tuple[_Cue, str | None, list[str]]]:
    """Teams once put the name on a line of its own in each cue. Empty for any other file."""
    names = [cue.lines[0] for cue in cues]
    named = all(len(cue.lines) > 1 for cue in cues) and all(
        is_name(name, recurs=True) and ":" not in name and name[-1] not in ".,?!" for name in names
    )
    if named and (len(set(names)) < len(names) or all(map(is_role, names))):
        return [(cue, cue.lines[0], cue.lines[1:]) for cue in cues]
    return []


def _by_voice(cues: list[_Cue]) -> Iterator[tuple[_Cue, str | None, list[str]]]:
    for cue in cues:
        unvoiced, *voiced = _VOICE.split(" ".join(cue.lines))
        yield cue, None, [unvoiced]
        for name, words in zip(voiced[::2], voiced[1::2], strict=True):
            yield cue, name.strip() or None, [words]


def _by_label(cues: list[_Cue]) -> list[tuple[_Cue, str | None, list[str]]]:
    lines = [(cue, _DIALOGUE_DASH.sub("", line), not at) for cue in cues for at, line in enumerate(cue.lines)]
    labelled = split_labels([line for _, line, _ in lines], [first for *_, first in lines])
    parts: list[tuple[_Cue, str | None, list[str]]] = []
    speaker = None
    for (cue, _, first), (label, words) in zip(lines, labelled, strict=True):
        speaker = label or speaker
        if first or label:
            parts.append((cue, speaker, []))
        parts[-1][2].append(words)
    return parts
