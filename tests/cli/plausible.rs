//! What `detect` says of crowds that its rates pass, and of crowds far from the origin.

use std::f64::consts::TAU;

use serde_json::{Value, json};

use crate::results::{column, number, rows};
use crate::support::{Sandbox, recording};

/// An id, a time and a place.
type Sample = (u32, f64, [f64; 2]);

const HALL: [[f64; 2]; 4] = [[-1.0, -1.0], [15.0, -1.0], [15.0, 8.0], [-1.0, 8.0]];

/// Forty people cross a hall in eight lanes, a metre apart, for eight seconds each.
fn hall() -> Vec<Sample> {
    let walk = |id: u32| {
        let (speed, start) = (1.2 + 0.005 * f64::from(id * 7 % 40), 12.0 * f64::from(id / 8));
        (0..=160)
            .map(|tick| f64::from(tick) / 20.0)
            .map(move |time| (id, start + time, [speed * time, f64::from(id % 8)]))
    };
    (0..40).flat_map(walk).collect()
}

fn write(sandbox: &Sandbox, name: &str, samples: &[Sample], change: impl Fn(Sample) -> [f64; 2]) {
    let row =
        |&sample: &Sample| format!("{},{},{:.4},{:.4}\n", sample.0, sample.1, change(sample)[0], change(sample)[1]);
    sandbox.write(name, format!("id,time_s,x_m,y_m\n{}", String::from_iter(samples.iter().map(row))));
}

fn polygon(corners: &[[f64; 2]], [east, north]: [f64; 2]) -> String {
    let points = corners.iter().chain(&corners[..1]).map(|[x, y]| format!("{} {}", x + east, y + north));
    format!("POLYGON (({}))", Vec::from_iter(points).join(", "))
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    write(&sandbox, "real.csv", &hall(), |sample| sample.2);
    sandbox.write("plan.wkt", polygon(&HALL, [0.0; 2]));
    sandbox
}

fn swapped((_, _, [x, y]): Sample) -> [f64; 2] {
    [y, x]
}

/// 25 cm from side to side along `axis`, twice a second.
fn zigzag(axis: usize) -> impl Fn(Sample) -> [f64; 2] {
    move |(_, time, mut place)| {
        place[axis] += 0.125 * libm::sin(2.0 * TAU * time);
        place
    }
}

const DETECT: [&str; 6] = ["detect", "tracks.csv", "--reference", "real.csv", "--geometry", "plan.wkt"];

fn detect(sandbox: &Sandbox, samples: &[Sample], change: impl Fn(Sample) -> [f64; 2]) -> Value {
    write(sandbox, "tracks.csv", samples, change);
    sandbox.json(&DETECT)
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not {expected}");
}

#[test]
fn the_facts_of_a_plain_crowd_are_those_worked_out_by_hand() {
    let sandbox = sandbox();
    let answer = detect(&sandbox, &hall(), |sample| sample.2);
    let facts = &answer["plausibility"]["tracks"];
    assert_eq!((facts, &answer["warnings"]), (&answer["plausibility"]["reference"], &json!([])));
    for (key, expected) in [
        ("share_off_floor", 0.0),
        ("wall_crossings", 0.0),
        ("least_distance_m", 1.0),
        ("peak_density_per_m2", 3.0 / std::f64::consts::PI),
        ("unfiltered_speed_m_s", 1.2975),
        ("filtered_speed_m_s", 1.2975),
        ("travel_time_s", 8.0),
    ] {
        assert_near(&facts[key], expected, 1e-3);
    }
    let alone = sandbox.json(&["detect", "real.csv"])["plausibility"].take();
    assert!(alone["reference"].is_null() && alone["tracks"]["share_off_floor"].is_null());
    assert!(sandbox.ok(&["detect", "real.csv"]).contains("only with --geometry"));
}

#[test]
fn swapped_axes_are_said_in_text_json_and_files() {
    let sandbox = sandbox();
    let answer = detect(&sandbox, &hall(), swapped);
    let off = hall().iter().filter(|sample| sample.2[0] > 8.001).count() as f64 / hall().len() as f64;
    assert_near(&answer["plausibility"]["tracks"]["share_off_floor"], off, 1e-3);
    assert_eq!(answer["plausibility"]["tracks"]["wall_crossings"], 40);
    assert_eq!(answer["plausibility"]["disagreements"], json!(["share_off_floor", "wall_crossings"]));
    let warning = "disagree in the share off the floor";
    assert!(answer["warnings"].to_string().contains(warning));

    let text = sandbox.ok(&[&DETECT[..], &["--out", "found"]].concat());
    assert!(text.lines().any(|line| line.starts_with("wall crossings") && line.ends_with("they disagree")), "{text}");
    assert!(sandbox.read("found/report.html").contains(warning));
    assert_near(&number(&rows(&sandbox, "found/tables/plausibility.csv")[0], "tracks").into(), off, 1e-3);
    let mut record: Value = serde_json::from_str(&sandbox.read("found/detection.json")).unwrap();
    assert_eq!(record["plausibility"], answer["plausibility"]);

    // A record needs nothing but its recipe.
    record.as_object_mut().unwrap().retain(|key, _| ["format", "version", "sources", "detector"].contains(&&key[..]));
    sandbox.write("found/detection.json", format!("{record:#}"));
    assert!(sandbox.stderr(&["report", "found"], 0).contains(warning));
    assert!(sandbox.read("found/detection.json").contains("share_off_floor"));
}

#[test]
fn each_impossible_habit_is_named_alone() {
    let sandbox = sandbox();
    let disagreements = |answer: Value| answer["plausibility"]["disagreements"].clone();
    assert_eq!(disagreements(detect(&sandbox, &hall(), zigzag(1))), json!(["unfiltered_speed_m_s"]));
    let reversed = sandbox.json(&["detect", "real.csv", "--reference", "tracks.csv"]);
    assert_eq!(disagreements(reversed), json!(["unfiltered_speed_m_s"]));

    let merging = |(id, time, [x, y]): Sample| [x, if id == 1 { (time / 4.0).min(1.0) } else { y }];
    assert_eq!(disagreements(detect(&sandbox, &hall(), merging)), json!(["least_distance_m"]));

    let together =
        Vec::from_iter(hall().into_iter().map(|(id, time, place)| (id, time - 12.0 * f64::from(id / 8), place)));
    let packed = |(id, time, _): Sample| [1.3 * time + 0.2 * f64::from(id / 8), 0.2 * f64::from(id % 8)];
    assert_eq!(disagreements(detect(&sandbox, &together, packed)), json!(["peak_density_per_m2"]));

    let short = Vec::from_iter(hall().into_iter().filter(|sample| sample.1 % 12.0 <= 4.0));
    write(&sandbox, "tracks.csv", &short, |sample| sample.2);
    let by_speed = sandbox.json(&[&DETECT[..], &["--whole-tracks", "--metrics", "speed.mean"]].concat());
    assert_eq!(disagreements(by_speed), json!(["travel_time_s"]));
}

#[test]
fn a_head_that_leans_over_a_wall_does_not_cross_it() {
    let sandbox = sandbox();
    sandbox.write("plan.wkt", format!("{} LINESTRING (2 0.5, 7 0.5)", polygon(&HALL, [0.0; 2])));
    for (reach, crossings) in [(0.6, 0), (0.8, 10)] {
        let bump = |x: f64| reach * (1.0 - (x - 4.5).abs() / 2.0).max(0.0);
        let answer = detect(&sandbox, &hall(), |(id, _, [x, y])| [x, if id % 8 == 0 { bump(x) } else { y }]);
        assert_eq!(answer["plausibility"]["tracks"]["wall_crossings"], crossings);
    }
}

#[test]
fn the_verdicts_are_the_same_far_from_the_origin() {
    let sandbox = Sandbox::new();
    let judge = |[east, north]: [f64; 2], metrics: &str| {
        let wavy = |width: f64| {
            move |(id, time, [x, y]): Sample| [x + east, y + width * libm::sin(time + f64::from(id * id)) + north]
        };
        write(&sandbox, "real.csv", &hall(), wavy(0.2));
        write(&sandbox, "tracks.csv", &hall(), wavy(0.23));
        sandbox.write("plan.wkt", polygon(&HALL, [east, north]));
        let answer = sandbox.json(&[&DETECT[..], &["--metrics", metrics, "--out", "found"]].concat());
        (answer, rows(&sandbox, "found/segments.csv"))
    };
    for metrics in ["speed.mean,curvature.mean,nearest_distance.min", "wall_distance.min,neighbors.mean,speed.sd"] {
        let (near, near_segments) = judge([0.0; 2], metrics);
        assert!(near["outlier_rate"].as_f64().unwrap() > 0.0);
        for offset in [[90_000.0; 2], [500_000.0, 5_500_000.0]] {
            let (far, segments) = judge(offset, metrics);
            for key in ["outlier_rate", "missing_rate", "floor", "warnings"] {
                assert_eq!(far[key], near[key], "{key} of {metrics} at {offset:?}");
            }
            assert_eq!(column(&segments, "outlier"), column(&near_segments, "outlier"));
            for (key, value) in near["plausibility"]["tracks"].as_object().unwrap() {
                assert_near(&far["plausibility"]["tracks"][key], value.as_f64().unwrap(), 1e-6);
            }
            let shifts = metrics.split(',').map(|metric| (metric, 0.0)).chain(["x_m", "y_m"].into_iter().zip(offset));
            for (name, shift) in shifts {
                let mut pairs = segments.iter().zip(&near_segments);
                assert!(
                    pairs.all(|(far, near)| (number(far, name) - shift - number(near, name)).abs() < 1e-5),
                    "{name}"
                );
            }
        }
    }
}

/// A run of the series, whose plan becomes `plan.wkt`.
fn run_of_series(sandbox: &Sandbox, name: &str, fps: f64) -> Vec<Sample> {
    std::fs::copy(recording(&format!("series/{name}.wkt")), sandbox.path("plan.wkt")).unwrap();
    let text = std::fs::read_to_string(recording(&format!("series/{name}.txt"))).unwrap();
    let sample = |line: &str| {
        let fields: Vec<f64> = line.split_whitespace().map(|field| field.parse().unwrap()).collect();
        (fields[0] as u32, fields[1] / fps, [fields[2] / 100.0, fields[3] / 100.0])
    };
    text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).map(sample).collect()
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn a_recording_with_swapped_axes_or_a_zigzag_scores_the_floor_and_gets_a_warning() {
    let sandbox = Sandbox::new();
    let real = run_of_series(&sandbox, "uo-100-180-180", 16.0);
    write(&sandbox, "real.csv", &real, |sample| sample.2);
    for (answer, fact) in [
        (detect(&sandbox, &real, swapped), "share_off_floor"),
        (detect(&sandbox, &real, zigzag(0)), "unfiltered_speed_m_s"),
    ] {
        assert!(answer["outlier_rate"].as_f64().unwrap() < 0.15, "{answer}");
        assert_eq!(answer["plausibility"]["disagreements"][0], fact);
        // The mean speed that PedPy reads from this file.
        assert_near(&answer["plausibility"]["reference"]["unfiltered_speed_m_s"], 1.2545, 1e-3);
    }
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn halves_and_runs_of_real_people_get_no_warning() {
    let sandbox = Sandbox::new();
    for (name, fps, other) in [("uo-100-180-180", 16.0, "uo-180-180-095"), ("b250", 25.0, "b200")] {
        write(&sandbox, "other.csv", &run_of_series(&sandbox, other, fps), |sample| sample.2);
        std::fs::rename(sandbox.path("plan.wkt"), sandbox.path("other.wkt")).unwrap();
        let real = run_of_series(&sandbox, name, fps);
        let middle = real.iter().map(|sample| sample.1).sum::<f64>() / real.len() as f64;
        let splits: [&dyn Fn(&Sample) -> bool; 2] = [&|sample| sample.0 % 2 == 0, &|sample| sample.1 < middle];
        for split in splits {
            let (one, rest): (Vec<Sample>, Vec<Sample>) = real.iter().copied().partition(split);
            write(&sandbox, "real.csv", &rest, |sample| sample.2);
            assert_eq!(detect(&sandbox, &one, |sample| sample.2)["warnings"], json!([]), "{name}");
        }
        write(&sandbox, "tracks.csv", &real, |sample| sample.2);
        let against = ["--reference", "other.csv", "--reference-geometry", "other.wkt", "--geometry", "plan.wkt"];
        assert_eq!(sandbox.json(&[&DETECT[..2], &against].concat())["warnings"], json!([]), "{name}");
    }
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn a_tuned_simulation_gets_no_warning() {
    let sandbox = Sandbox::new();
    write(&sandbox, "real.csv", &run_of_series(&sandbox, "uo-100-180-180", 16.0), |sample| sample.2);
    sandbox.write("x.toml", "[replay]\nfile = 'real.csv'\ngeometry = 'plan.wkt'");
    // What `tune` finds for this recording.
    let tuned = [
        "radius=0.233",
        "preferred_speed=1.36",
        "speed_sd=0.131",
        "time_horizon=0.658",
        "time_horizon_obstacle=4.13",
        "max_neighbors=12",
        "relaxation_time=0.38",
        "noise=0.184",
    ]
    .map(|assignment| format!("--set=controller.orca.parameters.{assignment}"));
    sandbox.ok(&[&["simulate", "x.toml", "--out", "tracks.csv"], &tuned.each_ref().map(String::as_str)[..]].concat());
    let answer = sandbox.json(&DETECT);
    assert!(answer["outlier_rate"].as_f64().unwrap() < 0.15, "{answer}");
    assert_eq!(answer["warnings"], json!([]));
}
