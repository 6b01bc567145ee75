"""The built-in transcript formats. Every run loads this module, so each reader is imported on first use."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from featurekit import Cell, Conventions, TranscriptFile, TranscriptFormat, hookimpl

if TYPE_CHECKING:
    from featurekit import Transcript

_WHISPER = re.compile(r'"segments"\s*:\s*\[\s*[{\]]')
_WHISPER_OPENING = re.compile(r'\s*\{\s*"text"\s*:\s*"')
_PEEK_BYTES = 200_000


@hookimpl
def featurekit_transcript_formats() -> list[TranscriptFormat]:
    return [
        TranscriptFormat("chat", (".cha",), _chat, 70, metadata=_chat_metadata),
        TranscriptFormat("elan", (".eaf",), _elan, 60),
        TranscriptFormat("textgrid", (".textgrid",), _textgrid, 50),
        TranscriptFormat("whisper", (".json",), _whisper, 40, recognises=_is_whisper_output),
        TranscriptFormat("vtt", (".vtt",), _vtt, 30),
        TranscriptFormat("srt", (".srt",), _srt, 20),
        TranscriptFormat("text", (".txt", ".lab"), _text, 0, timed=False),
        TranscriptFormat("docx", (".docx",), _docx, -10, timed=False),
        TranscriptFormat("rttm", (".rttm",), _rttm, 10, holds="turns"),
        TranscriptFormat(
            "segmentation", (".csv",), _segmentation, holds="turns", recognises=_is_segmentation
        ),
    ]


@hookimpl
def featurekit_conventions() -> list[Conventions]:
    # Not every format's name: `whisper/` may hold whispered speech, which is a label.
    return [Conventions(kind_words=("txt|lab|chat|cha|textgrid|eaf|elan|json|srt|vtt|docx|rttm",))]


def _chat(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import chat

    return chat.read(file)


def _elan(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import elan

    return elan.read(file)


def _textgrid(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import textgrid

    return textgrid.read(file)


def _whisper(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import whisper_json

    return whisper_json.read(file)


def _vtt(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import subtitles

    return subtitles.read_vtt(file)


def _srt(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import subtitles

    return subtitles.read_srt(file)


def _text(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import plain_text

    return plain_text.read(file)


def _docx(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import word_document

    return word_document.read(file)


def _rttm(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import turn_files

    return turn_files.read_rttm(file)


def _segmentation(file: TranscriptFile) -> "Transcript":
    from featurekit_plugins.formats.transcripts import turn_files

    return turn_files.read_segmentation(file)


def _opening(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_PEEK_BYTES)
    except OSError:
        return b""


def _ascii_opening(path: Path) -> str:
    """In any encoding, this is enough to know a file's kind without loading a decoder."""
    return _opening(path).replace(b"\0", b"").decode("ascii", errors="ignore")


def _is_whisper_output(path: Path) -> bool:
    opening = _ascii_opening(path)
    # Whisper writes the whole text first, which in a long recording fills all that is read here.
    long_text = len(opening) > _PEEK_BYTES / 4 and _WHISPER_OPENING.match(opening)
    return bool(_WHISPER.search(opening) or long_text)


def _is_segmentation(path: Path) -> bool:
    from featurekit_plugins.formats.transcripts import turn_files

    return turn_files.find_header(_ascii_opening(path).replace("\r", "\n")) is not None


def _chat_metadata(path: Path) -> dict[str, Cell]:
    from featurekit_plugins.formats.transcripts import chat

    # Whole lines only, since a character that is cut in two would spoil the decoding.
    opening = _opening(path)
    return chat.participant_metadata(TranscriptFile(opening.partition(b"\n*")[0]))
