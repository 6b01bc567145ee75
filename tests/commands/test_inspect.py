import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from matplotlib.image import imread
from typer.testing import CliRunner

import featurekit
from featurekit import FeaturekitError, Problem, TimedWord, Transcript, Utterance
from featurekit.cli import app
from featurekit.commands.inspect import figure as timeline
from sounds import RATE, silence, voice
from support import STUDY


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def drawn(monkeypatch, tmp_path):
    """What the command hands to the drawing, without the time that drawing takes."""

    def run(*arguments):
        seen = []
        with monkeypatch.context() as patch:
            patch.setattr(timeline, "save", lambda what, path, **_: (seen.append(what), path.touch()))
            inspect(*arguments, "-o", tmp_path / "unused.png")
        return seen[0]

    return run


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.wav"
    soundfile.write(path, np.r_[voice(200, 2), silence(1), voice(80, 0.3)], RATE)
    return path


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def shaded(axes, label):
    (bars,) = [bars for bars in axes.collections if bars.get_label() == label]
    return np.array([path.get_extents().intervalx for path in bars.get_paths()])


@pytest.mark.slow
def test_a_picture_without_a_transcript(notes, monkeypatch):
    monkeypatch.chdir(notes.parent)
    assert inspect(notes).exit_code == 0
    assert imread("notes.png").std() > 0.05


@pytest.mark.slow
def test_speech_pauses_turns_and_words_are_drawn_at_their_times(drawn):
    measured = drawn(STUDY / "s02.ogg")
    figure = timeline.draw(measured, start_s=0, end_s=14)
    wave, pitch, words = figure.axes
    first, second = measured.transcript.utterances[:2]
    speech = featurekit.compute(STUDY / "s02.ogg", "speech")
    assert shaded(wave, "speech")[0] == pytest.approx(speech.spans[0])
    assert shaded(wave, "pause")[0] == pytest.approx(speech.pause_spans[0])
    assert shaded(wave, "not the chosen speaker's turn")[0, 1] >= first.end
    assert pitch.lines[0].get_xdata().min() > first.end
    assert {"INV", "PAR"} <= set(texts(figure))
    placed = {(text.get_text(), round(text.get_position()[0], 3), text.get_style()) for text in words.texts}
    assert (first.text.split()[0], first.start, "italic") in placed
    assert (second.text.split()[0], second.start, "normal") in placed


def test_the_speaker_can_be_chosen(drawn):
    measured = drawn(STUDY / "s02.ogg", STUDY / "s02.cha", "--speaker", "INV")
    assert measured.pitch.times.min() < measured.transcript.utterances[0].end


@pytest.mark.parametrize("options", [{}, {"f0.adapt": "false"}, {"f0.floor_hz": "100", "f0.adapt": "false"}])
@pytest.mark.slow
def test_it_shows_what_f0_measured(drawn, notes, options):
    measured = drawn(notes, *(f"--set={key}={value}" for key, value in options.items()))
    expected = featurekit.compute(notes, "f0", options=options)["mean_hz"]
    assert np.nanmean(measured.pitch.hz) == pytest.approx(expected)


@pytest.mark.slow
def test_use_and_recipe_are_honoured(drawn, notes):
    assert drawn(notes, "--use", "speech=energy_vad").speech.pauses == pytest.approx([1], abs=0.03)
    in_recipe = featurekit.compute(notes, "speech", recipe="gonzalez2021")
    assert np.array_equal(drawn(notes, "--recipe", "gonzalez2021").speech.spans, in_recipe.spans)


@pytest.mark.slow
def test_users_text_stays_text(drawn, notes, tmp_path):
    said = [r"$\frac{$", "<b>&</b>", "日本語", "bell\x07"]
    timed = tuple(TimedWord(text, start) for text, start in zip(said, [0.1, None, 2, 3], strict=True))
    utterances = (Utterance("", (), timed_words=timed), Utterance.from_text("costs $5 or $6_"))
    measured = replace(drawn(notes), name="$a_^$", transcript=Transcript(utterances))
    timeline.save(measured, tmp_path / "a.svg", start_s=0, end_s=3.3)
    written = set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert {*said[:3], "bell", "$a_^$", "costs $5 or $6_"} <= written


@pytest.mark.slow
def test_a_long_recording_is_an_overview_until_a_part_is_chosen(drawn, notes):
    measured = drawn(notes)
    audio = replace(measured.audio, samples=silence(600))
    measured = replace(
        measured, audio=audio, transcript=Transcript((Utterance.from_text("late", start=500),))
    )
    overview = timeline.draw(measured, start_s=0, end_s=600)
    assert overview.get_figheight() < 25 and "late" not in texts(overview)
    assert "late" in texts(timeline.draw(measured, start_s=495, end_s=505))


def test_it_never_replaces_its_input(notes):
    before, link = notes.read_bytes(), notes.with_suffix(".png")
    link.hardlink_to(notes)
    with pytest.raises(FeaturekitError, match="is an input"):
        inspect(notes, "-o", link)
    with pytest.raises(FeaturekitError, match=r"no picture format '\.wav'"):
        inspect(notes, "-o", notes)
    assert notes.read_bytes() == before


@pytest.mark.slow
def test_mistakes_are_named_and_write_nothing(notes, tmp_path):
    output = tmp_path / "out.png"
    with pytest.raises(FeaturekitError, match=r"lasts 3\.3 s"):
        inspect(notes, "-o", output, "--start", 5)
    with pytest.raises(FeaturekitError, match="2 were found"):
        inspect(notes, shutil.copy(notes, tmp_path / "other.wav"), "-o", output)
    notes.write_bytes(b"not sound")
    with pytest.raises(Problem, match=r"notes\.wav"):
        inspect(notes, "-o", output)
    assert not output.exists()
