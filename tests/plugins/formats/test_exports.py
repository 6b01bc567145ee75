"""Synthetic transcripts in the layouts of meeting programs, typing services and annotators."""

import pytest

from featurekit import Problem, tokenize
from transcript_files import read, sentences, textgrid, turns_of, words

SAID = ["the boy fell", "it hurt"]


def cues(*texts):
    """Each lasts a second, and the next follows at once."""
    timed = (f"00:{at:02}.000 --> 00:{at + 1:02}.000\n{text}\n" for at, text in enumerate(texts))
    return "\n".join(["WEBVTT\n", *timed])


@pytest.mark.parametrize(
    "text",
    [
        "Mon, Jan 04, 2027 10:00AM\n\nJo Li  0:01\nAnd?\n\nAl  0:04\nThe boy fell.\nIt hurt.\n\n"
        "Transcribed by https://otter.ai",
        "Visit 2\nJo Li started transcription\n\nLi, Jo   0:03\nAnd?\nWell?\nGo on.\n\nAl   0:05\n"
        "The boy fell.\nIt hurt.\n\nJo Li stopped transcription",
        "0:0:0.0 --> 0:0:2.90\nJo\nAnd?\n0:0:2.500 --> 0:0:5.40\nAl\nThe boy fell.\n"
        "0:0:6.0 --> 0:0:7.0\nAl\nIt hurt.",
        "[Jo Li] 10:02:11\nAnd?\n\n[Al] 10:02:15\nThe boy fell. It hurt.",
        "Audio file\na.mp3\nTranscript\n00:00:01 Jo\nAnd?\n00:00:04 Al\nThe boy fell. It hurt.",
        "Jo 0:01\nAnd?\n\nAl 0:04\nThe boy fell. It hurt.\n\nEND OF INTERVIEW",
        "1. Jo: And?\n2. Al: The boy fell.\n3. Jo: Oh.\n4. Al: It hurt.",
        "001\tJo:\tAnd?\n002\tAl:\tThe boy fell. It hurt.",
        "Jo: And? #00:00:03-2#\n\nAl: The boy 00:00:05 fell (points at him). It hurt. #00:00:07-5#",
        "Jo: And?\nAl: The boy (I: yes) fell.\nAl (laughing): It\nAl (CONT'D): hurt.",
        "Interviewer: And?\nAl: The boy fell.\nInterviewer; Oh.\nAl: It hurt.\nInterviewer - Yes.",
        "Interviewer: Jo Li\nParticipant: Al Roe\nDate: 3 Jan.\n\nJo: And?\nAl: The boy fell. It hurt.",
    ],
)
def test_layouts_with_names_and_times(text):
    assert sentences(text, speaker="Al") == SAID
    assert len({one.speaker for one in read(text, speaker="all").utterances}) == 2


@pytest.mark.parametrize(
    "text",
    [
        "s01.mp3\n00:00:01\nThe boy fell.\n00:00:04\nIt hurt.",
        "00:00:01 Speaker 1\nThe boy fell.\n00:00:04 Speaker 1\nIt hurt.",
        "Participant ID: 12\nDate of birth: 1940\nExaminer: JL\nThe boy fell. It hurt.",
        "start\tend\ttext\n0\t9000\tThe boy fell.\n9000\t14000\tIt hurt.",
        "Interviewer: And?\nP07: The boy fell. It hurt.",
    ],
)
def test_only_the_speech_is_left(text):
    assert sentences(text) == SAID


@pytest.mark.parametrize(
    "text",
    [
        "Jobs.\nThe job: pilot.\nTypical pay: high.\nThe job: cook.\nTypical pay: low.",
        "He came.\nAt 10:30\nhe fell.",
        "Monday 10:30AM it was.",
        "1 cat\n7 dogs\n3 hens",
    ],
)
def test_prose_is_read_whole(text):
    assert [(one.speaker, one.text) for one in read(text).utterances] == [
        (None, line) for line in text.split("\n")
    ]


@pytest.mark.parametrize("clause", ["Then mother called Tom", "The mother", "Mother shouts", "The girl goes"])
def test_a_clause_before_a_colon_is_no_label(clause):
    assert words(f"INV: And?\nPAR: He fell.\n{clause}: come.") == f"he fell {clause.lower()} come"


@pytest.mark.parametrize(
    "name",
    [
        "Li, Jo",
        "Jo Li (she/her)",
        "Jo | Clinic",
        "iPad (2)",
        "jo@example.org",
        "15550100",
        "155***100",
        "Jo He",
        "Dr li",
    ],
)
def test_any_display_name_is_a_speaker(name):
    text = cues("Participant: The boy fell.", f"{name}: Oh.", "Participant: It hurt.")
    assert sentences(text, ".vtt") == SAID
    assert turns_of(text, ".vtt").measured.tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    "texts",
    [
        ["<b>INV:</b> And?", '<font color="red">PAR: The boy fell. It hurt.</font>'],
        ["&gt;&gt; INV: And?", "{\\an8}PAR: The boy fell. It hurt."],
        [
            "<u>The</u> boy fell.",
            "The boy fell.",
            "The <u>boy</u> fell.",
            "<u>It</u> hurt.",
            "It <u>hurt.</u>",
        ],
        ["The<00:00.500><c> boy fell.</c>", "The boy fell.", "The boy fell.\nIt<00:02.500><c> hurt.</c>"],
    ],
)
def test_styles_hide_no_label_and_repeat_no_word(texts):
    assert sentences(cues(*texts), ".vtt") == SAID
    assert read(cues(*texts), ".vtt").utterances[-1].end == len(texts)


def test_a_line_that_is_said_twice_counts_twice():
    assert words(cues("No.", "No."), ".vtt") == words(cues("<u>No.</u>", "<u>No.</u>"), ".vtt") == "no no"


def test_unpadded_times_count_milliseconds():
    (cue,) = read("WEBVTT\n\n0:0:2.90 --> 0:1:4.5\n<v Al>Yes.</v>", ".vtt").utterances
    assert (cue.start, cue.end) == (2.09, 64.005)


def test_a_tier_of_speakers_labels_the_tier_of_speech():
    who = [(0, 1, "INV"), (1, 4, "PAR"), (4, 5, "INV")]
    text = textgrid({"Speaker": who, "Text": [(0, 1, "And so?"), (1, 4, "The boy fell."), (4, 5, "I see.")]})
    assert words(text, ".textgrid") == words(text, ".textgrid", tier="Text") == "the boy fell"
    assert turns_of(text, ".textgrid").measured.tolist() == [[1, 4]]
    assert words(textgrid({"Speaker": [(1, 4, "the boy fell")]}), ".textgrid") == "the boy fell"


@pytest.mark.parametrize(
    ("tiers", "cause"),
    [
        ({"speaker": [(0, 1, "INV"), (1, 4, "PAR")]}, "no words"),
        ({"PAR": [(0, 1, "silent"), (1, 4, "sounding")]}, "no words"),
        ({"Participant": [], "Jo": [(0, 1, "Are you there?")]}, "participant never speaks"),
    ],
)
def test_tiers_without_the_participants_words_are_named(tiers, cause):
    with pytest.raises(Problem, match=cause):
        read(textgrid(tiers), ".textgrid")


def test_answers_cut_offs_and_doubts_as_typists_write_them():
    found = [(one.text, one.kind) for one in tokenize("Uh huh mm hmm fa-- falling (?) so-- then &=laughs")]
    assert found == [
        ("Uh-huh", "word"),
        ("mm-hmm", "word"),
        ("fa-", "fragment"),
        ("falling", "word"),
        ("xxx", "unintelligible"),
        ("so", "word"),
        ("--", "punctuation"),
        ("then", "word"),
    ]


def test_old_chat_codes_give_what_the_new_ones_do():
    old = read("*PAR:\t&ah &mm 00the boy #1_5 &fa fell bof [: x@n] .", ".cha")
    assert old.tokens == read("*PAR:\t&-ah &-mm 0the boy (1.5) &+fa fell bof .", ".cha").tokens
    assert old.words == ("boy", "fell", "bof")
