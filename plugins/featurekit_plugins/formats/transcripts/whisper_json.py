"""The JSON that Whisper, WhisperX and `featurekit transcribe` write."""

import json
import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

from featurekit import Problem, TimedWord, Transcript, TranscriptFile, Utterance
from featurekit_plugins.speakers.timed_words import cut_by_key

_NOT_WHISPER = 'it is not Whisper output: it needs a list of "segments", each with "text", "start" and "end".'


def read(file: TranscriptFile) -> Transcript:
    if not file.text.strip():
        return Transcript((), machine=True)
    try:
        document = json.loads(file.text)
    except (ValueError, RecursionError) as error:
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Problem(f"its JSON is cut off or damaged{place}. Transcribe the recording again.") from None
    if not isinstance(document, dict):
        raise Problem(_NOT_WHISPER)
    utterances = [one for segment in _records(document.get("segments")) for one in _utterances(segment)]
    _make_room_for_untimed_words(utterances)
    language = document.get("language")
    return Transcript(
        tuple(utterances), language=language if isinstance(language, str) else "en", machine=True
    )


def _utterances(segment: dict[str, Any]) -> list[Utterance]:
    text, entries = segment.get("text"), _records(segment.get("words") or [])
    spellings: list[Any] = [entry.get("word", entry.get("text")) for entry in entries]
    if not isinstance(text, str) or not all(isinstance(spelling, str) for spelling in spellings):
        raise Problem(_NOT_WHISPER)
    words = tuple(
        TimedWord(one.strip(), *_times(entry)) for one, entry in zip(spellings, entries, strict=True)
    )
    utterance = Utterance.from_text(text)
    # A segment with no text at all stands for speech that the recogniser could not write down.
    if text.strip() and not utterance.has_speech:
        return []
    # The words may still hold an [inaudible] that a tidied text has lost.
    if (
        words
        and (fuller := Utterance.from_text(" ".join(word.text for word in words))).text == utterance.text
    ):
        utterance = max(utterance, fuller, key=lambda one: len(one.tokens))
    start, end = _times(segment)
    utterance = replace(utterance, speaker=_speaker(segment), start=start, end=end, timed_words=words)
    speakers = [utterance.speaker or next(filter(None, map(_speaker, entries)), None)]
    for entry in entries:
        speakers.append(_speaker(entry) or speakers[-1])
    parts = cut_by_key(utterance, speakers[1:])
    if len(parts) == 1:
        return [replace(utterance, speaker=speakers[0])]
    return [replace(part, speaker=speakers[first + 1]) for first, part in parts]


def _records(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise Problem(_NOT_WHISPER)
    return value


def _speaker(record: dict[str, Any]) -> str | None:
    speaker = record.get("speaker")
    return str(speaker).strip() or None if isinstance(speaker, str | int) else None


def _times(record: dict[str, Any]) -> tuple[float | None, float | None]:
    try:
        start, end = (math.nan if record.get(key) is None else float(record[key]) for key in ("start", "end"))
    except (TypeError, ValueError, OverflowError):
        raise Problem('a "start" or "end" in it is not a number. Give times in seconds.') from None
    return (start, max(start, end)) if math.isfinite(start) and math.isfinite(end) else (None, None)


def _make_room_for_untimed_words(utterances: list[Utterance]) -> None:
    """WhisperX cannot time a numeral. One at the edge of a segment was said in what looks like a pause."""
    for first, second in pairwise(range(len(utterances))):
        before, after = utterances[first], utterances[second]
        if before.end is None or after.start is None or after.start <= before.end:
            continue
        if _left_out(after.timed_words, "start", after.start):
            utterances[second] = replace(after, start=before.end)
        elif _left_out(before.timed_words[::-1], "end", before.end):
            utterances[first] = replace(before, end=after.start)


def _left_out(words: tuple[TimedWord, ...], edge: str, time: float) -> bool:
    """Whether the outermost word has no times, and the segment's edge is that of its outermost timed word."""
    timed = next((getattr(word, edge) for word in words if word.start is not None), None)
    return timed is not None and words[0].start is None and abs(timed - time) < 0.05
