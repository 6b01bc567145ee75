"""Running windows of tokens or samples through a network: in batches, on every core or on a GPU."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import TypeVar

from featurekit import Array, resources
from featurekit_plugins.neural.device import full_precision
from featurekit_plugins.neural.memory import halving

_T = TypeVar("_T")
_Batch = list[tuple[int, Array]]
"""Windows, each with the number of the item that it belongs to."""


@dataclass
class Batcher:
    forward: Callable[[list[Array]], list[Array]]
    """The states of each window, of shape (rows, width)."""
    limit: int
    """The most tokens or samples in a batch of several, padding included. Halved whenever memory runs out."""
    padding: float = 0.0
    """The share of a batch that may be padding. With 0, only windows of one length share a batch."""
    streams: int = 1
    """The most batches at a time. A core for each is faster than all cores on one after another."""
    one_core_each: bool = False
    """Leave spare cores idle, so that not even the rounding depends on how many there are."""

    def run(
        self, items: Iterable[Iterable[Array]], summarise: Callable[[Iterator[Array]], _T]
    ) -> dict[int, _T]:
        """`summarise` of the states of each item's windows, by item number. An item with none is left out."""
        windows = ((number, window) for number, item in enumerate(items) for window in item)
        with full_precision(), closing(self._states(self._batches(windows))) as states:
            return {
                number: summarise(rows for _, rows in group)
                for number, group in groupby(states, key=lambda pair: pair[0])
            }

    def _batches(self, windows: Iterable[tuple[int, Array]]) -> Iterator[_Batch]:
        batch: _Batch = []
        longest = real = 0
        for number, window in windows:
            longest, real = max(longest, len(window)), real + len(window)
            padded = longest * (len(batch) + 1)
            if batch and (padded > self.limit or padded - real > self.padding * padded):
                yield batch
                batch, longest, real = [], len(window), len(window)
            batch.append((number, window))
        if batch:
            yield batch

    def _states(self, batches: Iterator[_Batch]) -> Generator[tuple[int, Array], None, None]:
        """In order, and with only a few batches ahead of the reader."""
        import torch

        cores = resources().threads
        first = list(islice(batches, min(self.streams, cores)))
        if not first:
            return
        share = 1 if self.one_core_each else cores // len(first)
        streams = ThreadPoolExecutor(len(first), initializer=_use_cores, initargs=(share,))
        ahead: deque[Future[_Batch]] = deque()
        try:
            for batch in chain(first, batches):
                ahead.append(streams.submit(torch.inference_mode()(self._forward), batch))
                if len(ahead) > 2 * len(first):
                    yield from ahead.popleft().result()
            while ahead:
                yield from ahead.popleft().result()
        finally:
            streams.shutdown(cancel_futures=True)

    def _forward(self, batch: _Batch) -> _Batch:
        numbers, windows = [number for number, _ in batch], [window for _, window in batch]
        return list(zip(numbers, halving(self.forward, windows, self._lower_limit), strict=True))

    def _lower_limit(self, too_large: list[Array]) -> None:
        self.limit = min(self.limit, max(map(len, too_large)) * len(too_large) // 2)


def _use_cores(count: int) -> None:
    import torch

    # A thread's first use of torch resets its count to the global one, so that must come first.
    torch.get_num_threads()
    torch.set_num_threads(count)
