"""Writing files so that an interruption never damages what was there."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from featurekit.contract.problem import FeaturekitError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, and rename it to `path` if the block succeeds."""
    temporary = path.with_name(f".{secrets.token_hex(6)}.part{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def check_not_an_input(path: Path, inputs: Iterable[Path]) -> None:
    """Compares the files themselves, so that a link or another letter case cannot hide one."""
    if path.exists() and any(one.exists() and path.samefile(one) for one in inputs):
        raise FeaturekitError(f"{path} is an input of this run. Choose another output with -o.")


def check_writable(path: Path) -> None:
    """Refuse, before any work, an output that could not be written afterwards."""
    folder = path.absolute().parent
    if path.is_dir():
        raise FeaturekitError(f"{path} is a folder. Give a file name, such as {path / 'features.csv'}.")
    if not folder.is_dir():
        raise FeaturekitError(f"Cannot write {path}: the folder {folder} does not exist. Create it first.")
    if not os.access(folder, os.W_OK):
        raise FeaturekitError(f"Cannot write {path}: the folder {folder} is read-only. Choose another.")


def check_writable_folder(folder: Path) -> None:
    """Refuse, before any work, an output folder that could not be made or filled afterwards."""
    nearest = next(one for one in (folder, *folder.absolute().parents) if os.path.lexists(one))
    if not nearest.is_dir():
        raise FeaturekitError(f"Cannot write to {folder}: {nearest} is a file. Give -o a folder.")
    if not os.access(nearest, os.W_OK):
        raise FeaturekitError(f"Cannot write to {folder}: {nearest} is read-only. Choose another folder.")
