"""A run's settings: which features, and for each name its plugin, options and inputs."""

import json
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.contract.recording import Recording
from featurekit.contract.sources import decode_text
from featurekit.contract.step import Step
from featurekit.installed import registry
from featurekit.installed.discovery import Catalogue
from featurekit.plan.interface import interface
from featurekit.plan.refinement import Steps, lay_over

PathLike = str | os.PathLike[str]
Plugin = str | type[Step] | Step
Asr = Literal["auto", "missing", "all", "never"]
NO_TRANSCRIPT = (
    "it has no transcript. Use --asr missing to transcribe the recordings that lack one, "
    "or --asr all so that every transcript is made the same way."
)


class StepConfig(BaseModel):
    """Keys other than these three are the plugin's options."""

    model_config = ConfigDict(extra="allow")

    use: str | type[Step] | None = None
    inputs: dict[str, str] = {}
    columns: list[str] | None = None

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    description: str = ""
    plugins: list[str] = []
    steps: dict[str, StepConfig] = {}
    speaker: str = "participant"
    asr: Asr = "auto"
    metadata: list[str] = []
    subject_pattern: str | None = None
    named: list[str] = Field(default=[], exclude=True)
    """Steps that the recipe or config asks for, even if this run leaves them out."""
    changed: dict[str, str] = Field(default={}, exclude=True)
    """Steps that the caller's own arguments configure, each with the name that the caller used."""

    def of(self, name: str) -> StepConfig:
        return self.steps.get(name) or StepConfig()

    def features(self) -> list[str]:
        if not self.plugins:
            raise FeaturekitError(
                "Say what to measure, as in --plugins pause,mfcc,dte or --recipe clinical. "
                "`featurekit plugins` and `featurekit recipes` list the choices."
            )
        return self.plugins

    def asr_for(self, recordings: Sequence[Recording]) -> Asr:
        """What "auto" means for these recordings. It never mixes typed and machine transcripts."""
        if self.asr != "auto":
            return self.asr
        return "all" if all(recording.transcript is None for recording in recordings) else "never"

    def recognised(self, recordings: Sequence[Recording]) -> list[bool]:
        """For each recording, whether its words are to come from speech recognition."""
        mode = self.asr_for(recordings)
        return [mode == "all" or (mode == "missing" and one.transcript is None) for one in recordings]

    def text_notices(self, recordings: Sequence[Recording], *, can_recognise: bool) -> list[str]:
        """For a run that measures words."""
        count = sum(self.recognised(recordings))
        if count and not can_recognise:
            return (
                [] if self.asr == "auto" else ["--asr has no effect, since no step of this run follows it."]
            )
        notice = (
            f"{count} of {len(recordings)} transcripts come from speech recognition and the others are "
            "typed. That difference can pass for a difference between groups; --asr all avoids it."
        )
        return [notice] if 0 < count < len(recordings) else []


class Choices(TypedDict, total=False):
    """What to measure. The keys mirror the options of `featurekit extract`."""

    recipe: str | None
    config: PathLike | None
    options: Mapping[str, Any] | None
    """As `--set`: {"f0.adapt": False}, or {"f0": {"adapt": False}}."""
    use: Mapping[str, Plugin] | None
    metadata: PathLike | Sequence[PathLike] | None
    subject_pattern: str | None
    speaker: str | None
    asr: Asr | None


def configure(
    plugins: Plugin | Sequence[Plugin] | None, catalogue: Catalogue, **choices: Unpack[Choices]
) -> Config:
    """Lay the caller's choices over a recipe, a config file or nothing."""
    base = _base(choices.get("recipe"), choices.get("config"))
    raw = base.model_dump(exclude={"steps"})
    given: Steps = {name: dict(step) for name, step in base.steps.items()}
    raw["named"] = [*base.plugins, *(one for step in base.steps.values() for one in step.inputs.values())]
    if plugins is not None:
        raw["plugins"] = _choose(plugins, base.plugins, given, catalogue)
    for name, plugin in (choices.get("use") or {}).items():
        _replace(given, name, plugin, catalogue)
    changes: Steps = {}
    for key, value in (choices.get("options") or {}).items():
        _set(changes, key, value)
    steps: Steps = {}
    lay_over(steps, given, catalogue, ran=base.steps if _is_sidecar(choices.get("config")) else ())
    raw["changed"] = {name: name for name in choices.get("use") or ()} | lay_over(steps, changes, catalogue)
    if (tables := choices.get("metadata")) is not None:
        raw["metadata"] = table_paths(tables)
    raw |= {key: value for key in ("subject_pattern", "speaker", "asr") if (value := choices.get(key))}
    return _validate(raw | {"steps": steps}, "The configuration")


def table_paths(tables: PathLike | Sequence[PathLike]) -> list[str]:
    return [
        str(Path(table).absolute())
        for table in ([tables] if isinstance(tables, str | os.PathLike) else tables)
    ]


def name_of(step: type[Step], catalogue: Catalogue) -> str:
    """A class's entry-point name or, if it has none, its own name in snake case."""
    entry = catalogue.entry_of(step)
    return entry.name if entry else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", step.__name__).lower().strip("_")


def plugin_of(step: type[Step], catalogue: Catalogue) -> str:
    """What a sidecar calls a class. One without an entry point must not pass for an installed plugin."""
    entry = catalogue.entry_of(step)
    return entry.name if entry else f"{step.__module__}:{step.__qualname__}"


def explain(error: ValidationError, prefix: str = "") -> str:
    return "; ".join(
        f"{'.'.join(filter(None, [prefix, *map(str, fault['loc'])]))}: "
        + fault["msg"].removeprefix("Value error, ")
        + ("" if isinstance(fault["input"], dict) else f" (got {fault['input']!r})")
        for fault in error.errors()
    )


def _base(recipe: str | None, path: PathLike | None) -> Config:
    if recipe and path:
        raise FeaturekitError("Give a recipe or a config file, not both.")
    if recipe:
        if recipe not in registry.recipes():
            raise unknown("recipe", recipe, registry.recipes())
        return _validate(registry.recipes()[recipe], f"The recipe {recipe}")
    return _read(Path(path)) if path else Config()


def _is_sidecar(path: PathLike | None) -> bool:
    return path is not None and Path(path).suffix.lower() == ".json"


def _read(path: Path) -> Config:
    try:
        text = decode_text(path.read_bytes())
        raw = json.loads(text)["config"] if _is_sidecar(path) else tomllib.loads(text)
    except OSError as error:
        raise FeaturekitError(f"Cannot read the config {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise FeaturekitError(
            f"{path} is neither a TOML config nor a featurekit sidecar ({error})."
        ) from error
    config = _validate(raw, str(path))
    config.metadata = [str((path.parent / table).absolute()) for table in config.metadata]
    return config


def _validate(raw: Any, origin: str) -> Config:
    for key in raw if isinstance(raw, dict) else ():
        if key not in Config.model_fields:
            raise FeaturekitError(f"{origin}: {unknown('key', key, Config().model_dump())}")
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        raise FeaturekitError(f"{origin} is not valid. {explain(error)}.") from error


def _choose(
    plugins: Plugin | Sequence[Plugin],
    offered: list[str],
    steps: Steps,
    catalogue: Catalogue,
) -> list[str]:
    if isinstance(plugins, str):
        plugins = [name.strip() for name in plugins.split(",") if name.strip()]
    names = []
    for plugin in plugins if isinstance(plugins, Sequence) else [plugins]:
        if isinstance(plugin, str):
            if offered and plugin not in offered:
                raise unknown("feature in this recipe or config named", plugin, offered)
            names.append(plugin)
        else:
            names.append(name_of(_class_of(plugin), catalogue))
            _replace(steps, names[-1], plugin, catalogue)
    return names


def _class_of(plugin: object) -> type[Step]:
    kind = plugin if isinstance(plugin, type) else type(plugin)
    if not issubclass(kind, Step):
        raise FeaturekitError(f"A plugin is a name, a Step class or a Step, not {plugin!r}.")
    return kind


def _replace(steps: Steps, name: str, plugin: Plugin, catalogue: Catalogue) -> None:
    step = steps.setdefault(name, {})
    use = plugin if isinstance(plugin, str) else _class_of(plugin)
    names = [use] if isinstance(use, str) else [name_of(use, catalogue), plugin_of(use, catalogue)]
    if (step.get("use") or name) not in names:
        # The old plugin's options mean nothing to the new one, and nor do inputs that it lacks.
        taken, _ = interface(catalogue.load(use) if isinstance(use, str) else use)
        step = steps[name] = {
            "inputs": {key: one for key, one in step.get("inputs", {}).items() if key in taken}
        }
    step["use"] = use
    if isinstance(plugin, Step):
        step |= {option: getattr(plugin, option) for option in plugin.model_fields_set}


def _set(steps: Steps, key: str, value: Any) -> None:
    name, _, option = key.partition(".")
    if not option and isinstance(value, Mapping):
        for option, item in value.items():
            _set(steps, f"{name}.{option}", item)
        return
    if not option:
        raise FeaturekitError(f"'{key}' does not name an option. Write STEP.OPTION, as in f0.adapt.")
    step = steps.setdefault(name, {})
    if option.startswith("inputs."):
        step["inputs"] = step.get("inputs", {}) | {option.removeprefix("inputs."): value}
    elif option == "columns" and isinstance(value, str):
        step[option] = [column.strip() for column in value.split(",")]
    else:
        step[option] = value
