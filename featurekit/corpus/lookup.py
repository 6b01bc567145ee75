"""Which recordings a cell of a label table names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from featurekit.corpus.files import folded

WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")

Matches = list[list[int]]
"""For each row of a table, the recordings that it describes."""


class Index:
    """Finds recordings by a name as a person or a spreadsheet would write it."""

    def __init__(self, names: Iterable[tuple[int, str]], suffixes: Collection[str]) -> None:
        self.suffixes = suffixes
        self._exact: dict[str, dict[int, None]] = defaultdict(dict)
        self._loose: dict[str, dict[int, None]] = defaultdict(dict)
        self._by_number: dict[str, dict[int, str]] = defaultdict(dict)
        self._in_folder: dict[str, set[int]] = defaultdict(set)
        for index, name in names:
            self._exact[name][index] = None
            for folder in folded(name).split("/")[:-1]:
                self._in_folder[folder].add(index)
            for tail in _tails(folded(name)):
                self._loose[tail][index] = None
            if whole := WHOLE_NUMBER.fullmatch(stem := name.rpartition("/")[2]):
                self._by_number[whole[1]][index] = stem

    def find_each(self, cells: list[str]) -> Matches:
        found = {cell: self.find(cell) for cell in set(cells)}
        return [found[cell] for cell in cells]

    def find(self, cell: str) -> list[int]:
        if cell in self._exact:
            return list(self._exact[cell])
        name = folded(cell).replace("\\", "/")
        stem, dot, suffix = name.rpartition(".")
        for spelling in (name, stem) if dot + suffix in self.suffixes else (name,):
            for tail in _tails(spelling):
                if found := self._loose.get(tail):
                    # A path is not theirs if it fits none of several namesakes, or names another's folder.
                    folder = spelling.removesuffix(tail)[:-1].rpartition("/")[2]
                    fits = len(found) == 1 and found.keys() <= self._in_folder.get(folder, set(found))
                    return list(found) if tail == spelling or fits else []
        # Spreadsheets turn 007 into 7.
        whole = WHOLE_NUMBER.fullmatch(name)
        numbered = self._by_number.get(whole[1], {}) if whole else {}
        return list(numbered) if len(set(numbered.values())) == 1 else []


def _tails(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
