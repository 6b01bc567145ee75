"""Metadata columns as people type them: in any case, padded, and with NA for a gap."""

import math
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from featurekit.contract.hooks import Table
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.contract.recording import Cell
from featurekit.records.base import Array
from featurekit.support.phrases import some
from featurekit.tables.cells import NO_LABEL


def folded(cell: Cell) -> str:
    """What two spellings of one label share. Empty for a gap."""
    text = "" if cell is None else " ".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())
    return "" if text in NO_LABEL else text


def number(text: str) -> float:
    """NaN for anything but a finite number."""
    try:
        value = math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


@dataclass(frozen=True)
class Cells:
    name: str
    raw: list[Cell]

    @classmethod
    def of(cls, table: Table, name: str, role: str) -> "Cells":
        columns: dict[str, list[Cell]] = {"id": list(table.ids), **table.metadata}
        matches = [name] if name in columns else [one for one in columns if folded(one) == folded(name)]
        if len(matches) == 1:
            return cls(matches[0], columns[matches[0]])
        if name in table.names:
            raise FeaturekitError(
                f"'{name}' is a feature, so it cannot be the {role}. Name a metadata column."
            )
        hint = (
            "" if table.metadata else " The matrix has no labels: add them with `extract --metadata TABLE`."
        )
        raise FeaturekitError(f"{unknown(f'{role} column', name, columns)}{hint}")

    @property
    def keys(self) -> list[str]:
        return [folded(cell) for cell in self.raw]

    def numbers(self) -> Array | None:
        """NaN for gaps; None for a column of text. Refuses a column of numbers with some text in it."""
        keys = self.keys
        values = np.array([number(key) for key in keys])
        words = {repr(key): None for key, value in zip(keys, values, strict=True) if key and np.isnan(value)}
        if words and len(np.unique(values[~np.isnan(values)])) > max(2, len(words)):
            raise FeaturekitError(
                f"'{self.name}' holds numbers and also text ({some(words)}). "
                "Correct those cells, or empty them."
            )
        return None if words else values

    def categories(self) -> tuple[list[str], Array]:
        """The labels in order, each in its commonest spelling, and every row's place among them or -1."""
        spellings: dict[float | str, Counter[str]] = {}
        numeric = all(not key or not math.isnan(number(key)) for key in self.keys)
        keys = [number(key) if numeric and key else key for key in self.keys]
        for key, cell in zip(keys, self.raw, strict=True):
            if key != "":
                spelling = str(cell).strip()
                spellings.setdefault(key, Counter())[
                    spelling.removesuffix(".0") if numeric else spelling
                ] += 1
        places = {key: place for place, key in enumerate(sorted(spellings))}
        labels = [spellings[key].most_common(1)[0][0] for key in places]
        return labels, np.array([places.get(key, -1) for key in keys], dtype=int)

    def indicators(self) -> tuple[list[str], Array]:
        """One 0/1 column per label, NaN in a gap."""
        labels, codes = self.categories()
        columns = np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(len(labels)))
        return [f"{self.name} = {label}" for label in labels], columns
