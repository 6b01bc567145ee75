"""Which part of the audio belongs to the chosen speaker."""

from typing import ClassVar

from featurekit import Step, Transcript, Turns, Utterance, needs
from featurekit_plugins.speakers.choice import choose, with_choice
from featurekit_plugins.speakers.stated_turns import Stated, turns_in


class SpeakerTurns(Step):
    """The chosen speaker's turns, from a turn file, or else a timed transcript, or else a diarizer.

    A turn runs over the speaker's consecutive utterances and the pauses between them, until someone else
    speaks. Time in which someone else speaks as well is left out. Without times the whole recording is
    measured, with a notice.

    No diarizer is built in. `--set speaker_turns.inputs.diarizer=NAME` connects a step whose `Turns` have
    `labelled` spans, and it runs only on the recordings whose files do not say who speaks when.
    """

    cached: ClassVar[bool] = True
    keyed_by_value: ClassVar[bool] = True
    refines: ClassVar[str] = "stated_turns"

    @needs("diarizer")
    def _nothing_is_stated(self, stated_turns: Stated) -> bool:
        return not stated_turns.labelled

    def compute(self, speaker: str, stated_turns: Stated, diarizer: Turns | None = None) -> Turns:
        turns = stated_turns
        if diarizer is not None:
            heard = tuple(Utterance("", (), who, start, end) for start, end, who in sorted(diarizer.labelled))
            turns = turns_in(with_choice(Transcript(heard, diarizer.roles), speaker))
        elif turns.lacks_labels:
            choose([None], {}, speaker)  # Raises, with the remedy.
        return Turns(
            turns.measured,
            turns.labelled,
            turns.roles,
            turns.chosen,
            notices=(*turns.caveats, *(diarizer.notices if diarizer else ())),
            facts={"speaker": ", ".join(turns.chosen)} if turns.chosen else {},
        )
