"""The estimators and scores, against scikit-learn's own."""

import pickle

import numpy as np
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit
from sklearn import metrics
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from featurekit.analysis.metrics import Scorer
from featurekit.analysis.models import TUNED, Fitted
from featurekit.evaluation import Candidate, Fusion, SearchClassifier, SubjectFolds, TreeSelector, evaluate


def _data(columns, classes=2):
    rng = np.random.default_rng(columns)
    y = rng.integers(classes, size=60)
    X = (rng.normal(size=(60, columns)) + 0.4 * y[:, None]) * rng.uniform(0.01, 100, columns) + 50
    X[rng.random(X.shape) < 0.05] = np.nan
    X[:, 0], X[:45, 1] = 0.1, np.nan
    return X, y


def _ours(model, X, y, classes, setting):
    fitted = Fitted(X[:45], y[:45], classes, [Candidate(model)], {"all": slice(None)}, 0)
    return fitted(X[45:])[0][TUNED[model].grid.index(setting)]


def _plain(model, X, y):
    return make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), model).fit(X[:45], y[:45])


@pytest.mark.parametrize("columns", [7, 200])
@pytest.mark.parametrize("cost", [1e-4, 0.1, 100.0])
def test_classifiers_equal_scikit_learn(columns, cost):
    X, y = _data(columns)
    for name, model in {
        "logistic": LogisticRegression(C=cost, tol=1e-12, solver="newton-cg"),
        "svm": SVC(kernel="linear", C=cost, tol=1e-9),
    }.items():
        expected = _plain(model, X, y).decision_function(X[45:])
        assert logit(_ours(name, X, y, 2, cost)[:, 1]) == pytest.approx(expected, abs=2e-3)


def test_more_classes_are_each_against_the_rest():
    X, y = _data(20, classes=3)
    expected = _plain(OneVsRestClassifier(LogisticRegression(tol=1e-10)), X, y).predict_proba(X[45:])
    assert _ours("logistic", X, y, 3, 1.0) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("columns", [14, 200])
def test_regressors_equal_scikit_learn(columns):
    X, y = _data(columns, classes=9)
    for name, setting, model in [
        ("ridge", 0.001, Ridge(0.001)),
        ("ridge", 100.0, Ridge(100.0)),
        ("pls", 2, PLSRegression(2)),
        ("pls", 10, PLSRegression(10)),
        ("pls", 40, Ridge(1e-7)),  # At full rank PLS is least squares.
    ]:
        expected = _plain(model, X, y).predict(X[45:])
        assert _ours(name, X, y * 1.0, 0, setting)[:, 0] == pytest.approx(expected, abs=1e-4)


@given(st.integers(0, 10_000), st.integers(4, 30), st.sampled_from([1, 2, 5, 40, 3000]), st.booleans())
@pytest.mark.slow
def test_solvers_converge_on_degenerate_data(seed, rows, columns, discrete):
    rng = np.random.default_rng(seed)
    X = rng.integers(2, size=(rows, columns)) * 1.0 if discrete else rng.standard_cauchy((rows, columns))
    y = rng.integers(2, size=rows)
    X[1], y[:2] = X[0], (0, 1)
    for models, target, classes in [(["logistic", "svm"], y, 2), (["ridge", "pls"], y * 1.0, 0)]:
        fitted = Fitted(X, target, classes, [Candidate(one) for one in models], {"all": slice(None)}, 0)
        assert all(np.isfinite(outputs).all() for outputs in fitted(X))


def test_tree_selector_keeps_what_select_from_model_keeps(synthetic):
    matrix = synthetic(40, signal=0.5)
    X, y = StandardScaler().fit_transform(matrix.table.values), matrix.table.metadata["diagnosis"]
    expected = SelectFromModel(ExtraTreesClassifier(random_state=0), max_features=6, threshold=-np.inf).fit(
        X, y
    )
    assert np.array_equal(TreeSelector(0.15).fit_transform(X, y), expected.transform(X))


@pytest.mark.slow
def test_search_is_a_scikit_learn_estimator_that_gives_evaluates_predictions(synthetic):
    matrix = synthetic(20, visits=2, signal=0.3)
    X, y, groups = matrix.features, matrix.metadata["diagnosis"], matrix.metadata["subject"]
    search = SearchClassifier(["logistic", "lda"])
    with sklearn.config_context(enable_metadata_routing=True):
        predicted = cross_val_predict(search, X, y, cv=SubjectFolds(), params={"groups": groups})
    assert list(predicted) == list(
        evaluate(matrix, "diagnosis", model="logistic,lda").predictions["prediction"]
    )
    fitted = clone(search).fit(X, y, groups)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(X), fitted.predict_proba(X))
    with pytest.raises(ValueError, match="subject of each row"):
        search.fit(X, y)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 14), st.integers(0, 2)), min_size=4),
    st.sampled_from([3, 10, "loso"]),
    st.booleans(),
)
@pytest.mark.slow
def test_folds_test_each_row_once_and_never_divide_a_subject(rows, n_splits, regression):
    subjects, y = np.array([(20, 0), (21, 1), *rows]).T
    folds = list(SubjectFolds(n_splits, regression=regression).split(y, y, subjects))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    for train, test in folds:
        assert len(train) and len(test) and not set(subjects[train]) & set(subjects[test])


def test_every_fold_has_every_class_and_loso_trains_on_equal_counts():
    y = np.array([0] * 4 + [1] * 30)
    assert [y[test].min() for _, test in SubjectFolds().split(y, y, range(34))] == [0] * 4
    assert {tuple(np.bincount(y[train])) for train, _ in SubjectFolds("loso").split(y, y, range(34))} == {
        (3, 29)
    }


@given(st.integers(0, 10_000), st.integers(2, 4))
@pytest.mark.slow
def test_weighted_scores_equal_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    truth, weights = np.arange(24) % classes, rng.integers(1, 4, 24) * 1.0
    outputs = rng.integers(1, 4, (24, classes)) * 1.0
    outputs /= outputs.sum(axis=1, keepdims=True)
    called, weighted = outputs.argmax(axis=1), {"sample_weight": weights}
    assert Scorer(truth, classes, 0)._all(outputs, weights) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, called, **weighted),
            "macro_f1": metrics.f1_score(truth, called, average="macro", **weighted),
            "sensitivity": metrics.recall_score(truth == 0, called == 0, **weighted),
            "specificity": metrics.recall_score(truth != 0, called != 0, **weighted),
            "auc": metrics.roc_auc_score(truth == 0, outputs[:, 0], **weighted),
        }
    )


def test_copies_of_a_recording_do_not_narrow_an_interval():
    truth, outputs = np.arange(40) % 2, np.eye(2)[np.r_[np.arange(30), np.arange(1, 11)] % 2]
    once = Scorer(truth, 2, 1).intervals(outputs, np.arange(40), 0)
    repeated = Scorer(np.tile(truth, 5), 2, 1).intervals(
        np.tile(outputs, (5, 1)), np.tile(np.arange(40), 5), 0
    )
    assert repeated["accuracy"] == once["accuracy"] == pytest.approx([0.61, 0.88], abs=0.02)
    wider = Scorer(truth, 2, 1, cross_validated=True).intervals(outputs, np.arange(40), 0)
    assert wider["accuracy"] == pytest.approx([0.55, 0.9], abs=0.051)


def test_a_perfect_score_has_the_exact_binomial_interval():
    truth = np.arange(20) % 2
    intervals = Scorer(truth, 2, 1).intervals(np.eye(2)[truth], np.arange(20), 0)
    assert intervals["accuracy"] == pytest.approx([0.8316, 1], abs=1e-4)
    assert intervals["sensitivity"] == pytest.approx([0.6915, 1], abs=1e-4)


def test_fusion_rules():
    members = np.array([[[0.6, 0.4]], [[0.55, 0.45]], [[0.05, 0.95]]])
    assert Fusion("label").combine(members)[0] == pytest.approx([2 / 3, 1 / 3], abs=1e-5)
    assert Fusion("confidence").combine(members)[0] == pytest.approx([0.4, 0.6])
    assert Fusion("label", 2).combine(members[1:]).argmax() == 1
    numbers = np.array([[[20.0]], [[21.0]], [[28.0]]])
    assert (Fusion("mean").combine(numbers).item(), Fusion("median").combine(numbers).item()) == (23, 21)


def test_balanced_fusion_takes_the_most_sensitive_and_specific_of_the_good_candidates():
    truth = np.repeat([1, 0], 10)
    right = [(10, 0), (8, 8), (9, 6), (6, 9), (7, 7)]
    calls = [np.r_[np.arange(10) < hits, np.arange(10) >= passes] * 1 for hits, passes in right]
    assert list(Fusion("balanced", 2).members(np.eye(2)[calls], Scorer(truth, 2, 1))) == [2, 3]
