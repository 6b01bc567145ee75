"""A run's configuration: which features, and for each name its plugin, options and inputs."""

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

PathLike = str | os.PathLike[str]
Plugin = str | type[Step] | Step
Asr = Literal["auto", "missing", "all", "never"]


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
    set_aside: list[str] = Field(default=[], exclude=True)
    """Features of the recipe or config that this run leaves out."""
    changed: list[str] = Field(default=[], exclude=True)
    """Steps that the caller's own arguments configure."""

    def asr_for(self, recordings: Sequence[Recording]) -> Asr:
        """What "auto" means for these recordings. It never mixes typed and machine transcripts."""
        if self.asr != "auto":
            return self.asr
        return "all" if all(recording.transcript is None for recording in recordings) else "never"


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
    steps = {name: dict(step) for name, step in base.steps.items()}
    if plugins is not None:
        raw["plugins"] = _choose(plugins, base.plugins, steps, catalogue)
        raw["set_aside"] = [name for name in base.plugins if name not in raw["plugins"]]
    for name, plugin in (choices.get("use") or {}).items():
        _replace(steps, name, plugin, catalogue)
    for key, value in (choices.get("options") or {}).items():
        _set(steps, key, value)
    changes = [*(choices.get("use") or ()), *(choices.get("options") or ())]
    raw["changed"] = list(dict.fromkeys(key.partition(".")[0] for key in changes))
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


def _read(path: Path) -> Config:
    try:
        text = decode_text(path.read_bytes())
        raw = json.loads(text)["config"] if path.suffix.lower() == ".json" else tomllib.loads(text)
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
    steps: dict[str, dict[str, Any]],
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


def _replace(steps: dict[str, dict[str, Any]], name: str, plugin: Plugin, catalogue: Catalogue) -> None:
    step = steps.setdefault(name, {})
    use = plugin if isinstance(plugin, str) else _class_of(plugin)
    names = [use] if isinstance(use, str) else [name_of(use, catalogue), plugin_of(use, catalogue)]
    if (step.get("use") or name) not in names:
        # The old plugin's options mean nothing to the new one.
        step = steps[name] = {"inputs": step.get("inputs", {})}
    step["use"] = use
    if isinstance(plugin, Step):
        step |= {option: getattr(plugin, option) for option in plugin.model_fields_set}


def _set(steps: dict[str, dict[str, Any]], key: str, value: Any) -> None:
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
