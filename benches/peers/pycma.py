"""pycma, started as `examples/functions.rs` starts ours: at 0, with step size 0.5 and the default population."""

import math
from collections.abc import Callable

import cma
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Function = Callable[[Points], Points]

SIGMA = 0.5


def strategy(dimension: int, seed: int, active: bool) -> cma.CMAEvolutionStrategy:
    options = {"seed": seed + 1, "CMA_active": active, "verbose": -9}
    return cma.CMAEvolutionStrategy(np.zeros(dimension), SIGMA, options)


def evaluations_to(target: float, function: Function, search: cma.CMAEvolutionStrategy, most: int) -> float:
    """It evaluates whole generations, but is counted only up to the first point that reaches the target, as we are."""
    while search.countevals < most:
        points = search.ask()
        values = function(np.array(points))
        if values.min() <= target:
            return float(search.countevals + np.argmax(values <= target) + 1)
        if np.ptp(values) < 1e-13:
            break  # It has converged on a local minimum.
        search.tell(points, values.tolist())
    return math.inf


def sphere(dimension: int, seed: int, evaluations: int) -> float:
    """The least squared distance from (1, ..., 1) that it finds."""
    search = strategy(dimension, seed, active=False)
    while search.countevals < evaluations:
        points = search.ask()
        search.tell(points, np.square(np.array(points) - 1).sum(axis=1).tolist())
    return float(search.best.f)
