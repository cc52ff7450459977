//! What is stated holds above a champion's values, and those above the defaults.

use serde_json::Value;

use super::{assert_says, faults, said, train, with};
use crate::results::{number, rows};
use crate::support::Sandbox;

/// One walker, whose fitness is the time for 12 m.
const WALK: &str = "duration = 40\nobjectives.escape_time = 1\n[group.people]\nbody = 'pedestrian'\n\
                    start.center = [0, 0]\ngoal.line = [[12, -9], [12, 9]]\n";

/// A champion of the controller `calm` that walks at 1 m/s or a little more, with a parameter that is fixed.
fn walker() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("walk.toml", WALK);
    train(
        &sandbox,
        "scenarios = ['walk.toml']\ncontrollers = ['calm']\n[controller.calm]\nbase = 'orca'\n\
         parameters = { speed_sd = 0, noise = 0, relaxation_time = 0, preferred_speed = { max = 1.05, start = 1 } }",
    );
    sandbox
}

#[track_caller]
fn assert_walks_at(answer: &Value, speed: f64) {
    let seconds = answer["fitness"].as_f64().unwrap();
    assert!((12.0 / seconds - speed).abs() < 0.05, "{seconds} s");
}

#[test]
fn a_typed_parameter_wins_over_a_champion_however_that_comes() {
    let sandbox = walker();
    sandbox.write("frozen.toml", format!("{WALK}frozen = 'best.json'"));
    for command in ["simulate walk.toml --with best.json", "simulate best.json", "simulate frozen.toml"] {
        let plain = with(&sandbox, command, &[]);
        assert_walks_at(&plain, 1.025);
        assert_eq!(said(&plain, "notes") + &said(&plain, "warnings"), "", "{command}");
        let names = if command.contains("frozen") { &["orca"][..] } else { &["orca", "calm"] };
        for name in names {
            for key in ["preferred_speed", "preferred_speed.start"] {
                let answer = with(&sandbox, command, &[&format!("controller.{name}.parameters.{key}=0.6")]);
                assert_walks_at(&answer, 0.6);
                assert_eq!(said(&answer, "notes"), "", "{command} {name} {key}");
            }
        }
        // The default, when it is typed, is stated like any other value.
        assert_walks_at(&with(&sandbox, command, &["controller.orca.parameters.preferred_speed=1.4"]), 1.4);
        for (key, value) in
            [("orca.parameters.steering", "2"), ("orca.parameters.radius.max", "0.6"), ("network.hidden", "[3]")]
        {
            let answer = with(&sandbox, command, &[&format!("controller.{key}={value}")]);
            assert_says(&answer, "notes", &["no effect"]);
            assert_eq!(answer["fitness"], plain["fitness"]);
        }
    }
    assert_eq!(with(&sandbox, "simulate best.json", &["controller=social-force"])["controller"], "social-force");
    assert_says(
        &with(&sandbox, "simulate walk.toml --with best.json", &["controller=hybrid"]),
        "notes",
        &["`calm` drives"],
    );
}

#[test]
fn a_search_begins_at_a_new_start_value_and_goes_on_from_one_that_it_had() {
    let sandbox = walker();
    let again = |folder: &str, more: &[&str]| {
        let sets = [&["start=best.json", "evaluations=0"], more].concat();
        let answer = with(&sandbox, &format!("run train.toml --out {folder}"), &sets);
        (number(&rows(&sandbox, &format!("{folder}/runs.csv"))[0], "fitness"), answer)
    };
    let (seconds, answer) = again("same", &[]);
    assert!(seconds < 11.95, "{seconds}");
    assert_says(&answer, "notes", &["`start` keeps its tuned `preferred_speed`"]);
    let (seconds, answer) = again("new", &["controller.calm.parameters.preferred_speed.start=0.6"]);
    assert!((seconds - 20.0).abs() < 0.3, "{seconds}");
    assert_says(&answer, "notes", &["replace the values in `start` of `preferred_speed`"]);
    // With every default written out, the stored file means the same.
    sandbox.ok(&["run", "new/experiment.toml", "--out", "copy"]);
    assert_eq!(number(&rows(&sandbox, "copy/runs.csv")[0], "fitness"), seconds);
}

#[test]
fn a_mix_wins_over_the_shares_of_a_champion() {
    let sandbox = faults(&["mix"]);
    train(&sandbox, "scenarios = ['escape']\nscenario.escape.group.people.count = 8");
    sandbox.ok(&["run", "mix.toml", "--set", "runs=1"]);
    let runs = rows(&sandbox, "results/mix/runs.csv");
    assert_ne!(runs[0]["fitness"], runs[1]["fitness"]);
    for (run, shares) in runs.iter().zip([[1.0, 0.0], [0.0, 1.0]]) {
        let best: Value = serde_json::from_str(&sandbox.read(&format!("results/mix/{}", run["best_file"]))).unwrap();
        assert_eq!(["private_share", "public_share"].map(|name| best["parameters"][name].as_f64().unwrap()), shares);
    }
    for command in ["simulate best.json", "simulate escape --with best.json"] {
        with(&sandbox, &format!("{command} --out x.csv"), &["controller.self-conscious.mix={private=1}"]);
        assert!(rows(&sandbox, "x.csv").iter().all(|row| ["private", "blended"].contains(&row["profile"].as_str())));
        let plain = with(&sandbox, command, &[]);
        for change in ["profiles=tuned", "ratings.public.speed=1"] {
            let changed = with(&sandbox, command, &[&format!("controller.self-conscious.{change}")]);
            assert_ne!(changed["fitness"], plain["fitness"], "{command} {change}");
        }
    }
}

#[test]
fn each_setting_that_differs_from_the_training_is_listed() {
    let sandbox = Sandbox::new();
    let cars = "duration = 1\n[group.cars]\nbody = 'car'\nstart.center = [0, 0]\ngoal.center = [30, 0]\n";
    sandbox.write("own.toml", format!("rate = 20\ndecide_every = 2\n{cars}sense_scale = 5\nmax_speed = 2"));
    sandbox.write("other.toml", cars);
    sandbox.write("frozen.toml", format!("{cars}frozen = 'best.json'"));
    train(&sandbox, "scenarios = ['own.toml']");
    let answers = [
        with(&sandbox, "simulate other.toml --with best.json", &[]),
        with(&sandbox, "simulate frozen.toml", &[]),
        with(&sandbox, "check train.toml", &["validate=[other.toml]"]),
        with(&sandbox, "run train.toml --out on", &["scenarios=[other.toml]", "start=best.json"]),
    ];
    let words =
        ["`sense_scale` was 5 and is 50", "`max_speed` was 2 and is 15", "`rate` was 20", "`decide_every` was 2"];
    answers.iter().for_each(|answer| assert_says(answer, "warnings", &words));
    assert_eq!(said(&with(&sandbox, "simulate own.toml --with best.json", &[]), "warnings"), "");

    let wider = "controller.network.hidden=[9]";
    assert_says(
        &with(&sandbox, "simulate best.json", &[wider]),
        "notes",
        &["`controller.network.hidden` has no effect"],
    );
    let answer = with(&sandbox, "check train.toml", &["start=best.json", "evaluations=0", wider]);
    assert_says(&answer, "notes", &["keeps its shape"]);
}
