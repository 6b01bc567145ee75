"""The checked graph of a run, and the part of it that a group of recordings needs."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from featurekit import models
from featurekit.cache.fingerprint import Fingerprints
from featurekit.cache.signature import Signature, sign
from featurekit.contract.column import Column, ColumnInfo
from featurekit.contract.sources import AudioSource, TranscriptSource
from featurekit.contract.step import Feature, Step
from featurekit.plan.interface import Condition

SOURCES: dict[str, type] = {
    "audio_source": AudioSource,
    "transcript_source": TranscriptSource,
    "turns_source": TranscriptSource,
    "speaker": str,
    "language": str,
    "recognise": bool,
}
"""The raw inputs, which come from the recording and the run's settings."""

Need = tuple[str, str]
"""A step and one of its inputs that only some recordings need."""


@dataclass(frozen=True)
class Input:
    node: str
    accepts_none: bool
    accepts_problem: bool
    conditions: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Vertex:
    name: str
    """The configured name, which the parts of one feature share."""
    plugin: str
    step: Step
    inputs: dict[str, Input]
    returns: Any
    columns: tuple[Column, ...]
    reads: frozenset[str]
    """Holds "audio", "text" or both."""
    subject: str
    """The raw input whose file a failure names."""

    @property
    def is_feature(self) -> bool:
        return isinstance(self.step, Feature)


@dataclass(frozen=True, eq=False)
class Node(Vertex):
    """A vertex that is ready to run."""

    withheld: dict[str, Input]
    """Inputs that these recordings are not known to need. They are not among `inputs`."""
    signature: Signature
    stage: int
    """0 for signal work. Each model step opens a stage, which the steps that follow from it share."""

    def prepare(self) -> None:
        for name in self.step.models():
            models.path(name)
        self.step.prepare()


@dataclass(frozen=True)
class Plan:
    nodes: dict[str, Node]
    """Each comes after its inputs."""

    @property
    def sources(self) -> set[str]:
        return _sources(self.nodes.values())

    def upstream(self, names: Iterable[str]) -> list[str]:
        """These nodes and all that they depend on, in running order."""
        return _upstream({name: node.inputs for name, node in self.nodes.items()}, names)


@dataclass
class Graph:
    """Every step that any recording might need. The columns follow from this alone."""

    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    vertices: dict[str, Vertex] = field(default_factory=dict)
    """Each comes after its inputs."""
    steps: dict[str, tuple[str, Step]] = field(default_factory=dict)
    """Each configured name's plugin and options, before any split into parts."""
    targets: list[str] = field(default_factory=list)
    columns: list[ColumnInfo] = field(default_factory=list)
    placement: dict[str, tuple[list[int], list[int]]] = field(default_factory=dict)
    """For each target: which of its values are kept, and their places in `columns`."""
    _signatures: dict[str, Signature] = field(default_factory=dict)

    @property
    def sources(self) -> set[str]:
        return _sources(self.vertices.values())

    def needs(self, *, without: Collection[str] = ()) -> frozenset[Need]:
        """All that a recording could turn out to need, less the steps `without`."""
        return frozenset(
            (vertex.name, parameter)
            for vertex in self.vertices.values()
            for parameter, link in vertex.inputs.items()
            if link.conditions and link.node not in without
        )

    def plan(self, needs: Collection[Need] = ()) -> Plan:
        """The steps for recordings with these needs. No other step's code, library or model is looked at."""
        live = {
            name: {
                parameter: link
                for parameter, link in vertex.inputs.items()
                if not link.conditions or (vertex.name, parameter) in needs
            }
            for name, vertex in self.vertices.items()
        }
        nodes: dict[str, Node] = {}
        stages = 0
        for name in _upstream(live, self.targets):
            vertex = self.vertices[name]
            stages += vertex.step.batch_size is not None
            fed_at = [nodes[link.node].stage for link in live[name].values() if link.node in nodes]
            nodes[name] = Node(
                **vars(replace(vertex, inputs=live[name])),
                withheld={key: link for key, link in vertex.inputs.items() if key not in live[name]},
                signature=self._signature(name),
                stage=stages if vertex.step.batch_size else max(fed_at, default=0),
            )
        return Plan(nodes)

    def _signature(self, name: str) -> Signature:
        if name not in self._signatures:
            vertex = self.vertices[name]
            self._signatures[name] = sign(vertex.name, vertex.step, self.fingerprints)
            models.forget_changed(self._signatures[name].revisions)
        return self._signatures[name]


def _sources(vertices: Iterable[Vertex]) -> set[str]:
    return {link.node for vertex in vertices for link in vertex.inputs.values()} & SOURCES.keys()


def _upstream(inputs: Mapping[str, Mapping[str, Input]], names: Iterable[str]) -> list[str]:
    needed = set(names)
    for name in reversed(list(inputs)):
        if name in needed:
            needed |= {link.node for link in inputs[name].values()}
    return [name for name in inputs if name in needed]
