"""Seeded properties of the parsers."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurekit import Problem, TranscriptFile, Utterance, spans, tokenize
from featurekit.contract.sources import resolved
from transcript_files import FORMATS, INTERVIEW, TEXT_WRITERS, TURN_WRITERS, as_whisper, read, turns_of

VOCABULARY = ["the", "boy", "isn't", "Zoë", "1984", "well-known", "cookies", "мир", "said", "uh"]
WRITERS = TEXT_WRITERS | TURN_WRITERS


@st.composite
def interviews(draw):
    rows, time = [], 0
    for index in range(draw(st.integers(2, 6))):
        start = time + draw(st.integers(0, 3000))
        time = start + draw(st.integers(500, 4000))
        said = [
            "So",
            *draw(st.lists(st.sampled_from(VOCABULARY), max_size=8)),
            "yes" + draw(st.sampled_from(".?!")),
        ]
        speaker = draw(st.sampled_from(["Participant", "Interviewer"])) if index else "Participant"
        rows.append((start / 1000, time / 1000, speaker, " ".join(said)))
    return rows


@given(interviews())
@pytest.mark.slow
def test_every_format_returns_what_was_written(rows):
    own = [row for row in rows if row[2] == "Participant"]
    expected = [[word for word in row[3][:-1].lower().split() if word != "uh"] for row in own]
    for suffix, write in TEXT_WRITERS.items():
        transcript = read(write(rows), suffix)
        assert [sentence.words for sentence in transcript.sentences] == expected
        assert suffix == ".txt" or [(one.start, one.end) for one in transcript.own] == [
            row[:2] for row in own
        ]


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 9), st.booleans()), max_size=12))
def test_measured_time_holds_the_participant_alone(entries):
    rows = [
        (start, start + length, ["INV", "PAR"][own], "Yes indeed.")
        for start, length, own in [(0, 1, 1), *entries]
    ]
    measured = turns_of(TEXT_WRITERS[".vtt"](rows), ".vtt").measured
    for second in range(60):
        talking = {speaker for start, end, speaker, _ in rows if start <= second < end}
        if talking:
            assert spans.contains(measured, second + 0.5) == (talking == {"PAR"})


@given(interviews(), st.integers(1, 20_000))
@pytest.mark.slow
def test_two_windows_share_out_every_word(rows, middle):
    for text, suffix in [(as_whisper(rows), ".json"), (TEXT_WRITERS[".cha"](rows), ".cha")]:
        halves = read(text, suffix, end=middle / 1000).words + read(text, suffix, start=middle / 1000).words
        assert halves == read(text, suffix).words


@given(st.text(st.sampled_from("ab uhm'’-.,?\"1é\n") | st.characters(codec="utf-8"), max_size=60))
@pytest.mark.slow
def test_any_text_gives_well_formed_tokens(text):
    utterance = Utterance.from_text(text)
    assert utterance.text == " ".join(utterance.text.split())
    assert all(token.text and " " not in token.text for token in utterance.tokens)
    assert tokenize(f" \t{text}  ") == utterance.tokens


@pytest.mark.parametrize("suffix", WRITERS)
@given(data=st.data())
def test_a_damaged_file_is_read_or_named(suffix, data):
    content = WRITERS[suffix](INTERVIEW).encode()
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        patch = data.draw(
            st.binary(max_size=3) | st.sampled_from([b"<", b"[", b'"', b"\n", b"-", b"e999", b"\x15"])
        )
        content = content[:start] + patch + content[start + data.draw(st.integers(0, 30)) :]
    with suppress(Problem):
        transcript = resolved(FORMATS[suffix].read)(TranscriptFile(content))
        assert all(one.start is None or one.start <= one.end for one in transcript.utterances)
        assert len(transcript.words) <= len(content)
