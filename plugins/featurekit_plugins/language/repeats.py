"""Repetitions found in the words themselves, for transcripts that do not mark them."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from featurekit import Utterance

_LONGEST_PHRASE = 5
# English words that fluent speakers double: for emphasis, as a formula, in grammar, or within a number.
_DOUBLED_ON_PURPOSE = frozenset(
    {"yes", "yeah", "yep", "no", "ok", "okay", "right", "hello", "bye", "ha", "very", "really", "had"}
    | {"zero", "oh", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
)


def repeats(utterances: Iterable[Utterance]) -> list[list[str]]:
    """Each word or short phrase that is at once said again. There are two in "the the the boy"."""
    return [phrase for words in _stretches(utterances) for phrase in _repeated(words)]


def _stretches(utterances: Iterable[Utterance]) -> Iterator[list[str]]:
    """Words up to a sentence's end, a change of speaker or something unintelligible, whatever the lines."""
    for _, turn in groupby(utterances, lambda utterance: utterance.speaker):
        words: list[str] = []
        for token in (token for utterance in turn for token in utterance.tokens):
            if token.kind == "word":
                words.append(token.folded)
            elif token.kind == "unintelligible" or token.is_terminator:
                yield words
                words = []
        yield words


def _repeated(words: list[str]) -> Iterator[list[str]]:
    position = 0
    while position < len(words):
        for length in range(1, _LONGEST_PHRASE + 1):
            phrase = words[position : position + length]
            if phrase == words[position + length : position + 2 * length]:
                if not all(word in _DOUBLED_ON_PURPOSE or word.isdigit() for word in phrase):
                    yield phrase
                position += length
                break
        else:
            position += 1
