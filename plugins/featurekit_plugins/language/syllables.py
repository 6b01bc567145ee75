"""English syllable counts, from spelling."""

import re
import unicodedata
from functools import lru_cache

from featurekit_plugins.language.contractions import CLITIC

_C = "[b-df-hj-np-tv-xz]"
_NUCLEUS = re.compile(r"[aeiouy]+")
_SUFFIX = (
    r"(?:ly|ful|fully|less|lessly|lessness|ness|ments?|ty|some"
    r"|thing|body|where|times?|what|how|lines?|works?|ways?|days?)"
)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# Each match is a written vowel that is not spoken.
_SILENT = _any_of(
    rf"(?<={_C})(?<!{_C}r)(?:(?<!{_C}l)|(?<=[lrw]l))e$",  # make, belle; not table, acre
    rf"(?<=[bdfkmnptvwlrh])(?<![cs]h)(?<![bcdfgptv]r)(?:(?<!{_C}l)|(?<=[lrw]l))es$",  # makes; not boxes
    rf"(?<=[bcf-hj-np-svwxz])(?<![bcdfgptv]r)(?:(?<!{_C}l)|(?<=[lrw]l))ed$",  # asked; not wanted, hundred
    r"(?<=[aeiourn][gq]u)e[sd]?$",  # league, unique
    rf"(?<=[aeiouy]{_C})(?<!^el)e(?={_SUFFIX}$)",  # lately, something
    rf"(?<=[aeiou][nrdsl][cgsv])e(?={_SUFFIX}$)",  # largely, announcement
    r"(?<=ic)a(?=lly$)",  # basically
    r"(?<=ev)e(?=ry|ning)",
    r"(?<=bus)i(?=ness)",
    r"(?:(?<=^som)|(?<=^hom)|(?<=^lif)|(?<=^sid)|(?<=^tim)|(?<=^fac)|(?<=^fir)|(?<=^hous)|(?<=^els))"
    r"e(?=[bcfhlmptw]..)",  # homework, sidewalk
    r"(?:(?<=^ther)|(?<=^wher)|(?<=^nin)|(?<=^for))e(?=fore|by|teen|cast|head|ground)",
    r"(?<=ach)es$",  # headaches
)
_SOFT_ACHES = re.compile(r"[eo]aches$|ttaches$")

# Each match is a syllable that has no run of written vowels to itself.
_EXTRA = _any_of(
    r"[aeiouy](?<![gq]u)(?=ing(?:s|ly)?$)",  # being, trying
    r"(?<![cst])(?<!.g)(?<![ai]l)(?<!ll)(?<!sh)i(?=a(?!ge|ment))",  # media; not special
    r"(?<=[ct])i(?=at)",  # associate
    r"(?<![cstgx])(?<!ll)(?<!sh)(?<![ieu]n)(?<!av)i(?=o)|i(?=os?$)",  # serious, radio; not nation, onion
    r"i(?=u)|i(?=et)|(?<![ct])(?<!fr)i(?=en[ct])|(?<=^sc)i(?=en)|(?<=..[^aeiou])i(?=e(?:rs?|st)$)",
    r"(?<![gq])(?<!rs)u(?=a(?!ble)|o|en|el|i[nt][ey]|ins?$|id)",  # usual, fluent, ruin
    r"(?<![pg])e(?=o(?!ne$))|(?<=^g)e(?=o[^r])",  # video, geography; not people
    r"(?<=..s)e(?=um)|(?<=nucl)e",
    rf"(?:(?<=[aeiou]{_C})|(?<={_C}{_C}))(?<!^{_C}{_C})e(?=as?$)",  # idea, area
    r"(?<=cr)e(?=at[eio])|(?<=^r)e(?=act|alit|ali[sz]|ass|app|us[eai]|in[fstv])|(?<=th)e(?=at[er])",
    r"(?<=[aeou])y(?=[aiou]|e[^sd]|es.)",  # player, beyond
    rf"(?<={_C})(?<!w)y(?=[aou]|er)",  # anyone, dryer
    r"(?<=p)o(?=e[mt])|(?<=^c)o(?=op[e]|ord|inc)",
    r"(?<=[aeiou]s)m(?=s?$)|(?<=th)m(?=s?$)|^mc",  # autism, rhythm
    r"(?<=[aeiou])(?:(?<=[^aeiou]i)|(?<=qui))r(?=e[sd]?$|ely$|ement)|(?<=^ho)u(?=r)|(?<=^o)u(?=rs?$|rsel)",
)
# After these sounds, the ending of a contraction is a syllable: didn't, it'll, horse's, could've.
_SPOKEN_CLITIC = re.compile(r"[dstv]e?n't$|[tdgs]'ll$|(?:[sxz]|[cs]h|[cgsz]e)'s$|[dt]'(?:ve|re|d)$|ren't$")
_CLITICS = re.compile(rf"(?:{CLITIC})+$")
_LONGER_ORDINAL = re.compile(r"(?:2nd|[2-9]0th)$")

_IRREGULAR = {
    word: syllables
    for syllables, words in {
        1: "aren't weren't clothes st",
        2: "ok mr mrs dr uk eu someone wednesday chaos maybe cafe ocean oceans naked wicked rugged "
        "argue argued argues",
        3: "recipe recipes vegetable vegetables",
        4: "european diabetes catastrophe apostrophe",
    }.items()
    for word in words.split()
}


@lru_cache(maxsize=50_000)
def count_syllables(word: str) -> int:
    """How many syllables an English word has; at least one. Digits are read out as a number."""
    word = unicodedata.normalize("NFKD", word.lower().replace("’", "'")).encode("ascii", "ignore").decode()
    parts = re.findall(r"[a-z][a-z']*|\d+", re.sub(r"(?<=\d)(?:,(?=\d{3})|(?:st|nd|rd|th|'?s)\b)", "", word))
    count = sum(_in_digits(part) if part.isdigit() else _in_letters(part) for part in parts)
    return max(1, count + bool(_LONGER_ORDINAL.search(word)))


def _in_letters(word: str) -> int:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if (stem := _CLITICS.sub("", word)) != word:
        return _in_letters(stem) + bool(_SPOKEN_CLITIC.search(word))
    word = word.replace("'", "")
    if not (nuclei := len(_NUCLEUS.findall(word))):
        return 1 if re.search(r"(.)\1|^hm|^sh", word) else len(word)  # A sound such as hmm, or initials.
    silent = 0 if _SOFT_ACHES.search(word) else len(_SILENT.findall(word))
    return max(1, nuclei - silent) + len(_EXTRA.findall(word))


def _in_digits(digits: str) -> int:
    if len(digits) > 9 or digits[0] == "0":
        return sum(2 if digit in "07" else 1 for digit in digits)
    number = int(digits)
    if 1100 < number < 2100 and number % 100 >= 10:  # A year: nineteen eighty-four.
        return _in_number(number // 100) + _in_number(number % 100)
    return _in_number(number)


def _in_number(number: int) -> int:
    for unit in (1_000_000, 1000, 100):  # Each of their names has two syllables.
        if number >= unit:
            return _in_number(number // unit) + 2 + _in_number(number % unit)
    if number >= 20:
        return 2 + (number // 10 == 7) + _in_number(number % 10)
    return (0, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 3, 1, 2, 2, 2, 2, 3, 2, 2)[number]
