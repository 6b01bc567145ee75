"""The hidden file in which `transcribe` keeps a hash of each transcript as it wrote it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

LEDGER = ".featurekit-transcribed"


def entry(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(os.fsencode(path.name) + b"\0" + data).hexdigest().encode()


class Ledgers:
    """Tells untouched machine transcripts from typed ones, which text and subtitles cannot say themselves."""

    def __init__(self) -> None:
        self._entries: dict[Path, set[bytes]] = {}

    def is_as_written(self, path: Path) -> bool:
        listed = self._covering(path.absolute().parent)
        with suppress(OSError):
            return bool(listed) and path.is_file() and entry(path, path.read_bytes()) in listed
        return False

    def _covering(self, folder: Path) -> set[bytes]:
        """Ids may hold folders, so a transcript's ledger can lie in any folder above it."""
        if folder not in self._entries:
            listed = set() if folder.parent == folder else self._covering(folder.parent)
            with suppress(OSError):
                listed = listed | set((folder / LEDGER).read_bytes().split())
            self._entries[folder] = listed
        return self._entries[folder]
