"""What a plugin or recipe is, as data and as Markdown. The reference pages are made of the same."""

import inspect
import json
from pathlib import Path
from typing import Any

from featurekit.commands.start import plan_features
from featurekit.contract.column import Column
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.contract.step import Feature, Step
from featurekit.installed import registry
from featurekit.installed.discovery import Catalogue
from featurekit.plan.interface import interface
from featurekit.plan.refinement import base_of


def describe(name: str, catalogue: Catalogue) -> dict[str, Any]:
    if name in registry.recipes():
        return _recipe(name)
    if name not in catalogue.names:
        raise unknown("plugin or recipe", name, [*catalogue.names, *registry.recipes()])
    kind = catalogue.load(name)
    parameters, _ = interface(kind)
    base = base_of(kind, {})
    handed = _options(catalogue.load(base)) if base and base in catalogue.names else []
    has_defaults = not any(field.is_required() for field in kind.model_fields.values())
    step = kind() if has_defaults else None
    return {
        "name": name,
        "kind": "feature" if issubclass(kind, Feature) else "step",
        "description": inspect.cleandoc(kind.__doc__ or ""),
        "distribution": catalogue.entry(name).distribution,
        "inputs": [one for one, required in parameters.items() if required],
        "default_inputs": dict(kind.default_inputs),
        "extra": kind.extra,
        "models": _models(step) if step else [],
        "options": [*_options(kind), *(one for one in handed if one["name"] not in kind.model_fields)],
        "refines": base if handed else None,
        "columns": [_column(name, column) for column in step.columns()] if isinstance(step, Feature) else [],
        "reference": kind.reference,
    }


def _options(kind: type[Step]) -> list[dict[str, Any]]:
    schema = kind.model_json_schema()["properties"]
    return [
        {
            "name": option,
            "default": schema[option].get("default", "(required)" if field.is_required() else None),
            "choices": _choices(schema[option]),
            "description": " ".join((field.description or "").split()),
        }
        for option, field in kind.model_fields.items()
    ]


def _models(step: Step) -> list[str]:
    """Only the named ones: a path would describe this machine, and a missing program is no error here."""
    try:
        return [name for name in step.models() if not Path(name).is_absolute()]
    except FeaturekitError:
        return []


def _choices(schema: dict[str, Any]) -> list[Any]:
    nested = [*schema.get("anyOf", []), *filter(None, [schema.get("items")])]
    return [*schema.get("enum", []), *(choice for inner in nested for choice in _choices(inner))]


def _column(plugin: str, column: Column) -> dict[str, str]:
    names = column.names()
    shown = names[0] if column.size is None else f"{names[0]} … {names[-1]}"
    return {"name": f"{plugin}__{shown}", "unit": column.unit, "description": column.description}


def _recipe(name: str) -> dict[str, Any]:
    config, graph = plan_features(None, recipe=name)
    plan = graph.plan(graph.needs(without=["asr"]))
    sets: dict[str, list[str]] = {}
    for column in graph.columns:
        sets.setdefault(column.set, []).append(column.name)
    return {
        "name": name,
        "kind": "recipe",
        "description": config.description,
        "speaker": config.speaker,
        "steps": registry.recipes()[name].get("steps", {}),
        "models": list(dict.fromkeys(model for node in plan.nodes.values() for model in node.step.models())),
        "sets": [
            {"name": key, "count": len(names), "first": names[0], "last": names[-1]}
            for key, names in sets.items()
        ],
    }


def markdown(about: dict[str, Any]) -> str:
    blocks = [f"# {about['name']}", about["description"]]
    wired = about.get("default_inputs", {})
    facts = {
        "Inputs": [" = ".join(dict.fromkeys([one, wired.get(one, one)])) for one in about.get("inputs", ())],
        "Passes settings on to": [about["refines"]] if about.get("refines") else None,
        "Models": about["models"],
        "Needs the extra": [about["extra"]] if about.get("extra") else None,
        "Speaker": [about["speaker"]] if "speaker" in about else None,
    }
    blocks += [f"{label}: {', '.join(map(_code, items))}." for label, items in facts.items() if items]
    if options := about.get("options"):
        rows = [(_code(one["name"]), _code(_setting(one["default"])), _meaning(one)) for one in options]
        blocks += ["## Options", table(("Option", "Default", "Meaning"), rows)]
    if columns := about.get("columns"):
        rows = [(_code(one["name"]), one["unit"], one["description"]) for one in columns]
        blocks += ["## Columns", table(("Column", "Unit", "Definition"), rows)]
    if steps := about.get("steps"):
        rows = [
            (_code(step), _code(key), _setting(value)) for step in steps for key, value in steps[step].items()
        ]
        blocks += ["## Settings", table(("Step", "Setting", "Value"), rows)]
    if sets := about.get("sets"):
        total = f"## {sum(one['count'] for one in sets):,} columns in {len(sets)} sets"
        blocks += [
            total,
            table(("Set", "Columns"), [(_code(one["name"]), str(one["count"])) for one in sets]),
        ]
    if about.get("reference"):
        blocks += ["## Reference", about["reference"]]
    return "\n\n".join(blocks) + "\n"


def table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _meaning(option: dict[str, Any]) -> str:
    choices = (
        f" Choices: {', '.join(_code(str(one)) for one in option['choices'])}." if option["choices"] else ""
    )
    return f"{option['description']}{choices}".strip()


def _setting(value: Any) -> str:
    """A value as `--set` takes it."""
    if isinstance(value, list):
        return ", ".join(map(_setting, value)) or "none"
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def _code(text: str) -> str:
    return f"`{text}`"
