"""Whether the way the recordings were made gives the label away."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import rankdata

from featurekit.analysis.heldout import hold_out
from featurekit.analysis.label_columns import Cells
from featurekit.analysis.models import Candidate
from featurekit.analysis.protocol import INNER_FOLDS, OUTER_FOLDS, Protocol
from featurekit.analysis.scaling import as_columns, standardise
from featurekit.analysis.study import Study
from featurekit.installed import registry
from featurekit.matrix.result import Matrix
from featurekit.records.base import Array

_FACTS = ("sample_rate", "codec", "transcript_source")
_SHUFFLES, _LEVEL = 1999, 0.01
_COINCIDES = 0.95
"""A correlation that flags even a study too small for any test to reach the level."""


def check_confounds(matrix: Matrix, study: Study, seed: int) -> dict[str, Any]:
    rows = study.train if study.test is None else study.train | study.test
    names, values = _conditions(matrix)
    lowest, highest = np.fmin.reduce(values[rows]), np.fmax.reduce(values[rows])
    varies = highest - lowest > [_negligible(name, top) for name, top in zip(names, highest, strict=True)]
    found: dict[str, Any] = {"checked": names, "flagged": False}
    if not varies.any():
        return found
    names, values = [name for name, kept in zip(names, varies, strict=True) if kept], values[:, varies]
    target = study.target
    p_value, strengths = _association(
        values[rows], as_columns(target.values[rows], len(target.labels)), study.subjects[rows], seed
    )
    alone = replace(study, values=values, sets={}, usable=rows, train=rows, test=None)
    candidates = [Candidate("logistic" if target.labels else "ridge")]
    held = hold_out(alone, Protocol(None, {}, candidates, [], OUTER_FOLDS, INNER_FOLDS), seed, 1, None)
    return found | {
        "flagged": bool(p_value <= _LEVEL or strengths.max() >= _COINCIDES),
        "p_value": p_value,
        "estimate": held.scorer.scores(held.outputs[rows]),
        "intervals": held.scorer.intervals(held.outputs[rows], study.subjects[rows], seed),
        "correlations": {names[one]: float(strengths[one]) for one in np.argsort(-strengths, kind="stable")},
    }


def _negligible(name: str, highest: float) -> float:
    """Under equal conditions, longer pauses still move the measured noise floor and bandwidth a little."""
    return 3.0 if name.endswith(("_db", "_dbfs")) else 0.05 * highest if name.endswith("_hz") else 0.0


def _conditions(matrix: Matrix) -> tuple[list[str], Array]:
    plugin = registry.conditions_plugin()
    measured = [index for index, column in enumerate(matrix.column_info) if column.plugin == plugin]
    names, blocks = [matrix.table.names[index] for index in measured], [matrix.table.values[:, measured]]
    for fact in _FACTS:
        labels, block = Cells(
            fact, [matrix.provenance.get(id, {}).get(fact) for id in matrix.table.ids]
        ).indicators()
        names += labels
        blocks.append(np.nan_to_num(block))  # Having no audio or no transcript is a condition too.
    values = np.hstack(blocks)
    return names, np.where(np.isinf(values), np.nan, values)


def _association(values: Array, target: Array, subjects: Array, seed: int) -> tuple[float, Array]:
    """A permutation test of any link between conditions and target, and each condition's correlation.

    It looks both for one strong condition and for a weak sum of many. Subjects exchange their mean
    targets, and each one's changes between visits flip sign, so repeated recordings add no false evidence.
    """
    subjects = np.unique(subjects, return_inverse=True)[1]
    visits, rng = np.bincount(subjects), np.random.default_rng(seed)
    weights = 1 / (len(visits) * visits[subjects])

    def unit(columns: Array) -> Array:
        centred = columns - weights @ columns
        spread = np.sqrt(weights @ centred**2)
        return np.asarray(centred / np.where(spread > 0, spread, np.inf))

    # Ranks as well as values, so that one outlier cannot hide a difference.
    scaled = standardise(values)[1]
    conditions, target = unit(np.hstack([scaled, rankdata(scaled, axis=0)])), unit(target)
    whitening = np.linalg.pinv(conditions[:, : values.shape[1]] * np.sqrt(weights)[:, None], rcond=1e-6)
    means = np.array([np.bincount(subjects, column) / visits for column in target.T]).T
    changes, weighted = target - means[subjects], conditions.T * weights
    shuffled = (
        means[rng.permutation(len(visits))[subjects]]
        + changes * rng.choice([-1, 1], len(visits))[subjects, None]
        for _ in range(_SHUFFLES)
    )
    correlations = np.array([weighted @ target, *(weighted @ one for one in shuffled)])
    plain = correlations[:, : values.shape[1]]
    explained = (plain * (whitening @ whitening.T @ plain)).sum(axis=(1, 2))
    statistics = np.round([np.abs(correlations).max(axis=(1, 2)), explained], 10)
    best_rank = rankdata(-statistics, method="max", axis=1).min(axis=0)
    strengths = np.abs(correlations[0]).reshape(2, values.shape[1], -1).max(axis=(0, 2))
    return float((best_rank <= best_rank[0]).mean()), strengths.clip(0, 1)
