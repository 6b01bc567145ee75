"""What a step gave for one recording, and its form in the cache."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from featurekit.contract.column import Column, Undefined
from featurekit.contract.problem import Problem
from featurekit.plan.graph import Need, Vertex
from featurekit.records.base import Array


@dataclass(frozen=True)
class Remark:
    """A failure or a notice, and where it arose."""

    step: str
    source: str
    """The input that it is about."""
    message: str
    traceback: str = ""


@dataclass(frozen=True, eq=False)
class Outcome:
    value: Any = None
    """A feature's is one flat array. With failures it is None, unless only some columns failed."""
    failures: tuple[Remark, ...] = ()
    notices: tuple[Remark, ...] = ()
    facts: dict[str, Any] = field(default_factory=dict)
    provisional: bool = False
    """Made despite an input that failed, and may succeed next time. Never cached."""
    need: Need | None = None
    """In place of a value: an input, withheld from the plan, that this recording turned out to need."""

    @property
    def is_stopped(self) -> bool:
        return bool(self.failures or self.need)


def encode(node: Vertex, outcome: Outcome) -> bytes:
    if outcome.need:
        return json.dumps(outcome.need).encode()
    notices = [[notice.step, notice.source, notice.message] for notice in outcome.notices]
    body: bytes = (
        outcome.value.tobytes() if node.is_feature else _adapter(node.returns).dump_json((outcome.value,))
    )
    return json.dumps([notices, outcome.facts]).encode() + b"\n" + body


def decode(node: Vertex, payload: bytes) -> Outcome:
    head, has_body, body = payload.partition(b"\n")
    if not has_body:
        return Outcome(need=tuple(json.loads(head)))
    notices, facts = json.loads(head)
    value = np.frombuffer(body) if node.is_feature else _adapter(node.returns).validate_json(body)[0]
    return Outcome(freeze(value), (), tuple(Remark(*notice) for notice in notices), facts)


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    # Inside a tuple, because a dataclass at the top would not take this configuration.
    return TypeAdapter(tuple[annotation], config=ConfigDict(ser_json_inf_nan="constants"))


def flatten(columns: tuple[Column, ...], result: Any) -> tuple[Array, list[Problem | Undefined]]:
    """A feature's result as one row, checked against its columns, and why single columns have no value."""
    if not isinstance(result, Mapping):
        raise Problem(f"compute() must return a dict of column values, not a {type(result).__name__}.")
    declared = {column.name for column in columns}
    if result.keys() != declared:
        missing, extra = sorted(declared - result.keys()), len(result.keys() - declared)
        raise Problem(f"compute() does not match columns(): missing {missing}, and {extra} not declared.")
    row, problems = np.full(sum(column.size or 1 for column in columns), np.nan), list[Problem | Undefined]()
    for column, place in _places(columns):
        value = result[column.name]
        if isinstance(value, Problem | Undefined):
            problems.append(value)
            continue
        # A masked array's undefined entries would otherwise read as numbers.
        numbers = np.asarray(value.astype(float).filled(np.nan) if hasattr(value, "filled") else value)
        if numbers.dtype.kind not in "biuf" or numbers.shape != (
            () if column.size is None else (column.size,)
        ):
            wanted = "a number" if column.size is None else f"{column.size} numbers"
            raise Problem(f"compute() must give {wanted} for '{column.name}' (NaN if undefined).")
        row[place] = numbers
    row[np.isinf(row)] = np.nan
    return row, problems


def as_input(node: Vertex, value: Any) -> Any:
    """A value as another step, or a caller, receives it."""
    if not node.is_feature:
        return value
    return {
        column.name: float(value[place][0]) if column.size is None else value[place]
        for column, place in _places(node.columns)
    }


def _places(columns: tuple[Column, ...]) -> Iterator[tuple[Column, slice]]:
    start = 0
    for column in columns:
        yield column, slice(start, start := start + (column.size or 1))


def freeze(value: Any) -> Any:
    """Make a value's arrays read-only, since every consumer gets the same ones."""
    members = [getattr(value, member.name) for member in fields(value)] if is_dataclass(value) else [value]
    for member in members:
        if isinstance(member, np.ndarray):
            member.flags.writeable = False
    return value
