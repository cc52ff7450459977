"""Prints the evaluations that `cmaes` and pycma need to reach 1e-8 on test functions.

`benches/run cmaes` installs and builds what it needs. Then: target/peers/venv/bin/python benches/progress.py
"""

import argparse
import statistics
from pathlib import Path

from harness import ROOT, hold_to_one_thread, output

hold_to_one_thread()

import cma
import numpy as np
from peers.pycma import Function, evaluations_to, strategy

TARGET = 1e-8
MAX_EVALUATIONS = 300_000


def rosenbrock(_dimension: int) -> Function:
    return lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def ellipsoid(dimension: int) -> Function:
    """The same function as in examples/functions.rs."""
    index = np.arange(dimension)
    rotation = np.sqrt(2 / dimension) * np.cos(np.pi / dimension * np.outer(index + 0.5, index + 0.5))
    matrix = 1e3 ** (index / (dimension - 1))[:, None] * rotation
    return lambda x: (((x - 1) @ matrix.T) ** 2).sum(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=7)
    parser.add_argument("--release", type=Path, default=ROOT / "target" / "release", metavar="DIR")
    options = parser.parse_args()
    program = options.release.resolve() / "examples" / "functions"

    print(f"Median evaluations of {options.seeds} seeds; pycma {cma.__version__}\n")
    print("| function | dimension | `active` | `cmaes` | pycma | ratio |\n|---|---|---|---|---|---|")
    for make in (ellipsoid, rosenbrock):
        for dimension in (10, 40):
            for active in (False, True):
                name, flag = make.__name__, str(active).lower()
                lines = output([program, name, str(dimension), str(options.seeds), "cmaes", f"active={flag}"])
                own = statistics.median(map(float, lines.split()))
                peer = statistics.median(
                    evaluations_to(TARGET, make(dimension), strategy(dimension, seed, active), MAX_EVALUATIONS)
                    for seed in range(options.seeds)
                )
                print(f"| {name} | {dimension} | {flag} | {own:,.0f} | {peer:,.0f} | {own / peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
