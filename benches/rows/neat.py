"""Whole runs of NEAT on XOR and on the double pole, beside neat-python and `genoxide`.

All three sides play the compiled tasks of `examples/tasks/`, and stop at the first network that solves them.
"""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Options, Row, answer, child_seconds, cpu_seconds, require, take_turns
from peers import rust
from peers.neat_python import Player

#: neat-python takes seconds for a run.
MOST_PYTHON_ROUNDS = 2
#: Ours computes in single precision.
TOLERANCE = 1e-5
#: They keep the poles up for about a hundred decisions.
POLE_CONTROLLERS = [(0.1, -3, 5, 0.2, -0.5, 1, 0), (0.1, -1, 1.5, 0.1, -0.3, 0.15, 0)]


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    solved: float
    #: For one node: a weight for each input, and the bias.
    controllers: Sequence[Sequence[float]]
    rust_seeds: int
    python_seeds: int
    #: neat-python's chances of a new node and of a new link.
    growth: tuple[float, float]
    #: The generations after which neat-python starts again.
    patience: int


TASKS = (
    # At the original chances, 0.03 and 0.05, neat-python seldom solves XOR within 20,000 evaluations.
    Task("xor", "XOR", -17, [(0.7, -0.4, 0.1), (1, 1, -0.5)], 100, 8, (0.2, 0.5), 90),
    Task("poles", "double pole", 0, POLE_CONTROLLERS, 40, 8, (0.03, 0.05), 30),
)


class Solver:
    """One side, with the outcome of its runs. Its seeds are the same in every round."""

    def __init__(self, solve: Callable[[], tuple[int, float]], clock: Callable[[Callable[[], object]], float]) -> None:
        self.solve, self.clock = solve, clock
        self.solved, self.mean_evaluations = 0, math.nan

    def __call__(self) -> float:
        def run() -> None:
            self.solved, self.mean_evaluations = self.solve()

        return self.clock(run)


def program_solver(program: Path, task: Task, seeds: int) -> Solver:
    def solve() -> tuple[int, float]:
        outcome = answer([program, task.name, "solve", str(seeds)])
        return outcome["solved"], outcome["mean_evaluations"]

    return Solver(solve, child_seconds)


def python_solver(player: Player, task: Task, seeds: int) -> Solver:
    def solve() -> tuple[int, float]:
        solved, evaluations = zip(*(player.search(seed, task.patience) for seed in range(seeds)), strict=True)
        return sum(solved), statistics.mean(evaluations)

    return Solver(solve, cpu_seconds)


def race(task: Task, peer: str, target: float, sides: dict[str, Solver], seeds: int, rounds: int) -> list[Row]:
    costs = take_turns(sides, rounds)
    ours, theirs = sides.values()
    outcome = (
        f"{ours.solved} and {theirs.solved} of {seeds} seeds solved, in a mean of {ours.mean_evaluations:,.0f} and "
        f"{theirs.mean_evaluations:,.0f} evaluations"
    )
    require(ours.solved == theirs.solved == seeds, f"{task.title} beside {peer}: {outcome}")
    per_run = [[cost / seeds for cost in costs[name]] for name in sides]
    per_evaluation = [[cost / seeds / side.mean_evaluations for cost in costs[name]] for name, side in sides.items()]
    work, agreement = f"NEAT, {task.title}", f"{outcome}; {len(task.controllers)} fixed networks score the same"
    return [
        Row(work, peer, "per solution", per_run[0], per_run[1], target, agreement),
        Row(work, peer, "per evaluation", per_evaluation[0], per_evaluation[1], None, "the same runs"),
    ]


def compare(options: Options, task: Task) -> list[Row]:
    ours, peers = options.release / "examples" / "neat", rust.build()
    genoxide = peers / "genoxide_neat"
    player = Player(peers / "libsearches.so", task.name, len(task.controllers[0]) - 1, task.solved, task.growth)
    for weights in task.controllers:
        own, *others = (answer([program, task.name, "score", *map(str, weights)]) for program in (ours, genoxide))
        others.append(player.score(weights))
        # Within less than one decision of the poles.
        same = all(abs(own - other) <= min(TOLERANCE * abs(own), 0.5) for other in others)
        require(same, f"{task.title} scores {weights} as {own}, and the peers as {others}")

    few, many = task.python_seeds, task.rust_seeds
    python = {"ours": program_solver(ours, task, few), "theirs": python_solver(player, task, few)}
    crate = {"ours": program_solver(ours, task, many), "theirs": program_solver(genoxide, task, many)}
    return [
        *race(task, "neat-python", 50, python, few, min(options.rounds, MOST_PYTHON_ROUNDS)),
        *race(task, "`genoxide`", 1, crate, many, options.rounds),
    ]


def measure(options: Options) -> list[Row]:
    return [row for task in TASKS for row in compare(options, task)]
