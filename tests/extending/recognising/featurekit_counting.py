"""A recogniser, as another package would write one."""

from featurekit import Speech, Step, Transcript, Utterance


class Counter(Step):
    """Writes one word for each span of speech."""

    def compute(self, activity: Speech) -> Transcript:
        said = (Utterance.from_text("word", start=start, end=end) for start, end in activity.anyone.tolist())
        return Transcript(tuple(said), machine=True)
