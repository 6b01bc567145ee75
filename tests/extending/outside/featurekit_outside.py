"""One of every extension but a feature, as another package would write them."""

import json

import featurekit
from featurekit import (
    Audio,
    Conventions,
    Corpus,
    MatrixFormat,
    Recording,
    Speech,
    Step,
    Transcript,
    TranscriptFormat,
    Utterance,
)


class EveryOtherSecond(Step):
    """Hears speech in each even second."""

    def compute(self, audio: Audio) -> Speech:
        return Speech.from_spans([(start, start + 1) for start in range(0, int(audio.duration_s), 2)], audio)


def read_bars(file):
    rows = [line.split("|") for line in file.text.splitlines()]
    return Transcript(
        tuple(
            Utterance.from_text(text, speaker=who, start=float(start), end=float(end))
            for who, start, end, text in rows
        )
    )


def read_rota(file):
    rows = [line.split() for line in file.text.splitlines()]
    turns = (
        Utterance("", (), who, float(start), float(end))
        for name, who, start, end in rows
        if name == file.recording
    )
    return Transcript(tuple(turns))


def recordings_in_rota(path):
    return [line.split()[0] for line in path.read_text().splitlines()]


def write_lines(table, path):
    rows = [
        {"id": id, **dict(zip(table.names, row, strict=True))}
        for id, row in zip(table.ids, table.values, strict=True)
    ]
    path.write_text("\n".join(map(json.dumps, rows)))


class Printer:
    def advance(self, stage, done, total):
        print(f"observed {done}/{total}")

    def close(self):
        print("closed")


@featurekit.hookimpl
def featurekit_transcript_formats():
    return [
        TranscriptFormat("bars", (".bars",), "featurekit_outside:read_bars"),
        TranscriptFormat("rota", (".rota",), read_rota, holds="turns", covers=recordings_in_rota),
    ]


@featurekit.hookimpl
def featurekit_matrix_formats():
    return [MatrixFormat(".ndjson", write_lines)]


@featurekit.hookimpl
def featurekit_read_corpus(path):
    if path.suffix != ".sayings":
        return None
    return Corpus(
        [Recording(f"line{n}", transcript=line) for n, line in enumerate(path.read_text().splitlines())]
    )


@featurekit.hookimpl
def featurekit_conventions():
    return [
        Conventions(
            metadata=lambda path: {"ward": path.stem[4]} if path.stem.startswith("ward") else {},
            copy_folders=("backup",),
            turn_folders=("who",),
            kind_words=("bars",),
            group_words=("(early|late)",),
        )
    ]


@featurekit.hookimpl
def featurekit_observer():
    return Printer()
