import math

import librosa
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import featurekit
from featurekit_plugins.audio.mfcc import moments
from featurekit_plugins.dsp.spectrogram import stft_magnitude
from support import STUDY, measure

FRAMING = {"n_fft": 512, "win_length": 400, "hop_length": 160}


def by_librosa(samples, keep):
    mel = librosa.feature.melspectrogram(y=samples, sr=16_000, n_mels=40, **FRAMING)
    coefficients = librosa.feature.mfcc(S=librosa.power_to_db(mel, amin=1e-6, top_db=None), n_mfcc=24)
    chosen = keep(np.arange(coefficients.shape[1]) * 0.01)
    slopes = librosa.feature.delta(coefficients, width=9)[:, chosen].astype(float)
    kept = coefficients[:, chosen].astype(float)
    means = kept.mean(axis=1)
    summary = [
        means.mean(),
        means.var(),
        stats.skew(means),
        stats.kurtosis(means),
        slopes.mean(),
        slopes.var(),
    ]
    return [*summary, *means, *kept.std(axis=1)]


def assert_equals_librosa(path):
    recording = featurekit.Recording("a", path)
    samples = featurekit.compute(recording, "audio").samples.copy()
    speech = featurekit.compute(recording, "speech").spans
    masks = {
        "all": lambda times: times >= 0,
        "speech": lambda times: ((times[:, None] >= speech[:, 0]) & (times[:, None] < speech[:, 1])).any(
            axis=1
        ),
    }
    for frames, keep in masks.items():
        ours = measure("mfcc", audio=path, options={"mfcc.frames": frames})
        np.testing.assert_allclose(list(ours.values()), by_librosa(samples, keep), rtol=1e-5, atol=1e-4)


@pytest.mark.slow
def test_it_equals_librosa():
    assert_equals_librosa(STUDY / "s02.ogg")


@pytest.mark.parametrize("file", ["speech_mfa/cold_corpus.wav", "speech_librispeech/367-130732-0009.flac"])
def test_it_equals_librosa_on_real_speech(data, file):
    assert_equals_librosa(data / file)


@pytest.mark.filterwarnings("ignore:n_fft")
@given(st.integers(1, 50_000))
@pytest.mark.slow
def test_the_spectrogram_equals_librosas_at_any_length(length):
    samples = np.random.default_rng(length).normal(size=length).astype(np.float32)
    expected = np.abs(librosa.stft(samples, **FRAMING)).T
    np.testing.assert_allclose(stft_magnitude(samples, window=400, hop=160), expected, atol=1e-4)


def test_worked_moments():
    assert moments(np.array([1.0, 2, 3, 10])) == pytest.approx((4, 12.5, 1.018234, -0.7696), abs=1e-6)


@pytest.mark.parametrize("frames", ["speech", "all"])
def test_silence_is_undefined(frames):
    values = measure("mfcc", audio=np.zeros(16_000), options={"mfcc.frames": frames})
    assert all(map(math.isnan, values.values()))


def test_a_clip_too_short_for_deltas_keeps_its_other_values():
    values = measure("mfcc", audio=np.random.default_rng(0).normal(size=320), options={"mfcc.frames": "all"})
    assert {name for name, value in values.items() if math.isnan(value)} == {"delta_mean", "delta_variance"}


def test_the_floor_hides_the_rounding_noise_of_a_quiet_16_bit_file():
    samples, rate = soundfile.read(STUDY / "s03.ogg")
    quiet = np.rint(samples * 10 ** (-30 / 20) * 32_768).astype(np.int16)
    original, copy = (measure("mfcc", audio=one, sample_rate=rate) for one in (samples, quiet))
    for name in ("mean", "variance", "delta_variance", "c01_mean"):
        assert copy[name] == pytest.approx(original[name], rel=0.01)
