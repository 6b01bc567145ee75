"""From any number of state vectors to one, in bounded memory."""

import math
from collections.abc import Collection, Iterable
from tempfile import SpooledTemporaryFile
from typing import IO, Literal

import numpy as np

from featurekit import Array

Pooling = Literal["mean", "max", "median", "range"]
# States beyond this size wait in a nameless temporary file, and are read back this much at a time.
MEMORY_BYTES = 32_000_000


def pool(
    windows: Iterable[Array], poolings: Collection[Pooling], percentiles: tuple[float, float]
) -> dict[Pooling, Array]:
    """Statistics over all rows of one or more float32 windows, each of shape (rows, width)."""
    ranked = "median" in poolings or "range" in poolings
    rows: list[int] = []
    total, largest = np.zeros(1), np.full(1, -np.inf)
    with SpooledTemporaryFile(MEMORY_BYTES) as store:
        for states in windows:
            rows.append(len(states))
            total = total + states.sum(axis=0, dtype=np.float64)
            largest = np.maximum(largest, states.max(axis=0))
            if ranked:
                store.write(states.T.tobytes())
        pooled: dict[Pooling, Array] = {"mean": total / sum(rows), "max": largest}
        if ranked:
            low, median, high = _percentiles(store, rows, len(total), [percentiles[0], 50, percentiles[1]])
            pooled |= {"median": median, "range": high - low}
    # Sorting would hide a NaN at the far end of a dimension.
    return {pooling: np.where(np.isfinite(total), pooled[pooling], np.nan) for pooling in poolings}


def _percentiles(store: IO[bytes], rows: list[int], width: int, wanted: list[float]) -> Array:
    """As `numpy.percentile`, whose selection is several times slower than a sort. Shape (wanted, width)."""
    count, size = sum(rows), np.dtype(np.float32).itemsize
    ranks = np.array(wanted) / 100 * (count - 1)
    below, above = np.floor(ranks).astype(int), np.ceil(ranks).astype(int)
    found = []
    step = math.ceil(MEMORY_BYTES / (count * size))
    for first in range(0, width, step):
        block = np.empty((min(step, width - first), count), np.float32)
        at = 0
        for length in rows:
            store.seek((at * width + first * length) * size)
            stored = np.frombuffer(store.read(len(block) * length * size), np.float32)
            block[:, at : at + length] = stored.reshape(-1, length)
            at += length
        block.sort()
        found.append(block[:, below] * (1 - ranks % 1) + block[:, above] * (ranks % 1))
    return np.concatenate(found).T
