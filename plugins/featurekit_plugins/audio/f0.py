"""Statistics of the fundamental frequency."""

import math

import numpy as np

from featurekit import Audio, Column, Feature, Pitch
from featurekit_plugins.arithmetic import ratio, sample_sd
from featurekit_plugins.dsp.pitch import PitchSearch


class F0(PitchSearch, Feature):
    """How high the voice is, and how much it varies.

    Every 10 ms, the autocorrelation of a Hann window of three periods of `floor_hz` (50 ms) is divided by
    the window's own. Its peaks, placed by sinc interpolation, are the frame's candidates, beside an unvoiced
    one that gains strength in frames under 3% of the speaker's peak amplitude. The track is the best path
    through them, with Praat's standard settings: voicing threshold 0.45, octave cost 0.01, octave-jump cost
    0.35 and voicing-change cost 0.14. A knock or click does not count as the peak.

    Plain autocorrelation finds a false pitch in the ringing of whispers and fricatives. So a strict search
    counts a frame against voicing when its best peak lies above the range. Unless over a fifth of the voiced
    frames survive that, in runs of 50 ms, the recording has no voice and every frame is unvoiced. That can
    also befall a recording of nothing but creak.

    `adapt` searches the same candidates again, within a range set by the strict search's quartiles (of the
    frames less than two octaves above its median), and drops frames whose peak above that range is higher by
    0.1. That also drops real excursions, such as brief creak or falsetto. `adapt=false` follows Praat's
    "To Pitch (ac)", errors included.

    Statistics are over the voiced frames in the chosen speaker's turns. They need about 90 ms of voice, and
    standard deviations are sample ones. `voiced_ratio` counts pauses as unvoiced, and needs one window.
    No speech detector is involved, so loud hum or music within a turn is measured too: check with
    `featurekit inspect`. To summarise another tracker's `Pitch`, use `--set f0.inputs.pitch=NAME`.
    """

    def columns(self) -> list[Column]:
        return [
            Column("mean_hz", "Hz", "Mean fundamental frequency"),
            Column("sd_hz", "Hz", "Its standard deviation"),
            Column("median_hz", "Hz", "Its median"),
            Column("p05_hz", "Hz", "Its 5th percentile"),
            Column("p95_hz", "Hz", "Its 95th percentile"),
            Column("sd_semitones", "semitones", "Standard deviation of 12 × log2 of the frequency"),
            Column("voiced_ratio", "1", "Voiced frames over all frames in the speaker's turns"),
        ]

    def compute(self, audio: Audio, pitch: Pitch | None = None) -> dict[str, float]:
        track = (pitch or self.track(audio, adapt=self.adapt)).hz
        hz = track[~np.isnan(track)]
        low, median, high = np.percentile(hz, [5, 50, 95]) if len(hz) else [math.nan] * 3
        return {
            "mean_hz": ratio(hz.sum(), len(hz)),
            "sd_hz": sample_sd(hz),
            "median_hz": median,
            "p05_hz": low,
            "p95_hz": high,
            "sd_semitones": 12 * sample_sd(np.log2(hz)),
            "voiced_ratio": ratio(len(hz), len(track)),
        }
