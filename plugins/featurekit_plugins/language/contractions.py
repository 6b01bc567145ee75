"""English contractions, in lower case and with straight apostrophes."""

import re

_IN_FULL = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am"}
CLITIC = "|".join([*_IN_FULL, "'s"])
"""A pattern for the ending of any contraction or possessive."""
NEGATED_STEMS = {"can't": "can", "won't": "will", "shan't": "shall", "ain't": "is"}
"""The verbs that are not what is left when the "n't" is taken off."""

_IRREGULAR = {word: f"{stem} not" for word, stem in NEGATED_STEMS.items()} | {"let's": "let us"}
# After any other word, 's may be a possessive.
_BEFORE_IS = {"he", "she", "it", "who", "there", "that", "what"}
_WITH_APOSTROPHE = re.compile(r"\b\w+(?:'\w+)+")


def write_out(text: str) -> str:
    return _WITH_APOSTROPHE.sub(lambda match: _expand(match[0]), text)


def _expand(word: str) -> str:
    tail: list[str] = []
    while word not in _IRREGULAR and (ending := next(filter(word.endswith, _IN_FULL), None)):
        word = word.removesuffix(ending)
        tail.append(_IN_FULL[ending])
    if word.endswith("'s") and word[:-2] in _BEFORE_IS:
        word = f"{word[:-2]} is"
    return " ".join([_IRREGULAR.get(word, word), *reversed(tail)])
