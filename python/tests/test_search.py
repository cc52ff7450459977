import math
import traceback

import numpy as np
import pytest

import evocrowd as ec

RANGES = {"a": (0.1, 0.5), "b": (1, 9)}


def bowl(values):
    return (values["a"] - 0.3) ** 2 + (values["b"] - 4) ** 2 / 100


@pytest.mark.parametrize("algorithm", ["cmaes", "cne", "auto"])
def test_a_function_is_minimised(algorithm):
    best = ec.minimize(bowl, RANGES, algorithm=algorithm, evaluations=400, seed=1)
    assert best.parameters == pytest.approx({"a": 0.3, "b": 4}, rel=0.05)
    assert (best.fitness, best.evaluations, best.failures) == (bowl(best.parameters), 400, 0)


def test_a_loop_of_ones_own_tries_the_same_values():
    tried, asked = [], []
    ec.minimize(lambda values: tried.append([*values.values()]) or bowl(values), RANGES, evaluations=50, seed=2)
    search = ec.Search("cmaes", RANGES, seed=2)
    while len(asked) < 50:
        rows = search.ask()
        search.tell([bowl(dict(zip(search.names, row, strict=True))) for row in rows])
        asked += rows.tolist()
    assert asked[:50] == tried
    with pytest.raises(ValueError, match="one score for each"):
        search.tell([1])


def test_whole_fixed_and_logarithmic_parameters_and_a_target():
    parameters = {"n": {"min": 1, "max": 9, "integer": True}, "k": 3, "r": {"min": 1e-4, "max": 1, "log": True}}
    best = ec.minimize(lambda p: abs(len(range(p["n"])) - 7) + p["r"], parameters, target=0.001)
    assert (best.parameters["n"], best.parameters["k"]) == (7, 3)
    assert best.fitness <= 0.001 and best.evaluations < 1000


def test_nan_ranks_last_and_is_counted():
    best = ec.minimize(lambda values: math.nan if values["a"] > 0.31 else bowl(values), RANGES, evaluations=300)
    assert best.failures > 0 and best.fitness < 1e-3
    with pytest.raises(RuntimeError, match="all 20 evaluations"):
        ec.minimize(lambda _: math.nan, RANGES, evaluations=20)


def test_an_exception_ends_the_search_and_keeps_its_traceback():
    calls = []

    def faulty(values):
        calls.append(values)
        return 1 / (3 - len(calls))

    with pytest.raises(ZeroDivisionError) as raised:
        ec.minimize(faulty, RANGES)
    assert len(calls) == 3
    assert traceback.extract_tb(raised.tb)[-1].name == "faulty"


def test_an_exception_that_the_function_catches_does_not_end_the_search():
    ec.register_simulator("refusing", lambda parameters, _: {"y": math.sqrt(parameters["x"])})
    simulation = ec.Simulation({"command": ["function:refusing"], "parameters": {"x": {"min": -1, "max": 2}}})

    def guarded(values):
        try:
            return simulation.fitness([[values["x"]]])[0]
        except ValueError:
            return math.inf

    best = ec.minimize(guarded, {"x": (-1, 2)}, evaluations=60)
    assert best.evaluations == 60 and best.failures > 0


@pytest.mark.parametrize(
    ("function", "parameters", "options", "fault"),
    [
        (bowl, {"a": (2, 1)}, {}, "above max"),
        (bowl, {"a": (1, 2, 3)}, {}, "two numbers"),
        (bowl, {"a": (0, np.inf)}, {}, "finite"),
        (bowl, {"a": 1}, {}, "nothing to search"),
        (bowl, [(0, 1)], {}, "must be a dict"),
        (bowl, RANGES, {"algorithm": "cmeas"}, "did you mean `cmaes`"),
        (bowl, RANGES, {"settings": {"sigam": 1}}, "did you mean `sigma`"),
        (bowl, RANGES, {"evaluations": 0}, "at least one"),
        (bowl, RANGES, {"seed": -1}, "seed"),
        (lambda _: None, RANGES, {}, "one real number"),
        (lambda _: np.ones(2), RANGES, {}, "one real number"),
    ],
)
def test_bad_input_is_refused(function, parameters, options, fault):
    with pytest.raises(ValueError, match=fault):
        ec.minimize(function, parameters, **options)
