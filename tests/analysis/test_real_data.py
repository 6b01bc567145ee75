"""From files to a report, as docs/validation/evaluation.md describes."""

import csv

import featurekit
from featurekit.evaluation import evaluate


def test_sex_from_read_speech(data, tmp_path):
    matrix = featurekit.extract(data / "labelled_librispeech_sex" / "manifest.csv", ["f0", "mfcc"], jobs=1)
    found = evaluate(matrix, "sex", group="speaker", output=tmp_path).metrics
    assert found["counts"]["scored_subjects"] == 40 and found["estimate"]["accuracy"] >= 0.85
    assert "f0__median_hz" in (tmp_path / "report.html").read_text("utf-8")


def test_reading_level_by_article(data, tmp_path):
    folder = data / "labelled_onestopenglish"
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["level"] != "int"]
    texts = [featurekit.Recording(row["file"], transcript=folder / row["file"], metadata=row) for row in rows]
    matrix = featurekit.extract(texts, ["readability"], speaker="all", jobs=1)
    result = evaluate(matrix, "level", group="article", output=tmp_path)
    assert result.predictions.groupby("subject")["fold"].nunique().max() == 1
    assert result.metrics["intervals"]["accuracy"][0] > 0.7
