"""Settings and replacements of a step reach the step that it refines."""

import numpy as np
import pytest

import featurekit
from featurekit import (
    Audio,
    AudioSource,
    Column,
    Feature,
    FeaturekitError,
    Pitch,
    Speech,
    Step,
    Transcript,
    Turns,
)
from featurekit.commands.start import plan_features
from support import ROOT


class Decoder(Step):
    def compute(self, audio_source: AudioSource, speaker_turns: Turns) -> Audio: ...


class Tracker(Step):
    def compute(self, audio: Audio) -> Pitch: ...


def planned(plugins, **choices):
    return plan_features(plugins, **choices)[1]


def feeders(graph, name):
    return {parameter: link.node for parameter, link in graph.vertices[name].inputs.items()}


def test_the_detector_and_the_decoder_run_once_for_everyone():
    graph = planned("pause,mfcc,fluency", options={"audio.channel": 1, "speech.threshold": 0.3})
    assert [name for name, (plugin, _) in graph.steps.items() if plugin in ("sound", "activity")] == [
        "sound",
        "activity",
    ]
    assert (graph.steps["sound"][1].channel, graph.steps["activity"][1].threshold) == (1, 0.3)
    assert feeders(graph, "asr") == {"audio": "sound", "speech": "activity", "language": "language"}


@pytest.mark.slow
def test_a_replaced_step_stands_in_for_the_one_that_it_refined():
    assert feeders(planned("diversity", use={"speech": "energy_vad"}), "asr")["speech"] == "speech"
    graph = planned("pause", use={"audio": Decoder})
    assert feeders(graph, "activity") == {"audio": "audio"} and "sound" not in graph.steps


def test_a_stand_in_makes_no_loop_and_yields_to_a_stated_input():
    class Diarizer(Step):
        def compute(self, activity) -> Turns: ...

    use, options = {"speech": "energy_vad", "mine": Diarizer}, {"speaker_turns.inputs.diarizer": "mine"}
    graph = planned("fluency", use=use, options=options | {"asr.inputs.speech": "activity"})
    assert feeders(graph, "mine")["activity"] == feeders(graph, "asr")["speech"] == "activity"


@pytest.mark.slow
def test_another_tracker_reaches_f0_and_takes_no_option_in_silence():
    graph = planned("f0", use={"pitch": Tracker})
    assert isinstance(graph.steps[feeders(graph, "f0")["pitch"]][1], Tracker)
    with pytest.raises(FeaturekitError, match="no option of 'f0' called 'floor_hz'"):
        planned("f0", use={"pitch": Tracker}, options={"f0.floor_hz": 75})


def test_the_command_line_overrides_a_config_by_either_name(tmp_path):
    config = tmp_path / "config.toml"
    for written, given in (("sound", "audio"), ("audio", "sound")):
        config.write_text(f'plugins = ["mfcc"]\n[steps.{written}]\nchannel = 0\nnormalize = false')
        graph = planned(None, config=config, options={f"{given}.channel": 1})
        sound = graph.steps[feeders(graph, "audio")["sound"]][1]
        assert (sound.channel, sound.normalize) == (1, False)
        assert feeders(graph, "activity") == {"audio": "sound"}


def test_a_copy_has_settings_of_its_own(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('plugins = ["f0", "high"]\n[steps]\nf0.floor_hz = 50\nhigh.use = "f0"')
    graph = planned(None, config=config, options={"high.ceiling_hz": 900})
    trackers = [graph.steps[feeders(graph, name)["pitch"]][1] for name in ("f0", "high")]
    assert [(one.floor_hz, one.ceiling_hz) for one in trackers] == [(50, 600), (60, 900)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"audio.chanel": 1}, "'audio' called 'chanel'. Did you mean 'channel'"),
        ({"audio.channel": -1}, "audio.channel: "),
        ({"transcript.repair": "drop"}, "Did you mean 'repairs'"),
    ],
)
def test_a_mistake_is_named_as_it_was_typed(options, message):
    with pytest.raises(FeaturekitError, match=message):
        planned("fluency", options=options)


class Reader(Feature):
    def columns(self):
        return [Column("a", "1", "x")]

    def compute(self, pitch: Pitch, speech: Speech): ...

    def connected(self, inputs):
        assert inputs["speech"].min_pause_s == 1
        return self


def test_a_step_sees_its_feeders_options_and_no_feature_stands_in():
    graph = planned(["f0", Reader], use={"f0": "pause"}, options={"speech.min_pause_s": 1})
    assert feeders(graph, "reader")["pitch"] == "pitch"


def test_a_replacement_gets_the_base_of_a_step_that_waits_for_it():
    class Guess(Step):
        def compute(self, transcript: Transcript, audio: Audio) -> Turns: ...

    graph = planned("pause", use={"speaker_turns": Guess})
    assert feeders(graph, "speaker_turns") == {"transcript": "typed_transcript", "audio": "sound"}


def test_a_replacement_is_not_given_settings_that_were_for_the_old_plugin():
    class Recogniser(Step):
        def compute(self, sound: Audio) -> Transcript: ...

    assert feeders(planned("diversity", recipe="gonzalez2021", use={"asr": Recogniser}), "asr") == {
        "sound": "sound"
    }
    graph = planned("f0", config=ROOT / "tests/released/1/features.csv.json", use={"pitch": Tracker})
    assert isinstance(graph.steps[feeders(graph, "f0")["pitch"]][1], Tracker)


def test_an_input_that_both_steps_have_goes_to_both_also_through_a_sidecar(tmp_path):
    options = {"speech.inputs.audio": "denoised", "speech.threshold": 0.3}
    recording = featurekit.Recording("a", np.zeros(16_000), 16_000)
    featurekit.extract(recording, "pause", options=options).write(tmp_path / "out.csv")
    for graph in (planned("pause", options=options), planned(None, config=tmp_path / "out.csv.json")):
        assert feeders(graph, "speech") == {"audio": "denoised", "activity": "activity"}
        assert (feeders(graph, "activity"), graph.steps["activity"][1].threshold) == (
            {"audio": "denoised"},
            0.3,
        )


def test_a_misspelt_option_in_an_edited_sidecar_is_refused(tmp_path):
    sidecar = (ROOT / "tests/released/1/features.csv.json").read_text()
    (tmp_path / "edited.json").write_text(sidecar.replace('"channel":', '"chanel":'))
    with pytest.raises(FeaturekitError, match="Did you mean 'channel'"):
        planned(None, config=tmp_path / "edited.json")
