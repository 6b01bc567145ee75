"""Word documents. python-docx leaves out the words of tracked insertions."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from featurekit import Problem, Transcript, TranscriptFile
from featurekit_plugins.formats.transcripts import plain_text
from featurekit_plugins.formats.transcripts.safe_xml import parse_xml
from featurekit_plugins.speakers.roles import role_of

_MAX_XML_BYTES = 20_000_000
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, formatting, and text boxes and pictures that stand beside the text.
_UNREAD = frozenset({"del", "moveFrom", "pPr", "rPr", "drawing", "pict", "AlternateContent"})


def read(file: TranscriptFile) -> Transcript:
    """The text with tracked changes accepted. Titles, comments, headers and footers are not speech."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            # Word for the web calls the main part document2.xml.
            parts = (name for name in archive.namelist() if name.startswith("word/document"))
            part = archive.getinfo(next(parts, ""))
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # Other methods unpack without a bound.
            with archive.open(part) as stream:
                content = stream.read(_MAX_XML_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, OverflowError):
        raise Problem(
            "it is not a Word document that can be read: it is damaged, protected by a password or in the "
            "old .doc format. Save it again as .docx or as plain text."
        ) from None
    if len(content) > _MAX_XML_BYTES:
        raise Problem("the document unpacks to over the limit of 20 MB. Save it as plain text.")
    try:
        return plain_text.parse("".join(_text(parse_xml(content, "Word"))))
    except RecursionError:
        raise Problem("the document is nested too deeply to read. Save it as plain text.") from None


def _text(element: Element) -> Iterator[str]:
    name = element.tag.rpartition("}")[2]
    if name == "t":
        yield element.text or ""
    elif name in _CHARACTERS:
        yield _CHARACTERS[name]
    elif name == "tr":
        cells = (" ".join("".join(_text(cell)).split()) for cell in element)
        yield "\t".join(filter(None, cells)) + "\n"
    elif name not in _UNREAD and not (name == "p" and _is_title(element)):
        for child in element:
            yield from _text(child)
        if name == "p":
            yield "\n"


def _is_title(paragraph: Element) -> bool:
    style = paragraph.find("{*}pPr/{*}pStyle")
    if style is None or not any(
        name.startswith(("Title", "Subtitle", "Heading")) for name in style.attrib.values()
    ):
        return False
    # Some typists set speaker labels as headings.
    text = "".join(paragraph.itertext()).strip()
    return not text.endswith(":") and not role_of(text.partition(":")[0] if ":" in text else "")
