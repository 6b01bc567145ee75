"""What is to be predicted."""

import re
from dataclasses import dataclass
from typing import Literal

from featurekit.analysis.label_columns import Cells, folded, number
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.records.base import Array

Task = Literal["classification", "regression"]

_WELL = re.compile(
    r"(cc|cn|hc|nc|ctrl?|controls?|healthy|normal|typical|neg(ative)?|false|none|stable|fluent|-)"
    r"|(healthy|no|non|not)([ _-].*)?|non\w+"
)
_UNWELL = re.compile(r"mci|pd|patients?|cases?|.*\+(ve)?|.*(decline|impair|aphasi).*")
_DEMENTIA = re.compile(r"ad|cd|.*(dement|alzheimer|(probable|possible) ?ad).*")


@dataclass(frozen=True)
class Target:
    name: str
    values: Array
    """Numbers, or places in `labels`. Meaningless where not `known`."""
    known: Array
    labels: list[str]
    """Empty for regression."""
    positive: int | None = None

    @property
    def task(self) -> Task:
        return "classification" if self.labels else "regression"


def read_target(cells: Cells, task: str | None, positive: object, notices: list[str]) -> Target:
    if task not in (None, "classification", "regression"):
        raise unknown("task", str(task), ["classification", "regression"])
    labels, codes = cells.categories()
    if len(labels) < 2:
        found = f"is '{labels[0]}' in every labelled row" if labels else "is empty in every row"
        raise FeaturekitError(
            f"The target '{cells.name}' {found}, so there is nothing to predict. Check the labels, or choose "
            "another --target."
        )
    numbers = None if task == "classification" else cells.numbers()
    if task == "regression" and numbers is None:
        raise FeaturekitError(f"Regression needs numbers, and '{cells.name}' holds text. Leave out --task.")
    if numbers is None or (task is None and len(labels) == 2):
        if len({str(cell) for cell, code in zip(cells.raw, codes, strict=True) if code >= 0}) > len(labels):
            notices.append(f"Labels in '{cells.name}' that differ only in case or spacing count as one.")
        return Target(cells.name, codes, codes >= 0, labels, _positive(labels, positive))
    if positive is not None:
        raise FeaturekitError(
            f"--positive names a class, but '{cells.name}' is numeric and taken as regression. If its "
            "numbers stand for classes, add --task classification."
        )
    if task is None and len(labels) <= 5:
        notices.append(
            f"'{cells.name}' has only {len(labels)} different numbers. If they stand for classes, add "
            "--task classification."
        )
    return Target(cells.name, numbers, codes >= 0, [])


def _positive(labels: list[str], asked: object) -> int | None:
    keys = [folded(label) for label in labels]
    if asked is not None:
        wanted = folded(str(asked))
        for place, key in enumerate(keys):
            if key == wanted or number(key) == number(wanted):
                return place
        raise unknown("class", str(asked), labels)
    if len(labels) > 2:
        return None
    # Sorting alone would make "cn" the positive class of ad/cn.
    levels = ((_WELL, -1), (_DEMENTIA, 2), (_UNWELL, 1))
    illness = [next((level for words, level in levels if words.fullmatch(key)), 0) for key in keys]
    return 0 if illness[0] > illness[1] else 1
