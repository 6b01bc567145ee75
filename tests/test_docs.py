import re
import runpy
import shutil
import subprocess
import sys

import pytest

from support import ROOT, STUDY

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md"), *(ROOT / "examples").glob("*.md")]


@pytest.mark.slow
def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    stale = [
        path.name for path, text in pages.items() if not path.exists() or path.read_text("utf-8") != text
    ]
    assert not stale, "run: python docs/generate.py"
    assert set((ROOT / "docs" / "plugins").iterdir()) <= pages.keys()


def test_every_link_between_pages_leads_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    ]
    assert len(links) > 50
    assert not [f"{page.name}: {link}" for page, link in links if not (page.parent / link).exists()]


def test_the_plugin_tutorial_shows_the_real_file():
    source = (ROOT / "examples/featurekit-stalls/src/featurekit_stalls/__init__.py").read_text("utf-8")
    assert source.partition("\n\n")[2] in (ROOT / "docs" / "writing-plugins.md").read_text("utf-8")


@pytest.mark.parametrize("page", ["python.md", "plugin-api.md"])
@pytest.mark.slow
def test_python_examples_run(page, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    shutil.copytree(STUDY, tmp_path / "examples" / "study")
    (tmp_path / "page.py").write_text("\n".join(blocks), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
