"""The detectors' kernels beside scikit-learn and moocore, with the default settings.

The segments are synthetic: six skewed, correlated metrics from three kinds of motion, scaled as the detector does.
"""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version

import moocore
import numpy as np
from harness import Options, Row, Side, cpu_seconds, require, take_turns
from kernel_programs import FOLDER, rust_program, seconds_of
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import OneClassSVM
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]

METRICS, K, NU = 6, 10, 0.05
#: A short recording and a long one, with how often a timing repeats the work.
SIZES = {1000: 10, 10_000: 1}
#: The pairs of so many segments just fit the default `max_dyads` of 30,000.
PDA_SEGMENTS = 245
SCIKIT_LEARN = f"scikit-learn {version('scikit-learn')}"


def segments(count: int, seed: int) -> Array:
    shape = np.random.default_rng(0)
    centres, mixing = shape.normal(size=(3, METRICS)), shape.normal(size=(METRICS, METRICS)) / METRICS**0.5
    rng = np.random.default_rng(seed)
    values = np.exp(0.4 * (centres[rng.integers(3, size=count)] + rng.normal(size=(count, METRICS)) @ mixing))
    low, middle, high = np.percentile(values, [25, 50, 75], axis=0)
    return np.asarray((values - middle) / (high - low))


def our_side(job: str, inputs: Mapping[str, Array], **settings: float) -> Side:
    for name, values in inputs.items():
        values.tofile(FOLDER / name)
    files = {name: FOLDER / name for name in [*inputs, "answers"]}
    return partial(seconds_of, rust_program("detector"), job=job, **files, **settings)


def compare(
    ours: Side, ways: Mapping[str, Callable[[], Array]], repeats: int, tolerance: float, rounds: int
) -> tuple[list[float], list[float], str, float]:
    """Our costs, and those of the peer's fastest way, with its name and the largest difference of the answers."""

    def cost(way: str) -> float:
        return cpu_seconds(lambda: [ways[way]() for _ in range(repeats)]) / repeats

    ours()
    answers = np.fromfile(FOLDER / "answers")
    gap = float(np.max([np.abs(way() - answers) for way in ways.values()]))
    require(gap <= tolerance, f"answers differ by {gap:g}")
    fastest = min(ways, key=cost)
    costs = take_turns({"ours": ours, "theirs": partial(cost, fastest)}, rounds)
    return costs["ours"], costs["theirs"], fastest, gap


def klpe(count: int, repeats: int, rounds: int) -> Row:
    """Builds the tree, and scores the reference's own segments and as many others."""
    reference, queries = segments(count, 1), segments(count, 2)

    def scores(algorithm: str, leaf_size: int = 30) -> Array:
        search = NearestNeighbors(algorithm=algorithm, leaf_size=leaf_size).fit(reference)
        return np.concatenate([search.kneighbors(reference, K + 1)[0][:, -1], search.kneighbors(queries, K)[0][:, -1]])

    ways = {f"k-d tree with leaves of {leaf}": partial(scores, "kd_tree", leaf) for leaf in (15, 30, 60)}
    ways |= {"brute force": partial(scores, "brute")}
    side = our_side("klpe", {"reference": reference, "queries": queries}, dims=METRICS, k=K, repeats=3 * repeats)
    ours, theirs, way, gap = compare(side, ways, repeats, 1e-9, rounds)
    agreement = f"every distance within {gap:.0e}"
    return Row(f"k-LPE, {count:,} segments", f"{SCIKIT_LEARN}, {way}", "fit and scoring", ours, theirs, 3, agreement)


def svm(count: int, repeats: int, rounds: int) -> Row:
    """Trains, and scores as many other segments. Both sides stop at a violation of 0.001."""
    reference, queries, gamma = segments(count, 1), segments(count, 2), 1 / METRICS

    def decisions(shrinking: bool) -> Array:
        machine = OneClassSVM(nu=NU, gamma=gamma, shrinking=shrinking, cache_size=1000).fit(reference)
        return np.asarray(machine.decision_function(queries))

    ways = {"with shrinking": partial(decisions, True), "without shrinking": partial(decisions, False)}
    inputs = {"reference": reference, "queries": queries}
    side = our_side("svm", inputs, dims=METRICS, nu=NU, gamma=gamma, repeats=3 * repeats)
    ours, theirs, way, gap = compare(side, ways, repeats, 5e-3, rounds)
    work, agreement = f"one-class SVM, {count:,} segments", f"every decision value within {gap:.0e}"
    return Row(work, f"{SCIKIT_LEARN}, {way}", "fit and scoring", ours, theirs, 1, agreement)


def pareto(dims: int, repeats: int, rounds: int) -> Row:
    """Ranks all dyads. Our time includes the tree that later gives the depth of new ones."""
    points = segments(PDA_SEGMENTS, 1)[:, :dims]
    first, second = np.triu_indices(len(points), 1)
    dyads = np.abs(points[first] - points[second]).astype(np.float32).astype(np.float64)
    side = our_side("pareto", {"dyads": dyads}, dims=dims, repeats=max(repeats, 3))
    ours, theirs, _, _ = compare(side, {"": lambda: moocore.pareto_rank(dyads) + 1}, repeats, 0, rounds)
    work = f"Pareto ranking, {len(dyads):,} dyads of {dims} metrics"
    return Row(work, f"moocore {version('moocore')}", "per ranking", ours, theirs, 1, "every rank is equal")


def measure(options: Options) -> list[Row]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        rows = [method(count, repeats, options.rounds) for method in (klpe, svm) for count, repeats in SIZES.items()]
        return [*rows, pareto(2, 20, options.rounds), pareto(METRICS, 1, options.rounds)]
