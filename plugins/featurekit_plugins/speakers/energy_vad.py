"""Speech detection by energy."""

from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from featurekit import Array, Audio, Speech, Step, spans
from featurekit_plugins.dsp.spectrogram import HOP_S, WINDOW_S
from featurekit_plugins.papers import GONZALEZ_2021

HIGH_PASS_HZ, HIGH_PASS_ORDER = 80, 4


class EnergyVad(Step):
    """Where there is speech, by a threshold on energy. Use it with `--use speech=energy_vad`.

    After a fourth-order Butterworth high-pass at 80 Hz, a 25 ms frame, taken every 10 ms, is speech if its
    RMS exceeds `threshold` times the mean RMS of the frames in the chosen speaker's turns. That is our
    reading of the paper's "60% of the signal energy": 60% of the peak or of the total finds no speech.

    The rule cannot tell speech from other sound. It misses soft speech, and takes steady noise alone for
    speech throughout. The default `speech` step is more accurate.
    """

    reference: ClassVar[str] = f"{GONZALEZ_2021}, section 2.1"
    libraries: ClassVar[tuple[str, ...]] = ("scipy",)
    cached: ClassVar[bool] = True

    threshold: PositiveFloat = 0.6
    """The share of the mean frame RMS above which a frame is speech."""
    min_pause_s: NonNegativeFloat = 0.25
    """Shorter gaps count as speech."""

    def compute(self, audio: Audio) -> Speech:
        rms = frame_rms(audio.samples, sample_rate=audio.sample_rate)
        own = rms[spans.contains(audio.turns, np.arange(len(rms)) * HOP_S + WINDOW_S / 2)]
        loud = rms > (self.threshold * own.mean() if len(own) else np.inf)
        # A frame stands for the 10 ms at its middle; the first and last also for the recording's ends.
        found = spans.from_mask(loud, hop_s=1)
        times = np.r_[0, np.arange(1, len(rms)) * HOP_S + (WINDOW_S - HOP_S) / 2, audio.duration_s]
        return Speech.from_spans(times[found], audio, min_pause_s=self.min_pause_s)


def frame_rms(samples: Array, *, sample_rate: int) -> Array:
    """The RMS of each whole frame after the high-pass. Frame `i` starts at `i * HOP_S`."""
    from scipy.signal import butter, sosfilt

    window = round(WINDOW_S * sample_rate)
    if len(samples) < window:
        return np.zeros(0)
    sections = butter(HIGH_PASS_ORDER, HIGH_PASS_HZ, "highpass", fs=sample_rate, output="sos")
    # Starting from zero, a DC offset does not make the filter ring.
    filtered = sosfilt(sections.astype(np.float32), samples - samples[0])
    frames = np.lib.stride_tricks.sliding_window_view(filtered, window)[:: round(HOP_S * sample_rate)]
    rms: Array = np.sqrt(np.vecdot(frames, frames) / window)
    return rms
