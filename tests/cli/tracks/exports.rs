//! What `convert` writes, as evocrowd and other programs read it.

use serde_json::json;

use super::{assert_near, peer};
use crate::support::Sandbox;

/// Two people who walk along y = 1 and y = 3 from `origin`, the second after a while without anybody.
fn lanes(origin: [f64; 2]) -> String {
    let row = |id: i32, step: i32| {
        let (x, y) = (origin[0] + 1.000_001 + f64::from(step) / 8.0, origin[1] + f64::from(2 * id - 1));
        format!("{},{id},{x:.6},{y:.6}\n", f64::from(500 + 40 * id + step) / 10.0)
    };
    (1..=2)
        .flat_map(|id| (0..20).map(move |step| (id, step)))
        .fold("time_s,id,x_m,y_m\n".to_owned(), |text, (id, step)| text + &row(id, step))
}

#[test]
fn every_format_keeps_map_coordinates_to_the_micrometre_and_the_times() {
    let sandbox = Sandbox::new();
    sandbox.write("utm.csv", lanes([32_500_000.0, 5_500_000.0]));
    let original = sandbox.json(&["inspect", "utm.csv"]);
    assert_eq!(original["bbox_m"]["xmin"], 32_500_001.000_001);
    for name in ["a.csv", "a.tsv", "a.txt", "a.sqlite", "a.bin"] {
        sandbox.ok(&["convert", "utm.csv", name]);
        let found = sandbox.json(&["inspect", name, "--unit", "m"]);
        for key in ["bbox_m", "t_first_s", "duration_s", "mean_speed_mps", "geometry"] {
            assert_eq!(found[key], original[key], "{name} {key}");
        }
    }
}

#[test]
fn sqlite_gives_evocrowd_its_thin_walls_back_and_other_formats_say_that_they_drop_the_plan() {
    const PLAN: &str = "GEOMETRYCOLLECTION (POLYGON ((0 0, 6 0, 6 4, 0 4, 0 0)), LINESTRING (1 2, 5 2))";
    let sandbox = Sandbox::new();
    sandbox.write("lanes.csv", lanes([0.0; 2]));
    sandbox.ok(&["convert", "lanes.csv", "a.sqlite", "--geometry", PLAN]);
    assert_eq!(sandbox.json(&["inspect", "a.sqlite"])["geometry"], PLAN);
    assert!(sandbox.stderr(&["convert", "lanes.csv", "a.txt", "--geometry", PLAN], 0).contains("is not used"));
}

#[test]
#[ignore = "needs EVOCROWD_PYTHON"]
fn pedpy_finds_every_wall_and_the_visualiser_every_row() {
    const ROOM: &str = "POLYGON ((0 0, 0 4, 6 4, 6 0, 0 0))";
    let cases = [
        (format!("{ROOM} LINESTRING (1 2, 5 2)"), 24.0 - 4.01 * 0.01),
        (format!("{ROOM} LINESTRING (0 2, 4 2, 4 3)"), 24.0 - 5.005 * 0.01),
        // A wall from side to side, and a closed obstacle.
        (format!("{ROOM} LINESTRING (0 2, 6 2)"), 24.0 - 6.0 * 0.01 + 0.001 * 0.01),
        (format!("{ROOM} LINESTRING (4 1, 5 1, 5 2, 4 2, 4 1)"), 24.0 - 1.01 * 1.01),
        ("LINESTRING (0 0, 6 0, 6 4, 0 4, 0 0)".to_owned(), 5.99 * 3.99),
        (format!("{ROOM} POLYGON ((5 1, 8 1, 8 2, 5 2, 5 1))"), 26.0),
        (String::new(), (19.0 / 8.0 + 2.0) * 4.0),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("lanes.csv", lanes([0.0; 2]));
    let names: Vec<String> = (0..cases.len()).map(|index| format!("{index}.sqlite")).collect();
    for ((plan, _), name) in cases.iter().zip(&names) {
        let args = ["convert", "lanes.csv", name, "--geometry", plan];
        sandbox.ok(&args[..if plan.is_empty() { 3 } else { 5 }]);
    }
    let found = peer("sqlite_plans.py", &sandbox, &names.iter().map(String::as_str).collect::<Vec<_>>());
    for ((plan, area), found) in cases.iter().zip(found) {
        assert_near(&found["area_m2"], &json!(area), 2e-6, plan);
        let shown = json!([found["all_inside"], found["rows_shown"], found["rows_in_first_frame"]]);
        assert_eq!(shown, json!([true, 40, 1]), "{plan}");
    }
}
