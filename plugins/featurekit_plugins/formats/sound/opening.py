"""Opening sound files: libsndfile where it is reliable, and FFmpeg for the rest."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from featurekit import Array, Problem
from featurekit_plugins.formats.sound.containers import open_container
from featurekit_plugins.formats.sound.headers import Header, read_header
from featurekit_plugins.formats.sound.stream import BLOCK_FRAMES, Stream, as_float, damaged, from_array

# Not MP3: libsndfile stops early in one with a variable bit rate and no header.
_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"fLaC", b"OggS", b"NIST", b"FORM", b".snd", b"caff")
_CEILINGS = {"PCM_U8": 127 / 128, "PCM_S8": 127 / 128, "ULAW": 32124 / 32768, "ALAW": 32256 / 32768}
_UNKNOWN_FRAMES = 2**62


@contextmanager
def open_sound(path: Path) -> Iterator[Stream]:
    """The content decides the format. No library sees the path, which it might take for a URL."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb", buffering=0))
        start = file.read(64)
        if not start:
            raise Problem("the file is empty. Copy or export it again.")
        if start.startswith(b"version https://git-lfs"):
            raise Problem("it is a Git LFS pointer, not the audio itself. Run `git lfs pull`.")
        header = read_header(file)
        stream = None
        if start.startswith(_SIGNATURES) and not header.runs_on:
            stream = _wide_wav(file) if header.wide_integers else _libsndfile(file, header, stack)
        if stream is None:
            stream = open_container(file, ignore_length=header.runs_on)
        yield replace(stream, promised=header.frames) if header.frames else stream


@cache
def _forward_reader() -> Any:
    import soundfile

    class ForwardReader(soundfile.SoundFile):  # type: ignore[misc]
        """soundfile seeks after every read, which is slow, and fails in a FLAC file of unknown length."""

        def seekable(self) -> bool:
            return False

    return ForwardReader


def _libsndfile(file: BinaryIO, header: Header, stack: ExitStack) -> Stream | None:
    import soundfile

    def opened() -> Any:
        file.seek(0)
        # A copy of the descriptor, since libsndfile closes the one that it cannot read.
        return _forward_reader()(os.dup(file.fileno()))

    try:
        sound = stack.enter_context(opened())
    except soundfile.LibsndfileError:
        return None
    if sound.subtype.startswith("MPEG"):
        return None
    frames = sound.frames if sound.frames < _UNKNOWN_FRAMES else None
    unread = [sound]

    def blocks(first: int) -> Iterator[Array]:
        if frames is not None and first >= frames:
            return
        reader = unread.pop() if unread else stack.enter_context(opened())
        dtype = "int16" if reader.subtype == "PCM_16" else "float32"
        size, block = min(BLOCK_FRAMES, frames or BLOCK_FRAMES), np.empty((0, reader.channels), dtype)
        try:
            if first:
                reader.seek(first)
            while read := len(reader.read(out=(block := np.empty((size, reader.channels), dtype)))):
                yield as_float(block[:read])
                first += read
        except soundfile.LibsndfileError as error:
            if frames is None or not len(block):
                raise damaged() from error
            # Keep what came before the fault. The shortfall then tells how much is lost.
            if (read := reader.tell() - first) > 0:
                yield as_float(block[:read])

    promised = round(frames / header.bytes_kept) if frames and header.bytes_kept else None
    codec = f"{sound.format}/{sound.subtype}".lower()
    ceiling = _CEILINGS.get(sound.subtype, Stream.ceiling)
    unfinished = sound.format == "OGG" and "end-of-stream" in sound.extra_info.lower()
    notices = ("the Ogg file has no end mark, so it may be cut off.",) if unfinished else ()
    return Stream(sound.samplerate, sound.channels, codec, blocks, frames, promised, ceiling, notices)


def _wide_wav(file: BinaryIO) -> Stream | None:
    """Integer samples of 33 to 64 bits, which only SciPy reads."""
    from scipy.io import wavfile

    file.seek(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            rate, samples = wavfile.read(file)
    except Exception:  # Damage surfaces as several kinds; FFmpeg then names the problem.
        return None
    frames = as_float(samples).reshape(len(samples), -1) if samples.size else samples
    return replace(from_array(frames, rate), codec="wav/pcm_64")
