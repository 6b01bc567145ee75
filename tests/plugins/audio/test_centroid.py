import librosa
import numpy as np
import pytest

from sounds import RATE, silence, sine
from support import STUDY, measure

ALL = {"centroid.frames": "all"}


@pytest.mark.parametrize(
    ("samples", "hz"),
    [
        (sine(1000, 5), 1000),
        (sine(1000, 5) + sine(3000, 5, amplitude=0.3), 2500),
        (np.r_[silence(5), sine(1000, 10)], 1000),
    ],
    ids=["one sine", "weighted by magnitude", "digital silence is left out"],
)
def test_sines(samples, hz):
    assert measure("centroid", audio=samples, options=ALL)["mean_hz"] == pytest.approx(hz, rel=0.005)


@pytest.mark.slow
def test_it_is_librosas_over_the_speech_frames():
    recording = {"audio": STUDY / "s04.ogg", "sample_rate": None}
    samples = measure("audio", **recording).samples
    frames = librosa.feature.spectral_centroid(y=samples, sr=RATE, n_fft=512, win_length=400, hop_length=160)[
        0
    ]
    spoken = frames[measure("speech", **recording).mask(np.arange(len(frames)) * 0.01) & (frames > 0)]
    assert len(spoken) < 0.9 * len(frames)
    expected = {"mean_hz": spoken.mean(), "sd_hz": spoken.std()}
    assert measure("centroid", **recording) == pytest.approx(expected, rel=1e-4)
