"""`featurekit inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from featurekit.cli import options
from featurekit.cli.summary import say, show_reports


def inspect(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="A sound file, and its transcript or turn file if that is not beside it."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help=".png, .pdf or .svg. Default: NAME.png here."),
    ] = None,
    start: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="Show from this time.")] = 0,
    end: Annotated[float | None, typer.Option(metavar="SECONDS", help="Show up to this time.")] = None,
    recipe: options.Recipe = None,
    config: options.ConfigFile = None,
    set_: options.Set = None,
    use: options.Use = None,
    speaker: options.Speaker = None,
    transcribe: Annotated[
        bool, typer.Option("--transcribe", help="Show the words that speech recognition hears.")
    ] = False,
    cache_dir: options.CacheDir = None,
    no_cache: options.NoCache = False,
    quiet: options.Quiet = False,
    debug: options.Debug = False,
) -> None:
    """Draw a recording's waveform, speech, pauses, F0 and words.

    Give the options that you give to extract. The whole recording is measured; --start and --end only
    choose the part that is shown.
    """
    from featurekit.commands.inspect.picture import draw
    from featurekit.commands.start import Settings
    from featurekit.matrix.result import Report

    output = output or Path(f"{files[0].stem}.png")
    settings = Settings(
        recipe=recipe,
        config=config,
        options=options.pairs(set_, "--set"),
        use=options.pairs(use, "--use"),
        speaker=speaker,
        asr="all" if transcribe else "never",
        cache=not no_cache,
        cache_dir=cache_dir,
    )
    notices = draw(files, output, settings, start_s=start, end_s=end)
    show_reports(Report(None, "notice", "inspect", text) for text in notices)
    if not quiet:
        say(f"Wrote {output}.")
