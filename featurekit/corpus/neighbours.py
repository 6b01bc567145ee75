"""The files that lie beside one that was named."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from featurekit.contract.recording import Recording
from featurekit.corpus.files import File, classify, folded, stem_of
from featurekit.corpus.pairing import recordings_named_in, richest
from featurekit.installed.hook_calls import Hooks


class Neighbours:
    """Looks up files by stem, listing each folder once."""

    def __init__(self, hooks: Hooks | None = None) -> None:
        self._hooks = hooks or Hooks()
        self._names: dict[Path, dict[str, list[str]]] = {}
        self._shared_turns: dict[Path, dict[str, list[File]]] = {}

    def is_transcript(self, path: Path) -> bool:
        return path.suffix.lower() in self._hooks.transcript_suffixes

    def locate(self, path: Path) -> Path:
        """The file that a typed path means: letter case and accents may differ, and the suffix be missing."""
        if os.path.lexists(path) or path.parent == path:
            return path
        folder, name = self.locate(path.parent), folded(path.name)
        same = [one for one in self._listing(folder).get(stem_of(name), ()) if folded(one) == name]
        if len(same) == 1:
            return folder / same[0]
        files = self._files(folder, name)
        sounds = [file for file in files if file.holds == "audio"]
        best = richest(sounds or [file for file in files if file.holds == "words"])
        return best.path if best else folder / path.name

    def complete(self, recording: Recording) -> Recording:
        """The recording with the audio, transcript and turns that it lacks, from beside the file it has."""
        path = next((one for one in (recording.audio, recording.transcript) if isinstance(one, Path)), None)
        if path is None:
            return recording
        key = folded(stem_of(path.name))
        beside = self._files(path.parent, key)
        sounds, texts, turns = (
            [f for f in beside if f.holds == kind] for kind in ("audio", "words", "turns")
        )
        if recording.audio is None and len(sounds) == 1:
            recording = replace(recording, audio=sounds[0].path)
        if recording.transcript is None and (text := richest(texts)):
            recording = replace(recording, transcript=text.path)
        if recording.turns is None and (turn := richest(turns or self._covering(path.parent).get(key, []))):
            recording = replace(recording, turns=turn.path)
        return recording

    def _files(self, folder: Path, key: str) -> list[File]:
        found = (classify(folder / name, self._hooks) for name in self._listing(folder).get(key, ()))
        return [file for file in found if file]

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._names:
            self._names[folder] = defaultdict(list)
            _, folders, files = next(os.walk(folder), ("", [], []))
            for name in sorted(folders + files):
                self._names[folder][folded(stem_of(name))].append(name)
        return self._names[folder]

    def _covering(self, folder: Path) -> dict[str, list[File]]:
        if folder not in self._shared_turns:
            self._shared_turns[folder] = defaultdict(list)
            suffixes = self._hooks.suffixes_where(lambda format: format.covers)
            for name in (name for names in self._listing(folder).values() for name in names):
                if name.lower().endswith(suffixes) and (file := classify(folder / name, self._hooks)):
                    for key in recordings_named_in(file):
                        self._shared_turns[folder][key].append(file)
        return self._shared_turns[folder]
