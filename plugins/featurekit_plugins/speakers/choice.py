"""Whose speech is measured."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import replace

from featurekit import Problem, Transcript
from featurekit_plugins.speakers.roles import label_key, role_of

ALL_WORDS = "The transcript has no times or speaker labels, so text features cover all of its words."


def is_everyone(speaker: str) -> bool:
    return speaker.strip().casefold() == "all"


def is_named(speaker: str) -> bool:
    return not is_everyone(speaker) and label_key(speaker) != "participant"


def no_such_speaker(speaker: str, present: str = "It has no speaker labels") -> Problem:
    return Problem(f"it has no speaker '{speaker}'. {present}. Change --speaker, or use --speaker all.")


def lacks_labels(transcript: Transcript) -> bool:
    return bool(transcript.utterances) and all(one.speaker is None for one in transcript.utterances)


def choose(labels: Iterable[str | None], roles: Mapping[str, str], speaker: str) -> tuple[str, ...] | None:
    """The labels that `speaker` means, given the label of each utterance. None means everyone."""
    everyone = dict.fromkeys(labels)
    names = [label for label in everyone if label is not None]
    wanted = label_key(speaker)
    if not everyone or is_everyone(speaker):
        return None
    if wanted == "participant":
        return _participant(names, roles)
    found = [name for name in names if label_key(name) == wanted]
    found = found or [name for name in names if name in roles and label_key(roles[name]) == wanted]
    if not found:
        if not names:
            raise no_such_speaker(speaker)
        raise no_such_speaker(speaker, f"Its speakers are {_listed(names, roles)}")
    return tuple(found)


def with_choice(transcript: Transcript, speaker: str) -> Transcript:
    """The transcript with one spelling for each label, and with `chosen` set."""
    spellings: dict[str, str] = {}
    labels = [*transcript.roles, *dict.fromkeys(one.speaker for one in transcript.utterances)]
    usual = {label: spellings.setdefault(label_key(label), label) for label in labels if label}
    utterances = tuple(
        replace(one, speaker=usual[one.speaker]) if one.speaker and usual[one.speaker] != one.speaker else one
        for one in transcript.utterances
    )
    chosen = choose((one.speaker for one in utterances), transcript.roles, speaker)
    return replace(transcript, utterances=utterances, chosen=chosen)


def _participant(names: list[str], roles: Mapping[str, str]) -> tuple[str, ...] | None:
    kinds = {name: role_of(name, roles.get(name, "")) for name in [*roles, *names]}
    found = [name for name in names if kinds[name] == "participant"]
    if len(found) == 1:
        _refuse_misspelling(found[0], [name for name in names if not kinds[name] and name not in roles])
        return (found[0],)
    if len(found) > 1:
        cause = "several of its speakers could be the participant"
    elif names and ("participant" in kinds.values() or all(kinds[name] == "other" for name in names)):
        cause = "the participant never speaks in it"
    elif len(names) > 1:
        cause = "none of its speakers is marked as the participant"
    else:
        return None
    raise Problem(
        f"{cause}. Its speakers are {_listed(names, roles)}. Choose with --speaker LABEL or a manifest's "
        "speaker_label column, or use --speaker all."
    )


def _refuse_misspelling(participant: str, unknown: list[str]) -> None:
    """One "Particpant:" would otherwise lose a turn without a word said."""
    for name in unknown:
        if difflib.SequenceMatcher(None, label_key(name[:40]), label_key(participant[:40])).ratio() > 0.85:
            raise Problem(
                f"the speaker '{name[:40]}' looks like a misspelling of '{participant[:40]}'. Correct it or, "
                "if they are two people, name one with --speaker LABEL."
            )


def _listed(names: list[str], roles: Mapping[str, str]) -> str:
    shown = (f"{name[:40]} ({roles[name][:40]})" if roles.get(name) else name[:40] for name in names[:10])
    separator = "; " if any("," in name for name in names) else ", "
    return separator.join(shown) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
