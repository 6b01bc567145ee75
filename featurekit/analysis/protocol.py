"""What to try, from the user's options and the papers' recipes."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

from featurekit.analysis import fusion, models
from featurekit.analysis.estimators import BEST_ALONE
from featurekit.analysis.folds import Folds
from featurekit.analysis.fusion import Fusion
from featurekit.analysis.label_columns import number
from featurekit.analysis.models import Candidate
from featurekit.analysis.sets import MODALITIES, feature_sets
from featurekit.analysis.target import Target
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.installed import registry
from featurekit.matrix.result import Matrix
from featurekit.records.base import Array

Several = str | float | Iterable[str | float] | None
"""One value, a list, or text with commas."""

_DEFAULTS = {"classification": "logistic", "regression": "ridge", "select": "100%", "sets": "all", "top": [3]}
OUTER_FOLDS, INNER_FOLDS = 10, 5


@dataclass(frozen=True)
class Options:
    recipe: str | None
    model: Several
    cv: int | str | None
    select: Several
    sets: Several
    fuse: Several
    top: Several


@dataclass(frozen=True)
class Protocol:
    recipe: str | None
    sets: dict[str, Array]
    candidates: list[Candidate]
    fusions: list[Fusion]
    outer: Folds | None
    """None with a split."""
    inner: Folds


def as_list(given: Several) -> list[str]:
    if given is None:
        return []
    items = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    return list(dict.fromkeys(text for item in items if (text := str(item).strip())))


def make_protocol(
    matrix: Matrix, target: Target, options: Options, split: bool, notices: list[str]
) -> Protocol:
    """An option that is given replaces that part of the recipe."""
    recipes = registry.evaluation_recipes()
    if options.recipe is not None and options.recipe not in recipes:
        raise unknown("evaluation recipe", options.recipe, recipes)
    recipe: dict[str, Any] = _DEFAULTS | recipes.get(options.recipe or "", {})
    chosen = _names(
        options.model or recipe[target.task], "model", target, models.CLASSIFIERS, models.REGRESSORS
    )
    shares = dict.fromkeys(_share(text) for text in as_list(options.select) or as_list(recipe["select"]))
    sets = feature_sets(matrix.column_info, as_list(options.sets) or as_list(recipe["sets"]))
    inputs = list(product(sets, shares))
    if recipe.get("modalities_alone") and not options.sets:
        known = {column.modality for column in matrix.column_info}
        alone = feature_sets(matrix.column_info, [name for name in MODALITIES if name in known])
        sets, inputs = alone | sets, [*product(alone, [1.0]), *inputs]
        if missing := [name for name in MODALITIES if name not in alone]:
            notices.append(
                f"No column is known to be {' or '.join(missing)}, so the recipe's candidates for that are "
                "left out. The sidecar beside the matrix tells which are."
            )
    candidates = [Candidate(model, *where) for where, model in product(inputs, chosen)]
    folds = _folds(recipe.get("cv") if options.cv is None else options.cv)
    outer, inner = (None, folds or INNER_FOLDS) if split else (folds or OUTER_FOLDS, INNER_FOLDS)
    fusions = _fusions(options, recipe, target, len(candidates), notices)
    return Protocol(options.recipe, sets, candidates, fusions, outer, inner)


def _names(
    given: Several, kind: str, target: Target, for_classes: tuple[str, ...], for_numbers: tuple[str, ...]
) -> list[str]:
    names, valid = [name.lower() for name in as_list(given)], for_classes if target.labels else for_numbers
    for name in names:
        if name not in for_classes + for_numbers:
            raise unknown(kind, name, valid)
        if name not in valid:
            raise FeaturekitError(
                f"The {kind} '{name}' does not do {target.task}, which is the task for '{target.name}'. "
                f"Choose from {', '.join(valid)}, or set --task."
            )
    if not names:
        raise FeaturekitError(f"No {kind} is named. Choose from {', '.join(valid)}.")
    return names


def _share(text: str) -> float:
    value = number(text.removesuffix("%"))
    share = value / 100 if text.endswith("%") else value
    if not 0 < share <= 1:
        raise FeaturekitError(f"--select takes shares of the features, such as 15% or 15%,50%, not '{text}'.")
    return share


def _folds(cv: int | str | None) -> Folds | None:
    if cv is None:
        return None
    if str(cv).lower() == "loso":
        return "loso"
    if not str(cv).isdecimal() or int(cv) < 2:
        raise FeaturekitError(f"--cv takes loso, or a number of folds from 2 up, not '{cv}'.")
    return int(cv)


def _fusions(
    options: Options, recipe: dict[str, Any], target: Target, candidates: int, notices: list[str]
) -> list[Fusion]:
    sizes = as_list(options.top)
    if not all(size.isdecimal() and int(size) > 0 for size in sizes):
        raise FeaturekitError(
            f"--top takes numbers of candidates, such as 3 or 3,5, not '{','.join(sizes)}'."
        )
    tops = [int(size) for size in sizes] or recipe["top"]
    if options.fuse:
        rules = _names(options.fuse, "fusion rule", target, fusion.FOR_CLASSES, fusion.FOR_NUMBERS)
        if candidates == 1:
            raise FeaturekitError(
                "--fuse needs several candidates. Give --sets each, or more than one --model."
            )
        if "balanced" in rules and target.positive is None:
            raise FeaturekitError("With more than two classes, --fuse balanced needs --positive LABEL.")
        if max(tops) > candidates:
            notices.append(f"There are only {candidates} candidates to fuse, not {max(tops)}.")
        wanted = [Fusion(*pair) for pair in product(rules, tops)]
    elif "fuse" in recipe:
        rules = recipe["fuse"][target.task]
        wanted = [
            BEST_ALONE,
            *(Fusion(rule, top) for rule, top in product(rules, tops) if rule != "balanced"),
        ]
        if "balanced" in rules and target.positive is not None:
            wanted.append(Fusion("balanced", max(tops)))
    elif sizes:
        raise FeaturekitError("--top says how many candidates to fuse. Add --fuse RULE.")
    else:
        wanted = [BEST_ALONE]
    possible = (Fusion(rule, min(top, candidates)) for rule, top in wanted)
    return list(dict.fromkeys(one if one.top > 1 else BEST_ALONE for one in possible))
