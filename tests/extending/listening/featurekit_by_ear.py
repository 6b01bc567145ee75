"""A diarizer, as another package would write one."""

import numpy as np

from featurekit import Audio, Speech, Step, Turns


class ByLevel(Step):
    """The speaker who wears the microphone is louder than the other."""

    def compute(self, sound: Audio, activity: Speech) -> Turns:
        levels = np.array([samples.std() for samples in sound.cut(activity.anyone)])
        labels = np.where(levels > levels.max(initial=0) / 3, "near", "far").tolist()
        return Turns(labelled=tuple(zip(*activity.anyone.T.tolist(), labels, strict=True)))
