import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurekit import Problem, Transcript, Utterance
from featurekit_plugins.language.preprocessing import preprocess
from transcript_files import read


def timed(*rows, **fields):
    """Rows of start, end, text and perhaps a speaker."""
    return Transcript(
        tuple(
            Utterance.from_text(text, start=start, end=end, speaker=next(iter(speaker), None))
            for start, end, text, *speaker in rows
        ),
        **fields,
    )


WORKED = timed(
    (0, 1, "The boy  isn't here."),
    (3, 4, "She's washing Mom's dishes!"),
    (8, 9, "OK."),
    (15, 16, "Water."),
    (22.001, 23, "Done?"),
    (24.999, 26, "Yes."),
)
WORKED_TEXTS = """\
A the boy is not here she is washing moms dishes ok water done yes
B the boy isn't here. she's washing mom's dishes! ok. water. done? yes.
C the boy is not here uhm she is washing moms dishes uhm uhm ok uhm uhm water long silence done yes
D the boy isn't here. uhm she's washing mom's dishes! uhm uhm ok. uhm uhm water. long silence done? yes.
E the boy isn't here. . she's washing mom's dishes! . . ok. . . water. long silence done? yes."""


@pytest.mark.parametrize("line", WORKED_TEXTS.splitlines())
def test_worked_values(line):
    assert preprocess(WORKED, line[0]) == line[2:]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the shell, well, were ill", "the shell well were ill"),
        ("I can’t; she WON'T.", "i can not she will not"),
        ("Let's see, that's the boy's, it's theirs", "let us see that is the boys it is theirs"),
        ("I'm sure they'd've gone, we'll say", "i am sure they would have gone we will say"),
        ("you shouldn't've, can't've", "you should not have can not have"),
        ("'He's here,' o'clock ma'am girls' O'Reilly", "he is here oclock maam girls oreilly"),
        ("a well-known jar…“fell”—down", "a well known jar fell down"),
        ("cafe\u0301 नमस्ते", "café नमस्ते"),
    ],
)
def test_a_writes_out_contractions_and_drops_punctuation(text, expected):
    assert preprocess(timed((None, None, text)), "A") == expected


def test_other_languages_get_no_english_words():
    assert preprocess(timed((None, None, "Ik zie'm."), language="nl"), "A") == "ik ziem"


@given(start_ms=st.integers(0, 20_000_000), gap_ms=st.sampled_from([1999, 2000, 3999, 4000, 6000, 6001]))
def test_boundaries_are_whole_milliseconds_anywhere_in_a_recording(start_ms, gap_ms):
    marker = {1999: "", 2000: "uhm ", 3999: "uhm ", 4000: "uhm uhm ", 6000: "uhm uhm ", 6001: "long silence "}
    transcript = timed((0, start_ms / 1000, "a"), ((start_ms + gap_ms) / 1000, 30_000, "b"))
    assert preprocess(transcript, "C") == f"a {marker[gap_ms]}b"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0, 1, "a", "P"), (1.5, 20, "x", "I"), (20.5, 21, "b", "P")], "a b"),
        ([(0, 1, "a", "P"), (4, 5, "x", "I"), (10, 11, "b", "P")], "a uhm uhm uhm b"),
        ([(0, 1, "x", "I"), (9, 10, "y", "I"), (10, 11, "a", "P")], "a"),
        ([(0, 20, "x", "I"), (1, 2, "a", "P"), (21, 22, "b", "P")], "a b"),
        ([(0, 1, "a", "P"), (10, 11, "b", "P"), (1, 9, "x", "I")], "a b"),
        ([(0, 1, "a", "P"), (None, None, "x", "I"), (9, 10, "b", "P"), (13, 14, "c", "P")], "a b uhm c"),
        ([(0, 1, "a", "P"), (4, 8, "", "P"), (8.5, 9, "b", "P")], "a uhm b"),
        ([(30, 31, "a", "P")], "a"),
    ],
    ids=[
        "another's turn",
        "either side of a prompt",
        "between others",
        "overlap",
        "out of order",
        "an untimed utterance",
        "speech without words",
        "before the first word",
    ],
)
def test_a_silence_is_a_time_when_nobody_speaks(rows, expected):
    assert preprocess(timed(*rows, chosen=("P",)), "C") == expected


@pytest.mark.parametrize("method", "CDE")
def test_silence_markers_need_times(method):
    with pytest.raises(Problem, match="has no times"):
        preprocess(timed((None, None, "a")), method)
    with pytest.raises(Problem, match="has too few times"):
        preprocess(timed((0, 1, "a"), (None, None, "b"), (None, None, "c")), method)


@pytest.mark.parametrize("method", "ABCDE")
def test_without_a_word_there_is_no_text(method):
    assert preprocess(timed(), method) == ""
    assert preprocess(timed((0, 1, "."), (9, 10, "…")), method) == ""
    assert preprocess(timed((0, 1, "x", "I"), (9, 10, "", "P"), chosen=("P",)), method) == ""


def test_repairs_are_dropped_on_request():
    line = "*PAR:\t&-uh The [/] the boy &+f falls ."
    assert preprocess(read(line, ".cha"), "B") == "uh the the boy falls."
    assert preprocess(read(line, ".cha", repairs="drop"), "B") == "uh the boy falls."
