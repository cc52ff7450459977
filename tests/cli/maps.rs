//! `map-elites` in an experiment: its axes, and the files and tables of its map.

use std::collections::BTreeSet;

use evocrowd::Simulation;

use crate::results::{number, rows};
use crate::support::Sandbox;

const RUN: [&str; 4] = ["run", "x.toml", "--out", "out"];

fn experiment(lines: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let short = "scenario.short = { base = 'car-bridge', duration = 2, group.cars.count = 3 }";
    let file = format!("algorithms = ['map-elites']\nruns = 1\nsensitivity = false\n{short}\n{lines}");
    sandbox.write("x.toml", file);
    sandbox
}

/// Checks that each elite's file scores what its row says and lies in its cell, and that one is as good as the champion.
fn assert_is_true(sandbox: &Sandbox, axes: [&str; 2]) {
    let (elites, mut cells) = (rows(sandbox, "out/maps.csv"), BTreeSet::new());
    assert!(elites.len() > 2, "{elites:?}");
    for row in &elites {
        let saved = Simulation::builder(sandbox.path(&format!("out/{}", row["best_file"])).to_str().unwrap());
        let saved = saved.build().unwrap();
        let played = saved.run(saved.seed()).unwrap();
        assert_eq!(played.fitness(), number(row, "fitness"));
        assert!(number(row, "fresh_fitness").is_finite());
        for (letter, axis) in ["x", "y"].into_iter().zip(axes) {
            let value = played.objectives().find(|(name, _)| *name == axis).unwrap().1;
            assert_eq!((value, row[&format!("map.{letter}_axis")].as_str()), (number(row, axis), axis));
            let [bin, low, high] = ["bin", "low", "high"].map(|end| number(row, &format!("map.{letter}_{end}")));
            assert!((bin == 1.0 || low <= value) && (bin == 10.0 || value <= high), "{row:?}");
        }
        assert!(cells.insert(row["best_file"].clone()));
    }
    let run = &rows(sandbox, "out/runs.csv")[0];
    assert!(elites.iter().any(|row| number(row, "fitness") <= number(run, "fitness")));
    let folder = sandbox.path(&format!("out/{}", run["best_file"])).with_file_name("map");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), cells.len());
}

#[test]
fn every_cell_has_a_champion_that_lies_in_it_also_when_extended_or_resampled() {
    for lines in ["", "resample = true"] {
        let sandbox = experiment(&format!("scenarios = ['short']\nevaluations = 130\n{lines}"));
        sandbox.ok(&[&RUN[..], &["--set", "evaluations=40"]].concat());
        sandbox.ok(&RUN);
        assert_is_true(&sandbox, ["mean_speed", "mean_spacing"]);
    }
}

#[test]
fn the_champions_cell_has_its_test_scores_and_the_axes_change_no_fitness() {
    let sandbox =
        experiment("scenarios = ['short']\nevaluations = 30\nalgorithm.map-elites.axes = ['turning', 'goal']");
    sandbox.ok(&RUN);
    assert_is_true(&sandbox, ["turning", "goal"]);
    let (run, elites) = (&rows(&sandbox, "out/runs.csv")[0], rows(&sandbox, "out/maps.csv"));
    let best = elites.iter().find(|row| row["fitness"] == run["fitness"]).unwrap();
    for column in ["fresh_fitness", "fresh_goal", "fresh_share_under_threshold"] {
        assert_eq!(best[column], run[column]);
    }
    let sum = 2.0 * number(run, "distance") + 2.0 * number(run, "collisions") + number(run, "turning");
    assert!((sum - number(run, "fitness")).abs() < 1e-9 && number(run, "goal") > 0.0);
}

#[test]
fn a_measure_and_a_comparison_without_weight_are_axes() {
    let sandbox = experiment(
        "scenarios = ['door']\nevaluations = 12\ntest_episodes = 2\nreference = { simulate = 'orca', starts = 2 }
        algorithm.map-elites = { axes = ['door.flow', 'outlier_distance'], population = 4 }
        [scenario.door]
        duration = 12
        measure.door.line = [[6, -9], [6, 12]]
        [scenario.door.group.people]
        body = 'pedestrian'
        count = 24
        start = { x = [0, 5], y = [0, 4] }
        goal = { line = [[8, -9], [8, 12]] }",
    );
    sandbox.ok(&RUN);
    assert_is_true(&sandbox, ["door.flow", "outlier_distance"]);
    let measured = &rows(&sandbox, "out/measures.csv")[0];
    assert!(
        (number(&rows(&sandbox, "out/runs.csv")[0], "fresh_door.flow") - number(measured, "simulated")).abs() < 1e-9
    );
}

#[test]
fn a_misspelt_axis_is_refused_at_its_line() {
    let sandbox = experiment("scenarios = ['short']\n[algorithm.map-elites]\naxes = ['mean_speed', 'turnin']");
    sandbox.refused(&["check", "x.toml"], &["x.toml:7", "algorithm.map-elites.axes", "did you mean `turning`"]);
}

#[test]
fn every_built_in_scenario_has_the_usual_axes() {
    let listed = Sandbox::new().json(&["list"]);
    let names = listed["scenarios"].as_array().unwrap().iter().map(|scenario| scenario["name"].as_str().unwrap());
    let names = Vec::from_iter(names);
    assert!(names.len() >= 13, "{names:?}");
    for name in &names[..13] {
        let simulation = Simulation::builder(*name).set("duration=1").descriptors([""; 0]).build().unwrap();
        assert_eq!(simulation.space().descriptors, ["mean_speed", "mean_spacing"]);
    }
}
