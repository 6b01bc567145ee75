"""XML from files that nobody has vouched for."""

from xml.etree.ElementTree import Element, ParseError

from featurekit import Problem


def parse_xml(content: str | bytes, program: str) -> Element:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException:
        raise Problem(
            f"it declares XML entities, which are never expanded. Save it again in {program}."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        place = f" at line {error.position[0]}" if isinstance(error, ParseError) else ""
        raise Problem(f"its XML is cut off or damaged{place}. Save it again in {program}.") from None
    return root
