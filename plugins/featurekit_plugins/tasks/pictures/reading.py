"""A description, word by word: each word's role, and which of the picture's things it stands for.

Tags of hesitant speech are often wrong, so the picture's own vocabulary overrules them, and no parse is used.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from featurekit import TaggedToken, Tags
from featurekit_plugins.tasks.pictures.schema import Picture

Role = Literal[
    "noun", "verb", "aux", "preposition", "conjunction", "negation", "relative", "modifier", "other"
]

SUBJECT_PRONOUNS = frozenset({"he", "she", "they", "i", "we"})
_POSSESSIVES = frozenset({"his", "its", "their", "my", "our", "your"})
_DEFINITE = frozenset({"the", "this", "that", "these", "those", "his", "her", "their"})
_DETERMINERS = _DEFINITE | {"a", "an", "my", "our"}
_RECENT_WORDS, _SAME_CLAUSE_WORDS = 14, 6
_ROLE_OF_WORD: dict[str, Role] = {
    **dict.fromkeys(["not", "n't", "nt", "never", "without", "neither", "hardly"], "negation"),
    **dict.fromkeys(["who", "which", "that"], "relative"),
    **dict.fromkeys(_POSSESSIVES, "modifier"),
    **dict.fromkeys(["there", "here"], "other"),
}
_ROLE_OF_TAG: dict[str, Role] = {
    **dict.fromkeys(["NOUN", "PROPN", "PRON"], "noun"),
    **dict.fromkeys(["DET", "ADJ", "NUM"], "modifier"),
    "VERB": "verb",
    "AUX": "aux",
    "ADP": "preposition",
    "CCONJ": "conjunction",
}


@dataclass(slots=True)
class Word:
    text: str
    forms: frozenset[str]
    """What it may be an inflection of."""
    role: Role
    xpos: str
    things: frozenset[str] = frozenset()
    """What it names or, as a pronoun, may stand for."""
    named: bool = False
    acts: bool = False
    """Whether it begins one of the picture's verbs, with no article before it."""
    recent: frozenset[str] = frozenset()
    """The things named shortly before it."""

    @property
    def finite(self) -> bool:
        return self.role in ("verb", "aux") and (self.xpos.endswith(("Z", "P", "D")) or self.text == "'s")


class Phrases:
    """Phrases to look for in any inflection."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[list[str]]] = defaultdict(list)
        for phrase in dict.fromkeys(phrases):
            self._by_first_word[phrase.split()[0]].append(phrase.split())

    def find(self, words: Sequence[Word]) -> Iterator[tuple[int, int, str]]:
        """The start, end and phrase of every match."""
        for start, first in enumerate(words):
            for form in sorted(first.forms & self._by_first_word.keys()):
                for phrase in self._by_first_word[form]:
                    said = words[start : start + len(phrase)]
                    if len(said) == len(phrase) and all(
                        part in word.forms for part, word in zip(phrase, said, strict=True)
                    ):
                        yield start, start + len(phrase), " ".join(phrase)


_ASIDES = Phrases(
    [
        *("i think", "i guess", "i mean", "i suppose", "i believe", "i would say", "i 'd say", "let 's say"),
        *("you know", "what do you call it", "oh my", "oh no"),
    ]
)


def read(tags: Tags, picture: Picture, verbs: Phrases) -> list[list[Word]]:
    names: dict[str, set[str]] = defaultdict(set)
    for name, thing in picture.things.items():
        for phrase in thing.words:
            names[phrase].add(name)
    nouns = Phrases([*names, *picture.ignore])
    sentences = [_words(sentence) for sentence in tags.sentences]
    for words in sentences:
        _mark_verbs(words, verbs)
        _mark_things(words, nouns, names)
        _mark_possessives(words)
    _resolve_pronouns([word for words in sentences for word in words], picture)
    return sentences


def _words(sentence: Sequence[TaggedToken]) -> list[Word]:
    """Without hyphens, and without asides, which would come between a verb and its subject."""
    words = [_word(token) for token in sentence if token.text != "-"]
    asides = {position for start, end, _ in _ASIDES.find(words) for position in range(start, end)}
    return [word for position, word in enumerate(words) if position not in asides]


def _word(token: TaggedToken) -> Word:
    text = token.text.lower()
    role = _ROLE_OF_WORD.get(text) or _ROLE_OF_TAG.get(token.upos, "other")
    # The tagger often takes the "'s" of "the cat's in the tree" for a possessive.
    forms = {text, token.lemma.lower(), *_stems(text), *(["be"] if text == "'s" else [])}
    return Word(text, frozenset(forms), role, token.xpos)


def _stems(text: str) -> Iterator[str]:
    """Regular inflections undone, since a wrong tag brings a wrong lemma."""
    for ending, replacement in (("s", ""), ("ies", "y"), ("ied", "y"), ("ves", "f")):
        if text.endswith(ending) and len(text) > 3:
            yield text.removesuffix(ending) + replacement
    if text.endswith(("shes", "ches", "sses", "xes")):
        yield text[:-2]
    for ending in ("ing", "ed"):
        if text.endswith(ending) and len(stem := text.removesuffix(ending)) > 2:
            yield from (stem, stem + "e", stem[:-1] if stem[-1] == stem[-2] else stem)


def _mark_verbs(words: list[Word], verbs: Phrases) -> None:
    for start, end, _ in verbs.find(words):
        before = words[start - 1].role if start else None
        # "on swings" and "caught fish" are things, but "keeps swinging" is not.
        is_object = before in ("preposition", "verb") and words[start].role == "noun" and end == start + 1
        if before != "modifier" and not (is_object and not words[start].text.endswith("ing")):
            words[start].acts = True
            if words[start].role == "noun":
                words[start].role = "verb"


def _mark_things(words: list[Word], nouns: Phrases, names: dict[str, set[str]]) -> None:
    """The longest phrase takes its words, so that "cookie jar" need not be a cookie."""
    taken: set[int] = set()
    for start, end, phrase in sorted(nouns.find(words), key=lambda match: (match[0] - match[1], -match[0])):
        if taken.intersection(range(start, end)) or _is_other_use(words, start, phrase):
            continue
        taken.update(range(start, end))
        for word in words[start:end]:
            word.role = "modifier" if phrase in names else "other"
        if phrase in names:
            words[end - 1].role = "noun"
            if not _is_absent(words, start):
                words[end - 1].things, words[end - 1].named = frozenset(names[phrase]), True


def _is_other_use(words: list[Word], start: int, phrase: str) -> bool:
    """As in "watering", "he will sink", and "dishes towel", since only a name's last word inflects."""
    word = words[start]
    if " " in phrase:
        return word.text != phrase.split()[0]
    if word.acts or (word.text != phrase and word.text.endswith(("ing", "ed"))):
        return True
    before = words[start - 1] if start else word
    return word.role == "verb" and (before.xpos in ("TO", "MD") or before.text in SUBJECT_PRONOUNS)


def _is_absent(words: list[Word], start: int) -> bool:
    """As in "no water", "not a stool", "don't see any water" and, outside the picture, "my mother"."""
    first = start
    while first and words[first - 1].role == "modifier" and words[first].text not in _DETERMINERS:
        first -= 1
    if words[first].text in _DEFINITE:  # "isn't the boy falling", "not careful the boy will fall"
        return False
    modifiers = {word.text for word in words[first:start]}
    before = [word.role for word in words[max(0, first - 2) : first]]
    denied = before[-1:] == ["negation"] or (before == ["negation", "verb"] and "any" in modifiers)
    return denied or not modifiers.isdisjoint(("no", "my", "our"))


def _mark_possessives(words: list[Word]) -> None:
    for word, following in pairwise(words):
        if word.text in ("her", "one", "some", "another") and following.role in ("noun", "modifier"):
            is_indirect_object = following.text in ("a", "an", "the", "some", "one", "another")
            word.role = "noun" if is_indirect_object else "modifier"
        elif word.text == "'s" and word.role != "aux":
            word.role = "modifier" if following.role in ("noun", "modifier") else "aux"


def _resolve_pronouns(words: list[Word], picture: Picture) -> None:
    """A pronoun stands for what was last named that it fits. For a person, it needs no name before it."""
    last_named: dict[str, int] = {}
    fitting: dict[str, list[str]] = defaultdict(list)
    for name, thing in picture.things.items():
        for pronoun in thing.pronouns:
            fitting[pronoun].append(name)
    for position, word in enumerate(words):
        word.recent = frozenset(name for name, at in last_named.items() if position - at <= _RECENT_WORDS)
        if word.named:
            last_named |= dict.fromkeys(word.things, position)
        elif word.text in fitting and (word.role == "noun" or _stands_alone(words, position)):
            seen = {name: last_named[name] for name in fitting[word.text] if name in last_named}
            latest = {name for name, at in seen.items() if max(seen.values()) - at <= _SAME_CLAUSE_WORDS}
            people = {name for name in fitting[word.text] if picture.things[name].is_person}
            word.role = "noun"
            word.things = frozenset(latest | people if len(people) == 1 or not latest else latest)


def _stands_alone(words: list[Word], position: int) -> bool:
    return all(word.role not in ("noun", "modifier") for word in words[position + 1 : position + 2])
