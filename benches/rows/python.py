"""`Simulation.fitness` of the Python package on a batch, beside the command's random search, on all processors."""

import importlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import ROOT, WORK, Options, Row, Side, answer, child_seconds, cpu_seconds, output, require, take_turns

#: The scenario with the shortest episodes, where a call's own cost shows most, and its evaluations.
SCENARIO, EVALUATIONS = "car-bridge", 20_000
#: The genomes of one call, as in a generation of a search.
BATCH = 100
CHECKED_GENOMES = 10


def install(options: Options) -> Any:
    """The package, from a wheel that lies beside the command, or else built from this checkout."""
    folder, source = WORK / "python", next(options.release.glob("evocrowd-*.whl"), ROOT)
    output([sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", folder, source])
    sys.path.insert(0, str(folder))
    return importlib.import_module("evocrowd")


def wall_seconds(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def search(options: Options, evaluations: int) -> None:
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        file = Path(name, "search.toml")
        file.write_text(f'scenarios = ["{SCENARIO}"]\nalgorithms = ["random"]\nruns = 1\nevaluations = {evaluations}\n')
        output([options.release / "evocrowd", "run", file, "--out", Path(name, "results")])


def command_cost(options: Options, clock: Callable[[Callable[[], object]], float]) -> float:
    """Less that of a search of one evaluation, so that its start and its report do not count against the command."""
    return (clock(partial(search, options, EVALUATIONS + 1)) - clock(partial(search, options, 1))) / EVALUATIONS


def measure(options: Options) -> list[Row]:
    del os.environ["RAYON_NUM_THREADS"]
    simulation = install(options).Simulation(SCENARIO)
    # As `random` draws them.
    genomes = np.random.default_rng(0).uniform(-1, 1, (EVALUATIONS, simulation.dimension))

    file = WORK / "weights.json"
    for genome, ours in zip(genomes, simulation.fitness(genomes[:CHECKED_GENOMES]), strict=False):
        file.write_text(json.dumps(genome.tolist()))
        theirs = answer([options.release / "evocrowd", "simulate", SCENARIO, "--weights", file, "--json"])["fitness"]
        require(ours == theirs, f"a fitness is {ours} in Python, and {theirs} on the command line")

    def batches() -> None:
        for first in range(0, EVALUATIONS, BATCH):
            simulation.fitness(genomes[first : first + BATCH])

    sides: dict[str, Side] = {
        "ours": lambda: cpu_seconds(batches) / EVALUATIONS,
        "theirs": partial(command_cost, options, child_seconds),
        "ours, wall": lambda: wall_seconds(batches) / EVALUATIONS,
        "theirs, wall": partial(command_cost, options, wall_seconds),
    }
    costs = take_turns(sides, options.rounds)
    work = f"`Simulation.fitness` in Python: `{SCENARIO}`, batches of {BATCH}"
    agreement = f"the same bits for {CHECKED_GENOMES} genomes"
    return [
        Row(
            work,
            "`evocrowd run`",
            f"per evaluation{wall}",
            costs[f"ours{wall}"],
            costs[f"theirs{wall}"],
            0.9,
            agreement,
        )
        for wall in ("", ", wall")
    ]
