"""The sentences that the terminal and the report share. Each reads the content of metrics.json."""

from typing import Any

from featurekit.installed import registry

Metrics = dict[str, Any]

SCORES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "pearson_r": "Pearson r",
}


def figure(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:.2f}" if value == 0 or 0.005 <= abs(value) < 1e4 else f"{value:.2g}"


def interval(ends: list[float | None]) -> str:
    return "–" if ends[0] is None else f"{figure(ends[0])} to {figure(ends[1])}"


def task(metrics: Metrics) -> str:
    if not metrics["classes"]:
        return f"Regression of '{metrics['target']}'."
    positive = (
        f"Positive class: '{metrics['positive']}'."
        if metrics["positive"] is not None
        else "Positive class: each in turn; sensitivity, specificity and AUC are their means."
    )
    return f"Classification of '{metrics['target']}' ({', '.join(metrics['classes'])}). {positive}"


def method(metrics: Metrics) -> str:
    counts, folds = metrics["counts"], metrics["protocol"]["folds"]
    scored = f"{counts['scored_recordings']:,} recordings of {counts['scored_subjects']:,} subjects"
    if folds is None:
        trained = f"Chosen and trained on {counts['training_subjects']:,} subjects"
        if metrics["estimate"] is None:
            return (
                f"{trained}. No test row has a label, so there are predictions but no estimate; without "
                "--split, the training rows give one."
            )
        return f"{trained}, then tested once on {scored}."
    if folds != "loso":
        return f"Tested on {scored}, in {folds} folds of whole subjects."
    remark = (
        "One subject of each other class also sat out, to keep the classes in proportion."
        if metrics["classes"]
        else "That pulls Pearson r down: a negative r means no signal, not an inverse one."
    )
    return f"Tested on {scored}, leaving one subject out at a time. {remark}"


def confound(metrics: Metrics) -> str:
    check = metrics["confound"]
    if not check["checked"]:
        plugin = registry.conditions_plugin()
        return (
            f"Recording conditions were not checked: the matrix has no {plugin} columns, and no sidecar with "
            f"sample rates. Add the {plugin} plugin when extracting."
        )
    if "estimate" not in check:
        return "The recording conditions that are known are the same, or nearly, for every recording."
    score = "auc" if metrics["classes"] else "pearson_r"
    scored = (
        f"{SCORES[score]} {figure(check['estimate'][score])}, 95% interval "
        f"{interval(check['intervals'][score])}; permutation p = {check['p_value']:.2g}"
    )
    if not check["flagged"]:
        return f"No clear link was found between recording conditions and '{metrics['target']}' ({scored})."
    return (
        f"Recording conditions alone predict '{metrics['target']}' ({scored}). The strongest is "
        f"{next(iter(check['correlations']))}. The estimate may reflect how the recordings were made, and "
        "not how people speak."
    )


def summary(metrics: Metrics) -> list[str]:
    lines = [task(metrics), method(metrics)]
    if metrics["estimate"] is not None:
        guess = metrics["baseline"]["guess"]
        always = f"always {guess if metrics['classes'] else figure(guess)}"
        lines.append(f"  {'':<13}{'estimate':<10}{'95% interval':<17}{always}")
        lines += [
            f"  {SCORES[name]:<13}{figure(value):<10}{interval(metrics['intervals'][name]):<17}"
            f"{figure(metrics['baseline'][name])}"
            for name, value in metrics["estimate"].items()
        ]
    return lines
