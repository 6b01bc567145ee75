"""`extract`, and its two halves: finding recordings, and computing a step."""

import warnings
from collections.abc import Sequence
from typing import Any, Unpack

from featurekit import corpus
from featurekit.commands.start import Settings, start
from featurekit.contract.recording import Recording
from featurekit.corpus import Inputs
from featurekit.engine.outcome import as_input
from featurekit.installed.hook_calls import Hooks
from featurekit.matrix.result import Matrix
from featurekit.plan.config import PathLike, Plugin, table_paths


def extract(
    inputs: Inputs = ".", plugins: Plugin | Sequence[Plugin] | None = None, **settings: Unpack[Settings]
) -> Matrix:
    """Measure recordings, and return one row for each.

    `inputs` is a folder, a file, a manifest, a `Recording`, or several of these. `plugins` holds names,
    `Feature` classes or instances. The other arguments mirror the options of `featurekit extract`:
    `recipe`, `config`, `options` (for `--set`), `use`, `metadata`, `subject_pattern`, `speaker`, `asr`,
    `jobs`, `device`, `cluster` or `client`, `cache`, `cache_dir` and `progress`.

    A recording that fails keeps its row, with NaN, and is listed in `problems`; a warning says how many
    did. Anything that stops the whole run raises `FeaturekitError`.
    """
    matrix = start(inputs, plugins, None, settings).matrix()
    if matrix.failed:
        first = next(report.message for report in matrix.reports if report.severity == "failure")
        count = f"{len(matrix.failed)} of {len(matrix.table.ids)} recordings failed"
        warnings.warn(f"{count}; see the matrix's `problems`. The first: {first}", stacklevel=2)
    return matrix


def compute(recording: Inputs, step: str, **settings: Unpack[Settings]) -> Any:
    """The value of any step, such as "speech" or "transcript", for one recording. Raises its `Problem`."""
    run = start(recording, None, [step], settings)
    outcomes = zip(run.graph.targets, run.outcomes_of_one(), strict=True)
    values = [as_input(run.graph.vertices[name], outcome.value) for name, outcome in outcomes]
    return values[0] if len(values) == 1 else {name: value for part in values for name, value in part.items()}


def find_recordings(
    inputs: Inputs = ".", *, metadata: PathLike | Sequence[PathLike] = (), subject_pattern: str | None = None
) -> list[Recording]:
    """The recordings that `extract` would measure, with their metadata, in the order of its rows."""
    return corpus.find(
        inputs, Hooks(), tables=table_paths(metadata), subject_pattern=subject_pattern
    ).recordings
