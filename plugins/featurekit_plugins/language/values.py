"""Column values that may be undefined, and the usual reasons."""

from featurekit import Problem, Transcript, Undefined

Value = float | Problem | Undefined

NOTHING_SAID = Undefined("its transcript has nothing that the chosen speaker said, so the counts are NaN.")
"""A blank file or a failed recognition would otherwise read as fluent and as the poorest description."""
_LONGEST_LINE, _LONGEST_LONE_LINE = 60, 25


def scaled(value: Value, factor: float) -> Value:
    return value if isinstance(value, Problem | Undefined) else value * factor


def says_nothing(transcript: Transcript) -> bool:
    return not any(utterance.has_speech for utterance in transcript.own)


def run_on(transcript: Transcript, measure: str) -> Undefined | None:
    """For a column that is per sentence, where the lines are too long to be taken for sentences."""
    lengths = [len(sentence.words) for sentence in transcript.sentences]
    longest = _LONGEST_LINE if len(lengths) > 1 else _LONGEST_LONE_LINE
    if transcript.punctuated or transcript.coded or max(lengths, default=0) <= longest:
        return None
    return Undefined(f"{measure} is NaN, since the words run on. End each sentence with a full stop.")
