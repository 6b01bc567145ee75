"""Synthetic look-alikes of the restricted corpora: their layout, and none of their data."""

import numpy as np
import pytest
import soundfile

import featurekit
from featurekit import Audio, Column, Feature
from support import cli

# The interviewer is a 3 kHz tone for a second, and then the participant is a 300 Hz tone for two.
TIME = np.arange(48_000) / 16_000
SOUND = 0.3 * np.sin(2 * np.pi * np.where(TIME < 1, 3000, 300) * TIME)
CHAT = (
    "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tPAR Participant, INV Investigator\n"
    "@ID:\teng|Pitt|PAR|66;|female|{group}||Participant|20||\n@ID:\teng|Pitt|INV|||||Investigator|||\n"
    "*INV:\ttell me what you see . \x150_1000\x15\n*PAR:\tthe boy fell . \x151000_3000\x15\n@End\n"
)
TURNS = '"","speaker","begin","end"\n"1","INV",0,1000\n"2","PAR",1000,3000\n'


class Heard(Feature):
    """How long the measured sound is, and its mean frequency by zero crossings."""

    def columns(self) -> list[Column]:
        return [Column("seconds", "s", ""), Column("hz", "Hz", "")]

    def compute(self, audio: Audio) -> dict[str, float]:
        samples = np.concatenate(audio.cut(audio.turns))
        seconds = len(samples) / audio.sample_rate
        return {"seconds": seconds, "hz": np.count_nonzero(np.diff(samples > 0)) / 2 / seconds}


def build(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            soundfile.write(root / name, SOUND, 16_000)
        else:
            (root / name).write_text(text)
    return root


def measured(inputs):
    matrix = featurekit.extract(inputs, Heard, jobs=1)
    np.testing.assert_allclose(matrix.table.values, [[2, 300]] * len(matrix.table.ids), rtol=0.02)
    return matrix


@pytest.fixture
def adress(tmp_path):
    files = {
        "README.md": "The challenge data.",
        "train/cc_meta_data.txt": "ID   ; age; gender ; mmse\nS001 ; 74; male ; NA\n",
        "train/cd_meta_data.txt": "ID   ; age; gender ; mmse\nS079 ; 66; female ; 11\n",
        "test/meta_data.txt": "ID   ; age; gender\nS160 ; 63; female\n",
    }
    for split, group, id in (("train", "cc/", "S001"), ("train", "cd/", "S079"), ("test", "", "S160")):
        files[f"{split}/Full_wave_enhanced_audio/{group}{id}.wav"] = None
        files[f"{split}/Normalised_audio-chunks/{group}{id}-1-0-3000-1-0-900.wav"] = None
        files[f"{split}/transcription/{group}{id}.cha"] = CHAT.format(group="")
    return build(tmp_path, files)


@pytest.mark.parametrize("inputs", [["."], ["train", "test"]])
@pytest.mark.slow
def test_adress(adress, inputs):
    matrix = measured([adress / name for name in inputs])
    assert matrix.table.ids == ["S001", "S079", "S160"]
    expected = {
        "folder": ["cc", "cd", None],
        "split": ["train", "train", "test"],
        "age": [74, 66, 63],
        "gender": ["male", "female", "female"],
        "mmse": [None, 11, None],
    }
    assert expected.items() <= matrix.table.metadata.items()
    assert [
        report.message for report in matrix.reports if "Normalised_audio-chunks" not in report.message
    ] == []
    assert len(matrix.reports) == 2


@pytest.mark.slow
def test_adress_from_one_command(adress):
    result = cli(
        "extract", "--plugins", "diversity,centroid", "--set", "centroid.frames=all", cwd=adress / "train"
    )
    assert result.returncode == 0, result.stderr
    matrix = featurekit.read(adress / "train/features.csv")
    assert matrix.metadata["folder"].to_dict() == {"S001": "cc", "S079": "cd"}
    assert featurekit.compute(adress / "train/transcription/cc/S001.cha", "transcript").words == (
        "the",
        "boy",
        "fell",
    )
    assert (matrix.features.filter(regex="centroid__mean").iloc[:, 0] < 500).all()


@pytest.mark.slow
def test_adresso(tmp_path):
    files = {
        "train/adresso-train-mmse-scores.csv": '"","adressfname","mmse","dx"\n"1","adrso024",20,"ad"\n'
        '"2","adrso002",30,"cn"\n'
    }
    for name in ("ad/adrso024", "cn/adrso002"):
        files |= {f"train/audio/{name}.wav": None, f"train/segmentation/{name}.csv": TURNS}
    matrix = measured(build(tmp_path / "diagnosis", files).parent)
    assert matrix.table.ids == ["adrso002", "adrso024"]
    assert matrix.table.metadata == {
        "folder": ["cn", "ad"],
        "split": ["train", "train"],
        "mmse": [30, 20],
        "dx": ["cn", "ad"],
    }
    assert matrix.reports == []
    typed = build(tmp_path / "typed", {"adrso002.txt": "The boy fell."})
    first, second = featurekit.find_recordings([tmp_path / "diagnosis", typed])
    assert (first.transcript, first.metadata["mmse"], second.transcript) == (typed / "adrso002.txt", 30, None)


@pytest.mark.slow
def test_adresso_progression(tmp_path):
    files = {}
    for split, name in (
        ("train", "decline/adrsp003"),
        ("train", "no_decline/adrsp001"),
        ("test-dist", "adrspt1"),
    ):
        files |= {f"{split}/audio/{name}.wav": None, f"{split}/segmentation/{name}.csv": TURNS}
    assert measured(build(tmp_path, files)).table.metadata == {
        "folder": ["no_decline", "decline", None],
        "split": ["train", "train", "test"],
    }


@pytest.mark.slow
def test_audio_that_is_measured_whole_among_turn_files_is_named(tmp_path):
    files = {"train/audio/decline/a1.wav": None, "train/audio/no_decline/a2.wav": None}
    build(tmp_path, files | {"train/segmentation/decline/a1.csv": TURNS})
    (notice,) = featurekit.extract(tmp_path, Heard, jobs=1).reports
    assert notice.message == "These have no turn file, so every speaker in them is measured: a2."
    (notice,) = featurekit.extract(tmp_path / "train/audio", Heard, jobs=1).reports
    assert "a1, a2. To use the turns in" in notice.message


def test_train_is_the_split_of_a_folder_given_beside_a_challenge(adress):
    build(adress, {"more/train/x1.wav": None})
    found = featurekit.find_recordings([adress / "test", adress / "more/train"])
    assert {one.id: one.metadata["split"] for one in found} == {"S160": "test", "x1": "train"}


@pytest.mark.slow
def test_pitt_with_its_wav_copies(tmp_path):
    files = {"Control/cookie/002-0.mp3": None}
    for group, id in (("Control", "002-0"), ("Dementia", "001-0")):
        files |= {f"{group}/cookie/0wav/{id}.wav": None, f"{group}/cookie/{id}.cha": CHAT.format(group="")}
    matrix = measured(build(tmp_path, files))
    assert matrix.table.ids == ["001-0", "002-0"]
    assert {
        "folder": ["Dementia", "Control"],
        "subject": ["001", "002"],
    }.items() <= matrix.table.metadata.items()
    assert "0wav/002-0.wav" in matrix.reports[0].message


@pytest.mark.parametrize(("media", "inputs"), [("", ["."]), ("media/", ["."]), ("", ["Control", "Dementia"])])
@pytest.mark.slow
def test_pitt(tmp_path, media, inputs):
    files = {}
    for name in (
        "Control/cookie/002-0",
        "Dementia/cookie/001-0",
        "Dementia/cookie/001-2",
        "Dementia/fluency/001-0",
    ):
        group = "Control" if name.startswith("Control") else "ProbableAD"
        files |= {f"{media}{name}.mp3": None, f"{name}.cha": CHAT.format(group=group)}
    metadata = measured([build(tmp_path, files) / name for name in inputs]).metadata.sort_index()
    assert list(metadata.index) == ["001-2", "002-0", "cookie/001-0", "fluency/001-0"]
    assert metadata.to_dict("list") == {
        "folder": ["cookie", "cookie", "cookie", "fluency"],
        "folder2": ["Dementia", "Control", "Dementia", "Dementia"],
        "subject": ["001", "002", "001", "001"],
        "age": [66] * 4,
        "sex": ["female"] * 4,
        "group": ["ProbableAD", "Control", "ProbableAD", "ProbableAD"],
    }
