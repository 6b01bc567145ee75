"""The plugin contract, as checks that run."""

from collections.abc import Sequence
from typing import Unpack

from featurekit.contract.recording import Recording
from featurekit.plan.config import Choices, Plugin
from featurekit.testing.checks import CHECKS
from featurekit.testing.subject import subjects

__all__ = ["CHECKS", "check_plugin"]


def check_plugin(
    plugin: Plugin, *, recordings: Sequence[Recording] | None = None, **choices: Unpack[Choices]
) -> None:
    """Run every check on a step, given as a name, a class or an instance. For use in a test.

    The step runs on two short synthetic recordings with timed transcripts, or on `recordings`. `options`
    and `use` configure the steps that it needs, as in `featurekit.extract`. An AssertionError names each
    check that failed, and why.
    """
    __tracebackhide__ = True
    faults: dict[str, Exception] = {}
    for subject in subjects(plugin, recordings, choices):
        for check in CHECKS:
            try:
                check(subject)
            except Exception as error:
                faults.setdefault(check.__name__, error)
    if faults:
        lines = [
            f"{name}: {error if isinstance(error, AssertionError) else repr(error)}"
            for name, error in faults.items()
        ]
        raise AssertionError("\n".join(["The plugin breaks the contract.", *lines])) from next(
            iter(faults.values())
        )
