"""Feature selection by extremely randomised trees (Gonzalez-Atienza et al. 2021, section 3)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from featurekit.analysis.scaling import as_columns, standardise
from featurekit.records.base import Array

TREES = 100


def rank(scaled: Array, target: Array, classes: int, seed: int) -> tuple[Array, Array]:
    """The columns from most to least important, and each column's importance."""
    trees = ExtraTreesClassifier if classes else ExtraTreesRegressor
    importances = (
        trees(TREES, max_features="sqrt", random_state=seed).fit(scaled, target).feature_importances_
    )
    # The trees never meet most columns of a very wide matrix. Position must not decide among those.
    covariance = np.abs(as_columns(target, classes).T @ scaled).max(axis=0)
    return np.lexsort((-covariance, -importances)), importances


def top_share(order: Array, share: float) -> Array:
    return np.sort(order[: max(1, round(share * len(order)))])


class TreeSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the `share` of columns that extremely randomised trees find most important.

    Put it in a `Pipeline`, so that it is fitted on training folds only.
    """

    def __init__(self, share: float = 0.15, *, regression: bool = False, random_state: int = 0) -> None:
        self.share, self.regression, self.random_state = share, regression, random_state

    def fit(self, X: Any, y: Any) -> Self:
        if not 0 < self.share <= 1:
            raise ValueError(f"share must be above 0 and at most 1, not {self.share}.")
        X, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        labels, codes = np.unique(y, return_inverse=True)
        target, classes = (y.astype(float), 0) if self.regression else (codes, len(labels))
        self.order_, self.feature_importances_ = rank(standardise(X)[1], target, classes, self.random_state)
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), top_share(self.order_, self.share))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags
