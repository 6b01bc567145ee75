"""Dask distributed as the workers. They share a file system with the client."""

import importlib
import pkgutil
import platform
from concurrent.futures import Future
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle

from featurekit import models
from featurekit.cache.fingerprint import Fingerprints, importable
from featurekit.contract.problem import FeaturekitError
from featurekit.engine.chunk import Result, Stage, Task
from featurekit.engine.executors import run_here
from featurekit.installed.discovery import HOOKS_GROUP, STEPS_GROUP, entries
from featurekit.plan.graph import Plan

_WAIT_S = 600


class Cluster:
    def __init__(self, client: Any, plan: Plan, sample_input: Path | None) -> None:
        """`client` is a `distributed.Client`, or the address of a scheduler."""
        try:
            import distributed
        except ImportError as error:
            raise FeaturekitError(
                '--cluster needs the extra featurekit[cluster]. Run: pip install ".[cluster]" in your '
                "copy of featurekit, or pip install distributed"
            ) from error
        self._owned = isinstance(client, str)
        try:
            self._client = (
                distributed.Client(client, set_as_default=False, timeout=10) if self._owned else client
            )
        except (OSError, ValueError) as error:
            raise FeaturekitError(
                f"No Dask scheduler answers at {client}. Check the address, or run `dask scheduler`."
            ) from error
        self.deaths: tuple[type[BaseException], ...] = (distributed.KilledWorker,)
        self._needs = _needs(plan)
        self._expected = environment(*self._needs)
        try:
            self._check_workers(sample_input)
        except BaseException:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    @property
    def count(self) -> int:
        """Asked each time, because a batch system starts its workers one by one."""
        return max(1, sum(self._client.nthreads().values()))

    def _check_workers(self, sample_input: Path | None) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_S)
        except TimeoutError as error:
            raise FeaturekitError(
                "The Dask scheduler has no workers. Start some with `dask worker`."
            ) from error
        answers = self._client.run(_differences, self._needs, self._expected, sample_input, on_error="return")
        faults = [
            f"{worker} cannot run featurekit ({answer})"
            if isinstance(answer, Exception)
            else f"{worker} {answer}"
            for worker, answer in sorted(answers.items())
            if answer
        ]
        if faults:
            raise _refusal("; ".join(faults))

    def submit(self, stage: Stage, tasks: list[Task]) -> "Future[list[Result]]":
        future: Future[list[Result]] = self._executor.submit(_Call(self._needs, self._expected, stage, tasks))
        return future

    def recover(self) -> None:
        """Dask replaces its own workers."""

    def close(self) -> None:
        if hasattr(self, "_executor"):
            self._executor.shutdown(wait=False)
        if self._owned:
            self._client.close()


Needs = tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]
_accepted: set[str] = set()


class _Call:
    """A chunk as one opaque task, which the scheduler can pass on without having the plugins."""

    def __init__(self, needs: Needs, expected: dict[str, str], stage: Stage, tasks: list[Task]) -> None:
        self.needs, self.expected, self.chunk = needs, expected, cloudpickle.dumps((stage, [tasks]))

    def __call__(self) -> list[Result]:
        # A worker that joins during the run has missed the check at its start.
        if repr(self.expected) not in _accepted:
            if fault := _differences(self.needs, self.expected, None):
                raise _refusal(f"a worker on {platform.node()} {fault}")
            _accepted.add(repr(self.expected))
        return list(run_here(*cloudpickle.loads(self.chunk)))


def _needs(plan: Plan) -> Needs:
    steps = [node.step for node in plan.nodes.values()]
    # Classes from a script or a function body travel with the task, so workers need no copy.
    targets = {f"{kind.__module__}:{kind.__qualname__}" for kind in map(type, steps) if importable(kind)}
    libraries = {"featurekit", "numpy", *(library for step in steps for library in step.libraries)}
    files = {name for node in plan.nodes.values() for name in node.signature.revisions if _exists(name)}
    return tuple(sorted(targets)), tuple(sorted(libraries)), tuple(sorted(files))


def _exists(file: str) -> bool:
    return Path(file).expanduser().exists()


def environment(
    targets: tuple[str, ...], libraries: tuple[str, ...], files: tuple[str, ...]
) -> dict[str, str]:
    """Everything on a machine that could change the values."""
    importlib.invalidate_caches()
    found = {"Python": ".".join(platform.python_version_tuple()[:2])}
    # A relative path may name another file in a worker's own folder.
    found |= {file: models.revision(file) for file in files if _exists(file)}
    for library in libraries:
        installed = next(iter(metadata.distributions(name=library)), None)
        found[library] = installed.version if installed else "missing"
    for entry in [
        *entries(HOOKS_GROUP),
        *(entry for entry in entries(STEPS_GROUP) if entry.target in targets),
    ]:
        found[entry.distribution] = entry.version
    fingerprints = Fingerprints(portable=True)
    for target in targets:
        try:
            found[target] = "code " + fingerprints.of(pkgutil.resolve_name(target))[:12]
        except Exception:
            found[target] = "missing"
    return found


def _differences(needs: Needs, expected: dict[str, str], sample_input: Path | None) -> str:
    if sample_input and not sample_input.exists():
        return f"cannot see {sample_input}, so it does not share this file system"
    found = environment(*needs)
    different = [name for name in expected if found.get(name, "missing") != expected[name]]
    return ", ".join(
        f"has {name} {found.get(name, 'missing')} and not {expected[name]}" for name in different[:3]
    )


def _refusal(faults: str) -> FeaturekitError:
    return FeaturekitError(
        f"The cluster differs from this machine: {faults}. Install the same versions everywhere, "
        "give files by their full paths, and after editing a plugin restart the workers and this process."
    )
