"""Readability formulas."""

import math
from collections import Counter
from typing import ClassVar

from featurekit import Column, Feature, Transcript, Undefined
from featurekit_plugins.language.refusals import require_english
from featurekit_plugins.language.syllables import count_syllables
from featurekit_plugins.papers import SYED_2021

_LONG_LETTERS, _COMPLEX_SYLLABLES, _LONGEST_UNBROKEN_WORDS = 7, 3, 60


class Readability(Feature):
    """Eight readability scores, from the lengths of words and sentences. English only.

    With W words, S sentences, Y syllables, C letters and digits, L words of 7 letters or more, and X words
    of 3 syllables or more:

    | Column | Formula |
    |---|---|
    | `kincaid` | 11.8 Y/W + 0.39 W/S − 15.59 |
    | `ari` | 4.71 C/W + 0.5 W/S − 21.43 |
    | `coleman_liau` | 5.879851 C/W − 29.58728 S/W − 15.800804 |
    | `flesch` | 206.835 − 84.6 Y/W − 1.015 W/S |
    | `fog` | 0.4 (W/S + 100 X/W) |
    | `lix` | W/S + 100 L/W |
    | `smog` | √(30 X/S) + 3 |
    | `rix` | L/S |

    The formulas are those of the `readability` package, which the paper used. The counts are not: that
    package takes each line for a sentence, and gives "the" no syllable. It also leaves capitalised words out
    of X; here they count, so that the typist's capitals change nothing. Numbers in digits have the
    syllables of their spoken form, and are never in X.

    Everything is NaN without a word, and for over 60 words with neither punctuation nor utterance breaks,
    whose sentence length is unknown.
    """

    reference: ClassVar[str] = (
        f"{SYED_2021}, section 3.3; formulas as in readability 0.3.2, https://pypi.org/project/readability"
    )

    def columns(self) -> list[Column]:
        return [
            Column("kincaid", "US grade", "Flesch-Kincaid grade level"),
            Column("ari", "US grade", "Automated readability index"),
            Column("coleman_liau", "US grade", "Coleman-Liau index"),
            Column("flesch", "1", "Flesch reading ease; higher is easier"),
            Column("fog", "US grade", "Gunning fog index"),
            Column("lix", "1", "Sentence length plus the percentage of long words"),
            Column("smog", "US grade", "SMOG index"),
            Column("rix", "1", "Long words per sentence"),
        ]

    def compute(self, transcript: Transcript) -> dict[str, float | Undefined]:
        require_english(transcript, "readability")
        words, sentences = len(transcript.words), len(transcript.sentences)
        if not words:
            return {column.name: math.nan for column in self.columns()}
        if sentences == 1 and not transcript.punctuated and words > _LONGEST_UNBROKEN_WORDS:
            unknown = Undefined(
                "readability needs to know where sentences end. Add full stops, or put each utterance on "
                "its own line."
            )
            return {column.name: unknown for column in self.columns()}
        syllables = letters = long_words = complex_words = 0
        for word, uses in Counter(transcript.words).items():
            its_syllables, its_letters = count_syllables(word), sum(map(str.isalnum, word))
            syllables += uses * its_syllables
            letters += uses * its_letters
            long_words += uses * (its_letters >= _LONG_LETTERS)
            complex_words += uses * (its_syllables >= _COMPLEX_SYLLABLES and not word[0].isdigit())
        sentence_length = words / sentences
        return {
            "kincaid": 11.8 * syllables / words + 0.39 * sentence_length - 15.59,
            "ari": 4.71 * letters / words + 0.5 * sentence_length - 21.43,
            "coleman_liau": 5.879851 * letters / words - 29.58728 / sentence_length - 15.800804,
            "flesch": 206.835 - 84.6 * syllables / words - 1.015 * sentence_length,
            "fog": 0.4 * (sentence_length + 100 * complex_words / words),
            "lix": sentence_length + 100 * long_words / words,
            "smog": math.sqrt(30 * complex_words / sentences) + 3,
            "rix": long_words / sentences,
        }
