"""Writing a new plugin package from a template."""

import keyword
import re
from pathlib import Path
from string import Template

from featurekit.contract.problem import FeaturekitError
from featurekit.installed.discovery import Catalogue
from featurekit.plan.graph import SOURCES
from featurekit.plan.placement import FEATURE_NAME

_TEMPLATES = Path(__file__).with_name("plugin_template")
_PLACES = {
    "pyproject.toml.in": "pyproject.toml",
    "README.md.in": "README.md",
    "__init__.py.in": "src/featurekit_$name/__init__.py",
    "test.py.in": "tests/test_$name.py",
}
# What the templates import, which the new class must not hide.
_TAKEN = {"Audio", "Column", "Feature", "PositiveFloat", "Speech"}


def write_plugin(name: str) -> Path:
    """Write ./featurekit-NAME/, and return that folder."""
    if not FEATURE_NAME.fullmatch(name):
        nearest = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_0123456789") or "my_measure"
        raise FeaturekitError(
            f"'{name}' cannot start a column name. Use a-z, 0-9 and underscores: {nearest}."
        )
    if name in {*Catalogue().names, *SOURCES, "plugins"}:
        raise FeaturekitError(f"The name '{name}' is taken. Choose another.")
    folder = Path(f"featurekit-{name}")
    if folder.exists():
        raise FeaturekitError(f"{folder} already exists. Move it, or choose another name.")
    class_name = name.title().replace("_", "")
    class_name += "Measure" if class_name in _TAKEN or keyword.iskeyword(class_name) else ""
    for template, place in _PLACES.items():
        path = folder / Template(place).substitute(name=name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = Template((_TEMPLATES / template).read_text(encoding="utf-8"))
        path.write_text(text.substitute(name=name, class_name=class_name), encoding="utf-8")
    return folder
