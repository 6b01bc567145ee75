"""The folder search: from folders and files to recordings."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from featurekit import tables
from featurekit.contract.hooks import Conventions
from featurekit.contract.problem import FeaturekitError
from featurekit.contract.recording import Cell, Corpus, Recording
from featurekit.corpus import documents
from featurekit.corpus.files import File, classify, is_table_in_text, is_users_table, listed, walk
from featurekit.corpus.naming import distinct_ids, folder_metadata
from featurekit.corpus.neighbours import Neighbours
from featurekit.corpus.pairing import Bundle, pair, richest
from featurekit.corpus.places import Places
from featurekit.installed.hook_calls import Hooks


def search_folder(folder: Path, *, skip: Collection[Path] = ()) -> Corpus:
    """What the ordinary search finds in a folder, less the files and folders in `skip`."""
    return search({0: folder}, Hooks(), skip)[0]


def search(paths: Mapping[int, Path], hooks: Hooks, skip: Collection[Path]) -> tuple[Corpus, list[int]]:
    """The recordings at all these paths together, and for each the position of the input that it is from."""
    files, found_tables = _gather(paths, hooks, skip)
    copies = _copies(files, hooks.conventions)
    files = [file for file in files if file not in copies]
    roots = [(path if path.is_dir() else path.parent).parts for path in paths.values()]
    places = Places(files, roots, hooks.conventions)
    bundles, spare_turns = pair(files, places)
    lone = documents.lone_documents(bundles)
    text_tables = [bundle for bundle in lone if is_table_in_text(bundle.main)]
    bundles = _without(bundles, text_tables)
    notes = documents.notes_among(_without(lone, text_tables), bundles, places)
    bundles = _without(bundles, notes)
    ids = distinct_ids([bundle.main.path for bundle in bundles])
    labels = folder_metadata(places.labels([bundle.files for bundle in bundles]))
    neighbours, rows = Neighbours(hooks), []
    for bundle, id, metadata in zip(bundles, ids, labels, strict=True):
        for one in hooks.conventions:
            metadata |= one.metadata(bundle.main.path) if one.metadata else {}
        recording = _recording(bundle, id, metadata)
        position = min(file.position for file in bundle.files)
        rows.append((position, id, neighbours.complete(recording) if bundle.main.named else recording))
    rows.sort(key=lambda row: row[:2])
    found_tables += [bundle.main.path for bundle in text_tables]
    recordings = [recording for _, _, recording in rows]
    notices = _notices(bundles, notes, spare_turns)
    notices += _speaker_notices(recordings, paths.values(), hooks.conventions)
    if copies:
        skipped = listed(sorted(file.path for file in copies))
        notices.append(f"These are copies of the audio in the folder above, and were skipped: {skipped}.")
    return Corpus(recordings, notices, found_tables), [position for position, _, _ in rows]


def _gather(paths: Mapping[int, Path], hooks: Hooks, skip: Collection[Path]) -> tuple[list[File], list[Path]]:
    files: dict[Path, File] = {}
    found_tables = []
    for position, given in paths.items():
        if not given.is_dir():
            files.setdefault(given, _named_file(given, position, hooks))
            continue
        for folder, names in walk(given, skip):
            for path in (folder / name for name in names):
                file = None if skip and path in skip else classify(path, hooks, position=position)
                if file:
                    files.setdefault(path, file)
                if is_users_table(path):
                    found_tables.append(path)
    return documents.without_boilerplate(files.values()), found_tables


def _copies(files: Sequence[File], conventions: Sequence[Conventions]) -> set[File]:
    names = [name for one in conventions for name in one.copy_folders]
    sounds = [file for file in files if file.holds == "audio"]
    below = {((*file.folder, name), file.key) for file in sounds for name in names}
    return {file for file in sounds if (file.folder, file.key) in below and not file.named}


def _named_file(path: Path, position: int, hooks: Hooks) -> File:
    if file := classify(path, hooks, named=True, position=position):
        return file
    if path.suffix.lower() in tables.SUFFIXES:
        raise FeaturekitError(
            f"{listed([path])} is no manifest: it has no column named audio, transcript, file or text. "
            "If it holds labels, give it with --metadata."
        )
    raise FeaturekitError(
        f"{listed([path])} is not audio, a transcript or a manifest, going by its suffix. Transcripts end in "
        f"{', '.join(sorted(hooks.transcript_suffixes))}. Convert the file, or leave it out."
    )


def _without(bundles: Sequence[Bundle], unwanted: Sequence[Bundle]) -> list[Bundle]:
    dropped = set(unwanted)
    return [bundle for bundle in bundles if bundle not in dropped]


def _recording(bundle: Bundle, id: str, metadata: dict[str, Cell]) -> Recording:
    audio, text, turns = (richest(bundle.holding(kind)) for kind in ("audio", "words", "turns"))
    notices = []
    if text and (
        poorer := sorted({file.path.suffix for file in bundle.holding("words") if file is not text})
    ):
        notices.append(
            f"the {text.path.suffix} transcript was used, as it is richer than {', '.join(poorer)}."
        )
    return Recording(
        id,
        audio.path if audio else None,
        transcript=text.path if text else None,
        turns=turns.path if turns else None,
        metadata=metadata,
        notices=tuple(notices),
    )


def _speaker_notices(
    recordings: Sequence[Recording], inputs: Collection[Path], conventions: Sequence[Conventions]
) -> list[str]:
    """Audio alone is measured whole, which is a surprise in a study that does say who speaks."""
    bare = [one.id for one in recordings if one.turns is None and one.transcript is None]
    beside = (path.parent / name for path in inputs for one in conventions for name in one.turn_folders)
    unread = {folder: None for folder in beside if folder not in inputs and folder.is_dir()}
    if not bare or not (unread or any(one.turns for one in recordings)):
        return []
    remedy = f" To use the turns in {listed(unread)}, give the folder above that." if unread else ""
    return [f"These have no turn file, so every speaker in them is measured: {listed(bare)}.{remedy}"]


def _notices(bundles: Sequence[Bundle], notes: Sequence[Bundle], spare_turns: Sequence[File]) -> list[str]:
    notices = []
    if notes:
        paths = listed([bundle.main.path for bundle in notes])
        notices.append(f"Taken for notes and skipped: {paths}. To measure a transcript, name it as an input.")
    if spare_turns:
        paths = listed([file.path for file in spare_turns])
        notices.append(f"These turn files match no recording and were not used: {paths}.")
    halves = [
        bundle.main for bundle in bundles if len(bundle.holding("audio") + bundle.holding("words")) == 1
    ]
    kinds = Counter(key for key, _ in {(file.key, file.holds) for file in halves})
    if apart := sorted(file.path for file in halves if kinds[file.key] > 1):
        notices.append(
            f"These share a stem but lie in folders that do not correspond, so they were not paired: "
            f"{listed(apart)}. A manifest can pair them."
        )
    return notices
