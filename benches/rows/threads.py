"""A sweep and a single run on two threads, beside themselves on one, in wall time."""

import os
from functools import partial

from harness import BenchmarkError, Options, Row, require, take_turns
from sweeps import Sweep, run_sweep

CASES = [
    (
        "a sweep: `car-crash`, 4 algorithms x 2 runs x 2,500 evaluations",
        "car-crash",
        "cne cmaes neat esp",
        2,
        2500,
        1.8,
    ),
    ("one CMA-ES run: `ship-field`, 6,000 evaluations", "ship-field", "cmaes", 1, 6000, 1.6),
    ("one CMA-ES run: `car-bridge`, 20,000 evaluations", "car-bridge", "cmaes", 1, 20_000, 1.6),
]


def wall_seconds(options: Options, experiment: str, threads: int, done: list[Sweep]) -> float:
    done.append(run_sweep(options, experiment, threads))
    return done[-1].wall_seconds


def measure(options: Options) -> list[Row]:
    if len(os.sched_getaffinity(0)) < 2:
        raise BenchmarkError("it needs two processors")
    rows = []
    for work, scenario, algorithms, runs, evaluations, target in CASES:
        experiment = f'scenarios = ["{scenario}"]\nalgorithms = {algorithms.split()}\n'
        experiment += f"runs = {runs}\nevaluations = {evaluations}\n"
        done: list[Sweep] = []
        sides = {str(threads): partial(wall_seconds, options, experiment, threads, done) for threads in (2, 1)}
        costs = take_turns(sides, options.rounds)
        require(all(sweep.runs == done[0].runs for sweep in done), "runs.csv depends on the threads")
        rows.append(Row(f"{work}, 2 threads", "1 thread", "wall", costs["2"], costs["1"], target, "the same runs.csv"))
    return rows
