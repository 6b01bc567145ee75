"""What a file's header promises. Decoders quietly return whatever is there, so they cannot tell."""

import io
import re
from dataclasses import dataclass
from typing import BinaryIO, Literal

from featurekit import Problem

# What programs write as the length when they stream to a pipe and cannot go back to fill it in.
_NO_LENGTH = (range(0x7FFF_0000, 0x8000_0100), range(0xFFFF_0000, 0x1_0000_0000))
_TAG = re.compile(rb"(?i:.?(?:id3[ \x02-\x04]|list|apetagex))|TAG", re.DOTALL)
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_MOST_CHUNKS, _MOST_PADDING_BYTES = 200, 4096


@dataclass(frozen=True)
class Header:
    frames: int | None = None
    """None where it gives no length."""
    bytes_kept: float = 1.0
    """For compressed WAV, whose frames have no fixed size: the share of its data that is there."""
    runs_on: bool = False
    """Whether sound follows the end that it states, as when a recorder stopped before updating it."""
    wide_integers: bool = False


def read_header(file: BinaryIO) -> Header:
    """For WAV, AIFF and SPHERE."""
    file.seek(0)
    start = file.read(1024)
    if start[:4] in (b"RIFF", b"RIFX", b"RF64") and start[8:12] == b"WAVE":
        return _wav(file, "big" if start[:4] == b"RIFX" else "little")
    if start[:4] == b"FORM" and (common := re.search(rb"COMM.{6}(.{4})", start, re.DOTALL)):
        return Header(int.from_bytes(common[1]))
    if start[:4] == b"NIST" and (count := re.search(rb"sample_count -i (\d{1,12})", start)):
        return Header(int(count[1]))
    return Header()


def mp3_states_length(file: BinaryIO) -> bool:
    """Without a Xing, Info or VBRI frame, an MP3's length is only a guess from its first bit rate."""
    file.seek(0)
    tag = file.read(10)
    file.seek(10 + sum(byte << 7 * at for at, byte in enumerate(tag[:5:-1])) if tag[:3] == b"ID3" else 0)
    return re.search(rb"Xing|Info|VBRI", file.read(64)) is not None


def _wav(file: BinaryIO, order: Literal["big", "little"]) -> Header:
    total, at, chunks = file.seek(0, io.SEEK_END), 12, {}
    for _ in range(_MOST_CHUNKS):
        file.seek(at)
        head = file.read(48)
        size = int.from_bytes(head[4:8], order)
        if head[:4] == b"data" or len(head) < 8:
            break
        chunks[head[:4]] = head[8:]
        at += 8 + size + size % 2
    if head[:4] != b"data" or b"fmt " not in chunks:
        return Header()
    encoding, channels, frame_bytes, bits = (
        int.from_bytes(chunks[b"fmt "][i : i + 2], order) for i in (0, 2, 12, 14)
    )
    is_plain = encoding in (1, 3, 6, 7, 0xFFFE)
    if is_plain and not 0 < channels * bits <= 8 * frame_bytes:
        raise Problem(
            f"its WAV header contradicts itself: {channels} channels of {bits} bits do not fit in frames of "
            f"{frame_bytes} bytes. Export it again."
        )
    wide_integers = encoding == 1 and bits > 32
    if b"ds64" in chunks:
        size = int.from_bytes(chunks[b"ds64"][8:16], order)
    elif any(size in sizes for sizes in _NO_LENGTH) and size > total:
        return Header(wide_integers=wide_integers)
    present = total - at - 8
    file.seek(4)
    is_finished = int.from_bytes(file.read(4), order) + 8 >= total and size > 0
    if (
        present > size
        and not is_finished
        and _holds_sound(file, at + 8 + size + size % 2, total, has_length=size > 0)
    ):
        return Header(runs_on=True)
    if is_plain:
        return Header(size // frame_bytes, wide_integers=wide_integers)
    return Header(bytes_kept=min(1, present / size) if size else 1)


def _holds_sound(file: BinaryIO, start: int, total: int, *, has_length: bool) -> bool:
    """Whether the rest of a WAV file is neither tags, nor chunks, nor padding after a stated length."""
    file.seek(start)
    head = file.read(_MOST_PADDING_BYTES)
    file.seek(max(start, total - _MOST_PADDING_BYTES))
    is_chunk = _CHUNK_NAME.match(head) and int.from_bytes(head[4:8], "little") <= total - start
    is_padding = len(head) < _MOST_PADDING_BYTES or not (head + file.read()).strip(b"\0")
    return not (is_chunk or _TAG.match(head) or (is_padding and has_length))
