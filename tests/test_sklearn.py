import pickle

import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import featurekit
from featurekit.sklearn import FeatureExtractor
from probes import Square, calls
from support import STUDY, write_texts


@pytest.mark.slow
def test_grid_search_in_parallel_extracts_each_recording_once(tmp_path, log):
    get_reusable_executor().shutdown()  # Workers that another test left have that test's environment.
    paths = sorted(write_texts(tmp_path / "study", 12).iterdir())
    pipeline = make_pipeline(FeatureExtractor([Square]), LogisticRegression())
    search = GridSearchCV(pipeline, {"logisticregression__C": [0.1, 1]}, cv=3, n_jobs=2, error_score="raise")
    search.fit(paths, np.arange(12) >= 6)
    assert search.predict([paths[0], paths[11]]).tolist() == [False, True]
    assert sorted(map(int, calls(log))) == list(range(12))


def test_rows_follow_x_through_repeats_and_equal_names(tmp_path, log):
    first, second = write_texts(tmp_path / "a", 3), write_texts(tmp_path / "b", 1)
    (second / "t00.txt").write_text("5")
    in_memory = featurekit.Recording("t01", transcript="4")
    X = [
        first / "t02.txt",
        str(second / "t00.txt"),
        in_memory,
        first / "t00.txt",
        first / "t02.txt",
        first / "t01.txt",
    ]
    assert FeatureExtractor(Square).fit_transform(X).ravel().tolist() == [4, 25, 16, 0, 4, 1]


def test_paths_that_hold_the_right_number_of_recordings_by_chance_are_refused(tmp_path):
    with pytest.raises(featurekit.FeaturekitError, match="not one each"):
        FeatureExtractor(Square).transform([write_texts(tmp_path, 2), STUDY / "s01.ogg", STUDY / "s01.cha"])


@pytest.mark.slow
def test_it_clones_pickles_and_names_its_output():
    extractor = FeatureExtractor(["pause"], options={"pause.long_s": 1}).set_output(transform="pandas")
    X = pd.DataFrame({"file": [STUDY / "s02.ogg", STUDY / "s01.ogg"]}, index=["x", "y"])
    frame = pickle.loads(pickle.dumps(clone(extractor).fit(X))).transform(X)
    expected = featurekit.extract(STUDY, "pause", options={"pause.long_s": 1}).features.loc[["s02", "s01"]]
    assert frame.equals(expected.set_axis(["x", "y"]))
    assert extractor.get_feature_names_out().tolist() == expected.columns.tolist()


@pytest.mark.parametrize("X", [[STUDY], [STUDY / "s01.ogg", STUDY / "s01.cha"], str(STUDY), [1.5]])
def test_input_that_is_not_one_recording_per_row_is_refused(X):
    with pytest.raises(featurekit.FeaturekitError):
        FeatureExtractor("pause").transform(X)
