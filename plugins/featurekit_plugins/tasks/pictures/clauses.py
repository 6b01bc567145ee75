"""Who does what to whom, from English word order."""

from collections.abc import Sequence
from dataclasses import dataclass

from featurekit_plugins.tasks.pictures.reading import SUBJECT_PRONOUNS, Word

_LOOK_BACK, _LOOK_AHEAD = 30, 16


@dataclass(frozen=True)
class Clause:
    doers: frozenset[str]
    objects: frozenset[str] | None
    """None when there is no object at all, and empty when it is nothing in the picture."""
    negated: bool


def clause(words: Sequence[Word], start: int, end: int, people: frozenset[str]) -> Clause:
    """The participants of the verb phrase `words[start:end]`."""
    before = words[start - 1] if start else None
    following = words[end] if end < len(words) else None
    if following and following.named and before and before.role in ("modifier", "preposition"):
        return Clause(following.things, None, negated=False)  # "the overflowing sink"
    if before and before.text in ("a", "an", "the") and words[start].role == "noun" and end == start + 1:
        return Clause(frozenset(), None, negated=False)  # "the girl has a watch"
    group = _verb_group(words, start)
    negated = any(word.role == "negation" or word.text == "no" for word in words[group:start])
    negated |= any(word.text == "nor" for word in words[max(0, group - 3) : group])  # "nor does she see"
    subjects = _subjects(words, group, start, people)
    agent = _agent(words, start, end)
    if agent is not None or (before and before.text == "being"):
        return Clause(agent or frozenset(), subjects, negated)
    return Clause(subjects, _objects(words, end), negated)


def _verb_group(words: Sequence[Word], start: int) -> int:
    """Where the words that lead up to the verb begin, as in "does not seem to"."""
    first = start
    while first > max(0, start - _LOOK_BACK):
        word = words[first - 1]
        if word.role == "noun" or word.text == "," or (word.role == "conjunction" and word.text != "or"):
            break
        first -= 1
    return first


def _subjects(words: Sequence[Word], group: int, start: int, people: frozenset[str]) -> frozenset[str]:
    """The nearest subject and, since "a stool tipping" has one too, the object just before the verb."""
    finite = any(word.finite for word in words[group : start + 1])
    relative = any(word.role == "relative" for word in words[group:start])
    bare = not words[start].text.endswith("ing") and words[start - 1].text != "to"
    nearest: frozenset[str] = frozenset()
    first, conjoined, passed_verb, partitive = True, False, False, False
    for position in range(group - 1, max(0, group - _LOOK_BACK) - 1, -1):
        word = words[position]
        if word.role == "conjunction":
            conjoined = True
        elif word.role in ("verb", "aux"):
            passed_verb = True
            in_relative = position > 0 and words[position - 1].role == "relative"
            if finite and word.finite and not (first or conjoined or in_relative):
                break  # Two finite verbs: the noun between them began a new clause.
        elif word.role == "noun":
            governor = _governor(words, position)
            role = governor.role if governor else None
            listed = role == "conjunction" and conjoined and not passed_verb
            if role not in ("preposition", "verb") and not listed:
                # In "the girl beside the boy is laughing", the boy is not.
                only_describes = finite and not (relative or passed_verb or partitive)
                return _conjuncts(words, position) | (frozenset() if only_describes else nearest)
            if first and not conjoined:
                nearest, partitive = word.things, governor is not None and governor.text == "of"
                if role == "verb" and (bare or nearest & people):
                    break
            first = False
    return nearest


def _phrase_start(words: Sequence[Word], position: int) -> int:
    """Where the noun phrase that ends at `position` begins."""
    first = position
    if words[position].text in SUBJECT_PRONOUNS:
        return first
    while first > max(0, position - _LOOK_BACK):
        previous, current = words[first - 1], words[first]
        compound = previous.role == "noun" and (current.role == "noun" or current.text == "'s")
        if previous.role != "modifier" and not compound:
            break
        first -= 1
    return first


def _governor(words: Sequence[Word], position: int) -> Word | None:
    """The word before a noun's phrase, which tells an object from a subject."""
    first = _phrase_start(words, position)
    return words[first - 1] if first and words[position].text not in SUBJECT_PRONOUNS else None


def _conjuncts(words: Sequence[Word], position: int) -> frozenset[str]:
    """Both of "the boy and the girl", unless the first belongs to an earlier clause."""
    other = _phrase_start(words, position) - 2
    if other >= 0 and words[other + 1].text == "and" and words[other].role == "noun":
        governor = _governor(words, other)
        plural = any(word.text in ("are", "'re", "were", "both") for word in words[position : position + 2])
        if plural and (governor is None or governor.role not in ("preposition", "verb")):
            return words[position].things | words[other].things
    return words[position].things


def _agent(words: Sequence[Word], start: int, end: int) -> frozenset[str] | None:
    """What follows "by" in a passive, or None if this is no passive."""
    if not words[start].xpos.endswith("N") and not words[start].text.endswith("ed"):
        return None
    for position, word in enumerate(words[end : end + 6], end):
        if word.text == "by":
            return _objects(words, position + 1)
        if word.role in ("verb", "aux", "conjunction"):
            break
    return None


def _objects(words: Sequence[Word], end: int) -> frozenset[str] | None:
    """The nouns after the verb, up to the next clause."""
    found: list[frozenset[str]] = []
    collecting = True
    for position, word in enumerate(words[end : end + _LOOK_AHEAD], end):
        if word.role == "noun" and collecting:
            found.append(word.things)
        elif word.role in ("verb", "aux") and found:
            collecting = False
        elif word.role == "conjunction" or word.text in (",", ";", "while", "because", "so", "as"):
            if word.text != "or" and _opens_clause(words, position + 1):
                break
            collecting = collecting or word.role == "conjunction"
    has_complement = any(word.role == "modifier" for word in words[end : end + 1])  # "looking happy"
    return frozenset().union(*found) if found or has_complement else None


def _opens_clause(words: Sequence[Word], start: int) -> bool:
    """Whether a noun phrase and its finite verb come next."""
    for word in words[start : start + _LOOK_AHEAD]:
        if word.role not in ("modifier", "noun", "other"):
            return word.finite
    return False
