//! Reading result folders, for the tests of `run`, `tune` and `status`.

use std::collections::BTreeMap;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::Sandbox;

pub type Row = BTreeMap<String, String>;

/// Four cars for two seconds, with a small network: an evaluation takes microseconds.
pub const TINY: &str = r#"
[scenario.tiny]
base = ""
duration = 2
threshold = 60
objectives = { distance = 1, collisions = 1, turning = 0.1 }
group.cars = { body = "car", count = 4, start = { x = [0, 12], y = [0, 12] }, goal = { line = [[25, -5], [25, 15]] } }

[controller.network]
hidden = [2]
"#;

/// A sandbox whose `x.toml` runs the scenario `tiny`, with these lines before it.
pub fn experiment(lines: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", format!("scenarios = [\"tiny\"]\n{lines}\n{TINY}"));
    sandbox
}

pub fn rows(sandbox: &Sandbox, file: &str) -> Vec<Row> {
    csv::Reader::from_path(sandbox.path(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

pub fn column(rows: &[Row], name: &str) -> Vec<String> {
    rows.iter().map(|row| row.get(name).unwrap_or_else(|| panic!("no column {name} in {row:?}")).clone()).collect()
}

pub fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap_or_else(|_| panic!("{name} is not a number in {row:?}"))
}

/// Checks that two folders hold the same tables and champions, times aside.
#[track_caller]
pub fn assert_same_results(sandbox: &Sandbox, a: &str, b: &str) {
    let tables = "runs curves targets ecdf summary comparisons ranks validation parts parameters fronts maps";
    for table in tables.split(' ') {
        let [left, right] = [a, b].map(|folder| {
            let mut rows = rows(sandbox, &format!("{folder}/{table}.csv"));
            rows.iter_mut().for_each(|row| row.retain(|name, _| !name.ends_with("seconds")));
            rows
        });
        assert_eq!(left.len(), right.len(), "{table}.csv of {a} and {b}");
        left.iter().zip(&right).for_each(|(left, right)| assert_eq!(left, right, "{table}.csv of {a} and {b}"));
    }
    let champions = column(&rows(sandbox, &format!("{a}/runs.csv")), "best_file");
    assert!(!champions.is_empty());
    for file in champions {
        assert!(sandbox.read(&format!("{a}/{file}")) == sandbox.read(&format!("{b}/{file}")), "{file} of {a} and {b}");
    }
}

/// The folder of the run in this row of `runs.csv`.
pub fn run_folder(sandbox: &Sandbox, folder: &str, row: usize) -> String {
    let best = &rows(sandbox, &format!("{folder}/runs.csv"))[row]["best_file"];
    format!("{folder}/{}", best.strip_suffix("/best.json").unwrap())
}

/// A command in the background, which does not outlive its test.
pub struct Background(pub Child);

impl Background {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self(sandbox.command(args).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Its exit status and standard error.
    pub fn wait(mut self) -> (Option<i32>, String) {
        let errors = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        (self.0.wait().unwrap().code(), errors)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Waits until the status of `folder` meets a condition, and returns that status.
pub fn wait_for(sandbox: &Sandbox, folder: &str, ready: impl Fn(&serde_json::Value) -> bool) -> serde_json::Value {
    let deadline = Instant::now() + Duration::from_secs(300);
    loop {
        let output = sandbox.command(&["status", folder, "--json"]).output().unwrap();
        if let Some(status) = serde_json::from_slice(&output.stdout).ok().filter(&ready) {
            return status;
        }
        assert!(Instant::now() < deadline, "{output:?}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
