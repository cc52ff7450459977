import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import evocrowd as ec

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def command():
    """Runs the program in EVOCROWD_BIN, or else the package's own command, and returns its JSON."""
    program = [os.environ["EVOCROWD_BIN"]] if "EVOCROWD_BIN" in os.environ else [sys.executable, "-m", "evocrowd"]

    def run(*arguments):
        done = subprocess.run([*program, *map(str, arguments), "--json"], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return {key: value for key, value in json.loads(done.stdout).items() if key != "warnings"}

    return run


@pytest.fixture(scope="session")
def bottleneck():
    if not any(row["name"] == "bottleneck_250" and row["status"] == "ready" for row in ec.datasets()["datasets"]):
        pytest.skip("needs the recordings in EVOCROWD_DATA")
    return ec.read_tracks("dataset:bottleneck_250")


@pytest.fixture(scope="session")
def walkers():
    """Makes the tracks of 30 people who set off every second, and walk east at about `speed` along a corridor."""

    def make(speed=1.3, seed=0):
        rng, times = np.random.default_rng(seed), np.arange(81) / 10
        rows = []
        for person in range(30):
            x = -5 + speed * rng.uniform(0.9, 1.1) * times
            y = rng.uniform(0.5, 2.5) + 0.1 * np.sin(rng.uniform(0.5, 1.5) * times)
            rows.append(np.column_stack([np.full_like(times, person), person + times, x, y]))
        return ec.Tracks.from_array(np.concatenate(rows))

    return make


@pytest.fixture
def recording(walkers):
    walkers().write("real.txt")
    return ec.read_tracks("real.txt")


@pytest.fixture
def small():
    """An experiment that takes a moment."""
    return {
        "scenarios": ["car-bridge"],
        "scenario": {"car-bridge": {"duration": 2, "group": {"cars": {"count": 3}}}},
        "algorithms": ["cmaes", "random"],
        "runs": 2,
        "evaluations": 60,
    }
