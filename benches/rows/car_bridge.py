"""A whole CMA-ES run on `car-bridge`, beside the same scene in JAX under evosax."""

import csv
import json
import math
import os
import statistics
import tempfile
from pathlib import Path

import numpy as np
from harness import WORK, Options, Row, answer, child_seconds, cpu_seconds, output, require, take_turns
from numpy.typing import NDArray

EVALUATIONS = 20_000
POPULATION = 18
SIGMA = 0.2
#: The fastest that we found. The last lets XLA compile a whole loop into one kernel.
XLA_FLAGS = (
    "--xla_cpu_multi_thread_eigen=false",
    "--xla_cpu_enable_fast_min_max=true",
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000",
)
#: Of each kind: random, and from all along the peer's first run.
CHECKED_GENOMES = 50
TOLERANCE = 1e-3
#: Rounding can decide a contact, after which two episodes go separate ways.
LEAST_AGREEING = 0.85


def our_fitness(options: Options, genome: NDArray[np.float32], scratch: Path) -> float:
    file = scratch / "weights.json"
    file.write_text(json.dumps(genome.tolist()))
    return float(
        answer([options.release / "evocrowd", "simulate", "car-bridge", "--weights", file, "--json"])["fitness"]
    )


def our_run(options: Options, seed: int, scratch: Path) -> float:
    """The best fitness of the whole command, which also writes its tables and its report."""
    file, folder = scratch / "experiment.toml", scratch / f"run-{seed}"
    file.write_text(
        f'scenarios = ["car-bridge"]\nalgorithms = ["cmaes"]\nruns = 1\nevaluations = {EVALUATIONS}\nseed = {seed}\n'
        f"[algorithm.cmaes]\npopulation = {POPULATION}\nsigma = {SIGMA}\n"
    )
    output([options.release / "evocrowd", "run", file, "--out", folder, "--threads", "1"])
    (run,) = csv.DictReader((folder / "runs.csv").read_text().splitlines())
    require(int(run["evaluations"]) == EVALUATIONS, f"our run made {run['evaluations']} evaluations")
    return float(run["fitness"])


def measure(options: Options) -> list[Row]:
    # XLA sizes its pools by the cores that it may use, and reads its flags when it starts.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.update(XLA_FLAGS=" ".join(XLA_FLAGS), JAX_PLATFORMS="cpu")
    from peers import jax_bridge

    their_run = jax_bridge.compile_run(POPULATION, EVALUATIONS // POPULATION, SIGMA)
    ours: list[float] = []
    theirs: list[tuple[NDArray[np.float32], NDArray[np.float32]]] = []
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        scratch = Path(name)
        sides = {
            "ours": lambda: child_seconds(lambda: ours.append(our_run(options, len(ours), scratch))),
            "theirs": lambda: cpu_seconds(lambda: theirs.append(their_run(len(theirs)))),
        }
        costs = take_turns(sides, options.rounds)

        evolved = theirs[0][0][np.linspace(0, len(theirs[0][0]) - 1, CHECKED_GENOMES).astype(int)]
        random = np.random.default_rng(0).uniform(-1, 1, evolved.shape).astype(np.float32)
        agreeing = [
            statistics.mean(
                math.isclose(our_fitness(options, genome, scratch), fitness, rel_tol=TOLERANCE)
                for genome, fitness in zip(genomes, jax_bridge.fitness(genomes).tolist(), strict=True)
            )
            for genomes in (random, evolved)
        ]

    shares = f"the fitness is within {TOLERANCE:.1%} for {agreeing[0]:.0%} of {CHECKED_GENOMES} random genomes"
    shares += f" and {agreeing[1]:.0%} of {CHECKED_GENOMES} evolved"
    require(min(agreeing) >= LEAST_AGREEING, shares)
    bests = [statistics.median(ours), statistics.median(float(fitnesses.min()) for _, fitnesses in theirs)]
    agreement = f"{shares}; median best of a run {bests[0]:.0f}, theirs {bests[1]:.0f}"
    work = f"`car-bridge`, CMA-ES, {EVALUATIONS:,} evaluations"
    return [Row(work, "JAX, evosax", "per run", costs["ours"], costs["theirs"], 8, agreement)]
