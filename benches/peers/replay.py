"""The replay of `bottleneck_250` in pyrvo, by the rules of docs/replays.md. Points are complex numbers.

Its routes serve only this floor plan: a straight passage, entered between two corners.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyrvo
from numpy.typing import NDArray

Points = NDArray[np.complex128]

RATE = 10
GRACE = 15.0
NEIGHBOR_DISTANCE = 5.0
WALL_MARGIN = 0.15
#: Half the passage's width, and where it ends. It begins at y = 0.
HALF_WIDTH, PASSAGE_END = 1.25, 4.0
#: The right-hand wall, counter-clockwise. The left-hand one is its mirror image.
WALL = [(3.55, -3.5), (3.55, 0.05), (1.3, 0.05), (1.3, 4), (1.25, 4), (1.25, 0), (3.5, 0), (3.5, -3.5)]
#: The plan's outer ring, less the opening through which people leave.
CLOSED_SIDES = [
    [(-4, -4), (-4, 5)],
    [(-4, -4), (4, -4)],
    [(4, -4), (4, 5)],
    [(-4, 5), (-1.598, 5)],
    [(1.49, 5), (4, 5)],
]


@dataclass(frozen=True)
class Track:
    times: NDArray[np.float64]
    points: Points


@dataclass(frozen=True)
class Episode:
    """Positions by tick and person. Each person has `lengths` of them, from the tick `firsts` on."""

    positions: Points
    firsts: NDArray[np.int64]
    lengths: NDArray[np.int64]


def off_the_walls(point: complex) -> complex:
    limit = HALF_WIDTH - WALL_MARGIN
    return complex(min(max(point.real, -limit), limit), point.imag) if 0 < point.imag < PASSAGE_END else point


def exit_direction(points: Points) -> complex:
    way = complex(points[-1] - points[np.abs(points[-1] - points) >= 1][-1])
    return way / abs(way)


def entry_velocity(track: Track) -> complex:
    soon = np.searchsorted(track.times, track.times[0] + 0.5)
    return complex((track.points[soon] - track.points[0]) / (track.times[soon] - track.times[0]))


def headings(here: Points, to_goal: Points, distance: NDArray[np.float64], radius: float) -> Points:
    """Straight for the goal, or along the tangent to the entrance's corner if that is in the way."""
    side = np.sign(here.real)
    to_corner = side * HALF_WIDTH - here
    along = np.sqrt(np.maximum(to_corner.real**2 + to_corner.imag**2 - radius**2, 0))
    tangent = to_corner * (along + 1j * radius * side)
    in_the_way = ((tangent.conj() * to_goal).imag * side < 0) & (here.imag < 0)
    return np.where(in_the_way, tangent / np.abs(tangent), to_goal / distance)


def empty_scene() -> pyrvo.RVOSimulator:
    """One for each episode: after `clear_agents`, a simulator gives positions that are no numbers."""
    simulator = pyrvo.RVOSimulator()
    simulator.set_time_step(1 / RATE)
    for wall in (WALL, [(-x, y) for x, y in reversed(WALL)], *CLOSED_SIDES):
        simulator.add_obstacle(wall)
    simulator.process_obstacles()
    return simulator


class Replay:
    def __init__(self, tracks: Sequence[Track]) -> None:
        """`tracks` are in order of entry."""
        start = tracks[0].times[0]
        self.steps = round((max(track.times[-1] for track in tracks) - start + GRACE) * RATE)
        self.firsts = np.array([int((track.times[0] - start) * RATE + 0.5) for track in tracks])
        self.entered_by = np.searchsorted(self.firsts, np.arange(self.steps), side="right").tolist()
        self.starts = np.array([off_the_walls(track.points[0]) for track in tracks])
        self.goals = np.array([off_the_walls(track.points[-1]) for track in tracks])
        self.exits = np.array([exit_direction(track.points) for track in tracks]).conj()
        self.velocities = np.array([entry_velocity(track) for track in tracks])
        self.travel_time = float(np.mean([np.ptp(track.times) for track in tracks]))

    def play(self, parameters: Mapping[str, float], seed: int) -> Episode:
        """RVO2 cannot remove an agent, so one that arrives waits far away until a newcomer takes its slot."""
        simulator, random, people = empty_scene(), np.random.default_rng(seed), len(self.starts)
        radius, usual, neighbors = parameters["radius"], parameters["preferred_speed"], int(parameters["max_neighbors"])
        horizons = parameters["time_horizon"], parameters["time_horizon_obstacle"]
        noise, relaxation = parameters["noise"], parameters["relaxation_time"]
        eagerness = 1 - math.exp(-1 / RATE / relaxation) if relaxation else 1.0
        memory = math.exp(-1 / RATE)
        speeds = np.clip(random.normal(usual, parameters["speed_sd"], people), 0.2 * usual, 1.8 * usual)
        set_wish, get_position = simulator.set_agent_pref_velocity, simulator.get_agent_position

        def gaussian(count: int) -> Points:
            return random.standard_normal(2 * count).view(complex)

        def admit(person: int) -> None:
            place, velocity = ((point.real, point.imag) for point in (self.starts[person], velocities[person]))
            if not free:
                free.append(simulator.add_agent(place, NEIGHBOR_DISTANCE, neighbors, *horizons, radius, 0.0))
            slots[person] = slot = free.pop()
            simulator.set_agent_position(slot, place)
            simulator.set_agent_velocity(slot, velocity)
            simulator.set_agent_max_speed(slot, speeds[person])
            simulator.set_agent_max_neighbors(slot, neighbors)

        def dismiss(slot: int) -> None:
            simulator.set_agent_position(slot, (1000.0 + slot, 0.0))
            simulator.set_agent_max_speed(slot, 0.0)
            simulator.set_agent_max_neighbors(slot, 0)
            free.append(slot)

        positions = np.zeros((self.steps + 1, people), complex)
        positions[self.firsts, np.arange(people)] = self.starts
        velocities, drifts, lasts = self.velocities.copy(), gaussian(people), np.full(people, self.steps)
        present, slots, entered = np.zeros(0, int), np.zeros(people, int), 0
        free: list[int] = []
        for step, due in enumerate(self.entered_by):
            if due > entered:
                for person in range(entered, due):
                    admit(person)
                present, entered = np.concatenate([present, np.arange(entered, due)]), due
            if not len(present):
                continue
            here, goals = positions[step, present], self.goals[present]
            to_goal = goals - here
            distance = np.abs(to_goal)
            wishes = headings(here, to_goal, distance, radius) * np.minimum(speeds[present], distance * RATE)
            if noise:
                drifts[present] = drift = drifts[present] * memory + gaussian(len(present)) * math.sqrt(1 - memory**2)
                wishes += drift * noise
            wishes += random.uniform(-0.01, 0.01, 2 * len(present)).view(complex) * np.abs(wishes)
            if relaxation:
                wishes = wishes * eagerness + velocities[present] * (1 - eagerness)

            taken = slots[present].tolist()
            for slot, wish in zip(taken, zip(wishes.real.tolist(), wishes.imag.tolist())):
                set_wish(slot, wish)
            simulator.do_step()
            there = np.array([part for slot in taken for part in get_position(slot).to_tuple()]).view(complex)
            positions[step + 1, present], velocities[present] = there, (there - here) * RATE

            past = (there - goals) * self.exits[present]
            arrived = np.abs(past) <= np.where(past.real >= -0.01, 1.0, 0.1)
            if arrived.any():
                lasts[present[arrived]] = step + 1
                for slot in slots[present[arrived]].tolist():
                    dismiss(slot)
                present = present[~arrived]
        return Episode(positions, self.firsts, lasts - self.firsts + 1)
