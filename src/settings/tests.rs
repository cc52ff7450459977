use std::path::Path;

use serde::Deserialize;

use super::*;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
struct Outer {
    runs: usize,
    names: Vec<String>,
    inner: Inner,
    items: Vec<Inner>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
struct Inner {
    sigma: f64,
}

fn load(text: &str, assignments: &[&str]) -> std::result::Result<Outer, String> {
    let attempt = || {
        let mut document = Document::parse(text, Path::new("x.toml"))?;
        assignments.iter().try_for_each(|assignment| document.assign(assignment))?;
        decode(document.table.clone()).map_err(|error| document.locate(error))
    };
    attempt().map_err(|error| error.to_string())
}

#[test]
fn an_unknown_key_shows_its_line_and_the_nearest_valid_key() {
    let message = load("runs = 1\n\n[inner]\nSigam = 2", &[]).unwrap_err();
    assert!(message.starts_with("x.toml:4: `inner.Sigam`: unknown key"), "{message}");
    assert!(message.contains("did you mean `sigma`?"), "{message}");
}

#[test]
fn a_bad_value_in_a_list_shows_its_own_line() {
    let message = load("items = [\n{ sigma = 1 },\n{ sigma = \"2\" },\n]", &[]).unwrap_err();
    assert!(message.starts_with("x.toml:3: `items.1.sigma`"), "{message}");
    assert!(load("[inner]\nsigma = nan", &[]).unwrap_err().starts_with("x.toml:2: `inner.sigma`: NaN"));
}

#[test]
fn assignments_change_keys_and_take_the_blame_for_them() {
    let changed = load("runs = 1\nitems = [{}]", &["runs=3", "items.0.sigma = 0.5", "names=[cne, neat]"]).unwrap();
    assert_eq!((changed.runs, changed.items[0].sigma, changed.names.join("+").as_str()), (3, 0.5, "cne+neat"));
    assert!(load("runs = 1", &["runs=-3"]).unwrap_err().starts_with("--set runs=-3: `runs`"));
    assert!(load("runs = 1", &["iner.sigma=1"]).unwrap_err().starts_with("--set iner.sigma=1: `iner`"));
    assert!(load("runs = 1", &["runs.deep=1"]).unwrap_err().contains("`runs` has no part `deep`"));
}

#[test]
fn syntax_errors_name_their_likely_cause() {
    for (text, cause) in [
        ("My study\nruns = 1", "title"),
        ("[inner]\nsigma = 0,5", "decimal point"),
        ("names = [“a”]", "curly quotes"),
        ("names = [\"a\"; \"b\"]", "semicolons"),
        ("names = [\"C:\\data\"]", "forward slashes"),
    ] {
        let message = load(text, &[]).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
