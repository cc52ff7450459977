"""Runs whole experiments with the `evocrowd` command."""

import csv
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import WORK, Options, peak_megabytes


@dataclass(frozen=True)
class Sweep:
    """One `evocrowd run` from start to exit, its tables and report included."""

    wall_seconds: float
    peak_megabytes: float
    #: The rows of runs.csv, without their times.
    runs: list[dict[str, str]]


def run_sweep(options: Options, experiment: str, threads: int) -> Sweep:
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        file, folder = Path(name) / "sweep.toml", Path(name) / "results"
        file.write_text(experiment)
        start = time.monotonic()
        peak = peak_megabytes([options.release / "evocrowd", "run", file, "--out", folder, f"--threads={threads}"])
        seconds = time.monotonic() - start
        runs = [{**run, "seconds": ""} for run in csv.DictReader((folder / "runs.csv").read_text().splitlines())]
        return Sweep(seconds, peak, runs)
