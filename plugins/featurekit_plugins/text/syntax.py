"""Syntactic complexity."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import ClassVar

from featurekit import Column, Feature, Problem, TaggedToken, Tags, Transcript
from featurekit_plugins.arithmetic import mean, ratio
from featurekit_plugins.language.values import Value, run_on
from featurekit_plugins.papers import BALAGOPALAN_2020

_NOUNS = ("NOUN", "PROPN")
_OPEN = (*_NOUNS, "VERB", "ADJ", "ADV")
_CLOSED = ("PRON", "DET", "ADP", "CCONJ", "SCONJ", "AUX", "PART")
_PROPOSITIONS = ("VERB", "ADJ", "ADV", "ADP", "CCONJ", "SCONJ")
# How the labels begin, in spaCy's English and German schemes and in Universal Dependencies.
_SUBJECTS = ("nsubj", "csubj", "expl", "sb", "ep")


class Syntax(Feature):
    """Word-class ratios, idea density and the complexity of sentences.

    Counts are of the tagger's tokens without punctuation, so "isn't" is two. Nouns include proper nouns.
    Verbs leave out auxiliaries and the copula, which are closed-class; numerals and interjections are in
    neither class.

    Idea density is verbs, adjectives, adverbs, prepositions and conjunctions over all tokens. It is the
    part-of-speech count without the CPIDR program's adjustment rules, so the two are not interchangeable.

    The last three columns need a parser. Depth is the number of links from a sentence's root to its deepest
    word. Distance is the difference in position between a word and its head, with punctuation removed,
    averaged over all links. A clause is a word with a subject of its own, or a verb at the root, as in an
    imperative; "he sat and ate" is one. In text without punctuation each line is a sentence, and all
    three are NaN if one has over 60 words, or the only one over 25.
    """

    reference: ClassVar[str] = (
        "Ratios, idea density, tree height and clauses per sentence: the feature table of Novoic's BlaBla, "
        f"https://github.com/novoic/blabla, and {BALAGOPALAN_2020}, table 7. Dependency distance: "
        "Liu (2008), as described by TextDescriptives' authors"
    )

    def columns(self) -> list[Column]:
        return [
            Column("pronoun_noun_ratio", "1", "Pronouns over nouns"),
            Column("noun_verb_ratio", "1", "Nouns over verbs"),
            Column("open_closed_ratio", "1", "Nouns, verbs, adjectives and adverbs over function words"),
            Column(
                "idea_density", "1", "Verbs, adjectives, adverbs, prepositions and conjunctions per token"
            ),
            Column("parse_depth", "links", "Mean over sentences of the height of the dependency tree"),
            Column("dependency_distance", "words", "Mean distance from a word to its head"),
            Column("clauses_per_sentence", "1", "Mean number of clauses in a sentence"),
        ]

    def compute(self, tags: Tags, transcript: Transcript) -> dict[str, Value]:
        counts = Counter(token.upos for token in tags.tokens if token.upos != "PUNCT")

        def total(classes: Sequence[str]) -> int:
            return sum(counts[upos] for upos in classes)

        trees: dict[str, Value] = {
            "parse_depth": mean([_depth(sentence) for sentence in tags.sentences]),
            "dependency_distance": mean([link for sentence in tags.sentences for link in _links(sentence)]),
            "clauses_per_sentence": mean([_clauses(sentence) for sentence in tags.sentences]),
        }
        if not tags.parsed:
            problem = Problem("the tagger does not parse. Use a spaCy pipeline that has a parser for 'tags'.")
            trees = dict.fromkeys(trees, problem)
        elif undefined := run_on(transcript, "sentence complexity"):
            trees = dict.fromkeys(trees, undefined)
        return {
            "pronoun_noun_ratio": ratio(counts["PRON"], total(_NOUNS)),
            "noun_verb_ratio": ratio(total(_NOUNS), counts["VERB"]),
            "open_closed_ratio": ratio(total(_OPEN), total(_CLOSED)),
            "idea_density": ratio(total(_PROPOSITIONS), counts.total()),
            **trees,
        }


def _depth(sentence: Sequence[TaggedToken]) -> int:
    def links_to_root(token: TaggedToken) -> int:
        links = 0
        while token.head >= 0:
            token, links = sentence[token.head], links + 1
        return links

    return max((links_to_root(token) for token in sentence if token.upos != "PUNCT"), default=0)


def _links(sentence: Sequence[TaggedToken]) -> Iterator[int]:
    positions = list(accumulate(token.upos != "PUNCT" for token in sentence))
    for position, token in zip(positions, sentence, strict=True):
        if token.head >= 0 and "PUNCT" not in (token.upos, sentence[token.head].upos):
            yield abs(position - positions[token.head])


def _clauses(sentence: Sequence[TaggedToken]) -> int:
    with_subject = {token.head for token in sentence if token.relation.startswith(_SUBJECTS)}
    roots = {
        index for index, token in enumerate(sentence) if token.head < 0 and token.upos in ("VERB", "AUX")
    }
    return len(with_subject | roots)
