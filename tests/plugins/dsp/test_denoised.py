import noisereduce
import numpy as np
import pytest

import featurekit
from featurekit_plugins.dsp.denoised import Denoised, noise_sample
from featurekit_plugins.speakers.energy_vad import EnergyVad
from sounds import RATE, audio_of, noise, silence, sine, voice
from support import STUDY, measure


def db(samples):
    return 10 * np.log10(np.mean(np.square(samples)))


@pytest.mark.parametrize(
    ("length", "deviations", "reduction"), [(None, 1.5, 1), (65_536, 1, 0.7), (65_537, 2, 1), (2048, 1.5, 1)]
)
def test_the_gate_is_noisereduces(length, deviations, reduction):
    speech = measure("audio", audio=STUDY / "s04.ogg", sample_rate=None).samples
    audio = audio_of((speech + noise(len(speech) / RATE, 0.005))[:length])
    expected = noisereduce.reduce_noise(
        audio.samples,
        RATE,
        stationary=True,
        y_noise=noise_sample(audio),
        n_std_thresh_stationary=deviations,
        prop_decrease=reduction,
        padding=4096,  # Whole hops, so that both cut the same frames.
    )
    ours = Denoised(threshold_sd=deviations, reduction=reduction).compute(audio).samples
    assert ours.dtype == np.float32
    assert db(ours - expected) < db(expected) - 60


@pytest.mark.parametrize(
    "lead", [silence(0), silence(40), np.tile(voice(150), 40)], ids=["", "zeros", "voice"]
)
def test_noise_is_learnt_wherever_it_is_and_falls_more_than_speech(lead):
    noisy = np.r_[lead, voice(150, 2) + noise(2, 0.002), noise(8, 0.002, seed=1)]
    change = [
        db(Denoised().compute(audio_of(noisy)).samples[part]) - db(noisy[part])
        for part in (slice(-10 * RATE, -8 * RATE), slice(-7 * RATE, None))
    ]
    assert change[0] > -12 and change[1] < change[0] - 15


def test_silence_and_a_short_clip_pass_unchanged():
    for samples in (silence(1), noise(0.01)):
        assert np.array_equal(Denoised().compute(audio_of(samples)).samples, samples)


BURSTS = np.r_[silence(1), voice(150), silence(0.2), voice(150), silence(2), voice(150), silence(0.5)]


@pytest.mark.parametrize("added", [0, 0.3, sine(20, 6.7, amplitude=0.2)], ids=["clean", "DC", "rumble"])
def test_energy_vad_finds_bursts_and_bridges_short_gaps(added):
    speech = measure("speech", audio=BURSTS + added, use={"speech": "energy_vad"})
    long_spans = speech.spans[speech.spans[:, 1] > 0.1]  # The rumble's abrupt start is a click.
    assert long_spans == pytest.approx(np.array([[1, 3.2], [5.2, 6.2]]), abs=0.02)


@pytest.mark.parametrize(("soft", "speech_s"), [(0.41, 5), (0.45, 10)])
def test_energy_vad_threshold_is_six_tenths_of_the_mean_rms(soft, speech_s):
    # The soft half is speech if soft > 0.6 × (1 + soft) / 2, that is, above 3/7.
    samples = np.r_[sine(1000, 5), soft * sine(1000, 5)]
    assert EnergyVad().compute(audio_of(samples)).speech_s == pytest.approx(speech_s, abs=0.02)


def test_the_recipe_gives_the_papers_14_acoustic_values():
    recording = featurekit.Recording("a", audio=STUDY / "s04.ogg")
    row = featurekit.extract(recording, "pause,tempo,mfcc,centroid,f0", recipe="gonzalez2021").features.iloc[
        0
    ]
    assert len(row) == 14 and row.notna().all()
    audio = featurekit.compute(recording, "audio")
    assert row["pause__speech_s"] + row["pause__pause_s"] == pytest.approx(audio.duration_s)
    assert row["f0__sd_hz"] == pytest.approx(featurekit.compute(recording, "f0")["sd_hz"])
    for name, column in [("tempo", "bpm"), ("centroid", "mean_hz")]:
        options = {"centroid.frames": "all", "spectrogram.inputs.audio": "denoised"}
        assert row[f"{name}__{column}"] == featurekit.compute(recording, name, options=options)[column]
