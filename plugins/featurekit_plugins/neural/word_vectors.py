"""Looking words up in a table of pretrained vectors, which is converted once and then memory-mapped."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from featurekit import Array, Feature, Token, Transcript, models
from featurekit_plugins.language.contractions import CLITIC, NEGATED_STEMS
from featurekit_plugins.language.refusals import require_language
from featurekit_plugins.neural.vector_files import layout_of, read_vectors

_CONTRACTION = re.compile(rf"(.+?)({CLITIC})")


class WordVectors:
    """Importing no model library and reading only the rows it needs, this opens in a millisecond."""

    def __init__(self, folder: Path) -> None:
        self._keys, self._rows, self._table = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in ("keys", "rows", "table")
        )
        self.width: int = self._table.shape[1]
        self.language = (folder / "language").read_text(encoding="utf-8")
        self.rows_of = lru_cache(maxsize=50_000)(self._rows_of)

    def mean(self, words: list[str], weight: Callable[[str], float] | None = None) -> Array | None:
        """The mean vector of the known words, or None if there is none."""
        rows, shares = [], []
        for word in words:
            for row in (parts := self.rows_of(word)):
                rows.append(row)
                shares.append((weight(word) if weight else 1) / len(parts))
        return np.array(shares) @ self._table[rows] / sum(shares) if rows else None

    def _rows_of(self, word: str) -> tuple[int, ...]:
        """The word's own row, or those of the parts of a contraction or compound."""
        if contraction := _CONTRACTION.fullmatch(word):
            stem = self._uncontracted(NEGATED_STEMS.get(word, contraction[1]))
            # A table that has the ending was trained on split text, where a whole "don't" is a rare slip.
            if stem and (ending := self._find(contraction[2])):
                return stem + ending
            return self._find(word) or (
                stem + self._find("not") if stem and contraction[2] == "n't" else stem
            )
        return self._uncontracted(word)

    def _uncontracted(self, word: str) -> tuple[int, ...]:
        parts = [self._find(part) for part in re.findall(r"[^-'_+]+", word)]
        return self._find(word) or (sum(parts, ()) if all(parts) else ())

    def _find(self, word: str) -> tuple[int, ...]:
        key = np.uint64(_key(word))
        place = self._keys.searchsorted(key)
        return (int(self._rows[place]),) if place < len(self._keys) and self._keys[place] == key else ()


class WordVectorFeature(Feature):
    """A feature that reads a table of word vectors."""

    vectors: str = "en_core_web_lg"
    """A word2vec, GloVe or fastText file, `google-news-300`, or the name or folder of a spaCy pipeline."""
    language: str = "en"
    """The language of a file of vectors, which cannot state it. A spaCy pipeline states its own."""

    def models(self) -> list[str]:
        return [self.vectors]

    def prepare(self) -> None:
        _converted(self.vectors)

    def width(self) -> int:
        return models.width(self.vectors) or layout_of(models.path(self.vectors)).width

    def table_for(self, transcript: Transcript) -> WordVectors:
        table, name = _open(self.vectors), type(self).__name__.lower()
        option = f"{name}.vectors=NAME (for a file, add --set {name}.language={transcript.language})"
        require_language(
            transcript, table.language or models.language(self.vectors) or self.language, option=option
        )
        return table


@models.loader
def _open(name: str) -> WordVectors:
    return WordVectors(_converted(name))


def _converted(name: str) -> Path:
    return models.converted(name, "vectors", _convert)


def _convert(source: Path, target: Path) -> None:
    rows, table = read_vectors(source)
    squared_norms = np.einsum("ij,ij->i", table, table)
    usable = (np.isfinite(squared_norms) & (squared_norms > 0)).tolist()
    index = dict(_by_rising_preference({word: row for word, row in rows.items() if usable[row]}))
    keys = np.fromiter(map(_key, index), np.uint64, len(index))
    order = keys.argsort()
    np.save(target / "keys.npy", keys[order])
    np.save(target / "rows.npy", np.fromiter(index.values(), np.int32, len(index))[order])
    np.save(target / "table.npy", table)
    (target / "language").write_text(layout_of(source).language or "", encoding="utf-8")


def _by_rising_preference(rows: dict[str, int]) -> Iterator[tuple[str, int]]:
    """Of the spellings that fold to one word, the folded one is best, and then the first in the table."""
    folded = [(Token(word).folded, word) for word in sorted(rows, key=rows.__getitem__, reverse=True)]
    yield from ((key, rows[word]) for key, word in folded if key != word)
    yield from ((key, rows[word]) for key, word in folded if key == word)


def _key(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode(errors="replace"), digest_size=8).digest())
