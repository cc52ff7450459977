"""The eight scenarios beside a plain C++ prototype of them, with random and with evolved networks.

The prototype is no part of this project. EVOCROWD_BASELINE names its script `time-scenarios`, which builds it.
"""

import contextlib
import io
import json
import os
import runpy
import statistics
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from episodes import Episodes
from harness import WORK, MissingInput, Options, Row, cpu_seconds, require, take_turns

from rows.scenarios import KINDS, SCENARIOS

#: For the geometric mean over the scenarios, and for each.
TARGETS = {"random": (4.5, 3.0), "evolved": (4.0, 2.5)}
#: For the median difference in fitness. Rounding can decide a contact or a shot, after which two episodes part.
TOLERANCE = 0.05
PEER = "the C++ prototype"


def outside(value: float, low: float, high: float) -> float:
    return max(low - value, value - high, 0)


def of_ships(out: Sequence[float]) -> float:
    return 2 * out[0] + 2 * out[3] + 10 * out[4] + 0.2 * out[5]


#: A scenario's fitness, from the numbers that the prototype leaves.
FITNESS: dict[str, Callable[[Sequence[float]], float]] = {
    "car-bridge": lambda out: 2 * out[0] + 2 * out[1] + out[2],
    "car-race": lambda out: out[0] + out[1] + 20 * out[3],
    "car-crash": lambda out: 5 * out[0] + out[1],
    "robot-battle": lambda out: out[1] + 20 * (outside(out[4], 9, 11) + outside(out[5], 9, 11)),
    "mouse-escape": lambda out: 4 * out[0] + out[1] + 25 * outside(out[4], 11, 13),
    **dict.fromkeys(("ship-turnback", "ship-obstacle", "ship-field"), of_ships),
}


def weights(genome: dict[str, Any]) -> list[float]:
    nodes = [node for network in genome["networks"] for node in network["nodes"]]
    return [weight for node in nodes for weight in (*(link["weight"] for link in node["links"]), node["bias"])]


def compare(options: Options, script: dict[str, Any], file: Path, scenario: str, kind: str) -> Row:
    ours = Episodes.of(options, scenario, "network", file, *KINDS[kind])
    genomes = [script["floats"](weights(genome)) for genome in json.loads(file.read_text())]
    _, simulate = script["scenarios"](script["library"])[scenario]

    def their_cost() -> float:
        return cpu_seconds(lambda: [simulate(genome) for genome in genomes]) / len(genomes)

    costs = take_turns({"ours": ours.seconds_each, "theirs": their_cost}, options.rounds)

    def scored(name: str) -> Callable[..., float]:
        def score(*arguments: Any) -> float:
            getattr(script["library"], name)(*arguments)
            return FITNESS[scenario](arguments[-2])

        return score

    _, score = script["scenarios"](SimpleNamespace(sim2=scored("sim2"), sim3=scored("sim3")))[scenario]
    gap = statistics.median(abs(score(genome) / own - 1) for genome, own in zip(genomes, ours.fitness, strict=True))
    agreement = f"the fitness differs by {gap:.2%} in the median"
    require(gap <= TOLERANCE, f"on {scenario}, {agreement}")
    work = f"`{scenario}`, {kind} networks"
    return Row(work, PEER, "per evaluation", costs["ours"], costs["theirs"], TARGETS[kind][1], agreement)


def overall(rows: list[Row], kind: str) -> Row:
    ours = [statistics.geometric_mean(costs) for costs in zip(*(row.ours for row in rows), strict=True)]
    theirs = [statistics.geometric_mean(costs) for costs in zip(*(row.theirs for row in rows), strict=True)]
    return Row(f"the geometric mean, {kind} networks", PEER, "per evaluation", ours, theirs, TARGETS[kind][0], "")


def measure(options: Options) -> list[Row]:
    path = os.environ.get("EVOCROWD_BASELINE", "")
    if not Path(path).is_file():
        raise MissingInput("set EVOCROWD_BASELINE to the prototype's script `time-scenarios`")
    with contextlib.redirect_stdout(io.StringIO()):
        script = runpy.run_path(path)
    rows = []
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        for kind in KINDS:
            each = [compare(options, script, Path(name) / "genomes.json", scenario, kind) for scenario in SCENARIOS]
            rows += [*each, overall(each, kind)]
    return rows
