"""Cutting utterances between their timed words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise

from featurekit import TimedWord, Token, Utterance, tokenize

PAUSE_S = 0.5


def pauses(words: Sequence[TimedWord]) -> list[int]:
    """The index of each word that follows a pause. A word without times has none on either side."""
    return [
        index
        for index, (before, after) in enumerate(pairwise(words), 1)
        if before.end is not None
        and after.start is not None
        and round(after.start - before.end, 3) >= PAUSE_S
    ]


def cut_at_pauses(utterances: Iterable[Utterance]) -> list[Utterance]:
    return [part for one in utterances for _, part in cut(one, pauses(one.timed_words))]


def cut_by_key(utterance: Utterance, keys: Sequence[object]) -> list[tuple[int, Utterance]]:
    """As `cut`, wherever the key of a timed word differs from that of the one before."""
    return cut(utterance, [index for index, (one, other) in enumerate(pairwise(keys), 1) if one != other])


def cut(utterance: Utterance, before: Sequence[int]) -> list[tuple[int, Utterance]]:
    """The parts that start at these timed words, each with the index of its first.

    The text is the authority: if it was corrected and the timed words no longer spell it, it stays whole.
    """
    words, tokens = utterance.timed_words, utterance.tokens
    if not before:
        return [(0, utterance)]
    by_word, by_token = [spelling(word.text) for word in words], [_letters(token) for token in tokens]
    if "".join(by_word) != "".join(by_token):
        return [(0, utterance)]
    word_offsets = [0, *accumulate(map(len, by_word))]
    token_offsets = zip([0, *accumulate(map(len, by_token))], by_token, strict=False)
    token_at = {offset: index for index, (offset, letters) in enumerate(token_offsets) if letters and offset}
    cuts = {token_at[word_offsets[index]]: index for index in before if word_offsets[index] in token_at}
    places = _places(utterance)
    edges = [(0, 0), *sorted(cuts.items()), (len(tokens), len(words))]
    parts = []
    for (first_token, first), (stop_token, stop) in pairwise(edges):
        start, end = _extent(words[first:stop])
        part = replace(
            utterance,
            text=utterance.text[places[first_token] : places[stop_token]].strip(),
            tokens=tokens[first_token:stop_token],
            start=utterance.start if start is None or not first else start,
            end=utterance.end if end is None or stop == len(words) else end,
            timed_words=words[first:stop],
        )
        parts.append((first, part))
    return parts


@lru_cache(maxsize=50_000)
def spelling(text: str) -> str:
    """The letters and digits of what was said, by which two versions of it are compared."""
    return "".join(map(_letters, tokenize(text)))


def _letters(token: Token) -> str:
    return "".join(filter(str.isalnum, token.folded))


def _extent(words: Sequence[TimedWord]) -> tuple[float | None, float | None]:
    times = [time for word in words for time in (word.start, word.end) if time is not None]
    return (min(times), max(times)) if times else (None, None)


def _places(utterance: Utterance) -> list[int]:
    """Where the text is divided for a cut before each token, and its end."""
    text = utterance.text
    letters = [at for at, character in enumerate(text) if character.isalnum() and character != "ʼ"]
    letters.append(len(text))
    places, passed = [0], 0
    for token in utterance.tokens[:-1]:
        is_markup = token.kind == "unintelligible" or token.text == "xxx-"
        passed += 0 if is_markup else sum(map(str.isalnum, token.text))
        after, before = (
            letters[min(passed, len(letters)) - 1] if passed else 0,
            letters[min(passed, len(letters) - 1)],
        )
        space = text.rfind(" ", after, before)
        places.append(space if space >= 0 and before < len(text) else before if passed else 0)
    return [*places, len(text)]
