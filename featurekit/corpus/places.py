"""What a folder's name says: the kind of file in it, or something about the recordings."""

import re
from collections import defaultdict
from collections.abc import Sequence

from featurekit.contract.hooks import Conventions
from featurekit.corpus.files import File, Folder, folded, shared_depth

_KIND_WORDS = (
    r"audio|sound|media|video|recording|wave?|mp3|flac|transcript(?:ion)?|text|subtitle|turn|annotation"
    r"|alignment|file"
)
_GROUP_WORDS = (
    r"ad|cn|hc|nc|mci|scd|pd|ftd|ppa|ctrl|control|healthy|normal|patient|case|dementia|alzheimer|parkinson"
    r"|aphasia|impaired|(?:probable|possible|non)[ _-]?ad|(?:group|cohort)[ _-]?[a-z\d]+"
)


def _unnumbered(folder: Folder) -> str:
    """visit1 and visit2 hold different recordings, even if one has only audio and the other only text."""
    return re.sub(r"\d+", "0", folded(folder[-1]))


class Places:
    """Tells parallel folders, such as `audio/` and `transcripts/`, from labels, such as `ad/` and `cn/`.

    A parallel folder holds only audio, or only text. Either its name says so, or its stems recur in the
    other kind of file next door, where no neighbouring folder mixes the two kinds.
    """

    def __init__(
        self, files: Sequence[File], roots: Sequence[Folder], conventions: Sequence[Conventions]
    ) -> None:
        kinds = "|".join([_KIND_WORDS, *(word for one in conventions for word in one.kind_words)])
        groups = "|".join([_GROUP_WORDS, *(word for one in conventions for word in one.group_words)])
        kind_name = re.compile(rf"(?:(?:{kinds})s?[ _-]?)++")
        self._group = re.compile(rf"(?<![a-z])(?:{groups})s?(?![a-z])")
        self._top = shared_depth(roots)
        # By folder and by "is audio": the stems at any depth below.
        direct: dict[tuple[Folder, bool], set[str]] = defaultdict(set)
        for file in files:
            direct[file.folder, file.holds == "audio"].add(file.key)
        self._stems: dict[tuple[Folder, bool], set[str]] = defaultdict(set)
        for (folder, is_audio), keys in direct.items():
            for depth in range(self._top, len(folder) + 1):
                self._stems[folder[:depth], is_audio] |= keys
        below_top = [(folder, is_audio) for folder, is_audio in self._stems if len(folder) > self._top]
        names = {(_unnumbered(folder), is_audio) for folder, is_audio in below_top}
        beside_mixed = {
            folder[:-1] for folder, is_audio in below_top if (folder, not is_audio) in self._stems
        }
        self._parallel: dict[Folder, bool] = {}
        for folder, is_audio in below_top:
            name, parent = folded(folder[-1]), folder[:-1]
            has_counterpart = (
                parent not in beside_mixed
                and (_unnumbered(folder), not is_audio) not in names
                and not self._stems[folder, is_audio].isdisjoint(self._stems.get((parent, not is_audio), ()))
            )
            if (folder, not is_audio) not in self._stems and (has_counterpart or kind_name.fullmatch(name)):
                self._parallel[folder] = is_audio
        self._places = {folder: self._without_parallel(folder) for folder, _ in direct}

    def of(self, file: File) -> Folder:
        """The file's folders less the parallel ones, so `audio/ad` and `transcripts/ad` are one place.

        A group's name always stays, so `ad_audio` is one place with `ad_text`, and not with `cn_text`.
        """
        return self._places[file.folder]

    def in_parallel_folder(self, file: File) -> bool:
        return any(file.folder[:depth] in self._parallel for depth in self._depths(file.folder))

    def relative(self, file: File) -> Folder:
        return file.folder[self._top :]

    def labels(self, recordings: Sequence[Sequence[File]]) -> list[Folder]:
        """The folders that describe each recording, from whichever of its files has the most.

        A parallel folder counts only where it divides the recordings, as `ad_audio` and `cn_audio` do.
        """
        mains = [max(files, key=lambda file: len(self.of(file))) for files in recordings]
        used = {file.folder[:depth] for file in mains for depth in self._depths(file.folder)}
        siblings: dict[tuple[Folder, bool], list[Folder]] = defaultdict(list)
        for folder in used & self._parallel.keys():
            if not self._group.fullmatch(folded(folder[-1])):
                siblings[folder[:-1], self._parallel[folder]].append(folder)
        silent = {folders[0] for folders in siblings.values() if len(folders) == 1}
        labels = {
            folder: tuple(folder[depth - 1] for depth in self._depths(folder) if folder[:depth] not in silent)
            for folder in {file.folder for file in mains}
        }
        return [labels[file.folder] for file in mains]

    def _depths(self, folder: Folder) -> range:
        return range(self._top + 1, len(folder) + 1)

    def _without_parallel(self, folder: Folder) -> Folder:
        names: list[str] = []
        for depth in self._depths(folder):
            name = folded(folder[depth - 1])
            groups = (found[0] for found in self._group.finditer(name))
            names += groups if folder[:depth] in self._parallel else [name]
        return tuple(names)
