//! The numbers of every scenario, controller and algorithm, bit for bit.
//!
//! A change that moves one of them raises `NUMERICS`, and rewrites `tests/fixtures/pinned` with `EVOCROWD_PIN=1`.

use evocrowd::{Experiment, Simulation};
use sha2::{Digest, Sha256};

use crate::results::{number, rows};
use crate::support::{Sandbox, repository};

const SCENARIOS: [&str; 13] = [
    "car-bridge",
    "car-race",
    "car-crash",
    "robot-battle",
    "mouse-escape",
    "ship-turnback",
    "ship-obstacle",
    "ship-field",
    "escape",
    "bystander",
    "corridor",
    "plaza",
    "bottleneck",
];
const FILES: [&str; 4] = ["corner.toml", "door-in-wall.toml", "exits.toml", "rooms.toml"];
const CONTROLLERS: [&str; 5] = ["network", "orca", "self-conscious", "social-force", "hybrid"];

fn hash(numbers: impl Iterator<Item = f64>) -> String {
    let bytes: Vec<u8> = numbers.flat_map(f64::to_le_bytes).collect();
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_pinned(name: &str, lines: &[String]) {
    let path = repository(&format!("tests/fixtures/pinned/{name}.txt"));
    if std::env::var_os("EVOCROWD_PIN").is_some() {
        std::fs::write(&path, lines.join("\n") + "\n").unwrap();
        panic!("{path} is written anew; test again without EVOCROWD_PIN");
    }
    let pinned = std::fs::read_to_string(&path).unwrap();
    let moved: Vec<_> = lines.iter().zip(pinned.lines()).filter(|(found, pinned)| found != pinned).collect();
    assert!(moved.is_empty() && lines.len() == pinned.lines().count(), "found, and pinned: {moved:#?}");
}

/// The fitness, and a hash of the objectives and tracks, with every weight and free parameter off its default.
fn episode(target: &str, controller: &str) -> String {
    let simulation = Simulation::builder(target).controller(controller).build().unwrap();
    let free: Vec<_> = simulation.space().parameters.iter().filter(|parameter| parameter.min < parameter.max).collect();
    let weights = (0..simulation.space().dimension() - free.len()).map(|index| (index * 37 % 101) as f64 / 101.0 - 0.5);
    let parameters = free.iter().map(|parameter| {
        let value = 0.8 * parameter.start + 0.2 * parameter.min.midpoint(parameter.max);
        if parameter.integer { value.round() } else { value }
    });
    let genome = simulation.space().genome_from_weights(&Vec::from_iter(weights.chain(parameters))).unwrap();
    let played = simulation.run_genome(&genome, 7).unwrap();
    let tracks = played.tracks().flat_map(|tracks| &tracks.tracks);
    let samples = tracks.flat_map(|track| track.times.iter().chain(track.positions.as_flattened())).copied();
    format!("{} {}", played.fitness(), hash(played.objectives().map(|(_, value)| value).chain(samples)))
}

#[test]
fn every_scenario_plays_as_pinned_with_every_controller() {
    let files = FILES.map(|name| (name, repository(&format!("tests/faults/{name}"))));
    let targets = SCENARIOS.map(|name| (name, name.to_owned())).into_iter().chain(files);
    let line =
        |(name, target): (&str, String)| CONTROLLERS.map(|kind| format!("{name} {kind} {}", episode(&target, kind)));
    is_pinned("episodes", &Vec::from_iter(targets.flat_map(line)));
}

#[test]
fn the_published_models_play_as_pinned() {
    let files = FILES.map(|name| (name, repository(&format!("tests/faults/{name}"))));
    let targets = ["car-bridge", "corridor", "bottleneck"].map(|name| (name, name.to_owned())).into_iter().chain(files);
    let models = ["collision-free-speed", "anticipation-velocity", "power-law"];
    let line = |(name, target): (&str, String)| models.map(|kind| format!("{name} {kind} {}", episode(&target, kind)));
    is_pinned("models", &Vec::from_iter(targets.flat_map(line)));
}

#[test]
fn calibrated_plays_as_pinned() {
    let files = FILES.map(|name| (name, repository(&format!("tests/faults/{name}"))));
    let targets = ["car-bridge", "bystander", "corridor", "bottleneck"].map(|name| (name, name.to_owned()));
    let line = |(name, target): (&str, String)| format!("{name} {}", episode(&target, "calibrated"));
    is_pinned("calibrated", &Vec::from_iter(targets.into_iter().chain(files).map(line)));
}

/// A line for each search of these algorithms, with its fitness and a hash of its curve.
fn searches(sandbox: &Sandbox, algorithms: &[&str]) -> Vec<String> {
    sandbox.write(
        "searches.toml",
        format!("scenarios = ['short']\ncontrollers = ['network', 'orca']\nruns = 1\nevaluations = 330\nsensitivity = false\n\
         algorithms = {algorithms:?}\n\
         controller.network.hidden = [2]\nscenario.short = {{ base = 'car-bridge', duration = 2, group.cars.count = 3 }}\n"),
    );
    let results = Experiment::open(sandbox.path("searches.toml")).unwrap().run(sandbox.path("results")).unwrap();
    let mut curves = csv::Reader::from_path(sandbox.path("results/curves.csv")).unwrap();
    let curves: Vec<csv::StringRecord> = curves.records().map(Result::unwrap).collect();
    let line = |run: &evocrowd::Run| {
        let (names, fitness) = ([run.controller(), run.algorithm()], run.fitness().unwrap());
        let own = curves.iter().filter(|row| names.iter().all(|name| row.iter().any(|cell| cell == *name)));
        let curve = hash(own.flat_map(|row| row.iter().filter_map(|cell| cell.parse().ok())));
        match names {
            // Its linear algebra may differ between machines in the last digits.
            [controller, "cmaes-eigen"] => format!("{controller} cmaes-eigen {fitness:.3}"),
            [controller, algorithm] => format!("{controller} {algorithm} {fitness} {curve}"),
        }
    };
    results.runs().iter().map(line).collect()
}

#[test]
fn every_algorithm_searches_as_pinned() {
    is_pinned(
        "searches",
        &searches(&Sandbox::new(), &["cne", "cmaes", "cmaes-eigen", "neat", "esp", "nsga2", "random"]),
    );
}

#[test]
fn hyperneat_and_map_elites_search_as_pinned() {
    let sandbox = Sandbox::new();
    let mut lines = searches(&sandbox, &["hyperneat", "map-elites"]);
    let elites = rows(&sandbox, "results/maps.csv");
    let numbers = elites.iter().flat_map(|row| ["map.x_low", "map.y_low", "fitness"].map(|name| number(row, name)));
    lines.push(format!("maps {} {}", elites.len(), hash(numbers)));
    is_pinned("patterns-and-maps", &lines);
}

#[test]
fn auto_searches_as_pinned() {
    is_pinned("auto", &searches(&Sandbox::new(), &["auto"]));
}
