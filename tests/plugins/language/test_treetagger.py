"""The real treetaggerwrapper, against a stand-in program that speaks TreeTagger's pipe protocol."""

import math
import sys

import pytest

from featurekit import FeaturekitError, Problem
from featurekit.testing import check_plugin
from support import measure

STAND_IN = """
import sys

lexicon = dict(line.split(maxsplit=1) for line in open(sys.argv[-1], encoding="utf-8"))
assert {"-token", "-lemma", "-sgml"} <= set(sys.argv)
for line in sys.stdin.buffer:
    token = line.decode().strip()
    entry = [] if token.startswith("<") else lexicon.get(token.lower(), "NN <unknown>").split()
    sys.stdout.buffer.write("\\t".join([token, *entry]).encode() + b"\\n")
    sys.stdout.flush()
"""
LEXICON = """\
the DT the
a DT a
boy NN boy
anna NP Anna
she PP she
is VBZ be
has VHZ have
n't RB n't
's POS 's
taking VVG take
3 CD @card@
, , ,
. SENT .
? SENT ?
bnc NN1 bnc
"""
USE = {"tags": "treetagger"}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    folder = tmp_path / "tree tagger"
    for name in ("bin", "lib"):
        (folder / name).mkdir(parents=True)
    (folder / "bin" / "tree-tagger").write_text(f"#!{sys.executable}{STAND_IN}")
    (folder / "bin" / "tree-tagger").chmod(0o755)
    (folder / "lib" / "english.par").write_text(LEXICON)
    monkeypatch.setenv("TAGDIR", str(folder))
    return folder


def test_the_contract_holds(installed):
    check_plugin("treetagger")
    check_plugin("pos", use=USE)


def test_worked_ratios(installed):
    values = measure("pos", transcript="The boy is taking a cookie.", use=USE)
    names = ("noun_ratio", "verb_ratio", "determiner_ratio")
    assert [values[name] for name in names] == pytest.approx([1 / 3] * 3)
    assert values["upos_verb"] == pytest.approx(1 / 6)
    assert math.isnan(measure("pos", transcript="", use=USE)["noun_ratio"])


def test_sentences_contractions_and_tag_names(installed):
    tags = measure("tags", transcript="she isn’t taking Anna's café, uh, 3? The boy has", use=USE)
    assert [[(t.text, t.lemma, t.upos, t.xpos) for t in sentence] for sentence in tags.sentences] == [
        [
            ("She", "she", "PRON", "PRP"),
            ("is", "be", "AUX", "VBZ"),
            ("n't", "n't", "PART", "RB"),
            ("taking", "take", "VERB", "VBG"),
            ("Anna", "Anna", "PROPN", "NNP"),
            ("'s", "'s", "PART", "POS"),
            ("café", "café", "NOUN", "NN"),
            (",", ",", "PUNCT", ","),
            ("3", "3", "NUM", "CD"),
            ("?", "?", "PUNCT", "."),
        ],
        [
            ("The", "the", "DET", "DT"),
            ("boy", "boy", "NOUN", "NN"),
            ("has", "have", "AUX", "VBZ"),
            (".", ".", "PUNCT", "."),
        ],
    ]


def test_the_program_is_found_by_option_or_on_the_path(installed, monkeypatch):
    monkeypatch.delenv("TAGDIR")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FeaturekitError, match=r"TreeTagger program was not found.*tags.directory"):
        measure("pos", transcript="A boy.", use=USE)
    options = {"tags.directory": str(installed)}
    assert measure("pos", transcript="A boy.", use=USE, options=options)["noun_ratio"] == 0.5
    monkeypatch.setenv("PATH", str(installed / "bin"))
    assert measure("pos", transcript="A boy.", use=USE)["noun_ratio"] == 0.5


def test_a_new_parameter_file_is_not_answered_from_the_cache(installed):
    assert measure("pos", transcript="A boy.", use=USE)["noun_ratio"] == 0.5
    (installed / "lib" / "english.par").write_text(LEXICON.replace("a DT a", "a NN a"))
    assert measure("pos", transcript="A boy.", use=USE)["noun_ratio"] == 1


@pytest.mark.slow
def test_what_it_cannot_do_is_named(installed):
    with pytest.raises(FeaturekitError, match="does not parse"):
        measure("dependency", transcript="A boy.", use=USE)
    with pytest.raises(FeaturekitError, match="NN1, which is not in its Penn tagset"):
        measure("pos", transcript="A bnc.", use=USE)
    with pytest.raises(Problem, match="English only"):
        measure("pos", transcript="Ein Junge.", use=USE, options={"transcript.language": "de"})
    (installed / "lib" / "english.par").unlink()
    with pytest.raises(FeaturekitError, match="no English parameter file"):
        measure("pos", transcript="A boy.", use=USE)
