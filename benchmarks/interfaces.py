"""Every feature through the command line, the Python API and the transformer. Whole processes, no cache."""

import sys
from collections.abc import Sequence
from pathlib import Path

import workloads
from featurekit.commands.listing import installed_plugins
from timing import FEATUREKIT, header, row, timed

SIZES = ("one_file", "tiny_files", "one_hour", "study", "study_x10")
API = "import sys, featurekit; featurekit.extract(sys.argv[1], sys.argv[2], cache=False)"
TRANSFORMER = (
    "import sys, featurekit, featurekit.sklearn; X = featurekit.find_recordings(sys.argv[1]);"
    "featurekit.sklearn.FeatureExtractor(sys.argv[2], cache=False).fit_transform(X)"
)
WAYS = ("cli", "api", "transformer")


def measure(scratch: Path, plugins: Sequence[str], sizes: Sequence[str], ways: Sequence[str]) -> None:
    print(f"\nSeconds through: {' / '.join(ways)}")
    header("Feature", *sizes)
    for plugin in plugins or [one["name"] for one in installed_plugins() if one["kind"] == "feature"]:
        cells = []
        for size in sizes:
            folder = getattr(workloads, size)()
            commands = {
                "cli": [
                    FEATUREKIT,
                    "extract",
                    folder,
                    "--plugins",
                    plugin,
                    "--no-cache",
                    "-o",
                    scratch / "out.csv",
                ],
                "api": [sys.executable, "-c", API, folder, plugin],
                "transformer": [sys.executable, "-c", TRANSFORMER, folder, plugin],
            }
            cells.append(" / ".join(f"{timed(commands[way]).wall_s:.1f}" for way in ways))
        row(f"`{plugin}`", *cells)
