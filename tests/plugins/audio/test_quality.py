import numpy as np
import pytest
import soundfile
import soxr

import featurekit
from sounds import RATE, noise, read, silence, sine
from support import measure


def test_levels_are_the_files_own():
    samples = np.r_[sine(1000, 2), silence(2)] + noise(4, 0.001)
    values = measure("quality", audio=np.r_[silence(1), samples])
    assert values["level_dbfs"] == pytest.approx(20 * np.log10(0.1 / 2**0.5), abs=0.05)
    assert values["noise_floor_dbfs"] == pytest.approx(-60, abs=0.7)
    assert values["snr_db"] == pytest.approx(37, abs=0.7)
    assert values["digital_silence_ratio"] == pytest.approx(0.2)
    assert (values["duration_s"], values["sample_rate_hz"], values["clipped_ratio"]) == (5, RATE, 0)


def test_clipping():
    # A sine of twice full scale is beyond it for two thirds of the time.
    clipped = sine(101, amplitude=2).clip(-1, 1)
    assert measure("quality", audio=clipped)["clipped_ratio"] == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize("narrowest", [8000, 11_025, 44_100])
def test_bandwidth_shows_an_earlier_sample_rate(narrowest):
    samples = soxr.resample(soxr.resample(noise(2), RATE, narrowest), narrowest, 44_100)
    values = measure("quality", audio=samples, sample_rate=44_100)
    assert values["sample_rate_hz"] == 44_100
    assert values["bandwidth_hz"] == pytest.approx(min(narrowest / 2, 8000), rel=0.03)


def test_groups_that_differ_in_noise_or_sample_rate_are_separable(data, tmp_path):
    for path in sorted((data / "speech_librispeech").glob("*.flac"))[::5]:
        samples = read(path)
        telephone = soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE)
        noisy = samples + noise(len(samples) / RATE, samples.std() / 4)
        for kind, version in {"clean": samples, "noisy": noisy, "telephone": telephone}.items():
            soundfile.write(tmp_path / f"{kind}_{path.stem}.wav", version, RATE)
    table = featurekit.extract(tmp_path, "quality").features
    snr, bandwidth = table["quality__snr_db"], table["quality__bandwidth_hz"]
    assert snr.filter(like="noisy").max() < snr.filter(like="clean").min()
    assert bandwidth.filter(like="telephone").max() < bandwidth.filter(like="clean").min()
