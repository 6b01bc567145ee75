"""A picture's TOML file."""

import functools
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from featurekit import FeaturekitError, decode_text

COOKIE_THEFT = Path(__file__).with_name("cookie_theft.toml")
TOTALS = ("count", "per_word", "per_minute", "per_timed_minute")

Pronoun = Literal["he", "him", "she", "her", "it", "they", "them", "one", "some", "another"]


def _phrase(text: str) -> str:
    words = re.findall(r"'s\b|[^\s'-]+|'", text.lower().replace("’", "'"))
    if not words or not all(word.isalnum() or word == "'s" for word in words):
        raise ValueError(
            f"'{text}' is not a word or phrase: use letters, spaces and hyphens, one in each quote"
        )
    if {"not", "never"} & set(words):
        raise ValueError(f"leave the negation out of '{text}', and set negated = true")
    return " ".join(words)


Phrase = Annotated[str, AfterValidator(_phrase)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Thing(_Table):
    """A person, place or object."""

    words: list[Phrase] = Field(min_length=1)
    pronouns: list[Pronoun] = []
    scored: bool = True

    @property
    def is_person(self) -> bool:
        return not {"he", "she", "they"}.isdisjoint(self.pronouns)


class Wording(_Table):
    """One way of saying that an action happens."""

    who: list[str] = Field(min_length=1)
    does: list[Phrase] = Field(min_length=1)
    what: list[str] = []
    without_object: Literal["never", "if_recent", "always"] = "never"
    negated: bool = False


class Action(_Table):
    description: str = ""
    said_as: list[Wording] = Field(min_length=1)


class Picture(_Table):
    source: str = ""
    ignore: list[Phrase] = []
    things: dict[str, Thing]
    actions: dict[str, Action] = {}

    @property
    def units(self) -> list[str]:
        return [*(name for name, thing in self.things.items() if thing.scored), *self.actions]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if not self.units:
            raise ValueError("there is nothing to score: add a table such as [things.boy]")
        for name in [*self.things, *self.actions]:
            if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
                raise ValueError(f"'{name}' cannot name a column: use a-z, 0-9 and single underscores")
            if name in TOTALS or (name in self.things and name in self.actions):
                raise ValueError(f"the name '{name}' is taken by another column: choose another")
        for name, action in self.actions.items():
            for participant in (one for wording in action.said_as for one in wording.who + wording.what):
                if participant not in self.things:
                    raise ValueError(
                        f"the action '{name}' names '{participant}', which has no [things.{participant}] "
                        f"table. Choose from: {', '.join(self.things)}"
                    )
        return self


def read_picture(path: Path) -> Picture:
    try:
        return _parse(path.read_bytes())
    except OSError as error:
        raise FeaturekitError(
            f"Cannot read the picture file {path}: {error.strerror}. Set content.picture to a TOML file."
        ) from error
    except tomllib.TOMLDecodeError as error:
        raise FeaturekitError(
            f"The picture file {path} is not TOML: {error}. See docs/pictures.md."
        ) from error
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}".lstrip(": ")
            for fault in error.errors()[:3]
        ]
        raise FeaturekitError(
            f"The picture file {path} is not valid. {'; '.join(faults)}. See docs/pictures.md."
        ) from error


@functools.lru_cache(maxsize=8)
def _parse(content: bytes) -> Picture:
    return Picture.model_validate(tomllib.loads(decode_text(content)))
