"""The level of a recording, measured so that pauses do not dilute it."""

from dataclasses import dataclass

import numpy as np

from featurekit import Array, Audio

# ITU-T P.56 counts as active whatever lies within 15.9 dB of the active level.
_MARGIN = 10 ** (-15.9 / 10)
_FRAME_S = 0.02
_TARGET_RMS = 10 ** (-26 / 20)
# Below this share of the peak, float32 holds only rounding error.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Sound(Audio):
    levelled_on: Array | None = None
    """The spans whose level is the standard one. None if the samples are as recorded."""


def standard_gain(audio: Audio, *, peak: float) -> float:
    """What brings the active level of the turns to −26 dBFS; 1 if they are silent."""
    level = active_rms(frame_powers(audio.cut(audio.turns), sample_rate=audio.sample_rate))
    return _TARGET_RMS / level if level > _ROUNDING * peak else 1.0


def frame_powers(pieces: list[Array], *, sample_rate: int) -> Array:
    """The mean square of each 20 ms frame about its own mean, so that a DC offset is not heard."""
    size = round(_FRAME_S * sample_rate)
    powers = [np.zeros(0)]
    for piece in pieces:
        frames = piece[: len(piece) // size * size].reshape(-1, size) if len(piece) >= size else piece[None]
        powers += [
            frames[at : at + 512].var(axis=1) for at in range(0, len(frames) if frames.size else 0, 512)
        ]
    return np.concatenate(powers)


def active_rms(powers: Array) -> float:
    """The RMS of the frames that lie within the margin of that same RMS; 0 for silence."""
    active = powers
    while len(active):
        louder = active[active >= active.mean() * _MARGIN]
        if len(louder) == len(active):
            return float(np.sqrt(active.mean()))
        active = louder
    return 0.0
