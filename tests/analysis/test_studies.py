"""Studies as they really are: untidy labels, gaps, copies and too few people."""

from dataclasses import replace

import numpy as np
import pytest

from featurekit import FeaturekitError
from featurekit.evaluation import evaluate
from featurekit.matrix.result import Report

ALTERNATE = ["ad", "cn"] * 12


def _notices(result):
    return " ".join(result.metrics["notices"])


@pytest.mark.parametrize(
    ("metadata", "options", "message"),
    [
        ({}, {"target": "diagnosys"}, "no target column 'diagnosys'. Did you mean 'diagnosis'"),
        ({}, {"target": "voice__v000"}, "is a feature"),
        ({"diagnosis": ["ad", "AD ", None] * 8}, {}, "is 'ad' in every labelled row"),
        ({"diagnosis": ["NA", None] * 12}, {}, "empty in every row"),
        ({"diagnosis": ["mci", *ALTERNATE[1:]]}, {}, "'mci' of 'diagnosis' has 1 usable subject,"),
        ({"diagnosis": ["ad"] * 3 + ["cn"] * 21}, {"model": "lda"}, "at least 4"),
        ({"mmse": [20, 21, 22] + [None] * 21}, {"target": "mmse"}, "at least 6 labelled subjects"),
        ({"mmse": [*map(str, range(23)), "refused"]}, {"target": "mmse"}, "numbers and also text .'refused'"),
        ({"subject": None}, {}, "--group id"),
        ({"subject": [None, *range(23)]}, {}, "'subject' is empty for r000"),
        ({"subject": [1, *range(1, 24)]}, {"group": "id"}, "same subject"),
        ({}, {"group": "diagnosis"}, "is the target, so it cannot also be the group"),
        ({}, {"covariates": "Diagnosis"}, "is the target, so it cannot also be a covariate"),
        ({}, {"covariates": "subject"}, "is the group"),
        ({}, {"covariates": "id"}, "names people"),
        ({}, {"covariates": "voice__v000"}, "is a feature"),
        ({"split": ["train", "dev", "test"] * 8}, {"split": "split"}, "holds 'dev'"),
        ({"split": ["train"] * 24}, {"split": "split"}, "says test"),
        (
            {"subject": list(range(12)) * 2, "split": ["train"] * 23 + ["test"]},
            {"split": "split"},
            "r011 and r023",
        ),
        ({}, {"task": "regression"}, "needs numbers"),
        ({}, {"positive": "dementia"}, "no class 'dementia'"),
        ({}, {"target": "mmse", "positive": 1}, "--task classification"),
        ({}, {"model": "pls"}, "does not do classification"),
        ({}, {"model": "forrest"}, "Did you mean 'forest'"),
        ({}, {"select": "15"}, "such as 15%"),
        ({}, {"sets": "vioce"}, "Did you mean 'voice'"),
        ({}, {"cv": 1}, "--cv takes"),
        ({}, {"fuse": "label"}, "needs several candidates"),
        ({}, {"top": 3}, "Add --fuse"),
        ({}, {"target": "mmse", "sets": "each", "fuse": "label"}, "does not do regression"),
        ({"diagnosis": list("abc") * 8}, {"sets": "each", "fuse": "balanced"}, "needs --positive"),
        ({}, {"recipe": "syed"}, "syed2021"),
    ],
)
def test_refusals_name_the_cause(synthetic, metadata, options, message):
    with pytest.raises(FeaturekitError, match=message):
        evaluate(synthetic(**metadata), **{"target": "diagnosis", **options})


def test_untidy_labels_give_the_tidy_result(synthetic):
    tidy = synthetic(visits=2, signal=0.3)
    untidy = synthetic(visits=2, signal=0.3)
    for name in ("diagnosis", "subject", "split"):
        cells = untidy.table.metadata[name]
        cells[::5] = [f" {cell.upper()}\xa0" for cell in cells[::5]]
    untidy.table.metadata["mmse"] = [f" {cell}" for cell in untidy.table.metadata["mmse"]]
    for target in ("diagnosis", "mmse"):
        expected = evaluate(tidy, target, split="split").metrics
        found = evaluate(untidy, target.upper(), split="split").metrics
        assert found | {"notices": []} == expected


@pytest.mark.parametrize("resaved", [int, float, lambda number: f"{number}.0"])
def test_a_subject_who_lost_their_leading_zeros_is_still_one_person(synthetic, resaved):
    subjects = [cell for number in range(12) for cell in (f"{number:03}", resaved(number))]
    matrix = synthetic(12, visits=2, subject=subjects, split=["train", "test"] * 12)
    result = evaluate(matrix, "diagnosis")
    assert list(result.predictions["fold"][::2]) == list(result.predictions["fold"][1::2])
    assert result.metrics["counts"]["scored_subjects"] == 12 and "001 = 1" in _notices(result)
    for options in ({"split": "split"}, {"group": "id"}):
        with pytest.raises(FeaturekitError, match="same subject"):
            evaluate(matrix, "diagnosis", **options)


@pytest.mark.parametrize(
    ("classes", "positive"),
    [
        (("ad", "cn"), "ad"),
        (("cc", "cd"), "cd"),
        (("Control", "Dementia"), "Dementia"),
        (("decline", "no_decline"), "decline"),
        (("AD", "non-AD"), "AD"),
        (("dementia", "no dementia"), "dementia"),
        (("AD", "MCI"), "AD"),
        (("MCI", "SCD"), "MCI"),
        (("amyloid+", "amyloid-"), "amyloid+"),
        (("+ve", "-ve"), "+ve"),
        (("no", "yes"), "yes"),
        ((0.0, 1.0), "1"),
        ((2, 10), "10"),
    ],
)
def test_the_default_positive_class_is_the_ill_one(synthetic, classes, positive):
    result = evaluate(synthetic(8, classes=classes), "diagnosis")
    assert f"Positive class: '{positive}'" in repr(result)


@pytest.mark.slow
def test_positive_swaps_sensitivity_and_specificity(synthetic):
    matrix = synthetic(25, signal=0.2)
    ad, cn = (evaluate(matrix, "diagnosis", positive=label) for label in ("ad", "CN"))
    assert ad.estimate["sensitivity"] == cn.estimate["specificity"] != cn.estimate["sensitivity"]
    assert list(ad.predictions["probability"]) == pytest.approx(list(1 - cn.predictions["probability"]))


def test_a_row_of_means_is_no_subject(synthetic, tmp_path):
    matrix, path = synthetic(signal=0.3, diagnosis=None, folder=None, split=None), tmp_path / "features.csv"
    matrix.write(path)
    with path.open("a") as file:
        print("Mean", "all", 22, *matrix.table.values.mean(axis=0), sep=",", file=file)
    result = evaluate(path, "mmse")
    assert result.estimate == evaluate(matrix, "mmse").estimate
    assert "left out: Mean." in _notices(result)


@pytest.mark.slow
def test_three_numeric_classes(synthetic):
    matrix = synthetic(classes=(0, 1, 2), signal=1)
    assert "--task classification" in _notices(evaluate(matrix, "diagnosis"))
    result = evaluate(matrix, "diagnosis", task="classification", model="logistic,svm")
    assert result.metrics["positive"] is None and result.estimate["sensitivity"] > 0.9
    assert np.allclose(result.predictions[["probability_0", "probability_1", "probability_2"]].sum(axis=1), 1)


@pytest.mark.parametrize("cv", [None, "loso"])
def test_the_smallest_study_runs_in_fewer_folds(synthetic, few_trees, cv):
    result = evaluate(
        synthetic(6, signal=3), "diagnosis", model="logistic,svm,forest,adaboost", cv=cv, jobs=1
    )
    assert result.metrics["protocol"]["folds"] == (cv or 3)
    assert result.estimate["accuracy"] == 1 and result.metrics["intervals"]["accuracy"][0] < 0.6


@pytest.mark.slow
def test_empty_columns_and_rows_and_unlabelled_rows_change_no_score(synthetic):
    whole = synthetic(26, signal=0.3)
    table = whole.table
    clean = replace(
        whole,
        table=replace(
            table,
            ids=table.ids[:24],
            metadata={name: cells[:24] for name, cells in table.metadata.items()},
            names=table.names[2:],
            values=table.values[:24, 2:].copy(),
        ),
        column_info=whole.column_info[2:],
    )
    table.values[:, 0], table.values[:, 1], table.values[24] = np.nan, 7, np.nan
    table.metadata["diagnosis"][25] = "NA"
    whole.reports.append(Report("r003", "failure", "voice", "cannot be decoded"))
    result = evaluate(whole, "diagnosis")
    assert result.estimate == pytest.approx(evaluate(clean, "diagnosis").estimate)
    for part in (
        "has a value: r024",
        "is empty: r025",
        "ignored: voice__v000",
        "failed: r003",
        "--split split",
    ):
        assert part in _notices(result)
    known = result.predictions[["truth", "prediction", "fold"]].notna()
    assert list(known.loc["r024"]) == [True, False, False]
    assert list(known.loc["r025"]) == [False, True, False]


def test_a_set_that_is_wholly_empty_is_a_candidate_that_guesses(synthetic, few_trees):
    matrix = synthetic(12, signal=2)
    matrix.table.values[:, :4] = np.nan
    result = evaluate(
        matrix, "diagnosis", sets="voice,words", model="logistic,svm,lda,adaboost", cv=3, jobs=1
    )
    assert {one["held_out"]["auc"] for one in result.metrics["candidates"] if one["set"] == "voice"} == {0.5}
    with pytest.raises(FeaturekitError, match="both a label and a feature value"):
        evaluate(matrix, "diagnosis", sets="voice")


def test_a_test_set_without_labels_gets_predictions(synthetic, tmp_path):
    matrix = synthetic(signal=2)
    cells, truth = matrix.table.metadata, matrix.metadata.query("split == 'test'")["diagnosis"]
    cells["diagnosis"] = [
        None if id in truth else one for id, one in zip(matrix.table.ids, cells["diagnosis"], strict=True)
    ]
    result = evaluate(matrix, "diagnosis", split="split", output=tmp_path)
    assert result.estimate is None
    assert result.predictions["prediction"].to_dict() == truth.to_dict()
    assert "predictions but no estimate" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("evidence", ["values", "audio"])
def test_a_recording_under_two_ids_is_never_on_both_sides(synthetic, evidence):
    matrix = synthetic(diagnosis=ALTERNATE, split=["train"] * 12 + ["test"] * 12)
    same = slice(None) if evidence == "values" else slice(4)
    matrix.table.values[12:, same] = matrix.table.values[:12, same]
    if evidence == "audio":
        matrix.provenance |= {id: {"audio_sha256": str(row % 12)} for row, id in enumerate(matrix.table.ids)}
    result = evaluate(matrix, "diagnosis")
    assert list(result.predictions["fold"][:12]) == list(result.predictions["fold"][12:])
    assert result.metrics["counts"]["scored_subjects"] == 12 and "r000 = r012" in _notices(result)
    with pytest.raises(FeaturekitError, match="both train and test"):
        evaluate(matrix, "diagnosis", split="split")


def test_parts_of_one_file_and_one_passage_read_by_all_are_not_copies(synthetic):
    matrix = synthetic()
    matrix.table.values[:, 4:] = matrix.table.values[0, 4:]
    matrix.provenance |= {id: {"audio_sha256": "a", "transcript_sha256": "t"} for id in matrix.table.ids}
    assert evaluate(matrix, "diagnosis").metrics["counts"]["scored_subjects"] == 24


@pytest.mark.slow
def test_covariates_are_used_only_when_named(synthetic):
    matrix = synthetic(40, sets={"voice": (4, "acoustic")})
    assert evaluate(matrix, "diagnosis").estimate["accuracy"] < 0.7
    assert evaluate(matrix, "diagnosis", covariates="mmse").estimate["accuracy"] > 0.85
    assert "'folder' alone determines" in _notices(evaluate(matrix, "diagnosis", covariates=["folder"]))
