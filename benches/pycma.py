"""Sets `cmaes` beside pycma: the evaluations that each needs on test functions, and its own time per evaluation.

    pip install cma numpy
    cargo build --release --example functions
    python benches/pycma.py [--seeds N] [--program PATH]

Both sides start at 0 with step size 0.5 and the default population, and stop at 1e-8. pycma evaluates whole
generations, but is counted only up to the first point that reaches the target, as we are.
"""

import argparse
import math
import os
import statistics
import subprocess
import time
from collections.abc import Callable

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import cma
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Function = Callable[[Points], Points]

TARGET = 1e-8
MAX_EVALUATIONS = 300_000
SIGMA = 0.5
TIMED_EVALUATIONS = 6_000


def rosenbrock(_dimension: int) -> Function:
    return lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def ellipsoid(dimension: int) -> Function:
    """The same function as in examples/functions.rs."""
    index = np.arange(dimension)
    rotation = np.sqrt(2 / dimension) * np.cos(np.pi / dimension * np.outer(index + 0.5, index + 0.5))
    matrix = 1e3 ** (index / (dimension - 1))[:, None] * rotation
    return lambda x: (((x - 1) @ matrix.T) ** 2).sum(axis=1)


def strategy(dimension: int, seed: int, active: bool) -> cma.CMAEvolutionStrategy:
    options = {"seed": seed + 1, "CMA_active": active, "verbose": -9}
    return cma.CMAEvolutionStrategy(np.zeros(dimension), SIGMA, options)


def pycma_evaluations(function: Function, dimension: int, seed: int, active: bool) -> float:
    search = strategy(dimension, seed, active)
    while search.countevals < MAX_EVALUATIONS:
        points = search.ask()
        values = function(np.array(points))
        if values.min() <= TARGET:
            return float(search.countevals + np.argmax(values <= TARGET) + 1)
        if np.ptp(values) < 1e-13:
            break  # It has converged on a local minimum.
        search.tell(points, values.tolist())
    return math.inf


def pycma_microseconds(dimension: int) -> float:
    search, noise = strategy(dimension, 0, active=False), np.random.default_rng(0)
    start = time.process_time()
    while search.countevals < TIMED_EVALUATIONS:
        points = search.ask()
        search.tell(points, noise.random(len(points)).tolist())
    return float((time.process_time() - start) * 1e6 / search.countevals)


def ours(program: str, *arguments: object) -> list[float]:
    done = subprocess.run([program, *map(str, arguments)], check=True, capture_output=True, text=True)
    return [float(line) for line in done.stdout.split()]


def our_microseconds(program: str, dimension: int) -> float:
    before = os.times()
    evaluations = sum(ours(program, "noise", dimension, 10))
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds * 1e6 / evaluations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=7)
    parser.add_argument("--program", default="target/release/examples/functions")
    options = parser.parse_args()

    print(f"Median evaluations of {options.seeds} seeds; pycma {cma.__version__}\n")
    print("| function | dimension | `active` | `cmaes` | pycma | ratio |\n|---|---|---|---|---|---|")
    for make in (ellipsoid, rosenbrock):
        for dimension in (10, 40):
            for active in (False, True):
                name, flag = make.__name__, str(active).lower()
                own = statistics.median(
                    ours(options.program, name, dimension, options.seeds, "cmaes", f"active={flag}")
                )
                runs = [pycma_evaluations(make(dimension), dimension, seed, active) for seed in range(options.seeds)]
                peer = statistics.median(runs)
                print(f"| {name} | {dimension} | {flag} | {own:,.0f} | {peer:,.0f} | {own / peer:.2f} |", flush=True)

    print("\nOwn microseconds of CPU time per evaluation, the least of three runs\n")
    print("| weights | `cmaes` | pycma | ratio |\n|---|---|---|---|")
    for dimension in (122, 280):
        own = min(our_microseconds(options.program, dimension) for _ in range(3))
        peer = min(pycma_microseconds(dimension) for _ in range(3))
        print(f"| {dimension} | {own:.1f} | {peer:.1f} | {peer / own:.0f}x |", flush=True)


if __name__ == "__main__":
    main()
