"""Reading word vectors as their publishers ship them."""

import bz2
import gzip
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from featurekit import Array, FeaturekitError
from featurekit_plugins.language.pipelines import pipeline_folder, pipeline_meta

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_HEADER = re.compile(rb"\d+ (\d+)\s*")
_TEXT_ROW = re.compile(rb"\S+((?: [-+]?[\d.]+(?:[eE][-+]?\d+)?)+)\s*")
_PRINTABLE_ROW = re.compile(rb"\S+[ \t]([ -~\t]+)\r?(?:\n|\Z)")
_LONGEST_LINE_BYTES = 1_000_000


@dataclass(frozen=True)
class Layout:
    format: Literal["spacy", "fasttext", "binary", "text", "glove"]
    width: int
    language: str | None = None


def layout_of(path: Path) -> Layout:
    """What kind of vectors these are, from their first lines and never from their name."""
    if path.is_dir():
        meta = pipeline_meta(path)
        if meta.get("vectors", {}).get("keys", 0) <= 0:
            raise FeaturekitError(
                f"The spaCy pipeline {meta['lang']}_{meta['name']} has no table of word vectors. "
                "Choose one whose name ends in _lg, or a file of vectors."
            )
        return Layout("spacy", meta["vectors"]["width"], meta["lang"])
    try:
        with _OPENERS.get(path.suffix, open)(path, "rb") as file:
            start: bytes = file.read(_LONGEST_LINE_BYTES)
    except (OSError, EOFError) as error:
        raise FeaturekitError(f"Cannot read the vectors in {path} ({error}). Get a fresh copy.") from error
    first, _, rest = start.partition(b"\n")
    if start.startswith(_FASTTEXT_MAGIC):
        return Layout("fasttext", int.from_bytes(start[8:12], "little"))
    if header := _HEADER.fullmatch(first):
        # In doubt it is text: binary read as text fails, while text read as binary gives wrong numbers.
        printable = _PRINTABLE_ROW.match(rest)
        is_text = printable and len(printable[1]) >= int(header[1])
        return Layout("text" if is_text else "binary", int(header[1]))
    if row := _TEXT_ROW.fullmatch(first):
        return Layout("glove", len(row[1].split()))
    raise FeaturekitError(
        f"{path} does not hold word2vec, GloVe or fastText vectors. Unpack a zip file first; save a gensim "
        "model with save_word2vec_format()."
    )


def read_vectors(path: Path) -> tuple[dict[str, int], Array]:
    """Each word's row, and the rows."""
    kind = layout_of(path).format
    if kind == "spacy":
        from spacy.vocab import Vocab

        vocabulary = Vocab().from_disk(pipeline_folder(path) / "vocab")
        rows = {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
        return rows, vocabulary.vectors.data
    from gensim.models import KeyedVectors, fasttext

    if kind == "fasttext":
        vectors = fasttext.load_facebook_vectors(str(path))
    else:
        # The word2vec program cuts long words short, even within a character.
        vectors = KeyedVectors.load_word2vec_format(
            str(path), binary=kind == "binary", no_header=kind == "glove", unicode_errors="replace"
        )
    return vectors.key_to_index, vectors.vectors
