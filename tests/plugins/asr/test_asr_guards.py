"""Whisper's faults depend on the processor, so they are injected here, into a real model's readings."""

from types import SimpleNamespace

import numpy as np
import pytest

import featurekit
from featurekit import FeaturekitError, Problem
from featurekit_plugins.asr import whisper
from featurekit_plugins.asr.recogniser import assemble
from featurekit_plugins.asr.rehearing import is_doubtful, listen, loops
from featurekit_plugins.asr.whisper import Listener, Reading, Word
from featurekit_plugins.asr.windows import pack
from support import STUDY


class Faulty(Listener):
    def __init__(self, *faults):
        super().__init__(whisper.load("openai/whisper-tiny", "cpu", 1), language="en", prompt="", beam_size=1)
        self.faults, self.seconds = list(faults), []

    def _hear(self, windows):
        self.seconds += [len(samples) / 16_000 for samples in windows]
        return [self.faults.pop()(one) if self.faults else one for one in super()._hear(windows)]


@pytest.fixture(scope="module")
def sound():
    recording = featurekit.Recording("a", audio=STUDY / "s09.ogg")
    speech = featurekit.compute(recording, "speech")
    (window,) = pack(featurekit.compute(recording, "audio"), speech.anyone)
    return window, speech


def stops_early(reading):
    return Reading(tuple(word for word in reading.words if word.end < 12))


def skips_the_middle(reading):
    return Reading(tuple(word for word in reading.words if not 10 < word.end < 14))


def never_ends(reading):
    return Reading(tuple(Word(" and", at, at + 0.1) for at in np.arange(0, 22, 0.1)), finished=False)


def repeats_a_phrase(reading):
    last = reading.words[-1].end
    return Reading((*reading.words, *(Word(word.text, last, last) for word in reading.words[-9:])))


@pytest.mark.parametrize("fault", [stops_early, skips_the_middle, never_ends, repeats_a_phrase])
@pytest.mark.slow
def test_a_faulty_window_is_heard_again(sound, fault):
    window, speech = sound
    listener = Faulty(fault)
    transcript = assemble(listen(listener, [window]), speech, language="en")
    assert len(listener.seconds) > 1
    assert [transcript.words.count(word) for word in ("children", "probably", "window")] == [1, 1, 1]
    assert len(transcript.words) == pytest.approx(72, abs=4)
    assert not transcript.notices


@pytest.mark.slow
def test_a_faultless_window_is_heard_once(sound):
    listener = Faulty()
    listen(listener, [sound[0]])
    assert len(listener.seconds) == 1


@pytest.mark.slow
def test_a_window_of_a_few_samples_has_no_words(sound):
    listener, few = Faulty(), np.full(80, 0.01, dtype=np.float32)
    assert listener.hear([few]) == [Reading(())]
    before, spoken, after = listener.hear([few, sound[0].samples()[:64_000], np.resize(few, 1599)])
    assert spoken.words and before == after == Reading(())
    assert listener.seconds == [4]


@pytest.mark.parametrize(
    ("prompt", "no_speech", "score", "kept"),
    [("", 0.7, -1.1, False), ("", 0.7, -0.9, True), ("", 0.4, -1.1, True), ("Um.", 0.4, -1.1, False)],
)
@pytest.mark.slow
def test_an_unsure_reading_of_what_is_probably_not_speech_is_dropped(
    sound, monkeypatch, prompt, no_speech, score, kept
):
    model = whisper.load("openai/whisper-tiny", "cpu", 1)
    listener, real = Listener(model, language="en", prompt=prompt, beam_size=1), model.model

    def generate(*arguments, **options):
        (result,) = real.generate(*arguments, **options)
        return [SimpleNamespace(sequences_ids=result.sequences_ids, no_speech_prob=no_speech, scores=[score])]

    others = {name: getattr(real, name) for name in ("encode", "align", "device", "device_index")}
    monkeypatch.setattr(model, "model", SimpleNamespace(generate=generate, **others))
    (reading,) = listener.hear([sound[0].samples()[:64_000]])
    assert bool(reading.words) == kept


def test_a_person_may_repeat_a_word():
    assert not loops(Reading(tuple(Word(" no", at, at + 0.2) for at in np.arange(0, 3, 0.2))))


def test_a_loop_that_fills_the_window_at_a_human_pace_is_doubted(sound):
    times = np.arange(0, sound[0].length, 0.3)
    assert is_doubtful(sound[0], Reading(tuple(Word(" cookie", at, at + 0.3) for at in times)))


def test_speech_that_stays_wordless_is_reported_and_is_no_pause(sound):
    window, speech = sound
    transcript = assemble([(window, Reading(()))], speech, language="en")
    assert "gave no words" in transcript.notices[0]
    assert transcript.facts["asr_wordless_s"] == pytest.approx(speech.speech_s, abs=0.06)
    assert [(one.start, one.end) for one in transcript.utterances] == pytest.approx(speech.anyone, abs=1e-3)


def test_a_loop_that_stays_fails_the_recording(sound):
    window, speech = sound
    result = assemble([(window, never_ends(None))], speech, language="en")
    assert isinstance(result, Problem)
    assert "repeating itself" in str(result)


@pytest.mark.slow
def test_a_batch_is_halved_when_memory_runs_out(sound):
    class Cramped(Faulty):
        room = 2

        def _hear(self, windows):
            if len(windows) > self.room:
                raise RuntimeError("CUDA failed with error out of memory")
            return super()._hear(windows)

    listener, pieces = Cramped(), sound[0].audio.cut(sound[1].anyone[[0, 1, -1]])
    texts = ["".join(word.text for word in one.words) for one in listener.hear(pieces)]
    assert all(word in text for word, text in zip(("children", "shelf", "window"), texts, strict=True))
    listener.room = 0
    with pytest.raises(FeaturekitError, match="too little free memory"):
        listener.hear(pieces)


def test_punctuation_and_word_parts_join_their_word():
    units = [
        ("-", 0, 1),
        (" A", 1, 2),
        (" dish", 2, 3),
        ("-cloth", 3, 4),
        (",", 4, 5),
        ("好", 5, 6),
        ("。", 6, 7),
    ]
    words = whisper._attach_punctuation(
        [dict(zip(("word", "start", "end"), one, strict=True)) for one in units]
    )
    assert words == (Word(" A", 1, 2), Word(" dish-cloth,", 2, 4), Word("好。", 5, 6))
