"""The ADReSS and ADReSSo challenges, as they are downloaded."""

import re
from dataclasses import replace
from pathlib import Path

from featurekit import Conventions, Corpus, layouts

CONVENTIONS = Conventions(
    turn_folders=("segmentation", "transcription"),
    kind_words=("segmentation",),
    group_words=("cc", "cd", "(?:no[ _-]?)?decline"),
)
_ADRESS_TABLE = re.compile(r"(c[cd]_)?meta_data\.txt", re.IGNORECASE)
_ADRESSO_TABLE = re.compile(r"(adresso.*|.*mmse.*|.*scores)\.csv", re.IGNORECASE)


def read_challenge(root: Path) -> Corpus | None:
    """The ordinary search, less ADReSS's chunks, with the challenge's own tables."""
    listing = dict(layouts.walk(root))
    chunks, labels = [], []
    for folder in sorted(folder for folder in listing if folder != root):
        name, parent = folder.name.lower(), folder.parent
        if name in ("normalised_audio-chunks", "normalized_audio-chunks"):
            chunks.append(folder)
        elif name in ("full_wave_enhanced_audio", "transcription"):
            labels += [parent / file for file in listing[parent] if _ADRESS_TABLE.fullmatch(file)]
        elif name == "segmentation" and parent / "audio" in listing:
            # A table with a sidecar is an earlier output.
            files = (file for file in listing[parent] if f"{file}.json" not in listing[parent])
            labels += [parent / file for file in files if _ADRESSO_TABLE.fullmatch(file)]
    if not (chunks or labels):
        return None
    corpus = layouts.search_folder(root, skip={*chunks, *labels})
    notices = [
        f"{folder.relative_to(root)} holds pieces of the same recordings, so it was skipped."
        for folder in chunks
    ]
    return replace(corpus, notices=notices + corpus.notices, labels=labels)
