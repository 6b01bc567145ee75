"""Each speed target beside its baseline, with a check that both computed the same thing."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import workloads
from featurekit import models
from timing import FEATUREKIT, header, row, timed
from word_errors import read_pairs, word_error_rate

BASELINES = Path(__file__).with_name("baselines")
FIVE = "--plugins pause,mfcc,f0,tempo,centroid"
# Each takes the workload, our output and the baseline's, and returns whether they agree, and how well.
Agreement = Callable[[Path, Path, Path], tuple[bool, str]]


def _shared(ours: Path, theirs: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    mine, reference = (pd.read_csv(path, index_col="id") for path in (ours, theirs))
    return mine.loc[reference.index, reference.columns], reference


def within(tolerance: float) -> Agreement:
    def check(_: Path, ours: Path, theirs: Path) -> tuple[bool, str]:
        mine, reference = _shared(ours, theirs)
        worst = abs(mine - reference).to_numpy().max()
        return worst <= tolerance, f"largest difference {worst:.0e}"

    return check


def near(share: float, *, but: tuple[str, ...] = ()) -> Agreement:
    """For measures whose definitions differ in detail, such as where a detector ends speech."""

    def check(_: Path, ours: Path, theirs: Path) -> tuple[bool, str]:
        mine, reference = (table.drop(columns=list(but)) for table in _shared(ours, theirs))
        errors = abs(mine - reference).mean(skipna=False) / abs(reference).mean()
        summary = f"median column {errors.median():.1%}; worst {errors.max():.1%} (`{errors.idxmax()}`)"
        return bool((errors <= share).all()), summary

    return check


def correlated(_: Path, ours: Path, theirs: Path) -> tuple[bool, str]:
    """TextDescriptives splits words and counts syllables in its own way."""
    mine, reference = _shared(ours, theirs)
    common = reference.columns[reference.abs().mean() > 0.02]
    r = mine[common].corrwith(reference[common])
    return bool((r > 0.75).all()), f"median r {r.median():.2f}; lowest {r.min():.2f} (`{r.idxmin()}`)"


def same_word_errors(folder: Path, ours: Path, theirs: Path) -> tuple[bool, str]:
    mine, reference = (word_error_rate(read_pairs(folder, output)) for output in (ours, theirs))
    return mine <= reference + 0.015, f"WER {mine:.1%} against {reference:.1%}"


def same_choice(_: Path, ours: Path, theirs: Path) -> tuple[bool, str]:
    reference = pd.read_csv(theirs, index_col="id")
    mine = pd.read_csv(ours / "predictions.csv", index_col="id").loc[reference.index]
    worst = abs(mine["probability"] - reference["probability"]).max()
    return worst < 1e-3, f"probabilities within {worst:.0e}"


@dataclass(frozen=True)
class Target:
    workload: Callable[[], Path]
    arguments: str
    baseline: str
    must: float
    agreement: Agreement | None
    command: str = "extract"


# A mean slope over time is close to 0, so a share of it says nothing. Praat does not adapt its range.
SPECTRAL = near(0.1, but=("mfcc__delta_mean", "f0__sd_hz"))
TARGETS = {
    "pause_mfcc": Target(workloads.study, "--plugins pause,mfcc", "pause_mfcc", 4, near(0.1)),
    "one_file": Target(workloads.one_file, "--plugins pause,mfcc", "pause_mfcc", 1.5, near(0.1)),
    "five": Target(workloads.study, FIVE, "five_acoustic", 5, SPECTRAL),
    "five_opensmile": Target(workloads.study, FIVE, "egemaps", 5, None),
    "gonzalez": Target(workloads.study, f"--recipe gonzalez2021 {FIVE}", "gonzalez_acoustic", 2.5, SPECTRAL),
    "dte": Target(workloads.transcripts, "--plugins dte", "dte", 1.3, within(1e-4)),
    "dte_grid": Target(
        workloads.timed_transcripts,
        "--plugins dte --set dte.preprocessing=a,b,c,d,e --set dte.pooling=mean,max,median,range",
        "dte_grid",
        5,
        within(1e-4),
    ),
    "transcribe": Target(
        workloads.three_files,
        "--set asr.model=openai/whisper-base --format txt",
        "transcribe",
        2,
        same_word_errors,
        "transcribe",
    ),
    "text": Target(
        workloads.transcripts, "--plugins pos,readability,diversity", "text_descriptives", 2, correlated
    ),
    "evaluate": Target(
        lambda: workloads.embedding_matrix() / "matrix.csv",
        "--target diagnosis --split split --cv loso",
        "evaluate_loso",
        5,
        same_choice,
        "evaluate",
    ),
}
OTHER_INPUTS = {
    "pause_mfcc_tiny": Target(workloads.tiny_files, "--plugins pause,mfcc", "pause_mfcc", 4, near(0.1)),
    "pause_mfcc_hour": Target(workloads.one_hour, "--plugins pause,mfcc", "pause_mfcc", 4, near(0.1)),
    "pause_mfcc_mp3": Target(workloads.study_mp3, "--plugins pause,mfcc", "pause_mfcc", 4, near(0.1)),
    "five_hour": Target(workloads.one_hour, FIVE, "five_acoustic", 4, SPECTRAL),
    "dte_long": Target(workloads.long_transcripts, "--plugins dte", "dte", 1.3, within(1e-4)),
    "text_long": Target(
        workloads.long_transcripts, "--plugins pos,readability,diversity", "text_descriptives", 2, correlated
    ),
}


def _peers() -> str:
    """A path with TextDescriptives and its pipeline. It is installed apart, to move no pinned version."""
    folder = workloads.WORK / "peers"
    if not folder.exists():
        wanted = ["textdescriptives==2.8.4", "pyphen"]
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", folder, *wanted], check=True
        )
    pipeline = next(
        parent for parent in models.path("en_core_web_sm").parents if parent.name == "site-packages"
    )
    return f"{folder}{os.pathsep}{pipeline}"


def compare(targets: dict[str, Target], scratch: Path, repeats: int) -> bool:
    header("Line", "Baseline (s)", "featurekit (s)", "Ratio", "Must reach", "Agreement")
    passed = True
    for name, target in targets.items():
        source = target.workload()
        suffix = "" if target.command == "transcribe" else ".csv"
        ours, theirs = (
            scratch / (name + suffix * (target.command == "extract")),
            scratch / f"{name}-baseline{suffix}",
        )
        mine = [FEATUREKIT, target.command, source, *target.arguments.split(), "-o", ours]
        mine += [] if target.command == "evaluate" else ["--no-cache"]
        reference = [sys.executable, BASELINES / f"{target.baseline}.py", source, theirs]
        variables = {"PYTHONPATH": _peers()} if target.baseline == "text_descriptives" else {}
        # The best of several runs leaves out downloads, compilation and a cold disk, on both sides.
        runs = [(timed(reference, **variables).wall_s, timed(mine).wall_s) for _ in range(repeats)]
        baseline_s, ours_s = map(min, zip(*runs, strict=True))
        agrees, how = target.agreement(source, ours, theirs) if target.agreement else (True, "other features")
        fast = baseline_s / ours_s >= target.must
        passed &= agrees and fast
        ratio = f"{baseline_s / ours_s:.1f}×" + ("" if fast else " MISSED")
        row(
            name,
            f"{baseline_s:.1f}",
            f"{ours_s:.1f}",
            ratio,
            f"{target.must:g}×",
            how + ("" if agrees else " DISAGREES"),
        )
    return passed
