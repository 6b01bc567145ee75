"""`featurekit transcribe`."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from featurekit.cli import options
from featurekit.cli.summary import effort, say, show_reports
from featurekit.support.phrases import count


def transcribe(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where the transcripts go.")],
    inputs: options.Inputs = None,
    format: Annotated[
        Literal["json", "txt", "srt"],
        typer.Option(help="json keeps every word's time. txt and srt are easier to correct by hand."),
    ] = "json",
    set_: options.Set = None,
    use: options.Use = None,
    speaker: Annotated[
        str | None,
        typer.Option(
            metavar="WHO", help="As for extract: whose voice sets the level. Everyone is transcribed."
        ),
    ] = None,
    jobs: options.Jobs = None,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    cache_dir: options.CacheDir = None,
    no_cache: options.NoCache = False,
    quiet: options.Quiet = False,
    debug: options.Debug = False,
) -> None:
    """Transcribe recordings with Whisper, for extract to read.

    A file that was typed or corrected is never replaced. Exits with 0 when all is done, 1 when some
    transcripts were not written, and 2 when none was.
    """
    started = time.perf_counter()
    from featurekit.commands.start import Settings
    from featurekit.commands.transcribe.job import Transcription

    settings = Settings(
        options=options.pairs(set_, "--set"),
        use=options.pairs(use, "--use"),
        speaker=speaker,
        jobs=jobs,
        device=device,
        cluster=cluster,
        cache=not no_cache,
        cache_dir=cache_dir,
        progress=not quiet,
    )
    job = Transcription(inputs or [Path()], output, format, settings)
    job.write()
    for traceback in job.run.tracebacks if debug else ():
        say(traceback)
    show_reports(job.reports)
    failed = len({report.id for report in job.reports if report.severity == "failure"})
    if not quiet:
        unwritten = f" {failed:,} not written." if failed else ""
        say(f"Wrote {count(job.written, 'transcript')} to {output} {effort(job.run, started)}.{unwritten}")
    raise typer.Exit(2 if not job.written else 1 if failed else 0)
