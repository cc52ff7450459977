//! `evocrowd tune`.

use std::fmt::Write;

use serde_json::Value;

use crate::results::rows;
use crate::support::{Sandbox, recording};

/// People who walk along 8 m in four lanes at about `speed`, at 10 frames a second.
fn corridor(speed: f64) -> String {
    let mut text = String::new();
    for person in 0..24 {
        let pace = speed * (0.95 + 0.01 * f64::from(person * 7 % 11));
        for step in 0..(80.0 / pace) as u32 {
            let (x, y) = (pace * f64::from(step) / 10.0, 1.2 * f64::from(person % 4));
            writeln!(text, "{person} {} {x:.4} {y:.4}", person * 6 + step).unwrap();
        }
    }
    text
}

fn rates(scores: &Value) -> f64 {
    scores["outlier_rate"].as_f64().unwrap() + scores["missing_rate"].as_f64().unwrap()
}

#[test]
fn tuning_finds_the_walking_speed_and_a_rerun_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write("corridor.txt", corridor(0.8));
    let args = ["tune", "corridor.txt", "--fps", "10", "--unit", "m", "--set", "runs=2", "--set", "evaluations=120"];
    let answer = sandbox.json(&args);
    assert!(answer["after"]["fitness"].as_f64() < answer["before"]["fitness"].as_f64(), "{answer}");
    assert!((answer["parameters"]["preferred_speed"].as_f64().unwrap() - 0.8).abs() < 0.15, "{answer}");
    assert!(rates(&answer["floor"]) < 1.0 && sandbox.path(answer["best_file"].as_str().unwrap()).is_file());

    let runs = sandbox.read("results/corridor/runs.csv");
    let text = sandbox.ok(&args);
    for word in ["preferred_speed", "before", "after", "floor", "travel_time", "unfinished", "pinned down"] {
        assert!(text.contains(word), "no {word} in {text}");
    }
    sandbox.ok(&["run", "results/corridor/experiment.toml"]);
    assert_eq!(sandbox.read("results/corridor/runs.csv"), runs);
    sandbox.write("corridor.txt", corridor(0.9));
    sandbox.refused(&args, &["corridor.txt", "has changed"]);
}

#[test]
fn several_recordings_share_one_set_of_parameters() {
    let sandbox = Sandbox::new();
    sandbox.write("a/tracks.txt", corridor(0.8));
    sandbox.write("b/tracks.txt", corridor(1.0));
    let args = ["tune", "a/tracks.txt", "b/tracks.txt", "--fps", "10", "--unit", "m", "--out", "out"];
    let brief = ["runs=1", "evaluations=5", "sensitivity=false"].map(|set| ["--set", set]);
    sandbox.ok(&[&args, brief.as_flattened()].concat());
    assert_eq!(rows(&sandbox, "out/runs.csv")[0]["scenario"], "combined");
    let written = sandbox.read("out/experiment.toml");
    assert!(written.contains("[scenario.a.replay]") && written.contains("[scenario.b.replay]"), "{written}");
    sandbox
        .refused(&[&args, [["--geometry", "g.wkt"]; 3].as_flattened()].concat(), &["3 floor plans for 2 recordings"]);
}

#[test]
fn what_is_missing_is_named_by_its_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("t.txt", corridor(1.0));
    sandbox.refused(&["tune", "t.txt", "--unit", "m"], &["--fps"]);
    sandbox.refused(&["tune", "t.txt", "--fps", "10", "--unit", "m", "--controller", "orka"], &["did you mean `orca`"]);
    sandbox.refused(&["tune", "none.txt", "--fps", "10", "--unit", "m"], &["none.txt"]);
    assert!(!sandbox.path("results").exists());
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn tuning_on_the_bottleneck_comes_near_real_people() {
    let (tracks, geometry) = (recording("bottleneck_250/b250.txt"), recording("bottleneck_250/geometry.wkt"));
    let answer = Sandbox::new().json(&["tune", &tracks, "--fps", "25", "--unit", "cm", "--geometry", &geometry]);
    let after = &answer["after"];
    assert!(rates(&answer["before"]) > 1.0 && rates(after) <= 0.25, "{answer}");
    assert!(after["travel_time"].as_f64().unwrap() <= libm::log(1.1), "{after}");
    assert!(after["unfinished"].as_f64().unwrap() <= 0.02, "{after}");
}
