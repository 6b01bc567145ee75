"""Imputing and scaling, learnt from training rows only."""

from typing import NamedTuple

import numpy as np

from featurekit.records.base import Array


class Scaler(NamedTuple):
    """`SimpleImputer` then `StandardScaler`, without their checks, which cost more than a whole fit."""

    mean: Array
    factor: Array
    """0 for a column that is empty or constant in the training rows."""

    def __call__(self, rows: Array) -> Array:
        scaled: Array = (rows - self.mean) * self.factor
        scaled[np.isnan(scaled)] = 0
        return scaled


def standardise(rows: Array) -> tuple[Scaler, Array]:
    """The scaler that these rows teach, and the rows scaled."""
    missing = np.isnan(rows)
    if missing.any():
        mean = np.where(missing, 0, rows).sum(axis=0) / np.maximum(1, len(rows) - missing.sum(axis=0))
        centred = np.where(missing, 0, rows - mean)
    else:
        mean = rows.mean(axis=0)
        centred = rows - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(rows))
    factor = 1 / np.where(spread > 1e-12 * np.abs(mean), spread, np.inf)
    centred *= factor
    return Scaler(mean, factor), centred


def as_columns(target: Array, classes: int) -> Array:
    """One 0/1 column per class or, where `classes` is 0, the numbers as one column."""
    return np.eye(classes)[target] if classes else target[:, None]
