"""--asr, and `transcribe` as the same thing in two commands."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

import featurekit
from featurekit.cli import app
from support import STUDY

TINY = {"asr.model": "openai/whisper-tiny"}
TYPED = "Three typed words."


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Shared, so that each recording is recognised once."""
    return tmp_path_factory.mktemp("recognised")


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study").mkdir()
    for name in ("s03", "s04"):
        shutil.copy(STUDY / f"{name}.ogg", tmp_path / "study")
    return tmp_path / "study"


@pytest.fixture
def extract(cache):
    def run(inputs, plugins="diversity", **settings):
        return featurekit.extract(inputs, plugins, options=TINY, cache_dir=cache, **settings)

    return run


@pytest.fixture
def transcribe(cache):
    def run(*arguments):
        fixed = ["transcribe", "--set", "asr.model=openai/whisper-tiny", "--cache-dir", cache]
        return CliRunner().invoke(app, list(map(str, [*fixed, *arguments])))

    return run


def words(matrix):
    return matrix.features["diversity__words"].tolist()


@pytest.mark.slow
def test_an_audio_only_folder_gets_text_features(study, extract):
    matrix = extract(study)
    assert words(matrix) == pytest.approx([66, 32], rel=0.15)  # As in the typed transcripts.
    assert matrix.recordings["transcript_source"].tolist() == ["asr", "asr"]


def test_acoustic_features_need_no_recogniser(study):
    matrix = featurekit.extract(study, "pause", options={"asr.model": "./absent"})
    assert not matrix.features.isna().any(axis=None)


def test_a_missing_transcript_is_not_recognised_unasked(study, extract):
    (study / "s03.txt").write_text(TYPED)
    with pytest.warns(UserWarning, match="s04.*--asr missing.*--asr all"):
        assert np.array_equal(words(extract(study)), [3, np.nan], equal_nan=True)


@pytest.mark.slow
def test_asr_missing_and_all(study, extract):
    recognised = words(extract(study))
    (study / "s03.txt").write_text(TYPED)
    mixed = extract(study, asr="missing")
    assert words(mixed) == [3, recognised[1]]
    assert any("1 of 2 transcripts come from speech" in report.message for report in mixed.reports)
    assert words(extract(study, asr="all")) == recognised


def test_asr_never(study, extract):
    with pytest.warns(UserWarning, match="2 of 2 recordings failed"):
        assert np.isnan(words(extract(study, asr="never"))).all()


@pytest.mark.slow
def test_asr_all_leaves_out_the_investigator(extract):
    files = [STUDY / "s07.ogg", STUDY / "s07.cha"]
    transcript = featurekit.compute(files, "transcript", asr="all", options=TINY)
    assert "picture" in transcript.utterances[0].text
    assert transcript.words[:2] == ("two", "accidents")


@pytest.mark.parametrize("with_turns", [False, True])
@pytest.mark.slow
def test_written_json_gives_the_features_of_asr_all(study, extract, transcribe, with_turns):
    if with_turns:
        turns = [("INV", 0, 3), ("PAR", 3, 21)]
        lines = [
            f"SPEAKER s04 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for who, start, length in turns
        ]
        (study / "s04.rttm").write_text("".join(lines))
    plugins = "diversity,readability,fluency,pause"
    direct = extract(study, plugins, asr="all")
    assert transcribe(study, "-o", study).exit_code == 0
    from_files = extract(study, plugins, asr="never")
    assert from_files.recordings["transcript_source"].tolist() == ["whisper", "whisper"]
    assert from_files.features.equals(direct.features)


@pytest.mark.parametrize("layout", ["json", "srt", "txt"])
@pytest.mark.slow
def test_each_format_holds_the_same_speech(study, cache, transcribe, layout):
    recognised = featurekit.compute(study / "s04.ogg", "asr", options=TINY, cache_dir=cache)
    assert transcribe(study, "-o", study.parent / "out", "--format", layout).exit_code == 0
    read = featurekit.compute(study.parent / "out" / f"s04.{layout}", "transcript")
    assert read.words == recognised.words
    assert read.machine
    if layout != "txt":
        assert [(one.start, one.end) for one in read.own] == [(one.start, one.end) for one in recognised.own]


@pytest.mark.slow
def test_a_corrected_file_is_kept_and_an_untouched_one_is_renewed(study, transcribe):
    out = study.parent / "out"
    arguments = [study, "-o", out, "--format", "txt"]
    assert [transcribe(*arguments).exit_code for _ in range(2)] == [0, 0]
    (out / "s03.txt").write_text(TYPED)
    untouched = (out / "s04.txt").stat().st_ino
    result = transcribe(*arguments)
    assert (result.exit_code, (out / "s03.txt").read_text()) == (1, TYPED)
    counts = featurekit.extract(out, "fluency").features
    assert counts["fluency__fillers"].notna().to_dict() == {"s03": True, "s04": False}
    assert counts["fluency__machine_fillers"].notna().to_dict() == {"s03": False, "s04": True}
    assert "s03.txt was typed or corrected" in result.stderr
    assert (out / "s04.txt").stat().st_ino != untouched


@pytest.mark.parametrize("layout", ["txt", "json"])
def test_a_typed_transcript_is_neither_replaced_nor_hidden(study, transcribe, extract, layout):
    for name in ("s03", "s04"):
        (study / f"{name}.txt").write_text(TYPED)
    assert transcribe(study, "-o", study, "--format", layout).exit_code == 2
    assert words(extract(study)) == [3, 3]


@pytest.mark.slow
def test_a_file_to_correct_that_extract_would_ignore_is_pointed_out(study, transcribe):
    transcribe(study, "-o", study)
    result = transcribe(study, "-o", study, "--format", "srt")
    assert "reads the .json file and ignores the .srt" in result.stderr


@pytest.mark.slow
def test_ids_stay_inside_the_output_folder(study, transcribe):
    ids = ["../outside", study / "absolute", "visit/one", "visit/ONE"]
    (study / "list.csv").write_text("id,audio\n" + "".join(f"{id},s03.ogg\n" for id in ids))
    result = transcribe(study / "list.csv", "-o", study / "out")
    assert result.exit_code == 1
    assert result.stderr.count("outside the output folder") == 2
    assert list(study.parent.rglob("*.json")) == [study / "out" / "visit" / "one.json"]


@pytest.mark.slow
def test_a_part_of_a_file_is_timed_from_the_files_start(study, transcribe):
    (study / "list.csv").write_text("id,audio,start,end\nlate,s03.ogg,10,20\n")
    assert transcribe(study / "list.csv", "-o", study / "out").exit_code == 0
    segments = json.loads((study / "out" / "late.json").read_text())["segments"]
    assert 10 <= segments[0]["start"] == segments[0]["words"][0]["start"] < segments[-1]["end"] <= 20


@pytest.mark.slow
def test_a_bad_file_costs_only_its_own_transcript(study, transcribe):
    (study / "bad.wav").write_text("not sound")
    result = transcribe(study, "-o", study.parent / "out")
    assert result.exit_code == 1
    assert "bad.wav" in result.stderr
    assert sorted(file.name for file in study.parent.glob("out/[!.]*")) == ["s03.json", "s04.json"]


def test_an_output_that_is_a_file_is_refused(study, transcribe):
    assert "is a file" in str(transcribe(study, "-o", study / "s03.ogg").exception)


@pytest.mark.slow
def test_a_later_run_needs_neither_the_network_nor_torch(study, extract):
    extract(study)
    script = """if True:
        import sys
        from featurekit.cli import main

        def forbid(event, arguments):
            assert event not in ("socket.connect", "socket.getaddrinfo"), event
            assert event != "import" or arguments[0] not in ("torch", "transformers"), arguments[0]

        sys.addaudithook(forbid)
        main()
    """
    arguments = ["transcribe", "s03.ogg", "-o", "out", "--set", "asr.model=openai/whisper-tiny", "--no-cache"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=study, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "kitchen" in (study / "out" / "s03.json").read_text()


@pytest.mark.slow
def test_a_recording_in_another_language_is_not_heard_as_english(study, extract):
    (study / "list.csv").write_text("audio,language\ns03.ogg,spa\ns04.ogg,English\n")
    with pytest.warns(UserWarning, match="1 of 2.*s03.ogg: its language is 'es'.*--set asr.language"):
        assert np.isnan(words(extract(study / "list.csv"))).tolist() == [True, False]


@pytest.mark.parametrize(("stated", "whispers"), [("tgl", "tl"), ("nb", "no"), ("cmn", "zh")])
@pytest.mark.slow
def test_whispers_own_code_for_a_language_is_accepted(stated, whispers):
    silence = featurekit.Recording("a", np.zeros(16_000), 16_000, language=stated)
    assert featurekit.compute(silence, "asr", options=TINY | {"asr.language": whispers}).language == whispers


@pytest.mark.slow
def test_a_language_given_by_name_is_answered_with_the_remedy():
    silence = featurekit.Recording("a", np.zeros(16_000), 16_000, language="es")
    with pytest.raises(featurekit.Problem, match="Give Whisper's code"):
        featurekit.compute(silence, "asr", options=TINY | {"asr.language": "Spanish"})
