"""Files that users keep must go on opening. Each folder holds one format version, and is never rewritten.

Version 1 is `config.toml` run on s01 and s02 of the synthetic example study, with labels from a manifest.
"""

import math
from pathlib import Path

import numpy as np
import pytest

import featurekit
from featurekit.commands.extract import plan_features

FIRST = Path(__file__).parent / "1"
NAMES = ["pause__count", "pause__speech_s", "f0__mean_hz", "diversity__ttr", "diversity__msttr"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "npz", "arff"])
def test_a_version_1_matrix_opens_whole(suffix):
    matrix = featurekit.read(FIRST / f"features.{suffix}")
    assert (list(matrix.features.index), list(matrix.features.columns)) == (["s01", "s02"], NAMES)
    np.testing.assert_array_equal(
        matrix.features,
        [
            [8, 16.749, 212.3393404133625, 47 / 63, 0.78],
            [6, 8.499000000000002, 209.3496107311955, 22 / 29, math.nan],
        ],
    )
    assert matrix.table.metadata == {
        "group": ["fluent", "hesitant"],
        "score": [29.5, None],
        "remark": ['=Zoë, "a"', "007"],
        "subject": ["01", "02"],
    }
    assert list(matrix.columns["unit"]) == ["1", "s", "Hz", "1", "1"]
    assert list(matrix.columns["modality"]) == ["acoustic"] * 3 + ["linguistic"] * 2
    assert list(matrix.recordings["duration_s"]) == [25.2925625, 25.4445]
    assert list(matrix.recordings["transcript_source"]) == ["chat", "chat"]
    assert matrix.run["featurekit"] == "0.1.0"
    assert matrix.problems.empty


@pytest.mark.parametrize("name", ["config.toml", "features.csv.json"])
def test_a_version_1_config_still_plans(name):
    config, plan = plan_features(None, config=FIRST / name)
    assert [column.name for column in plan.columns] == NAMES
    assert (config.speaker, config.asr, config.subject_pattern) == ("participant", "never", r"\d+")
    assert plan.steps["speech"][0] == "energy_vad"
    assert plan.steps["pause"][1].trim_edges is False
    assert plan.steps["f0"][1].ceiling_hz == 500
