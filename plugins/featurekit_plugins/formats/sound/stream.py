"""Sound as a series of blocks, so that a long file is never held whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from featurekit import Array, Problem

MAX_HOURS = 6
BLOCK_FRAMES = 1 << 16
_MOST_CHANNELS = 64


@dataclass(frozen=True)
class Stream:
    sample_rate: int
    channels: int
    codec: str
    blocks: Callable[[int], Iterator[Array]]
    """From the given frame on: floats with full scale at 1, shape (frames, channels)."""
    frames: int | None = None
    """How many there are, if that is known before decoding."""
    promised: int | None = None
    """How many the header says there are, if it can be trusted. A file with fewer is cut off."""
    ceiling: float = 0.999
    """A sample this large is clipped."""
    notices: tuple[str, ...] = ()


def too_long() -> Problem:
    return Problem(
        f"the audio is over the limit of {MAX_HOURS} hours. Split it, or give start and end in a manifest."
    )


def damaged() -> Problem:
    return Problem("it is damaged part of the way through. Copy or export it again.")


def as_float(samples: Array, bits: int | None = None) -> Array:
    """Integers scaled as a WAV file's are, with unsigned ones centred."""
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return samples.astype(np.float32, copy=False)
    half = 2.0 ** ((bits or 8 * samples.itemsize) - 1)
    scaled: Array = np.multiply(samples, np.float32(1 / half), dtype=np.float32)
    return scaled - 1 if samples.dtype.kind == "u" else scaled


def from_array(samples: Array, sample_rate: int) -> Stream:
    """Of two axes, the shorter is the channels."""
    frames = np.atleast_1d(samples.squeeze())
    frames = frames[:, None] if frames.ndim == 1 else frames.T if len(frames) < frames.shape[1] else frames
    if not samples.size:
        raise Problem("it holds no samples. Check how the array was made.")
    if frames.ndim > 2 or frames.shape[1] > _MOST_CHANNELS:
        raise Problem(f"its samples have the shape {samples.shape}. Give (frames,) or (frames, channels).")
    bits = None
    if samples.dtype.kind == "i" and samples.itemsize > 2:
        # NumPy makes int64 of any list, and arithmetic widens 16-bit samples without rescaling them.
        peak = max(int(samples.max()), -int(samples.min()))
        bits = next(bits for bits in (16, 32, 64) if peak <= 2 ** (bits - 1))

    def blocks(first: int) -> Iterator[Array]:
        for at in range(first, len(frames), BLOCK_FRAMES):
            yield as_float(frames[at : at + BLOCK_FRAMES], bits)

    ceiling = 127 / 128 if samples.itemsize == 1 else Stream.ceiling
    return Stream(sample_rate, frames.shape[1], samples.dtype.name, blocks, len(frames), ceiling=ceiling)
