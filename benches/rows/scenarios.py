"""The eight scenarios with random and evolved networks, beside themselves on the narrowest vectors."""

import tempfile
from functools import partial
from pathlib import Path

from episodes import Episodes
from harness import WORK, Options, Row, Side, require, take_turns

SCENARIOS = [
    "car-bridge",
    "car-race",
    "car-crash",
    "robot-battle",
    "mouse-escape",
    "ship-turnback",
    "ship-obstacle",
    "ship-field",
]
GENOMES = ("--genomes", "192")
KINDS = {"random": GENOMES, "evolved": (*GENOMES, "--algorithm", "cmaes", "--after", "2000")}


def compare(options: Options, scratch: Path, scenario: str, kind: str) -> Row:
    widest = Episodes.of(options, scenario, "network", scratch / "genomes.json", *KINDS[kind])
    narrowest = Episodes(widest.command, widest.file)
    sides: dict[str, Side] = {"widest": widest.seconds_each, "narrowest": partial(narrowest.seconds_each, "baseline")}
    costs = take_turns(sides, options.rounds)
    require(widest.fitness == narrowest.fitness, f"the fitness on {scenario} depends on the vector level")
    work, peer = f"`{scenario}`, {kind} networks", "`EVOCROWD_SIMD=baseline`"
    return Row(work, peer, "per evaluation", costs["widest"], costs["narrowest"], None, "the same bits")


def measure(options: Options) -> list[Row]:
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        return [compare(options, Path(name), scenario, kind) for scenario in SCENARIOS for kind in KINDS]
