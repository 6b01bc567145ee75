"""A step under test, with the inputs that the engine would give it."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from featurekit.cache.fingerprint import Fingerprints
from featurekit.contract.recording import Recording
from featurekit.contract.step import Step
from featurekit.engine.chunk import Evaluation
from featurekit.engine.job import make_jobs
from featurekit.installed.discovery import Catalogue
from featurekit.installed.hook_calls import Hooks
from featurekit.plan.config import Choices, Plugin, configure
from featurekit.plan.planner import SOURCES, Node, Planner

_SAMPLES = Path(__file__).with_name("samples")
Arguments = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    node: Node
    ordinary: list[Arguments]
    degenerate: dict[str, Arguments]

    def run(self, batch: list[Arguments], step: Step | None = None) -> list[Any]:
        """Results for private, writable copies of the inputs, so that one check cannot spoil the next."""
        return self.run_in_place(copy.deepcopy(batch), step)

    def run_in_place(self, batch: list[Arguments], step: Step | None = None) -> list[Any]:
        step = step or self.node.step
        compute = step.compute  # type: ignore[attr-defined]
        if step.batch_size:
            return list(compute(**{name: [item[name] for item in batch] for name in self.node.inputs}))
        return [copy.deepcopy(compute(**arguments)) for arguments in batch]


def subjects(plugin: Plugin, recordings: Sequence[Recording] | None, choices: Choices) -> Iterator[Subject]:
    """One subject for each part of the plugin."""
    catalogue, fingerprints = Catalogue(), Fingerprints()
    config = configure([plugin], catalogue, **choices)
    plan = Planner(config, catalogue, fingerprints, recognise=False).steps(config.plugins)
    for node in plan.nodes.values():
        node.prepare()
    ordinary, degenerate = list(recordings or _samples()), _degenerate()
    jobs = make_jobs(
        dict(enumerate(ordinary + degenerate)), config.speaker, set(SOURCES), Hooks(), fingerprints
    )
    for target in plan.targets:
        gathered = [Evaluation(plan.nodes, job, None, [target]).gather(target) for job in jobs]
        for recording, (_, inherited) in zip(ordinary + degenerate, gathered, strict=True):
            if inherited.failures:
                raise AssertionError(f"An input failed for '{recording.id}': {inherited.failures[0].message}")
        arguments = [arguments for arguments, _ in gathered]
        named = {one.id: item for one, item in zip(degenerate, arguments[len(ordinary) :], strict=True)}
        yield Subject(plan.nodes[target], arguments[: len(ordinary)], named)


def _samples() -> list[Recording]:
    sounds = sorted(_SAMPLES.glob("*.ogg"))
    return [Recording(sound.stem, sound, transcript=sound.with_suffix(".cha")) for sound in sounds]


def _degenerate() -> list[Recording]:
    noise = np.random.default_rng(0).normal(0, 0.1, 160).astype(np.float32)
    return [
        Recording("silence and empty text", np.zeros(32_000, dtype=np.float32), 16_000, ""),
        Recording("a 10 ms clip and one word", noise, 16_000, "Yes."),
    ]
