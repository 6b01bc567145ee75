"""What a feature says about its columns."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Column:
    """One column of a feature or, with `size`, a numbered vector of them.

    `Column("v", "1", "…", size=300)` gives `v000` to `v299`, and `compute` returns an array under "v".
    A vector whose name ends in an underscore is a feature set of its own in `featurekit evaluate`.
    """

    name: str
    unit: str
    description: str
    size: int | None = None

    def names(self) -> list[str]:
        if self.size is None:
            return [self.name]
        digits = max(3, len(str(self.size - 1)))
        return [f"{self.name}{index:0{digits}}" for index in range(self.size)]


@dataclass(frozen=True)
class Undefined:
    """A column's value when it is NaN for a reason that the user should hear. Not a failure."""

    reason: str


class ColumnInfo(NamedTuple):
    """A column of the matrix, as the sidecar describes it."""

    name: str
    unit: str
    description: str
    set: str
    plugin: str
    modality: str
    """One of "acoustic", "linguistic" and "mixed"; empty where no sidecar tells."""
