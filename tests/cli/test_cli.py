import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

import featurekit
from support import COMMAND, STUDY, cli, environment

pytestmark = pytest.mark.slow
MODEL_LIBRARIES = {
    "torch",
    "transformers",
    "spacy",
    "librosa",
    "onnxruntime",
    "gensim",
    "ctranslate2",
    "sklearn",
}


def imported(*arguments, cwd=None):
    done = cli(*arguments, cwd=cwd, env=environment(PYTHONPROFILEIMPORTTIME="1"))
    assert done.returncode == 0, done.stderr[-2000:]
    return {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines() if "|" in line}


@pytest.fixture
def study(tmp_path):
    for file in STUDY.glob("s0[123].*"):
        shutil.copy(file, tmp_path)
    return tmp_path


def test_the_main_job_then_a_cached_rerun_that_imports_no_model_library(study):
    first = cli("extract", "--plugins", "pause,mfcc,dte", cwd=study)
    assert (first.returncode, first.stdout) == (0, "")
    written = (study / "features.csv").read_bytes()
    features = featurekit.read(study / "features.csv").features
    assert features.shape == (3, 11 + 54 + 768)
    assert features.notna().all().all()
    assert not imported("extract", "--plugins", "pause,mfcc,dte", cwd=study) & {*MODEL_LIBRARIES, "pandas"}
    assert (study / "features.csv").read_bytes() == written
    sidecar = json.loads((study / "features.csv.json").read_text())
    assert sidecar["format_version"] == 1
    assert sidecar["columns"][0] | {"description": ""} == {
        "name": "pause__speech_s",
        "unit": "s",
        "description": "",
        "set": "pause",
        "plugin": "pause",
        "modality": "acoustic",
    }
    assert sidecar["columns"][-1]["set"] == "dte__distilbert_base_uncased_b_mean"
    assert sidecar["columns"][-1]["modality"] == "linguistic"
    assert {"audio_sha256", "transcript_sha256", "sample_rate", "codec", "transcript_source"} < set(
        sidecar["recordings"][0]
    )
    assert {"torch", "onnxruntime"} < set(sidecar["libraries"])
    assert len(sidecar["models"]["distilbert/distilbert-base-uncased"]) == 40
    assert "cookie" not in json.dumps(sidecar)


def test_the_main_job_on_real_speech(data, tmp_path):
    copy = shutil.copytree(data / "speech_librispeech", tmp_path / "copy", copy_function=shutil.copyfile)
    copy.chmod(0o755)
    assert cli("extract", "--plugins", "pause,mfcc,dte", cwd=copy).returncode == 0
    features = featurekit.read(copy / "features.csv").features
    assert len(features) == 50
    # The length of a pause is undefined in a clip without one.
    undefined = features.columns[features.isna().any()]
    assert set(undefined) <= {f"pause__{name}_s" for name in ("mean", "median", "sd", "max")}
    assert features["pause__mean_s"].isna().equals(features["pause__count"] == 0)


def test_a_corrupt_file_costs_one_row(study):
    (study / "s02.ogg").write_bytes(b"not a sound" * 100)
    done = cli("extract", "--plugins", "pause,diversity", cwd=study)
    assert done.returncode == 1
    assert "Failed: s02.ogg: " in done.stderr
    assert "Traceback" not in done.stderr
    features = featurekit.read(study / "features.csv").features
    assert features["pause__speech_s"].isna().tolist() == [False, True, False]
    assert features["diversity__words"].notna().all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--plugins"),
        (["--plugins", "mfc"], "Did you mean 'mfcc'"),
        (["--plugins", "pause", "--set", "long_s"], "NAME=VALUE"),
        (["--plugins", "pause", "-o", "missing/out.csv"], "does not exist"),
        (["--plugins", "pause", "-o", "out.xls"], ".parquet"),
        (["--plugins", "pause", "-o", "labels.csv", "--metadata", "labels.csv"], "is an input"),
        (["--plugins", "pause", "nowhere"], "nowhere"),
        (["--config", "labels.csv"], "neither a TOML config"),
    ],
)
def test_a_refusal_exits_with_2_and_does_nothing(study, arguments, message):
    (study / "labels.csv").write_text("id,group\ns01,a\n")
    before = {path: path.read_bytes() for path in study.iterdir()}
    done = cli("extract", *arguments, cwd=study)
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert {path: path.read_bytes() for path in study.iterdir()} == before


@pytest.mark.parametrize("arguments", [["--help"], ["plugins"], ["recipes"]])
def test_listings_import_nothing_heavy(arguments):
    assert not imported(*arguments) & {*MODEL_LIBRARIES, "numpy"}


def test_the_listing_read_from_source_agrees_with_the_classes():
    from featurekit.installed.discovery import Catalogue

    catalogue = Catalogue()
    listed = json.loads(cli("plugins", "--json").stdout)
    assert {one["name"] for one in listed} == catalogue.names
    for one in listed:
        step = catalogue.load(one["name"])
        assert one["kind"] == ("feature" if issubclass(step, featurekit.Feature) else "step")
        assert one["summary"] == step.__doc__.splitlines()[0]


def test_describe_shows_plugins_and_recipes():
    assert "| `pause__mean_s` | s |" in cli("describe", "pause").stdout
    assert "319 columns" in cli("describe", "gonzalez2021").stdout
    assert "Did you mean 'pause'" in cli("describe", "pauses").stderr


def test_a_terminal_gets_a_progress_bar_and_quiet_gets_nothing(study):
    screen, terminal = pty.openpty()
    command = [*COMMAND, "extract", "--plugins", "pause", "--no-cache"]
    process = subprocess.Popen(command, cwd=study, stderr=terminal, env=environment(TERM="xterm"))
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    assert process.wait() == 0
    assert "━".encode() in shown
    assert b"3/3" in shown
    assert cli(*command[3:], "--quiet", cwd=study).stderr == ""


def test_a_script_needs_no_main_guard_and_no_packaging(study):
    script = study / "script.py"
    script.write_text(
        "import featurekit\n"
        "print('started')\n"
        "class Seconds(featurekit.Feature):\n"
        "    def columns(self): return [featurekit.Column('s', 's', 'Length')]\n"
        "    def compute(self, audio: featurekit.Audio): return {'s': audio.duration_s}\n"
        "print((featurekit.extract('.', [Seconds], jobs=2).features > 20).sum().item())\n"
    )
    done = subprocess.run([sys.executable, script], cwd=study, capture_output=True, text=True)
    assert done.stdout.split() == ["started", "3"], done.stderr


def test_after_models_fetch_a_run_opens_no_connection(study, tmp_path_factory):
    guard = tmp_path_factory.mktemp("guard")
    (guard / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def refuse(event, arguments):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo'):\n"
        "        os._exit(99)\n"
        "sys.addaudithook(refuse)\n"
    )
    chosen = ["--plugins", "dte,pos", "--set", "asr.model=openai/whisper-tiny", "--asr", "all"]
    assert "openai/whisper-tiny" in cli("models", "fetch", *chosen).stderr
    on_disk = {one["name"] for one in json.loads(cli("models", "list", "--json").stdout) if one["path"]}
    assert {"openai/whisper-tiny", "en_core_web_sm"} <= on_disk
    done = cli("extract", "s01.ogg", *chosen, cwd=study, env=environment(guard))
    assert done.returncode == 0, done.stderr
