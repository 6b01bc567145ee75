"""Finding spaCy pipelines, and loading no more of spaCy than a run needs."""

import json
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from featurekit import FeaturekitError
from featurekit_plugins.imports import import_without_torch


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
    """Only spaCy's extension packages use torch."""
    extended = metadata.entry_points(group="spacy_factories")
    return import_module("spacy") if extended else import_without_torch("spacy")
