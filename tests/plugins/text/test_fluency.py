import math
import re
import textwrap
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featurekit
from featurekit import Audio, Problem, Speech, Step, Transcript, Utterance
from featurekit_plugins.language.repeats import repeats
from support import measure

COUNTS = ["uh", "um", "fillers", "repetitions", "revisions", "fragments", "unintelligible"]
NAN = math.nan
TEN_SECONDS = np.zeros(160_000, dtype=np.float32)


class FixedSpeech(Step):
    """Speech at known times, so that rates can be worked out on paper."""

    def compute(self, audio: Audio) -> Speech:
        return Speech.from_spans([(0, 2), (3, 5), (6, 9)], audio)


def counts(values):
    return [values[name] for name in COUNTS]


def same(expected):
    return pytest.approx(expected, nan_ok=True)


def heard(transcript, plugin="fluency", **settings):
    return measure(plugin, audio=TEN_SECONDS, transcript=transcript, use={"speech": FixedSpeech}, **settings)


def test_chat_codes(chat):
    file = chat("PAR &-uh <the girl> [//] the [/] the boy (..) &+f is fallin(g) xxx &=laughs . [+ gram]")
    values = measure("fluency", transcript=file)
    assert counts(values) == [1, 0, 1, 1, 1, 1, 1]
    assert values["fillers_per_100"] == same(100 / 7)
    assert values["mean_utterance_words"] == 7
    dropped = measure("fluency", transcript=file, options={"transcript.repairs": "drop"})
    assert counts(dropped) == counts(values)
    assert dropped["repetitions_per_100"] == 25


def test_the_interviewers_fillers_are_not_the_participants(chat):
    file = chat("INV &-um tell [/] tell me .", "PAR &-er &-erm &-hm a boy .")
    assert counts(measure("fluency", transcript=file)) == [1, 1, 3, 0, 0, 0, 0]
    assert counts(measure("fluency", transcript=file, speaker="all")) == [1, 2, 4, 1, 0, 0, 0]


def test_chat_that_uses_no_repair_codes_is_not_read_as_fluent(chat):
    values = measure("fluency", transcript=chat("PAR the the boy fell ."))
    assert counts(values) == same([0, 0, 0, 1, NAN, 0, 0])
    assert counts(measure("fluency", transcript=chat("PAR a big big boy ."))) == [0] * 7


def test_plain_text():
    values = measure("fluency", transcript="Um, the, uh, the boy is is f- falling. Uh-huh, [inaudible] yes.")
    assert counts(values) == same([1, 1, 2, 2, NAN, 1, 1])
    assert values["repetitions_per_100"] == 25
    assert math.isnan(values["revisions_per_100"])
    assert math.isnan(values["machine_fillers"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the the the boy", 2),
        ("He is, he is, um, he is falling.", 2),
        ("on the... on the stool", 1),
        ("the the boy the boy fell", 2),
        ("I see the boy. The boy fell.", 0),
        ("No, no, it is very very wet, and she had had enough.", 0),
        ("Call five five 2 2.", 0),
        ("the xxx the boy", 0),
    ],
)
def test_repetitions_from_words(text, expected):
    assert len(repeats([Utterance.from_text(text)])) == expected


def test_another_speaker_parts_a_repetition():
    assert measure("fluency", transcript="PAR: water\nINV: water\nPAR: water")["repetitions"] == 0


@given(st.lists(st.sampled_from(["the", "boy", "uh", "um,", "fell.", "is"]), max_size=30), st.integers(5, 40))
def test_wrapping_changes_no_repetition(words, width):
    lines = [Utterance.from_text(line) for line in textwrap.wrap(" ".join(words), width)]
    assert repeats(lines) == repeats([Utterance.from_text(" ".join(words))])


@pytest.mark.slow
def test_machine_counts_have_their_own_names():
    class Recognised(Step):
        def compute(self) -> Transcript:
            return Transcript((Utterance.from_text("Um, the the boy, uh, fell."),), machine=True)

    values = measure("fluency", transcript="unused", use={"transcript": Recognised}, cache=False)
    assert all(math.isnan(values[name]) and math.isnan(values[f"{name}_per_100"]) for name in COUNTS)
    assert (values["machine_fillers"], values["machine_fillers_per_100"]) == (2, 50)
    assert values["machine_repetitions"] == 1


@pytest.mark.slow
def test_rates_from_audio():
    # 9 words; 12 syllables and a filler; 7 s of speech and 2 s of pauses.
    values = heard("The little boy is, um, taking a cookie from her.")
    assert values["words_per_minute"] == same(60)
    assert values["articulation_rate"] == same(13 / 7)
    assert math.isnan(values["words_per_timed_minute"])


@pytest.mark.slow
def test_rates_use_the_participants_time_alone(chat):
    file = chat("INV tell me what you see . 0_2000", "PAR a boy . 3000_5000", "PAR he falls down . 6000_9000")
    values = heard(file)
    assert values["words_per_minute"] == same(50)
    assert values["articulation_rate"] == same(1)
    assert values["words_per_timed_minute"] == same(60)
    alone = measure("fluency", transcript=file)
    assert [alone["words_per_minute"], alone["words_per_timed_minute"]] == same([NAN, 60])
    assert heard(file, speaker="all")["words_per_minute"] == same(60 * 10 / 9)


@pytest.mark.slow
def test_no_rate_when_the_interviewers_time_cannot_be_taken_out(chat):
    values = heard(chat("INV tell me what you see .", "PAR a boy ."))
    assert [values["words_per_minute"], values["articulation_rate"]] == same([NAN, NAN])


@pytest.mark.slow
def test_no_rate_for_unlabelled_words_over_one_speakers_turns(tmp_path):
    turns = tmp_path / "a.rttm"
    turns.write_text("SPEAKER a 1 0 2 <NA> <NA> INV <NA> <NA>\nSPEAKER a 1 3 6 <NA> <NA> PAR <NA> <NA>\n")
    recording = featurekit.Recording("a", TEN_SECONDS, 16_000, "Tell me. A boy falls.", turns)
    assert math.isnan(
        featurekit.compute(recording, "fluency", use={"speech": FixedSpeech})["words_per_minute"]
    )


@pytest.mark.slow
def test_words_without_a_time_are_left_out_of_a_rate(chat):
    file = chat("INV go . 0_2000", "PAR a boy . 3000_5000", "INV and . 5000_6000", "PAR he falls down .")
    values = heard(file)
    assert [values["words_per_minute"], values["words_per_timed_minute"]] == same([60, 60])


@pytest.mark.slow
def test_overlapped_time_counts_and_untranscribed_time_does_not(chat):
    assert heard(chat("PAR a boy . 0_2000", "INV yes . 1000_1500"))["words_per_minute"] == same(60)
    values = heard(chat("PAR a boy . 0_2000", "PAR www . 2000_9000"))
    assert [values["words_per_minute"], values["words_per_timed_minute"]] == same([60, 60])


def test_corrupt_audio_fails_the_audio_rates_alone(tmp_path, chat):
    (tmp_path / "a.wav").write_bytes(b"RIFF not sound")
    recording = featurekit.Recording("a", tmp_path / "a.wav", transcript=chat("PAR &-uh a boy . 0_2000"))
    with pytest.warns(UserWarning, match="1 of 1 recordings failed"):
        row = featurekit.extract(recording, "fluency").features.iloc[0]
    names = ["fillers", "words_per_timed_minute", "words_per_minute", "articulation_rate"]
    assert [row[f"fluency__{name}"] for name in names] == same([1, 60, NAN, NAN])


@pytest.mark.slow
def test_utterances_are_sentences_or_without_punctuation_lines(tmp_path):
    def cues(*items):
        file = tmp_path / "a.srt"
        blocks = [
            f"{n}\n00:00:0{a},000 --> 00:00:0{b},000\n{text}\n" for n, (a, b, text) in enumerate(items, 1)
        ]
        file.write_text("\n".join(blocks))
        return file

    def length(transcript):
        return measure("fluency", transcript=transcript)["mean_utterance_words"]

    assert length("The boy is falling. She laughs.") == length("The boy\nis falling. She\nlaughs.") == 3
    assert length(cues((0, 1, "The boy"), (2, 3, "is falling. She"), (4, 5, "laughs."))) == 3
    assert length(cues((0, 2, "the boy is falling"), (3, 4, "she laughs"))) == 3
    assert length(cues((0, 2, "the boy is falling"), (2, 4, "she laughs"))) == 3
    assert length("the boy is falling\nshe laughs") == 3
    assert length("the boy is falling " * 6) == 24
    assert math.isnan(length("the boy is falling " * 7))
    assert math.isnan(length("she laughs\n" + "the boy is falling " * 16))


@pytest.mark.slow
def test_empty_and_one_word(chat):
    for nothing in ("", chat("INV tell me .", "PAR www .")):
        assert all(map(math.isnan, heard(nothing).values()))
    assert measure("fluency", transcript="Um.")["fillers"] == 1
    assert measure("fluency", transcript="Water.")["mean_utterance_words"] == 1


def test_another_language(chat):
    with pytest.raises(Problem, match="English only"):
        measure("fluency", transcript="Er kommt um acht.", options={"transcript.language": "de"})
    values = measure("fluency", transcript=chat("PAR &-äh er [/] er kommt .", language="deu"))
    assert counts(values) == same([NAN, NAN, 1, 1, 0, 0, 0])


@pytest.mark.filterwarnings("ignore:.*recordings failed")
def test_agrees_with_talkbanks_own_parse(data):
    files = sorted((data / "chat_testchat" / "good-xml").glob("*.xml"))
    recordings = [
        featurekit.Recording(f.stem, transcript=f.parent.parent / "good" / f"{f.stem}.cha") for f in files
    ]
    features = featurekit.extract(recordings, "fluency", speaker="all", jobs=1).features
    marks = {
        "fillers": {"filler"},
        "fragments": {"fragment"},
        "repetitions": {"retracing"},
        "revisions": {
            "retracing with correction",
            "retracing reformulation",
            "false start",
            "retracing unclear",
        },
        "unintelligible": {"unintelligible", "unintelligible-with-pho"},
    }
    unmarked = {
        ("depmedia-middle", "fillers"): 2,  # "hmmm" and "uh", typed as words
        ("gem", "fillers"): 3,  # "uh", typed as a word
        ("ca", "fillers"): 1,  # Icelandic "er", in a file that says it is English
        ("formmarkers", "fillers"): 1,  # @fp, the older code for a filled pause
        ("ca", "fragments"): 3,  # sounds repeated between ↫ marks
        ("repeated-segment", "fragments"): 9,
        ("ca-xx", "unintelligible"): 3,  # xx, XX and XXX
    }
    wrong, total = [], 0
    for file in files:
        elements = [one for one in ET.parse(file).iter() if one.tag.endswith(("}w", "}k"))]
        spoken = any(
            one.tag.endswith("}w")
            and one.get("untranscribed") != "untranscribed"
            and one.get("type") not in ("omission", "nonword")
            for one in elements
        )
        for name, kinds in marks.items():
            expected = sum(bool(kinds & {one.get("type"), one.get("untranscribed")}) for one in elements)
            total += expected
            if features.loc[file.stem, f"fluency__{name}"] != same(
                expected + unmarked.get((file.stem, name), 0) if spoken else NAN
            ):
                wrong.append((file.stem, name, expected, features.loc[file.stem, f"fluency__{name}"]))
    assert (len(files), total, wrong) == (341, 90, [])


def test_a_real_chat_corpus_without_repair_codes(data):
    files = sorted((data / "chat_cabnc").glob("*.cha"))[:6]
    features = featurekit.extract(files, "fluency", speaker="all", jobs=1).features
    assert (features["fluency__repetitions"] > 0).all()
    assert features["fluency__revisions"].isna().all()


def test_finds_the_fillers_of_real_monologues(data):
    expected = {"acoustic_corpus": (1, 2), "cold_corpus": (4, 1), "cold_corpus3": (4, 2)}
    expected |= {"short/mfa_uhuh": (6, 0), "short/mfa_uhum": (2, 2), "short/mfa_er": (0, 0)}
    for name, pair in expected.items():
        values = measure("fluency", transcript=data / "speech_mfa" / f"{name}.lab")
        assert (values["uh"], values["um"]) == pair, name


def test_finds_the_fillers_of_real_consultations(data):
    files = sorted((data / "text_primock57").glob("*.TextGrid"))
    recordings = [featurekit.Recording(file.stem, transcript=file) for file in files]
    features = featurekit.extract(recordings, "fluency", speaker="all", jobs=1).features
    assert features["fluency__fillers"].sum() > 2000
    for file in files:
        words = re.findall(r"[a-z]+(?:['-][a-z]+)*", file.read_text().lower().replace("uh huh", "uh-huh"))
        assert features.loc[file.stem, "fluency__uh"] == sum(map(words.count, ["uh", "uhh", "er"])), file.stem
        assert features.loc[file.stem, "fluency__um"] == sum(map(words.count, ["um", "uum", "erm"])), (
            file.stem
        )
