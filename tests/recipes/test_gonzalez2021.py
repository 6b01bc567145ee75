"""The recipe that joins the acoustic and the text features."""

from collections import Counter

import numpy as np
import pytest
import soundfile

import featurekit
from support import STUDY

pytestmark = pytest.mark.slow


def test_the_319_columns_of_table_1_are_defined_and_a_sidecar_rebuilds_them(tmp_path):
    files = [STUDY / "s01.ogg", STUDY / "s01.cha"]
    matrix = featurekit.extract(files, recipe="gonzalez2021")
    features = matrix.features
    assert features.shape == (1, 319) and features.notna().all(axis=None)
    assert Counter(name.partition("__")[0] for name in features) == {
        "pause": 4,
        "tempo": 1,
        "mfcc": 6,
        "centroid": 1,
        "f0": 2,
        "diversity": 1,
        "pos": 3,
        "word2vec": 301,
    }
    matrix.write(tmp_path / "m.csv")
    assert featurekit.extract(files, config=tmp_path / "m.csv.json", cache=False).features.equals(features)


def test_soft_speech_is_transcribed_as_without_the_recipe():
    samples, rate = soundfile.read(STUDY / "s03.ogg", dtype="float32")
    fading = np.r_[samples[: 6 * rate], samples[6 * rate : 14 * rate] / 30]
    recording = featurekit.Recording("a", audio=fading, sample_rate=rate)
    options = {"asr.model": "openai/whisper-tiny"}
    by_energy = featurekit.compute(recording, "speech", recipe="gonzalez2021")
    plain = featurekit.compute(recording, "transcript", options=options)
    assert by_energy.anyone[-1, 1] < 7 and plain.utterances[-1].end > 12
    narrowed = featurekit.extract(recording, "diversity", recipe="gonzalez2021", options=options)
    assert narrowed.features.iloc[0, 0] == len(set(plain.words)) / len(plain.words)
