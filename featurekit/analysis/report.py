"""The numbers behind the report's tables and figures. The template draws them."""

from typing import Any

import jinja2
import numpy as np
from sklearn.metrics import roc_curve

from featurekit.analysis import selection, wording
from featurekit.analysis.heldout import HeldOut
from featurekit.analysis.scaling import standardise
from featurekit.analysis.study import Study
from featurekit.records.base import Array

_RANKED, _SHOWN, _MOST_DOTS = 30, 6, 400


def render(metrics: dict[str, Any], study: Study, held: HeldOut) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("featurekit.analysis"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": wording.figure, "interval": wording.interval}
    target, values = study.target, study.values[study.train]
    order, importances = selection.rank(
        standardise(values)[1], target.values[study.train], len(target.labels), metrics["protocol"]["seed"]
    )
    ranked = [index for index in order[:_RANKED] if importances[index] > 0]
    return environment.get_template("report.html").render(
        m=metrics,
        wording=wording,
        outcome=_outcome(study, held) if held.scored.any() else None,
        ranking=[(study.columns[index], importances[index]) for index in ranked],
        top=[_feature(study, index) for index in ranked[:_SHOWN]],
        missing=_missing(study),
    )


def _outcome(study: Study, held: HeldOut) -> dict[str, Any]:
    scorer, outputs, labels = held.scorer, held.outputs[held.scored], study.target.labels
    if not labels:
        ids = [study.ids[row] for row in np.flatnonzero(held.scored)]
        ticks = _ticks(np.concatenate([scorer.truth, outputs[:, 0]]))
        dots = zip(_along(scorer.truth, ticks), _along(outputs[:, 0], ticks), ids, strict=True)
        return {"ticks": ticks, "dots": list(dots)}
    curves = []
    for place in range(len(labels)) if scorer.positive is None else [scorer.positive]:
        if 0 < (member := scorer.truth == place).sum() < len(member):
            false, true, _ = roc_curve(member, outputs[:, place])
            curves.append((labels[place], list(zip(false, true, strict=True))))
    return {
        "confusion": scorer.confusion(outputs, np.ones(len(outputs))).astype(int).tolist(),
        "curves": curves,
    }


def _bands(study: Study) -> list[tuple[str, Array]]:
    """The classes or, for regression, the rows on each side of the median."""
    target = study.target
    if target.labels:
        return [(label, target.known & (target.values == place)) for place, label in enumerate(target.labels)]
    known = target.values[study.train]
    middle = min(np.median(known), known[known < known.max()].max())
    return [(f"up to {middle:.4g}", target.values <= middle), (f"over {middle:.4g}", target.values > middle)]


def _feature(study: Study, index: int) -> dict[str, Any]:
    values = study.values[:, index]
    there = study.train & ~np.isnan(values)
    ticks, bands = _ticks(values[there]), []
    for label, rows in _bands(study):
        if len(own := values[there & rows]):
            dots = _along(own[:: -(-len(own) // _MOST_DOTS)], ticks)
            median = np.median(own)
            bands.append({"label": label, "dots": dots, "median": median, "at": _along(median, ticks)})
    return {"column": study.columns[index], "ticks": ticks, "bands": bands}


def _missing(study: Study) -> dict[str, Any]:
    """The share of missing values by class, for each feature set that has any."""
    gaps, bands = np.isnan(study.values), _bands(study)
    sets: dict[str, list[int]] = {}
    for index, column in enumerate(study.columns):
        sets.setdefault(column.set, []).append(index)
    rows = [
        {
            "set": name,
            "columns": int(own.any(axis=0).sum()),
            "of": len(indices),
            "recordings": int(own.any(axis=1).sum()),
            "shares": [own[members].mean() for _, members in bands],
        }
        for name, indices in sets.items()
        if (own := gaps[:, indices]).any()
    ]
    return {"labels": [label for label, _ in bands], "rows": rows}


def _ticks(values: Array) -> list[float]:
    """Round numbers, evenly spaced, from below the least value to above the greatest."""
    low, high = float(values.min()), float(values.max())
    span = high - low or abs(high) or 1.0
    unit = 10 ** np.floor(np.log10(span / 4))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= span / 4)
    first = int(np.floor(low / step))
    return [count * step for count in range(first, max(first + 1, int(np.ceil(high / step))) + 1)]


def _along(values: Any, ticks: list[float]) -> Any:
    """From 0 at the first tick to 1 at the last."""
    return (values - ticks[0]) / (ticks[-1] - ticks[0])
