import itertools
import math
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurekit import Transcript, Utterance
from featurekit_plugins.text.diversity import Diversity
from support import measure


def diversity(words, **options):
    return Diversity(**options).compute(Transcript((Utterance.from_text(" ".join(words)),)))


def distinct(count):
    return [f"w{index}" for index in range(count)]


def undefined(values):
    return {name for name, value in values.items() if math.isnan(value)}


def test_worked_values_of_a_short_text():
    values = measure("diversity", transcript="The cat sat, um, on the mat.")
    worked = {"words": 6, "types": 5, "ttr": 0.833333, "root_ttr": 2.041241, "log_ttr": 0.898244}
    worked |= {"maas": 0.130766, "mtld": 10.08}
    assert {name: values[name] for name in worked} == pytest.approx(worked, abs=1e-6)
    assert undefined(values) == {"hdd", "mattr", "msttr", "mtld_bidirectional"}


def test_worked_values_of_one_repeated_word():
    values = diversity(["a"] * 60)
    assert values["hdd"] == pytest.approx(1 / 42)
    assert values["mtld"] == pytest.approx(7.304348)
    assert values["mtld_wrap"] == values["mtld_bidirectional"] == 10


def test_worked_msttr():
    assert diversity(["a"] * 50 + distinct(50))["msttr"] == pytest.approx(0.51)


def test_empty_and_one_word():
    empty, one = measure("diversity", transcript=""), measure("diversity", transcript="Water.")
    assert empty["words"] == empty["types"] == 0
    assert undefined(empty) == empty.keys() - {"words", "types"}
    assert one["words"] == one["ttr"] == 1
    assert undefined(one) == one.keys() - {"words", "types", "ttr", "root_ttr"}


@pytest.mark.slow
def test_no_repeat_gives_nan_and_not_zero():
    assert undefined(diversity(distinct(50))) == {"mtld", "mtld_bidirectional"}
    assert "mtld_wrap" in undefined(diversity(distinct(5100)))


def ttr(words):
    return len(set(words)) / len(words)


def mean(values):
    values = list(values)
    return statistics.fmean(values) if values else math.nan


def factor_lengths(words, starts):
    for start in range(starts):
        lengths = range(10, len(words) - start + 1)
        yield from itertools.islice((n for n in lengths if ttr(words[start : start + n]) < 0.72), 1)


@given(st.integers(1, 150), st.integers(1, 200), st.randoms(use_true_random=True))
@pytest.mark.slow
def test_moving_measures_equal_their_definitions(count, vocabulary, random):
    words = random.choices(distinct(vocabulary), k=count)
    values = diversity(words)
    expected = {
        "mattr": mean(ttr(words[start : start + 50]) for start in range(count - 49)),
        "msttr": mean(ttr(words[50 * index : 50 * index + 50]) for index in range(count // 50)),
        "mtld_wrap": mean(factor_lengths(words + words, count)),
        "mtld_bidirectional": mean(mean(factor_lengths(way, count)) for way in (words, words[::-1])),
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected, nan_ok=True)


@given(st.lists(st.sampled_from(distinct(5)), min_size=4, max_size=9))
def test_hdd_is_the_mean_ttr_of_every_possible_sample(words):
    assert diversity(words, sample=4)["hdd"] == pytest.approx(
        mean(map(ttr, itertools.combinations(words, 4)))
    )


def test_a_long_text_is_measured_from_every_start():
    words = distinct(18) * 200 + ["a"] * 1000
    assert diversity(words)["mtld_wrap"] == pytest.approx(mean(factor_lengths(words + words, len(words))))
