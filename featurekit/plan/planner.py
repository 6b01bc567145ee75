"""From a configuration to a checked graph of steps. Nothing here touches a recording."""

import typing
from dataclasses import dataclass, field
from types import NoneType
from typing import Any

from pydantic import ValidationError

from featurekit import models
from featurekit.cache.fingerprint import Fingerprints
from featurekit.cache.signature import Signature, sign
from featurekit.contract.column import Column, ColumnInfo
from featurekit.contract.problem import FeaturekitError, Problem, unknown
from featurekit.contract.sources import AudioSource, TranscriptSource
from featurekit.contract.step import Feature, Step, alternatives
from featurekit.installed.discovery import Catalogue
from featurekit.plan import placement as columns
from featurekit.plan.config import Config, StepConfig, explain, plugin_of
from featurekit.plan.interface import fits, interface

SOURCES: dict[str, type] = {
    "audio_source": AudioSource,
    "transcript_source": TranscriptSource,
    "turns_source": TranscriptSource,
    "speaker": str,
}
# The transcript as the files hold it. It differs from `transcript` only under speech recognition.
TYPED_TRANSCRIPT = "typed_transcript"
_MODALITIES = {frozenset({"audio"}): "acoustic", frozenset({"text"}): "linguistic"}


@dataclass(frozen=True)
class Input:
    node: str
    accepts_none: bool
    accepts_problem: bool


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    """The configured name, which the parts of one feature share."""
    plugin: str
    step: Step
    inputs: dict[str, Input]
    returns: Any
    signature: Signature
    columns: tuple[Column, ...]
    reads: frozenset[str]
    """Holds "audio", "text" or both."""
    stage: int
    """0 for signal work. Each model step opens a stage, which the steps that follow from it share."""

    @property
    def is_feature(self) -> bool:
        return isinstance(self.step, Feature)

    def prepare(self) -> None:
        for name in self.step.models():
            models.path(name)
        self.step.prepare()


@dataclass
class Plan:
    nodes: dict[str, Node] = field(default_factory=dict)
    """Each comes after its inputs."""
    steps: dict[str, tuple[str, Step]] = field(default_factory=dict)
    """Each configured name's plugin and options, before any split into parts."""
    targets: list[str] = field(default_factory=list)
    columns: list[ColumnInfo] = field(default_factory=list)
    placement: dict[str, tuple[list[int], list[int]]] = field(default_factory=dict)
    """For each target: which of its values are kept, and their places in `columns`."""

    @property
    def reads_text(self) -> bool:
        return any("text" in self.nodes[target].reads for target in self.targets)

    def upstream(self, names: list[str]) -> list[str]:
        """These nodes and all that they depend on, in running order."""
        needed = set(names)
        for name, node in reversed(self.nodes.items()):
            if name in needed:
                needed |= {link.node for link in node.inputs.values()}
        return [name for name in self.nodes if name in needed]


class Planner:
    def __init__(
        self, config: Config, catalogue: Catalogue, fingerprints: Fingerprints, *, recognise: bool
    ) -> None:
        """With `recognise`, the transcript comes from `asr`."""
        self._config, self._catalogue, self._fingerprints = config, catalogue, fingerprints
        self._recognise = recognise
        self._plan = Plan()
        self._parts: dict[str, list[str]] = {}
        self._trail: list[str] = []
        self._stages = 0

    def features(self) -> Plan:
        names = self._config.plugins
        if not names:
            raise FeaturekitError(
                "Say what to measure, as in --plugins pause,mfcc,dte or --recipe clinical. "
                "`featurekit plugins` and `featurekit recipes` list the choices."
            )
        columns.refuse_repeats(
            names, "The feature '{}' is listed twice. To run it twice, name the copy in a config."
        )
        for name in names:
            self._place(name, self._add(name))
        return self._finish()

    def steps(self, names: list[str]) -> Plan:
        """A plan whose targets are any steps, with or without columns."""
        self._plan.targets = [part for name in names for part in self._add(name)]
        return self._finish()

    def _finish(self) -> Plan:
        for name in self._config.steps.keys() - self._parts.keys():
            user = next((node.name for node in self._plan.nodes.values() if node.plugin == name), None)
            # A sidecar or a narrowed config may hold settings for a plugin that now runs only as a copy.
            inherited = name not in self._config.changed and self._config.steps[name].use
            if user and not inherited and name not in self._mentioned():
                raise FeaturekitError(f"In this run '{name}' is called '{user}': set {user}.OPTION instead.")
            if self._config.steps[name].use and name not in self._catalogue.names | self._mentioned():
                raise unknown("step", name, self._catalogue.names | self._parts.keys())
            self._instantiate(name)  # A misspelt name or option is an error even where it has no effect.
        needed = self._plan.upstream(self._plan.targets)
        self._plan.nodes = {name: self._plan.nodes[name] for name in needed}
        return self._plan

    def _mentioned(self) -> set[str]:
        """Names that the configuration itself uses, even if this run was narrowed to other features."""
        steps = self._config.steps.values()
        return {*self._config.set_aside, *(node for step in steps for node in step.inputs.values())}

    def _settings(self, name: str) -> StepConfig:
        if name == TYPED_TRANSCRIPT:
            typed = self._config.steps.get("transcript", StepConfig())
            return typed.model_copy(update={"use": typed.use or "transcript"})
        settings = self._config.steps.get(name, StepConfig())
        if name == "transcript" and self._recognise:
            wiring = {"recognised": "asr", "speaker_turns": "speaker_turns"}
            return settings.model_copy(update={"inputs": wiring | settings.inputs})
        return settings

    def _instantiate(self, name: str) -> tuple[str, Step]:
        settings = self._settings(name)
        use = settings.use or name
        if isinstance(use, str) and ":" in use:
            raise FeaturekitError(
                f"'{name}' is the class {use}, which is not an installed plugin. "
                f"Give it from Python, as in use={{'{name}': {use.rpartition(':')[2]}}}."
            )
        if use == name and name not in self._catalogue.names:
            needer = f" (needed by '{self._trail[-2]}')" if len(self._trail) > 1 else ""
            named = {other for other, step in self._config.steps.items() if step.use}
            raise unknown(f"plugin{needer}", name, self._catalogue.names | named)
        kind = self._catalogue.load(use) if isinstance(use, str) else use
        for option in kind.model_fields.keys() & StepConfig.model_fields.keys():
            raise FeaturekitError(
                f"'{name}' has an option called '{option}', which configs reserve. Rename it."
            )
        for option in settings.options.keys() - kind.model_fields.keys():
            raise unknown(f"option of '{name}' called", option, kind.model_fields)
        try:
            return use if isinstance(use, str) else plugin_of(kind, self._catalogue), kind(**settings.options)
        except ValidationError as error:
            raise FeaturekitError(f"An option is not valid. {explain(error, name)}.") from error

    def _add(self, name: str) -> list[str]:
        """Add a step after everything it needs. Returns its nodes, of which a feature may have several."""
        if name in self._trail:
            loop = " → ".join([*self._trail[self._trail.index(name) :], name])
            raise FeaturekitError(f"These steps need each other: {loop}. Change one step's inputs.")
        if name not in self._parts:
            self._trail.append(name)
            plugin, step = self._instantiate(name)
            inputs, returns = self._connect(name, step)
            self._trail.pop()
            nodes = self._plan.nodes
            step = step.connected(
                {key: nodes[one.node].step for key, one in inputs.items() if one.node in nodes}
            )
            parts = step.parts() if isinstance(step, Feature) else [step]
            self._parts[name] = [
                name if len(parts) == 1 else f"{name}[{index}]" for index in range(len(parts))
            ]
            for key, part in zip(self._parts[name], parts, strict=True):
                self._plan.nodes[key] = self._node(name, plugin, part, inputs, returns)
            self._plan.steps[name] = (plugin, step)
        return self._parts[name]

    def _link(self, name: str) -> str:
        if name in SOURCES:
            return name
        parts = self._add("transcript" if name == TYPED_TRANSCRIPT and not self._recognise else name)
        if len(parts) > 1:
            raise FeaturekitError(f"'{name}' runs in several parts, so it cannot be another step's input.")
        return parts[0]

    def _connect(self, name: str, step: Step) -> tuple[dict[str, Input], Any]:
        parameters, hints = interface(type(step))
        wiring = self._settings(name).inputs
        for parameter in wiring.keys() - parameters.keys():
            raise unknown(f"input of '{name}' called", parameter, parameters)
        inputs = {}
        for parameter, required in parameters.items():
            if required or parameter in wiring:
                node = self._link(wiring.get(parameter, parameter))
                wanted = alternatives(hints.get(parameter, Any))
                given = SOURCES.get(node) or self._plan.nodes[node].returns
                if not fits(given, wanted):
                    raise FeaturekitError(
                        f"'{name}' needs a {getattr(wanted[0], '__name__', wanted[0])} as '{parameter}', "
                        f"but '{node}' gives a {given.__name__}. Check --use and the step's inputs."
                    )
                inputs[parameter] = Input(node, NoneType in wanted, Problem in wanted)
        kinds = tuple(kind for kind in alternatives(hints.get("return", Any)) if kind is not Problem)
        returns: Any = dict if isinstance(step, Feature) else typing.Union[kinds]  # noqa: UP007 (from a tuple)
        if step.cached and returns is Any:
            raise FeaturekitError(f"'{name}' is cached, so its compute() needs a return annotation.")
        return inputs, returns

    def _node(self, name: str, plugin: str, step: Step, inputs: dict[str, Input], returns: Any) -> Node:
        feeders = [self._plan.nodes[link.node] for link in inputs.values() if link.node not in SOURCES]
        reads = {medium for node in feeders if not node.step.keyed_by_value for medium in node.reads}
        reads |= {"audio" for link in inputs.values() if link.node == "audio_source"}
        reads |= {"text" for link in inputs.values() if link.node == "transcript_source"}
        if name == "asr":
            reads = {"text"}
        self._stages += step.batch_size is not None
        stage = self._stages if step.batch_size else max((node.stage for node in feeders), default=0)
        signature = sign(name, step, self._fingerprints)
        models.forget_changed(signature.revisions)
        declared = columns.declared(name, step) if isinstance(step, Feature) else ()
        return Node(name, plugin, step, inputs, returns, signature, declared, frozenset(reads), stage)

    def _place(self, name: str, parts: list[str]) -> None:
        """Give a feature's columns their places in the matrix."""
        if not self._plan.nodes[parts[0]].is_feature:
            raise FeaturekitError(
                f"'{name}' is a step with no columns, so it cannot be listed in --plugins. "
                "`featurekit plugins` lists the features."
            )
        offered = {part: self._plan.nodes[part].columns for part in parts}
        for part, index, column, member in columns.chosen(name, offered, self._settings(name).columns):
            if part not in self._plan.placement:
                self._plan.targets.append(part)
            kept, places = self._plan.placement.setdefault(part, ([], []))
            kept.append(index)
            places.append(len(self._plan.columns))
            own_set = column.size is not None and column.name.endswith("_")
            self._plan.columns.append(
                ColumnInfo(
                    name=f"{name}__{member}",
                    unit=column.unit,
                    description=column.description,
                    set=f"{name}__{column.name[:-1]}" if own_set else name,
                    plugin=self._plan.nodes[part].plugin,
                    modality=_MODALITIES.get(self._plan.nodes[part].reads, "mixed"),
                )
            )
