"""Ids and metadata from the names of files and folders."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from featurekit.contract.recording import Cell
from featurekit.corpus.files import Folder, composed, stem_of

_SPLITS = {"train": r"train(ing)?([ _-]?(set|data))?", "test": r"test(ing)?([ _-]?(set|data|dist))?"}
_DEVELOPMENT = re.compile(r"dev(el|elopment)?|val(id|idation)?", re.IGNORECASE)


def distinct_ids(paths: Sequence[Path]) -> list[str]:
    """Each path's stem, after the nearest folders that tell it from others with that stem.

    Paths that differ only in their suffix keep it. Equal paths get equal ids.
    """
    namesakes: dict[str, dict[Path, None]] = defaultdict(dict)
    for path in paths:
        namesakes[stem_of(path.name)][path] = None
    ids: dict[Path, str] = {}
    for stem, group in namesakes.items():
        if len(group) == 1:
            ids[next(iter(group))] = stem
            continue
        folders = [path.parts[:-1] for path in group]
        is_apart = len(set(folders)) == len(group)
        names = [stem if is_apart else composed(path.name) for path in group]
        labels: list[Folder] = [(name,) for name in names]
        for level in reversed(list(zip_longest(*folders))):
            longer = [
                (composed(name), *label) if name else label for name, label in zip(level, labels, strict=True)
            ]
            if len(set(longer)) > len(set(labels)):
                labels = longer
        if len(set(labels)) < len(group):
            labels = [tuple(map(composed, path.parts[1:])) for path in group]
        ids |= zip(group, map("/".join, labels), strict=True)
    return [ids[path] for path in paths]


def split_of(name: str) -> str | None:
    return next((split for split, names in _SPLITS.items() if re.fullmatch(names, name, re.IGNORECASE)), None)


def folder_metadata(folders: Sequence[Folder]) -> list[dict[str, Cell]]:
    """`folder` for the nearest level that varies, then `folder2`, and `split` for train and test."""
    distinct = list(dict.fromkeys(folders))
    splits = {name: split for name in {name for one in distinct for name in one} if (split := split_of(name))}
    if splits:
        splits |= {name: "dev" for one in distinct for name in one if _DEVELOPMENT.fullmatch(name)}
    rest = [[composed(name) for name in one if name not in splits] for one in distinct]
    varying = [level for level in zip_longest(*rest) if len(set(level)) > 1][::-1]
    columns = {f"folder{count if count > 1 else ''}": level for count, level in enumerate(varying, 1)}
    if splits:
        columns["split"] = tuple(
            next((splits[n] for n in one[::-1] if n in splits), None) for one in distinct
        )
    rows = {one: {name: cells[at] for name, cells in columns.items()} for at, one in enumerate(distinct)}
    return [dict(rows[one]) for one in folders]
