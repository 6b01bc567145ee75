"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from featurekit.contract import resources
from featurekit.contract.problem import FeaturekitError

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[INPUT]...", help="Folders, files and manifests. Default: the current folder."),
]
Plugins = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Features, in column order. With a recipe or config: only these of it."),
]
Recipe = Annotated[str | None, typer.Option(metavar="NAME", help="A recipe; see `featurekit recipes`.")]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A TOML config, or an earlier run's sidecar.")
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="STEP.OPTION=VALUE", help="An option of any step. Repeatable; lists take commas."
    ),
]
Use = Annotated[
    list[str] | None,
    typer.Option(metavar="STEP=PLUGIN", help="Another plugin in a step's place. Repeatable."),
]
Speaker = Annotated[
    str | None,
    typer.Option(metavar="WHO", help="Whose speech is measured: participant (default), all, or a label."),
]
Asr = Annotated[
    Literal["auto", "missing", "all", "never"] | None,
    typer.Option(help="When to transcribe the audio. auto (default): if no recording has a transcript."),
]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, help="Cores to use. Default: all.")]
Device = Annotated[resources.Device, typer.Option(help="Where neural models run.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
CacheDir = Annotated[Path | None, typer.Option(metavar="DIR", help="Where results are cached.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write cached results.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show only failures and notices.")]
Debug = Annotated[bool, typer.Option("--debug", help="Show tracebacks.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def pairs(assignments: list[str] | None, flag: str) -> dict[str, str]:
    """The repeated NAME=VALUE arguments of `--set` or `--use`."""
    found = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            example = "f0.adapt=false" if flag == "--set" else "speech=energy_vad"
            raise FeaturekitError(f"{flag} takes NAME=VALUE, as in {flag} {example}, not '{assignment}'.")
        found[name.strip()] = value.strip()
    return found
