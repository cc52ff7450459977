//! Algorithms through the public API: a user's own, and NSGA-II on a simulation.

#[expect(dead_code, reason = "its `main` is the example's")]
#[path = "../../examples/algorithm.rs"]
mod example;

use evocrowd::{Algorithm, Experiment, Genome, Registry, Score, Search, Simulation, Stop, minimize};

use crate::support::Sandbox;

#[test]
fn a_folder_of_an_added_algorithm_opens_in_a_program_that_lacks_it() {
    Registry::global().add_algorithm::<example::DifferentialEvolution>().unwrap();
    let sandbox = Sandbox::new();
    let file = "scenarios = ['car-bridge']\nalgorithms = ['de', 'bold']\nruns = 1\nevaluations = 12
        algorithm.de.population = 5\nalgorithm.bold = { base = 'de', scale = 0.9 }\nscenario.car-bridge.duration = 2";
    sandbox.write("x.toml", file);
    assert!(Experiment::open(sandbox.path("x.toml")).unwrap().run(sandbox.path("out")).unwrap().is_complete());
    let runs = sandbox.read("out/runs.csv");

    let status = sandbox.json(&["status", "out"]);
    assert_eq!((status["done"].as_u64(), status["cells"][0]["algorithm"].as_str()), (Some(2), Some("de")));
    let page = sandbox.read(sandbox.json(&["report", "out"])["report"].as_str().unwrap());
    assert!(page.contains(">de<") && page.contains(">bold<"));
    sandbox.refused(&["run", "out/experiment.toml"], &["unknown algorithm `de`", "program that registers it"]);
    sandbox.write("bare.toml", "scenarios = ['car-bridge']\nalgorithms = ['de']");
    sandbox.refused(&["run", "bare.toml", "--out", "out"], &["unknown algorithm `de`", "program that registers it"]);
    assert_eq!(sandbox.read("out/runs.csv"), runs);
}

fn bridge() -> Simulation {
    Simulation::builder("car-bridge").set("duration=2").set("objectives.turning=1").build().unwrap()
}

fn nsga2() -> Algorithm {
    Algorithm::new("nsga2").unwrap().set("population", 8).unwrap()
}

#[test]
fn nsga2_minimises_the_plain_fitness_of_a_simulation() {
    let bridge = bridge();
    let fitness = |genome: &Genome| bridge.fitness(genome, bridge.seed()).unwrap();
    let best = |evaluations| minimize(&nsga2(), bridge.space(), 1, Stop::after(evaluations), fitness).unwrap();
    assert!(best(80).score.fitness < best(8).score.fitness);
}

#[test]
fn nsga2_finds_a_front_from_the_scores_of_a_simulation() {
    let bridge = bridge();
    let score = |genome: &Genome| bridge.score(genome, bridge.seed()).unwrap();
    let mut search = Search::new(&nsga2(), bridge.space(), 1).unwrap();
    for _ in 0..4 {
        let scores: Vec<Score> = search.ask().iter().map(score).collect();
        search.tell(&scores).unwrap();
    }
    assert!(search.front().len() > 1);
    for (genome, told) in search.front() {
        assert_eq!(told.fitness, bridge.fitness(&genome, bridge.seed()).unwrap());
        assert_eq!(told.objectives.len(), bridge.space().objectives.len());
        assert!((told.objectives.iter().sum::<f64>() - told.fitness).abs() < 1e-9);
    }
}
