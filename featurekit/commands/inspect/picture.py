"""Measuring one recording, and saving its picture."""

from collections.abc import Sequence
from pathlib import Path

from featurekit.commands.inspect import figure
from featurekit.commands.start import Settings, start
from featurekit.contract.problem import FeaturekitError, unknown
from featurekit.engine.run import Run
from featurekit.support.writing import atomic, check_not_an_input, check_writable

_FORMATS = (".png", ".pdf", ".svg")
_SHORTEST_S = 0.005


def draw(
    files: Sequence[Path], output: Path, settings: Settings, *, start_s: float = 0, end_s: float | None = None
) -> list[str]:
    """Write the picture of the recording in `files`. Returns notices."""
    if output.suffix.lower() not in _FORMATS:
        raise unknown("picture format", output.suffix, _FORMATS)
    check_writable(output)
    pitch = start(files, None, ["f0"], settings).config.of("f0").inputs.get("pitch", "pitch")
    run = start(files, None, ["audio", "speech", pitch, "speaker_turns", "transcript"], settings)
    check_not_an_input(output, run.input_files)
    timeline, notices = _measure(run)
    duration_s = timeline.audio.duration_s
    end_s = duration_s if end_s is None else min(end_s, duration_s)
    if not end_s - start_s >= _SHORTEST_S:
        raise FeaturekitError(
            f"There is nothing to show from {start_s:g} s to {end_s:g} s: {files[0]} lasts {duration_s:g} s. "
            "Check --start and --end."
        )
    with atomic(output) as temporary:
        figure.save(timeline, temporary, start_s=start_s, end_s=end_s)
    return notices


def _measure(run: Run) -> tuple[figure.Timeline, list[str]]:
    """A transcript that cannot be read costs the words alone."""
    *needed, words = outcomes = run.outcomes_of_one(may_fail="transcript")
    (recording,) = run.corpus.recordings
    notices = [*run.notices, *recording.notices, *(one.message for each in outcomes for one in each.notices)]
    if run.config.asr == "all" or recording.transcript is not None:
        notices += [
            f"No words are shown. {run.report(0, one, failed=True).message}" for one in words.failures
        ]
    audio, speech, pitch, turns = (outcome.value for outcome in needed)
    return figure.Timeline(recording.id, audio, speech, pitch, turns, words.value), notices
