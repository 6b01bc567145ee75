import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import featurekit
from featurekit import FeaturekitError, Problem, TaggedToken, Tags
from featurekit_plugins.tasks.content import Content, mentioned
from featurekit_plugins.tasks.pictures.schema import COOKIE_THEFT, read_picture
from support import ROOT, measure

BUS_STOP = ROOT / "examples" / "pictures" / "bus_stop.toml"
CAT = '[things.cat]\nwords = ["cat"]\n'


def scored(text, picture):
    return measure("content", transcript=text, options={"content.picture": str(picture)})


def test_the_published_units():
    names = [column.name for column in Content().columns() if column.unit == "0/1"]
    assert len(names) == 23
    assert {"boy", "girl", "mother", "stool", "sink", "cookie"} <= set(names)


@pytest.mark.slow
def test_rates_count_the_participant_alone(chat):
    file = chat("INV see the sink ? 0_1000", "PAR the boy is taking a cookie . 2000_8000")
    values = measure("content", transcript=file)
    assert [values[name] for name in ("sink", "count", "per_word", "per_timed_minute")] == [0, 3, 0.5, 30]
    assert math.isnan(values["per_minute"])


@pytest.mark.parametrize("text", ["the mother is\nwashing dishes", "The mother is\nwashing dishes."])
@pytest.mark.slow
def test_a_line_break_does_not_part_an_action(text):
    assert measure("content", transcript=text)["mother_washing"] == 1


@pytest.mark.slow
def test_no_transcribed_speech_is_no_score_but_unintelligible_speech_scores_zero(chat):
    for transcript in ("", chat("INV see the boy ?", "PAR www .")):
        assert all(map(math.isnan, measure("content", transcript=transcript).values()))
    assert measure("content", transcript=chat("PAR xxx ."))["count"] == 0


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("The cat caught fish.", "cat fish"),
        ("The cat keeps fishing.", "cat fishing"),
        ("The cat's in the tree and the dog barks.", "cat tree stuck"),
    ],
)
@pytest.mark.slow
def test_words_that_can_be_read_two_ways(tmp_path, text, units):
    file = tmp_path / "picture.toml"
    file.write_text(
        f"{CAT}[things.fish]\nwords = ['fish']\n[things.tree]\nwords = ['tree']\n"
        "[actions.fishing]\nsaid_as = [{who = ['cat'], does = ['fish']}]\n"
        "[actions.stuck]\nsaid_as = [{who = ['cat'], does = ['be in'], what = ['tree']}]\n"
    )
    values = scored(text, file)
    assert [name for name in ("cat", "fish", "tree", "fishing", "stuck") if values[name]] == units.split()


@pytest.mark.slow
def test_another_language_is_refused():
    with pytest.raises(Problem, match="English only"):
        measure("content", transcript="Die Mutter.", options={"transcript.language": "de"})


@pytest.mark.slow
def test_a_second_picture():
    text = (
        "A gentleman is hurrying along and the wind has taken his cap. The lady's sandwiches are being eaten "
        "by a puppy, but she hasn't noticed. They are at a bus stop."
    )
    values = scored(text, BUS_STOP)
    assert [name for name, value in values.items() if value == 0] == ["bus", "bench"]
    assert values["count"] == 10
    assert scored("The man is eating a sandwich and the dog runs.", BUS_STOP)["count"] == 3


@pytest.mark.slow
def test_editing_the_picture_misses_the_cache(tmp_path):
    file = tmp_path / "picture.toml"
    file.write_text(CAT)
    assert scored("A kitten.", file)["cat"] == 0
    file.write_text(CAT.replace('"cat"', '"cat", "kitten"'))
    assert scored("A kitten.", file)["cat"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.slow
def test_a_picture_as_editors_save_it(tmp_path, encoding):
    file = tmp_path / "picture.toml"
    file.write_text('[things.cafe]\nwords = ["Café", "Coffee-shop"]\n', encoding=encoding, newline="\r\n")
    assert scored("Two cafés.", file)["cafe"] == scored("A coffee shop.", file)["cafe"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read the picture file .*picture.toml"),
        ("[things.cat", "is not TOML"),
        ("[things]", "nothing to score"),
        ("[things.cat]\nword = ['cat']", "things.cat.words: Field required"),
        ("[things.cat]\nwords = []", "things.cat.words"),
        ("[things.cat]\nwords = ['cat, kitten']", "not a word or phrase"),
        ("[things.Cat]\nwords = ['cat']", "cannot name a column"),
        ("[things.count]\nwords = ['cat']", "taken by another column"),
        (CAT + "[actions.a]\nsaid_as = [{who = ['dog'], does = ['run']}]", "names 'dog'.*Choose from: cat"),
        (CAT + "[actions.a]\nsaid_as = [{who = ['cat'], does = ['not run']}]", "negated = true"),
    ],
)
def test_a_faulty_picture_stops_the_run_and_says_why(tmp_path, content, message):
    file = tmp_path / "picture.toml"
    if content is not None:
        file.write_text(content)
    with pytest.raises(FeaturekitError, match=message):
        featurekit.extract(featurekit.Recording("a", transcript="A cat."), Content(picture=str(file)))


VOCABULARY = "the boy she her it is not falling taking cookie jar and by water , 's no -"
WORDS = st.sampled_from(VOCABULARY.split())
TAGS = st.sampled_from(["NOUN", "VERB", "AUX", "DET", "ADP", "CCONJ", "PRON", "X"])


@given(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=12))
def test_whatever_the_tags_an_action_needs_its_verb_and_more_talk_loses_nothing(tokens):
    picture = read_picture(COOKIE_THEFT)
    sentence = tuple(TaggedToken(text, text, upos) for text, upos in tokens)
    found, said = mentioned(Tags((sentence,)), picture), {text for text, _ in tokens}
    assert "stool_falling" not in found or "falling" in said
    assert "boy" not in found or "boy" in said
    assert found <= mentioned(Tags((sentence, sentence)), picture)
