"""The installed plugins and recipes, as data."""

import ast
import importlib.util
from collections import Counter
from pathlib import Path
from typing import Any

import featurekit
from featurekit.contract.problem import FeaturekitError
from featurekit.installed import registry
from featurekit.installed.discovery import HOOKS_GROUP, Catalogue, Entry, entries, load_step


def installed_recipes() -> list[dict[str, Any]]:
    origin = {"distribution": "featurekit", "version": featurekit.__version__}
    return [
        {"name": name, **origin, "summary": recipe["description"], "plugins": recipe["plugins"]}
        for name, recipe in registry.recipes().items()
    ]


def installed_plugins() -> list[dict[str, Any]]:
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


def _from_class(entry: Entry) -> tuple[str, str]:
    step = load_step(entry)
    return "feature" if issubclass(step, featurekit.Feature) else "step", step.__doc__ or ""


def _from_source(entry: Entry) -> tuple[str, str]:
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
