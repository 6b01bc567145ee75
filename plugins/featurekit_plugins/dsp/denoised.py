"""Noise reduction by a stationary spectral gate.

`gate` equals `noisereduce.reduce_noise(stationary=True)`, and is tested against it. Calling that would
import torch in every process, and take longer than all the measuring that follows.
"""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from featurekit import Array, Audio, Step
from featurekit_plugins.papers import GONZALEZ_2021

FFT_SIZE, HOP = 1024, 256
NOISE_PIECE, NOISE_SHARE = 2048, 0.1
_SMOOTH_HZ, _SMOOTH_S, _NOISE_RANGE_DB = 500, 0.05, 80
_TAPER = np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32)
_OVERLAPS, _BLOCK_HOPS = FFT_SIZE // HOP, 256


class Denoised(Step):
    """The audio with steady background noise turned down, by noisereduce's stationary spectral gate.

    At each frequency, the gate opens where the level exceeds the noise's mean by `threshold_sd` standard
    deviations (in dB), and that mask is smoothed over frequency and time. The paper does not say where
    its noise sample comes from. We take the quietest tenth of the 128 ms pieces in the chosen speaker's
    turns, wherever they lie, leaving out digital silence. Audio without one such piece is left as it is.

    The gate also weakens speech, and removes a steady tone or sustained vowel that fills the recording.
    To use it, name it as an input, as in `--set spectrogram.inputs.audio=denoised`.
    """

    reference: ClassVar[str] = f"{GONZALEZ_2021}, section 2.1; Sainburg, noisereduce 3"
    libraries: ClassVar[tuple[str, ...]] = ("scipy",)

    threshold_sd: float = 1.5
    """How many standard deviations above the mean noise level the gate opens."""
    reduction: float = Field(1.0, ge=0, le=1)
    """The share of the amplitude that a closed gate removes."""

    def compute(self, audio: Audio) -> Audio:
        noise = noise_sample(audio)
        if not len(noise):
            return audio
        threshold = noise_threshold(noise, deviations=self.threshold_sd)
        gated = gate(audio.samples, threshold, sample_rate=audio.sample_rate, reduction=self.reduction)
        return replace(audio, samples=gated)


def noise_sample(audio: Audio) -> Array:
    """The quietest pieces of the chosen speaker's turns, joined in their order."""
    pieces = [
        piece
        for turn in audio.cut(audio.turns)
        for piece in turn[: len(turn) // NOISE_PIECE * NOISE_PIECE].reshape(-1, NOISE_PIECE)
    ]
    powers = np.array([piece @ piece for piece in pieces])
    ranked = np.argsort(powers, kind="stable")[np.count_nonzero(powers == 0) :]
    quietest = np.sort(ranked[: math.ceil(NOISE_SHARE * len(ranked))])
    return np.array([pieces[index] for index in quietest]).ravel()


def noise_threshold(noise: Array, *, deviations: float) -> Array:
    """The magnitude at which the gate opens, for each frequency."""
    db = 20 * np.log10(np.abs(_spectra(np.pad(noise, FFT_SIZE // 2))) + np.finfo(np.float32).tiny)
    db = np.maximum(db, db.max(axis=0) - _NOISE_RANGE_DB)
    threshold: Array = 10 ** ((db.mean(axis=0) + deviations * db.std(axis=0)) / 20)
    return threshold


def gate(samples: Array, threshold: Array, *, sample_rate: int, reduction: float) -> Array:
    """Works in blocks that fit the processor's cache, each with the frames around it that reach into it."""
    from scipy.fft import irfft

    bins, frames = int(_SMOOTH_HZ / (sample_rate / (FFT_SIZE / 2))), int(_SMOOTH_S * sample_rate / HOP)
    margin = (frames + _OVERLAPS - 1) * HOP
    padded = np.pad(samples, (margin, margin + -len(samples) % HOP))
    scale = ((bins + 1) * (frames + 1)) ** 2
    closed = (1 - reduction) / scale * _smooth(np.ones((2 * frames + 1, len(threshold))), bins, frames)
    synthesis = _TAPER / (_TAPER @ _TAPER / HOP)
    gated = np.zeros((math.ceil(len(samples) / HOP), HOP), dtype=np.float32)
    for start in range(0, len(gated), _BLOCK_HOPS):
        block = gated[start : start + _BLOCK_HOPS]
        spectra = _spectra(padded[start * HOP : (start + len(block)) * HOP + 2 * margin])
        is_open = _smooth(np.abs(spectra) > threshold, bins, frames)
        gains = is_open * np.float32(reduction / scale) + closed.astype(np.float32)
        pieces = irfft(spectra[frames : len(spectra) - frames] * gains) * synthesis
        for part in range(_OVERLAPS):
            block += pieces[_OVERLAPS - 1 - part :][: len(block), part * HOP : (part + 1) * HOP]
    return gated.ravel()[: len(samples)]


def _spectra(samples: Array) -> Array:
    from scipy.fft import rfft

    spectra: Array = rfft(sliding_window_view(samples, FFT_SIZE)[::HOP] * _TAPER)
    return spectra


def _smooth(mask: Array, bins: int, frames: int) -> Array:
    """Sums under a triangle that reaches this far each way. The outer `frames` rows are used up."""
    counts = np.pad(mask, ((0, 0), (bins, bins))).astype(np.uint16)
    # Two running sums make a triangle.
    for _ in range(2):
        counts = _running_sum(_running_sum(counts, frames + 1).T, bins + 1).T
    return counts


def _running_sum(values: Array, width: int) -> Array:
    total = values[width - 1 :].copy(order="K")
    for shift in range(width - 1):
        total += values[shift : shift + len(total)]
    return total
