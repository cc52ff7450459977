//! `schema`, as an editor reads it.

use std::process::Command;

use serde_json::Value;

use crate::support::{Sandbox, repository};

const KINDS: [&[&str]; 3] = [&["schema", "experiment"], &["schema", "scenario"], &["schema"]];

#[test]
fn each_kind_of_file_has_its_keys_at_the_root() {
    let roots = KINDS.map(|args| Sandbox::new().json(args));
    assert!(roots.iter().all(|root| root.get("anyOf").is_none() && root["additionalProperties"]["not"].is_object()));
    let has = |key: &str| roots.each_ref().map(|root| root["properties"][key].is_object());
    assert_eq!([has("sweep"), has("world")], [[true, false, true], [false, true, true]]);
    assert!(roots.iter().all(|root: &Value| !root.to_string().contains(r#"{"type":"null"}"#)));
}

/// How many errors taplo marks in these files.
fn errors(sandbox: &Sandbox, schema: &[&str], files: &[String]) -> usize {
    sandbox.write("schema.json", sandbox.ok(schema));
    let taplo = std::path::Path::new(&std::env::var("EVOCROWD_PYTHON").unwrap()).with_file_name("taplo");
    let schema = format!("file://{}", sandbox.path("schema.json").display());
    let args = ["check", "--no-auto-config", "--colors", "never", "--schema", &schema];
    let output = Command::new(taplo).args(args).args(files).current_dir(sandbox.path("")).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    println!("{log}");
    let count = log.lines().filter(|line| line.starts_with("error:")).count();
    assert_eq!(output.status.success(), count == 0);
    count
}

#[test]
#[ignore = "needs taplo beside EVOCROWD_PYTHON"]
fn taplo_passes_our_files_and_marks_one_typo_once() {
    let sandbox = Sandbox::new();
    let [experiment, scenario, either] = KINDS;
    sandbox.ok(&["new", "cars"]);
    sandbox.ok(&["new", "own", "--from", "command"]);
    let studies = std::fs::read_dir(repository("experiments")).unwrap().map(|entry| entry.unwrap().path());
    let studies = studies.map(|path| path.display().to_string()).filter(|path| path.ends_with(".toml"));
    for (own, files) in [(experiment, studies.collect()), (scenario, vec!["cars.toml".into(), "own.toml".into()])] {
        assert_eq!([own, either].map(|schema| errors(&sandbox, schema, &files)), [0, 0]);
    }
    let study = |table: &str| format!("scenarios = ['car-bridge']\nruns = 2\nseed = 1\n{table}");
    for (own, text) in [
        (scenario, sandbox.read("cars.toml").replacen("\nmax_speed", "\nmax_sped", 1)),
        (scenario, "duration = 3\n[detector]\nk = 2\nmethod = 'knn'\nalpa = 0.1".into()),
        (scenario, "duration = 3\n[parameters]\na = { min = 0, max = 1, strat = 0.5 }".into()),
        (scenario, "duration = 3\n[group.a]\ncount = 2\nbody = 'cra'".into()),
        (experiment, study("evaluatons = 5")),
        (experiment, study("[algorithm.big]\nbase = 'cne'\nblend = 0.1\npopulaton = 9")),
        (experiment, study("[scenario.a.replay]\nfile = 'a.csv'\nunit = 'm'\nfsp = 9")),
    ] {
        sandbox.write("typo.toml", &text);
        assert_eq!([own, either].map(|schema| errors(&sandbox, schema, &["typo.toml".into()])), [1, 1], "{text}");
    }
}
