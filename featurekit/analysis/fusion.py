"""Combining the best candidates (Syed et al. 2021, section 4.2)."""

from typing import NamedTuple

import numpy as np

from featurekit.analysis.metrics import Scorer
from featurekit.records.base import Array

FOR_CLASSES = ("label", "confidence", "balanced", "mean", "median")
FOR_NUMBERS = ("mean", "median")


class Fusion(NamedTuple):
    """A rule that combines the `top` candidates. Any rule with `top=1` is the best candidate alone."""

    rule: str
    top: int = 3

    def __str__(self) -> str:
        return f"{self.rule} fusion of {self.top}" if self.top > 1 else "best single candidate"

    def members(self, tuning: Array, scorer: Scorer) -> Array:
        """Which candidates to combine, from their predictions in the tuning folds."""
        ranked = np.argsort(-scorer.merit(tuning), kind="stable")
        if self.rule != "balanced" or self.top == 1:
            return ranked[: self.top]
        # Only among good candidates: one that calls everybody ill is the most sensitive of all.
        pool, scores = ranked[: 2 * self.top], scorer.decisions(tuning)
        sensitive = pool[np.argsort(-scores["sensitivity"][pool], kind="stable")][: (self.top + 1) // 2]
        rest = pool[~np.isin(pool, sensitive)]
        specific = rest[np.argsort(-scores["specificity"][rest], kind="stable")][: self.top // 2]
        return np.concatenate([sensitive, specific])

    def combine(self, outputs: Array) -> Array:
        """From the members' outputs, of shape (members, rows, classes or 1)."""
        classes, mean = outputs.shape[-1], outputs.mean(axis=0)
        if self.rule in ("confidence", "mean") or len(outputs) == 1:
            return np.asarray(mean)
        if self.rule == "median":
            fused = np.median(outputs, axis=0)
            if classes == 1:
                return np.asarray(fused)
        else:
            fused = np.eye(classes)[outputs.argmax(axis=-1)].mean(axis=0)
        fused = fused + 1e-6 * mean  # Decides a tied vote.
        return np.asarray(fused / fused.sum(axis=-1, keepdims=True))
