"""CMA-ES's own cost, on a sphere that takes next to no time, beside pycma and the `cmaes` crate."""

import math
import statistics
from collections.abc import Callable

from harness import Options, Row, child_seconds, cpu_seconds, output, require, take_turns
from peers import pycma, rust

#: The weights of `car-bridge` and of `robot-battle`.
DIMENSIONS = (122, 280)
#: As in examples/functions.rs.
EVALUATIONS = 6_000
#: One run of ours is too short to time well.
OUR_SEEDS = 10
#: By this share the powers of ten that two sides gain may differ.
TOLERANCE = 0.15


def compare(options: Options, dimension: int) -> list[Row]:
    ours = [str(options.release / "examples" / "functions"), "sphere", str(dimension), str(OUR_SEEDS)]
    crate = [str(rust.build() / "cmaes_sphere"), str(dimension)]
    bests: dict[str, list[float]] = {"ours": [], "pycma": [], "`cmaes` crate": []}

    def side(name: str, clock: Callable[[Callable[[], object]], float], run: Callable[[int], list[float]]) -> float:
        found = bests[name]
        before = len(found)
        return clock(lambda: found.extend(run(before))) / ((len(found) - before) * EVALUATIONS)

    def printed(text: str) -> list[float]:
        return [float(line) for line in text.split()]

    sides = {
        "ours": lambda: side("ours", child_seconds, lambda _: printed(output(ours))),
        "pycma": lambda: side("pycma", cpu_seconds, lambda seed: [pycma.sphere(dimension, seed, EVALUATIONS)]),
        "`cmaes` crate": lambda: side(
            "`cmaes` crate", child_seconds, lambda seed: printed(output([*crate, str(seed), str(EVALUATIONS)]))
        ),
    }
    costs = take_turns(sides, options.rounds)
    # The sphere's value at the start is the dimension.
    gains = {name: math.log10(dimension / statistics.median(found)) for name, found in bests.items()}
    rows = []
    for peer in list(sides)[1:]:
        agreement = f"{EVALUATIONS:,} evaluations gain {gains['ours']:.2f} powers of ten, theirs {gains[peer]:.2f}"
        require(math.isclose(gains["ours"], gains[peer], rel_tol=TOLERANCE), f"{peer}: {agreement}")
        work = f"CMA-ES's own cost, {dimension} genes"
        rows.append(Row(work, peer, "per evaluation", costs["ours"], costs[peer], 5, agreement))
    return rows


def measure(options: Options) -> list[Row]:
    return [row for dimension in DIMENSIONS for row in compare(options, dimension)]
