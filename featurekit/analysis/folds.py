"""Folds that never divide a subject."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from featurekit.records.base import Array

Folds = int | Literal["loso"]


class SubjectFolds(BaseCrossValidator):  # type: ignore[misc]
    """Stratified folds of whole subjects, or with "loso" one subject at a time.

    There are fewer than `n_splits` folds where a class has fewer subjects. With `regression`, each fold
    spans the range of the target.

    Leaving one subject out makes their class rarer in training, so every model leans away from the right
    answer, and noise scores below chance. With `rebalance`, one random subject of each other class sits
    that fold out too, so that training has the same make-up whoever is being tested.
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(
        self, n_splits: Folds = 10, *, regression: bool = False, rebalance: bool = True, random_state: int = 0
    ) -> None:
        self.n_splits, self.regression = n_splits, regression
        self.rebalance, self.random_state = rebalance, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return sum(1 for _ in self.split(X, y, groups))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        if y is None or groups is None:
            raise ValueError("SubjectFolds needs y, and groups: the subject of each row.")
        subjects = np.unique(np.asarray(groups), return_inverse=True)[1]
        count, rng = subjects.max() + 1, np.random.default_rng(self.random_state)
        strata, most = self._strata(np.asarray(y), subjects, rng)
        if self.n_splits == "loso":
            folds = np.arange(count)
        else:
            folds = np.lexsort((rng.random(count), strata)).argsort() % max(2, min(self.n_splits, most))
        for fold in range(folds.max() + 1):
            training = folds != fold
            if self.n_splits == "loso" and self.rebalance and not self.regression:
                for stratum in np.flatnonzero(np.bincount(strata) > 2):
                    if stratum != strata[fold]:
                        training[rng.choice(np.flatnonzero(strata == stratum))] = False
            yield np.flatnonzero(training[subjects]), np.flatnonzero(folds[subjects] == fold)

    def _strata(self, target: Array, subjects: Array, rng: np.random.Generator) -> tuple[Array, int]:
        """Which subjects are alike, and how many folds they can fill."""
        count = subjects.max() + 1
        if self.regression:
            means = np.bincount(subjects, target) / np.bincount(subjects)
            ranks = np.lexsort((rng.random(count), means)).argsort()
            return ranks // (1 if self.n_splits == "loso" else self.n_splits), count
        labels, codes = np.unique(target, return_inverse=True)
        # A subject whose label changes is like the others with the same labels.
        has = np.zeros((count, len(labels)), dtype=bool)
        has[subjects, codes] = True
        rarest_first = has[:, has.sum(axis=0).argsort(kind="stable")]
        return np.unique(rarest_first, axis=0, return_inverse=True)[1].ravel(), has.sum(axis=0).min()
