"""`Name:` labels at the start of lines, in text, documents and subtitles."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from featurekit_plugins.speakers.roles import ROLE_NAMES, role_of

CLOCK = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
# Meeting programs show whatever was typed as a name: "Li, Al (she/her)", an address, a telephone number.
_LABEL = re.compile(
    rf"(?:>> ?|- ?)?[*\[(]{{0,2}}"
    rf"(?P<name>[^\W_][\w.,'’ #@|/&*-]{{0,59}}?(?: ?[\[(][\w '’/.-]{{1,30}}[\])])?)[\])*]{{0,2}}"
    rf"(?: *[\[(]{CLOCK}[\])]|[ \t]+{CLOCK})? *(?:[:：](?!//|(?<=\d:)\d)\**|(?P<tab>\t))\s*"
)
_MISTYPED_LABEL = re.compile(r"(\w[\w ]{1,20}?)(?: ?;| [-–—] )\s*")
_NOTE = re.compile(r" ?[\[(](.*)[\])]$")
_ROLE_LABEL = re.compile(
    rf"(?P<open>[\[(])?(?P<name>(?:{ROLE_NAMES}|speaker)(?:[ _]?\d+)?)(?(open)[\])]|(?: [-–—] |$))\s*", re.I
)
_PROSE = re.compile(
    r"^(?:s?he|it|they|we|you|and)\b|\b(?:said|says?|asks?|asked|told|tells?|is|was|are|were)\b", re.I
)
_PARTICLES = frozenset({"and", "de", "del", "der", "di", "la", "van", "von"})
_OPENERS = frozenset({"the", "a", "then", "so", "but", "her", "his", "my", "this", "that", "there's"})
_INTERJECTIONS = frozenset(
    {"okay", "ok", "alright", "all right", "right", "well", "yes", "yeah", "no", "oh", "um", "uh", "so"}
    | {"now", "then", "and", "but", "also", "anyway", "first", "next", "look", "listen", "see"}
)
_ANONYMOUS = re.compile(r"speaker[ _]?\w{1,2}", re.I)


def split_labels(lines: Sequence[str], opens_turn: Sequence[bool]) -> list[tuple[str | None, str]]:
    """The label, if any, and the words of each line.

    `opens_turn` is false for a line that only carries on from the one before. Labels count where the first
    turn and most others have one, or where roles or returning speakers put it beyond doubt.
    """
    found = _candidates(lines)
    turns = [name for (name, _), opens in zip(found, opens_turn, strict=True) if name or opens]
    # Under a title, "Typical salary:" is more likely one of a list of headings than a speaker.
    names = [name for name in turns if name and (turns[0] or is_name(name))]
    plain = sum(map(is_role, names)) > 1
    most = 2 * len(names) > len(turns)
    returning = len(names) - len({name.casefold() for name in names}) > 1
    if turns and turns[0]:
        labelled = plain or most or returning or role_of(turns[0]) is not None
    else:
        labelled = plain or (most and returning)
    return found if labelled else [(None, line) for line in lines]


def is_role(name: str) -> bool:
    """Whether it can only be a speaker, as "Interviewer" and "Speaker 2" can."""
    return role_of(name) is not None or bool(_ANONYMOUS.fullmatch(name))


def is_name(name: str, *, recurs: bool = False) -> bool:
    words = _NOTE.sub("", name).split()
    if not words or len(words) > 6 or (len(words) > 1 and _PROSE.search(name)):
        return False
    capitalised = name[0].isalpha() and not any(word.islower() and word not in _PARTICLES for word in words)
    if capitalised or len(words) > 4 or (len(words) > 1 and words[0].lower() in _OPENERS):
        return capitalised
    # "Patient's wife" is a speaker, and "Mother shouts" is speech.
    return recurs or (is_role(name) and not words[-1].endswith(("s", "ed")))


def _candidates(lines: Sequence[str]) -> list[tuple[str | None, str]]:
    matches = max(
        list(map(_LABEL.match, lines)), _without_colons(lines), key=lambda all_: sum(map(bool, all_))
    )
    names = [_without_note(match["name"].strip()) if match else "" for match in matches]
    counts = Counter(map(str.casefold, names))
    every_line = len(lines) > 1 and all(matches)
    found: list[tuple[str | None, str]] = []
    for line, match, name in zip(lines, matches, names, strict=True):
        doubtful = (name.isdigit() and len(name) < 5) or (" " in name and role_of(name) is not None)
        recurs = counts[name.casefold()] > 1 or (every_line and not doubtful)
        # A tab also follows the first word of many a line that has no label.
        after_tab = match and match.groupdict().get("tab")
        is_label = is_name(name, recurs=recurs) and (recurs or role_of(name) or not after_tab)
        # Among labelled lines, "OK:" or "Oh:" may be initials or a surname.
        if name.casefold() in _INTERJECTIONS and not (every_line and len(name) == 2):
            is_label = is_label and counts[name.casefold()] > 1
        if match and is_label:
            found.append((name, line[match.end() :]))
        elif (slip := _MISTYPED_LABEL.match(line)) and slip[1].casefold() in counts and is_role(slip[1]):
            found.append((slip[1], line[slip.end() :]))
        else:
            found.append((None, line))
    return found


def _without_note(name: str) -> str:
    """Both "Al (laughing)" and "Al (CONT'D)" are Al, but "Al (patient)" and "iPad (2)" say who speaks."""
    note = _NOTE.search(name)
    if note and not role_of(note[1]) and (note[1].islower() or note[1].lower().startswith("cont")):
        return name[: note.start()]
    return name


def _without_colons(lines: Sequence[str]) -> list[re.Match[str] | None]:
    """Roles in brackets, before a dash or alone on a line, if they make a dialogue and not a list of jobs."""
    matches = list(map(_ROLE_LABEL.match, lines))
    alone = [bool(match and match.end() == len(line)) for match, line in zip(matches, lines, strict=True)]
    names = {match["name"].casefold() for match in matches if match}
    has_participant = any(role_of(name) != "other" for name in names)
    is_list = any(one and following for one, following in pairwise([*alone, True]))
    return matches if len(names) > 1 and has_participant and not is_list else []
