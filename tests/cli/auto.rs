//! Training for any start: where `auto` is the default, racing, and the senses in the body's own frame.

use evocrowd::Simulation;
use evocrowd::ndarray::array;

use crate::results::{assert_same_results, column, experiment, number, rows};
use crate::support::{Sandbox, repository};

#[test]
fn a_new_file_is_searched_by_auto_and_an_experiment_that_lists_it_by_its_own_algorithms() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["new", "mine"]);
    sandbox.write("x.toml", "scenarios = ['mine.toml']");
    for (file, algorithm) in [("mine", "auto"), ("x", "cmaes")] {
        sandbox.ok(&["run", &format!("{file}.toml"), "--set", "runs=1", "--set", "evaluations=3"]);
        assert_eq!(column(&rows(&sandbox, &format!("results/{file}/runs.csv")), "algorithm"), [algorithm]);
    }
    sandbox.write("typo.toml", "base = 'car-bridge'\nalgorithms = ['autp']");
    sandbox.refused(&["check", "typo.toml"], &["typo.toml", "2", "auto"]);
}

#[test]
fn tune_uses_auto_unless_its_folder_or_a_setting_speaks_of_cmaes() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["simulate", "bottleneck", "--set", "duration=12", "--out", "real.sqlite"]);
    let tuned = |folder: &str, assignment: &str| {
        let small =
            "tune real.sqlite --set runs=1 --set evaluations=2 --set sensitivity=false --set selection_episodes=1";
        sandbox.ok(&Vec::from_iter(small.split(' ').chain(["--out", folder, "--set", assignment])));
        column(&rows(&sandbox, &format!("{folder}/runs.csv")), "algorithm").join(" ")
    };
    assert_eq!(tuned("a", "seed=0"), "auto");
    assert_eq!(tuned("a", "evaluations=3"), "auto");
    assert_eq!(tuned("b", "algorithm.auto.modelled=0"), "auto");
    assert_eq!(tuned("c", "algorithms=[cmaes]"), "cmaes");
    assert_eq!(tuned("c", "evaluations=3"), "cmaes");
    assert!(sandbox.read("c/experiment.toml").contains("scouts = 100"));
    assert_eq!(tuned("d", "algorithm.cmaes.sigma=0.1"), "cmaes");
    assert_eq!(tuned("e", "algorithms=[random]"), "random");
}

#[test]
fn a_network_from_the_robust_experiment_crosses_the_bridge_from_starts_that_it_never_saw() {
    let sandbox = Sandbox::new();
    let file = repository("experiments/robust.toml");
    let sets = ["scenarios=[car-bridge]", "runs=1", "evaluations=12000"].into_iter().flat_map(|set| ["--set", set]);
    sandbox.ok(&Vec::from_iter(["run", &file].into_iter().chain(sets)));
    assert!(number(&rows(&sandbox, "results/robust/runs.csv")[0], "fresh_fitness") < 100.0);
}

#[test]
fn a_race_plays_half_the_episodes_and_resumes_inside_a_generation() {
    let sandbox = experiment("algorithms = ['auto', 'cne']\nruns = 1\nresample = true\nrepeats = 8\nrace = true");
    for (folder, evaluations, threads) in [("a", "45", "1"), ("a", "333", "2"), ("b", "333", "1")] {
        let budget = format!("evaluations={evaluations}");
        sandbox.ok(&["run", "x.toml", "--out", folder, "--set", &budget, "--threads", threads]);
    }
    assert_same_results(&sandbox, "a", "b");
    let reached = rows(&sandbox, "a/ecdf.csv").pop().unwrap();
    assert_eq!(number(&reached, "episodes"), 4.0 * number(&reached, "evaluations"));
    let unraced = ["run", "x.toml", "--set", "evaluations=333", "--set", "race=false", "--out"];
    sandbox.refused(&[&unraced[..], &["a"]].concat(), &["race"]);
    sandbox.ok(&[&unraced[..], &["c"]].concat());
    assert_ne!(column(&rows(&sandbox, "a/runs.csv"), "fitness"), column(&rows(&sandbox, "c/runs.csv"), "fitness"));
}

#[test]
fn a_race_that_cannot_be_held_gets_a_notice() {
    for (lines, reason) in [
        ("repeats = 8", "needs a search with `resample`"),
        ("resample = true", "`repeats` above 1"),
        ("resample = true\nrepeats = 4\nalgorithms = ['nsga2']", "keeps a front"),
        ("resample = true\nrepeats = 4\nalgorithms = ['map-elites']", "keeps a front"),
    ] {
        let notes = experiment(&format!("race = true\n{lines}")).json(&["check", "x.toml"])["notes"].to_string();
        assert!(notes.contains(reason), "{notes}");
    }
}

#[test]
fn spin_has_the_sign_of_the_turn_and_agents_are_individual() {
    let sandbox = Sandbox::new();
    let ships =
        "body = 'ship'\nspeed = 5\nstart.points = [[0, 0, 0], [0, 30, 0], [0, 60, 0]]\nsenses = ['spin', 'individual']";
    sandbox.write("s.toml", format!("duration = 2\nobjectives.turning = 1\n[group.ships]\n{ships}"));
    let simulation = Simulation::builder(sandbox.path("s.toml").to_string_lossy()).build().unwrap();
    let mut episode = simulation.episode(1).unwrap();
    episode.set_controls(&[0, 1], array![[0.7, 0.2, 0.5], [0.1, 0.6, 0.5]].view()).unwrap();
    episode.step().unwrap();
    let (seen, velocities) = (episode.observations("ships").unwrap(), episode.velocities());
    assert_eq!(seen.names, ["spin_left", "spin_up", "individual"]);
    for (agent, input) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        assert!(seen.values[[agent, input]] * velocities[[agent, input + 1]] > 0.01, "{seen:?} {velocities}");
    }
    assert_eq!(seen.values.column(2).mapv(|value| (value * 100.0).round()), array![-100.0, 24.0, -53.0]);
}
