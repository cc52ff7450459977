"""A sample of `experiments/paper.toml`, beside the same runs of the first release."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from harness import ROOT, WORK, Options, Row, child_seconds, output, require, take_turns
from sweeps import run_sweep

RELEASE = "73ddb1c"
#: One run of each of the 32 cells, for a fifth of its budget.
SAMPLE = {"runs = 30": "runs = 1", "evaluations = 20_000": "evaluations = 4_000"}
#: The other columns of runs.csv are not all in both releases.
COMPARED = ("scenario", "algorithm", "evaluations", "fitness")


def built_release() -> Path:
    folder = WORK / RELEASE
    if not (folder / "evocrowd").is_file():
        with tempfile.TemporaryDirectory(dir=WORK) as name:
            output(["git", "clone", "--quiet", "--no-checkout", ROOT, name])
            output(["git", "checkout", "--quiet", RELEASE], Path(name))
            output(["cargo", "build", "--release", "--locked", "--target-dir", "target"], Path(name))
            folder.mkdir(exist_ok=True)
            shutil.copy(Path(name) / "target" / "release" / "evocrowd", folder)
    return folder


def measure(options: Options) -> list[Row]:
    experiment = (ROOT / "experiments" / "paper.toml").read_text()
    for whole, part in SAMPLE.items():
        require(whole in experiment, f"paper.toml no longer has `{whole}`")
        experiment = experiment.replace(whole, part)
    builds, runs = {"ours": options, "theirs": Options(built_release(), options.rounds)}, {}

    def seconds(side: str) -> float:
        return child_seconds(lambda: runs.update({side: run_sweep(builds[side], experiment, 1).runs}))

    costs = take_turns({side: partial(seconds, side) for side in builds}, min(options.rounds, 3))
    ours, theirs = ([[run[column] for column in COMPARED] for run in runs[side]] for side in builds)
    require(ours == theirs, "a run's fitness is not the same")
    work, agreement = "`paper.toml`, a run of 4,000 evaluations in each cell", f"the same bits in {len(ours)} runs"
    return [Row(work, f"commit {RELEASE}", "in all", costs["ours"], costs["theirs"], 2, agreement)]
