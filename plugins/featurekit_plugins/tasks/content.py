"""Information units of a picture description."""

from collections import defaultdict
from pathlib import Path
from typing import ClassVar

from pydantic import field_validator

from featurekit import AudioSource, Column, Feature, Problem, Speech, Tags, Transcript, Turns
from featurekit_plugins.arithmetic import ratio
from featurekit_plugins.language.refusals import require_english
from featurekit_plugins.language.values import NOTHING_SAID, Value, says_nothing, scaled
from featurekit_plugins.speakers import speaking_time
from featurekit_plugins.tasks.pictures.clauses import Clause, clause
from featurekit_plugins.tasks.pictures.reading import Phrases, read
from featurekit_plugins.tasks.pictures.schema import COOKIE_THEFT, Picture, Wording, read_picture


class Content(Feature):
    """Which people, places, objects and actions of a picture the speaker mentions.

    Each unit is 1 if it is mentioned at all, and 0 if not. The default picture is the Cookie Theft, with the
    23 published units; their synonyms are ours. [Pictures](../pictures.md) has the rules in full, and tells
    how to add another picture. English only.

    A person, place or object must be named, in any inflection: a pronoun does not score, and "cookie jar" is
    the jar alone. An action needs its verb and the right participants in one sentence, where pronouns and
    passives are understood and a negation undoes it.

    The rates per minute use the same times as `fluency`'s two word rates, and are NaN where those are.
    Everything is NaN where the transcript has nothing that the speaker said.
    """

    reference: ClassVar[str] = (
        "Croisile et al. (1996), Comparative study of oral and written picture description in patients with "
        "Alzheimer's disease, as listed in https://github.com/vmasrani/dementia_classifier"
    )

    picture: str | None = None
    """A TOML file with another picture's units. The default is the Cookie Theft."""

    @field_validator("picture")
    @classmethod
    def _check_picture(cls, picture: str | None) -> str | None:
        if picture is None:
            return None
        path = Path(picture).expanduser().absolute()  # A worker may have another working directory.
        read_picture(path)  # Now, or else a mistyped path would be taken for a model to download.
        return str(path)

    def models(self) -> list[str]:
        return [] if self.picture is None else [self.picture]

    def columns(self) -> list[Column]:
        picture = self._picture()
        descriptions = {name: f"Names the {name.replace('_', ' ')}" for name in picture.things} | {
            name: action.description or f"Describes the action '{name}'"
            for name, action in picture.actions.items()
        }
        return [
            *(Column(name, "0/1", descriptions[name]) for name in picture.units),
            Column("count", "1", "Number of units mentioned"),
            Column("per_word", "1/word", "Units mentioned over words"),
            Column("per_minute", "1/min", "Units per minute of speech and pauses in the audio"),
            Column("per_timed_minute", "1/min", "Units per minute of the transcript's timed utterances"),
        ]

    def compute(
        self,
        transcript: Transcript,
        tags: Tags | Problem,
        speech: Speech | Problem,
        speaker_turns: Turns | Problem,
        audio_source: AudioSource | None,
    ) -> dict[str, Value]:
        require_english(transcript, "content")
        if isinstance(tags, Problem):
            raise tags
        if says_nothing(transcript):
            return {column.name: NOTHING_SAID for column in self.columns()}
        picture = self._picture()
        said = mentioned(tags if transcript.punctuated else _run_together(tags), picture)
        units = {name: int(name in said) for name in picture.units}
        count = sum(units.values())
        per_word = ratio(count, len(transcript.words))
        time = speaking_time.own_talk(transcript, speech, speaker_turns, audio_source)
        return {
            **units,
            "count": count,
            "per_word": per_word,
            "per_minute": scaled(speaking_time.words_per_minute(transcript, time), per_word),
            "per_timed_minute": per_word * speaking_time.words_per_timed_minute(transcript),
        }

    def _picture(self) -> Picture:
        return read_picture(COOKIE_THEFT if self.picture is None else Path(self.picture))


def mentioned(tags: Tags, picture: Picture) -> set[str]:
    """The names of the things and actions that the description mentions."""
    wordings: dict[str, list[tuple[str, Wording]]] = defaultdict(list)
    for name, action in picture.actions.items():
        for wording in action.said_as:
            for phrase in wording.does:
                wordings[phrase].append((name, wording))
    verbs = Phrases(wordings)
    people = frozenset(name for name, thing in picture.things.items() if thing.is_person)
    found: set[str] = set()
    for words in read(tags, picture, verbs):
        found.update(name for word in words if word.named for name in word.things)
        for start, end, phrase in verbs.find(words):
            if end - start > 1 or not (words[start].named or words[start].role == "aux"):
                said = clause(words, start, end, people)
                found.update(name for name, one in wordings[phrase] if _fits(said, one, words[start].recent))
    return found


def _run_together(tags: Tags) -> Tags:
    """For text without punctuation, where a line or a pause may end anywhere in a sentence."""
    return Tags((tuple(token for token in tags.tokens if token.text != "."),))


def _fits(said: Clause, wording: Wording, recent: frozenset[str]) -> bool:
    if said.negated != wording.negated or said.doers.isdisjoint(wording.who):
        return False
    if not wording.what:
        return True
    if said.objects is not None:
        return not said.objects.isdisjoint(wording.what)
    if wording.without_object == "if_recent":
        return not recent.isdisjoint(wording.what)
    return wording.without_object == "always"
