//! Resampling, test episodes and cross-validation.

use std::collections::BTreeSet;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::results::{Background, Row, assert_same_results, column, experiment, number, rows, run_folder, wait_for};
use crate::support::Sandbox;

/// Its loss is (x - target)^2, where each seed moves the target by up to half the noise. It logs each request.
const SIMULATOR: &str = r#"
import json, random, sys
name, target, noise = sys.argv[1], float(sys.argv[2]), float(sys.argv[3])
for line in sys.stdin:
    request = json.loads(line)
    x, seed = request["parameters"]["x"], request["seed"]
    moved = target + noise * (random.Random(seed).random() - 0.5)
    with open("log", "a") as log:
        print(name, seed, x, file=log)
    print(json.dumps({"objectives": {"loss": (x - moved) ** 2}}), flush=True)
"#;

/// `parts` are the name, target and noise of each scenario. `all` combines those but the last.
fn simulated(lines: &str, parts: &[(&str, f64, f64)]) -> Sandbox {
    let (sandbox, mut text) = (Sandbox::new(), format!("sensitivity = false\n{lines}\n"));
    for (name, target, noise) in parts {
        text += &format!(
            "[scenario.{name}]\ncommand = ['python3', 'simulator.py', '{name}', '{target}', '{noise}']\n\
             parameters.x = {{ min = 0, max = 1, start = 0.9 }}\nthreshold = 0.05\n"
        );
    }
    if parts.len() > 1 {
        text +=
            &format!("[scenario.all]\ncombine = {:?}", Vec::from_iter(parts[..parts.len() - 1].iter().map(|it| it.0)));
    }
    sandbox.write("simulator.py", SIMULATOR);
    sandbox.write("x.toml", text);
    sandbox
}

fn result(sandbox: &Sandbox, folder: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("{}/result.json", run_folder(sandbox, folder, 0)))).unwrap()
}

#[test]
#[ignore = "needs python3"]
fn each_generation_plays_new_episodes_and_the_three_kinds_are_apart() {
    let lines = "scenarios = ['a']\nalgorithms = ['cne']\nruns = 1\nevaluations = 18\nrepeats = 2\nresample = true
        selection_episodes = 8\ntest_episodes = 20\nalgorithm.cne.population = 6";
    let sandbox = simulated(lines, &[("a", 0.8, 0.1)]);
    sandbox.ok(&["run", "x.toml", "--out", "out", "--threads", "1"]);
    let log = sandbox.read("log");
    // The first request learns the objectives.
    let requests: Vec<(&str, &str)> = log.lines().skip(1).map(|line| line[2..].split_once(' ').unwrap()).collect();
    let seeds = |requests: &[(&str, &str)]| BTreeSet::from_iter(requests.iter().map(|request| request.0.to_owned()));
    let (defaults, rest) = requests.split_at(20);
    let (search, rest) = rest.split_at(36);
    let (selection, rest) = rest.split_at(rest.len() - 22);
    let (crowning, test) = rest.split_at(2);

    let generations = Vec::from_iter(search.chunks(12));
    assert!(generations.iter().all(|generation| seeds(generation).len() == 2) && seeds(search).len() == 6);
    assert!(generations[0].iter().any(|request| request.1 == generations[1][0].1), "the elite is scored again");
    assert_eq!((seeds(crowning), seeds(defaults)), (seeds(generations[2]), seeds(test)));
    assert_eq!((seeds(selection).len(), seeds(test).len(), seeds(&requests).len()), (8, 20, 6 + 8 + 20));
    assert!(selection.len() <= 5 * 8, "{}", selection.len());
}

#[test]
#[ignore = "needs python3"]
fn under_noise_resampling_finds_a_better_champion() {
    let lines = "scenarios = ['a']\nruns = 8\nevaluations = 300\nvary_seeds = true\nalgorithm.cmaes.population = 10\nsweep.resample = [false, true]";
    let sandbox = simulated(lines, &[("a", 0.3, 0.4)]);
    let answer = sandbox.json(&["run", "x.toml", "--out", "out"]);
    assert_eq!(answer["summary"][0]["compare"], "fresh_fitness");
    let runs = rows(&sandbox, "out/runs.csv");
    let miss = |runs: &[Row]| runs.iter().map(|run| (number(run, "parameter.x") - 0.3).abs()).sum::<f64>() / 8.0;
    assert!(2.0 * miss(&runs[8..]) < miss(&runs[..8]), "{} against {}", miss(&runs[8..]), miss(&runs[..8]));
    // A plain search fits its one episode perfectly.
    assert!(runs[..8].iter().all(|run| number(run, "fitness") < 1e-6 && number(run, "fresh_fitness") > 1e-3));
}

#[test]
#[ignore = "needs python3"]
fn a_part_that_is_left_out_or_held_out_has_no_say_in_the_fit() {
    for resample in [false, true] {
        let lines = format!(
            "scenarios = ['all']\nvalidate = ['d']\nruns = 1\nevaluations = 200\ncross_validate = true\nresample = {resample}"
        );
        let sandbox = simulated(&lines, &[("a", 0.1, 0.0), ("b", 0.2, 0.0), ("c", 0.9, 0.0), ("d", 1.0, 0.0)]);
        sandbox.ok(&["run", "x.toml", "--out", "out"]);
        // The best x is the mean of the targets that the search sees.
        let expected = [
            ("a", "fitted", 0.4, 0.1),
            ("a", "left out", 0.55, 0.1),
            ("b", "fitted", 0.4, 0.2),
            ("b", "left out", 0.5, 0.2),
            ("c", "fitted", 0.4, 0.9),
            ("c", "left out", 0.15, 0.9),
            ("d", "held out", 0.4, 1.0),
        ];
        let parts = rows(&sandbox, "out/parts.csv");
        assert_eq!(parts.len(), expected.len());
        for (row, (part, role, best, target)) in parts.iter().zip(expected) {
            let (x, loss) = (number(row, "parameter.x"), |x: f64| (x - target) * (x - target));
            assert!(row["part"] == part && row["role"] == role && (x - best).abs() < 0.01, "{row:?}");
            for (column, x) in [("fitness", x), ("loss", x), ("worst_loss", x), ("default_loss", 0.9)] {
                assert!((number(row, column) - loss(x)).abs() < 1e-12, "{column} of {row:?}");
            }
        }
        let left_out = [1, 3, 5].iter().map(|&row| number(&parts[row], "loss")).sum::<f64>() / 3.0;
        assert!((number(&rows(&sandbox, "out/runs.csv")[0], "left_out_loss") - left_out).abs() < 1e-12);
        assert!((number(&rows(&sandbox, "out/summary.csv")[0], "mean_left_out_fitness") - left_out).abs() < 1e-12);
        assert!(sandbox.read("out/report.html").contains("c, left out"));
    }
}

#[test]
fn every_algorithm_resamples_to_the_same_bits_however_it_is_cut_or_spread() {
    let names = evocrowd::Algorithm::NAMES;
    let sizes: String = names.iter().map(|name| format!("algorithm.{name}.population = 6\n")).collect();
    let lines = format!("algorithms = {names:?}\nruns = 1\nevaluations = 100\nresample = true\n{sizes}");
    let sandbox = experiment(&format!("{lines}algorithm.esp.trials = 2"));
    sandbox.ok(&["run", "x.toml", "--out", "whole", "--threads", "1"]);
    for set in ["evaluations=3", "evaluations=36", "evaluations=40", "test_episodes=3", "selection_episodes=2"] {
        sandbox.ok(&["run", "x.toml", "--out", "parts", "--threads", "3", "--set", set]);
    }
    sandbox.ok(&["run", "x.toml", "--out", "parts"]);
    assert_same_results(&sandbox, "whole", "parts");
    for run in rows(&sandbox, "whole/runs.csv") {
        let champion = format!("whole/{}", run["best_file"]);
        assert_eq!(sandbox.json(&["simulate", &champion])["fitness"], number(&run, "fitness"));
    }
    sandbox.refused(&["run", "x.toml", "--out", "parts", "--set", "resample=false"], &["resample", "it was true"]);
}

/// Stored results rest on these seeds, so they never change.
fn test_seed(index: u64) -> u64 {
    let hash =
        Sha256::digest([&0_u64.to_le_bytes()[..], &5_u64.to_le_bytes(), b"fresh", &index.to_le_bytes()].concat());
    u64::from_be_bytes(hash[..8].try_into().unwrap()) >> 11
}

#[test]
fn the_share_and_the_worst_are_those_of_the_test_episodes() {
    let sandbox =
        experiment("runs = 1\nevaluations = 10\ntest_episodes = 8\nvalidate = ['same']\nscenario.same.base = 'tiny'");
    sandbox.ok(&["run", "x.toml", "--out", "first"]);
    let champion = format!("{}/best.json", run_folder(&sandbox, "first", 0));
    let fitness = |index| {
        let seed = test_seed(index).to_string();
        sandbox.json(&["simulate", &champion, "--seed", &seed])["fitness"].as_f64().unwrap()
    };
    let mut each: Vec<f64> = (0..8).map(fitness).collect();
    each.sort_by(f64::total_cmp);
    let threshold = format!("scenario.tiny.threshold={}", each[2].midpoint(each[3]));
    sandbox.ok(&["run", "x.toml", "--out", "out", "--set", &threshold]);
    let run = &rows(&sandbox, "out/runs.csv")[0];
    assert!((number(run, "fresh_fitness") - each.iter().sum::<f64>() / 8.0).abs() < 1e-9);
    for table in ["out/runs.csv", "out/summary.csv"] {
        assert_eq!(column(&rows(&sandbox, table), "fresh_share_under_threshold"), ["0.375"]);
    }
    assert_eq!(number(&rows(&sandbox, "out/parts.csv")[0], "worst_fitness"), each[7]);
}

#[test]
fn a_run_that_resamples_is_under_the_threshold_if_its_test_episodes_are() {
    let sandbox = experiment("runs = 1\nevaluations = 30\nresample = true");
    sandbox.ok(&["run", "x.toml", "--out", "first"]);
    let [trained, tested] =
        ["task_fitness", "fresh_task_fitness"].map(|name| number(&rows(&sandbox, "first/runs.csv")[0], name));
    assert_ne!(trained, tested);
    let threshold = format!("scenario.tiny.threshold={}", trained.midpoint(tested));
    sandbox.ok(&["run", "x.toml", "--out", "out", "--set", &threshold]);
    let summary = &rows(&sandbox, "out/summary.csv")[0];
    assert_eq!(number(summary, "share_under_threshold"), f64::from(tested < trained));
    assert_eq!(summary["evaluations_to_threshold"], "");
}

#[test]
fn threads_share_the_parts_and_repeats_of_one_evaluation_without_changing_a_bit() {
    let sandbox = combined("runs = 1\nevaluations = 12\nrepeats = 3\nalgorithm.cmaes.population = 2");
    for threads in ["1", "7"] {
        sandbox.ok(&["run", "x.toml", "--out", threads, "--threads", threads]);
    }
    assert_same_results(&sandbox, "1", "7");
}

fn combined(lines: &str) -> Sandbox {
    let (sandbox, parts) = (
        experiment(""),
        "scenario.both.combine = ['tiny', 'longer']\nscenario.longer = { base = 'tiny', duration = 3 }",
    );
    sandbox.write("x.toml", format!("scenarios = ['both']\n{lines}\n{parts}\n{}", crate::results::TINY));
    sandbox
}

#[test]
fn cross_validation_survives_kills_and_is_turned_on_and_off_in_a_folder() {
    let sandbox = combined("runs = 2\nevaluations = 150\nresample = true\ncross_validate = true");
    sandbox.ok(&["run", "x.toml", "--out", "whole"]);
    sandbox.ok(&["run", "x.toml", "--out", "parts", "--set", "evaluations=20"]);
    sandbox.ok(&["run", "x.toml", "--out", "parts", "--set", "cross_validate=false"]);
    let without = rows(&sandbox, "parts/runs.csv");
    assert_eq!(column(&rows(&sandbox, "parts/parts.csv"), "role"), ["fitted"; 4]);
    assert_eq!(column(&without, "fresh_fitness"), column(&rows(&sandbox, "whole/runs.csv"), "fresh_fitness"));
    let mut share = 0.0;
    for _ in 0..4 {
        let _killed_when_dropped =
            Background::start(&sandbox, &["run", "x.toml", "--out", "parts", "--checkpoint", "0"]);
        let moved = |status: &Value| status["share_done"].as_f64().is_some_and(|now| now != share || now == 1.0);
        share = wait_for(&sandbox, "parts", moved)["share_done"].as_f64().unwrap();
    }
    assert!(!sandbox.stderr(&["run", "x.toml", "--out", "parts"], 0).contains("damaged"));
    assert_same_results(&sandbox, "whole", "parts");
    assert_eq!(column(&rows(&sandbox, "parts/runs.csv"), "seconds"), column(&without, "seconds"));
    assert_eq!(result(&sandbox, "parts")["folds"].as_array().unwrap().len(), 2);
}

#[test]
fn a_run_that_was_stored_without_its_parts_gets_them() {
    let sandbox = combined("runs = 1\nevaluations = 5");
    sandbox.ok(&["run", "x.toml", "--out", "out"]);
    let (parts, mut stored) = (rows(&sandbox, "out/parts.csv"), result(&sandbox, "out"));
    stored["fresh"].as_object_mut().unwrap().remove("parts").unwrap();
    sandbox.write(&format!("{}/result.json", run_folder(&sandbox, "out", 0)), stored.to_string());
    sandbox.ok(&["run", "x.toml", "--out", "out"]);
    assert_eq!(rows(&sandbox, "out/parts.csv"), parts);
}

#[test]
fn a_validation_that_was_trained_on_and_a_cross_validation_without_parts_get_notices() {
    let sandbox = combined("runs = 1\nevaluations = 2\ncross_validate = true\nvalidate = ['longer']");
    assert!(sandbox.ok(&["run", "x.toml"]).contains("both is trained on `longer`"));
    let alone = sandbox.ok(&["run", "x.toml", "--out", "alone", "--set", "scenarios=[tiny]"]);
    assert!(alone.contains("`cross_validate` has no effect") && !alone.contains("is trained on"), "{alone}");
}
