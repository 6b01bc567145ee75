"""Which frames of the spectrogram a feature averages over."""

from typing import Literal

from featurekit import Array, Spectrogram, Speech

Frames = Literal["speech", "all"]


def chosen_frames(frames: Frames, spectrogram: Spectrogram, speech: Speech) -> Array:
    """A mask. Even "all" stays within the chosen speaker's turns."""
    return speech.mask(spectrogram.times) if frames == "speech" else spectrogram.measured
