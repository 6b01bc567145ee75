"""Feature extraction as a scikit-learn transformer."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock
from sklearn.base import BaseEstimator, TransformerMixin

from featurekit.cache.store import Cache
from featurekit.commands.extract import extract, find_recordings
from featurekit.commands.start import plan_features
from featurekit.contract.problem import FeaturekitError
from featurekit.contract.recording import Recording
from featurekit.contract.resources import Device
from featurekit.plan.config import Asr, Config, PathLike, Plugin
from featurekit.plan.graph import Graph
from featurekit.records.base import Array

_CHOICES = ("recipe", "config", "options", "use", "speaker", "asr")


class FeatureExtractor(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns a list of paths or `Recording`s into a matrix, one row for each and in their order.

    The parameters are those of `featurekit.extract`. Nothing is learnt from the data, so this step cannot
    leak across folds, and the cache makes every fold after the first free. A recording that fails gives
    NaN and a warning. `fit` settles `asr="auto"`, so that all later transcripts are made the same way.
    """

    def __init__(
        self,
        plugins: Plugin | Sequence[Plugin] | None = None,
        *,
        recipe: str | None = None,
        config: PathLike | None = None,
        options: Mapping[str, Any] | None = None,
        use: Mapping[str, Plugin] | None = None,
        speaker: str | None = None,
        asr: Asr | None = None,
        jobs: int | None = None,
        device: Device = "auto",
        cluster: str | None = None,
        cache: bool = True,
        cache_dir: PathLike | None = None,
        progress: bool = False,
    ) -> None:
        self.plugins = plugins
        self.recipe = recipe
        self.config = config
        self.options = options
        self.use = use
        self.speaker = speaker
        self.asr = asr
        self.jobs = jobs
        self.device = device
        self.cluster = cluster
        self.cache = cache
        self.cache_dir = cache_dir
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        config, graph = self._plan()
        self.asr_ = config.asr_for(_distinct(X)[0]) if "recognise" in graph.sources else "never"
        return self

    def transform(self, X: Any) -> Array:
        recordings, rows = _distinct(X)
        settings = self.get_params(deep=False) | {"asr": getattr(self, "asr_", self.asr), "metadata": ()}
        with self._one_at_a_time():
            return extract(recordings, **settings).table.values[rows]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        _, graph = self._plan()
        return np.array([column.name for column in graph.columns], dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    def _plan(self) -> tuple[Config, Graph]:
        return plan_features(self.plugins, **{name: getattr(self, name) for name in _CHOICES})

    def _one_at_a_time(self) -> AbstractContextManager[object]:
        """Parallel folds share most recordings. Each waits, and then finds the others' work in the cache."""
        if not self.cache:
            return nullcontext()
        cache = Cache.at(self.cache_dir)
        cache.create()
        return FileLock(cache.folder / "transformers.lock")


def _holds(path: Path, recording: Recording) -> bool:
    files = (
        Path(one) for one in (recording.audio, recording.transcript) if isinstance(one, str | os.PathLike)
    )
    return any(file.resolve().is_relative_to(path.resolve()) for file in files)


def _distinct(X: Any) -> tuple[list[Recording], list[int]]:
    """Each recording once, and for every item of `X` its place among them. Resampling repeats items."""
    table = np.asarray(X, dtype=object)
    if table.ndim not in (1, 2) or table.size != len(table):
        raise FeaturekitError(
            "X must be a list, or one column, of paths or Recordings. "
            "For a folder, use featurekit.find_recordings()."
        )
    for item in table.flat:
        if not isinstance(item, str | os.PathLike | Recording):
            raise FeaturekitError(f"X holds a {type(item).__name__}, where a path or a Recording is needed.")
    items = [item if isinstance(item, Recording) else Path(item).absolute() for item in table.flat]
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    paths = [item for item in places if isinstance(item, Path)]
    found = find_recordings(paths) if paths else []
    if len(found) != len(paths) or not all(map(_holds, paths, found)):
        raise FeaturekitError(
            f"The {len(paths)} paths in X hold {len(found)} recordings, and not one each, so rows would not "
            "match labels. Give one file for each, or use featurekit.find_recordings()."
        )
    by_path = dict(zip(paths, found, strict=True))
    recordings = [by_path[item] if isinstance(item, Path) else item for item in places]
    if len({recording.id for recording in recordings}) < len(recordings):
        recordings = [
            replace(recording, id=f"{recording.id} ({row})") for row, recording in enumerate(recordings)
        ]
    return recordings, [places[item] for item in items]
