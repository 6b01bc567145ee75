import numpy as np
import pytest
import soundfile
import soxr

import featurekit
from featurekit.analysis.confound import _association
from featurekit.evaluation import evaluate
from support import STUDY

WITH_QUALITY = {"voice": (4, "acoustic"), "quality": (6, "acoustic")}


@pytest.mark.parametrize("difference", ["noise", "rate", None])
@pytest.mark.slow
def test_classes_that_differ_only_in_how_they_were_recorded(tmp_path, difference):
    rng, recordings = np.random.default_rng(0), []
    for index, file in enumerate(sorted(STUDY.glob("*.ogg"))):
        samples, rate = soundfile.read(file, frames=100_000)
        second = index // 2 % 2
        samples += rng.normal(
            0, rng.uniform(1, 1.5) * (5e-3 if second and difference == "noise" else 5e-4), len(samples)
        )
        new_rate = 44_100 if second and difference == "rate" else 22_050
        soundfile.write(tmp_path / f"{index}.wav", soxr.resample(samples, rate, new_rate), new_rate)
        recordings.append(
            featurekit.Recording(str(index), audio=tmp_path / f"{index}.wav", metadata={"site": "ab"[second]})
        )
    # The sample rate alone must be enough, with no quality column.
    matrix = featurekit.extract(
        recordings, ["pause"] if difference == "rate" else ["pause", "quality"], jobs=1
    )
    check = evaluate(matrix, "site", group="id", output=tmp_path / "out").metrics["confound"]
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert check["flagged"] == bool(difference) == ("Possible confound" in report.partition("<h2>")[0])
    if difference:
        assert check["estimate"]["auc"] > 0.9
        assert any(word in next(iter(check["correlations"])) for word in (difference, "snr"))


@pytest.mark.parametrize("target", ["diagnosis", "mmse"])
@pytest.mark.slow
def test_quality_is_checked_and_never_predicts_by_default(synthetic, target):
    matrix = synthetic(40, sets=WITH_QUALITY)
    matrix.table.values[:, -1] += 3 * (matrix.metadata["diagnosis"] == "ad").to_numpy()
    found = evaluate(matrix, target, sets="all,each,acoustic").metrics
    assert found["counts"]["features"] == 4
    assert found["confound"]["flagged"] and next(iter(found["confound"]["correlations"])) == "quality__v005"


@pytest.mark.parametrize(
    ("fact", "values"),
    [("codec", ("mp3", "pcm")), ("transcript_source", ("asr", "chat")), ("sample_rate", (None, 16000))],
)
def test_a_fact_that_coincides_with_the_class_is_flagged_in_the_smallest_study(synthetic, fact, values):
    matrix = synthetic(6)
    matrix.provenance |= {id: {fact: values[one == "ad"]} for id, one in matrix.metadata["diagnosis"].items()}
    assert evaluate(matrix, "diagnosis").metrics["confound"]["flagged"]


@pytest.mark.slow
def test_repeated_recordings_of_noise_raise_no_alarm():
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(16), 6)
    target = np.eye(2)[subjects % 2]
    p_values = [_association(rng.normal(size=(16, 6))[subjects], target, subjects, 0)[0] for _ in range(30)]
    assert sum(p <= 0.01 for p in p_values) <= 1 and 0.3 < np.mean(p_values) < 0.7


def test_a_condition_that_follows_the_label_within_subjects_is_found():
    rng, label = np.random.default_rng(0), np.arange(40) % 2
    conditions = rng.normal(size=(40, 4)) + np.outer(label, [2, 0, 0, 0])
    assert _association(conditions, np.eye(2)[label], np.arange(40) // 2, 0)[0] <= 0.01


@pytest.mark.slow
def test_longer_pauses_in_one_class_are_no_confound():
    matrix = featurekit.extract(STUDY, ["pause", "quality"], metadata=STUDY / "labels.csv", jobs=1)
    found = evaluate(matrix, "group").metrics
    assert found["estimate"]["accuracy"] == 1 and not found["confound"]["flagged"]
