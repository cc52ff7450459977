import pickle

import numpy as np
import pytest

import evocrowd as ec

checks = pytest.importorskip("pettingzoo.test")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("scenario", [row["name"] for row in ec.names("scenarios")["scenarios"]])
def test_every_scenario_passes_the_test_of_pettingzoo(scenario):
    environment = ec.parallel_env(scenario)
    checks.parallel_api_test(environment, num_cycles=10_000)
    assert environment.simulated is not None and not environment.agents


def test_people_who_enter_later_observe_zeros_until_then(recording):
    environment = ec.parallel_env({"replay": recording})
    observations, infos = environment.reset()
    last = environment.agents[-1]
    assert not infos[last]["present"] and not observations[last].any()
    assert all(environment.observation_space(agent).contains(seen) for agent, seen in observations.items())
    checks.parallel_api_test(environment, num_cycles=10_000)


def test_a_seed_repeats_its_episode_and_no_seed_gives_a_new_one():
    checks.parallel_seed_test(lambda: ec.parallel_env("corridor"), num_cycles=20)
    environment = ec.parallel_env("corridor")
    starts = []
    for seed in (5, None, 5, None):
        environment.reset(seed=seed)
        starts.append(environment.episode.positions.tobytes())
    assert starts[0] == starts[2] != starts[1] == starts[3]


def test_a_copy_for_another_process_plays_the_same_scenario():
    environment = ec.parallel_env("car-bridge", set={"group.cars.count": 3})
    copy = pickle.loads(pickle.dumps(environment))
    assert copy.possible_agents == ["cars_0", "cars_1", "cars_2"]
    assert np.array_equal(copy.reset(seed=2)[0]["cars_1"], environment.reset(seed=2)[0]["cars_1"])


def test_the_return_is_minus_the_fitness_of_the_network_that_acts_so():
    environment, simulation = ec.parallel_env("car-bridge"), ec.Simulation("car-bridge")
    # A large bias saturates the last output, the throttle.
    genome = simulation.start
    genome[-1] = 100
    environment.reset(seed=4)
    total = 0
    while environment.agents:
        total += environment.step(dict.fromkeys(environment.agents, (0.5, 1)))[1]["cars_0"]
    assert total == -simulation.run(genome, seed=4).fitness != -simulation.run(seed=4).fitness


def test_bad_actions_are_refused():
    environment = ec.parallel_env("car-bridge")
    with pytest.raises(ValueError, match="reset"):
        environment.step({})
    environment.reset()
    for action, fault in [((0.5, np.nan), "NaN"), ((0.5, 2), "from 0 to 1"), ((0.5,), "2 columns"), (0.5, "2-D")]:
        with pytest.raises(ValueError, match=fault):
            environment.step(dict.fromkeys(environment.agents, action))
    with pytest.raises(ValueError, match="has no action"):
        environment.step({})
    with pytest.raises(ValueError, match="no agent 'bus'"):
        environment.step({"bus": (0, 0)})
    assert environment.episode.time == 0
