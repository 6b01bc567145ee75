"""Semantic coherence between sentences."""

import math
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from featurekit import Array, Column, Problem, Transcript
from featurekit_plugins.arithmetic import sample_sd
from featurekit_plugins.neural.word_vectors import WordVectorFeature


class Coherence(WordVectorFeature):
    """How well the speaker keeps to a topic, and how often they say the same thing again.

    Each of the chosen speaker's sentences (utterances, in unpunctuated text) is a weighted mean of its words'
    vectors, which are found as in `word2vec`. A word with frequency p in wordfreq weighs a / (a + p), where a
    is `smoothing`; unweighted, words such as "the" make all sentences look alike. Sentences with no known
    word are skipped. Similarity is the cosine of two such vectors.

    `local_*` compare each sentence with the next. `global_*` compare each with the sum of the unit vectors
    of all the others, leaving it out so that a short transcript is not similar to itself. A near-repeat is a
    sentence with a similarity of at least `repeat_threshold` to one of the `repeat_window` before it.

    Everything needs two sentences, and `local_sd` (the sample standard deviation) three. Longer sentences
    are more alike, so compare groups with their sentence length in view.
    """

    reference: ClassVar[str] = (
        "First-order coherence as in TextDescriptives 2.8, https://pypi.org/project/textdescriptives; "
        "weights of Arora, Liang and Ma (2017), A simple but tough-to-beat baseline for sentence embeddings, "
        "as described in https://docs.rs/sif-embedding"
    )
    libraries: ClassVar[tuple[str, ...]] = ("wordfreq",)

    smoothing: PositiveFloat | None = 1e-4
    """The frequency at which a word has half weight. With `none`, all words weigh the same."""
    repeat_threshold: float = Field(0.9, gt=0, le=1)
    """The similarity from which a sentence is a near-repeat."""
    repeat_window: PositiveInt = 50
    """How many earlier sentences a near-repeat is looked for in."""

    def columns(self) -> list[Column]:
        return [
            Column("local_mean", "1", "Mean similarity of neighbouring sentences"),
            Column("local_sd", "1", "Standard deviation of that similarity"),
            Column("local_min", "1", "Lowest similarity of neighbouring sentences"),
            Column("global_mean", "1", "Mean similarity of a sentence to all the others"),
            Column("global_min", "1", "Lowest similarity of a sentence to all the others"),
            Column("near_repeats", "1", "Sentences that nearly repeat an earlier one"),
            Column("near_repeat_ratio", "1", "Their share of the sentences after the first"),
        ]

    def compute(self, transcript: Transcript) -> dict[str, float]:
        table, weight = self.table_for(transcript), self._weights(transcript.language)
        means = (table.mean(sentence.words, weight) for sentence in transcript.sentences)
        vectors = [vector for vector in means if vector is not None and vector.any()]
        if len(vectors) < 2:
            return {column.name: math.nan for column in self.columns()}
        units = _unit(np.array(vectors))
        local = np.vecdot(units[1:], units[:-1])
        to_others = np.vecdot(units, _unit(units.sum(axis=0) - units))
        repeats = self._near_repeats(units)
        return {
            "local_mean": local.mean(),
            "local_sd": sample_sd(local),
            "local_min": local.min(),
            "global_mean": to_others.mean(),
            "global_min": to_others.min(),
            "near_repeats": repeats,
            "near_repeat_ratio": repeats / len(local),
        }

    def _near_repeats(self, units: Array) -> int:
        closest = np.full(len(units), -1.0)
        for lag in range(1, min(self.repeat_window + 1, len(units))):
            closest[lag:] = np.maximum(closest[lag:], np.vecdot(units[lag:], units[:-lag]))
        return int((closest.round(9) >= self.repeat_threshold).sum())

    def _weights(self, language: str) -> Callable[[str], float] | None:
        if (smoothing := self.smoothing) is None:
            return None
        import wordfreq

        if language not in wordfreq.available_languages("small"):
            raise Problem(
                f"wordfreq has no word frequencies for the language '{language}'. Weigh all words the same "
                "with --set coherence.smoothing=none."
            )
        # The small list ends at one in a million, where the default weight is already 0.99.
        frequencies = wordfreq.get_frequency_dict(language, "small")
        return lambda word: smoothing / (smoothing + frequencies.get(word.casefold(), 0))


def _unit(vectors: Array) -> Array:
    with np.errstate(invalid="ignore"):
        units: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units
