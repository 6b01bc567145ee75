"""The papers' protocols, on synthetic matrices with the feature sets of their recipes."""

import pytest

import featurekit
from featurekit.evaluation import evaluate

pytestmark = pytest.mark.slow
GONZALEZ = {
    **{
        name: (size, "acoustic")
        for name, size in {"pause": 4, "tempo": 1, "mfcc": 6, "centroid": 1, "f0": 2}.items()
    },
    **{name: (size, "linguistic") for name, size in {"diversity": 1, "pos": 3, "word2vec": 301}.items()},
}
SYED = {
    name: (size, "linguistic")
    for name, size in {"readability": 8, "diversity": 10, "bart": 768, "bert": 768}.items()
}

pytestmark = pytest.mark.usefixtures("few_trees")


def _run(matrix, recipe, target, split, folder):
    found = evaluate(matrix, target, recipe=recipe, split=split, output=folder, jobs=1).metrics
    if target == "diagnosis":
        assert found["estimate"]["auc"] > 0.8
    else:
        assert found["estimate"]["rmse"] < found["baseline"]["rmse"]
    return found, {one["name"] for one in found["candidates"]}


@pytest.mark.parametrize("split", [None, "split"])
@pytest.mark.parametrize(
    ("target", "models"), [("diagnosis", "lda svm forest adaboost"), ("mmse", "ridge pls")]
)
@pytest.mark.slow
def test_gonzalez2021(synthetic, tmp_path, target, models, split):
    matrix = synthetic(18 if split else 8, signal=3, sets=GONZALEZ)
    _, names = _run(matrix, "gonzalez2021", target, split, tmp_path)
    rows = ["acoustic", "linguistic", "all", *(f"all, top {share}%" for share in (15, 25, 50, 75))]
    assert names == {f"{model} on {row}" for model in models.split() for row in rows}


@pytest.mark.parametrize("split", [None, "split"])
@pytest.mark.parametrize(
    ("target", "models", "fusions"),
    [
        ("diagnosis", "logistic svm", "confidence-3 confidence-5 label-3 label-5 balanced-5"),
        ("mmse", "pls", "mean-3 mean-4 median-3 median-4"),
    ],
)
@pytest.mark.slow
def test_syed2021(synthetic, tmp_path, target, models, fusions, split):
    found, names = _run(
        synthetic(30 if split else 8, signal=3, sets=SYED), "syed2021", target, split, tmp_path
    )
    assert names == {
        "best single candidate",
        *(f"{model} on {name}" for model in models.split() for name in SYED),
        *(one.replace("-", " fusion of ") for one in fusions.split()),
    }
    folds = found["protocol"]["folds"], found["protocol"]["tuning_folds"]
    assert folds == ((None, "loso") if split else ("loso", 5))


@pytest.mark.slow
def test_a_matrix_without_its_sidecar(synthetic, tmp_path):
    matrix, path = synthetic(signal=1), tmp_path / "features.csv"
    matrix.write(path)
    (tmp_path / "features.csv.json").unlink()
    assert evaluate(path, "mmse", sets="each").estimate == evaluate(matrix, "mmse", sets="each").estimate
    found = evaluate(path, "mmse", recipe="gonzalez2021", split="split", jobs=1).metrics
    assert len(found["candidates"]) == 10 and "acoustic or linguistic" in " ".join(found["notices"])
    with pytest.raises(featurekit.FeaturekitError, match="sidecar"):
        evaluate(path, "mmse", sets="acoustic")
