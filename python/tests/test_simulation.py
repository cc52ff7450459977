import json
import multiprocessing
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import evocrowd as ec


@pytest.fixture(scope="module")
def bridge():
    return ec.Simulation("car-bridge")


def test_an_episode_is_that_of_the_command(command):
    played = ec.Simulation("car-bridge", controller="orca", set={"group.cars.count": np.int64(5)}).run(seed=3)
    flags = ["--controller", "orca", "--set", "group.cars.count=5", "--seed", 3, "--out", "theirs.csv"]
    assert dict(played) == command("simulate", "car-bridge", *flags)
    played.write("ours.csv")
    assert Path("ours.csv").read_bytes() == Path("theirs.csv").read_bytes()
    assert len(played.tracks) == 5
    assert "data-shows" in played._repr_html_()


@pytest.mark.parametrize("controller", ["network", "orca", "hybrid"])
def test_a_batch_has_the_fitness_that_the_command_gives_each_genome(controller, command):
    simulation = ec.Simulation("car-bridge", controller=controller)
    low, high = (np.nan_to_num(bound, neginf=-1, posinf=1) for bound in simulation.bounds)
    genomes = np.random.default_rng(1).uniform(low, high, (3, simulation.dimension))
    for column, parameter in enumerate(simulation.parameters.values(), -len(simulation.parameters)):
        genomes[:, column] = genomes[:, column].round() if parameter["integer"] else genomes[:, column]
    for genome, fitness in zip(genomes, simulation.fitness(np.asfortranarray(genomes)), strict=True):
        Path("genome.json").write_text(json.dumps(genome.tolist()))
        theirs = command("simulate", "car-bridge", "--controller", controller, "--weights", "genome.json")
        assert fitness == theirs["fitness"] == simulation.run(genome).fitness
    simulation.save_champion(genomes[-1], "best.json")
    assert ec.Simulation("best.json").run().fitness == fitness
    assert simulation.run(simulation.start).fitness == simulation.run().fitness


def test_a_dict_is_the_scenario_of_its_file():
    ec.new_scenario("hall", "corridor")
    keys = tomllib.loads(Path("hall.toml").read_text())
    changes = {"duration": 3}
    assert ec.Simulation(keys, set=changes).run().objectives == ec.Simulation("hall.toml", set=changes).run().objectives
    with pytest.raises(ValueError, match="did you mean `duration`"):
        ec.Simulation({"base": "corridor", "duraton": 3})
    with pytest.raises(ValueError, match="nan is not allowed"):
        ec.Simulation({"base": "corridor", "duration": np.nan})


def test_bad_genomes_and_seeds_are_refused(bridge):
    good = np.zeros((2, bridge.dimension))
    with_nan = good.copy()
    with_nan[1, 5] = np.nan
    faults = [(good[0], "2-D"), (good[:, 1:], "numbers are needed"), (with_nan, "row 1"), (good.astype(str), "real")]
    for genomes, fault in faults:
        with pytest.raises(ValueError, match=fault):
            bridge.fitness(genomes)
    for seed in (-1, 1.5, 2**64):
        with pytest.raises(ValueError, match="a seed"):
            bridge.run(seed=seed)
    assert bridge.fitness(good[:0]).shape == (0,)
    assert np.array_equal(bridge.fitness(good.astype(np.float32)), bridge.fitness(good.astype(int)))


def test_an_episode_is_stepped_and_steered():
    simulation = ec.Simulation("corridor", controller="orca", set={"duration": 2})
    assert simulation.episode(seed=2).finish().fitness == simulation.run(seed=2).fitness
    episode = simulation.episode(seed=2)
    before = episode.positions
    while not episode.is_over:
        episode.set_preferred_velocities([0], [[0, 0]])
        episode.step()
    moved = np.linalg.norm(episode.positions - before, axis=1)
    assert moved[0] < np.nanmedian(moved) / 2
    episode.finish()
    with pytest.raises(ValueError, match="finished"):
        episode.step()


def start_fitness(name):
    simulation = ec.Simulation(name)
    return simulation.fitness([simulation.start])[0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_has_threads_of_its_own():
    here = start_fitness("car-bridge")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(start_fitness, ["car-bridge"]).get(timeout=120) == here
