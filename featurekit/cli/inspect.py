"""`featurekit inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from featurekit.cli import options
from featurekit.cli.summary import say, show_reports
from featurekit.contract.problem import FeaturekitError, unknown

if TYPE_CHECKING:
    from featurekit.commands.extract import Settings
    from featurekit.commands.inspect.figure import Timeline
    from featurekit.engine.run import Run

_FORMATS = (".png", ".pdf", ".svg")
_SHORTEST_S = 0.005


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
    from featurekit.commands import extract as api
    from featurekit.commands.inspect import figure as timeline
    from featurekit.support.writing import atomic, check_not_an_input, check_writable

    output = output or Path(f"{files[0].stem}.png")
    if output.suffix.lower() not in _FORMATS:
        raise unknown("picture format", output.suffix, _FORMATS)
    check_writable(output)
    settings = api.Settings(
        recipe=recipe,
        config=config,
        options=options.pairs(set_, "--set"),
        use=options.pairs(use, "--use"),
        speaker=speaker,
        asr="all" if transcribe else "never",
        cache=not no_cache,
        cache_dir=cache_dir,
    )
    run = _start(files, settings)
    check_not_an_input(output, run.input_files)
    measured = _measure(run, expect_words=transcribe or run.corpus.recordings[0].transcript is not None)
    duration_s = measured.audio.duration_s
    end = duration_s if end is None else min(end, duration_s)
    if not end - start >= _SHORTEST_S:
        raise FeaturekitError(
            f"There is nothing to show from {start:g} s to {end:g} s: {files[0]} lasts {duration_s:g} s. "
            "Check --start and --end."
        )
    with atomic(output) as temporary:
        timeline.save(measured, temporary, start_s=start, end_s=end)
    if not quiet:
        say(f"Wrote {output}.")


def _start(files: list[Path], settings: "Settings") -> "Run":
    """A run whose pitch is the track that `f0` summarises."""
    from featurekit.commands.extract import start

    f0 = start(files, None, ["f0"], settings).config.steps.get("f0")
    pitch = f0.inputs.get("pitch", "pitch") if f0 else "pitch"
    if f0 and "pitch" not in f0.inputs:
        as_f0 = {f"pitch.{name}": value for name, value in f0.options.items()}
        as_f0 |= {f"pitch.inputs.{name}": step for name, step in f0.inputs.items()}
        settings = settings | {"options": {**as_f0, **(settings.get("options") or {})}}
    return start(files, None, ["audio", "speech", pitch, "speaker_turns", "transcript"], settings)


def _measure(run: "Run", *, expect_words: bool) -> "Timeline":
    """A transcript that cannot be read costs the words alone."""
    from featurekit.commands.inspect.figure import Timeline
    from featurekit.matrix.result import Report

    *needed, words = outcomes = run.outcomes_of_one(may_fail="transcript")
    (recording,) = run.corpus.recordings
    notices = dict.fromkeys(notice for outcome in outcomes for notice in outcome.notices)
    lost = [f"No words are shown. {run.report(0, one, failed=True).message}" for one in words.failures]
    messages = [*run.notices, *recording.notices, *(notice.message for notice in notices)]
    show_reports(Report(None, "notice", "inspect", text) for text in messages + lost * expect_words)
    audio, speech, pitch, turns = (outcome.value for outcome in needed)
    return Timeline(recording.id, audio, speech, pitch, turns, words.value)
