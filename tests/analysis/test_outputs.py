import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn import metrics

import featurekit
from featurekit.evaluation import evaluate
from support import cli

MARKUP = "<script>document.title='ran'</script>"


@pytest.mark.slow
def test_the_command(synthetic, tmp_path):
    synthetic(signal=1).write(tmp_path / "features.parquet")
    done = cli("evaluate", "features.parquet", "--target", "diagnosis", "-o", "new/results", cwd=tmp_path)
    assert done.returncode == 0 and not done.stdout
    assert "Classification of 'diagnosis' (ad, cn). Positive class: 'ad'." in done.stderr
    folder = tmp_path / "new" / "results"
    assert sorted(path.name for path in folder.iterdir()) == [
        "metrics.json",
        "predictions.csv",
        "report.html",
    ]
    found = json.loads((folder / "metrics.json").read_text())
    assert found == evaluate(tmp_path / "features.parquet", "diagnosis").metrics
    assert list(found["estimate"]) == ["accuracy", "macro_f1", "sensitivity", "specificity", "auc"]
    assert found["baseline"]["accuracy"] == 0.5
    assert (
        (folder / "predictions.csv").read_text().startswith("id,subject,truth,prediction,probability,fold\n")
    )


@pytest.mark.parametrize("options", [{}, {"cv": "loso"}, {"split": "split"}])
@pytest.mark.parametrize("target", ["diagnosis", "mmse"])
@pytest.mark.slow
def test_predictions_csv_gives_the_reported_scores(synthetic, tmp_path, target, options):
    matrix = synthetic(15, visits=2, signal=0.2)
    matrix.table.metadata[target][0], matrix.table.values[3] = None, np.nan
    estimate = evaluate(matrix, target, output=tmp_path, jobs=1, **options).estimate
    rows = pd.read_csv(tmp_path / "predictions.csv").dropna(subset="fold")
    pair = rows["truth"], rows["prediction"]
    if target == "mmse":
        expected = [
            metrics.root_mean_squared_error(*pair),
            metrics.mean_absolute_error(*pair),
            np.corrcoef(*pair)[0, 1],
        ]
    else:
        expected = [
            metrics.accuracy_score(*pair),
            metrics.f1_score(*pair, average="macro"),
            *metrics.recall_score(*pair, labels=["ad", "cn"], average=None),
            metrics.roc_auc_score(rows["truth"] == "ad", rows["probability"]),
        ]
    assert list(estimate.values()) == pytest.approx(expected)


@pytest.mark.slow
def test_text_stays_text_in_the_spreadsheet(synthetic, tmp_path):
    matrix = synthetic(classes=("=1+1", "-ve"), subject=[f"@{row}" for row in range(24)])
    matrix.table.ids[0] = '=HYPERLINK("x")'
    evaluate(matrix, "diagnosis", output=tmp_path)
    with (tmp_path / "predictions.csv").open(newline="") as file:
        first = list(csv.reader(file))[1]
    assert first[:2] == ['\'=HYPERLINK("x")', "'@0"] and {*first[2:4]} <= {"'=1+1", "'-ve"}


def test_an_input_is_never_replaced(synthetic, tmp_path):
    path = tmp_path / "predictions.csv"
    synthetic().write(path)
    before = path.read_bytes()
    for output, message in [(tmp_path, "is an input"), (path, "is a file")]:
        with pytest.raises(featurekit.FeaturekitError, match=message):
            evaluate(path, "diagnosis", output=output)
    assert path.read_bytes() == before


@pytest.mark.slow
def test_a_failed_write_leaves_the_earlier_report(synthetic, tmp_path, monkeypatch):
    evaluate(synthetic(), "diagnosis", output=tmp_path)
    before, write = {path: path.read_bytes() for path in tmp_path.iterdir()}, Path.write_bytes

    def full_at_the_last_file(path, data):
        write(path, data[:10])
        if path.suffix == ".html":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_at_the_last_file)
    with pytest.raises(featurekit.FeaturekitError, match="No space left"):
        evaluate(synthetic(), "mmse", output=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("target", "figure"), [("diagnosis", "ROC curve"), ("mmse", "Predicted against true")]
)
@pytest.mark.slow
def test_the_report_opens_in_a_browser(synthetic, tmp_path, target, figure):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("chromium is not on PATH")
    matrix = synthetic(signal=0.5, classes=(MARKUP, "contrôle"))
    matrix.table.ids[0], matrix.table.values[1, 2] = MARKUP, np.nan
    result = evaluate(matrix, target, output=tmp_path)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run([*command, (tmp_path / "report.html").as_uri()], capture_output=True, timeout=120)
    page = BeautifulSoup(shown.stdout.decode(), "html.parser")
    assert [card.text for card in page.select("#estimate b")] == [
        f"{one:.2f}" for one in result.estimate.values()
    ]
    assert not page.select("script, [src], [href]") and page.select("svg circle") and page.select("#missing")
    for words in (MARKUP, figure, "Nothing here is a diagnosis", "optimistic", "Feature ranking"):
        assert words in page.body.text
