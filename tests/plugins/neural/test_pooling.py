import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurekit_plugins.neural import pooling
from featurekit_plugins.neural.pooling import pool

ALL = ("mean", "max", "median", "range")


def test_worked_values():
    pooled = pool([np.float32([[1], [2]]), np.float32([[3], [10]])], ALL, (5, 95))
    assert [pooled[name][0] for name in ALL] == pytest.approx([4, 10, 2.5, 7.8])


@given(
    lengths=st.lists(st.integers(1, 30), min_size=1, max_size=6),
    width=st.integers(1, 9),
    memory=st.sampled_from([1, 100, 1000, 10**6]),
    low=st.floats(0, 49),
    high=st.floats(50, 100),
)
def test_equals_numpy_however_it_is_windowed_and_stored(lengths, width, memory, low, high):
    states = np.random.default_rng(lengths).normal(-3, 1, (sum(lengths), width)).astype(np.float32)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pooling, "MEMORY_BYTES", memory)
        pooled = pool(np.split(states, np.cumsum(lengths)[:-1]), ALL, (low, high))
    spread = np.percentile(states, high, axis=0) - np.percentile(states, low, axis=0)
    expected = [states.mean(axis=0), states.max(axis=0), np.median(states, axis=0), spread]
    np.testing.assert_allclose([pooled[name] for name in ALL], expected, atol=1e-5)


def test_a_nan_state_is_not_hidden_by_the_median():
    pooled = pool([np.float32([[1, 1], [2, 2], [np.nan, 3]])], ["median"], (5, 95))
    np.testing.assert_equal(pooled["median"], [np.nan, 2])


@pytest.mark.slow
def test_an_hour_of_states_is_never_in_memory_at_once():
    frames, width = 180_000, 768
    windows = (np.full((750, width), index, np.float32) for index in range(frames // 750))
    tracemalloc.start()
    try:
        pooled = pool(windows, ALL, (0, 100))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < frames * width * 4 / 5
    assert [set(pooled[name]) for name in ALL] == [{119.5}, {239}, {119.5}, {239}]
