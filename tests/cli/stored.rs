//! What earlier releases stored. Never edit these folders: a new format gets a folder of its own.

use std::path::Path;

use serde_json::Value;

use crate::results::{Row, column, number, rows};
use crate::support::{Sandbox, repository};

pub fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn version_1() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(Path::new(&repository("tests/fixtures/results-v1")), &sandbox.path("old"));
    sandbox
}

#[test]
fn a_folder_of_version_1_gives_its_tables_again_and_its_champions_their_scores() {
    let sandbox = version_1();
    let stored = rows(&sandbox, "old/runs.csv");
    std::fs::remove_file(sandbox.path("old/runs.csv")).unwrap();
    sandbox.ok(&["report", "old"]);
    let derived = rows(&sandbox, "old/runs.csv");
    assert_eq!((stored.len(), derived.len()), (11, 11));
    for (stored, derived) in stored.iter().zip(&derived) {
        assert!(stored.iter().all(|(column, value)| derived[column] == *value), "{stored:?}\n{derived:?}");
        let champion = format!("old/{}", stored["best_file"]);
        assert_eq!(sandbox.json(&["simulate", &champion])["fitness"], number(stored, "fitness"));
    }
}

#[test]
fn the_checkpoints_of_version_1_go_on() {
    let sandbox = version_1();
    let log = sandbox.stderr(&["run", "old/experiment.toml", "--set", "evaluations=40"], 0);
    assert!(!log.contains("WARN") && !sandbox.path("old/numerics-1").exists(), "{log}");
    sandbox.ok(&["run", "old/experiment.toml", "--out", "afresh"]);
    assert_eq!(rows(&sandbox, "old/curves.csv").len(), 11 * 4);
    assert_eq!(rows(&sandbox, "old/curves.csv"), rows(&sandbox, "afresh/curves.csv"));
}

#[test]
fn the_runs_of_version_1_that_no_correction_touches_are_not_done_again() {
    let sandbox = version_1();
    let result = "old/runs/car-bridge_orca_cmaes_18cfc6134544/001/result.json";
    let stored = sandbox.read(result);
    assert!(
        sandbox.stderr(&["run", "old/experiment.toml", "--set", "runs=2"], 0).contains("11 of 22 runs are finished")
    );
    assert_eq!(sandbox.read(result), stored);
    assert_eq!(sandbox.json(&["status", "old"])["done"], 22);
    // A release that reads only format 1 would leave the runs of one numerics out of its tables.
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read("old/manifest.json")).unwrap()["format"], 2);
}

/// Two runs each on a replay with a floor plan (`corner`), and on one without (`open`). Its paths were made relative.
fn replays_of_numerics_1() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(Path::new(&repository("tests/fixtures/replays-v1")), &sandbox.path("old"));
    for name in ["corner.csv", "corner.wkt"] {
        sandbox.write(name, std::fs::read(repository(&format!("tests/faults/{name}"))).unwrap());
    }
    sandbox
}

fn warnings(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.json(args)["warnings"].to_string()
}

#[track_caller]
fn assert_as_stored(stored: &[Row], now: &[Row]) {
    assert_eq!(stored.len(), now.len());
    for (stored, now) in stored.iter().zip(now) {
        assert!(stored.iter().all(|(column, value)| now[column] == *value), "{stored:?}\n{now:?}");
    }
}

const CORRECTED: &str = "changes what runs on corner score";

#[test]
fn an_old_replay_opens_whole_and_says_which_of_its_runs_a_correction_touches() {
    let sandbox = replays_of_numerics_1();
    let stored = rows(&sandbox, "old/runs.csv");
    assert_eq!(sandbox.json(&["status", "old"])["done"], 4);
    for command in ["status", "report"] {
        assert!(warnings(&sandbox, &[command, "old"]).contains(CORRECTED), "{command}");
    }
    assert!(sandbox.read("old/report.html").contains(CORRECTED));
    assert_as_stored(&stored, &rows(&sandbox, "old/runs.csv"));
}

#[test]
fn only_an_old_champion_that_a_correction_touches_gives_a_warning() {
    let sandbox = replays_of_numerics_1();
    for run in rows(&sandbox, "old/runs.csv") {
        let warnings = warnings(&sandbox, &["simulate", &format!("old/{}", run["best_file"])]);
        assert_eq!(warnings.contains("numerics"), run["scenario"] == "corner", "{warnings}");
    }
}

#[test]
fn corrected_runs_are_kept_apart_and_done_again() {
    let sandbox = replays_of_numerics_1();
    let stored = rows(&sandbox, "old/runs.csv");
    assert!(warnings(&sandbox, &["run", "old/experiment.toml"]).contains(CORRECTED));
    sandbox.ok(&["run", "old/experiment.toml", "--out", "afresh"]);
    let now = rows(&sandbox, "old/runs.csv");
    assert_eq!(column(&now, "fitness"), column(&rows(&sandbox, "afresh/runs.csv"), "fitness"));
    assert_ne!(column(&now[..2], "seconds"), column(&stored[..2], "seconds"));
    assert_as_stored(&stored[2..], &now[2..]);

    assert_as_stored(&stored, &rows(&sandbox, "old/numerics-1/runs.csv"));
    sandbox.ok(&["report", "old/numerics-1"]);
    assert_as_stored(&stored, &rows(&sandbox, "old/numerics-1/runs.csv"));

    for folder in ["old", "afresh"] {
        sandbox.ok(&["run", &format!("{folder}/experiment.toml"), "--set", "evaluations=6"]);
    }
    assert_eq!(rows(&sandbox, "old/curves.csv"), rows(&sandbox, "afresh/curves.csv"));
    for file in ["old/manifest.json", "old/report.html"] {
        assert!(sandbox.read(file).contains("kept apart in numerics-1/"), "{file}");
    }
    copy(&sandbox.path("old/numerics-1/runs"), &sandbox.path("afresh/runs"));
    assert!(warnings(&sandbox, &["status", "afresh"]).contains("it was made with numerics 1"));
}

#[test]
fn a_correction_that_shows_only_in_the_scores_is_found_too() {
    let sandbox = replays_of_numerics_1();
    let mut manifest: Value = serde_json::from_str(&sandbox.read("old/manifest.json")).unwrap();
    manifest["problems"][1]["defaults"]["fitness"] = 123.into();
    sandbox.write("old/manifest.json", format!("{manifest:#}"));
    assert!(warnings(&sandbox, &["run", "old/experiment.toml"]).contains("runs on corner, open score"));
}

#[test]
fn an_old_run_of_other_settings_is_known_by_its_champion() {
    let sandbox = version_1();
    let mut manifest: Value = serde_json::from_str(&sandbox.read("old/manifest.json")).unwrap();
    manifest["problems"][1]["setup"]["scenario"]["group"]["cars"]["count"] = 3.into();
    sandbox.write("old/manifest.json", format!("{manifest:#}"));
    let status = sandbox.json(&["status", "old"]);
    assert_eq!(status["done"], 6);
    assert!(status["warnings"].to_string().contains("group.cars.count"), "{status}");
}

#[test]
fn variants_that_have_the_names_of_later_algorithms_keep_their_meaning() {
    let sandbox = Sandbox::new();
    copy(Path::new(&repository("tests/fixtures/variants-v1")), &sandbox.path("old"));
    let stored = rows(&sandbox, "old/runs.csv");
    sandbox.write(
        "names.toml",
        "scenarios = ['short']\ncontrollers = ['orca']\nalgorithms = ['auto', 'hyperneat', 'map-elites']\nruns = 1
        evaluations = 10\nsensitivity = false
        scenario.short = { base = 'car-bridge', duration = 2, group.cars.count = 3 }
        algorithm.auto = { base = 'cmaes', population = 4 }
        algorithm.hyperneat = { base = 'cne', population = 4 }
        algorithm.map-elites = { base = 'auto', sigma = 0.1 }",
    );
    sandbox.ok(&["run", "names.toml", "--out", "afresh"]);
    sandbox.ok(&["report", "old"]);
    for folder in ["afresh", "old"] {
        assert_eq!(column(&rows(&sandbox, &format!("{folder}/runs.csv")), "fitness"), column(&stored, "fitness"));
    }
    let runs = [("names.toml", "old", 20), ("old/experiment.toml", "old", 30), ("names.toml", "afresh", 30)];
    for (file, folder, evaluations) in runs {
        let log = sandbox.stderr(&["run", file, "--out", folder, "--set", &format!("evaluations={evaluations}")], 0);
        assert!(!log.contains("WARN"), "{log}");
    }
    assert_eq!(rows(&sandbox, "old/curves.csv"), rows(&sandbox, "afresh/curves.csv"));
    sandbox.refused(&["check", "names.toml", "--set", "algorithm.neat.base=cne"], &["is an algorithm already"]);
}
