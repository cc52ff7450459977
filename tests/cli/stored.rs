//! What earlier releases stored. Never edit these folders: a new format gets a folder of its own.

use std::path::Path;

use crate::results::{number, rows};
use crate::support::{Sandbox, repository};

fn copy(from: &Path, to: &Path) {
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
    assert!(!log.contains("damaged"), "{log}");
    sandbox.ok(&["run", "old/experiment.toml", "--out", "afresh"]);
    assert_eq!(rows(&sandbox, "old/curves.csv").len(), 11 * 4);
    assert_eq!(rows(&sandbox, "old/curves.csv"), rows(&sandbox, "afresh/curves.csv"));
}
