import math
import os
import signal
import sys
import time
import traceback
from pathlib import Path

import numpy as np
import pytest

import evocrowd as ec

pytest.importorskip("pandas")


class Climber:
    """Keeps the best of six random steps."""

    def __init__(self, encoding, seed, step):
        self.rng, self.center, self.step = np.random.default_rng(seed), encoding.origin, step

    def ask(self):
        self.rows = self.center + self.step * self.rng.standard_normal((6, len(self.center)))
        return self.rows

    def tell(self, values):
        self.center = self.rows[values.argmin()]


def numbers(results):
    return results.runs.drop(columns="seconds")


def failing_at(call, function):
    """`function`, but its call with this number raises."""
    calls = iter(range(1, 10**9))

    def fragile(*arguments):
        if next(calls) == call:
            raise LookupError("no such thing")
        return function(*arguments)

    return fragile


def bowl(parameters, seed):
    return {"height": (parameters["x"] - 0.3) ** 2 + seed % 7 / 1000}


BOWL = {"command": ["function:bowl"], "parameters": {"x": {"min": 0, "max": 1}}, "algorithms": ["cmaes"]}
BUDGET = {"runs": 2, "evaluations": 100}


def test_a_python_optimizer_runs_beside_ours_and_resumes_to_the_same_bits(small, command):
    ec.register_algorithm("climber", Climber, settings={"step": 0.3})
    assert {"name": "climber", "description": Climber.__doc__} in ec.names("algorithms")["algorithms"]
    study = small | {"algorithms": ["climber", "bold", "cmaes"], "algorithm": {"bold": {"base": "climber", "step": 1}}}
    whole = ec.run(study, out="whole", threads=1)
    ec.run(study, out="parts", set={"evaluations": 27})
    assert numbers(ec.run(study, out="parts")).equals(numbers(whole))
    assert whole.runs.fitness.nunique() == 6 and len(whole.comparisons) == 3
    assert command("status", "whole")["done"] == 6
    with pytest.raises(ValueError, match="did you mean `step`"):
        ec.check(study, set={"algorithm.climber.stepp": 1})
    best = ec.minimize(lambda p: abs(p["x"] - 7), {"x": (0, 10)}, algorithm="climber", settings={"step": 0.05})
    assert best.fitness < 0.01


def test_an_optimizer_that_ignores_its_seed_is_not_resumed(small):
    ec.register_algorithm("unseeded", lambda encoding, _: Climber(encoding, None, 0.3))
    study = small | {"algorithms": ["unseeded"]}
    ec.run(study, out="out", set={"evaluations": 27})
    with pytest.raises(ValueError, match="cannot be resumed"):
        ec.run(study, out="out")


@pytest.mark.parametrize(
    ("rows", "fault"), [([[0.5, 0.5]], "rows of 1 genes"), ([[math.nan]], "NaN"), ([0.5], "2-D"), (None, "real")]
)
def test_a_bad_generation_is_refused(rows, fault):
    ec.register_algorithm("bad", type("Bad", (Climber,), {"ask": lambda _: rows}), settings={"step": 1})
    with pytest.raises(ValueError, match=fault):
        ec.Search("bad", {"x": (0, 1)})


def test_names_that_are_built_in_are_refused():
    with pytest.raises(ValueError, match="registered already"):
        ec.register_algorithm("cmaes", Climber)
    for name in ("outlier_rate", "collisions", "two words"):
        with pytest.raises(ValueError, match=name):
            ec.register_objective(name, lambda *_: 0)


def test_a_function_of_the_tracks_is_an_objective(recording):
    def spread(tracks, reference):
        return abs(tracks.to_array()[:, 3].std() - reference[0].to_array()[:, 3].std())

    ec.register_objective("spread", lambda *_: 5)
    ec.register_objective("spread", spread)
    scenario = {"base": "corridor", "duration": 3, "reference": recording, "objectives": {"spread": 2}}
    played = ec.Simulation(scenario, controller="orca").run()
    assert played.objectives["spread"] == spread(played.tracks, [recording]) > 0
    changes = {"runs": 1, "evaluations": 8, "algorithms": ["random"], "controllers": ["orca"], "sensitivity": False}
    results = ec.run(scenario, out="out", set=changes)
    champion = ec.Simulation(results.folder / results.runs.best_file[0]).run()
    assert results.runs.spread[0] == spread(champion.tracks, [recording])


def test_a_python_simulator_is_calibrated_against_a_recording(recording, walkers):
    def simulate(parameters, seed):
        tracks = walkers(parameters["speed"], seed)
        # A function may call the package, whichever thread it is on.
        return tracks, {"none": 0 * ec.measure(tracks, line=[(-4, 0), (-4, 3)]).flow}

    ec.register_simulator("walkers", simulate)
    scenario = {
        "command": ["function:walkers"],
        "parameters": {"speed": {"min": 0.8, "max": 2.5}},
        "reference": recording,
        "measure": {"middle": {"area": {"x": [-1, 1], "y": [0, 3]}}},
    }
    results = ec.run(scenario, out="out", set={"runs": 1, "evaluations": 40, "algorithms": ["cmaes"]})
    assert results.runs["parameter.speed"][0] == pytest.approx(1.3, rel=0.06)
    assert "data-shows" in results._repr_html_()

    assert "<iframe" in ec.sensitivity(results, evaluations=128)._repr_html_()
    assert Path(ec.posterior(results, evaluations=200).file).is_file()
    speed = next(
        row for row in ec.predict(results, scenario, evaluations=20)["measures"] if row["name"] == "middle.speed"
    )
    assert speed["predicted"]["value"] == pytest.approx(1.3, rel=0.1)


@pytest.mark.parametrize("call", [1, 3, 8, 60, 108, 115, 230])
def test_an_exception_stops_a_run_and_leaves_no_trace_in_its_results(call):
    ec.register_simulator("bowl", failing_at(call, bowl))
    with pytest.raises(LookupError, match="no such thing") as raised:
        ec.run(BOWL, out="cut", set=BUDGET, threads=1)
    assert traceback.extract_tb(raised.tb)[-1].name == "fragile"
    ec.register_simulator("bowl", bowl)
    resumed, whole = (ec.run(BOWL, out=out, set=BUDGET) for out in ("cut", "whole"))
    assert numbers(resumed).equals(numbers(whole))
    assert resumed.summary.drop(columns="mean_seconds").equals(whole.summary.drop(columns="mean_seconds"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_after_ctrl_c_a_run_goes_on_to_the_same_bits_without_starting_again():
    calls = []

    def counted(parameters, seed):
        calls.append(parameters)
        if len(calls) == 50:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(pause if len(calls) >= 50 else 0)
        return bowl(parameters, seed)

    ec.register_simulator("bowl", counted)
    pause = 0.3
    with pytest.raises(KeyboardInterrupt):
        ec.run(BOWL, out="cut", set=BUDGET)
    pause, before = 0, len(calls)
    resumed = ec.run(BOWL, out="cut", set=BUDGET)
    after = len(calls) - before
    assert numbers(resumed).equals(numbers(ec.run(BOWL, out="whole", set=BUDGET)))
    assert after <= len(calls) - before - after - 40


def test_an_exception_in_an_optimizer_or_an_objective_comes_back(small):
    fragile = type("Fragile", (Climber,), {"tell": failing_at(3, Climber.tell)})
    ec.register_algorithm("fragile", fragile, settings={"step": 1})
    with pytest.raises(LookupError):
        ec.run(small | {"algorithms": ["fragile"]}, out="out")
    ec.register_objective("fragile", failing_at(4, lambda *_: 0))
    changes = {"duration": 3, "reference.simulate": "orca", "objectives.fragile": 1}
    simulation = ec.Simulation("corridor", controller="orca", set=changes)
    with pytest.raises(LookupError):
        simulation.fitness([simulation.start] * 9)


def test_nan_fails_a_candidate_and_all_failing_fails_the_run():
    ec.register_simulator("bowl", lambda p, seed: {"height": math.nan} if p["x"] > 0.6 else bowl(p, seed))
    runs = ec.run(BOWL, out="some", set=BUDGET | {"algorithms": ["random"]}).runs
    assert (runs.failed_evaluations > 0).all() and (runs.fitness < 0.01).all()
    ec.register_simulator("bowl", lambda *_: {"height": math.nan})
    with pytest.raises(RuntimeError, match="height"):
        ec.run(BOWL, out="all", set=BUDGET)


def test_a_simulator_that_is_missing_or_answers_wrongly_is_named():
    with pytest.raises(ValueError, match="register_simulator"):
        ec.Simulation(BOWL | {"command": ["function:absent"]})
    ec.register_simulator("bowl", lambda *_: 3.0)
    with pytest.raises(ValueError, match="`bowl` returned a float"):
        ec.Simulation(BOWL)
