"""Listing models, and downloading them ahead of a run."""

from collections.abc import Sequence
from typing import Any, Unpack

from featurekit import models
from featurekit.commands.start import plan_features
from featurekit.installed import registry
from featurekit.plan.config import Choices


def known_models() -> list[dict[str, Any]]:
    named = registry.named_models()
    return [
        {"name": name, **named.get(name, {}), "path": str(path) if (path := models.on_disk(name)) else None}
        for name in dict.fromkeys([*named, *models.downloaded()])
    ]


def fetch_models(names: Sequence[str], plugins: str | None, **choices: Unpack[Choices]) -> list[str]:
    """Make ready the named models, and all that any recording could need in this run. Returns their names."""
    fetched = dict.fromkeys(names)
    for name in fetched:
        models.path(name)
    if plugins or choices.get("recipe") or choices.get("config") or not names:
        config, graph = plan_features(plugins, **choices)
        for node in graph.plan(graph.needs(without=["asr"] if config.asr == "never" else [])).nodes.values():
            node.prepare()
            fetched |= dict.fromkeys(node.step.models())
    return list(fetched)
