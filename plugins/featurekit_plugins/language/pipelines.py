"""Finding spaCy pipelines, and loading no more of spaCy than a run needs."""

import json
import sys
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from featurekit import FeaturekitError, resources


def pipeline_folder(path: Path) -> Path:
    """The folder that `spacy.load` takes. An installed package holds it one level down."""
    for config in [path / "config.cfg", *sorted(path.glob("*/config.cfg"))]:
        if config.is_file() and config.with_name("meta.json").is_file():
            return config.parent
    raise FeaturekitError(
        f"{path} is not a spaCy pipeline. Give a name such as en_core_web_sm, or the folder that holds "
        "a pipeline's config.cfg and meta.json."
    )


def pipeline_meta(path: Path) -> dict[str, Any]:
    meta: dict[str, Any] = json.loads((pipeline_folder(path) / "meta.json").read_bytes())
    return meta


def import_spacy() -> Any:
    """spaCy imports torch whenever it can, which takes a second, and only its extension packages use it.

    spaCy never looks for torch again, so it is hidden only in a process that is featurekit's own.
    """
    if not resources().dedicated or "torch" in sys.modules or metadata.entry_points(group="spacy_factories"):
        return import_module("spacy")
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        return import_module("spacy")
    finally:
        del sys.modules["torch"]
