"""The five ways in which Syed et al. (2021, section 3.2) prepare a transcript for a language model."""

import unicodedata
from itertools import accumulate
from typing import Literal

from featurekit import Problem, Transcript
from featurekit_plugins.language.contractions import write_out

Preprocessing = Literal["A", "B", "C", "D", "E"]

_BARE = {"A", "C"}
_MARKERS = {"C": "uhm", "D": "uhm", "E": "."}

_APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")


def preprocess(transcript: Transcript, method: Preprocessing) -> str:
    """The chosen speaker's text, as the model reads it. Empty if they say no word."""
    texts = [
        unicodedata.normalize("NFC", utterance.text.lower()) if transcript.is_own(utterance) else ""
        for utterance in transcript.utterances
    ]
    if not any(character.isalnum() for text in texts for character in text):
        return ""
    if method in _BARE:
        texts = [_bare(text, english=transcript.language == "en") for text in texts]
    if method in _MARKERS:
        for index, milliseconds in _silences(transcript).items():
            texts[index] = f"{_marker(milliseconds, _MARKERS[method])} {texts[index]}"
    return " ".join(" ".join(texts).split())


def _bare(text: str, *, english: bool) -> str:
    """Without contractions and punctuation. Apostrophes vanish, and other marks become spaces."""
    text = text.translate(_APOSTROPHES)
    if english:
        text = write_out(text)
    return "".join(" " if unicodedata.category(one)[0] in "PS" else one for one in text.replace("'", ""))


def _silences(transcript: Transcript) -> dict[int, int]:
    """Milliseconds in which nobody speaks, next to the chosen speaker, by the utterance that ends them."""
    utterances = transcript.utterances
    spans = {
        index: (utterance.start, utterance.end)
        for index, utterance in enumerate(utterances)
        if utterance.start is not None and utterance.end is not None
    }
    untimed = [index not in spans and one.has_speech for index, one in enumerate(utterances)]
    if sum(untimed) > len(spans) or not spans:
        raise Problem(
            f"preprocessing C, D and E mark silences, and this transcript has {'too few' if spans else 'no'} "
            "times. Use a timed transcript, --asr all, or --set dte.preprocessing=A,B."
        )
    untimed_so_far = list(accumulate(untimed))
    last, *others = sorted(spans, key=lambda index: spans[index][0])
    silences = {}
    for index in others:
        beside_own = transcript.is_own(utterances[last]) or transcript.is_own(utterances[index])
        # An untimed utterance in between filled an unknown share of the gap.
        if beside_own and untimed_so_far[last] == untimed_so_far[index]:
            silences[index] = round(1000 * (spans[index][0] - spans[last][1]))
        if spans[index][1] >= spans[last][1]:
            last = index
    return silences


def _marker(milliseconds: int, word: str) -> str:
    if milliseconds > 6000:
        return "long silence"
    return f"{word} {word}" if milliseconds >= 4000 else word if milliseconds >= 2000 else ""
