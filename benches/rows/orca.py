"""A whole ORCA step, with the neighbour search, beside RVO2 and `dodgy_2d`.

Pedestrians with our default parameters stand at 1.5 per square metre, and each heads for a random point of the
square. RVO2 gets the crowd moving, and every side then runs on from that state.
"""

import math
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyrvo
from harness import BenchmarkError, Options, Row, cpu_seconds, output, require, take_turns
from kernel_programs import FOLDER, rust_program, seconds_of
from numpy.typing import NDArray

Floats = NDArray[np.float32]

DENSITY = 1.5
TIME_STEP, RADIUS, SPEED, NEIGHBOR_DISTANCE, MAX_NEIGHBORS, TIME_HORIZON = 0.1, 0.3, 1.4, 5.0, 10, 5.0
WARM_UP_STEPS, STEPS = 10, 30
#: Small crowds are run until they add up to this many agents.
AGENTS_IN_ALL = 10_000
#: How many agents' velocities are compared with `dodgy_2d`'s.
PROBES = 1000
#: In m/s. Rounding decides between nearly equal neighbours and nearly parallel lines, so a few agents may exceed it.
TOLERANCE, SHARE_BEYOND = 1e-3, 0.005


def require_inlined_rvo2() -> None:
    """A build that calls its vector operators through the linker's table takes 1.7 times as long."""
    library = Path(pyrvo.__file__).parent / ".libs" / "libRVO.so"
    if "absSq" in output(["readelf", "--relocs", "--wide", library]):
        raise BenchmarkError("pyrvo is not built as in requirements-kernels.txt: reinstall it with --no-cache-dir")


def moving_crowd(agents: int, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    columns, pitch = math.ceil(math.sqrt(agents)), DENSITY**-0.5
    slack = pitch / 2 - RADIUS
    places = np.stack(np.divmod(rng.permutation(agents), columns), axis=1) * pitch
    places += rng.uniform(-slack, slack, places.shape)
    ways = rng.uniform(0, columns * pitch, places.shape) - places
    preferred = SPEED * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    simulator = pyrvo.RVOSimulator()
    simulator.set_time_step(TIME_STEP)
    for place, velocity in zip(places.tolist(), preferred.tolist(), strict=True):
        agent = simulator.add_agent(place, NEIGHBOR_DISTANCE, MAX_NEIGHBORS, TIME_HORIZON, TIME_HORIZON, RADIUS, SPEED)
        simulator.set_agent_pref_velocity(agent, velocity)
    for _ in range(WARM_UP_STEPS):
        simulator.do_step()
    return simulator


def vectors(simulator: Any, name: str) -> Floats:
    get = getattr(simulator, f"get_agent_{name}")
    return np.array([get(agent).to_tuple() for agent in range(simulator.get_num_agents())], np.float32)


def compare(ours: Floats, theirs: Floats, what: str) -> str:
    gaps = np.linalg.norm((ours - theirs).reshape(-1, 2), axis=1)
    close = np.count_nonzero(gaps <= TOLERANCE)
    found = f"{close:,} of {len(gaps):,} {what} within {TOLERANCE} m/s"
    require(bool(close >= (1 - SHARE_BEYOND) * len(gaps)), found)
    return found


def measure_size(agents: int, ours: Path, dodgy: Path, rounds: int) -> list[Row]:
    seeds = range(AGENTS_IN_ALL // agents)
    starts, expected = [], []
    for seed in seeds:
        simulator = moving_crowd(agents, seed)
        starts.append(np.hstack([vectors(simulator, name) for name in ("position", "velocity", "pref_velocity")]))
        simulator.do_step()
        expected.append(vectors(simulator, "velocity"))
    np.array(starts).tofile(FOLDER / "crowds")

    def run(program: Path, steps: int = STEPS, probes: int = 0) -> float:
        return seconds_of(
            program,
            **{name: FOLDER / name for name in ("crowds", "velocities", "unaided")},
            agents=agents,
            steps=steps,
            probes=probes,
            time_step=TIME_STEP,
            radius=RADIUS,
            max_speed=SPEED,
            neighbor_distance=NEIGHBOR_DISTANCE,
            max_neighbors=MAX_NEIGHBORS,
            time_horizon=TIME_HORIZON,
        )

    def rvo2() -> float:
        simulators = (moving_crowd(agents, seed) for seed in seeds)
        seconds = sum(cpu_seconds(simulator.do_step) for simulator in simulators for _ in range(STEPS))
        return seconds / (len(seeds) * agents * STEPS)

    def first_step(program: Path) -> list[Floats]:
        run(program, steps=1, probes=PROBES // len(seeds))
        return [np.fromfile(FOLDER / name, np.float32) for name in ("velocities", "unaided")]

    # A crowd is chaotic, so only a step from the same state can be compared. `dodgy_2d` departs from the paper: it
    # shares the avoiding only between agents on a collision course. The rules coincide where one agent does it all.
    velocities, unaided = first_step(ours)
    with_rvo2 = compare(velocities, np.ravel(expected), "velocities of the first step")
    with_dodgy = compare(unaided, first_step(dodgy)[1], "velocities of agents that do all of the avoiding")

    costs = take_turns({"rvo2": rvo2, "ours": lambda: run(ours), "dodgy": lambda: run(dodgy)}, rounds)
    work, unit = f"ORCA, {agents:,} agents", "per agent and step"
    return [
        Row(work, f"RVO2 in pyrvo {version('pyrvo')}", unit, costs["ours"], costs["rvo2"], 6, with_rvo2),
        Row(work, "dodgy_2d, with our neighbour search", unit, costs["ours"], costs["dodgy"], 1.5, with_dodgy),
    ]


def measure(options: Options) -> list[Row]:
    require_inlined_rvo2()
    ours, dodgy = rust_program("orca"), rust_program("dodgy", peer=True)
    return [row for agents in (200, 10_000) for row in measure_size(agents, ours, dodgy, options.rounds)]
