"""Feature sets, by name."""

from collections.abc import Sequence

import numpy as np

from featurekit.contract.column import ColumnInfo
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.installed import registry
from featurekit.records.base import Array

MODALITIES = ("acoustic", "linguistic")


def feature_sets(columns: Sequence[ColumnInfo], names: Sequence[str]) -> dict[str, Array]:
    """The column numbers of each named set. `each` stands for every set, and `a+b` joins two."""
    plugin = registry.conditions_plugin()
    members: dict[str, list[int]] = {}
    each: dict[str, None] = {}
    for index, column in enumerate(columns):
        homes = {column.set, column.name.partition("__")[0]}
        if column.plugin != plugin:
            homes |= {"all", column.modality} - {""}
            each[column.set] = None
        for home in homes:
            members.setdefault(home, []).append(index)

    def find(name: str) -> list[int]:
        if name in members:
            return members[name]
        if name in ("all", "each"):
            raise FeaturekitError(
                f"The matrix has only {plugin} columns, which describe the recording and not the speaker. "
                f"Extract other features, or use them on purpose with --sets {plugin}."
            )
        if name in MODALITIES:
            raise FeaturekitError(
                f"No column is known to be {name}: either none is, or the sidecar that tells is not beside "
                f"the matrix. Name the sets instead, as in --sets {'+'.join(list(each)[:2])}."
            )
        raise unknown("feature set", name, [*members, "each"])

    found: dict[str, Array] = {}
    for name in names:
        if name == "each" and each:
            # Only the set's own columns, even where a plugin of that name has vectors too.
            sets = np.array([column.set for column in columns])
            found |= {one: np.array(members[one])[sets[members[one]] == one] for one in each}
        else:
            found[name] = np.unique([index for part in name.split("+") for index in find(part.strip())])
    return found
