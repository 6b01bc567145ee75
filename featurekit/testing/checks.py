"""Each check takes a step under test, and raises AssertionError if it breaks one promise."""

import copy
import pickle
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import cloudpickle
import numpy as np

from featurekit.contract.column import Undefined
from featurekit.contract.problem import Problem
from featurekit.contract.step import Feature
from featurekit.engine.outcome import Outcome, decode, encode, flatten
from featurekit.testing.subject import Subject

_MODEL_TOLERANCE, _TOLERANCE = 1e-4, 1e-9
_LARGEST_PICKLE_BYTES = 1_000_000


def check_columns(subject: Subject) -> None:
    """The output matches the columns, which are described and do not depend on the data."""
    node = subject.node
    for result in subject.run(subject.ordinary):
        _require_valid(subject, result, "ordinary speech")
    if isinstance(node.step, Feature):
        _require(tuple(node.step.columns()) == node.columns, "columns() changed after compute() ran")
        for column in node.columns:
            _require(
                bool(column.unit and column.description), f"'{column.name}' needs a unit and a description"
            )


def check_repeatable(subject: Subject) -> None:
    """The same input gives the same result."""
    first, second = subject.run(subject.ordinary), subject.run(subject.ordinary)
    _require(_same(first, second, _TOLERANCE), "two runs on the same input differ; seed any randomness")


def check_batches(subject: Subject) -> None:
    """A recording's result does not depend on which others run with it, or before it."""
    items = (
        [*subject.ordinary, *subject.degenerate.values()]
        if subject.node.step.batch_size
        else subject.ordinary
    )
    alone = [subject.run([item])[0] for item in items]
    backward = subject.run(items[::-1])[::-1]
    forward = subject.run(items)
    tolerance = _MODEL_TOLERANCE if subject.node.step.batch_size else _TOLERANCE
    _require(
        _same([alone, alone], [backward, forward], tolerance), "results depend on the batch or its order"
    )


def check_pickles(subject: Subject) -> None:
    """The step can be sent to a worker, and a cached value comes back whole."""
    node, sample = subject.node, subject.ordinary[:1]
    (result,) = subject.run(sample)
    pickled = cloudpickle.dumps(node.step)
    _require(
        len(pickled) < _LARGEST_PICKLE_BYTES, "the step holds a large object; use featurekit.models.loader"
    )
    _require(
        _same([result], subject.run(sample, pickle.loads(pickled)), _TOLERANCE), "a pickled copy differs"
    )
    if node.step.cached and not node.is_feature:
        _require(
            _same(result, decode(node, encode(node, Outcome(result))).value, 0), "the cache alters its value"
        )


def check_inputs_unchanged(subject: Subject) -> None:
    """Other steps get the same inputs, so `compute` must not change them."""
    given = copy.deepcopy(subject.ordinary)
    subject.run_in_place(given)
    for before, after in zip(subject.ordinary, given, strict=True):
        for name in before:
            _require(
                _same(before[name], after[name], 0), f"compute() changed its input '{name}'; work on a copy"
            )


def check_degenerate_inputs(subject: Subject) -> None:
    """Silence, a tiny clip and empty text give NaN where a value is undefined, and never an error."""
    for case, arguments in subject.degenerate.items():
        try:
            (result,) = subject.run([arguments])
        except Exception as error:
            raise AssertionError(f"{error!r} on {case}; return NaN where a value is undefined") from error
        _require_valid(subject, result, case)


CHECKS = (
    check_columns,
    check_repeatable,
    check_batches,
    check_pickles,
    check_inputs_unchanged,
    check_degenerate_inputs,
)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _require_valid(subject: Subject, result: Any, case: str) -> None:
    _require(not isinstance(result, Problem), f"it failed on {case}: {result}")
    if subject.node.is_feature:
        try:
            flatten(subject.node.columns, result)
        except Problem as problem:
            raise AssertionError(f"on {case}, {problem}") from None
        numbers = [value for value in result.values() if not isinstance(value, Problem | Undefined)]
        _require(
            not any(np.isinf(value).any() for value in numbers), f"it gave infinity on {case}; return NaN"
        )


def _same(first: Any, second: Any, tolerance: float) -> bool:
    if isinstance(first, np.ndarray | np.number | float) and np.asarray(first).dtype.kind in "biufc":
        return np.shape(first) == np.shape(second) and np.allclose(
            first, second, 0, tolerance, equal_nan=True
        )
    if type(first) is not type(second):
        return False
    if is_dataclass(first):
        return all(
            _same(getattr(first, one.name), getattr(second, one.name), tolerance) for one in fields(first)
        )
    if isinstance(first, Mapping):
        return first.keys() == second.keys() and all(
            _same(first[key], second[key], tolerance) for key in first
        )
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(
            _same(*pair, tolerance) for pair in zip(first, second, strict=True)
        )
    if isinstance(first, Exception):
        return bool(first.args == second.args)
    if type(first).__eq__ is vars(object)["__eq__"] and hasattr(first, "__dict__"):
        return _same(vars(first), vars(second), tolerance)
    return bool(np.all(first == second))
