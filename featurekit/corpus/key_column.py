"""Which column of a label table holds the ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path

from featurekit import tables
from featurekit.contract.problem import FeaturekitError
from featurekit.contract.recording import Cell, Recording
from featurekit.corpus.files import listed
from featurekit.corpus.lookup import WHOLE_NUMBER, Index, Matches

_RECORDING_COLUMN = re.compile(r"id|recording.?(id)?|audio|transcript|path|.*(file.?(name)?|fname)")
# Not any name that ends in id: amyloid and site_id hold small numbers, which match a recording called 1.
_PERSON_COLUMN = re.compile(
    r"(subject|participant|patient|speaker|name|code).*"
    r"|(.*[ _.-])?([ps]|pt|subj?|subject|participant|patient|speaker|study|record|case|person)[ _.-]?id"
)
_PREFIX = re.compile(r"^\D+")


@dataclass(frozen=True)
class Key:
    """A column that the join might be made on."""

    column: str
    cells: list[str]
    matches: Matches
    by_subject: bool

    @cached_property
    def found(self) -> set[int]:
        return set().union(*dict(zip(self.cells, self.matches, strict=True)).values())

    @property
    def reach(self) -> int:
        return len(self.found)

    @property
    def counts_rows(self) -> bool:
        return any(all(cell == str(at) for at, cell in enumerate(self.cells, first)) for first in (0, 1))

    @property
    def is_sure(self) -> bool:
        """Whether its matches cannot be chance, as those of ages and scores with numeric ids are."""
        matched = list(compress(self.cells, self.matches))
        return bool(matched) and (_rank(self.column) > 1 or not all(map(WHOLE_NUMBER.fullmatch, matched)))

    @property
    def merit(self) -> tuple[int, ...]:
        return self.is_sure, not self.by_subject, min(2, _rank(self.column)), self.reach, _rank(self.column)

    def is_credible(self, recordings: int) -> bool:
        """Sure, or else free of repeats and leaving nothing over on one of the two sides."""
        filled, matched = list(filter(None, self.cells)), sum(map(bool, self.matches))
        is_complete = 0 < matched == len(filled) or self.reach == recordings
        return self.is_sure or (is_complete and len(set(filled)) == len(filled))

    def is_contested_by(self, rival: "Key") -> bool:
        """Whether another column gives rows to other recordings, and could as well be the right one."""
        if rival.by_subject != self.by_subject or 2 * rival.reach < self.reach:
            return False
        # A name that suggests ids settles it only if it is plain `id`, or if the rival may be chance.
        # Over row numbers, it takes both.
        doubts = (self.column != "id") + rival.is_sure + self.counts_rows
        is_serious = _rank(rival.column) >= _rank(self.column) or (
            doubts > 1 and rival.reach >= self.reach and not rival.counts_rows
        )
        pairs = zip(rival.matches, self.matches, strict=True)
        return is_serious and any(theirs and ours and theirs != ours for theirs, ours in pairs)


def choose_key(
    path: Path,
    table: tables.Columns,
    by_id: Index,
    recordings: Sequence[Recording],
    rows: Sequence[dict[str, Cell]],
) -> Key:
    subjects = Index(
        ((at, str(row["subject"])) for at, row in enumerate(rows) if row.get("subject") is not None),
        by_id.suffixes,
    )
    credible = [
        key
        for index in (by_id, subjects)
        for name, cells in table.cells.items()
        if (key := Key(name, cells, index.find_each(cells), index is subjects)).is_credible(len(rows))
    ]
    # Any numbers can match numeric ids by chance, so they never stand in for a better-named column.
    best_name = max(map(_rank, table.cells))
    keys = [key for key in credible if key.is_sure or _rank(key.column) == best_name]
    if not keys:
        raise FeaturekitError(
            f"No column of {listed([path])} ({listed(list(filter(None, table.cells)), 8)}) clearly matches "
            f"the recordings' ids ({listed([one.id for one in recordings], 3)}). Give them in a column named "
            "id or, if the table has a row for each subject, give --subject-pattern."
        )
    best = max(keys, key=lambda key: key.merit)
    index = subjects if best.by_subject else by_id
    if _rank(best.column) < 2 and index.find(best.column):
        raise FeaturekitError(f"{listed([path])} begins with data. Add a row of names, such as id,group.")
    if not best.is_sure:
        # Codes such as P1 may be what 1.wav is named after.
        for name, cells in table.cells.items():
            numbers = [_PREFIX.sub("", cell) for cell in cells]
            if (key := Key(name, numbers, index.find_each(numbers), best.by_subject)).is_credible(len(rows)):
                credible.append(key)
    for rival in credible:
        if best.is_contested_by(rival):
            raise FeaturekitError(
                f"In {listed([path])}, the columns '{best.column}' and '{rival.column}' both match the ids, "
                "in different ways. Name the right one id, and the other something else."
            )
    return best


def _rank(column: str) -> int:
    """How much a column's name suggests ids. A column with no name is often only row numbers."""
    if _RECORDING_COLUMN.fullmatch(column):
        return 3
    return 2 if _PERSON_COLUMN.fullmatch(column) else int(bool(column))
