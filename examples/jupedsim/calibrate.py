"""Calibrates JuPedSim's collision-free speed model against a recorded bottleneck. docs/python.md shows the result."""

import random
from dataclasses import dataclass
from functools import partial

import evocrowd as ec
import jupedsim as jps

Point = tuple[float, float]

# The waiting area, the passage (2.5 m wide and 4 m long) and the space behind it, in metres.
HALF_WIDTH = 1.25
RIGHT_SIDE = [
    (3.5, -4.0),
    (3.5, 0.0),
    (HALF_WIDTH, 0.0),
    (HALF_WIDTH, 4.0),
    (3.5, 4.0),
    (3.5, 6.0),
]
FLOOR = RIGHT_SIDE + [(-x, y) for x, y in reversed(RIGHT_SIDE)]
# As in evocrowd's own replays, the simulation goes on for this long after the recording ends.
OVERTIME_S = 15.0
SAMPLE_S = 0.1
# Every start is JuPedSim's default.
PARAMETERS = {
    "desired_speed": {"min": 0.8, "max": 2.0, "start": 1.2},
    "speed_sd": {"min": 0, "max": 0.3, "start": 0},
    "time_gap": {"min": 0.1, "max": 1.5, "start": 1.0, "log": True},
    "radius": {"min": 0.1, "max": 0.25, "start": 0.2},
    "strength_neighbor_repulsion": {"min": 1, "max": 16, "start": 8, "log": True},
    "range_neighbor_repulsion": {"min": 0.03, "max": 0.3, "start": 0.1, "log": True},
    "dt": 0.01,
}


@dataclass
class Person:
    """When and where a real person came into view and left it."""

    number: int
    enters: float
    start: Point
    leaves: float
    end: Point


def people_of(recording: ec.Tracks) -> list[Person]:
    people: dict[int, Person] = {}
    for track, time, x, y, _ in recording.to_array().tolist():
        person = people.setdefault(int(track), Person(int(track), time, (x, y), time, (x, y)))
        person.leaves, person.end = time, (x, y)
    return sorted(people.values(), key=lambda person: person.enters)


def clear_of_walls(place: Point, radius: float) -> Point:
    """A head may lean over a wall, where JuPedSim takes no agent."""
    (x, y), margin = place, radius + 0.01
    room = HALF_WIDTH - margin
    if y < -margin or abs(x) <= room:
        return place
    return (x, -margin) if y < 0 else (max(-room, min(room, x)), y)


def enter(
    simulation: jps.Simulation,
    route: dict[str, int],
    person: Person,
    body: dict[str, float],
) -> int | None:
    """Adds the person's twin, unless it would overlap another agent."""
    start = clear_of_walls(person.start, body["radius"])
    if list(simulation.agents_in_range(start, 2 * body["radius"] + 0.001)):
        return None
    agent: int = simulation.add_agent(jps.CollisionFreeSpeedModelAgentParameters(position=start, **route, **body))
    room = HALF_WIDTH - body["radius"]
    simulation.agent(agent).target = (
        max(-room, min(room, person.end[0])),
        person.end[1] + 1.0,
    )
    return agent


def replay(people: list[Person], parameters: dict[str, float], seed: int) -> tuple[ec.Tracks, dict[str, float]]:
    forces = {name: value for name, value in parameters.items() if name.endswith("_repulsion")}
    simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(**forces), geometry=FLOOR, dt=parameters["dt"])
    stage = simulation.add_direct_steering_stage()
    route = {
        "stage_id": stage,
        "journey_id": simulation.add_journey(jps.JourneyDescription([stage])),
    }
    rng = random.Random(seed)
    speeds = {p.number: max(0.3, rng.gauss(parameters["desired_speed"], parameters["speed_sd"])) for p in people}

    first, last = people[0].enters, max(person.leaves for person in people) + OVERTIME_S
    waiting, waited, finished = list(people), 0.0, 0
    inside: dict[int, Person] = {}
    rows = []
    while finished < len(people) and (now := first + simulation.elapsed_time()) < last:
        for person in [person for person in waiting if person.enters <= now]:
            body = {"desired_speed": speeds[person.number]} | {key: parameters[key] for key in ("radius", "time_gap")}
            if (entered := enter(simulation, route, person, body)) is None:
                waited += SAMPLE_S
            else:
                inside[entered] = person
                waiting.remove(person)
        for agent in simulation.agents():
            person, (x, y) = inside[agent.id], agent.position
            rows.append((person.number, now, x, y))
            if y >= person.end[1]:
                simulation.mark_agent_for_removal(agent.id)
                finished += 1
        simulation.iterate(round(SAMPLE_S / parameters["dt"]))
    # A wait outside shows in no track, so without `entry_delay` it would be free.
    real_time = sum(person.leaves - person.enters for person in people)
    return ec.Tracks.from_array(rows), {"unfinished": 1 - finished / len(people), "entry_delay": waited / real_time}


def scenario() -> dict[str, object]:
    """Registers the simulator, and gives the scenario that compares it with the recording."""
    recording = ec.read_tracks("dataset:bottleneck_250")
    ec.register_simulator("jupedsim", partial(replay, people_of(recording)))
    return {"command": ["function:jupedsim"], "parameters": PARAMETERS, "reference": recording}


def main() -> None:
    ec.fetch("bottleneck_250")
    experiment = {
        "scenarios": ["jupedsim"],
        "scenario": {"jupedsim": scenario()},
        "algorithms": ["cmaes"],
        "runs": 1,
        "evaluations": 72,
        # It would take 60 more simulations.
        "sensitivity": False,
    }
    print(ec.run(experiment, out="results/jupedsim"))


if __name__ == "__main__":
    main()
