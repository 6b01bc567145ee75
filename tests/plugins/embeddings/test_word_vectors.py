import gzip
import math
import struct

import numpy as np
import pytest

from featurekit import FeaturekitError, Problem, models
from featurekit_plugins.embeddings.word2vec import Word2Vec
from support import measure

TABLE = {"cat": (1, 0), "dog": (3, 2), "fish": (2, 7)}
ROWS = "".join(f"{word} {x} {y:.1e}\n" for word, (x, y) in TABLE.items()).encode()
BINARY = b"3 2\n" + b"".join(f"{word} ".encode() + struct.pack("<2f", *row) for word, row in TABLE.items())
FILES = {
    "word2vec.txt": b"3 2\n" + ROWS,
    "windows.txt": (b"3 2\n" + ROWS).replace(b"\n", b"\r\n"),
    "fasttext.vec": b"3 2\n" + ROWS.replace(b"\n", b" \n"),
    "glove.txt": ROWS,
    "word2vec.bin": BINARY,
    "word2vec-google-news-300.gz": gzip.compress(BINARY),
}


@pytest.fixture
def own_models(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATUREKIT_MODELS_DIR", str(tmp_path / "models"))


@pytest.fixture
def with_table(tmp_path, own_models):
    def run(plugin, text, table=TABLE, spoken="en", **options):
        rows = "".join(f"{word} {x} {y}\n" for word, (x, y) in table.items())
        (tmp_path / "table.txt").write_text(rows, encoding="utf-8")
        options = {f"{plugin}.{name}": value for name, value in options.items()}
        options |= {f"{plugin}.vectors": str(tmp_path / "table.txt"), "transcript.language": spoken}
        return measure(plugin, transcript=text, options=options)

    return run


def word2vec(text, path):
    return measure("word2vec", transcript=text, options={"word2vec.vectors": str(path)})


@pytest.mark.parametrize("name", FILES)
def test_worked_values_from_each_format(tmp_path, own_models, name):
    (tmp_path / name).write_bytes(FILES[name])
    values = word2vec("Cat dog unknown. Fish! Unknown.", tmp_path / name)
    assert [*values["v"], values["sd"], values["coverage"]] == [2, 4, 1, 3 / 5]


def test_a_fasttext_model_gives_its_words_vectors(tmp_path, own_models):
    from gensim.models import fasttext

    model = fasttext.FastText([["cat", "dog"]] * 5, vector_size=4, min_count=1, bucket=50, workers=1)
    fasttext.save_facebook_model(model, str(tmp_path / "model.bin"))
    assert word2vec("Cat cats.", tmp_path / "model.bin")["v"] == pytest.approx(model.wv["cat"])


@pytest.mark.parametrize(
    ("text", "table", "expected"),
    [
        ("Bush", {"Bush": (9, 9), "bush": (1, 2)}, (1, 2)),
        ("london", {"London": (1, 2), "LONDON": (9, 9)}, (1, 2)),
        ("isn’t", {"isn't": (1, 2), "is": (9, 9), "not": (9, 9)}, (1, 2)),
        ("isn't", {"isn't": (9, 9), "is": (0, 1), "n't": (2, 3)}, (1, 2)),
        ("can't", {"ca": (9, 9), "can": (0, 1), "not": (2, 3)}, (1, 2)),
        ("mom's", {"mom": (1, 2), "s": (9, 9)}, (1, 2)),
        ("mom's hat", {"mom": (0, 2), "'s": (0, 4), "hat": (2, 1)}, (1, 2)),
        ("dad's hat", {"'s": (9, 9), "hat": (1, 2)}, (1, 2)),
        ("well-known well-worn", {"well": (0, 1), "known": (2, 3)}, (1, 2)),
        ("blank broken hat", {"hat": (1, 2), "blank": (0, 0), "broken": ("nan", 1)}, (1, 2)),
    ],
)
def test_how_words_are_looked_up(with_table, text, table, expected):
    assert tuple(with_table("word2vec", text, table)["v"]) == expected


def test_no_known_word_is_nan(with_table):
    empty, unknown = with_table("word2vec", ""), with_table("word2vec", "Water.")
    assert np.isnan([*empty["v"], empty["sd"], empty["coverage"], *unknown["v"], unknown["sd"]]).all()
    assert unknown["coverage"] == 0


def test_an_edited_file_is_converted_again(with_table):
    assert with_table("word2vec", "cat")["sd"] == 0.5
    assert with_table("word2vec", "cat", {"cat": (5, 1)})["sd"] == 2


def test_the_language_of_a_file_must_be_stated(with_table):
    with pytest.raises(Problem, match=r"word2vec\.language=es"):
        with_table("word2vec", "cat", spoken="es")
    assert with_table("word2vec", "cat", spoken="es", language="es")["coverage"] == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", b"These are not vectors.\n", "does not hold word2vec"),
        ("empty.txt", b"", "does not hold word2vec"),
        ("tabs.txt", b"1 2\ncat 1.000\t2.000\n", "Cannot convert"),
        ("cut.bin", BINARY[:-3], "Cannot convert"),
        ("cut.gz", gzip.compress(BINARY, mtime=0)[:-12], "Cannot read"),
    ],
)
def test_a_bad_file_stops_the_run(tmp_path, own_models, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FeaturekitError, match=message):
        word2vec("cat", tmp_path / name)


@pytest.mark.slow
def test_a_pipeline_without_vectors_is_refused():
    with pytest.raises(FeaturekitError, match="has no table of word vectors"):
        word2vec("cat", "en_core_web_sm")


def test_named_vectors_have_their_columns_without_a_download(own_models):
    assert Word2Vec(vectors="google-news-300").columns()[0].names()[-1] == "v299"
    assert not models.folder().exists()


@pytest.mark.slow
def test_the_default_vectors_equal_spacys_own():
    from spacy.strings import hash_string
    from spacy.vectors import Vectors

    (folder,) = models.path("en_core_web_lg").glob("**/vocab")
    table = Vectors().from_disk(folder, exclude=["strings"])
    expected = np.mean([table[hash_string(word)] for word in ("the", "boy", "takes", "cookies")], axis=0)
    assert measure("word2vec", transcript="The boy takes cookies.")["v"] == pytest.approx(expected, abs=1e-6)
    with pytest.raises(Problem, match="the model is for 'en'"):
        measure(
            "word2vec", transcript="Hola.", options={"transcript.language": "es", "word2vec.language": "es"}
        )


COMPASS = {"east": (2, 0), "north": (0, 5), "between": (3, 4)}


@pytest.mark.slow
def test_coherence_worked_values(with_table):
    # Unit vectors (1, 0), (0.6, 0.8), (0, 1) and (1, 0), which sum to (2.6, 1.8).
    values = with_table("coherence", "East. Between. Unknown. North. East.", COMPASS)
    to_others = [1.6 / 5.8**0.5, 2 / 5**0.5, 0.8 / 7.4**0.5, 1.6 / 5.8**0.5]
    assert values == pytest.approx(
        {
            "local_mean": (0.6 + 0.8 + 0) / 3,
            "local_sd": (0.52 / 3) ** 0.5,
            "local_min": 0,
            "global_mean": sum(to_others) / 4,
            "global_min": to_others[2],
            "near_repeats": 1,
            "near_repeat_ratio": 1 / 3,
        }
    )


@pytest.mark.parametrize(
    ("options", "repeats"),
    [({"repeat_window": 2}, 0), ({"repeat_window": 3}, 1), ({"repeat_threshold": 0.8}, 2)],
)
def test_near_repeat_options(with_table, options, repeats):
    assert (
        with_table("coherence", "East. Between. North. East.", COMPASS, **options)["near_repeats"] == repeats
    )


@pytest.mark.slow
def test_common_words_weigh_less(with_table):
    from wordfreq import word_frequency

    table = {"the": (1, 0), "cookie": (0, 1)}
    the, cookie = (1e-4 / (1e-4 + word_frequency(word, "en")) for word in table)
    weighted = with_table("coherence", "The cookie. The.", table)
    assert weighted["local_mean"] == pytest.approx(the / math.hypot(the, cookie), rel=0.01)
    equal = with_table("coherence", "The cookie. The.", table, smoothing="none")
    assert equal["local_mean"] == pytest.approx(0.5**0.5)
    with pytest.raises(Problem, match="smoothing=none"):
        with_table("coherence", "The cookie. The.", table, spoken="cy", language="cy")


@pytest.mark.parametrize("text", ["", "Cat", "Cat dog fish. Unknown."])
def test_coherence_needs_two_sentences(with_table, text):
    assert all(map(math.isnan, with_table("coherence", text).values()))


@pytest.mark.slow
def test_coherence_tells_one_topic_from_many_and_finds_a_repeat():
    """Synthetic descriptions."""
    kitchen = "The boy takes a cookie. The mother washes dishes. The sink overflows. A boy is taking cookies."
    scattered = "The boy takes a cookie. The senate passed taxes. The engine stalls. A comet is nearing Mars."
    one, many = measure("coherence", transcript=kitchen), measure("coherence", transcript=scattered)
    assert one["local_mean"] > many["local_mean"] + 0.1
    assert one["global_mean"] > many["global_mean"] + 0.1
    assert (one["near_repeats"], many["near_repeats"]) == (1, 0)
