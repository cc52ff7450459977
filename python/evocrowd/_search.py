"""Our algorithms on your own parameters."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Floats, Settings, encode, floats, number, table
from ._log import progress

#: By name: `(min, max)`; a dict with those keys and perhaps `start`, `log` and `integer`; or a fixed number.
Parameters: TypeAlias = Mapping[str, tuple[float, float] | Settings | float]


@dataclass(frozen=True, kw_only=True)
class Best:
    """What `minimize` found."""

    #: The first values that had the lowest fitness.
    parameters: dict[str, float]
    fitness: float
    evaluations: int
    #: How many of the evaluations gave NaN or an infinity.
    failures: int


def minimize(
    function: Callable[[dict[str, Any]], float],
    parameters: Parameters,
    *,
    algorithm: str = "cmaes",
    evaluations: int = 1000,
    seed: int = 1,
    target: float | None = None,
    settings: Settings | None = None,
) -> Best:
    """Searches for the values of `parameters` at which `function`, which takes them as a dict, is lowest.

    A parameter is `(min, max)`, a dict with `min`, `max` and perhaps `start`, `log` and `integer`, or a fixed number.
    The search ends after `evaluations`, or at the first value that is at most `target`. NaN and infinities rank last.
    `settings` are the algorithm's, from `docs/algorithms.md`. The function is called on this thread.
    """
    arguments, calls = _arguments(algorithm, parameters, seed, settings), count()
    is_whole = [isinstance(it, int) or isinstance(it, Mapping) and it.get("integer") for it in parameters.values()]

    def by_name(values: list[float]) -> dict[str, float]:
        return {name: int(it) if whole else it for name, it, whole in zip(parameters, values, is_whole, strict=True)}

    with progress() as show:

        def evaluate(values: list[float]) -> float:
            done = next(calls)
            show(done / evaluations, f"{done} of {evaluations} evaluations")
            return number(function(by_name(values)), "the function's value")

        found = json.loads(_core.minimize(evaluate, arguments, encode({"evaluations": evaluations, "target": target})))
    return Best(parameters=by_name(found.pop("values")), **found)


class Search:
    """A search whose loop is yours: `ask` for a generation, evaluate it as you like, and `tell` the values.

    The arguments are those of `minimize`. It depends on nothing but its seed and those values.
    """

    def __init__(
        self, algorithm: str, parameters: Parameters, *, seed: int = 1, settings: Settings | None = None
    ) -> None:
        self._core = _core.Search(_arguments(algorithm, parameters, seed, settings))
        #: The parameter in each column of `ask`.
        self.names = list(parameters)

    def ask(self) -> Floats:
        """A row for each candidate, and a column for each parameter in real units. It stays the same until `tell`."""
        return np.array(self._core.ask(), dtype=np.float64)

    def tell(self, values: ArrayLike) -> None:
        """Takes a value for each row of `ask`. Lower is better, and NaN and infinities rank last."""
        self._core.tell(floats(values, 1, "the values").tolist())


def _arguments(algorithm: str, parameters: Parameters, seed: int, settings: Settings | None) -> str:
    if not isinstance(parameters, Mapping):
        raise ValueError('the parameters must be a dict, such as {"radius": (0.1, 0.5)}')
    ranges = {name: _range(name, given) for name, given in parameters.items()}
    return encode({"algorithm": algorithm, "parameters": table(ranges), "seed": seed, "settings": table(settings)})


def _range(name: str, given: Any) -> object:
    if isinstance(given, Mapping) or np.ndim(given) == 0:
        return given
    if len(given) != 2:
        raise ValueError(f"`{name}`: a range has two numbers, not {len(given)}\n  help: give (min, max)")
    return {"min": given[0], "max": given[1]}
