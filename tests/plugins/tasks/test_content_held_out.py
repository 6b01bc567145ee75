"""The figures in docs/validation/clinical.md. `pytest -s` prints them."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

import featurekit
from featurekit_plugins.tasks.pictures.schema import COOKIE_THEFT, read_picture


@pytest.mark.slow
def test_agreement_with_the_labels():
    descriptions = tomllib.loads(Path(__file__).with_name("descriptions.toml").read_text())["description"]
    picture = read_picture(COOKIE_THEFT)
    recordings = [
        featurekit.Recording(f"{n:02}", transcript=one["text"]) for n, one in enumerate(descriptions)
    ]
    features = featurekit.extract(recordings, "content", jobs=1).features
    found = features[[f"content__{unit}" for unit in picture.units]].to_numpy() == 1
    labelled = np.array([np.isin(picture.units, one["units"].split()) for one in descriptions])
    assert labelled.sum() == sum(len(one["units"].split()) for one in descriptions)
    is_action = np.isin(picture.units, list(picture.actions))
    for name, part, least_recall in [("things", ~is_action, 0.95), ("actions", is_action, 0.8)]:
        right, given, wanted = (
            (found & labelled)[:, part].sum(),
            found[:, part].sum(),
            labelled[:, part].sum(),
        )
        print(f"{name}: {right} of {wanted} found, {given - right} given wrongly")
        assert right / given >= 0.95
        assert right / wanted >= least_recall
    errors = np.abs(found.sum(axis=1) - labelled.sum(axis=1))
    print(f"count: mean error {errors.mean():.2f}, largest {errors.max()}")
    assert errors.max() <= 3
