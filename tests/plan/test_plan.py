import json
from importlib.metadata import distribution

import numpy as np
import pytest

import featurekit
from featurekit import Column, Feature, FeaturekitError, Recording, Speech, Step
from featurekit.commands.start import plan_features, start
from featurekit.installed.registry import recipes
from support import STUDY


def names(plugins=None, **choices):
    return [column.name for column in plan_features(plugins, **choices)[1].columns]


def feature(*named, **members):
    declared = {"columns": lambda self: [Column(name, "1", "x") for name in named], "__module__": __name__}
    return type("Made", (Feature,), declared | {"compute": lambda self: {}} | members)


class Unbatched(Feature):
    batch_size = 4

    def compute(self, speech: Speech):
        return {}


class NeedsALibrary(Feature):
    libraries = ("a-library-that-nobody-has",)
    extra = "magic"

    def columns(self):
        return [Column("a", "1", "x")]

    def compute(self):
        return {}


@pytest.mark.parametrize(
    ("plugins", "choices", "message"),
    [
        ("paus", {}, "no plugin 'paus'. Did you mean 'pause'"),
        (None, {}, "Say what to measure"),
        (None, {"recipe": "gonzales2021"}, "Did you mean 'gonzalez2021'"),
        ("dte", {"recipe": "gonzalez2021"}, "no feature in this recipe"),
        ("pause,pause", {}, "listed twice"),
        ("speech", {}, "step with no columns"),
        ("pause", {"options": {"pause.long": 1}}, "Did you mean 'long_s'"),
        ("pause", {"options": {"pause.long_s": "-1"}}, r"pause.long_s: .*greater than 0"),
        ("pause", {"options": {"pause.long_s": "nan"}}, "pause.long_s"),
        ("pause", {"options": {"pase.long_s": 1}}, "Did you mean 'pause'"),
        ("pause", {"options": {"pause": 1}}, "STEP.OPTION"),
        ("pause", {"options": {"pause.columns": "cont"}}, "Did you mean 'count'"),
        ("pause", {"options": {"pause.inputs.speach": "speech"}}, "Did you mean 'speech'"),
        ("pause", {"options": {"speech.inputs.audio": "pause"}}, "pause → speech → pause"),
        ("pause", {"use": {"speech": "spectrogram"}}, "needs a Speech .* gives a Spectrogram"),
        ("pause", {"use": {"spech": "energy_vad"}}, "Did you mean 'speech'"),
        (
            "pause",
            {"use": {"speech": "energy_vad"}, "options": {"energy_vad.min_pause_s": 1}},
            "speech.OPTION",
        ),
        ("pause", {"asr": "sometimes"}, "asr"),
        (feature("a", "a"), {}, "two columns called 'a'"),
        (feature("Bad Name"), {}, "use a-z"),
        (feature("a", compute=lambda self, noise: {}), {}, r"no plugin \(needed by 'made'\) 'noise'"),
        (feature(), {}, "one or more featurekit.Column"),
        (feature(columns=lambda self: ["a"]), {}, "one or more featurekit.Column"),
        (feature("a", compute=lambda speech: {}), {}, "must take self"),
        (feature("a", compute=lambda self, **inputs: {}), {}, "must take self"),
        ("pause", {"options": {"pause.columns": []}}, "no column of 'pause'"),
        (feature("a", libraries="scipy"), {}, "not one string"),
        (feature("a", models=lambda self: ""), {}, "not one string"),
        (feature("a", __annotations__={"use": int}, use=1), {}, "'use', which configs reserve"),
        (Unbatched, {}, r"annotate 'speech' as list\[Speech\]"),
        (NeedsALibrary, {}, r"featurekit\[magic\].*pip install"),
    ],
)
def test_a_mistake_is_named_before_any_work(plugins, choices, message):
    with pytest.raises(FeaturekitError, match=message):
        plan_features(plugins, **choices)


def test_columns_follow_the_order_of_plugins_and_of_the_selection():
    chosen = names("mfcc,pause", options={"pause.columns": "max_s,count", "mfcc.columns": ["c03_sd"]})
    assert chosen == ["mfcc__c03_sd", "pause__max_s", "pause__count"]


def test_plugins_narrow_a_recipe_and_keep_its_settings():
    assert names("f0", recipe="gonzalez2021") == ["f0__mean_hz", "f0__sd_hz"]


def test_vectors_are_numbered_with_a_fixed_width():
    assert Column("v", "1", "x", size=300).names()[::299] == ["v000", "v299"]
    assert Column("s_", "1", "x", size=1024).names()[::1023] == ["s_0000", "s_1023"]


def test_one_plugin_runs_twice_under_two_names(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text(
        'plugins = ["pause", "coarse"]\n'
        '[steps.coarse]\nuse = "pause"\ninputs = { speech = "coarse_speech" }\n'
        '[steps.coarse_speech]\nuse = "speech"\nmin_pause_s = 2.5\n',
        encoding="utf-8-sig",
    )
    row = featurekit.extract(STUDY / "s02.ogg", config=config).features.iloc[0]
    assert row["coarse__count"] == 1  # The script of s02 has one pause of over 2.5 s.
    assert row["pause__count"] > 4
    config.write_text(config.read_text("utf-8-sig") + "[steps.pause]\nlong_s = 1\n")
    assert names("coarse", config=config)[0] == "coarse__speech_s"


@pytest.mark.slow
def test_a_sidecar_rebuilds_the_same_matrix(tmp_path):
    first = featurekit.extract(
        STUDY,
        ["mfcc", "pause"],
        use={"speech": "energy_vad"},
        options={"pause": {"long_s": 1, "columns": ["long_count"]}, "mfcc.frames": "all"},
        speaker="all",
        metadata=STUDY / "labels.csv",
    )
    first.write(tmp_path / "first.csv")
    featurekit.extract(STUDY, config=tmp_path / "first.csv.json", cache=False).write(tmp_path / "second.csv")
    assert (tmp_path / "second.csv").read_bytes() == (tmp_path / "first.csv").read_bytes()
    sidecar = json.loads((tmp_path / "second.csv.json").read_text())
    assert sidecar["config"] == json.loads((tmp_path / "first.csv.json").read_text())["config"]
    assert sidecar["config"]["steps"]["sound"]["normalize"] is True


@pytest.mark.parametrize("asr", ["never", "all"])
@pytest.mark.parametrize("recipe", recipes())
@pytest.mark.slow
def test_every_recipes_sidecar_plans_the_same_work(tmp_path, recipe, asr):
    def planned(**settings):
        run = start(STUDY / "s01.ogg", None, None, settings)
        graph = run.graph
        run._used = graph.plan(graph.needs(without=["asr"] * (asr == "never"))).nodes
        work = [(name, vertex.step, vertex.inputs) for name, vertex in graph.vertices.items()]
        return graph.columns, work, run._description()

    first = planned(recipe=recipe, asr=asr)
    (tmp_path / "out.json").write_text(json.dumps(first[-1]))
    assert planned(config=tmp_path / "out.json") == first


def test_a_sidecar_finds_its_runs_results_in_the_cache():
    """A float option whose default is written 60 comes back as 60.0, which is another cache key."""
    entries = distribution("featurekit").entry_points.select(group="featurekit.plugins")
    steps = [entry.load()() for entry in entries]
    assert len(steps) > 30
    for step in steps:
        assert repr(type(step).model_validate(step.model_dump(mode="json"))) == repr(step)


@pytest.mark.slow
def test_a_sidecar_does_not_take_a_users_class_for_the_plugin_of_that_name(tmp_path):
    class Pause(Feature):
        long_s: float = 2.0

        def columns(self):
            return [Column("long_s", "s", "x")]

        def compute(self, transcript):
            return {"long_s": self.long_s}

    recording, sidecar = Recording("a", transcript="Yes."), tmp_path / "out.csv.json"
    featurekit.extract(recording, Pause(long_s=7)).write(tmp_path / "out.csv")
    with pytest.raises(FeaturekitError, match="not an installed plugin"):
        featurekit.extract(recording, config=sidecar)
    assert featurekit.extract(recording, config=sidecar, use={"pause": Pause}).table.values[0, 0] == 7


@pytest.mark.slow
def test_a_class_replaces_a_step_without_packaging():
    class FirstSecond(Step):
        def compute(self, audio) -> Speech:
            return Speech.from_spans([(0, 1)], audio)

    recording = Recording("a", np.ones(48_000, dtype=np.float32), 16_000)
    assert featurekit.compute(recording, "pause", use={"speech": FirstSecond})["speech_s"] == 1


def test_a_misspelt_argument_is_refused():
    with pytest.raises(FeaturekitError, match="Did you mean 'speaker'"):
        featurekit.extract(STUDY, "pause", speakr="all")


def test_a_setting_that_has_no_effect_is_pointed_out():
    matrix = featurekit.extract(STUDY / "s01.ogg", "pause", options={"mfcc.frames": "all", "pause.long_s": 1})
    assert [message for message in matrix.problems.message if "no effect" in message] == [
        "This run does not use the step 'mfcc', so its settings have no effect."
    ]
