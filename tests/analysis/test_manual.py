"""The examples in the manual run, and show what it says."""

import re
import shlex

import pytest
from typer.testing import CliRunner

from featurekit.cli import app
from support import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def page(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    return lambda name: (ROOT / "docs" / name).read_text("utf-8")


def _run_python(text):
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    return names


def test_outside_classifiers(page):
    names = _run_python(page("classifiers.md"))
    for library in ("sklearn", "xgboost", "torch"):
        assert sum(names[f"{library}_scores"]) / 3 > 0.8


def test_the_reference(page):
    names = _run_python(page("evaluation.md"))
    assert names["result"].estimate["accuracy"] > 0.8 and len(names["search"].members_) == 2


def test_the_tutorial(page):
    text = page("tutorial.md")
    commands = re.findall(r"```sh\nfeaturekit (.*)\n", text)
    runs = [CliRunner().invoke(app, [*shlex.split(command), "--jobs", "1"]) for command in commands]
    assert [run.exit_code for run in runs] == [0, 0, 0]
    assert re.search(r"```\n(Classification.*?)```", text, re.DOTALL)[1] in runs[1].stderr
