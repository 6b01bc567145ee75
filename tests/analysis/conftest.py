import numpy as np
import pytest

from featurekit import Matrix, Table
from featurekit.analysis import selection
from featurekit.contract.column import ColumnInfo

SETS = {"voice": (4, "acoustic"), "words": (6, "linguistic"), "embedding": (30, "linguistic")}


def _synthetic(subjects=24, visits=1, signal=0.0, seed=0, sets=SETS, classes=("ad", "cn"), **metadata):
    """Each subject has a strong fingerprint, so any subject on both sides of a split is recognised.

    `diagnosis` and `mmse` depend on the features only through `signal`. `folder` gives the diagnosis away.
    """
    rng = np.random.default_rng(seed)
    columns = [
        ColumnInfo(f"{name}__v{index:03}", "1", "", name, name, modality)
        for name, (size, modality) in sets.items()
        for index in range(size)
    ]
    who = np.repeat(np.arange(subjects), visits)
    label = rng.permutation(np.arange(subjects) % len(classes))
    mmse = 18 + 8 * label + rng.normal(0, 2, subjects).round(1)
    people = (
        rng.normal(size=(subjects, len(columns)))
        + signal * rng.normal(size=(len(classes), len(columns)))[label]
    )
    tested = np.zeros(subjects, dtype=bool)
    tested[np.argsort(label, kind="stable")[::3]] = True
    cells = {
        "subject": [f"p{one:03}" for one in who],
        "diagnosis": [classes[one] for one in label[who]],
        "folder": [f"site{one}" for one in label[who]],
        "mmse": mmse[who].tolist(),
        "split": ["test" if tested[one] else "train" for one in who],
    }
    table = Table(
        [f"r{row:03}" for row in range(len(who))],
        {name: list(column) for name, column in (cells | metadata).items() if column is not None},
        [column.name for column in columns],
        people[who] + rng.normal(0, 0.1, (len(who), len(columns))),
    )
    return Matrix(table, columns)


@pytest.fixture(scope="session")
def synthetic():
    return _synthetic


@pytest.fixture
def few_trees(monkeypatch):
    """The same procedure with smaller ensembles. Workers would not see this, so use it with jobs=1."""
    monkeypatch.setattr(selection, "TREES", 4)
