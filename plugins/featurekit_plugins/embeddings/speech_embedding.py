"""Embeddings of the sound of speech."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from featurekit import Array, Audio, Column, FeaturekitError, Speech, resources
from featurekit_plugins.neural.pooled import PooledStates, refuse_namesakes, short_name, undefined, vector
from featurekit_plugins.neural.pooling import Pooling, pool
from featurekit_plugins.neural.speech_encoder import speech_encoder


class SpeechEmbedding(PooledStates):
    """A speech model's states for the speaker's speech, pooled over time.

    The chosen speaker's speech is joined, without pauses and other speakers' turns, and cut into the fewest
    windows of equal length: at most 15 s for wav2vec2 and 30 s for Whisper's encoder. The states are the
    last layer's, in float32, one every 20 ms; those of Whisper's padding are left out. They are pooled once
    over all windows, as in `dte`. Every combination of `model` and `pooling` is a feature set. With less
    than 25 ms of speech it is NaN.

    Up to eight windows run at a time, each on one core. Beyond the samples, memory does not grow with the
    recording: for `median` and `range` the states wait in a nameless temporary file, which takes 0.55 GB
    for each hour of speech at a width of 768. The GPU path has not been measured.
    """

    reference: ClassVar[str] = (
        "Baevski, Zhou, Mohamed and Auli (2020), arXiv:2006.11477, and Radford et al. (2022), "
        "arXiv:2212.04356, as described in the model cards of wav2vec2-base-960h and whisper-tiny"
    )
    batch_size: ClassVar[int | None] = 4

    model: tuple[str, ...] = Field(("facebook/wav2vec2-base-960h",), min_length=1)
    """Hugging Face names or folders: Whisper, or wav2vec2 and its kin, such as HuBERT and WavLM."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        refuse_namesakes(self.model)
        return self

    def models(self) -> list[str]:
        return list(dict.fromkeys(self.model))

    def parts(self) -> list[Self]:
        return [self.model_copy(update={"model": (model,)}) for model in self.models()]

    def columns(self) -> list[Column]:
        return [column for model in self.models() for column in self._columns(model).values()]

    def _columns(self, model: str) -> dict[Pooling, Column]:
        states = f"over speech of the states of {short_name(model)}"
        return {one: vector(model, one, description=f"{one.capitalize()} {states}") for one in self.pooling}

    def compute(self, audio: list[Audio], speech: list[Speech]) -> list[dict[str, Array]]:
        rows: list[dict[str, Array]] = [{} for _ in audio]
        for model in self.models():
            encoder = speech_encoder(model, resources().device)
            if any(one.sample_rate != encoder.sample_rate for one in audio):
                raise FeaturekitError(
                    f"The model {model} needs audio at {encoder.sample_rate} Hz, which the audio step does "
                    "not give. Choose another model."
                )
            pooled = encoder.batcher.run(
                [encoder.windows(one.cut(found.spans)) for one, found in zip(audio, speech, strict=True)],
                lambda states: pool(states, self.pooling, self.range_percentiles),
            )
            for pooling, column in self._columns(model).items():
                for number, row in enumerate(rows):
                    row[column.name] = pooled[number][pooling] if number in pooled else undefined(column)
        return rows
