"""The core knows no built-in step or corpus by name."""

import ast
import re

from featurekit.installed.discovery import Catalogue
from support import ROOT

# The command line and the run's settings speak the user's terms.
EXEMPT = ("cli", "commands", "plan/config.py")
CORPORA = r"pitt|adress+o?|dementiabank|talkbank|0wav|gonzalez2021|syed2021"
# These are also the kinds of file in a recording, and columns of a manifest.
MEDIA = {"audio", "transcript", "turns", "sound"}
BUILT_IN = {entry.name for entry in Catalogue().entries if entry.distribution == "featurekit"}


def named_in(source):
    """A step counts as a string of its own, or wherever it is quoted, set or listed."""
    constants = {node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)}
    steps = "|".join(BUILT_IN - MEDIA)
    mentions = re.findall(rf"(?:[`']|--set |--use |--plugins )({steps})\b", source)
    return (constants & BUILT_IN - MEDIA) | {*mentions, *re.findall(rf"\b(?:{CORPORA})\b", source.lower())}


def test_names_are_found_however_they_are_written():
    source = 'if name == "asr":  # As in ADReSS.\n    say("Try --plugins pause, or `mfcc`.")'
    assert named_in(source) == {"asr", "adress", "pause", "mfcc"}


def test_the_core_names_no_built_in_step_or_corpus():
    core = ROOT / "featurekit"
    files = {file.relative_to(core).as_posix(): file for file in core.rglob("*.py")}
    found = {name: named_in(file.read_text()) for name, file in files.items() if not name.startswith(EXEMPT)}
    assert len(found) > 50
    assert {name: names for name, names in found.items() if names} == {}
