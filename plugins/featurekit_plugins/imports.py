"""Importing no more of a library than a run needs."""

import sys
from importlib import import_module
from typing import Any

from featurekit import resources


def import_without_torch(name: str) -> Any:
    """For a library that imports torch whenever it can, which takes seconds, to offer what we never use.

    It never looks for torch again, so torch is hidden only in a process that is featurekit's own.
    """
    if not resources().dedicated or "torch" in sys.modules or name in sys.modules:
        return import_module(name)
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        return import_module(name)
    finally:
        del sys.modules["torch"]
