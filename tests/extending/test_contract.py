import random
import threading
from typing import ClassVar

import numpy as np
import pytest
from pydantic import PrivateAttr

from featurekit import Audio, Column, Feature, Speech, Transcript
from featurekit.installed.discovery import Catalogue
from featurekit.testing import CHECKS, check_plugin

# TreeTagger's program is not free to ship, so its own tests run the contract on a stand-in.
BUILT_IN = sorted(Catalogue().names - {"treetagger"})


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.slow
def test_every_built_in_keeps_the_contract(name):
    check_plugin(name, options={"asr.model": "openai/whisper-tiny"})


class Sound(Feature):
    def columns(self):
        return [Column("value", "1", "A number")]


class WrongColumn(Sound):
    def compute(self, audio: Audio):
        return {"valeu": 1.0}


class Unseeded(Sound):
    def compute(self, audio: Audio):
        return {"value": random.random()}


class PadsItsBatch(Sound):
    batch_size: ClassVar[int] = 8

    def compute(self, audio: list[Audio]):
        longest = max(len(one.samples) for one in audio)
        return [{"value": np.abs(one.samples).sum() / longest} for one in audio]


class RemembersTheLast(Sound):
    _last: float = PrivateAttr(0.0)

    def compute(self, audio: Audio):
        previous, self._last = self._last, audio.duration_s
        return {"value": previous}


class HoldsALock(Sound):
    _lock: object = PrivateAttr(default_factory=threading.Lock)

    def compute(self, audio: Audio):
        return {"value": 1.0}


class HoldsItsModel(Sound):
    _weights: object = PrivateAttr(default_factory=lambda: np.zeros(1_000_000))

    def compute(self, audio: Audio):
        return {"value": 1.0}


class ScalesInPlace(Sound):
    def compute(self, audio: Audio):
        audio.samples[:] *= 2
        return {"value": 1.0}


class EditsTheRoles(Sound):
    def compute(self, transcript: Transcript):
        transcript.roles.clear()
        return {"value": 1.0}


class NeedsSpeech(Sound):
    def compute(self, speech: Speech):
        return {"value": 1 / speech.speech_s}


class NeedsAWindow(Sound):
    def compute(self, audio: Audio):
        return {"value": audio.samples[400]}


class InfiniteOnEmptyText(Sound):
    def compute(self, transcript: Transcript):
        return {"value": 1.0 if transcript.words else np.inf}


BROKEN = {
    WrongColumn: "check_columns",
    Unseeded: "check_repeatable",
    PadsItsBatch: "check_batches",
    RemembersTheLast: "check_batches",
    HoldsALock: "check_pickles",
    HoldsItsModel: "check_pickles",
    ScalesInPlace: "check_inputs_unchanged",
    EditsTheRoles: "check_inputs_unchanged",
    NeedsSpeech: "check_degenerate_inputs",
    NeedsAWindow: "check_degenerate_inputs",
    InfiniteOnEmptyText: "check_degenerate_inputs",
}


@pytest.mark.parametrize(("plugin", "check"), BROKEN.items())
@pytest.mark.slow
def test_each_check_fails_on_a_plugin_broken_for_it(plugin, check):
    with pytest.raises(AssertionError, match=f"{check}: "):
        check_plugin(plugin)


def test_no_check_lacks_a_broken_plugin():
    assert set(BROKEN.values()) == {check.__name__ for check in CHECKS}
