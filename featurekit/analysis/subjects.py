"""Who is who: the rows that must stay on one side of every split."""

import re
from collections.abc import Iterator

import numpy as np

from featurekit.analysis.label_columns import Cells, folded
from featurekit.contract.problem import FeaturekitError
from featurekit.matrix.result import Matrix
from featurekit.records.base import Array
from featurekit.support.phrases import some

_FRACTIONS_BEYOND_CHANCE = 5


def _people(cells: Cells) -> list[str]:
    """What two spellings of one subject share. A spreadsheet or pandas turns 002 into 2 or 2.0."""
    if cells.name == "id":
        return list(map(str, cells.raw))
    return [re.sub(r"^0*(\d+)(\.0)?$", r"\1", key) for key in cells.keys]


def subject_cells(matrix: Matrix, group: str | None) -> Cells:
    table = matrix.table
    has_subject = any(folded(name) == "subject" for name in table.metadata)
    if group is None and not has_subject:
        raise FeaturekitError(
            "The matrix has no 'subject' column, so it is unknown which recordings come from one person. A "
            "model tested on a person it was trained on recognises the person, and scores too well. Name the "
            "column with --group COLUMN or, if each person has one recording, say so with --group id."
        )
    cells = Cells.of(table, group or "subject", "group")
    if has_subject:
        first: dict[str, str] = {}
        for subject, key in zip(_people(Cells.of(table, "subject", "group")), _people(cells), strict=True):
            if subject and key and first.setdefault(subject, key) != key:
                raise FeaturekitError(
                    f"--group {cells.name} would train and test on the same subject, such as '{subject}'. "
                    "Leave out --group or, if the column 'subject' does not say who spoke, rename it."
                )
    return cells


def subject_codes(matrix: Matrix, cells: Cells, labelled: Array, notices: list[str]) -> Array:
    """A number per subject, or -1. Subjects who share a recording share a number."""
    keys, ids = _people(cells), matrix.table.ids
    if nameless := [ids[row] for row in np.flatnonzero(labelled) if not keys[row]]:
        raise FeaturekitError(
            f"'{cells.name}' is empty for {some(nameless)}. Fill it in for every recording."
        )
    spellings = dict(zip(keys, cells.keys, strict=True))
    if alike := [
        f"{own} = {spellings[key]}"
        for key, own in zip(keys, cells.keys, strict=True)
        if own != spellings[key]
    ]:
        notices.append(f"Equal numbers in '{cells.name}' count as one subject: {some(dict.fromkeys(alike))}.")
    places = {key: place for place, key in enumerate(sorted(set(keys) - {""}))}
    codes = np.array([places.get(key, -1) for key in keys])
    joined = []
    for first, second in _copies(matrix):
        if codes[first] != codes[second] and min(codes[first], codes[second]) >= 0:
            codes[codes == max(codes[first], codes[second])] = min(codes[first], codes[second])
            joined.append(f"{ids[first]} = {ids[second]}")
    if joined:
        notices.append(
            f"The same recording appears under different subjects ({some(joined)}). They count as one "
            "subject, so that no copy is tested on a model that saw the other. Remove the copies."
        )
    return codes


def _copies(matrix: Matrix) -> Iterator[tuple[int, int]]:
    """Equal files alone are no proof: rows may be parts of one file, or people reading one passage."""
    acoustic = np.array([column.modality == "acoustic" for column in matrix.column_info])
    seen: dict[tuple[object, ...], int] = {}
    for row, (id, values) in enumerate(zip(matrix.table.ids, matrix.table.values, strict=True)):
        facts, finite = matrix.provenance.get(id, {}), np.isfinite(values)
        audio, transcript = facts.get("audio_sha256"), facts.get("transcript_sha256")
        whole, marks = hash(np.where(finite, values, np.inf).tobytes()), []
        if audio and finite[acoustic].any():
            marks.append(("audio", audio, hash(np.where(finite, values, np.inf)[acoustic].tobytes())))
        if (audio or transcript) and values[finite].any():
            marks.append(("files", audio or transcript, whole))
        if np.count_nonzero(values[finite] % 1) >= _FRACTIONS_BEYOND_CHANCE:
            marks.append(("values", None, whole))
        for mark in marks:
            if seen.setdefault(mark, row) != row:
                yield seen[mark], row


def read_split(cells: Cells, ids: list[str], subjects: Array) -> tuple[Array, Array]:
    """Which rows are for training, and which for testing."""
    keys = np.array([key.removesuffix("ing") for key in cells.keys])
    if others := {
        repr(cell): None
        for cell, key in zip(cells.raw, keys, strict=True)
        if key not in ("train", "test", "")
    }:
        raise FeaturekitError(
            f"The split '{cells.name}' must say train or test, and it holds {some(others)}. "
            "Change those cells, or empty them to leave their rows out."
        )
    train, test = keys == "train", keys == "test"
    for side, rows in (("train", train), ("test", test)):
        if not rows.any():
            raise FeaturekitError(
                f"No row of '{cells.name}' says {side}. Leave out --split to cross-validate."
            )
    both = np.intersect1d(subjects[train], subjects[test])
    if len(both := both[both >= 0]):
        rows = [
            " and ".join(ids[np.argmax(side & (subjects == one))] for side in (train, test)) for one in both
        ]
        raise FeaturekitError(
            f"The same subject or recording is in both train and test: {'; '.join(rows[:3])}"
            f"{'; …' if len(rows) > 3 else ''}. That would inflate the score. Put each subject on one side."
        )
    return train, test
