"""The spectral centroid."""

import math
from typing import ClassVar

import numpy as np

from featurekit import Column, Feature, Spectrogram, Speech
from featurekit_plugins.dsp.frames import Frames, chosen_frames
from featurekit_plugins.papers import GONZALEZ_2021


class Centroid(Feature):
    """The spectrum's centre of mass, which is higher for brighter sounds.

    A frame's centroid is the mean frequency weighted by magnitude, as in `librosa.feature.spectral_centroid`.
    A frame of digital silence has none and is left out, where librosa would count it as 0 Hz. The mean and
    the population standard deviation need one chosen frame that holds sound.

    The paper's table says "first 24 spectral centroids", which would be the first 0.24 s. We take all.
    """

    reference: ClassVar[str] = f"{GONZALEZ_2021}, section 2.1"

    frames: Frames = "speech"
    """Average over the frames with speech, or over all."""

    def columns(self) -> list[Column]:
        return [
            Column("mean_hz", "Hz", "Mean spectral centroid"),
            Column("sd_hz", "Hz", "Its standard deviation over time"),
        ]

    def compute(self, spectrogram: Spectrogram, speech: Speech) -> dict[str, float]:
        frequencies = spectrogram.frequencies.astype(spectrogram.magnitude.dtype)
        mass = spectrogram.magnitude @ np.ones_like(frequencies)
        chosen = chosen_frames(self.frames, spectrogram, speech) & (mass > 0)
        if not chosen.any():
            return {"mean_hz": math.nan, "sd_hz": math.nan}
        centroids = np.divide((spectrogram.magnitude @ frequencies)[chosen], mass[chosen], dtype=np.float64)
        return {"mean_hz": centroids.mean(), "sd_hz": centroids.std()}
