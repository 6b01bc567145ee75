"""The mean word vector of a transcript."""

import math
from typing import ClassVar

import numpy as np

from featurekit import Array, Column, Transcript
from featurekit_plugins.arithmetic import ratio
from featurekit_plugins.neural.word_vectors import WordVectorFeature
from featurekit_plugins.papers import GONZALEZ_2021


class Word2Vec(WordVectorFeature):
    """The meaning of the transcript, as the mean of pretrained word vectors.

    The vectors of each sentence's words are averaged, and then the sentences, so a short sentence weighs as
    much as a long one. Unknown words are skipped, and so are sentences with no known word; with none at all
    the vector is NaN. `sd` is the population standard deviation across the elements of that one vector.
    Vectors are never trained on your corpus, which would leak between its recordings.

    The default vectors are those of spaCy's `en_core_web_lg`, whose metadata credits them to Explosion.
    They are not Google's word2vec vectors, which are `vectors=google-news-300`; the paper names no
    particular vectors. `en_core_web_md` shares each row among many words, and `en_core_web_sm` has none.
    Files may be word2vec text or binary, GloVe text, or fastText `.vec` or `.bin`, plain or compressed
    (`.gz`, `.bz2`). A fastText model's subwords are not used for unknown words.

    The typist's capitals change nothing: a word is looked up in lower case, and failing that as the table's
    first spelling in any case ("london" finds "London"). A word made of parts is their mean, and still counts
    once. If the table has a contraction's ending, it was trained on split text: "isn't" is then "is" and
    "n't", and "mom's" is "mom" and "'s". Otherwise the whole word is looked up, and failing that "isn't" is
    "is" and "not", "mom's" is "mom", and "well-known" is "well" and "known".
    """

    reference: ClassVar[str] = f"{GONZALEZ_2021}, section 2.2"

    def columns(self) -> list[Column]:
        return [
            Column("v", "1", "Mean of the sentences' mean word vectors", size=self.width()),
            Column("sd", "1", "Standard deviation across the elements of that vector"),
            Column("coverage", "1", "Share of the words that have a vector"),
        ]

    def compute(self, transcript: Transcript) -> dict[str, Array | float]:
        table, words = self.table_for(transcript), transcript.words
        total, count = np.zeros(table.width), 0
        for sentence in transcript.sentences:
            if (vector := table.mean(sentence.words)) is not None:
                total, count = total + vector, count + 1
        mean = total / (count or math.nan)
        known = sum(bool(table.rows_of(word)) for word in words)
        return {"v": mean, "sd": float(mean.std()), "coverage": ratio(known, len(words))}
