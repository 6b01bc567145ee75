"""Inputs that are computed only for the recordings that turn out to need them."""

from typing import ClassVar

import numpy as np
import pytest

import featurekit
from featurekit import Column, Feature, FeaturekitError, Problem, Step, Transcript, needs
from featurekit.testing import check_plugin
from probes import BatchedCube, Square, calls, trace
from support import write_texts

pytestmark = pytest.mark.slow


class Number(Step):
    cached: ClassVar[bool] = True

    def compute(self, transcript: Transcript) -> int:
        trace("read")
        return int(transcript.words[0]) if transcript.words and transcript.words[0].isdigit() else 0


class Collatz(Feature):
    """Itself for an even number, its square for an odd one, and its cube if that square is 9."""

    def columns(self):
        return [Column("value", "1", "The number")]

    @needs("square")
    def _is_odd(self, number):
        return number % 2 == 1

    @needs("cube")
    def _is_nine(self, square):
        return square is not None and square["value"] == 9

    def compute(self, number: int, square: dict | None, cube: dict | None):
        return cube or square or {"value": number}


class Doubled(Feature):
    batch_size: ClassVar[int] = 3

    def columns(self):
        return [Column("value", "1", "Twice as much")]

    def compute(self, collatz: list[dict | Problem]):
        return [{"value": -1 if isinstance(one, Problem) else 2 * one["value"]} for one in collatz]


@pytest.fixture
def run(tmp_path, log):
    texts = write_texts(tmp_path / "texts", 6)
    use = {"number": Number, "square": Square, "cube": BatchedCube, "collatz": Collatz}

    def run(plugins=(Collatz, Doubled), inputs=texts, **settings):
        return featurekit.extract(inputs, plugins, use=use | settings.pop("use", {}), **settings)

    return run


@pytest.mark.parametrize("settings", [{}, {"cache": False}, {"jobs": 2}, {"jobs": 2, "cache": False}])
def test_each_input_is_computed_once_and_only_where_it_is_needed(run, log, settings):
    matrix = run(**settings)
    assert matrix.table.values.T.tolist() == [[0, 1, 2, 27, 4, 25], [0, 2, 4, 54, 8, 50]]
    assert sorted(calls(log)) == ["1", "3", "5", "batch:3", *["read"] * 6]


def test_a_rerun_finds_the_needs_in_the_cache_too(run, log):
    first = run().table.values
    log.unlink()
    assert np.array_equal(run().table.values, first)
    assert not calls(log)


def test_a_failed_input_costs_only_the_recordings_that_need_it(run, monkeypatch):
    monkeypatch.setenv("PROBE_FAIL", "5")
    with pytest.warns(UserWarning, match="1 of 6 recordings failed"):
        assert run().features.loc["t05"].fillna(0).tolist() == [0, -1]
    monkeypatch.delenv("PROBE_FAIL")
    assert run().features.loc["t05"].tolist() == [25, 50]


def test_a_step_that_no_recording_needs_is_neither_checked_nor_listed_as_run(run, tmp_path):
    class Heavy(BatchedCube):
        libraries = ("a-library-that-nobody-has",)

    matrix = run(inputs=tmp_path / "texts" / "t01.txt", use={"cube": Heavy})
    assert matrix.table.values.tolist() == [[1, 2]]
    assert [name for name in matrix.run["plugins"] if "Square" in name or "Heavy" in name] == [
        "probes:Square"
    ]
    assert "does not use the step 'cube'" in matrix.problems.message[0]
    with pytest.raises(FeaturekitError, match="a-library-that-nobody-has"):
        run(use={"cube": Heavy})


def test_a_condition_that_raises_fails_its_recording(run):
    class Fussy(Collatz):
        @needs("square")
        def _is_odd(self, number):
            return 1 / number < 0

    with pytest.warns(UserWarning, match="1 of 6.*t00.txt: 'collatz' raised ZeroDivisionError at test_needs"):
        run("collatz", use={"collatz": Fussy})


@pytest.mark.parametrize(
    ("needed", "message"), [("sqare", "Did you mean 'square'"), ("number", "come before 'number'")]
)
def test_a_condition_that_cannot_be_decided_is_refused(run, needed, message):
    class Muddled(Collatz):
        @needs(needed)
        def _is_odd(self, number):
            return True

    with pytest.raises(FeaturekitError, match=message):
        run("collatz", use={"collatz": Muddled})


def test_the_contract_checks_grant_needs():
    class Wordy(Feature):
        """Seconds of speech, where there are many words."""

        def columns(self):
            return [Column("speech_s", "s", "Speech")]

        @needs("speech")
        def _is_long(self, transcript):
            return len(transcript.words) > 1

        def compute(self, transcript: Transcript, speech: featurekit.Speech | None):
            assert (speech is not None) == self._is_long(transcript)
            return {"speech_s": speech.speech_s if speech else np.nan}

    check_plugin(Wordy)


@pytest.mark.parametrize("order", [(False, True), (True, False)])
def test_connecting_a_conditional_input_is_not_hidden_by_the_cache(run, tmp_path, order):
    class Optional(Collatz):
        def compute(self, number: int, square: dict | None = None, cube: dict | None = None):
            return square or {"value": number}

    for wired in order:
        options = {"collatz.inputs.square": "square"} if wired else {}
        use = {"collatz": Optional, "number": Number} | ({"square": Square} if wired else {})
        matrix = featurekit.extract(tmp_path / "texts" / "t05.txt", "collatz", use=use, options=options)
        assert matrix.table.values.tolist() == [[25 if wired else 5]]
