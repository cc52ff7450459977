//! Files as other programs write them: each reads right, or is refused with a remedy that works.

use serde_json::{Value, json};

use super::assert_near;
use crate::support::{Sandbox, repository};

fn fault(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/faults/{name}"))).unwrap()
}

/// Three people for 2 s at 1.2 m/s and 5 frames per second: a line for each id, frame, x and y.
fn walk(header: &str, line: impl Fn(i32, i32, f64, i32) -> String) -> String {
    let rows = (0..=10).flat_map(|frame| (1..=3).map(move |id| (id, frame)));
    rows.fold(header.to_owned(), |text, (id, frame)| {
        text + &line(id, frame, f64::from(100 + 24 * frame) / 100.0, id + 1) + "\n"
    })
}

fn seconds(frame: i32) -> f64 {
    f64::from(frame) / 5.0
}

fn inspect(content: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("tracks", content);
    sandbox.json(&[&["inspect", "tracks"], flags].concat())
}

fn refusal(content: impl AsRef<[u8]>, flags: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("tracks", content);
    sandbox.stderr(&[&["inspect", "tracks"], flags].concat(), 2)
}

/// The value of the `--columns` that a message suggests.
#[track_caller]
fn suggested(message: &str) -> &str {
    message.split_once("`--columns ").unwrap_or_else(|| panic!("{message}")).1.split('`').next().unwrap()
}

#[track_caller]
fn assert_walk(found: &Value, people: i32) {
    assert_eq!((&found["agents"], &found["tracks"]), (&json!(people), &json!(people)), "{found}");
    assert_near(&found["duration_s"], &json!(2.0), 1e-5, "duration");
    assert_near(&found["mean_speed_mps"], &json!(1.2), 1e-5, "speed");
}

#[test]
fn a_clock_that_jitters_has_the_gaps_of_one_that_does_not() {
    let table = |fps: f64, jitter: f64| {
        let mut state = 1_u64;
        let mut draw = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 40) as f64 / f64::from(1 << 24)
        };
        let mut text = "id,time_s,x_m,y_m\n".to_owned();
        for (id, frame) in (0..10).flat_map(|id| (0..200).chain(500..700).map(move |frame| (id, frame))) {
            let (time, is_kept, error) = (f64::from(frame) / fps, draw() > 0.15, jitter * (2.0 * draw() - 1.0));
            if is_kept {
                text += &format!("{id},{},{},{id}\n", time + error, 1.2 * time);
            }
        }
        text
    };
    for (fps, jitter) in [(16.0, 0.003), (25.0, 0.002), (2.5, 0.02), (1.0, 0.05)] {
        let gaps = &inspect(table(fps, 0.0), &[])["gaps"];
        assert!(gaps.as_u64() >= Some(10));
        assert_eq!(&inspect(table(fps, jitter), &[])["gaps"], gaps, "{fps}");
    }
    let gaps = inspect(table(16.0, 0.025), &[])["gaps"].as_u64().unwrap();
    assert!((10..25).contains(&gaps), "{gaps}");
    assert!(inspect(table(1.0, 0.45), &[])["warnings"].to_string().contains("too uneven to show gaps"));
}

#[test]
fn times_of_day_go_on_over_midnight_in_any_order_of_rows() {
    let midnight = fault("midnight.csv");
    let mut lines: Vec<&str> = midnight.lines().collect();
    lines[1..].sort_unstable();
    let counted =
        walk("time_s,id,x_m,y_m\n", |id, f, x, y| format!("{},{id},{x},{y}", seconds((431_995 + f) % 432_000)));
    for table in [&midnight, &lines.join("\n"), &counted] {
        assert_walk(&inspect(table, &[]), 3);
    }
    let two = |first: &str, second: &str| {
        inspect(
            format!("time,id,x_m,y_m\n{first}:00,1,0,0\n{first}:01,1,1,0\n{second}:00,2,0,1\n{second}:01,2,1,1\n"),
            &[],
        )
    };
    assert_eq!(two("23:30", "00:30")["duration_s"], 3601.0);
    assert_eq!(two("06:00", "20:00")["duration_s"], 14.0 * 3600.0 + 1.0);
}

#[test]
fn a_date_must_exist_and_have_one_reading() {
    let on = |date: &str| walk("time;id;x_m;y_m\n", |id, f, x, y| format!("{date} 00:00:0{};{id};{x};{y}", seconds(f)));
    for date in ["2024-02-29", "2024-2-29", "2024/02/29", "29.02.2024", "29 Feb 2024", "February 29, 2024"] {
        assert_eq!(inspect(on(date), &[])["t_first_s"], 1_709_164_800.0, "{date}");
    }
    for date in ["2024-02-31", "2023-02-29", "2024-04-31", "01/02/2024"] {
        assert!(refusal(on(date), &[]).contains("tracks:2: the time"), "{date}");
    }
}

#[test]
fn storeys_are_not_merged_without_a_warning_whose_remedy_works() {
    let storeys = fault("storeys.txt");
    let bare = storeys.replace("#ID FR X/m Y/m Z/m", "#unit: m");
    let pathfinder =
        walk("t,id,name,active,x,y,z\ns,,,,m,m,m\n", |id, f, x, y| format!("{f},{id},a,1,{x},{y},{}", 3 * id));
    for table in [&storeys, &bare, &pathfinder] {
        let warnings = inspect(table, &[])["warnings"].to_string();
        assert!(warnings.contains("storeys"), "{warnings}");
        let found = inspect(table, &["--columns", suggested(&warnings)]);
        assert_eq!((&found["three_d"], &found["warnings"]), (&json!(true), &json!([])));
    }
    let levels = walk("time_s,id,x_m,y_m,Level\n", |id, f, x, y| format!("{f},{id},{x},{y},{id}"));
    assert!(inspect(levels, &[])["warnings"].to_string().contains("the floors `1` and `2`"));
    let heights = walk("#fps: 5\n#id frame x/m y/m z/cm\n", |id, f, x, y| format!("{id} {f} {x} {y} {}", 80 + 40 * id));
    assert_eq!(inspect(heights, &[])["warnings"], json!([]));
}

#[test]
fn sumo_is_read_with_empty_moments_and_beside_vehicles() {
    assert_walk(&inspect(fault("sumo_fcd.csv"), &["--unit", "m"]), 2);
    let header = "timestep_time;vehicle_id;vehicle_x;vehicle_y;person_id;person_x;person_y\n0.00;;;;;;\n";
    let mixed = walk(header, |id, f, x, y| match id {
        1 => format!("{};car;{x};{y};;;", 9.0 + seconds(f)),
        _ => format!("{};;;;p.{id};{x};{y}", 9.0 + seconds(f)),
    });
    assert_walk(&inspect(&mixed, &["--unit", "m"]), 2);
    assert_walk(&inspect(&mixed, &["--unit", "m", "--columns", "id=vehicle_id"]), 1);
}

#[test]
fn row_names_are_skipped_but_a_header_that_lacks_its_last_name_is_refused() {
    let (table, flags) = (fault("rtable.txt"), ["--fps", "5", "--unit", "m"]);
    for variant in [table.replace(' ', "\t"), table.replace(' ', ","), table.replace('"', ""), table] {
        assert_walk(&inspect(variant, &flags), 3);
    }
    assert!(
        refusal(walk("id frame x y\n", |id, f, x, y| format!("{id} {f} {x} {y} 1.8")), &flags).contains("5 columns")
    );
}

#[test]
fn viswalk_is_read_in_any_order_of_attributes() {
    let header = "$VISION\n* Comment: 1 2 3\n*\n* No;SimSec;CoordCentX;CoordCentY\n$PEDESTRIAN:NO;SIMSEC;COORDCENTX;COORDCENTY\n";
    for table in [fault("viswalk.pp"), walk(header, |id, f, x, y| format!("{id};{};{x};{y}", seconds(f)))] {
        let found = inspect(table, &["--unit", "m"]);
        assert_walk(&found, 3);
        assert_eq!(json!([found["format"], found["notes"], found["warnings"]]), json!(["viswalk_pp", [], []]));
    }
    let joined = walk("$VISION\n$PEDESTRIAN:NO;SIMSEC;COORDCENT\n", |id, f, x, y| format!("{id};{f};{x} {y} 0"));
    assert!(refusal(joined, &[]).contains("CoordCentX and CoordCentY"));
}

#[test]
fn frames_are_read_where_the_times_are_too_coarse() {
    assert_walk(&inspect(fault("coarse_time.csv"), &["--fps", "5"]), 3);
    assert!(refusal(fault("coarse_time.csv"), &[]).contains("give `--fps N`"));
    let no_frames = walk("time_s,id,x_m,y_m\n", |id, f, x, y| format!("{},{id},{x},{y}", f / 5));
    assert!(refusal(no_frames, &[]).contains("more decimals"));
}

#[test]
fn the_columns_that_an_error_suggests_work() {
    let since_1970 = |header: &str, per_frame: i64| {
        walk(header, |id, f, x, y| format!("{},{id},{x},{y}", (8_500_000_000 + i64::from(f)) * per_frame))
    };
    let timed = |header: &str| walk(header, |id, f, x, y| format!("{},{id},{x},{y}", seconds(f)));
    for (table, flags) in [
        (fault("unixms.csv"), &[][..]),
        (since_1970("Time Stamp,id,x_m,y_m\n", 200_000), &[]),
        (since_1970("t,who,east,north\n", 200_000_000), &["--columns", "id=who,x_m=east,y_m=north"]),
        (timed("timestep,id,x_m,y_m\n"), &[]),
        (walk("X,t,id,x,y\n,s,,m,m\n", |id, f, x, y| format!("0,{},{id},{x},{y}", seconds(f))), &[]),
    ] {
        assert_walk(&inspect(&table, &["--columns", suggested(&refusal(&table, flags))]), 3);
    }
    assert_eq!(suggested(&refusal(timed("wann,wer,ost,nord\n"), &[])), "id=N,time=N,x=N,y=N");
    assert_eq!(suggested(&refusal(timed("wann,id,x,y\n"), &[])), "time=N");
    assert_walk(&inspect(timed("wann,id,x_m,y_m\n"), &["--columns", "time=wann"]), 3);
}

#[test]
fn pathfinders_json_is_read() {
    let occupant = |id: i32| {
        let at = |f: i32| {
            (seconds(f).to_string(), json!({"name": "a", "position": {"x": 1.2 * seconds(f), "y": id, "z": 3 * id}}))
        };
        (id.to_string(), (0..=10).map(at).collect::<Value>())
    };
    let occupants: Value = (0..2).map(occupant).collect();
    for text in [occupants.to_string(), format!("{occupants:#}")] {
        let found = inspect(text, &[]);
        assert_walk(&found, 2);
        assert_eq!(found["format"], "pathfinder_json");
        assert!(found["warnings"].to_string().contains("z spans 3.0 m"));
    }
}

#[test]
fn trajnet_gives_the_first_of_several_predictions() {
    let text = walk("{\"scene\": {\"fps\": 5}}\n", |id, f, x, y| {
        let row = |x: f64, more: &str| format!(r#"{{"track": {{"f": {f}, "p": {id}, "x": {x}, "y": {y}{more}}}}}"#);
        let predicted = |x, number, scene| row(x, &format!(r#", "prediction_number": {number}, "scene_id": {scene}"#));
        if f < 5 { row(x, "") } else { [predicted(-x, 1, 7), predicted(x, 0, 7), predicted(2.0 * x, 0, 8)].join("\n") }
    });
    let found = inspect(text, &[]);
    assert_walk(&found, 3);
    assert!(found["warnings"].to_string().contains("skipped 36 predicted rows"));
}

#[test]
fn only_a_comment_on_the_coordinates_states_their_unit() {
    let under =
        |comment: &str| walk(&format!("# framerate: 5\n# {comment}\n"), |id, f, x, y| format!("{id} {f} {x} {y}"));
    for comment in ["id frame x/m y/m", "X,Y,Z: the agents coordinates (in metres)", "all positions are in m", "x/m"] {
        assert_walk(&inspect(under(comment), &[]), 3);
    }
    for comment in ["camera position in cm", "3| lost its marker, position in mm unsure", "file: D:\\x/cm run.trc"] {
        assert!(refusal(under(comment), &[]).contains("does not state its unit"), "{comment}");
        assert_walk(&inspect(under(&format!("{comment}\n# id frame x/m y/m")), &[]), 3);
    }
}

#[test]
fn latin_1_gives_the_tracks_that_utf_8_gives() {
    let table = walk("# Jülich\ntime (µs);Größe;group;id;x_m;Höhe\n", |id, f, x, y| {
        format!("{};ü;Süd;{};{x};{y}", 200_000 * f, ["Jörg", "Jürg", "Änne"][id as usize - 1])
    });
    let sandbox = Sandbox::new();
    sandbox.write("utf8.csv", &table);
    sandbox.write("latin.csv", table.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    for name in ["utf8", "latin"] {
        sandbox.ok(&["convert", &format!("{name}.csv"), &format!("{name}.tsv"), "--columns", "y_m=Höhe"]);
    }
    assert_eq!(sandbox.read("latin.tsv"), sandbox.read("utf8.tsv"));
    assert_walk(&sandbox.json(&["inspect", "latin.tsv"]), 3);
}

#[test]
fn ids_that_differ_only_in_case_get_a_warning() {
    let table =
        walk("time_s,id,x_m,y_m\n", |id, f, x, y| format!("{f},{},{x},{y}", ["Ann", "ann.", "Bo"][id as usize - 1]));
    assert!(inspect(table, &[])["warnings"].to_string().contains("`Ann` and `ann.`"));
}

#[test]
fn our_other_files_are_named_for_what_they_are() {
    let sandbox = Sandbox::new();
    let results = repository("tests/fixtures/results-v1");
    let run = format!("{results}/runs/car-bridge_small_random_5556956fb4c7/001");
    sandbox.write("walk.csv", fault("utm.csv").replace("5500", "1").replace("5000", ""));
    sandbox.ok(&["detect", "walk.csv", "--out", "judged"]);
    sandbox.write("fcd.xml", "<?xml version=\"1.0\"?>\n<fcd-export/>");
    sandbox.write("weights.json", "[0.1, 0.2, 0.3, 0.4]");
    for (path, what) in [
        (format!("{run}/best.json"), "a champion"),
        (format!("{run}/result.json"), "the result of a run"),
        (format!("{run}/checkpoint.gz"), "the checkpoint"),
        (format!("{results}/manifest.json"), "the manifest"),
        (format!("{results}/experiment.toml"), "a file of settings"),
        (format!("{results}/runs.csv"), "a table of results"),
        (format!("{results}/ranks.csv"), "a table of results"),
        (run.clone(), "the folder of a run"),
        (results, "a result folder"),
        ("judged".into(), "the folder of a detection"),
        ("judged/detection.json".into(), "the record of a detection"),
        ("judged/segments.csv".into(), "a detection's table"),
        ("judged/report.html".into(), "a web page"),
        ("fcd.xml".into(), "XML"),
        ("weights.json".into(), "JSON, but"),
    ] {
        sandbox.refused(&["inspect", &path], &[&format!("this is {what}")]);
    }
    sandbox.ok(&["simulate", &format!("{run}/best.json"), "--out", "tracks.csv"]);
    sandbox.ok(&["inspect", "tracks.csv"]);
}
