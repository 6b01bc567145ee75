"""What a tagger is shown: the same words, case and punctuation whatever the file's conventions were."""

import re

from featurekit import Sentence

_INNER_MARKS = {";": ";", ":": ":"} | dict.fromkeys([*",-–—()", "--", "..."], ",")
_FIRST_PERSON = frozenset({"i", "i'm", "i've", "i'll", "i'd"})
# Prose seldom contracts a verb onto a noun, so taggers read the "'s" of "the sink's running" as possessive.
_VERB_AFTER_NOUN = re.compile(
    r"""(?<!\b(?:at|to|of)\ )(?<!\b(?:at|to|of)\ my\ )(?<!\b(?:at|to|of)\ the\ )  # at the vet's on Monday
    \b(?!(?:let|s?he|it|that|t?here|what|who|where|how)')([a-z]+)'s
    (?=\ (?-i:(?![A-Z]))(?:(?:just|really|still|also|already|probably)\ )?
        (?:(?P<perfect>been|got|had)
        |an?|the|not|in|on|at|up|with|about|gonna
        |(?!(?:cloth|ceil|morn|even|wedd|build|sibl|darl|earr|offspr)ing\b)[a-z]*[aeiouy][a-z]*ing
            (?!(?:\ \w+)?\ (?:is|was|are|were|has)\b)  # the mother's washing machine is broken
        )\ )""",
    re.IGNORECASE | re.VERBOSE,
)


def as_written(sentence: Sentence, language: str) -> list[str]:
    """The sentence's words and marks as edited prose would have them.

    Taggers learn from such prose. CHAT, aligners and recognisers each depart from it in their own way.
    """
    capitals = "".join(token.text for token in sentence.tokens).isupper()
    written: list[str] = []
    mark = ""
    for token in sentence.tokens:
        if token.kind != "word":
            mark = _INNER_MARKS.get(token.text, mark)
            continue
        word = token.text.lower() if capitals else token.text
        if not written or (language == "en" and word in _FIRST_PERSON):
            word = word[0].upper() + word[1:]
        written += [mark, word] if mark and written else [word]
        mark = ""
    written.append(next((token.text for token in sentence.tokens if token.is_terminator), "."))
    return _VERB_AFTER_NOUN.sub(_in_full, " ".join(written)).split() if language == "en" else written


def _in_full(contraction: re.Match[str]) -> str:
    return f"{contraction[1]} {'has' if contraction['perfect'] else 'is'}"


def settled_upos(text: str, upos: str) -> str:
    """Spelling decides what is punctuation, so that a tagger's slip cannot change the number of words."""
    if not any(character.isalnum() for character in text):
        return "PUNCT"
    return "X" if upos in ("PUNCT", "SPACE") else upos
