"""From a caller's arguments to a checked run."""

import os
from collections.abc import Sequence
from typing import Any, Unpack

from featurekit.contract.problem import unknown
from featurekit.contract.resources import Device
from featurekit.corpus import Inputs
from featurekit.engine.run import Run
from featurekit.engine.schedule import Execution
from featurekit.installed.discovery import Catalogue
from featurekit.plan.config import Choices, Config, Plugin, configure
from featurekit.plan.graph import Graph
from featurekit.plan.planner import build_graph


class Settings(Choices, total=False):
    """The keyword arguments of `extract`: what to measure, and these, which say where."""

    jobs: int | None
    device: Device
    cluster: str | None
    client: Any
    """A `distributed.Client`."""
    cache: bool
    cache_dir: str | os.PathLike[str] | None
    progress: bool


def start(
    inputs: Inputs, plugins: Plugin | Sequence[Plugin] | None, steps: list[str] | None, settings: Settings
) -> Run:
    """A checked run that has done no work yet."""
    for key in settings.keys() - Settings.__optional_keys__:
        raise unknown("argument", key, Settings.__optional_keys__)
    given: dict[str, Any] = dict(settings)
    catalogue = Catalogue()
    choices = {key: given.pop(key) for key in Choices.__optional_keys__ & given.keys()}
    return Run(inputs, configure(plugins, catalogue, **choices), catalogue, Execution(**given), steps)


def plan_features(
    plugins: Plugin | Sequence[Plugin] | None, **choices: Unpack[Choices]
) -> tuple[Config, Graph]:
    """What a run would do, without any recordings."""
    catalogue = Catalogue()
    config = configure(plugins, catalogue, **choices)
    return config, build_graph(config, catalogue)
