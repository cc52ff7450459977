//! The recombination weights of CMA-ES, for new searches and for stored ones.

use evocrowd::{Algorithm, Parameter, Score, Search, Space};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::results::{number, rows};
use crate::support::Sandbox;

fn space() -> Space {
    Space::new().parameter(Parameter::new("a", 0.0, 1.0, 0.5)).parameter(Parameter::new("b", 0.0, 1.0, 0.5))
}

fn seven() -> Algorithm {
    Algorithm::new("cmaes").unwrap().set("population", 7).unwrap().set("restarts", true).unwrap()
}

#[test]
fn a_new_search_has_the_weights_of_the_tutorial() {
    let saved: Value = serde_json::from_str(&Search::new(&seven(), &space(), 1).unwrap().save()).unwrap();
    let weights = saved["search"]["state"]["cmaes"]["strategy"]["constants"]["weights"].as_array().unwrap();
    let rounded: Vec<String> = weights.iter().map(|weight| format!("{:.4}", weight.as_f64().unwrap())).collect();
    // ln 4, ln 2 and ln(4/3), as shares of their sum.
    assert_eq!(rounded, ["0.5856", "0.2928", "0.1215"]);
}

#[test]
fn a_search_that_was_saved_without_the_key_keeps_its_weights_through_restarts() {
    let mut unbroken =
        Search::new(&seven().set("recombination", "mu").unwrap().set("scouts", 3).unwrap(), &space(), 1).unwrap();
    let saved = unbroken.save();
    let body = saved.split_once(",\"search\":").unwrap().1.strip_suffix('}').unwrap();
    let body = body.replace(",\"recombination\":\"mu\"", "");
    assert!(!body.contains("recombination"));
    let sha256: String = Sha256::digest(&body).iter().map(|byte| format!("{byte:02x}")).collect();
    let mut saved = format!("{{\"format\":1,\"sha256\":\"{sha256}\",\"search\":{body}}}");
    // The strategy is built anew after the scouts, as at a restart.
    let algorithm = seven().set("scouts", 3).unwrap();
    for _ in 0..4 {
        let mut restored = Search::restore(&algorithm, &space(), &saved).unwrap();
        assert_eq!(restored.ask(), unbroken.ask());
        let scores: Vec<Score> = unbroken.ask().iter().map(|genome| Score::new(genome.parameters[0])).collect();
        unbroken.tell(&scores).unwrap();
        restored.tell(&scores).unwrap();
        saved = restored.save();
    }
    assert!(Search::restore(&algorithm.set("recombination", "lambda").unwrap(), &space(), &saved).is_err());
}

#[cfg(unix)]
#[test]
fn a_folder_and_a_stored_experiment_keep_their_weights() {
    /// The champion of this experiment's first run at commit 73ddb1c.
    const RELEASED: f64 = 1.3856446559451048;
    let sandbox = Sandbox::new();
    sandbox.write(
        "x.toml",
        r#"scenarios = ['own']
algorithms = ['cmaes']
runs = 1
evaluations = 20
sensitivity = false
algorithm.cmaes.population = 7
[scenario.own]
command = ['sh', '-c', 'while read -r r; do x=${r#*\"x\":}; echo "{\"objectives\": {\"f\": ${x%%\}*}}}"; done']
parameters.x = { min = 1, max = 3, start = 2.9 }"#,
    );
    let champion = |args: &[&str], out: &str| {
        sandbox.ok(&[&["run", "--out", out], args].concat());
        number(&rows(&sandbox, &format!("{out}/runs.csv"))[0], "parameter.x")
    };
    let new = champion(&["x.toml"], "new");
    assert_ne!(new, RELEASED);
    assert_eq!(champion(&["new/experiment.toml"], "new-again"), new);

    champion(&["x.toml", "--set", "algorithm.cmaes.recombination=mu", "--set", "evaluations=5"], "old");
    assert_eq!(champion(&["x.toml"], "old"), RELEASED);
    sandbox.refused(&["run", "x.toml", "--out", "old", "--set", "algorithm.cmaes.recombination=lambda"], &["mu"]);
    sandbox.write("stored.toml", sandbox.read("new/experiment.toml").replace("recombination = \"lambda\"\n", ""));
    assert_eq!(champion(&["stored.toml"], "stored"), RELEASED);
}
