"""A matrix, checked and sorted into rows that train, rows that test and rows that cannot be used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featurekit.analysis.label_columns import Cells, folded
from featurekit.analysis.subjects import read_split, subject_cells, subject_codes
from featurekit.analysis.target import Target, read_target
from featurekit.contract.column import ColumnInfo
from featurekit.contract.problem import FeaturekitError
from featurekit.matrix.result import Matrix
from featurekit.records.base import Array
from featurekit.support.phrases import count, some


@dataclass(frozen=True)
class Study:
    ids: list[str]
    target: Target
    group: Cells
    subjects: Array
    columns: list[ColumnInfo]
    """The features that some candidate uses, then the covariates."""
    values: Array
    sets: dict[str, Array | slice]
    usable: Array
    """Rows with at least one feature value."""
    train: Array
    """Usable, labelled rows: all of them, unless there is a split."""
    test: Array | None
    """With a split, its usable and labelled test rows."""

    def count_subjects(self, rows: Array) -> int:
        return len(np.unique(self.subjects[rows]))


@dataclass(frozen=True)
class Roles:
    """The metadata columns that the user named."""

    target: str
    group: str | None
    split: str | None
    covariates: Sequence[str]


def read_label(
    matrix: Matrix, roles: Roles, task: str | None, positive: object, notices: list[str]
) -> Target:
    if not matrix.table.names:
        raise FeaturekitError(
            "The matrix has no feature columns. Their names contain __, as in pause__count."
        )
    return read_target(Cells.of(matrix.table, roles.target, "target"), task, positive, notices)


def build_study(
    matrix: Matrix, roles: Roles, target: Target, sets: dict[str, Array], notices: list[str]
) -> Study:
    table, group = matrix.table, subject_cells(matrix, roles.group)
    split = Cells.of(table, roles.split, "split") if roles.split else None
    covariates = [Cells.of(table, name, "covariate") for name in dict.fromkeys(roles.covariates)]
    _check_distinct(target, group, split, covariates)

    if not split and "test" in map(folded, table.metadata.get("split", [])):
        notices.append("Rows marked test are cross-validated with the rest. --split split holds them out.")

    used = np.unique(np.concatenate(list(sets.values())))
    values = np.ascontiguousarray(table.values[:, used], dtype=float)
    values[np.isinf(values)] = np.nan
    usable = ~np.isnan(values).all(axis=1)
    subjects = subject_codes(matrix, group, target.known & usable, notices)
    train, test = read_split(split, table.ids, subjects) if split else (np.ones(len(usable), bool), None)
    _note_rows(matrix, target, usable, train if test is None else train | test, notices)
    train, test = train & target.known & usable, None if test is None else test & target.known & usable
    columns = [matrix.column_info[index] for index in used]
    _check_columns(values[train], columns, notices)

    for cells in covariates:
        names, extra = _covariate(cells, target, notices)
        columns += [ColumnInfo(name, "", "Covariate", "covariates", "", "") for name in names]
        values = np.hstack([values, extra])
    added = np.arange(len(used), len(columns))
    places: dict[str, Array | slice] = {
        name: slice(None) if len(own) == len(used) else np.concatenate([np.searchsorted(used, own), added])
        for name, own in sets.items()
    }
    return Study(table.ids, target, group, subjects, columns, values, places, usable, train, test)


def check_size(study: Study, fewest: int) -> None:
    """Each class needs a subject to test, one to tune on and one to learn from."""
    target, where = study.target, "" if study.test is None else " in the training rows"
    for place, label in enumerate(target.labels):
        if (people := study.count_subjects(study.train & (target.values == place))) < fewest:
            raise FeaturekitError(
                f"The class '{label}' of '{target.name}' has {count(people, 'usable subject')}"
                f"{where}, and at least {fewest} are needed to train, tune and test on different people. "
                "Add subjects, merge it with another class, or empty its labels to leave it out."
            )
    if not target.labels:
        if (people := study.count_subjects(study.train)) < 2 * fewest:
            raise FeaturekitError(
                f"Regression needs at least {2 * fewest} labelled subjects{where}, and there are {people}."
            )
        if np.ptp(target.values[study.train]) == 0:
            raise FeaturekitError(f"'{target.name}' is constant{where}, so there is nothing to learn.")


def _check_distinct(target: Target, group: Cells, split: Cells | None, covariates: list[Cells]) -> None:
    taken = {target.name: "the target"}
    for role, cells in [
        ("the group", group),
        ("the split", split),
        *(("a covariate", c) for c in covariates),
    ]:
        if cells and taken.setdefault(cells.name, role) != role:
            raise FeaturekitError(f"'{cells.name}' is {taken[cells.name]}, so it cannot also be {role}.")
    for cells in covariates:
        if cells.name.casefold() in ("id", "subject"):
            raise FeaturekitError(f"'{cells.name}' names people, so it cannot be a covariate.")


def _note_rows(matrix: Matrix, target: Target, usable: Array, assigned: Array, notices: list[str]) -> None:
    ids = np.array(matrix.table.ids)
    for rows, remark in (
        (~usable, "Left out, since no feature has a value"),
        (usable & ~target.known, f"Predicted but not scored, since '{target.name}' is empty"),
        (usable & target.known & ~assigned, "Left out, since the split is empty"),
        (
            usable & np.isin(ids, matrix.failed),
            "Kept with imputed values, though part of the extraction failed",
        ),
    ):
        if rows.any():
            notices.append(f"{remark}: {some(ids[rows])}.")


def _check_columns(values: Array, columns: list[ColumnInfo], notices: list[str]) -> None:
    if not len(values):
        raise FeaturekitError(
            "No training row has both a label and a feature value. Check the labels, and the problems that "
            "the sidecar lists."
        )
    if not (np.fmax.reduce(values) > np.fmin.reduce(values)).any():
        raise FeaturekitError("No feature varies among the labelled rows. Extract other features.")
    if len(empty := np.flatnonzero(np.isnan(values).all(axis=0))):
        notices.append(
            f"Empty in every training row, and ignored: {some([columns[one].name for one in empty])}."
        )


def _covariate(cells: Cells, target: Target, notices: list[str]) -> tuple[list[str], Array]:
    labels, codes = cells.categories()
    both = target.known & (codes >= 0)
    if not both.any():
        raise FeaturekitError(f"The covariate '{cells.name}' is empty in every labelled row. Leave it out.")
    pairs = set(zip(codes[both], target.values[both], strict=True))
    if len(pairs) == len(set(codes[both])) and 2 * len(labels) < both.sum():
        notices.append(
            f"The covariate '{cells.name}' alone determines '{target.name}', so the score says nothing "
            "about speech."
        )
    numbers = cells.numbers()
    return cells.indicators() if numbers is None else ([cells.name], numbers[:, None])
