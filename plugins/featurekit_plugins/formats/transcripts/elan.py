"""ELAN annotation files."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from featurekit import Problem, Transcript, TranscriptFile
from featurekit_plugins.formats.transcripts.safe_xml import parse_xml
from featurekit_plugins.formats.transcripts.tiers import Interval, Tier, to_transcript

_DAMAGED = "its annotations refer to times or annotations that it lacks. Save it again in ELAN."


def read(file: TranscriptFile) -> Transcript:
    if not file.text.strip():
        return Transcript(())
    tiers, language = tiers_and_language(file)
    return replace(to_transcript(tiers, file.tiers), language=language or "en")


def tiers_and_language(file: TranscriptFile) -> tuple[list[Tier], str | None]:
    """The language is that of the first tier of speech."""
    root = parse_xml(file.text.lstrip(), "ELAN")
    if root.tag != "ANNOTATION_DOCUMENT":
        raise Problem("it is XML, but not an ELAN annotation document. Save it again in ELAN.")
    try:
        spans = _spans(root)
    except (KeyError, ValueError, OverflowError):
        raise Problem(_DAMAGED) from None
    with_vocabulary = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in root.iter("LINGUISTIC_TYPE")
        if kind.get("CONTROLLED_VOCABULARY_REF")
    }
    elements = {element.get("TIER_ID", ""): element for element in root.iter("TIER")}
    tiers = {
        name: Tier(
            name,
            _intervals(element, spans),
            element.get("PARTICIPANT", "").strip(),
            element.get("LINGUISTIC_TYPE_REF", "") in with_vocabulary,
        )
        for name, element in elements.items()
    }
    # What hangs from a tier of speech is its words, glosses or translation.
    parents = {name for name, tier in tiers.items() if tier.spoken and tier.is_speech}
    for name, element in elements.items():
        parent = element.get("PARENT_REF")
        grandparent = elements[parent].get("PARENT_REF") if parent in elements else None
        if parent in parents or grandparent:
            tiers[name] = replace(tiers[name], is_annotation=True)
    languages = (elements[name].get("LANG_REF") for name in elements if name in parents)
    return list(tiers.values()), next(languages, None)


def _spans(root: Element) -> dict[str, tuple[float, float]]:
    """The start and end of every annotation, in the sound file's time."""
    media = sorted(root.iter("MEDIA_DESCRIPTOR"), key=lambda one: "audio" not in one.get("MIME_TYPE", ""))
    origin = int(media[0].get("TIME_ORIGIN", 0)) if media else 0
    slots, latest = {}, 0
    for slot in root.iter("TIME_SLOT"):
        latest = int(slot.get("TIME_VALUE", latest))  # Slots inside a subdivided annotation have no time.
        slots[slot.attrib["TIME_SLOT_ID"]] = (origin + latest) / 1000
    spans = {}
    for one in root.iter("ALIGNABLE_ANNOTATION"):
        times = sorted(slots[one.attrib[f"TIME_SLOT_REF{edge}"]] for edge in (1, 2))
        spans[one.attrib["ANNOTATION_ID"]] = (times[0], times[1])
    parents = {
        one.attrib["ANNOTATION_ID"]: one.attrib["ANNOTATION_REF"] for one in root.iter("REF_ANNOTATION")
    }
    for name in list(parents):
        trail = [name]
        while trail[-1] not in spans:
            trail.append(parents.pop(trail[-1]))
        spans |= dict.fromkeys(trail, spans[trail[-1]])
    return spans


def _intervals(tier: Element, spans: dict[str, tuple[float, float]]) -> list[Interval]:
    """Annotations that divide one span between them are joined."""
    texts: dict[tuple[float, float], list[str]] = {}
    for annotation in tier.iterfind("ANNOTATION/*"):
        if (name := annotation.get("ANNOTATION_ID")) not in spans or name is None:
            raise Problem(_DAMAGED)
        texts.setdefault(spans[name], []).append(annotation.findtext("ANNOTATION_VALUE", ""))
    return [Interval(*span, " ".join(parts)) for span, parts in texts.items()]
