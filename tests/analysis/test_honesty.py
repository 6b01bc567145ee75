"""Noise must score as noise, and plain scikit-learn must find the same estimate."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featurekit.analysis import estimators, parallel, selection
from featurekit.evaluation import SubjectFolds, TreeSelector, evaluate

pytestmark = pytest.mark.usefixtures("few_trees")
WIDE = {"voice": (10, "acoustic"), "embedding": (400, "linguistic")}


@pytest.mark.slow
def test_this_noise_fools_a_careless_evaluation(synthetic, monkeypatch):
    monkeypatch.setattr(selection, "TREES", 100)
    matrix = synthetic(80, visits=2, sets=WIDE)
    X, y = matrix.table.values, matrix.table.metadata["diagnosis"]
    assert (
        cross_val_score(LogisticRegression(), X, y, cv=KFold(10, shuffle=True, random_state=0)).mean() > 0.9
    )
    selected_first = TreeSelector(0.05).fit_transform(X, y)
    by_subject = {"cv": SubjectFolds(), "groups": matrix.table.metadata["subject"]}
    assert cross_val_score(LogisticRegression(), selected_first, y, **by_subject).mean() > 0.67


@pytest.mark.slow
def test_every_classifier_selection_and_fusion_stays_at_chance(synthetic):
    found = evaluate(
        synthetic(80, visits=2, sets=WIDE),
        "diagnosis",
        model="logistic,svm,lda,forest,adaboost",
        select="5%,100%",
        fuse="label,confidence,balanced,mean,median",
        top="3,5",
        cv=4,
        jobs=1,
    ).metrics
    scores = [found["estimate"], *(one["held_out"] for one in found["candidates"])]
    assert len(scores) == 1 + 10 + 10
    assert all(0.33 < one["accuracy"] < 0.67 and 0.3 < one["auc"] < 0.7 for one in scores)
    assert found["intervals"]["accuracy"][0] < 0.5 < found["intervals"]["accuracy"][1]


@pytest.mark.slow
def test_every_regressor_selection_and_fusion_stays_at_chance(synthetic):
    options = {"model": "ridge,pls", "select": "5%,100%", "sets": "each", "fuse": "mean,median", "cv": 4}
    found = evaluate(synthetic(80, visits=2, sets=WIDE), "mmse", **options, jobs=1).metrics
    scores = [found["estimate"], *(one["held_out"] for one in found["candidates"])]
    assert all(one["rmse"] > 0.95 * found["baseline"]["rmse"] and one["pearson_r"] < 0.3 for one in scores)


@pytest.mark.slow
def test_leaving_one_subject_out_does_not_fall_below_chance(synthetic):
    wide = {"embedding": (1500, "linguistic")}
    scores = [
        evaluate(synthetic(12, seed=seed, sets=wide), "diagnosis", cv="loso", jobs=1).estimate["auc"]
        for seed in range(10)
    ]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.25)
    # The plain way, for comparison.
    matrix = synthetic(12, sets=wide)
    X, y = matrix.table.values, matrix.metadata["diagnosis"] == "ad"
    plain = cross_val_predict(
        LogisticRegression(), X, y, groups=range(12), cv=LeaveOneGroupOut(), method="predict_proba"
    )
    assert metrics.roc_auc_score(y, plain[:, 1]) < 0.1


@pytest.mark.parametrize(
    "options", [{}, {"cv": "loso"}, {"split": "split"}, {"split": "split", "cv": "loso"}]
)
def test_no_fit_at_any_level_is_used_on_its_own_subjects(synthetic, monkeypatch, options):
    matrix, uses = synthetic(12, visits=2), []
    matrix.table.values[:, 0] = np.repeat(np.arange(12), 2)
    matrix.table.metadata["diagnosis"][:4] = ["ad", "cn", "cn", "ad"]

    class Watched(estimators.Fitted):
        def __init__(self, rows, *arguments, **keywords):
            super().__init__(rows, *arguments, **keywords)
            self.seen = set(rows[:, 0])

        def __call__(self, rows):
            uses.append(self.seen & set(rows[:, 0]))
            return super().__call__(rows)

    monkeypatch.setattr(estimators, "Fitted", Watched)
    evaluate(matrix, "diagnosis", jobs=1, **options)
    assert len(uses) > 3 and not any(uses)


def test_test_rows_change_nothing_but_their_own_predictions(synthetic):
    options = {"split": "split", "select": "20%", "model": "logistic,svm,lda", "fuse": "confidence", "top": 2}
    matrix = synthetic(30, signal=0.3)
    matrix.table.values[::4, 3] = np.nan
    before = evaluate(matrix, "diagnosis", **options, jobs=1).predictions["probability"]
    others = np.flatnonzero(np.array(matrix.table.metadata["split"]) == "test")[3:]
    matrix.table.values[others] *= 100
    for row in others:
        matrix.table.metadata["diagnosis"][row] = "ad"
    after = evaluate(matrix, "diagnosis", **options, jobs=1).predictions["probability"]
    assert list(after[:3]) == pytest.approx(list(before[:3]), abs=1e-12)


def _tuned(models, merit, X, y, groups, cv, method="predict"):
    pipelines = [make_pipeline(StandardScaler(), model) for model in models]
    merits = [
        merit(y, cross_val_predict(one, X, y, groups=groups, cv=cv, method=method)) for one in pipelines
    ]
    return pipelines[merits.index(max(merits))].fit(X, y)


def _logistic(X, y, groups, cv):
    def merit(y, probabilities):
        f1 = round(metrics.f1_score(y == "ad", probabilities[:, 0] > 0.5, average="macro"), 12)
        brier = metrics.brier_score_loss(y == "ad", probabilities[:, 0])
        return f1 if isinstance(cv, LeaveOneGroupOut) else (f1, -brier)

    models = [LogisticRegression(C=C, tol=1e-10, solver="newton-cholesky") for C in np.logspace(-7, 3, 11)]
    return _tuned(models, merit, X, y, groups, cv, "predict_proba")


@pytest.mark.slow
def test_a_plain_nested_loop_reproduces_the_estimate(synthetic):
    matrix = synthetic(33, visits=2, signal=0.25)
    X, groups = matrix.table.values, np.array(matrix.table.metadata["subject"])
    y, result = np.array(matrix.table.metadata["diagnosis"]), evaluate(matrix, "diagnosis", cv=4, jobs=1)
    probability = np.empty(len(y))
    for fold in range(1, 5):
        test = (result.predictions["fold"] == fold).to_numpy(bool)
        model = _logistic(X[~test], y[~test], groups[~test], SubjectFolds(5))
        probability[test] = model.predict_proba(X[test])[:, 0]
    assert list(result.predictions["probability"]) == pytest.approx(probability, abs=1e-4)
    assert result.estimate["accuracy"] == pytest.approx(metrics.accuracy_score(y == "ad", probability > 0.5))
    assert result.estimate["auc"] == pytest.approx(metrics.roc_auc_score(y == "ad", probability), abs=0.002)


@pytest.mark.slow
def test_loso_tuning_makes_scikit_learns_choice(synthetic):
    matrix = synthetic(18, visits=2, signal=0.4, sets={"voice": (6, "acoustic")})
    X, cells = matrix.table.values, {name: np.array(column) for name, column in matrix.table.metadata.items()}
    train = cells["split"] == "train"
    given = X[train], cells["diagnosis"][train], cells["subject"][train], LeaveOneGroupOut()
    found = evaluate(matrix, "diagnosis", split="split", cv="loso", jobs=1)
    assert found.metrics["candidates"][0]["setting"] == pytest.approx({"C": _logistic(*given)[-1].C})

    given = X[train], cells["mmse"][train], *given[2:]
    pls = _tuned(map(PLSRegression, range(2, 7)), lambda *pair: -metrics.mean_squared_error(*pair), *given)
    truth, predicted = cells["mmse"][~train], pls.predict(X[~train])
    assert evaluate(matrix, "mmse", split="split", cv="loso", model="pls", jobs=1).estimate == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
            "pearson_r": np.corrcoef(truth, predicted)[0, 1],
        }
    )


@pytest.mark.slow
def test_the_result_depends_on_the_seed_and_not_on_jobs(synthetic, monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_A_POOL_S", 0)
    matrix = synthetic(signal=0.2)
    alone = evaluate(matrix, "diagnosis", jobs=1)
    assert evaluate(matrix, "diagnosis", jobs=2).metrics == alone.metrics
    assert not evaluate(matrix, "diagnosis", jobs=1, seed=1).predictions.equals(alone.predictions)


def test_a_clear_difference_gives_clear_probabilities(synthetic):
    predictions = evaluate(synthetic(12, signal=3), "diagnosis").predictions
    assert list(predictions["probability"]) == pytest.approx(
        list((predictions["truth"] == "ad") * 1.0), abs=0.1
    )
