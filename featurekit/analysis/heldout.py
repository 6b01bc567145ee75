"""Predictions for subjects that took no part in making them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featurekit.analysis.estimators import SearchClassifier, SearchRegressor
from featurekit.analysis.folds import SubjectFolds
from featurekit.analysis.metrics import Scorer
from featurekit.analysis.parallel import Progress, run_all
from featurekit.analysis.protocol import Protocol
from featurekit.analysis.study import Study
from featurekit.records.base import Array


class Round(NamedTuple):
    """One run of the whole procedure on one set of training rows."""

    outputs: Array
    """Of every candidate and then every fusion."""
    chosen: int
    """The place among those of the fusion that was used."""
    members: list[int]
    settings: list[float | None]
    tuning: dict[str, Array]


@dataclass(frozen=True)
class HeldOut:
    outputs: Array
    """What the whole procedure predicts for each row of the study; NaN where it predicts nothing."""
    each: Array
    """The same for every candidate and fusion."""
    folds: Array
    """The fold that tested each row, from 1; 0 for none."""
    scored: Array
    scorer: Scorer
    """For the scored rows."""
    rounds: list[Round]


def hold_out(study: Study, protocol: Protocol, seed: int, jobs: int, progress: Progress | None) -> HeldOut:
    target, train = study.target, np.flatnonzero(study.train)
    search = (SearchClassifier if target.labels else SearchRegressor)(
        protocol.candidates,
        sets=study.sets,
        fusions=protocol.fusions,
        cv=protocol.inner,
        positive=target.positive,
        random_state=seed,
    )
    unlabelled, arrays = study.usable & ~target.known, (study.values, target.values, study.subjects)
    if protocol.outer is None:
        assert study.test is not None
        scored, folds = study.test, [(train, np.flatnonzero(study.test | unlabelled))]
        rounds = [_round(search.set_params(n_jobs=jobs), *arrays, *folds[0], progress)]
        tested = 1
    else:
        splitter = SubjectFolds(protocol.outer, regression=not target.labels, random_state=seed)
        pairs = splitter.split(train, target.values[train], study.subjects[train])
        scored, folds = study.train, [(train[fit], train[test]) for fit, test in pairs]
        tested = len(folds)
        folds += [(train, np.flatnonzero(unlabelled))] if unlabelled.any() else []
        rounds = run_all(_round, [(search, *arrays, *fold) for fold in folds], jobs, progress)

    count, _, width = rounds[0].outputs.shape
    each = np.full((count, len(study.ids), width), np.nan)
    outputs, numbers = each[0].copy(), np.zeros(len(study.ids), dtype=int)
    for number, ((_, test), one) in enumerate(zip(folds, rounds, strict=True), start=1):
        each[:, test], outputs[test], numbers[test] = one.outputs, one.outputs[one.chosen], number
    scorer = Scorer(
        target.values[scored], len(target.labels), target.positive, cross_validated=bool(protocol.outer)
    )
    return HeldOut(outputs, each, numbers * scored, scored, scorer, rounds[:tested])


def _round(
    search: SearchClassifier | SearchRegressor,
    values: Array,
    target: Array,
    subjects: Array,
    train: Array,
    test: Array,
    progress: Progress | None = None,
) -> Round:
    search.fit(values[train], target[train], subjects[train], progress)
    return Round(
        search.predict_each(values[test]),
        len(search.candidates_) + search.fusions_.index(search.chosen_),
        [search.candidates_.index(member) for member in search.members_],
        search.settings_,
        search.tuning_scores_,
    )
