"""The whole procedure as one scikit-learn estimator, so that cross-validating it leaks nothing."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from featurekit.analysis import fusion, models
from featurekit.analysis.folds import Folds, SubjectFolds
from featurekit.analysis.fusion import Fusion
from featurekit.analysis.metrics import Scorer
from featurekit.analysis.models import Candidate, Fitted
from featurekit.analysis.parallel import Progress, one_thread, run_all
from featurekit.analysis.scaling import as_columns
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.records.base import Array

BEST_ALONE = Fusion("mean", 1)


class _Search(BaseEstimator):  # type: ignore[misc]
    """Imputes, scales, selects, tunes, chooses and fuses, all from the rows given to `fit`.

    `candidates` are `Candidate`s or model names. `sets` gives the column numbers of each feature set that
    they name; "all" needs no entry. With several `fusions` the best in tuning is used, and with none the best
    candidate. `cv` is the number of tuning folds, or "loso". `positive` matters only to balanced fusion.

    After `fit`: `candidates_` and `fusions_`; `settings_`, the C, alpha or number of components chosen for
    each candidate; `tuning_scores_`, for each candidate and then each fusion; and `chosen_`, the fusion
    that `predict` uses, with `members_`, the candidates in it.
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    _models: ClassVar[tuple[str, ...]]
    _rules: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        candidates: Sequence[Candidate | str] = (),
        *,
        sets: Mapping[str, Any] | None = None,
        fusions: Sequence[Fusion] = (),
        cv: Folds = 5,
        positive: Any = None,
        random_state: int = 0,
        n_jobs: int = 1,
    ) -> None:
        self.candidates, self.sets, self.fusions, self.cv = candidates, sets, fusions, cv
        self.positive, self.random_state, self.n_jobs = positive, random_state, n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, progress: Progress | None = None) -> Self:
        """`groups` is the subject of each row. `progress(done, total)` is called as tuning folds finish."""
        X, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        if groups is None or len(groups) != len(y):
            raise ValueError("fit needs groups, the subject of each row, to keep a subject in one fold.")
        sets = self._read_parameters()
        scorer = self._scorer(y)
        fit = partial(
            Fitted, classes=scorer.classes, candidates=self.candidates_, sets=sets, seed=self.random_state
        )
        splitter = SubjectFolds(
            self.cv, regression=not scorer.classes, rebalance=False, random_state=self.random_state
        )
        folds = list(splitter.split(X, scorer.truth, groups))
        by_fold = run_all(
            _out_of_fold, [(fit, X, scorer.truth, *fold) for fold in folds], self.n_jobs, progress
        )
        row_order = np.concatenate([test for _, test in folds]).argsort()
        self._choose(
            [np.concatenate(parts, axis=1)[:, row_order] for parts in zip(*by_fold, strict=True)], scorer
        )
        with one_thread():
            self._fitted = fit(X, scorer.truth)
        return self

    def predict_each(self, X: Any) -> Array:
        """The outputs of every candidate and then every fusion: shape (these, rows, classes or 1)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return self._with_fusions(self._at_best(self._fitted(X)))

    def _outputs(self, X: Any) -> Array:
        return np.asarray(self.predict_each(X)[len(self.candidates_) + self.fusions_.index(self.chosen_)])

    def _read_parameters(self) -> dict[str, Any]:
        given = self.candidates or self._models[:1]
        self.candidates_ = [Candidate(one) if isinstance(one, str) else one for one in given]
        self.fusions_ = list(self.fusions or [BEST_ALONE])
        sets = {"all": slice(None), **(self.sets or {})}
        for candidate in self.candidates_:
            if candidate.model not in self._models:
                raise unknown("model", candidate.model, self._models)
            if candidate.set not in sets:
                raise unknown("feature set", candidate.set, sets)
        for rule, _ in self.fusions_:
            if rule not in self._rules:
                raise unknown("fusion rule", rule, self._rules)
        return sets

    def _choose(self, paths: list[Array], scorer: Scorer) -> None:
        self._best = [self._best_setting(path, scorer) for path in paths]
        self.settings_ = [
            models.grid_of(one.model)[best] for one, best in zip(self.candidates_, self._best, strict=True)
        ]
        tuning = self._at_best(paths)
        self._members = [one.members(tuning, scorer) for one in self.fusions_]
        tuning = self._with_fusions(tuning)
        self.tuning_scores_ = scorer.decisions(tuning)
        chosen = int(scorer.merit(tuning[len(paths) :]).argmax())
        self.chosen_ = self.fusions_[chosen]
        self.members_ = [self.candidates_[index] for index in self._members[chosen]]

    def _best_setting(self, path: Array, scorer: Scorer) -> int:
        merits = scorer.merit(path)
        if self.cv == "loso" or not scorer.classes:
            return int(merits.argmax())
        # In evenly balanced folds the least C ties with the others, and puts every probability at 0.5.
        brier = np.square(path - as_columns(scorer.truth, scorer.classes)).sum(axis=(1, 2))
        return int(np.lexsort((brier.round(6), -merits))[0])

    def _at_best(self, paths: list[Array]) -> Array:
        return np.array([path[best] for path, best in zip(paths, self._best, strict=True)])

    def _with_fusions(self, outputs: Array) -> Array:
        fused = [
            one.combine(outputs[members]) for one, members in zip(self.fusions_, self._members, strict=True)
        ]
        return np.concatenate([outputs, fused])

    def _scorer(self, y: Array) -> Scorer:
        return Scorer(y.astype(float), 0)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _out_of_fold(
    fit: "partial[Fitted]", rows: Array, target: Array, train: Array, test: Array
) -> list[Array]:
    return fit(rows[train], target[train])(rows[test])


class SearchClassifier(ClassifierMixin, _Search):  # type: ignore[misc]
    __doc__ = _Search.__doc__
    _models, _rules = models.CLASSIFIERS, fusion.FOR_CLASSES

    def predict_proba(self, X: Any) -> Array:
        return self._outputs(X)

    def predict(self, X: Any) -> Array:
        best = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _scorer(self, y: Array) -> Scorer:
        self.classes_, codes = np.unique(y, return_inverse=True)
        labels = self.classes_.tolist()
        if self.positive is not None and self.positive not in labels:
            raise unknown("class", str(self.positive), map(str, labels))
        default = 1 if len(labels) == 2 else None
        positive = default if self.positive is None else labels.index(self.positive)
        if positive is None and any(rule == "balanced" for rule, _ in self.fusions_):
            raise FeaturekitError("Balanced fusion of more than two classes needs the positive one named.")
        return Scorer(codes, len(labels), positive)


class SearchRegressor(RegressorMixin, _Search):  # type: ignore[misc]
    __doc__ = _Search.__doc__
    _models, _rules = models.REGRESSORS, fusion.FOR_NUMBERS

    def predict(self, X: Any) -> Array:
        return self._outputs(X)[:, 0]
