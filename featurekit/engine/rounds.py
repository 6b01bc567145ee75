"""Groups recordings by the conditional inputs that they need, which may show only as they are measured.

Every recording starts on a plan that withholds all such inputs. Where a step asks for one, the targets that
depend on it wait, and go into a later round whose plan has it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from featurekit.contract.recording import Recording
from featurekit.engine.job import Job, open_files
from featurekit.installed.hook_calls import Hooks
from featurekit.plan.graph import SOURCES, Graph, Need, Plan


def rounds(
    graph: Graph, jobs: list[Job], recordings: Sequence[Recording], hooks: Hooks
) -> Iterator[tuple[Plan, list[Job]]]:
    """Each plan with its jobs. The caller computes their missing targets before it takes the next."""
    waiting: dict[frozenset[Need], list[Job]] = {frozenset(): jobs}
    while waiting:
        needs = min(waiting, key=len)  # Needs only grow, so no group is met twice.
        plan, group = graph.plan(needs), waiting.pop(needs)
        open_files(group, recordings, plan.sources, hooks, graph.fingerprints)
        _foresee(plan, group)
        if ready := [job for job in group if job.needs == needs]:
            yield plan, ready
        for job in group:
            assert job.needs != needs or not job.deferred, "a step asked for an input that it already has"
            if job.needs != needs:
                job.missing, job.deferred = [*job.missing, *job.deferred], ()
                job.carried = {name: outcome for name, outcome in job.carried.items() if not outcome.need}
                waiting.setdefault(job.needs, []).append(job)


def _foresee(plan: Plan, jobs: list[Job]) -> None:
    """Conditions on raw inputs alone are decided at once, which spares a round."""
    for node in plan.nodes.values():
        raw = {parameter: link.node for parameter, link in node.inputs.items() if link.node in SOURCES}
        for parameter, link in node.withheld.items():
            for condition in (one for one in link.conditions if raw.keys() >= set(one.parameters)):
                for job in jobs:
                    values = {name: job.sources[raw[name]].value for name in condition.parameters}
                    with suppress(Exception):  # It is raised again, and reported, when the step runs.
                        if condition.holds(node.step, values):
                            job.needs |= {(node.name, parameter)}
