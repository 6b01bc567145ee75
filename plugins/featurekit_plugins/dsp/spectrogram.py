"""The shared spectrogram.

It equals librosa's `stft` and `melspectrogram`, and is tested against them. Calling them would cost every
process 1.7 s of imports (and 20 s after an install), which is more than the work on a usual study.
"""

from functools import cache
from typing import ClassVar

import numpy as np

from featurekit import Array, Audio, Spectrogram, Step

WINDOW_S, HOP_S, FFT_SIZE, MEL_BANDS = 0.025, 0.010, 512, 40
# librosa's top_db would tie the floor to the file's loudest frame. This one is fixed.
FLOOR_DB = -100.0
_BLOCK_FRAMES = 256


class SharedSpectrogram(Step):
    """Short-time spectra: a 25 ms Hann window every 10 ms, FFT size 512, and 40 mel bands.

    Frames are centred, with zeros beyond the ends. Mel bands are Slaney's, from 0 to 8 kHz, and their
    power is in dB with a fixed floor of −100 dB.
    """

    libraries: ClassVar[tuple[str, ...]] = ("scipy",)

    def compute(self, audio: Audio) -> Spectrogram:
        rate = audio.sample_rate
        magnitude = stft_magnitude(audio.samples, window=round(WINDOW_S * rate), hop=round(HOP_S * rate))
        mel = np.empty((len(magnitude), MEL_BANDS), dtype=np.float32)
        for start in range(0, len(mel), _BLOCK_FRAMES):
            block = slice(start, start + _BLOCK_FRAMES)
            mel[block] = np.square(magnitude[block]) @ mel_filters(sample_rate=rate)
        mel_db = 10 * np.log10(np.maximum(mel, 10 ** (FLOOR_DB / 10), out=mel), out=mel)
        return Spectrogram(magnitude, mel_db, np.fft.rfftfreq(FFT_SIZE, 1 / rate), HOP_S, audio.turns)


def stft_magnitude(samples: Array, *, window: int, hop: int) -> Array:
    """Shape (1 + len(samples) // hop, FFT_SIZE // 2 + 1). Works in blocks that fit the processor's cache."""
    from scipy.fft import rfft

    taper = np.hanning(window + 1)[:-1].astype(np.float32)
    padded = np.pad(samples, (window // 2, window))
    frames = np.lib.stride_tricks.sliding_window_view(padded, window)[::hop][: 1 + len(samples) // hop]
    magnitude = np.empty((len(frames), FFT_SIZE // 2 + 1), dtype=np.float32)
    buffer = np.zeros((_BLOCK_FRAMES, FFT_SIZE), dtype=np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = frames[start : start + _BLOCK_FRAMES]
        np.multiply(block, taper, out=buffer[: len(block), :window])
        np.abs(rfft(buffer[: len(block)]), out=magnitude[start : start + len(block)])
    return magnitude


@cache
def mel_filters(*, sample_rate: int) -> Array:
    """Unit-area triangles on Slaney's scale (linear below 1 kHz, then logarithmic). Shape (bins, bands)."""
    knee_mel, log_step = 15, np.log(6.4) / 27
    mels = np.linspace(0, knee_mel + np.log(sample_rate / 2 / 1000) / log_step, MEL_BANDS + 2)
    edges = 1000 * np.where(mels < knee_mel, mels / knee_mel, np.exp(log_step * (mels - knee_mel)))
    bins = np.fft.rfftfreq(FFT_SIZE, 1 / sample_rate)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    filters = [np.interp(bins, corner, [0, 2 / (corner[2] - corner[0]), 0]) for corner in corners]
    return np.column_stack(filters).astype(np.float32)
