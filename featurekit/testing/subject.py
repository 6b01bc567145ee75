"""A step under test, with the inputs that the engine would give it."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from featurekit.contract.recording import Recording
from featurekit.contract.step import Step
from featurekit.engine.chunk import Evaluation
from featurekit.engine.job import make_jobs
from featurekit.engine.rounds import rounds
from featurekit.installed.discovery import Catalogue
from featurekit.installed.hook_calls import Hooks
from featurekit.plan.config import Choices, Config, Plugin, configure
from featurekit.plan.graph import Graph, Vertex
from featurekit.plan.planner import build_graph

_SAMPLES = Path(__file__).with_name("samples")
Arguments = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    node: Vertex
    ordinary: list[Arguments]
    degenerate: dict[str, Arguments]

    def run(self, batch: list[Arguments], step: Step | None = None) -> list[Any]:
        """Results for private, writable copies of the inputs, so that one check cannot spoil the next."""
        return self.run_in_place(copy.deepcopy(batch), step)

    def run_in_place(self, batch: list[Arguments], step: Step | None = None) -> list[Any]:
        step = step or self.node.step
        compute = step.compute  # type: ignore[attr-defined]
        if step.batch_size:
            return list(compute(**{name: [item[name] for item in batch] for name in batch[0]}))
        return [copy.deepcopy(compute(**arguments)) for arguments in batch]


def subjects(plugin: Plugin, recordings: Sequence[Recording] | None, choices: Choices) -> Iterator[Subject]:
    """One subject for each part of the plugin."""
    catalogue = Catalogue()
    config = configure([plugin], catalogue, **choices)
    graph = build_graph(config, catalogue, config.plugins)
    ordinary, degenerate = list(recordings or _samples()), _degenerate()
    for target in graph.targets:
        arguments = _arguments(graph, target, ordinary + degenerate, config)
        named = {one.id: item for one, item in zip(degenerate, arguments[len(ordinary) :], strict=True)}
        yield Subject(graph.vertices[target], arguments[: len(ordinary)], named)


def _arguments(graph: Graph, target: str, recordings: list[Recording], config: Config) -> list[Arguments]:
    found: list[Arguments] = [{} for _ in recordings]
    for plan, jobs in rounds(graph, make_jobs(recordings, config, [target]), recordings, Hooks()):
        for node in plan.nodes.values():
            node.prepare()
        for job in jobs:
            found[job.index], inherited = Evaluation(plan.nodes, job, None, [target]).gather(target)
            for failure in inherited.failures:
                raise AssertionError(f"An input failed for '{recordings[job.index].id}': {failure.message}")
            job.needs |= {inherited.need} if inherited.need else set()
    return found


def _samples() -> list[Recording]:
    sounds = sorted(_SAMPLES.glob("*.ogg"))
    return [Recording(sound.stem, sound, transcript=sound.with_suffix(".cha")) for sound in sounds]


def _degenerate() -> list[Recording]:
    noise = np.random.default_rng(0).normal(0, 0.1, 160).astype(np.float32)
    return [
        Recording("silence and empty text", np.zeros(32_000, dtype=np.float32), 16_000, ""),
        Recording("a 10 ms clip and one word", noise, 16_000, "Yes."),
    ]
