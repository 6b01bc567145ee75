"""What counts as a word, and where sentences end."""

import unicodedata

import pytest

from featurekit import Utterance, tokenize
from transcript_files import read, sentences, words


def kinds(text, kind):
    return [token.text for token in tokenize(text) if token.kind == kind]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Isn’t she's O'Neil", "isn't she's o'neil"),
        ("she does n't , it 's late", "she doesn't it's late"),
        ("1,000 or 3.5 at 7:35, 1,2", "1,000 or 3.5 at 7:35 1 2"),
        ("Mr. Smith, e.g. in the U.S.", "mr smith e.g in the u.s"),
        ("a well-known jack-in-the-box", "a well-known jack-in-the-box"),
        ("two- or three-year re-reads", "two or three-year re-reads"),
        ("the boy--the girl—the dog - a cat", "the boy the girl the dog a cat"),
        ("'stop' “now” the girls' toys", "stop now the girls toys"),
        ("mhm, uh-huh, mm-hmm, oh, 5 mm", "mhm uh-huh mm-hmm oh 5 mm"),
        ("to err in the ER with 'er", "to err in the er with 'er"),
        (unicodedata.normalize("NFD", "café người"), "café người"),
        ("हिन्दी भाषा। Привет, мир", "हिन्दी भाषा привет мир"),
        ("soft\u00adware\u00a0and\u200bmore", "software and more"),
        ("<i>the</i> b<b>o</b>y [laughs] (coughs) *sighs* {NS} ((door)) (1.5) fell", "the boy fell"),
        ("the boy (who is small) fell", "the boy who is small fell"),
        ("<UNSURE>a stool</UNSURE> if 3 < 4 and 5 > 2", "a stool if 3 4 and 5 2"),
        ("the [door\nslams] boy", "the boy"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_fillers_fragments_and_unintelligible_stretches_are_kept_apart():
    text = "Um, the b-b-boy uh- fa- <cutoff-fell> fell, erm, <UNIN/> xxx [inaudible 00:12] (unclear) hmm."
    assert kinds(text, "word") == ["the", "boy", "fell"]
    assert kinds(text, "filler") == ["Um", "uh", "erm", "hmm"]
    assert kinds(text, "fragment") == ["b-b-", "fa-", "xxx-"]
    assert len(kinds(text, "unintelligible")) == 4
    assert Utterance.from_text(text).text == "Um, the b-b-boy uh- fa- fell, erm, hmm."


def test_english_fillers_are_words_in_other_languages():
    assert words("äh er kommt um drei") == "kommt drei"
    assert words("äh er kommt um drei", language="de") == "er kommt um drei"
    assert words("@Languages:\tdeu\n*PAR:\t&-um er kommt um drei .", ".cha") == "er kommt um drei"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("“It’s a U.S. cookie…” she said (twice) – 1,000 times .",) * 2,
        ("He fell.She ran,too.", "He fell. She ran, too."),
        ("  The boy  <i>fell</i> [laughs].", "The boy fell."),
        ("Yes, <UNIN/>. <UNIN/>, no.", "Yes. no."),
    ],
)
def test_text_is_as_typed_without_markup(typed, said):
    assert Utterance.from_text(typed).text == said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The boy fell.He cried!Why?", ["the boy fell", "he cried", "why"]),
        ("   The boy\n\tfell.\n  He\ncried.", ["the boy fell", "he cried"]),
        ("Mr. Li has 3.5 cookies, e.g. Oreos.", ["mr li has 3.5 cookies e.g oreos"]),
        ("At 5 p.m. he left the U.S. Then he wept.", ["at 5 p.m he left the u.s", "then he wept"]),
        ("He is... um... I think… falling... She is not.", ["he is i think falling", "she is not"]),
        ('"Stop!" "Why?!" Um. Fine.', ["stop", "why", "fine"]),
        ("我 要 吃。你 呢？", ["我 要 吃", "你 呢"]),
        ("the boy fell\nhe cried", ["the boy fell", "he cried"]),
        ("PAR: The boy\nINV: Mhm.\nPAR: fell. Ouch.", ["the boy", "fell", "ouch"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_a_sentence_keeps_its_quotes_and_loses_its_fillers_commas():
    found = read('Um, he said, uh, "stop!" Then, um.').sentences
    assert [" ".join(token.text for token in one.tokens) for one in found] == [
        'he said , " stop ! "',
        "Then .",
    ]


@pytest.mark.parametrize("stray", [0, 5, 9])
def test_a_stray_full_stop_does_not_make_text_punctuated(stray):
    lines = ["the boy is on the stool" + "." * (index == stray) for index in range(10)]
    transcript = read("\n".join(lines))
    assert not transcript.punctuated and len(transcript.sentences) == 10


@pytest.mark.parametrize("text", ["", " \n\n", "[music]", "..."])
@pytest.mark.parametrize("speaker", ["participant", "PAR"])
def test_nothing_said_is_no_words(text, speaker):
    transcript = read(text, speaker=speaker)
    assert transcript.words == () and transcript.sentences == () and not transcript.punctuated


def test_text_without_spaces_gets_a_notice():
    assert "no spaces" in read("这一个礼拜不是我们去动物园看动物吗").notices[0]
    assert not read("这 一个 礼拜 不是 我们 去 动物园 看 动物 吗").notices
