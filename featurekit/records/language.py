"""One spelling for each language."""


def language_code(name: str) -> str:
    """ISO 639-1 where there is such a code: "spa", "es-MX" and "ES" give "es".

    "English" and no language at all give "en". Anything else that is no code stays, in lower case, so that
    it does not pass for English.
    """
    name = name.strip().lower()
    if name in ("", "en", "eng", "english", "und"):
        return "en"
    import langcodes

    try:
        tag = langcodes.Language.get(name)
    except (ValueError, AssertionError):
        return name[:20]
    is_mixed = tag.language == "en" and tag.extlangs  # "eng-spa" parses as a kind of English.
    return name[:20] if is_mixed else tag.language or "en"
