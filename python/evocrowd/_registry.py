"""Your own optimizers, objectives and simulators, under names that experiments and scenarios can use.

A name holds for this process, and registering it again replaces what it stood for.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Floats, Settings, encode, floats, number, table
from ._tracks import Tracks

Output: TypeAlias = Tracks | Mapping[str, float] | tuple[Tracks, Mapping[str, float]]


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """What a registered optimizer searches: rows of *genes*.

    A row has the networks' weights, and then each tuned parameter as a share of its range, from 0 to 1. A share beyond
    that is mirrored back, so an optimizer may ignore the bounds.
    """

    #: The genes of the start, or else zero weights and the parameters' own starts.
    origin: Floats
    #: How many of the genes, from the first, are weights.
    weights: int

    @property
    def dimension(self) -> int:
        """How many genes a row has."""
        return len(self.origin)


class Optimizer(Protocol):
    """What `register_algorithm` needs. `ask` and `tell` are called in turns."""

    def ask(self) -> ArrayLike:
        """The next generation: at least one row of genes."""

    def tell(self, values: Floats, /) -> object:
        """Takes the fitness of each row. Lower is better, and a candidate that failed has the largest float."""


class _Checked:
    """An optimizer whose faults are named where they arise."""

    def __init__(self, optimizer: Optimizer, dimension: int) -> None:
        self._optimizer, self._dimension, self.tell = optimizer, dimension, optimizer.tell

    def ask(self) -> Floats:
        rows = floats(self._optimizer.ask(), 2, "what `ask` returns")
        if len(rows) == 0 or rows.shape[1] != self._dimension:
            raise ValueError(f"`ask` must return rows of {self._dimension} genes, not the shape {rows.shape}")
        if not np.isfinite(rows).all():
            raise ValueError("`ask` returned a gene that is NaN or infinite")
        return rows


def register_algorithm(
    name: str, factory: Callable[..., Optimizer], *, settings: Settings | None = None, description: str = ""
) -> None:
    """Makes an optimizer an algorithm, which experiments run and compare like a built-in one.

    Each run calls `factory(encoding, seed, **settings)`, so `factory` is usually a class. `settings` has the defaults
    of the keys that `[algorithm.NAME]` may change. The optimizer must take all its random numbers from `seed`: a run is
    resumed by telling a new one the same values again.
    """

    def make(origin: Floats, weights: int, seed: int, chosen: str) -> _Checked:
        return _Checked(factory(Encoding(origin=origin, weights=weights), seed, **json.loads(chosen)), len(origin))

    _core.add_algorithm(name, _described(factory, description), encode(table(settings)), make)


def register_objective(name: str, function: Callable[[Tracks, list[Tracks]], float], *, description: str = "") -> None:
    """Makes `function(tracks, reference)` an objective, which a scenario with a `reference` or a `replay` can weigh.

    `tracks` are those of one simulated episode. `reference` is a list: one recording, or the episodes of a simulated
    reference. Lower is better, and NaN fails the candidate. The function is called from several threads.
    """

    def prepare(episodes: list[_core.Tracks]) -> Callable[[_core.Tracks], float]:
        reference = [Tracks(episode) for episode in episodes]
        return lambda tracks: number(function(Tracks(tracks), reference), f"the value of `{name}`")

    _core.add_objective(name, _described(function, description), prepare)


def register_simulator(name: str, function: Callable[[dict[str, Any], int], Output]) -> None:
    """Lets `function(parameters, seed)` simulate a scenario with `"command": ["function:NAME"]`, in this process.

    It returns `Tracks`, a dict of objectives, or both as a pair. All else is as in `docs/own-simulator.md`, but for
    `timeout`, which cannot end a function. The function is called from several threads.
    """

    def simulate(parameters: str, seed: int) -> tuple[list[tuple[str, float]], _core.Tracks | None]:
        match output := function(json.loads(parameters), seed):
            case Tracks():
                return [], output._core
            case Mapping():
                return _objectives(output), None
            case (Tracks() as tracks, Mapping() as objectives):
                return _objectives(objectives), tracks._core
        raise ValueError(
            f"the simulator `{name}` returned a {type(output).__name__}\n"
            "  help: return Tracks, a dict of objectives, or the pair (tracks, objectives)"
        )

    _require_callable(function)
    _core.add_simulator(name, simulate)


def _objectives(values: Mapping[str, float]) -> list[tuple[str, float]]:
    return [(name, number(value, f"the objective `{name}`")) for name, value in values.items()]


def _described(function: object, description: str) -> str:
    _require_callable(function)
    return description or (function.__doc__ or "Written in Python").strip().split("\n")[0]


def _require_callable(function: object) -> None:
    if not callable(function):
        raise ValueError(f"a function or a class is needed, not a {type(function).__name__}")
