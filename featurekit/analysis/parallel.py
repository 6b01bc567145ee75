"""Running folds on several cores, where that pays."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
Progress = Callable[[int, int], None]

_WORTH_A_POOL_S = 4


def run_all(
    work: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], jobs: int, progress: Progress | None = None
) -> list[Result]:
    """`work(*task)` for each task, in order. `jobs` is as in scikit-learn: -1 means every core."""
    results: list[Result] = []
    if progress:
        progress(0, len(tasks))
    for result in _results(work, tasks, joblib.effective_n_jobs(jobs)):
        results.append(result)
        if progress:
            progress(len(results), len(tasks))
    return results


def one_thread() -> Any:
    """Small solves are slower on several threads, and their sums would depend on how many there are."""
    return _controller().limit(limits=1)


@cache
def _controller() -> Any:
    return ThreadpoolController()


def _results(work: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], jobs: int) -> Iterator[Result]:
    started = time.thread_time()
    for done, task in enumerate(tasks):
        left = len(tasks) - done
        if jobs > 1 and done and left > 1 and (time.thread_time() - started) / done * left > _WORTH_A_POOL_S:
            pool = joblib.Parallel(min(jobs, left), return_as="generator")
            yield from pool(joblib.delayed(_run)(work, task) for task in tasks[done:])
            return
        yield _run(work, task)


def _run(work: Callable[..., Result], task: tuple[Any, ...]) -> Result:
    with one_thread():
        return work(*task)
