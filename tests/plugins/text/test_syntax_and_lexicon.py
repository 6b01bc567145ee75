import math
import re
from collections import Counter

import numpy as np
import pytest

import featurekit
from featurekit import Problem, Step, TaggedToken, Tags, Transcript
from featurekit_plugins.text.syntax import Syntax
from support import measure

pytestmark = pytest.mark.slow
NAN = math.nan


def tree(*tokens):
    return tuple(TaggedToken(text, text, upos, "", relation, head) for text, upos, relation, head in tokens)


def test_syntax_of_a_given_tree():
    first = tree(
        ("Well", "INTJ", "intj", 3),
        (",", "PUNCT", "punct", 3),
        ("she", "PRON", "nsubj", 3),
        ("thinks", "VERB", "ROOT", -1),
        ("the", "DET", "det", 6),
        ("small", "ADJ", "amod", 6),
        ("boy", "NOUN", "nsubj", 8),
        ("is", "AUX", "aux", 8),
        ("falling", "VERB", "ccomp", 3),
        (".", "PUNCT", "punct", 3),
    )
    second = tree(("Water", "NOUN", "ROOT", -1), (".", "PUNCT", "punct", 0))
    assert Syntax().compute(Tags((first, second), parsed=True), Transcript(())) == pytest.approx(
        {
            "pronoun_noun_ratio": 1 / 2,
            "noun_verb_ratio": 2 / 2,
            "open_closed_ratio": 5 / 3,
            "idea_density": 3 / 9,
            "parse_depth": (3 + 0) / 2,
            "dependency_distance": (2 + 1 + 2 + 1 + 2 + 1 + 5) / 7,
            "clauses_per_sentence": (2 + 0) / 2,
        }
    )


def test_syntax_with_the_real_tagger():
    values = measure("syntax", transcript="The boy is taking a cookie. She laughs because he fell.")
    # Links: 1 2 1 1 2, and 1 2 1 3.
    assert list(values.values()) == pytest.approx([2 / 2, 2 / 3, 5 / 6, 4 / 11, 2, 14 / 9, 3 / 2])


def test_syntax_where_undefined():
    assert all(map(math.isnan, measure("syntax", transcript="").values()))
    assert list(measure("syntax", transcript="Water.").values()) == pytest.approx(
        [0, NAN, NAN, 0, 0, NAN, 0], nan_ok=True
    )
    run_on = measure("syntax", transcript="the boy takes a cookie and he falls " * 4)
    assert run_on["pronoun_noun_ratio"] == 1 / 2
    assert all(map(math.isnan, list(run_on.values())[-3:]))


def test_a_tagger_without_a_parser_fails_the_tree_columns_alone():
    class Unparsed(Step):
        def compute(self) -> Tags:
            return Tags(((TaggedToken("dogs", "dog", "NOUN"), TaggedToken("bark", "bark", "VERB")),))

    with pytest.warns(UserWarning, match="does not parse"):
        matrix = featurekit.extract(
            featurekit.Recording("a", transcript="Dogs bark."), "syntax", use={"tags": Unparsed}
        )
    assert list(matrix.features.iloc[0]) == pytest.approx([0, 1, NAN, 0.5, NAN, NAN, NAN], nan_ok=True)


def test_word_class_measures_follow_those_from_gold_tags(data):
    documents = (data / "pos_ud_ewt" / "en_ewt-ud-test.conllu").read_text(encoding="utf-8").split("# newdoc")
    recordings, gold = [], []
    for document in documents:
        upos = Counter(re.findall(r"^\d+\t[^\t]*\t[^\t]*\t(?!PUNCT)(\w+)", document, re.MULTILINE))
        nouns = upos["NOUN"] + upos["PROPN"]
        if 80 <= upos.total() <= 250:
            text = " ".join(re.findall(r"^# text = (.*)", document, re.MULTILINE))
            recordings.append(featurekit.Recording(f"{len(gold):03}", transcript=text))
            opened = nouns + upos["VERB"] + upos["ADJ"] + upos["ADV"]
            closed = upos.total() - opened - sum(upos[name] for name in ("NUM", "INTJ", "SYM", "X"))
            ideas = opened - nouns + upos["ADP"] + upos["CCONJ"] + upos["SCONJ"]
            gold.append([upos["PRON"] / nouns, nouns / upos["VERB"], opened / closed, ideas / upos.total()])
    features = featurekit.extract(recordings, "syntax", speaker="all", jobs=1).features
    for name, expected in zip(features.columns, np.transpose(gold), strict=False):
        error = np.median(np.abs(features[name] / expected - 1)[expected > 0])
        agreement = np.corrcoef(features[name], expected)[0, 1]
        print(f"{name}: {len(gold)} documents, r = {agreement:.2f}, median error {error:.1%}")
        assert agreement > 0.85
        assert error < 0.12


def zipf(*words, language="en"):
    """From wordfreq's raw table, by the definition of the scale."""
    import wordfreq

    table = wordfreq.get_frequency_dict(language)
    return pytest.approx(sum(math.log10(table[word] * 1e9) for word in words) / len(words), abs=0.01)


def test_lexicon_worked_values():
    values = measure("lexicon", transcript="The cat sat on the mat.")
    assert values["frequency"] == zipf("the", "cat", "sat", "on", "the", "mat")
    assert values["noun_frequency"] == zipf("cat", "mat")
    assert values["verb_frequency"] == zipf("sat")
    assert values["word_length"] == pytest.approx(17 / 6)
    assert values["brunet"] == pytest.approx(3.9507, abs=1e-4)  # 6 ^ (5 ^ -0.165)
    assert values["honore"] == pytest.approx(895.88, abs=0.01)  # 100 ln 6 / (1 - 4/5)
    assert values["unknown_ratio"] == values["empty_words"] == 0


def test_an_unknown_word_is_counted_and_is_not_a_rare_one():
    values = measure("lexicon", transcript="The zxqvbl isn't here.")
    assert values["unknown_ratio"] == 1 / 4
    assert values["frequency"] == zipf("the", "isn't", "here")
    assert values["word_length"] == 17 / 4


def test_empty_words():
    values = measure("lexicon", transcript="Something's on the thing, with stuff and things, um, I think.")
    assert (values["empty_words"], values["empty_words_per_100"]) == (4, 40)


def test_lexicon_where_undefined():
    empty = measure("lexicon", transcript="")
    assert all(map(math.isnan, empty.values()))
    one = measure("lexicon", transcript="Water.")
    assert [one["brunet"], one["honore"], one["verb_frequency"]] == pytest.approx([1, NAN, NAN], nan_ok=True)


def test_frequency_follows_the_language_and_english_measures_refuse_it():
    recording = featurekit.Recording("a", transcript="Der Junge fällt.")
    with pytest.warns(UserWarning, match="failed"):
        row = featurekit.extract(recording, "lexicon", options={"transcript.language": "de"}).features.iloc[0]
    assert row["lexicon__frequency"] == zipf("der", "junge", "fällt", language="de")
    assert row[["lexicon__noun_frequency", "lexicon__empty_words"]].isna().all()


def test_a_language_without_a_list_does_not_borrow_another():
    with pytest.raises(Problem, match="no list for the language 'cy'"):
        measure("lexicon", transcript="Mae'r bachgen yn cwympo.", options={"transcript.language": "cy"})
