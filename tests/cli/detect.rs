use std::fmt::Write;

use crate::support::Sandbox;

/// Forty people walk in lanes for ten seconds; `runner` of them at 4 m/s. The first is called `=1+1`.
fn street(runner: Option<u32>) -> String {
    let mut text = "id,time_s,x_m,y_m\n".to_owned();
    for person in 0..40 {
        let speed = if runner == Some(person) { 4.0 } else { 1.2 + 0.01 * f64::from(person * 7 % 40) };
        let id = if person == 0 { "=1+1".to_owned() } else { person.to_string() };
        for time in (0..=50).map(|tick| f64::from(tick) / 5.0) {
            writeln!(text, "{id},{time},{},{}", speed * time, 4 * person).unwrap();
        }
    }
    text
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("calm.csv", street(None));
    sandbox.write("runner.csv", street(Some(17)));
    sandbox
}

#[test]
fn every_method_names_the_runner_and_its_speed() {
    let sandbox = sandbox();
    for method in ["klpe", "knn", "svm", "PDA"] {
        let args = ["detect", "runner.csv", "--method", method, "--metrics", "speed.mean", "--set", "max_dyads=2000"];
        let against = sandbox.json(&[&args[..], &["--reference", "calm.csv"]].concat());
        let alone = sandbox.json(&args);
        assert!(alone["missing_rate"].is_null() && against["missing_rate"].as_f64().unwrap() < 0.1);
        for answer in [against, alone] {
            assert_eq!(answer["segments"], 360);
            assert!(answer["floor"]["outlier_rate"].as_f64().unwrap() < 0.2, "{method}");
            let worst = &answer["worst_agents"][0];
            assert_eq!((&worst["id"], &worst["outliers"]), (&"17".into(), &9.into()), "{method}");
            assert!((worst["place_m"][1].as_f64().unwrap() - 68.0).abs() < 1e-6);
        }
    }
}

#[test]
fn the_text_says_who_is_odd_and_why_and_swapping_the_files_says_what_is_missing() {
    let sandbox = sandbox();
    let text = sandbox.ok(&["detect", "runner.csv", "--reference", "calm.csv"]);
    for words in ["floor", "9 of 360", "2.5%", "speed.mean is high"] {
        assert!(text.contains(words), "no {words:?} in {text}");
    }
    let swapped = sandbox.json(&["detect", "calm.csv", "--reference", "runner.csv"]);
    let lacking = &swapped["missing_metrics"][0];
    assert_eq!((&lacking["metric"], &lacking["higher"]), (&"speed.mean".into(), &true.into()));
}

#[test]
fn the_tables_hold_the_rates_and_keep_names_as_text() {
    let sandbox = sandbox();
    let answer = sandbox.json(&["detect", "runner.csv", "--reference", "calm.csv", "--out", "new/found"]);
    for (name, rate) in
        [("new/found/segments.csv", "outlier_rate"), ("new/found/reference_segments.csv", "missing_rate")]
    {
        let text = sandbox.read(name);
        let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
        let column = |name: &str| rows[0].iter().position(|title| *title == name).unwrap();
        let outliers = rows.iter().filter(|row| row[column("outlier")] == "1").count();
        assert_eq!((rows.len(), outliers as f64 / 360.0), (361, answer[rate].as_f64().unwrap()));
        let first: Vec<_> = rows.iter().filter(|row| row[column("id")] == "'=1+1").collect();
        assert_eq!((first.len(), first[1][column("start_s")]), (9, "1"));
        assert!((first[4][column("speed.mean")].parse::<f64>().unwrap() - 1.2).abs() < 1e-3);
        assert!(rows[1..].iter().all(|row| (0.0..=1.0).contains(&row[column("score")].parse::<f64>().unwrap())));
    }
}

#[test]
fn a_second_detection_replaces_its_own_tables_and_nothing_else() {
    let sandbox = sandbox();
    sandbox.write("found/notes.txt", "mine");
    sandbox.ok(&["detect", "runner.csv", "--reference", "calm.csv", "--out", "found"]);
    sandbox.ok(&["detect", "runner.csv", "--whole-tracks", "--out", "found"]);
    assert_eq!(sandbox.read("found/segments.csv").lines().count(), 41);
    assert!(!sandbox.path("found/reference_segments.csv").exists());
    assert_eq!(sandbox.read("found/notes.txt"), "mine");

    sandbox.write("other/segments.csv", "id,length\n1,2\n");
    sandbox.refused(&["detect", "runner.csv", "--out", "other"], &["segments.csv", "would be lost"]);
    assert_eq!(sandbox.read("other/segments.csv"), "id,length\n1,2\n");
}

#[test]
fn one_floor_plan_serves_both_sides() {
    let sandbox = sandbox();
    sandbox.write("wall.wkt", "LINESTRING (0 -1, 50 -1)");
    let args = ["detect", "runner.csv", "--reference", "calm.csv", "--metrics", "wall_distance.min", "--out", "found"];
    sandbox.refused(&args, &["wall_distance", "geometry"]);
    sandbox.ok(&[&args[..], &["--geometry", "wall.wkt"]].concat());
    for name in ["found/segments.csv", "found/reference_segments.csv"] {
        let text = sandbox.read(name);
        assert_eq!(text.lines().find(|line| line.contains("=1+1")).unwrap().split(',').nth(7), Some("1"));
    }
}

#[test]
fn mistakes_name_the_flag_or_the_file() {
    let sandbox = sandbox();
    sandbox.write("few.csv", street(None).lines().take(103).collect::<Vec<_>>().join("\n"));
    sandbox.write("brief.csv", street(None).lines().take(5).collect::<Vec<_>>().join("\n"));
    let refused = |args: &[&str], words: &[&str]| sandbox.refused(&[&["detect"], args].concat(), words);
    refused(&["calm.csv", "--alpha", "5"], &["--alpha", "0.5"]);
    refused(&["calm.csv", "--metrics", "speed.mean,sped.max"], &["--metrics", "did you mean `speed`"]);
    refused(&["calm.csv", "--set", "cutof=1"], &["--set cutof=1", "`cutoff`"]);
    refused(&["calm.csv", "--body-radius", "0"], &["--body-radius"]);
    refused(&["calm.csv", "--reference-fps", "25"], &["--reference TRACKS"]);
    refused(&["calm.csv", "--reference", "few.csv"], &["few.csv", "too small", "from 2 agents", "from 6 agents"]);
    refused(&["brief.csv", "--reference", "calm.csv"], &["brief.csv", "long enough"]);
}
