"""A step that refines another takes that step's settings too, and passes them on."""

from collections.abc import Collection, Mapping
from typing import Any

from featurekit.contract.step import Step
from featurekit.installed.discovery import Catalogue
from featurekit.plan.interface import interface

Steps = dict[str, dict[str, Any]]
"""By name: `use`, `inputs`, `columns` and options."""


def base_of(kind: type[Step], inputs: Mapping[str, str]) -> str | None:
    """The name of the step that `kind` refines."""
    return kind.refines and {**kind.default_inputs, **inputs}.get(kind.refines, kind.refines)


def lay_over(
    steps: Steps, layer: Steps, catalogue: Catalogue, *, ran: Collection[str] = ()
) -> dict[str, str]:
    """Add a layer of settings to `steps`. Returns each step that got some, with the name they were given to.

    A copy under another name gets its own copy of the step that it refines, and so does a step whose settings
    contradict those that the layer gives that one. A sidecar states in full how the steps that `ran` were
    set, so none of those is changed by another's settings.
    """
    for name, settings in layer.items():
        _update(steps, name, {key: settings[key] for key in ("use",) if settings.get(key)})
    reached = {}
    pending = [(name, name, settings) for name, settings in layer.items()]
    for name, given_to, settings in pending:
        kind = _kind(steps, name, catalogue)
        inputs = steps.get(name, {}).get("inputs", {}) | settings.get("inputs", {})
        if kind and kind.refines and (base := base_of(kind, inputs)):
            wired, both_ran = kind.refines in inputs, name in ran and base in ran
            settings, handed = _split(settings, kind, _kind({} if both_ran else steps, base, catalogue))
            if name in ran:  # Its defaults for the base mean nothing to another plugin in that place.
                settings, _ = _split(settings, kind, _kind({}, base_of(kind, {}) or base, catalogue))
            if both_ran and (wired or handed.keys() <= {"inputs"}):
                handed = {}
            entry = catalogue.entry_of(kind)
            is_copy = entry is not None and entry.name != name and name not in catalogue.names
            clashes = bool(handed) and (both_ran or _contradict(handed, layer.get(base, {})))
            if not wired and (is_copy or clashes):
                handed["use"], base = base, f"{name}_{base}"
                settings["inputs"] = settings.get("inputs", {}) | {kind.refines: base}
            if handed:
                _update(steps, base, {"use": handed.get("use") or steps.get(base, {}).get("use") or base})
                pending.append((base, given_to, handed))
        _update(steps, name, settings)
        if settings:
            reached[name] = given_to
    return reached


def _kind(steps: Steps, name: str, catalogue: Catalogue) -> type[Step] | None:
    """None for a name that stands for nothing, which the planner reports."""
    use = steps.get(name, {}).get("use") or name
    if isinstance(use, str):
        return catalogue.load(use) if use in catalogue.names else None
    return use if isinstance(use, type) and issubclass(use, Step) else None


def _is_own(key: str, kind: type[Step]) -> bool:
    return key in kind.model_fields or key in ("use", "inputs", "columns")


def _split(
    settings: dict[str, Any], kind: type[Step], base: type[Step] | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that stay, and those for `base`. An input that both have goes to both."""
    if base is None:
        return dict(settings), {}
    handed = {key: settings[key] for key in settings if not _is_own(key, kind) and key in base.model_fields}
    kept = {key: value for key, value in settings.items() if key not in handed and key != "inputs"}
    ours, theirs = interface(kind)[0], interface(base)[0]
    for parameter, feeder in settings.get("inputs", {}).items():
        if parameter in theirs:
            handed.setdefault("inputs", {})[parameter] = feeder
        if parameter in ours or parameter not in theirs:
            kept.setdefault("inputs", {})[parameter] = feeder
    return kept, handed


def _contradict(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    return any(
        _contradict(first[key], second[key]) if key == "inputs" else first[key] != second[key]
        for key in first.keys() & second.keys()
    )


def _update(steps: Steps, name: str, settings: dict[str, Any]) -> None:
    if settings:
        step = steps.setdefault(name, {})
        step |= settings | {"inputs": step.get("inputs", {}) | settings.get("inputs", {})}
