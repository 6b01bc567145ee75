"""Speech detection with Silero VAD."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, NonNegativeFloat

from featurekit import Array, Audio, Problem, Speech, Step, models, spans

_RATE, _FRAME, _CONTEXT, _BLOCK_FRAMES = 16_000, 512, 64, 512
_FRAME_S = _FRAME / _RATE
# As in Silero's own script: dips shorter than the first are ignored, and spans are padded by the second.
_FLICKER_S, _PAD_S = 0.1, 0.03


class SileroActivity(Step):
    """Where anyone speaks, by the Silero voice activity detector.

    Speech lasts while the model's probability is above `threshold`. Each start and end is interpolated
    between the model's 32 ms frames, and padded by 30 ms. Silero's own script ends speech at a lower
    threshold and drops bursts under 0.25 s; here neither is done, as they hide short pauses and short words.
    """

    reference: ClassVar[str] = "Silero Team, Silero VAD, https://github.com/snakers4/silero-vad"
    libraries: ClassVar[tuple[str, ...]] = ("silero-vad", "onnxruntime")
    cached: ClassVar[bool] = True
    default_inputs: ClassVar[Mapping[str, str]] = {"audio": "sound"}

    threshold: float = Field(0.5, gt=0, lt=1)
    """The probability above which a frame is speech."""
    min_pause_s: NonNegativeFloat = 0.25
    """Shorter gaps count as speech."""
    min_speech_s: NonNegativeFloat = 0.1
    """Shorter bursts are not speech."""

    def compute(self, audio: Audio) -> Speech:
        if audio.sample_rate != _RATE:
            raise Problem(f"Silero needs 16 kHz audio, not {audio.sample_rate} Hz.")
        found = spans.merge(
            above(probabilities(audio.samples), threshold=self.threshold), bridge_s=_FLICKER_S
        )
        found = found[spans.durations(found) > self.min_speech_s]
        return Speech.from_spans(found + np.array([-_PAD_S, _PAD_S]), audio, min_pause_s=self.min_pause_s)


def probabilities(samples: Array) -> Array:
    """The probability of speech in each 32 ms frame of 16 kHz samples."""
    state = dict.fromkeys("hc", np.zeros((1, 1, 128), dtype=np.float32))
    blocks = [np.zeros(0)]
    for start in range(0, len(samples), _BLOCK_FRAMES * _FRAME):
        piece = samples[max(0, start - _CONTEXT) : start + _BLOCK_FRAMES * _FRAME]
        lead = 0 if start else _CONTEXT
        piece = np.pad(piece, (lead, (_CONTEXT - lead - len(piece)) % _FRAME))
        frames = np.lib.stride_tricks.sliding_window_view(piece, _CONTEXT + _FRAME)[::_FRAME]
        block, state["h"], state["c"] = _session().run(
            ["speech_probs", "hn", "cn"], {"input": np.ascontiguousarray(frames), **state}
        )
        blocks.append(block.ravel())
    return np.concatenate(blocks)


def above(probability: Array, *, threshold: float) -> Array:
    """Spans (s) from each rise through `threshold` to the next fall."""
    frames = spans.from_mask(probability >= threshold, hop_s=1).astype(int)
    padded = np.pad(probability, 1)
    before, after = padded[frames], padded[frames + 1]
    # Whole frames would make a pause jump by 32 ms on the slightest change in the signal.
    crossings: Array = (frames - 0.5 + (threshold - before) / (after - before)) * _FRAME_S
    return crossings


@models.loader
def _session() -> Any:
    import onnxruntime

    # Importing silero_vad would import torch and limit it to one thread.
    spec = importlib.util.find_spec("silero_vad")
    assert spec is not None and spec.origin is not None
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    model = Path(spec.origin).parent / "data" / "silero_vad_16k_sequence.onnx"
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
