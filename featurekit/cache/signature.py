"""Everything but its inputs that decides a step's value. Cache keys are built from this."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from featurekit import models
from featurekit.cache.fingerprint import Fingerprints
from featurekit.contract.problem import FeaturekitError
from featurekit.contract.step import Step

_version = cache(metadata.version)


class Signature(NamedTuple):
    digest: str
    revisions: dict[str, str]
    """Of the step's models, and of the files that its options name."""


def sign(name: str, step: Step, fingerprints: Fingerprints) -> Signature:
    """The name counts, because a cached notice says which step gave it."""
    if isinstance(step.models(), str) or isinstance(step.libraries, str):
        raise FeaturekitError(f"In '{name}', models() and libraries must be lists of names, not one string.")
    files = [os.fspath(model) for model in step.models()]

    # Not model_dump(), which leaves out private and excluded fields and those of a nested subclass.
    def exact(value: Any) -> Any:
        if isinstance(value, BaseModel):
            held = {field: getattr(value, field) for field in type(value).model_fields}
            hidden = (value.model_extra or {}) | (value.__pydantic_private__ or {})
            return fingerprints.of(type(value)), exact(held | hidden)
        if isinstance(value, Mapping):
            return [(exact(key), exact(item)) for key, item in value.items()]
        if isinstance(value, list | tuple):
            return [exact(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(repr(exact(item)) for item in value)
        is_there = os.path.exists if isinstance(value, Path) else os.path.isfile
        if isinstance(value, str | Path) and is_there(os.path.expanduser(value)):  # noqa: PTH111 (Path raises)
            files.append(str(value))
        return value if isinstance(value, str | Path | int | float | None) else fingerprints.of([value])

    identity = [name, step.version, exact(step), library_versions(name, step)]
    revisions = {file: models.revision(file) for file in files}
    return Signature(hashlib.sha256(repr([identity, revisions]).encode()).hexdigest(), revisions)


def library_versions(name: str, step: Step) -> dict[str, str]:
    try:
        return {library: _version(library) for library in ("numpy", *step.libraries)}
    except metadata.PackageNotFoundError as error:
        remedy = f'pip install ".[{step.extra}]" in your copy of featurekit, or ' if step.extra else ""
        extra = f"the extra featurekit[{step.extra}]" if step.extra else error.name
        raise FeaturekitError(
            f"'{name}' needs {extra}, which is not installed. "
            f"Run: {remedy}pip install {' '.join(step.libraries)}"
        ) from error
