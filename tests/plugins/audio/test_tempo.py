from types import SimpleNamespace

import librosa
import numpy as np
import pytest

from featurekit_plugins.audio.tempo import Tempo, onset_strength, pulse
from featurekit_plugins.dsp.spectrogram import SharedSpectrogram
from sounds import RATE, audio_of, clicks, noise
from support import STUDY, measure


def test_120_clicks_a_minute():
    assert measure("tempo", audio=clicks(120))["bpm"] == pytest.approx(120, abs=3)


@pytest.mark.parametrize("hiss", [0, 1e-3])
def test_other_tempi(hiss):
    tempi = range(45, 300, 11)
    spectra = [SharedSpectrogram().compute(audio_of(clicks(bpm) + noise(30, hiss))) for bpm in tempi]
    assert [Tempo().compute(one)["bpm"] for one in spectra] == pytest.approx(list(tempi), abs=3)


@pytest.mark.parametrize("slow_bias", [0, 1 / 3])
def test_the_pulse_is_librosas(slow_bias):
    spectrogram = measure("spectrogram", audio=STUDY / "s03.ogg", sample_rate=None)
    onsets = librosa.onset.onset_strength(S=spectrogram.mel_db.T, center=False, aggregate=np.median)
    prior = SimpleNamespace(logpdf=lambda bpm: -slow_bias * np.log(np.maximum(bpm, 1)))
    expected = librosa.beat.plp(onset_envelope=onsets, sr=RATE, hop_length=160, prior=prior)
    assert onset_strength(spectrogram.mel_db) == pytest.approx(onsets, abs=1e-4)
    ours = pulse(onsets, hop_s=0.01, slow_bias=slow_bias)
    assert ours / ours.max() == pytest.approx(expected, abs=0.01)
    peaks = librosa.util.localmax(expected)[:-1].sum()
    assert Tempo(slow_bias=slow_bias).compute(spectrogram)["bpm"] == pytest.approx(6000 * peaks / len(onsets))
