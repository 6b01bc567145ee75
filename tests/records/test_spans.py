import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from featurekit import spans

PAIRS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=8)


def seconds(pairs):
    return {second for start, end in pairs for second in range(int(start), int(end))}


@given(PAIRS, PAIRS)
def test_span_arithmetic_agrees_with_sets(first, second):
    a, b = spans.merge(first), spans.merge(second)
    assert seconds(a) == seconds(first)
    assert (np.diff(a.ravel()) > 0).all()
    assert seconds(spans.intersect(a, b)) == seconds(first) & seconds(second)
    assert seconds(spans.subtract(a, b)) == seconds(first) - seconds(second)
    assert set(np.flatnonzero(spans.contains(a, np.arange(31)))) == seconds(first)


def test_a_gap_of_exactly_the_bridge_stays_whatever_the_rounding():
    assert len(spans.merge([(0, 0.1), (0.35, 1)], bridge_s=0.25)) == 2
    assert len(spans.merge([(0, 0.1), (0.349, 1)], bridge_s=0.25)) == 1


def test_runs_of_a_mask():
    assert spans.from_mask(np.array([1, 1, 0, 1], dtype=bool), hop_s=0.5).tolist() == [[0, 1], [1.5, 2]]
