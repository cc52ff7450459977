"""Replays the bottleneck recording in JuPedSim's collision-free speed model, for evocrowd to tune."""

import csv
import json
import random
import sys
from dataclasses import dataclass
from typing import TextIO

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


@dataclass
class Person:
    """When and where a real person came into view and left it."""

    name: str
    enters: float
    start: Point
    leaves: float
    end: Point


def read_people(path: str) -> list[Person]:
    people: dict[str, Person] = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            time, place = float(row["time_s"]), (float(row["x_m"]), float(row["y_m"]))
            person = people.setdefault(row["id"], Person(row["id"], time, place, time, place))
            person.leaves, person.end = time, place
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


def replay(people: list[Person], parameters: dict[str, float], seed: int, tracks: TextIO) -> dict[str, float]:
    forces = {name: value for name, value in parameters.items() if name.endswith("_repulsion")}
    simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(**forces), geometry=FLOOR, dt=parameters["dt"])
    stage = simulation.add_direct_steering_stage()
    route = {
        "stage_id": stage,
        "journey_id": simulation.add_journey(jps.JourneyDescription([stage])),
    }
    rng = random.Random(seed)
    speeds = {p.name: max(0.3, rng.gauss(parameters["desired_speed"], parameters["speed_sd"])) for p in people}

    first, last = people[0].enters, max(person.leaves for person in people) + OVERTIME_S
    waiting, waited, finished = list(people), 0.0, 0
    inside: dict[int, Person] = {}
    tracks.write("id,time_s,x_m,y_m\n")
    while finished < len(people) and (now := first + simulation.elapsed_time()) < last:
        for person in [person for person in waiting if person.enters <= now]:
            body = {"desired_speed": speeds[person.name]} | {key: parameters[key] for key in ("radius", "time_gap")}
            if (entered := enter(simulation, route, person, body)) is None:
                waited += SAMPLE_S
            else:
                inside[entered] = person
                waiting.remove(person)
        for agent in simulation.agents():
            person, (x, y) = inside[agent.id], agent.position
            tracks.write(f"{person.name},{now:.2f},{x:.4f},{y:.4f}\n")
            if y >= person.end[1]:
                simulation.mark_agent_for_removal(agent.id)
                finished += 1
        simulation.iterate(round(SAMPLE_S / parameters["dt"]))
    # A wait outside shows in no track, so without `entry_delay` it would be free.
    real_time = sum(person.leaves - person.enters for person in people)
    return {"unfinished": 1 - finished / len(people), "entry_delay": waited / real_time}


def main() -> None:
    people = read_people(sys.argv[1])
    for line in sys.stdin:
        request = json.loads(line)
        with open(request["tracks"], "w") as tracks:
            objectives = replay(people, request["parameters"], request["seed"], tracks)
        print(json.dumps({"objectives": objectives}), flush=True)


if __name__ == "__main__":
    main()
