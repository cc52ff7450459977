"""A scenario with its controller."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Floats, PathLike, Settings, encode, floats, named, whole
from ._episode import Episode, Simulated
from ._extras import extra, shape
from ._log import progress

if TYPE_CHECKING:
    from ._environment import Environment


class Simulation:
    """A scenario with its controller, ready to be played. A notebook shows its training episode in the player.

    `scenario` is a built-in one's name, a scenario file, a `best.json`, or a dict with the keys of a scenario file.
    `controller` replaces the scenario's own, and `champion` takes the controller of a `best.json` to this scenario.
    `set` changes keys as `--set` does: `{"group.cars.count": 5}`. A scenario's `command` is started.

    A *genome* is a row of `dimension` numbers: the networks' weights, and then the `parameters` in real units.
    """

    def __init__(
        self,
        scenario: PathLike | Settings,
        *,
        controller: str | None = None,
        champion: PathLike | None = None,
        set: Settings | None = None,
    ) -> None:
        if controller is not None and champion is not None:
            raise ValueError("a champion brings its own controller\n  help: give `controller` or `champion`, not both")
        target = named(scenario, set)
        given = {"scenario": target, "controller": controller, "champion": champion}
        self.__setstate__((encode(given), str(target["name"])))

    def __getstate__(self) -> tuple[str, str]:
        return self._arguments, self._name

    def __setstate__(self, state: tuple[str, str]) -> None:
        """A copy, as for another process, reads the scenario's files again."""
        self._arguments, self._name = state
        self._core = _core.Simulation(self._arguments)

    @cached_property
    def _space(self) -> tuple[int, str]:
        return self._core.space()

    @property
    def dimension(self) -> int:
        """How many numbers a genome has."""
        return self._space[0]

    @property
    def parameters(self) -> dict[str, dict[str, Any]]:
        """The parameters that a search tunes, in the genome's order, with `min`, `max`, `start`, `log` and `integer`."""
        return {row.pop("name"): row for row in json.loads(self._space[1]) if row["min"] != row["max"]}

    @property
    def start(self) -> Floats:
        """The genome with zero weights, and each parameter at its start."""
        return self._genome(0.0, "start")

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest genome. Weights have infinite bounds."""
        return self._genome(-np.inf, "min"), self._genome(np.inf, "max")

    def _genome(self, weight: float, key: str) -> Floats:
        values = [parameter[key] for parameter in self.parameters.values()]
        return np.array([weight] * (self.dimension - len(values)) + values, dtype=np.float64)

    @property
    def seed(self) -> int:
        """The seed of the training episode, which is played wherever you give none."""
        return self._core.seed()

    @property
    def geometry(self) -> Any:
        """The walls as a Shapely geometry. It is `None` without any, and for a combination or a `command`."""
        return shape(self._core.floor_plan())

    def run(self, genome: ArrayLike | None = None, *, seed: int | None = None) -> Simulated:
        """Plays an episode: with `genome`, or with the saved controller, or else with `start`."""
        numbers = None if genome is None else floats(genome, 1, "a genome").tolist()
        return Simulated(self._core.run(self._seed(seed), numbers))

    def fitness(self, genomes: ArrayLike, *, seed: int | None = None) -> Floats:
        """The fitness of each row of `genomes` in one episode, on all cores. Lower is better."""
        with progress() as show:
            return self._core.fitness(floats(genomes, 2, "the genomes, a row for each,"), self._seed(seed), show)

    def episode(self, *, seed: int | None = None) -> Episode:
        """Begins the episode that `run` would play, for you to step through and to steer."""
        return Episode(self._core.episode(self._seed(seed)))

    def save_champion(self, genome: ArrayLike, path: PathLike, *, seeds: Iterable[int] | None = None) -> None:
        """Scores a genome on these episodes, and writes it as a `best.json`, which every command takes."""
        episodes = [self.seed] if seeds is None else [self._seed(seed) for seed in seeds]
        self._core.save_champion(floats(genome, 1, "a genome").tolist(), episodes, path)

    def _seed(self, seed: int | None) -> int:
        return self.seed if seed is None else whole(seed, "a seed")

    def __repr__(self) -> str:
        return f"<simulation of {self._name}>"

    def _repr_html_(self) -> str | None:
        return self.run()._repr_html_()


def parallel_env(scenario: PathLike | Settings, *, set: Settings | None = None) -> "Environment":
    """A scenario as a parallel environment of PettingZoo, in which you take the place of the controller `network`.

    An observation is what that network would read, and an action is its outputs, from 0 to 1. At the last step every
    agent gets minus the episode's fitness as its reward. `docs/python.md` has the details.
    """
    extra("pettingzoo")
    from ._environment import Environment

    return Environment(Simulation(scenario, controller="network", set=set))
