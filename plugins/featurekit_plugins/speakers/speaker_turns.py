"""Which part of the audio belongs to the chosen speaker."""

from dataclasses import replace
from typing import ClassVar

from featurekit import Problem, Step, Transcript, TranscriptSource, Turns
from featurekit_plugins.speakers import timeline
from featurekit_plugins.speakers.choice import is_everyone, with_choice

_NO_TIMES = (
    "Nothing says when the chosen speaker talks, so all of the sound is measured, whoever is speaking."
)
_SOME_TIMES = "Some utterances have no times. Where it is not known who speaks, the sound is not measured."
_UNREADABLE = "The transcript cannot be read, so all of the sound is measured, whoever is speaking."


class SpeakerTurns(Step):
    """The chosen speaker's turns, from a turn file or else a timed transcript.

    A turn runs over the speaker's consecutive utterances and the pauses between them, until someone else
    speaks. Time in which someone else speaks as well is left out. Without times the whole recording is
    measured, with a notice. The value holds no words, so correcting a transcript keeps the acoustic results.
    """

    cached: ClassVar[bool] = True
    keyed_by_value: ClassVar[bool] = True

    def compute(
        self,
        typed_transcript: Transcript | Problem,
        transcript_source: TranscriptSource | Problem | None,
        turns_source: TranscriptSource | Problem | None,
        speaker: str,
    ) -> Turns:
        try:
            if turns_source is not None:
                return _turns(_from_turn_file(turns_source, speaker))
            if transcript_source is None:
                named = speaker.strip().casefold() not in ("all", "participant")
                return Turns(notices=(_NO_TIMES,) * named)
            if isinstance(typed_transcript, Problem):
                return _despite(typed_transcript, transcript_source, speaker)
            return _turns(typed_transcript)
        except Problem:
            if is_everyone(speaker):
                return Turns()
            raise


def read_turn_file(source: TranscriptSource | Problem) -> Transcript:
    if isinstance(source, Problem):
        raise source
    turns = source.read()
    if not timeline.turns_of(turns.utterances):
        raise Problem("its turn file has no speakers with times. Give an RTTM file or a table of turns.")
    return turns


def _from_turn_file(source: TranscriptSource | Problem, speaker: str) -> Transcript:
    turns = with_choice(read_turn_file(source), speaker)
    if isinstance(source, TranscriptSource) and (source.start or source.end is not None):
        return replace(turns, utterances=tuple(timeline.window(turns.utterances, source.start, source.end)))
    return turns


def _despite(problem: Problem, source: TranscriptSource | Problem, speaker: str) -> Turns:
    """A fault in a transcript that could not have narrowed the sound down is no reason to lose the sound."""
    if isinstance(source, Problem):
        raise source
    try:
        transcript = source.read()
    except Problem:
        if source.format.timed:
            raise problem from None
        return Turns(notices=(_UNREADABLE,))
    if transcript.timed:
        raise problem
    return _turns(with_choice(transcript, speaker))


def _turns(transcript: Transcript) -> Turns:
    utterances, chosen = transcript.utterances, transcript.chosen
    if utterances and not transcript.timed:
        return Turns(notices=(_NO_TIMES,) * bool(chosen))
    labelled = timeline.turns_of(utterances)
    if chosen is None:
        return Turns(labelled=labelled, roles=transcript.roles)
    measured = timeline.floor_time(utterances, chosen)
    if measured is None:
        return Turns(notices=(_NO_TIMES,))
    partly = any(one.start is None for one in utterances)
    return Turns(
        measured=measured,
        labelled=labelled,
        roles=transcript.roles,
        chosen=chosen,
        notices=(_SOME_TIMES,) * partly,
        facts={"speaker": ", ".join(chosen)},
    )
