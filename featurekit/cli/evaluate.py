"""`featurekit evaluate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from featurekit.cli import options
from featurekit.cli.summary import say


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def evaluate(
    matrix: Annotated[Path, typer.Argument(metavar="MATRIX", help="A matrix, as `extract` writes it.")],
    target: Annotated[str, _option("COLUMN", "The label or score to predict.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the report.")
    ] = Path("results"),
    group: Annotated[
        str | None, _option("COLUMN", "Who the subject is. Default: subject. For one recording a person: id.")
    ] = None,
    split: Annotated[
        str | None, _option("COLUMN", "Says train or test: choose on the first, and score the second once.")
    ] = None,
    task: Annotated[
        Literal["classification", "regression"] | None,
        typer.Option(help="Default: regression for a numeric target with more than two values."),
    ] = None,
    positive: Annotated[str | None, _option("LABEL", "The class that sensitivity is about.")] = None,
    model: Annotated[
        str | None, _option("A,B", "logistic (default), svm, lda, forest, adaboost; ridge (default), pls.")
    ] = None,
    cv: Annotated[
        str | None,
        _option(
            "N|loso", "Folds of subjects (default 10), or one subject at a time. With --split: in tuning."
        ),
    ] = None,
    select: Annotated[
        str | None, _option("15%,…", "Keep this share of the features, by extremely randomised trees.")
    ] = None,
    sets: Annotated[
        str | None,
        _option("NAME,…", "Feature sets to try: all (default), each, acoustic, linguistic, pause+mfcc, …"),
    ] = None,
    fuse: Annotated[
        str | None,
        _option("RULE", "Combine the best candidates: label, confidence, balanced, mean or median."),
    ] = None,
    top: Annotated[str | None, _option("K", "How many candidates to combine. Default: 3.")] = None,
    covariates: Annotated[
        str | None, _option("A,B", "Metadata columns to use as features. By default none is.")
    ] = None,
    recipe: Annotated[str | None, _option("NAME", "A paper's protocol: gonzalez2021 or syed2021.")] = None,
    seed: Annotated[int, _option("N", "Seeds the folds, the trees and the intervals.")] = 0,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
    debug: options.Debug = False,
) -> None:
    """Estimate how well the features predict a label in new people.

    Writes report.html, metrics.json and predictions.csv. Everything is fitted inside training folds, and no
    subject is ever on both sides of one.
    """
    from featurekit import evaluation
    from featurekit.analysis import wording

    result = evaluation.evaluate(
        matrix,
        target,
        output=output,
        group=group,
        split=split,
        task=task,
        positive=positive,
        model=model,
        cv=cv,
        select=select,
        sets=sets,
        fuse=fuse,
        top=top,
        covariates=covariates,
        recipe=recipe,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
    )
    for notice in result.metrics["notices"]:
        say(f"Notice: {notice}")
    say(wording.task(result.metrics) if quiet else repr(result))
    if result.metrics["confound"]["flagged"]:
        say(f"Possible confound: {wording.confound(result.metrics)}")
    if not quiet:
        say(f"Wrote {output / 'report.html'}, with metrics.json and predictions.csv.")
