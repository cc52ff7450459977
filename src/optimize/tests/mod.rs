mod added;
mod algorithms;
mod auto;
mod contract;
#[expect(dead_code, reason = "its `main` is the example's")]
#[path = "../../../examples/algorithm.rs"]
mod example;
mod settings;

use super::*;
use crate::Registry;
use crate::error::Result;
use crate::genome::{Genome, Parameter, Score, Shape, Space};
use crate::network::Runner;

fn algorithm(name: &str, settings: &str) -> Algorithm {
    Algorithm::from_table(name, settings.parse().unwrap()).unwrap()
}

/// The names in the registry, with the example's.
fn registered() -> Vec<&'static str> {
    Registry::global().add_algorithm::<example::DifferentialEvolution>().unwrap();
    Registry::global().algorithms()
}

/// Every registered algorithm at its defaults, and with the options that take another path through it.
fn all() -> Vec<Algorithm> {
    let stanley = "population = 30\ninherit = 'either'\noffspring = 'fitness'\nstagnation = 3\nadd_node_rate = 0.2
        champion_species_size = 2\nweight_reset_rate = 0.1\ninterspecies_rate = 0.1\nadd_link_rate = 0.5";
    let options = [
        algorithm("cmaes", "active = true\nrestarts = true"),
        algorithm("cmaes", "diagonal = true\nactive = true\nmin_sigma = 1e-6"),
        algorithm("auto", "noisy = true\nmodelled = 0"),
        algorithm("cmaes-eigen", "active = true"),
        algorithm("esp", "population = 12\nstagnation = 2"),
        algorithm("neat", stanley),
    ];
    registered().into_iter().map(|name| algorithm(name, "")).chain(options).collect()
}

fn all_for(space: &Space) -> Vec<Algorithm> {
    all().into_iter().filter(|algorithm| algorithm.supports(space).is_ok()).collect()
}

fn cube(dimension: usize, min: f64, max: f64, start: f64) -> Space {
    (0..dimension).map(|i| Parameter::new(format!("x{i}"), min, max, start)).fold(Space::new(), Space::parameter)
}

fn sphere(genome: &Genome) -> f64 {
    genome.parameters.iter().map(|x| x * x).sum()
}

/// Two networks and every kind of parameter.
fn hybrid() -> Space {
    Space::new()
        .network(Shape::new("cars", ["a", "b"], ["turn"]).hidden([2]))
        .network(Shape::new("mice", ["a", "b"], ["turn"]).hidden([2]).bias(false).recurrent(true))
        .parameter(Parameter::new("radius", 0.1, 0.5, 0.3))
        .parameter(Parameter::fixed("speed", 1.4))
        .parameter(Parameter::new("horizon", 0.2, 10.0, 5.0).log())
        .parameter(Parameter::new("neighbors", 1.0, 20.0, 10.0).integer())
}

/// A smooth fitness of all that [`hybrid`] holds.
fn hybrid_fitness(genome: &Genome) -> f64 {
    let miss = |network| {
        let mut runner = Runner::new(network);
        (runner.step(&[1.0, 0.0])[0] - 0.9).abs() + (runner.step(&[0.0, 1.0])[0] - 0.2).abs()
    };
    let [radius, _, horizon, neighbors] = genome.parameters[..] else { panic!("not a hybrid genome") };
    f64::from(genome.networks.iter().map(miss).sum::<f32>())
        + (radius - 0.2).abs()
        + libm::log(horizon).abs() / 4.0
        + (neighbors - 4.0).abs() / 20.0
}

/// Runs this many generations, and returns what was asked in them.
fn advance(search: &mut Search, generations: usize, fitness: impl Fn(&Genome) -> f64) -> Vec<Genome> {
    let mut asked = Vec::new();
    for _ in 0..generations {
        let genomes = search.ask();
        assert!(!genomes.is_empty());
        search.tell(&genomes.iter().map(|genome| fitness(genome).into()).collect::<Vec<_>>()).unwrap();
        asked.extend(genomes);
    }
    asked
}
