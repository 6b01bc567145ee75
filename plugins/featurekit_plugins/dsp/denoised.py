"""Noise reduction by noisereduce's stationary spectral gate."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from featurekit import Array, Audio, Step
from featurekit_plugins.imports import import_without_torch
from featurekit_plugins.papers import GONZALEZ_2021

FFT_SIZE, HOP = 1024, 256
NOISE_PIECE, NOISE_SHARE = 2048, 0.1
# Whole hops, so that every block cuts the same frames. The margin holds a frame and the mask's smoothing.
_BLOCK, _MARGIN = 256 * HOP, 8 * HOP
# A closed gate leaves rounding error below this, whose spectrum `centroid` would measure as if it were sound.
_ROUNDING = 1e-15
_EPSILON = np.finfo(float).eps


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
    version: ClassVar[str] = "2"
    libraries: ClassVar[tuple[str, ...]] = ("noisereduce", "scipy")

    threshold_sd: float = 1.5
    """How many standard deviations above the mean noise level the gate opens."""
    reduction: float = Field(1.0, ge=0, le=1)
    """The share of the amplitude that a closed gate removes."""

    def compute(self, audio: Audio) -> Audio:
        noise = noise_sample(audio)
        if not len(noise):
            return audio
        gated = gate(
            audio.samples,
            noise,
            sample_rate=audio.sample_rate,
            deviations=self.threshold_sd,
            reduction=self.reduction,
        )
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


def gate(samples: Array, noise: Array, *, sample_rate: int, deviations: float, reduction: float) -> Array:
    """The class behind `noisereduce.reduce_noise(stationary=True)`, applied block by block.

    That function writes long audio to a temporary file and, given one block at a time, learns the noise
    again for each.
    """
    import scipy.signal  # noqa: F401 (its own import fails while torch is hidden)

    gating = import_without_torch("noisereduce").spectralgate.SpectralGateStationary(
        y=noise,
        sr=sample_rate,
        y_noise=None,
        clip_noise_stationary=False,
        n_std_thresh_stationary=deviations,
        prop_decrease=reduction,
        n_fft=FFT_SIZE,
        win_length=FFT_SIZE,
        hop_length=HOP,
        freq_mask_smooth_hz=500,
        time_mask_smooth_ms=50,
        padding=None,
        chunk_size=None,
        time_constant_s=None,
        tmp_folder=None,
        use_tqdm=False,
        n_jobs=1,
    )
    # noisereduce raises each frequency's levels to 80 dB under their peak, which holds the gate open through
    # the pauses of a clean recording. Scaled down to the epsilon that it adds to them, they span less.
    gating.noise_thresh = 20 * np.log10(_EPSILON * (10 ** (gating.noise_thresh / 20) + 1))
    gated = np.empty_like(samples)
    for start in range(0, len(samples), _BLOCK):
        stop = min(start + _BLOCK, len(samples))
        heard = samples[max(start - _MARGIN, 0) : stop + _MARGIN].astype(float)
        padded = np.pad(heard, (max(_MARGIN - start, 0), _MARGIN))
        block = gating.spectral_gating_stationary(_EPSILON * padded[None])[0] / _EPSILON
        block[np.abs(block) < _ROUNDING] = 0
        gated[start:stop] = block[_MARGIN:][: stop - start]
    return gated
