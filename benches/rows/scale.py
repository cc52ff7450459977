"""The cost per agent and step of whole episodes with 100,000 pedestrians, beside that with 1,000."""

import math
import statistics
import tempfile
from pathlib import Path

from episodes import Episodes
from harness import WORK, Options, Row, require, take_turns

FEW, MANY = 1000, 100_000
PER_SQUARE_METRE = 1.5
STEPS = 20
#: The two crowds must end equally dense. The small one has more rim, which makes it a little looser and cheaper.
TOLERANCE = 0.1

CASES = [
    ("ORCA", "orca", ""),
    ("networks that sense neighbours", "network", ""),
    ("networks that cast rays", "network", 'senses = ["rays", "speed", "route"]'),
]


def counterflow(agents: int, senses: str) -> str:
    """Two groups in one square, bound for opposite sides. The fitness is how far apart they end."""
    half = math.sqrt(agents / PER_SQUARE_METRE) / 2
    text = f"""
        duration = {STEPS / 10}
        rate = 10
        decide_every = 1
        objectives = {{ apart = 1, collisions = 0, distance = 0 }}
        objective.apart = {{ measure = "nearest_distance", operator = "mean" }}
    """
    for name, goal in (("east", 50_000), ("west", -50_000)):
        text += f"""
            [group.{name}]
            body = "pedestrian"
            count = {agents // 2}
            spacing = 0.5
            start = {{ x = [{-half}, {half}], y = [{-half}, {half}] }}
            goal.center = [{goal}, 0]
            {senses}
        """
    return text


def compare(options: Options, scratch: Path, work: str, controller: str, senses: str) -> Row:
    small, large = scratch / "small.toml", scratch / "large.toml"
    small.write_text(counterflow(FEW, senses))
    large.write_text(counterflow(MANY, senses))
    # A search of parameters begins with the defaults, and one of weights with a random network.
    few, many = (Episodes.of(options, file, controller, file.with_suffix(".json")) for file in (small, large))
    sides = {
        "many": lambda: many.seconds_each() / (MANY * STEPS),
        "few": lambda: statistics.median(few.seconds_each() for _ in range(9)) / (FEW * STEPS),
    }
    costs = take_turns(sides, options.rounds)
    gaps = f"the nearest neighbour ends a mean of {many.fitness[0]:.2f} m away, and {few.fitness[0]:.2f} in the small crowd"
    require(math.isclose(many.fitness[0], few.fitness[0], rel_tol=TOLERANCE), gaps)
    return Row(
        f"{work}, {MANY:,} agents", f"{FEW:,} agents", "per agent and step", costs["many"], costs["few"], 0.5, gaps
    )


def measure(options: Options) -> list[Row]:
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        return [compare(options, Path(name), *case) for case in CASES]
