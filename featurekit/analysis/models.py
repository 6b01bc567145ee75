"""Candidates, and fitting all of them to one set of training rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier

from featurekit.analysis import linear, selection
from featurekit.analysis.scaling import as_columns, standardise
from featurekit.records.base import Array


class Candidate(NamedTuple):
    """A model on a feature set, after keeping the most important `share` of that set's columns."""

    model: str
    set: str = "all"
    share: float = 1.0

    def __str__(self) -> str:
        return f"{self.model} on {self.set}" + (f", top {100 * self.share:g}%" if self.share < 1 else "")


class Tuned(NamedTuple):
    solve: Callable[[linear.Design, Array, Sequence[float]], linear.Path]
    parameter: str
    grid: tuple[float, ...]
    """From the simplest model to the most flexible."""


_COSTS = tuple(float(f"1e{power}") for power in range(-7, 4))
TUNED = {
    "logistic": Tuned(linear.logistic, "C", _COSTS),
    "svm": Tuned(linear.svm, "C", _COSTS),
    "ridge": Tuned(linear.ridge, "alpha", tuple(float(f"1e{power}") for power in range(7, -4, -1))),
    "pls": Tuned(linear.pls, "components", tuple(range(2, 41))),
}
_UNTUNED: dict[str, Callable[[int], Any]] = {
    "lda": lambda _: LinearDiscriminantAnalysis(),
    "forest": lambda seed: RandomForestClassifier(selection.TREES, random_state=seed),
    "adaboost": lambda seed: AdaBoostClassifier(n_estimators=selection.TREES // 2, random_state=seed),
}
CLASSIFIERS = ("logistic", "svm", *_UNTUNED)
REGRESSORS = ("ridge", "pls")

Predictor = Callable[[Array], Array]
"""From scaled rows to shape (settings, rows, classes), or (settings, rows, 1) for regression."""


@dataclass(frozen=True)
class _Constant:
    outputs: Array

    def __call__(self, rows: Array) -> Array:
        return np.repeat(self.outputs[:, None], len(rows), axis=1)


@dataclass(frozen=True)
class _Linear:
    paths: list[linear.Path]
    present: Array | None
    """Which classes the training rows had; None for regression."""

    def __call__(self, rows: Array) -> Array:
        margins = np.stack([slopes @ rows.T + intercepts[:, None] for slopes, intercepts in self.paths], -1)
        if self.present is None:
            return margins
        if len(self.paths) == 1:
            return _among_all(expit(margins * [-1, 1]), self.present)
        return _among_all(softmax(log_expit(margins), axis=-1), self.present)


@dataclass(frozen=True)
class _Estimator:
    fitted: Any
    present: Array

    def __call__(self, rows: Array) -> Array:
        return _among_all(self.fitted.predict_proba(rows)[None], self.present)


def _among_all(probabilities: Array, present: Array) -> Array:
    spread = np.zeros((*probabilities.shape[:-1], len(present)))
    spread[..., present] = probabilities
    return spread


def _fit(model: str, design: linear.Design, target: Array, classes: int, grid: Any, seed: int) -> Predictor:
    prior = as_columns(target, classes).mean(axis=0)
    guess = _Constant(np.tile(prior, (len(grid), 1)))
    if np.ptp(target) == 0 or not design.basis.any():
        return guess
    if not classes:
        return _Linear([TUNED[model].solve(design, target, grid)], None)
    labels = np.flatnonzero(prior)
    if model in TUNED:
        against_rest = labels[1:] if len(labels) == 2 else labels
        return _Linear([TUNED[model].solve(design, target == one, grid) for one in against_rest], prior > 0)
    if model == "lda" and not any(np.ptp(design.rows[target == one], axis=0).any() for one in labels):
        # With no spread within any class LDA is undefined, and any linear rule is as good.
        return _fit("logistic", design, target, classes, [1.0], seed)
    try:
        return _Estimator(_UNTUNED[model](seed).fit(design.rows, target), prior > 0)
    except ValueError as error:
        if "worse than random" not in str(error):  # AdaBoost, when not even its first stump helps.
            raise
        return guess


def grid_of(model: str) -> Sequence[float | None]:
    return TUNED[model].grid if model in TUNED else [None]


class Fitted:
    """Every candidate at each of its settings. Scaling, selection and products of rows are shared."""

    def __init__(
        self,
        rows: Array,
        target: Array,
        classes: int,
        candidates: Sequence[Candidate],
        sets: Mapping[str, Array | slice],
        seed: int,
    ) -> None:
        self._candidates, self._sets = candidates, sets
        self._scaler, scaled = standardise(rows)
        self._kept: dict[tuple[str, float], Array | slice] = {}
        self._predictors: dict[Candidate, Predictor] = {}
        for name in dict.fromkeys(one.set for one in candidates):
            columns, own = scaled[:, sets[name]], [one for one in candidates if one.set == name]
            shares = dict.fromkeys(one.share for one in own)
            order = selection.rank(columns, target, classes, seed)[0] if min(shares) < 1 else np.empty(0)
            for share in shares:
                kept = self._kept[name, share] = (
                    selection.top_share(order, share) if share < 1 else slice(None)
                )
                design = linear.Design(columns[:, kept])
                for one in (one for one in own if one.share == share):
                    self._predictors[one] = _fit(one.model, design, target, classes, grid_of(one.model), seed)

    def __call__(self, rows: Array) -> list[Array]:
        scaled = self._scaler(rows)
        return [
            self._predictors[one](scaled[:, self._sets[one.set]][:, self._kept[one.set, one.share]])
            for one in self._candidates
        ]
