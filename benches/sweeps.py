"""Runs whole experiments with the `evocrowd` command."""

import csv
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import WORK, BenchmarkError, Options


@dataclass(frozen=True)
class Sweep:
    """One `evocrowd run` from start to exit, its tables and report included."""

    wall_seconds: float
    peak_megabytes: float
    #: The rows of runs.csv, without their times.
    runs: list[dict[str, str]]


def run_sweep(options: Options, experiment: str, threads: int) -> Sweep:
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        file, folder, log = Path(name) / "sweep.toml", Path(name) / "results", Path(name) / "log"
        file.write_text(experiment)
        command = [str(options.release / "evocrowd"), "run", str(file), "--out", str(folder), f"--threads={threads}"]
        with log.open("w") as messages:
            start = time.monotonic()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise BenchmarkError(f"evocrowd run exited with {process.returncode}:\n{log.read_text()[-2000:]}")
        runs = [{**run, "seconds": ""} for run in csv.DictReader((folder / "runs.csv").read_text().splitlines())]
    return Sweep(seconds, usage.ru_maxrss * 1024 / 1e6, runs)
