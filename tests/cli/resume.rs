//! The same bits however a sweep is spread, cut, killed or extended.

use std::time::Duration;

use crate::results::{Background, assert_same_results, column, experiment, rows, wait_for};

fn every_algorithm(lines: &str) -> String {
    let names = evocrowd::Algorithm::NAMES;
    let sizes: String = names.iter().map(|&name| small_generation(name)).collect();
    format!("algorithms = {names:?}\n{lines}\n{sizes}")
}

/// Settings that give generations of about ten candidates.
fn small_generation(name: &str) -> String {
    let settings = match name {
        "esp" => "population = 5\ntrials = 2",
        _ => "population = 10",
    };
    format!("[algorithm.{name}]\n{settings}\n")
}

#[test]
fn any_number_of_threads_gives_the_same_results() {
    let sandbox = experiment(&every_algorithm("runs = 2\nevaluations = 123"));
    for threads in ["1", "2", "7"] {
        sandbox.ok(&["run", "x.toml", "--threads", threads, "--out", threads]);
        assert_same_results(&sandbox, "1", threads);
    }
    let runs = rows(&sandbox, "7/runs.csv");
    assert_eq!(column(&runs, "evaluations"), vec!["123"; 2 * evocrowd::Algorithm::NAMES.len()]);
}

#[test]
fn every_vector_level_gives_the_same_results() {
    let sandbox = experiment("");
    let lines = "scenarios = ['car-bridge']\ncontrollers = ['network', 'orca']\nalgorithms = ['cmaes', 'cne', 'neat']";
    sandbox.write("x.toml", format!("{lines}\nruns = 1\nevaluations = 45\nsensitivity = false"));
    sandbox.ok(&["run", "x.toml", "--out", "widest"]);
    let mut compared = 0;
    for level in ["avx512", "avx2", "sse4.2", "neon", "baseline"] {
        let output = sandbox.command(&["run", "x.toml", "--out", level]).env("EVOCROWD_SIMD", level).output().unwrap();
        if output.status.success() {
            assert_same_results(&sandbox, "widest", level);
            compared += 1;
        } else {
            // This processor lacks the level.
            assert!(String::from_utf8_lossy(&output.stderr).contains("EVOCROWD_SIMD"), "{output:?}");
        }
    }
    assert!(compared > 0);
}

#[test]
fn twenty_generations_equal_seven_and_thirteen_more() {
    let sandbox = experiment(&every_algorithm("runs = 1\nevaluations = 200"));
    sandbox.ok(&["run", "x.toml", "--out", "whole"]);
    // The budget ends with a generation, inside one, and inside the same one again.
    for evaluations in [70, 73, 76, 200] {
        sandbox.ok(&["run", "x.toml", "--out", "parts", "--set", &format!("evaluations={evaluations}")]);
    }
    assert_same_results(&sandbox, "whole", "parts");
    assert_eq!(rows(&sandbox, "parts/curves.csv").len(), 20 * evocrowd::Algorithm::NAMES.len());
    assert!(!rows(&sandbox, "parts/fronts.csv").is_empty());
}

#[test]
fn kills_at_many_moments_change_nothing() {
    let sandbox = experiment(&every_algorithm("runs = 1\nevaluations = 300"));
    sandbox.ok(&["run", "x.toml", "--out", "calm"]);
    let args = ["run", "x.toml", "--out", "killed", "--checkpoint", "0", "--threads", "2"];
    let mut share = 0.0;
    for round in 0..12 {
        let _killed_when_dropped = Background::start(&sandbox, &args);
        let moved =
            |status: &serde_json::Value| status["share_done"].as_f64().is_some_and(|now| now > share || now == 1.0);
        share = wait_for(&sandbox, "killed", moved)["share_done"].as_f64().unwrap();
        std::thread::sleep(Duration::from_millis(round));
    }
    let log = sandbox.stderr(&["run", "x.toml", "--out", "killed"], 0);
    assert!(!log.contains("damaged"), "{log}");
    assert_same_results(&sandbox, "calm", "killed");
}

/// Unlike the test above, it kills during start-up, scoring and the writing of tables too.
#[test]
fn two_hundred_kills_at_random_moments_change_nothing() {
    let sandbox = experiment(&every_algorithm("runs = 1\nevaluations = 100"));
    let run = |out| ["run", "x.toml", "--out", out, "--checkpoint", "0", "--threads", "2"];
    let clock = std::time::Instant::now();
    sandbox.ok(&run("calm"));
    let whole = clock.elapsed();
    let (mut kills, mut since, mut random) = (0, 0, 1_u32);
    while kills < 200 {
        let mut running = Background::start(&sandbox, &run("killed"));
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        // The moments get later, so that a sweep ends even if starting takes most of its time.
        std::thread::sleep((whole * (20 + since) / 100).mul_f64(f64::from(random) / f64::from(u32::MAX)));
        running.0.kill().unwrap();
        let (code, log) = running.wait();
        assert!(!log.contains("damaged") && !log.contains("error"), "{log}");
        if code == Some(0) {
            assert_same_results(&sandbox, "calm", "killed");
            std::fs::remove_dir_all(sandbox.path("killed")).unwrap();
            since = 0;
        } else {
            (kills, since) = (kills + 1, since + 1);
        }
    }
    sandbox.ok(&run("killed"));
    assert_same_results(&sandbox, "calm", "killed");
}

#[cfg(unix)]
#[test]
fn a_signal_saves_inside_a_long_generation_and_says_how_to_go_on() {
    for signal in ["-INT", "-TERM"] {
        let lines = "algorithms = ['random']\nruns = 1\nevaluations = 1_000_000\nrepeats = 500";
        let sandbox = experiment(&format!("{lines}\n[algorithm.random]\npopulation = 10_000"));
        let running = Background::start(&sandbox, &["run", "x.toml", "--out", "out", "--checkpoint", "0.02"]);
        let status = wait_for(&sandbox, "out", |status| status["share_done"].as_f64() > Some(0.0));
        assert_eq!((&status["running"], &status["done"]), (&1.into(), &0.into()));
        assert!(status["seconds_left"].as_f64().unwrap() > 0.0);
        // Twice, as `timeout` sends it.
        let sent = std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("kill {signal} {0}; kill {signal} {0}", running.0.id()))
            .status();
        assert!(sent.unwrap().success());
        let (code, log) = running.wait();
        assert_eq!(code, Some(1), "{log}");
        assert!(log.contains("run the same command again"), "{log}");
        let status = sandbox.json(&["status", "out"]);
        assert_eq!((&status["running"], &status["waiting"]), (&0.into(), &1.into()));
        assert!(status["share_done"].as_f64().unwrap() < 0.01, "the first generation should not have ended");
    }
}

#[test]
fn more_runs_cells_and_validation_extend_a_folder_that_has_moved() {
    let lines = "algorithms = ['cmaes', 'cne']\nruns = 3\nevaluations = 40\nvalidate = ['longer']";
    let sweep = "[sweep]\n'algorithm.cmaes.sigma' = [0.1, 1.0]\n[scenario.longer]\nbase = 'tiny'\nduration = 3";
    let sandbox = experiment(&format!("{lines}\n{sweep}"));
    sandbox.ok(&["run", "x.toml", "--out", "whole"]);
    let less =
        ["runs=2", "algorithms=[cmaes]", "validate=[]", "sweep.algorithm.cmaes.sigma=[1]"].map(|set| ["--set", set]);
    sandbox.ok(&[&["run", "x.toml", "--out", "first"], less.as_flattened()].concat());
    let before = rows(&sandbox, "first/runs.csv");
    std::fs::rename(sandbox.path("first"), sandbox.path("moved")).unwrap();
    sandbox.ok(&["run", "x.toml", "--out", "moved"]);
    assert_same_results(&sandbox, "whole", "moved");
    let after = rows(&sandbox, "moved/runs.csv");
    assert_eq!(column(&after[3..5], "seconds"), column(&before, "seconds"), "finished runs are not done again");
    assert_eq!(rows(&sandbox, "moved/validation.csv").len(), 9);
}

#[test]
fn the_filled_in_copy_gives_the_same_results_and_continues_its_folder() {
    let lines = "algorithms = ['big', 'cmaes']\nruns = 1\nevaluations = 30\n[algorithm.big]\nbase = 'cne'";
    let sweep = "[sweep]\n'algorithm.cne.population' = [10, 20]\n'objectives.cohesion' = [0, 2]";
    let sandbox = experiment(&format!("{lines}\n{sweep}"));
    sandbox.ok(&["run", "x.toml", "--out", "first"]);
    let copy = sandbox.read("first/experiment.toml");
    assert!(copy.contains("every default filled in") && copy.contains("sigma = 0.2"), "{copy}");
    sandbox.ok(&["run", "first/experiment.toml", "--out", "second"]);
    assert_same_results(&sandbox, "first", "second");
    assert_eq!(sandbox.json(&["run", "first/experiment.toml", "--set", "runs=2"])["finished"], 12);
    assert_eq!(rows(&sandbox, "first/runs.csv").len(), 12);
}

#[test]
fn a_copy_whose_scenarios_cannot_be_spelled_out_still_runs_from_its_folder() {
    let sandbox = crate::support::Sandbox::new();
    sandbox.write("study/short.toml", "base = 'car-bridge'\nduration = 1");
    let lines = "scenarios = ['short.toml']\nruns = 1\nevaluations = 5";
    sandbox.write("study/x.toml", format!("{lines}\n[sweep]\n'objectives.turning' = [0, 2]"));
    sandbox.ok(&["run", "study/x.toml", "--out", "first"]);
    assert!(sandbox.read("first/experiment.toml").contains("as they were given"));
    sandbox.ok(&["run", "first/experiment.toml", "--out", "second"]);
    assert_same_results(&sandbox, "first", "second");
}
