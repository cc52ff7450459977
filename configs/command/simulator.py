"""A simulator for evocrowd: one line of JSON comes in for each evaluation, and one goes out."""

import json
import random
import sys


def simulate(parameters: dict[str, float], seed: int, tracks: str) -> dict[str, float]:
    """Ten people walk for 10 s, and should then be 12 m on and 1 m apart. Put your own model here."""
    rng = random.Random(seed)
    speeds = [parameters["speed"] + rng.gauss(0, 0.01) for _ in range(10)]
    # Tracks are optional. A [reference] in the scenario compares them with a recording.
    with open(tracks, "w") as file:
        file.write("id,time_s,x_m,y_m\n")
        for person, speed in enumerate(speeds):
            file.writelines(f"{person},{time},{speed * time},{parameters['spacing'] * person}\n" for time in range(11))
    return {
        "arrival": sum(abs(10 * speed - 12) for speed in speeds) / len(speeds),
        "distance": abs(parameters["spacing"] - 1),
    }


for line in sys.stdin:
    request = json.loads(line)
    objectives = simulate(request["parameters"], request["seed"], request["tracks"])
    print(json.dumps({"objectives": objectives}), flush=True)
