"""Scores, and their intervals from resampling subjects.

Outputs have shape (..., rows, classes), or (..., rows, 1) for regression. Leading axes, of the outputs or
of the row weights, give many scores at once. An undefined score is NaN.
"""

from dataclasses import dataclass

import numpy as np

from featurekit.records.base import Array

RESAMPLES = 2000
_AT_ONCE = 250


@dataclass(frozen=True)
class Scorer:
    truth: Array
    classes: int
    """0 for regression."""
    positive: int | None = None
    """None averages each class against the rest."""
    cross_validated: bool = False

    def merit(self, outputs: Array) -> Array:
        """What tuning maximises: macro F1, or minus the RMSE. Rounded, so that equal scores tie."""
        scores = self.decisions(outputs)
        return np.round(scores["macro_f1"], 12) if self.classes else -scores["rmse"]

    def decisions(self, outputs: Array, weights: Array | None = None) -> dict[str, Array]:
        """Every score but the AUC."""
        weights = np.ones(len(self.truth)) if weights is None else weights
        with np.errstate(invalid="ignore", divide="ignore"):
            if self.classes:
                return self._of_classes(self.confusion(outputs, weights))
            return self._of_numbers(outputs[..., 0], weights / weights.sum(axis=-1, keepdims=True))

    def scores(self, outputs: Array) -> dict[str, float]:
        return {name: float(value) for name, value in self._all(outputs, np.ones(len(self.truth))).items()}

    def confusion(self, outputs: Array, weights: Array) -> Array:
        cells = (self.truth * self.classes + outputs.argmax(axis=-1))[..., None] == np.arange(self.classes**2)
        counts: Array = weights @ cells.astype(float)
        return counts.reshape(*counts.shape[:-1], self.classes, self.classes)

    def intervals(self, outputs: Array, subjects: Array, seed: int) -> dict[str, list[float]]:
        """95% percentile intervals. A subject's recordings are drawn together.

        In cross-validation two similar subjects each sway the other's prediction, which up to doubles the
        variance of a score. Drawing half as many subjects doubles that of the resamples.
        """
        subjects = np.unique(subjects, return_inverse=True)[1]
        count, rng = subjects.max() + 1, np.random.default_rng(seed)
        drawn = (count + 1) // 2 if self.cross_validated else count
        batches = [
            self._all(outputs, rng.multinomial(drawn, np.full(count, 1 / count), _AT_ONCE)[:, subjects] * 1.0)
            for _ in range(RESAMPLES // _AT_ONCE)
        ]
        found = {}
        for name in batches[0]:
            draws = np.concatenate([batch[name] for batch in batches])
            defined = draws[~np.isnan(draws)]
            low, high = (
                np.percentile(defined, [2.5, 97.5]) if len(defined) and count > 1 else (np.nan, np.nan)
            )
            if self.classes and low == high and low in (0, 1):
                # Resampling cannot invent an error that never happened. The exact binomial bound can.
                bound = 0.025 ** (1 / self._subjects_behind(name, subjects))
                low, high = (bound, 1) if low else (0, 1 - bound)
            found[name] = [float(low), float(high)]
        return found

    def _subjects_behind(self, score: str, subjects: Array) -> int:
        member = self.truth == self.positive
        if score in ("accuracy", "macro_f1") or self.positive is None:
            return len(np.unique(subjects))
        inside, outside = len(np.unique(subjects[member])), len(np.unique(subjects[~member]))
        return {"sensitivity": inside, "specificity": outside}.get(score, min(inside, outside))

    def _all(self, outputs: Array, weights: Array) -> dict[str, Array]:
        scores = self.decisions(outputs, weights)
        if self.classes:
            with np.errstate(invalid="ignore"):
                areas = [_auc(self.truth == one, outputs[:, one], weights) for one in range(self.classes)]
                scores["auc"] = self._reported(np.stack(areas, axis=-1))
        return scores

    def _reported(self, by_class: Array) -> Array:
        return _mean_of_defined(by_class) if self.positive is None else by_class[..., self.positive]

    def _of_classes(self, confusion: Array) -> dict[str, Array]:
        right, true, called = confusion.diagonal(0, -2, -1), confusion.sum(axis=-1), confusion.sum(axis=-2)
        total = true.sum(axis=-1, keepdims=True)
        return {
            "accuracy": right.sum(axis=-1) / total[..., 0],
            "macro_f1": _mean_of_defined(2 * right / (true + called)),
            "sensitivity": self._reported(right / true),
            "specificity": self._reported((total - true - called + right) / (total - true)),
        }

    def _of_numbers(self, predicted: Array, shares: Array) -> dict[str, Array]:
        def mean(values: Array) -> Array:
            return np.asarray((shares * values).sum(axis=-1))

        def standard(values: Array) -> Array:
            centred = values - mean(values)[..., None]
            spread = np.sqrt(mean(centred**2))
            varies = spread > 1e-12 * np.abs(self.truth).max()
            return np.asarray(centred / np.where(varies, spread, np.nan)[..., None])

        errors = predicted - self.truth
        return {
            "rmse": np.sqrt(mean(errors**2)),
            "mae": mean(np.abs(errors)),
            "pearson_r": mean(standard(predicted) * standard(self.truth)).clip(-1, 1),
        }


def _mean_of_defined(values: Array) -> Array:
    return np.asarray(np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1))


def _auc(member: Array, score: Array, weights: Array) -> Array:
    order = score.argsort()
    levels = np.unique(score[order], return_index=True)[1]
    inside, outside = (
        np.add.reduceat((weights * side)[..., order], levels, -1) for side in (member, ~member)
    )
    wins = (inside * (outside.cumsum(axis=-1) - outside / 2)).sum(axis=-1)
    return np.asarray(wins / (inside.sum(axis=-1) * outside.sum(axis=-1)))
