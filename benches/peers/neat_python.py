"""neat-python on the tasks of `examples/tasks/`, which it calls as compiled code. Only its own work is in Python."""

import configparser
import ctypes
import math
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

import neat

MAX_EVALUATIONS = 200_000
#: The original settings, as far as the library has them.
SETTINGS: dict[str, dict[str, object]] = {
    "NEAT": {
        "pop_size": 150,
        "fitness_criterion": "max",
        "fitness_threshold": math.inf,
        "no_fitness_termination": False,
        "reset_on_extinction": False,
    },
    "DefaultSpeciesSet": {"compatibility_threshold": 3},
    "DefaultStagnation": {"species_fitness_func": "max", "max_stagnation": 15, "species_elitism": 1},
    "DefaultReproduction": {"elitism": 1, "survival_threshold": 0.2, "min_species_size": 1},
}
GENOME: dict[str, object] = {
    "num_outputs": 1,
    "num_hidden": 0,
    "feed_forward": True,
    "initial_connection": "full_direct",
    "compatibility_disjoint_coefficient": 1,
    "compatibility_weight_coefficient": 0.4,
    "node_delete_prob": 0,
    "conn_delete_prob": 0,
    "single_structural_mutation": False,
    "structural_mutation_surer": "default",
    "enabled_default": True,
    "enabled_mutate_rate": 0,
    "enabled_rate_to_true_add": 0,
    "enabled_rate_to_false_add": 0,
}
NUMBER_KEYS = ("init_mean", "init_stdev", "mutate_rate", "mutate_power", "replace_rate", "min_value", "max_value")
EVOLVING, CONSTANT = (0, 1, 0.72, 1, 0.08, -1e3, 1e3), (1, 0, 0, 0, 0, -1e3, 1e3)
NUMBERS = {"weight": EVOLVING, "bias": EVOLVING, "response": CONSTANT, "time_constant": CONSTANT}


def steep_sigmoid(total: float) -> float:
    return 0.5 + 0.5 * math.tanh(2.45 * total)


def configure(inputs: int, growth: tuple[float, float]) -> neat.Config:
    genome = GENOME | {"num_inputs": inputs, "node_add_prob": growth[0], "conn_add_prob": growth[1]}
    for gene, values in NUMBERS.items():
        genome |= {f"{gene}_{key}": value for key, value in zip((*NUMBER_KEYS, "init_type"), (*values, "gaussian"))}
    for gene, choice in (("activation", "steep"), ("aggregation", "sum")):
        genome |= {f"{gene}_default": choice, f"{gene}_options": choice, f"{gene}_mutate_rate": 0}
    parser = configparser.ConfigParser()
    parser.read_dict(SETTINGS | {"DefaultGenome": genome})
    with tempfile.NamedTemporaryFile("w") as file:
        parser.write(file)
        file.flush()
        kinds = (neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
        config = neat.Config(*kinds, file.name)
    config.genome_config.add_activation("steep", steep_sigmoid)
    return config


class Ended(Exception):
    """Ends a run within a generation, as the other sides do."""


class Player:
    def __init__(self, library: Path, name: str, inputs: int, solved: float, growth: tuple[float, float]) -> None:
        """`growth` holds the chances that a child gains a node, and a link."""
        self.config, self.solved = configure(inputs, growth), solved
        self.network: neat.nn.FeedForwardNetwork
        signature = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_double] * inputs)
        self.controller = signature(lambda *senses: self.network.activate(senses)[0])
        self.play = ctypes.PyDLL(str(library))[f"{name}_fitness"]
        self.play.restype = ctypes.c_double

    def fitness(self, genome: neat.DefaultGenome) -> float:
        self.network = neat.nn.FeedForwardNetwork.create(genome, self.config)
        return float(self.play(self.controller))

    def score(self, weights: Sequence[float]) -> float:
        """The fitness of one node, given a weight for each input and then the bias."""
        genome = next(iter(neat.Population(self.config).population.values()))
        for index, weight in enumerate(weights[:-1]):
            genome.connections[-1 - index, 0].weight = weight
        genome.nodes[0].bias = weights[-1]
        return self.fitness(genome)

    def search(self, seed: int, patience: int) -> tuple[bool, int]:
        """Whether it solved the task, and its evaluations.

        It starts again after `patience` generations, since a run that stalls grows its networks for minutes.
        """
        evaluations = 0

        def evaluate(genomes: list[tuple[int, neat.DefaultGenome]], _: neat.Config) -> None:
            nonlocal evaluations
            for _key, genome in genomes:
                if genome.fitness is None:
                    fitness = self.fitness(genome)
                    evaluations += 1
                    if fitness <= self.solved or evaluations == MAX_EVALUATIONS:
                        raise Ended(fitness <= self.solved)
                    genome.fitness = -fitness

        random.seed(seed)
        try:
            while True:
                # The library numbers new nodes in its settings, which would carry one run's count into the next.
                self.config.genome_config.node_indexer = None
                neat.Population(self.config).run(evaluate, patience)
        except Ended as ended:
            return ended.args[0], evaluations
