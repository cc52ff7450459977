//! What the user typed takes effect, or the command says why not.

mod champions;
mod keys;
mod warnings;

use serde_json::Value;

use crate::results::rows;
use crate::support::Sandbox;

/// The sentences under `key` in an answer, as one text.
fn said(answer: &Value, key: &str) -> String {
    answer[key].as_array().unwrap().iter().map(|sentence| format!("{}\n", sentence.as_str().unwrap())).collect()
}

#[track_caller]
fn assert_says(answer: &Value, key: &str, words: &[&str]) {
    let text = said(answer, key);
    words.iter().for_each(|word| assert!(text.contains(word), "no {word:?} in the {key}: {text}"));
}

/// The answer of a command with these assignments.
fn with(sandbox: &Sandbox, command: &str, assignments: &[&str]) -> Value {
    let sets = assignments.iter().flat_map(|&assignment| ["--set", assignment]);
    sandbox.json(&command.split(' ').chain(sets).collect::<Vec<_>>())
}

/// Makes a short search of an experiment with these lines, and keeps its champion as `best.json`.
fn train(sandbox: &Sandbox, lines: &str) {
    sandbox.write("train.toml", format!("runs = 1\nevaluations = 12\nsensitivity = false\n{lines}"));
    sandbox.ok(&["run", "train.toml"]);
    let best = &rows(sandbox, "results/train/runs.csv")[0]["best_file"];
    sandbox.write("best.json", sandbox.read(&format!("results/train/{best}")));
}

/// A sandbox with the files of `tests/faults` that have these stems.
fn faults(stems: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in stems.iter().map(|stem| format!("{stem}.toml")) {
        sandbox.write(&name, std::fs::read(crate::support::repository(&format!("tests/faults/{name}"))).unwrap());
    }
    sandbox
}
