"""Building a structure and finding everyone's 10 nearest others, beside those of Vermeulen et al. (2017).

Every search is exact. The agents come in random order, and each side may sort them within its time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from harness import Options, Row, answer, require, take_turns
from kernel_programs import FOLDER, cpp_program, rust_program, seconds_of
from numpy.typing import NDArray
from scipy.spatial import KDTree

Points = NDArray[np.float64]

AGENTS, K = 100_000, 10
LINEAR_SAMPLE = 1000
#: The relative error of a distance in single precision.
TOLERANCE = 1e-6
POINTS, FOUND = FOLDER / "points", FOLDER / "found"


@dataclass(frozen=True)
class Peer:
    title: str
    source: str
    #: The fastest of those tried. The source says what it means.
    setting: int
    flags: tuple[str, ...] = ()
    repeats: int = 1
    queries: int = AGENTS


PEERS = {
    "nanoflann": Peer("nanoflann", "nanoflann.cpp", 24, repeats=2),
    "flann-kd": Peer("FLANN's k-d tree", "flann.cpp", 16, ("-llz4",)),
    "flann-kmeans": Peer("FLANN's k-means tree", "flann.cpp", 8, ("-DKMEANS", "-llz4")),
    "ann": Peer("ANN's BD-tree", "ann.cpp", 16, ("-lann",)),
    "rtree": Peer("Boost's R-tree", "rtree.cpp", 8),
    "delaunay": Peer("CGAL's Delaunay graph", "delaunay.cpp", 0, ("-frounding-math", "-lgmp", "-lmpfr")),
    "linear": Peer(
        f"linear search, from {LINEAR_SAMPLE:,} queries", "linear.cpp", LINEAR_SAMPLE, queries=LINEAR_SAMPLE
    ),
}


def uniform(rng: np.random.Generator) -> Points:
    """1.5 per square metre."""
    return rng.uniform(0, (AGENTS / 1.5) ** 0.5, (AGENTS, 2))


def clustered(rng: np.random.Generator) -> Points:
    """A hundred equal groups, tight and loose, on a square kilometre."""
    centres, spreads = rng.uniform(0, 1000, (100, 2)), rng.uniform(5, 25, (100, 1))
    group = rng.integers(100, size=AGENTS)
    return centres[group] + spreads[group] * rng.normal(size=(AGENTS, 2))


def queue(rng: np.random.Generator) -> Points:
    """70% press round a door at 5 per square metre, 10% are on their way, and 20% have left by a 4 m corridor."""
    lattice = np.mgrid[0:250, -250:250].reshape(2, -1).T / 5**0.5
    lattice += rng.uniform(-0.1, 0.1, lattice.shape)
    pressing = lattice[np.argsort(np.linalg.norm(lattice, axis=1))[: AGENTS * 7 // 10]]
    coming = rng.uniform((100, -200), (400, 200), (AGENTS // 10, 2))
    gone = rng.uniform((-2500, -2), (0, 2), (AGENTS // 5, 2))
    return rng.permutation(np.vstack([pressing, coming, gone]))


def check(name: str, points: Points, expected: Points, queries: int) -> None:
    """Compares distances, since equally near points may stand in for each other."""
    rows = np.fromfile(FOUND, np.uint32).reshape(-1, K + 1)
    own = rows[:, 0]
    require(len(np.unique(own)) == queries, f"{name} served {len(np.unique(own))} of {queries} agents")
    require(bool(np.all(np.diff(np.sort(rows), axis=1) > 0)), f"{name} found a neighbour twice")
    distances = np.sort(np.linalg.norm(points[rows[:, 1:]] - points[own, None], axis=2))
    wrong = np.count_nonzero(~np.isclose(distances, expected[own], rtol=TOLERANCE, atol=0))
    require(bool(wrong == 0), f"{wrong} of {name}'s distances are not SciPy's")


def run_peer(name: str) -> float:
    peer = PEERS[name]
    program = cpp_program(name, peer.source, *peer.flags)
    return float(answer([program, POINTS, FOUND, str(K), str(peer.repeats), str(peer.setting)]))


def measure_crowd(title: str, draw: Callable[[np.random.Generator], Points], rounds: int) -> list[Row]:
    ours = partial(seconds_of, rust_program("neighbours"), points=POINTS, found=FOUND, k=K, repeats=5)
    singles = draw(np.random.default_rng(1)).astype(np.float32)
    singles.tofile(POINTS)
    points = singles.astype(np.float64)
    expected = KDTree(points).query(points, K + 1)[0][:, 1:]
    sides = {"ours": ours} | {name: partial(run_peer, name) for name in PEERS}
    checked = set()

    def run(name: str) -> float:
        seconds = sides[name]()
        if name not in checked:
            check(name, points, expected, PEERS[name].queries if name in PEERS else AGENTS)
            checked.add(name)
        return seconds

    costs = take_turns({name: partial(run, name) for name in sides}, rounds)
    return [
        Row(
            work=f"{K} nearest of {AGENTS:,} agents, {title}",
            peer=peer.title,
            unit="build and search",
            ours=costs["ours"],
            theirs=costs[name],
            target=3 if (name, draw) == ("nanoflann", uniform) else 1,
            agreement=f"on both sides, every neighbour's distance is SciPy's to {TOLERANCE:g} of it",
        )
        for name, peer in PEERS.items()
    ]


def measure(options: Options) -> list[Row]:
    crowds = {"uniform": uniform, "clustered": clustered, "a queue at an exit": queue}
    return [row for title, draw in crowds.items() for row in measure_crowd(title, draw, options.rounds)]
