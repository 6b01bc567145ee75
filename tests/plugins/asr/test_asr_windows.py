import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurekit import Audio, spans
from featurekit_plugins.asr.windows import WINDOW_S, pack

RATE = 1000


def noise(seconds):
    samples = np.random.default_rng(0).normal(size=round(seconds * RATE))
    return Audio(samples, RATE, np.array([[0, seconds]]))


@given(st.lists(st.tuples(st.integers(1, 8000), st.integers(50, 70_000)), max_size=12))
@pytest.mark.slow
def test_windows_hold_all_speech_once_and_in_order(stretches):
    speech = np.cumsum(stretches).reshape(-1, 2) / 1000
    audio = noise(speech.max(initial=0) + 0.1)
    windows = pack(audio, speech)
    pieces = [piece for window in windows for piece in window.pieces]
    assert np.array_equal(spans.merge([(one.start, one.end) for one in pieces]), speech)
    heard = np.ravel([(one.start - one.before, one.end + one.after) for one in pieces])
    assert (np.diff(heard) > -1e-9).all()
    for window in windows:
        assert window.length <= WINDOW_S + 1e-9
        for index, (piece, (start, end)) in enumerate(zip(window.pieces, window.speech, strict=True)):
            middle = (start + end) / 2
            assert window.piece_at(middle) == index
            assert window.recording_time(middle, index) == pytest.approx((piece.start + piece.end) / 2)
            assert speech[piece.span, 0] <= piece.start < piece.end <= speech[piece.span, 1]


def test_a_window_holds_the_recordings_own_samples():
    audio = noise(20)
    (window,) = pack(audio, np.array([[1.0, 2.0], [10.0, 12.0]]))
    assert np.array_equal(window.samples(), np.r_[audio.samples[800:2200], audio.samples[9800:12200]])


def test_windows_are_few_and_end_at_the_longest_pause():
    speech = np.array([[0, 9], [10, 19], [24, 32], [33, 42]], dtype=float)
    assert [[piece.span for piece in one.pieces] for one in pack(noise(42), speech)] == [[0, 1], [2, 3]]


def test_unbroken_speech_is_cut_where_it_is_quietest():
    audio = noise(40)
    audio.samples[21_000:21_120] = 0
    first, second = pack(audio, np.array([[0.0, 40.0]]))
    assert 21 < first.pieces[-1].end == second.pieces[0].start < 21.12
