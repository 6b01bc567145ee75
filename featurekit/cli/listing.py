"""`featurekit plugins` and `featurekit recipes`."""

import ast
import importlib.util
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import featurekit
from featurekit.cli import options
from featurekit.cli.summary import print_columns
from featurekit.contract.problem import FeaturekitError

if TYPE_CHECKING:
    from featurekit.installed.discovery import Entry

_HEADINGS = {
    "feature": "Features, for --plugins",
    "step": "Steps, for --set and --use",
    "hooks": "Formats, corpus readers and observers",
    "broken": "Not usable",
}


def plugins(as_json: options.Json = False) -> None:
    """List the installed plugins."""
    found = installed()
    if as_json:
        print(json.dumps(found, indent=2))
        return
    for kind, heading in _HEADINGS.items():
        if rows := [one for one in found if one["kind"] == kind]:
            print(f"{heading}:")
            print_columns(
                [
                    (
                        "",
                        one["name"],
                        f"{one['distribution']} {one['version']}",
                        one["error"] or one["summary"],
                    )
                    for one in rows
                ]
            )
            print()
    print("For more: featurekit describe NAME")


def recipes(as_json: options.Json = False) -> None:
    """List the recipes: named configurations, such as each paper's."""
    from featurekit.installed import registry

    origin = {"distribution": "featurekit", "version": featurekit.__version__}
    found = [
        {"name": name, **origin, "summary": recipe["description"], "plugins": recipe["plugins"]}
        for name, recipe in registry.recipes().items()
    ]
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print_columns([(one["name"], " ".join(origin.values()), one["summary"]) for one in found])


def installed() -> list[dict[str, Any]]:
    from featurekit.installed.discovery import HOOKS_GROUP, Catalogue, entries

    catalogue = Catalogue()
    claims = Counter(entry.name for entry in catalogue.entries)
    outside_hooks = [entry for entry in entries(HOOKS_GROUP) if entry.distribution != "featurekit"]
    found = []
    for entry in [*catalogue.entries, *outside_hooks]:
        kind, summary, error = "broken", "", None
        try:
            if entry in outside_hooks:
                kind, summary = "hooks", entry.load().__doc__ or ""
            elif claims[entry.name] > 1:
                catalogue.entry(entry.name)
            else:
                # Only importing shows whether an outside plugin loads; ours are read without that cost.
                kind, summary = (
                    _from_source(entry) if entry.distribution == "featurekit" else _from_class(entry)
                )
        except FeaturekitError as fault:
            error = str(fault)
        identity = {"name": entry.name, "distribution": entry.distribution, "version": entry.version}
        found.append(
            {**identity, "kind": kind, "summary": summary.strip().partition("\n")[0], "error": error}
        )
    return found


def _from_class(entry: "Entry") -> tuple[str, str]:
    from featurekit.installed.discovery import load_step

    step = load_step(entry)
    return "feature" if issubclass(step, featurekit.Feature) else "step", step.__doc__ or ""


def _from_source(entry: "Entry") -> tuple[str, str]:
    module, _, name = entry.target.partition(":")
    spec = importlib.util.find_spec(module)
    body = ast.parse(Path(spec.origin).read_bytes()).body if spec and spec.origin else []
    for node in body:
        if isinstance(node, ast.ClassDef) and node.name == name:
            has_columns = any(
                isinstance(member, ast.FunctionDef) and member.name == "columns" for member in node.body
            )
            return "feature" if has_columns else "step", ast.get_docstring(node) or ""
    return _from_class(entry)
