"""A recognised transcript as the text of a file."""

import json
from collections.abc import Iterator
from typing import Any, Literal

from featurekit.contract.problem import Problem
from featurekit.records.transcript import TimedWord, Transcript, Utterance

Layout = Literal["json", "txt", "srt"]
# A cue needs text, and leaving it out would turn the sound into a pause.
_WORDLESS = "[inaudible]"


def render(transcript: Transcript, layout: Layout, *, offset_s: float, recogniser: dict[str, Any]) -> str:
    """`offset_s` is where the transcribed part starts in its audio file, whose times are the ones written."""
    utterances = transcript.utterances
    if layout == "txt":
        return "".join(f"{utterance.text}\n" for utterance in utterances if utterance.text)
    if layout == "srt":
        return "\n".join(_cues(utterances, offset_s))
    document = {
        "language": transcript.language,
        "recogniser": recogniser,
        "segments": [_segment(number, utterance, offset_s) for number, utterance in enumerate(utterances)],
        "text": " ".join(utterance.text for utterance in utterances if utterance.text),
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def _segment(number: int, utterance: Utterance, offset_s: float) -> dict[str, Any]:
    speaker = {"speaker": utterance.speaker} if utterance.speaker else {}
    words = [{"word": word.text, **_times(word, offset_s)} for word in utterance.timed_words]
    return {"id": number, **_times(utterance, offset_s), **speaker, "text": utterance.text, "words": words}


def _times(timed: Utterance | TimedWord, offset_s: float) -> dict[str, float]:
    if timed.start is None or timed.end is None:
        return {}
    return {"start": round(timed.start + offset_s, 3), "end": round(timed.end + offset_s, 3)}


def _cues(utterances: tuple[Utterance, ...], offset_s: float) -> Iterator[str]:
    for number, utterance in enumerate(utterances, 1):
        if not (times := _times(utterance, offset_s)):
            raise Problem("the recogniser gave no times, which subtitles need. Use --format json or txt.")
        yield f"{number}\n{' --> '.join(map(_clock, times.values()))}\n{utterance.text or _WORDLESS}\n"


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"
