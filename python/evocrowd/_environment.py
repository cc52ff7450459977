"""A scenario as a PettingZoo environment. Only `parallel_env` imports this module."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from ._arguments import floats, whole
from ._episode import Episode, Simulated
from ._simulation import Simulation

Observations: TypeAlias = dict[str, NDArray[np.float32]]
Infos: TypeAlias = dict[str, dict[str, Any]]


class Environment(ParallelEnv):  # type: ignore[misc]
    """The agents are named after their group, as `cars_0`, and all stay in `agents` until the episode ends.

    One that has not entered, has left or has died observes zeros, its action is ignored, and its info has
    `"present": False`. So it still gets the reward, which belongs to the whole crowd.
    """

    def __init__(self, simulation: Simulation) -> None:
        self.metadata = {"name": "evocrowd", "render_modes": []}
        self.render_mode = None
        self.simulation = simulation
        #: The episode under way, for positions and velocities.
        self.episode: Episode = simulation.episode()
        #: The last episode that was played to its end, with its objectives and its tracks.
        self.simulated: Simulated | None = None
        self._seeds = np.random.default_rng(simulation.seed)
        self._has_begun = False

        controls, numbers = self.episode.controls, self.episode.groups
        self._groups = {
            group: {f"{group}_{index}": number for index, number in enumerate(numbers[group])}
            for group in controls
            if numbers[group]
        }
        if not self._groups:
            raise ValueError("nobody can be steered\n  help: leave a group without `frozen` and `evolve = false`")
        self.observation_spaces: dict[str, Box] = {}
        self.action_spaces: dict[str, Box] = {}
        for group, agents in self._groups.items():
            inputs, _ = self.episode.observations(group)
            for agent in agents:
                self.observation_spaces[agent] = Box(-np.inf, np.inf, (len(inputs),), np.float32)
                self.action_spaces[agent] = Box(0.0, 1.0, (len(controls[group]),), np.float32)
        self.possible_agents = list(self.action_spaces)
        self.agents: list[str] = []

    def __reduce__(self) -> tuple[type, tuple[Simulation]]:
        """A copy, as a vector of environments makes them, is a new environment that waits for `reset`."""
        return type(self), (self.simulation,)

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Observations, Infos]:
        """Begins the episode `seed`. Without one, the first is the training episode, and each later one is new."""
        if seed is not None:
            self._seeds = np.random.default_rng(whole(seed, "a seed"))
        elif self._has_begun:
            seed = int(self._seeds.integers(2**63))
        self.episode, self._has_begun = self.simulation.episode(seed=seed), True
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Plays one decision. The episode's length is a part of the task, so its end is a termination."""
        self._act(actions)
        self.episode.step()
        (observations, infos), is_over, reward = self._observe(), self.episode.is_over, 0.0
        if is_over:
            self.simulated, self.agents = self.episode.finish(), []
            reward = -self.simulated["fitness"]
        everyone = self.possible_agents
        rewards, ended = dict.fromkeys(everyone, reward), dict.fromkeys(everyone, is_over)
        return observations, rewards, ended, dict.fromkeys(everyone, False), infos

    def _act(self, actions: Mapping[str, ArrayLike]) -> None:
        if not self.agents:
            raise ValueError("no episode is under way\n  help: call `reset`")
        if unknown := actions.keys() - self.action_spaces.keys():
            raise ValueError(f"there is no agent {unknown.pop()!r}\n  help: `agents` has their names")
        steerable = self.episode.steerable
        for agents in self._groups.values():
            steered = {agent: number for agent, number in agents.items() if steerable[number]}
            if missing := [agent for agent in steered if agent not in actions]:
                raise ValueError(f"`{missing[0]}` has no action\n  help: give one for each of `agents`")
            if steered:
                rows = floats([np.asarray(actions[agent]) for agent in steered], 2, "the actions of a group")
                self.episode.set_controls(steered.values(), rows)

    def _observe(self) -> tuple[Observations, Infos]:
        observations: Observations = {}
        infos, present = {}, self.episode.present
        for group, agents in self._groups.items():
            rows = self.episode.observations(group)[1].astype(np.float32)
            rows[~present[list(agents.values())]] = 0
            observations.update(zip(agents, rows, strict=True))
            infos.update({agent: {"present": bool(present[number])} for agent, number in agents.items()})
        return observations, infos
