"""Refusing a transcript in a language that a model or a column is not for."""

from featurekit import Problem, Transcript


def require_language(transcript: Transcript, language: str, *, option: str) -> None:
    """Refuse a model for `language` unless the transcript is in it. spaCy calls a multilingual one "xx"."""
    if language not in (transcript.language, "xx"):
        raise Problem(
            f"its language is '{transcript.language}', but the model is for '{language}'. Choose a model for "
            f"that language with --set {option}, or correct it with --set transcript.language={language}."
        )


def require_english(transcript: Transcript, measure: str) -> None:
    if transcript.language != "en":
        raise Problem(
            f"{measure} is defined for English only, and this transcript's language is "
            f"'{transcript.language}'. If it is English, use --set transcript.language=en."
        )


def language_refusal(transcript: Transcript, measure: str) -> Problem | None:
    """For an English-only column of a feature whose other columns hold in any language."""
    try:
        require_english(transcript, measure)
    except Problem as problem:
        return problem
    return None
