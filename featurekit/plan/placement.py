"""The columns of the matrix: their names, and which of a feature's values each one holds."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from featurekit.contract.column import Column
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.contract.step import Feature

FEATURE_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_COLUMN_NAME = re.compile(r"[a-z0-9]+(_[a-z0-9]+)*_?")


class Member(NamedTuple):
    """One number of a feature: a plain column, or one of a vector's."""

    part: str
    place: int
    """In the flat row of that part."""
    column: Column
    name: str


def declared(name: str, feature: Feature) -> tuple[Column, ...]:
    try:
        columns = tuple(feature.columns())
    except NotImplementedError as error:
        raise FeaturekitError(f"{error}.") from error
    if not columns or not all(isinstance(column, Column) for column in columns):
        raise FeaturekitError(f"columns() of '{name}' must return a list of one or more featurekit.Column.")
    for column in columns:
        if not _COLUMN_NAME.fullmatch(column.name):
            raise FeaturekitError(
                f"'{name}' has a column called '{column.name}': use a-z, 0-9 and single underscores."
            )
    return columns


def chosen(name: str, parts: dict[str, tuple[Column, ...]], wanted: list[str] | None) -> list[Member]:
    """A feature's columns in the matrix: all, or those `wanted`, in that order."""
    if not FEATURE_NAME.fullmatch(name):
        raise FeaturekitError(f"'{name}' cannot start a column name: use a-z, 0-9 and single underscores.")
    offered = []
    for part, columns in parts.items():
        members = [(column, member) for column in columns for member in column.names()]
        offered += [Member(part, place, *member) for place, member in enumerate(members)]
    refuse_repeats((one.name for one in offered), f"'{name}' has two columns called '{{}}'.")
    if wanted is None:
        return offered
    known = {one.column.name for one in offered}
    for missing in set(wanted or [""]) - known - {one.name for one in offered}:
        raise unknown(f"column of '{name}' called", missing, known)
    order = {column: rank for rank, column in enumerate(wanted)}
    kept = [one for one in offered if one.name in order or one.column.name in order]
    return sorted(kept, key=lambda one: order.get(one.name, order.get(one.column.name, 0)))


def refuse_repeats(names: Iterable[str], message: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise FeaturekitError(message.format(name))
