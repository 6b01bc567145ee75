"""What an evaluation found, and its three files."""

import csv
import io
import json
import os
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from featurekit.analysis import report, wording
from featurekit.analysis.heldout import HeldOut
from featurekit.analysis.study import Study
from featurekit.contract.problem import FeaturekitError
from featurekit.support.writing import atomic, check_not_an_input, check_writable_folder
from featurekit.tables import escape_formula

if TYPE_CHECKING:
    import pandas as pd

FILES = ("metrics.json", "predictions.csv", "report.html")


@dataclass(eq=False, repr=False)
class Evaluation:
    """`metrics` is the content of metrics.json, and `predictions` that of predictions.csv."""

    metrics: dict[str, Any]
    _study: Study
    _held: HeldOut
    _inputs: frozenset[Path]

    @property
    def estimate(self) -> dict[str, float | None] | None:
        """None when no test row has a label."""
        scores: dict[str, float | None] | None = self.metrics["estimate"]
        return scores

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._prediction_columns()).astype({"fold": "Int64"}).set_index("id")

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write metrics.json, predictions.csv and report.html, and leave any other file there alone."""
        folder = Path(folder)
        check_folder(folder, self._inputs)
        texts = (
            json.dumps(self.metrics, indent=2, allow_nan=False) + "\n",
            self._predictions_csv(),
            report.render(self.metrics, self._study, self._held),
        )
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # All three are complete before any replaces an earlier one.
            with ExitStack() as renames:
                for name, text in zip(FILES, texts, strict=True):
                    renames.enter_context(atomic(folder / name)).write_bytes(text.encode())
        except OSError as error:
            raise FeaturekitError(
                f"Cannot write to {folder}: {error.strerror or error}. Any earlier report is intact. "
                "Free some space or choose another folder."
            ) from error

    def __repr__(self) -> str:
        return "\n".join(wording.summary(self.metrics))

    def _predictions_csv(self) -> str:
        columns, text = self._prediction_columns(), io.StringIO()
        csv.writer(text).writerows(
            [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
            for row in [list(columns), *zip(*columns.values(), strict=True)]
        )
        return text.getvalue()

    def _prediction_columns(self) -> dict[str, list[Any]]:
        study, target = self._study, self._study.target
        rows = np.flatnonzero(~(study.train & ~self._held.scored))
        outputs, labels = self._held.outputs[rows], np.array(target.labels)
        predicted = ~np.isnan(outputs[:, 0])

        def cells(values: Any, defined: Any = predicted) -> list[Any]:
            return [value if there else None for value, there in zip(values.tolist(), defined, strict=True)]

        truth, folds = target.values[rows], self._held.folds[rows]
        probability = outputs.max(axis=1) if target.positive is None else outputs[:, target.positive]
        columns: dict[str, list[Any]] = {
            "id": [study.ids[row] for row in rows],
            "subject": [study.group.raw[row] for row in rows],
            "truth": cells(labels[truth] if target.labels else truth, target.known[rows]),
            "prediction": cells(labels[outputs.argmax(axis=1)] if target.labels else outputs[:, 0]),
            "probability": cells(probability, predicted & bool(target.labels)),
            "fold": cells(folds, folds > 0),
        }
        if len(labels) > 2:
            columns |= {
                f"probability_{label}": cells(own) for label, own in zip(labels, outputs.T, strict=True)
            }
        return columns


def check_folder(folder: Path, inputs: frozenset[Path]) -> None:
    check_writable_folder(folder)
    for path in (folder / name for name in FILES):
        if path.is_dir():
            raise FeaturekitError(f"{path} is a folder. Choose another output with -o.")
        check_not_an_input(path, inputs)
