"""The recipes and named models of registry.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _registry() -> dict[str, dict[str, Any]]:
    packaged = Path(__file__).with_name("registry.toml")
    # An editable install leaves the file beside the package.
    path = packaged if packaged.exists() else packaged.parents[1].with_name("registry.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


def recipes() -> dict[str, dict[str, Any]]:
    return _registry()["recipes"]


def evaluation_recipes() -> dict[str, dict[str, Any]]:
    return dict(_registry()["evaluation"]["recipes"])


def conditions_plugin() -> str:
    """The plugin whose columns describe the recording, and not the speaker."""
    return str(_registry()["evaluation"]["conditions"])


def named_models() -> dict[str, dict[str, Any]]:
    return _registry()["models"]
