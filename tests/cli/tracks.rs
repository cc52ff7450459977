//! `inspect` and `convert`.

mod exports;
mod reading;

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Sandbox, recording, repository};

/// Two people at 1.25 m/s, in centimetres at 25 frames per second, with no header.
fn walkers() -> Sandbox {
    let sandbox = Sandbox::new();
    let rows = (1..=2).flat_map(|id| (0..=50).map(move |frame| format!("{id} {frame} {} {}\n", 5 * frame, 100 * id)));
    sandbox.write("walk.txt", rows.collect::<String>());
    sandbox
}

const STATED: [&str; 4] = ["--fps", "25", "--unit", "cm"];

#[track_caller]
fn assert_near(found: &Value, expected: &Value, tolerance: f64, what: &str) {
    assert!(
        (found.as_f64().unwrap() - expected.as_f64().unwrap()).abs() <= tolerance,
        "{what}: {found}, not {expected}"
    );
}

#[test]
fn inspect_prints_the_figures_and_says_what_it_decided() {
    let (sandbox, args) = (walkers(), [&["inspect", "walk.txt"][..], &STATED].concat());
    let found = sandbox.json(&args);
    let bounds = json!({"xmin": 0.0, "ymin": 1.0, "xmax": 2.5, "ymax": 2.0});
    let expected =
        json!({"format": "juelich_txt", "fps": 25.0, "agents": 2, "rows": 102, "duration_s": 2.0, "bbox_m": bounds});
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&found[key], value, "{key}"));
    assert_near(&found["mean_speed_mps"], &json!(1.25), 1e-9, "speed");
    assert!(sandbox.ok(&args).contains("1.250 m/s"));
    assert!(sandbox.stderr(&args, 0).contains("read as `id frame x y`"));
    assert!(sandbox.stderr(&["inspect", "walk.txt", "--fps", "25", "--unit", "m"], 0).contains("125.0 m/s is faster"));
    sandbox.refused(&["inspect", "walk.txt"], &["walk.txt", "--fps", "--unit"]);
    sandbox.refused(&["inspect", "nothing.txt"], &["nothing.txt"]);
}

#[test]
fn convert_writes_every_format_at_the_same_speed_and_spares_its_input() {
    let sandbox = walkers();
    for (name, rows) in [("a.txt", 102), ("new/a.csv.gz", 102), ("a.sqlite", 102), ("a.bin", 42), ("combine.bin", 66)] {
        assert_eq!(sandbox.json(&[&["convert", "walk.txt", name][..], &STATED].concat())["rows"], rows);
        let found = sandbox.json(&["inspect", name, "--unit", "m"]);
        assert_eq!(found["rows"], rows);
        assert_near(&found["mean_speed_mps"], &json!(1.25), 1e-6, name);
    }
    assert_eq!(sandbox.json(&["convert", "a.txt", "--out", "b.txt", "--out-fps", "5"])["rows"], 22);
    sandbox.refused(&["convert", "a.txt", "./a.txt"], &["would be lost"]);
}

#[test]
fn a_gzip_bomb_is_refused() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(&vec![b' '; 1 << 20]).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("bomb.txt.gz", packer.finish().unwrap().repeat(4000));
    sandbox.refused(&["inspect", "bomb.txt.gz"], &["limit of 500 MB"]);
}

/// Each recording's expected figures, and the arguments that name and describe it.
fn recordings() -> Vec<(Vec<String>, Value)> {
    let expected: Value = serde_json::from_str(&std::fs::read_to_string(recording("expected.json")).unwrap()).unwrap();
    let describe = |(name, figures): (&String, &Value)| {
        let mut args = vec![recording(name)];
        for (key, value) in figures["user_must_state"].as_object().unwrap() {
            let value = value.as_str().map_or(value.to_string(), str::to_owned);
            args.extend([format!("--{key}"), if key == "homography" { recording(&value) } else { value }]);
        }
        (args, figures.clone())
    };
    let all: Vec<_> = expected["files"].as_object().unwrap().iter().map(describe).collect();
    assert!(all.len() >= 17);
    all
}

fn command<'a>(name: &'a str, args: &'a [String], more: &[&'a str]) -> Vec<&'a str> {
    [name].into_iter().chain(args.iter().map(String::as_str)).chain(more.iter().copied()).collect()
}

#[track_caller]
fn assert_figures(found: &Value, expected: &Value, what: &str) {
    assert_eq!((&found["agents"], &found["gaps"]), (&expected["agents"], &json!(0)), "{what}");
    for key in ["t_first_s", "duration_s", "mean_speed_mps", "max_step_speed_mps", "median_step_s"] {
        assert_near(&found[key], &expected[key], 1e-3, &format!("{what} {key}"));
    }
    for key in ["xmin", "ymin", "xmax", "ymax"] {
        assert_near(&found["bbox_m"][key], &expected["bbox_m"][key], 1e-3, &format!("{what} {key}"));
    }
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn every_recording_gives_its_expected_figures_and_keeps_them_as_csv() {
    let sandbox = Sandbox::new();
    for (args, expected) in recordings() {
        let found = sandbox.json(&command("inspect", &args, &[]));
        assert_eq!((&found["format"], &found["rows"]), (&expected["format"], &expected["rows"]), "{args:?}");
        assert_eq!(found["fps"].as_f64(), expected["fps"].as_f64(), "{args:?}");
        assert_figures(&found, &expected, &args[0]);
        assert_eq!(found["geometry"].is_string(), args[0].ends_with(".h5") || args[0].ends_with(".sqlite"));
        if args.len() > 1 {
            sandbox
                .refused(&["inspect", &args[0]], &args[1..].iter().step_by(2).map(String::as_str).collect::<Vec<_>>());
        }
        sandbox.ok(&command("convert", &args, &["copy.csv"]));
        assert_figures(&sandbox.json(&["inspect", "copy.csv"]), &expected, &format!("{} as CSV", args[0]));
    }
}

/// What PedPy finds in each of a sandbox's files.
pub fn pedpy(sandbox: &Sandbox, names: &[&str]) -> Vec<Value> {
    peer("pedpy_speeds.py", sandbox, names)
}

/// What a script of `tests/peers` prints about each of a sandbox's files.
fn peer(script: &str, sandbox: &Sandbox, names: &[&str]) -> Vec<Value> {
    let python = std::env::var("EVOCROWD_PYTHON").expect("set EVOCROWD_PYTHON to a Python with PedPy");
    let paths = names.iter().map(|name| sandbox.path(name));
    let output = Command::new(python).arg(repository(&format!("tests/peers/{script}"))).args(paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let found: Vec<Value> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect();
    assert_eq!(found.len(), names.len());
    found
}

#[test]
#[ignore = "needs EVOCROWD_DATA and EVOCROWD_PYTHON"]
fn pedpy_loads_what_convert_writes_and_finds_the_same_speeds() {
    let sandbox = walkers();
    sandbox.write("room.wkt", "POLYGON ((-1 0, 4 0, 4 3, -1 3, -1 0))");
    let walk = [&["walk.txt", "--geometry", "room.wkt"][..], &STATED].concat().into_iter().map(str::to_owned).collect();
    let mut cases = vec![(walk, json!({"agents": 2, "mean_speed_mps": 1.25}))];
    // The largest recordings add time, and no new kind of file.
    cases.extend(recordings().into_iter().filter(|(_, expected)| expected["rows"].as_u64() < Some(50_000)));
    let mut written = Vec::new();
    for (index, (args, original)) in cases.iter().enumerate() {
        for name in [format!("{index}.txt"), format!("{index}.sqlite")] {
            let notes = sandbox.json(&command("convert", args, &[&name]))["notes"].to_string();
            written.push((name, original, notes.contains("resampled")));
        }
    }
    let found = pedpy(&sandbox, &written.iter().map(|(name, ..)| name.as_str()).collect::<Vec<_>>());
    for ((name, original, resampled), theirs) in written.iter().zip(&found) {
        let ours = sandbox.json(&["inspect", name]);
        for key in ["fps", "agents", "rows", "mean_speed_mps"] {
            assert_near(&theirs[key], &ours[key], 1e-6, &format!("{name} {key}"));
        }
        assert_eq!(theirs["agents"], original["agents"]);
        // Resampling cuts corners, and up to a frame from each end of a track.
        assert_near(&theirs["mean_speed_mps"], &original["mean_speed_mps"], if *resampled { 0.01 } else { 1e-3 }, name);
    }
    found[..2].iter().for_each(|walk| assert_near(&walk["individual_speed_mps"], &json!(1.25), 1e-9, "PedPy's speed"));
    assert_eq!(found[1]["area_m2"], 15.0);
}
