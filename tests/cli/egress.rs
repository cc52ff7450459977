//! People in a building: when they come and set off, which way they take, and what is refused.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::Sandbox;

mod study;

const MODELS: [&str; 8] = [
    "calibrated",
    "orca",
    "self-conscious",
    "hybrid",
    "social-force",
    "collision-free-speed",
    "anticipation-velocity",
    "power-law",
];

/// One person at 1 m/s in a hall, 4 m from its west exit and 16 m from its east one.
const HALL: &str = r#"duration = 60
controller = "calibrated"
world.arena = { x = [0, 20], y = [0, 10] }
objectives = { egress_time = 1, egress_time_95 = 1 }

[group.people]
body = "pedestrian"
start.center = [4, 5]
preferred_speed = 1
goal = [
    { line = [[0, 4], [0, 6]] },
    { line = [[20, 4], [20, 6]] },
]
"#;

/// A time, and a place.
type Sample = (f64, [f64; 2]);

/// The rows of a CSV file, by column.
fn rows(sandbox: &Sandbox, name: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(sandbox.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn command<'a>(words: &'a str, settings: &[&'a str]) -> Vec<&'a str> {
    words.split(' ').chain(settings.iter().flat_map(|&setting| ["--set", setting])).collect()
}

/// The answer for the hall under these settings, and each person's track.
fn play(settings: &[&str]) -> (Value, Vec<Vec<Sample>>) {
    let sandbox = Sandbox::new();
    sandbox.write("hall.toml", HALL);
    let answer = sandbox.json(&command("simulate hall.toml --out hall.csv", settings));
    let sample = |row: &BTreeMap<String, String>| {
        let [time, x, y] = ["time_s", "x_m", "y_m"].map(|column| row[column].parse().unwrap());
        (time, [x, y])
    };
    let rows = rows(&sandbox, "hall.csv");
    (answer, rows.chunk_by(|a, b| a["id"] == b["id"]).map(|track| track.iter().map(sample).collect()).collect())
}

fn egress_time(answer: &Value) -> f64 {
    answer["objectives"]["egress_time"].as_f64().unwrap()
}

/// When somebody is first 5 cm from where they began.
fn sets_off(track: &[Sample]) -> f64 {
    let [x, y] = track[0].1;
    track.iter().find(|(_, place)| libm::hypot(place[0] - x, place[1] - y) > 0.05).unwrap().0
}

fn end(track: &[Sample]) -> Sample {
    track[track.len() - 1]
}

#[test]
fn every_model_waits_takes_the_waypoints_and_heeds_doors_and_zones() {
    for model in MODELS {
        let controller = format!("controller={model}");
        let play = |settings: &[&str]| play(&[settings, &[&controller]].concat());

        let (_, tracks) = play(&["group.people.premovement=7"]);
        assert!((7.0..7.5).contains(&sets_off(&tracks[0])) && end(&tracks[0]).1[0] < 0.0, "{model}");

        let (_, tracks) =
            play(&["group.people.waypoints=[{ line = [[8, 8], [8, 10]] }, { center = [14, 2], radius = 1 }]"]);
        let passes = |is_there: fn(f64, f64) -> bool| tracks[0].iter().position(|&(_, [x, y])| is_there(x, y)).unwrap();
        assert!(passes(|x, y| x > 8.0 && y > 7.9) < passes(|x, y| x > 13.0 && y < 3.0), "{model}");
        assert!(end(&tracks[0]).1[0] > 20.0, "{model} chooses its exit at the last waypoint");

        let (_, tracks) = play(&["door.west={ line = [[0, 4], [0, 6]], closes = 2 }"]);
        assert!(tracks[0][20].1[0] < 3.5 && end(&tracks[0]).1[0] > 20.0, "{model}");

        let walls = "world.obstacles=[{ line = [[6, 0], [6, 4]] }, { line = [[6, 6], [6, 10]] }]";
        let east = "group.people.goal=[{ line = [[20, 4], [20, 6]] }]";
        let (answer, tracks) = play(&[walls, east, "door.inner={ line = [[6, 4], [6, 6]], opens = 15 }"]);
        assert!(tracks[0][..150].iter().all(|(_, [x, _])| *x < 6.0) && tracks[0][149].1[0] > 5.0, "{model}");
        assert!((29.0..33.0).contains(&egress_time(&answer)), "{model}: {answer}");

        let (_, tracks) = play(&[east, "zone.stair={ area = { x = [7, 12], y = [0, 10] }, speed_factor = 0.5 }"]);
        let speed = |from: f64, to: f64| {
            let [from_time, to_time] = [from, to].map(|x| tracks[0].iter().find(|(_, place)| place[0] > x).unwrap().0);
            (to - from) / (to_time - from_time)
        };
        assert!((speed(8.5, 11.5) - 0.5).abs() < 0.05 && (speed(13.5, 16.5) - 1.0).abs() < 0.1, "{model}");
    }
}

#[test]
fn a_network_is_slowed_in_a_zone_and_stopped_by_a_door() {
    // With zero weights it keeps its velocity.
    let coasting = ["controller=network", "group.people.speed=1"];
    assert!((egress_time(&play(&coasting).0) - 16.0).abs() < 0.15);
    let zone = "zone.stair={ area = { x = [7, 12], y = [0, 10] }, speed_factor = 0.5 }";
    assert!((egress_time(&play(&[&coasting[..], &[zone]].concat()).0) - 21.0).abs() < 0.3);
    let (_, tracks) = play(&[&coasting[..], &["door.bar={ line = [[9, 0], [9, 10]], closes = 3 }"]].concat());
    assert!((8.9..9.0).contains(&end(&tracks[0]).1[0]));
}

#[test]
fn the_egress_times_are_those_of_the_last_and_of_the_19th_of_20() {
    let places = Vec::from_iter((0..20).map(|index| [3.0, 2.0 * f64::from(index)]));
    let (start, goal) =
        (format!("group.people.start.points={places:?}"), "group.people.goal=[{ line = [[1, -9], [1, 49]] }]");
    let settings = [&start, goal, "world.arena.y=[-10, 50]", "alarm.at=5", "group.people.premovement.uniform=[0, 40]"];
    let (answer, tracks) = play(&settings);
    let mut arrivals =
        Vec::from_iter(tracks.iter().map(|track| track.iter().find(|(_, [x, _])| *x <= 1.0).unwrap().0 - 5.0));
    arrivals.sort_by(f64::total_cmp);
    let time_95 = answer["objectives"]["egress_time_95"].as_f64().unwrap();
    assert!((egress_time(&answer) - arrivals[19]).abs() < 1e-6 && (time_95 - arrivals[18]).abs() < 1e-6, "{answer}");
    assert!(arrivals[0] < 12.0 && arrivals[18] < arrivals[19], "{arrivals:?}");
}

#[test]
fn an_inflow_keeps_its_rate_unless_its_place_is_taken() {
    let entries = |inflow: &str| {
        let (answer, tracks) = play(&["group.people.count=6", inflow]);
        assert!(egress_time(&answer) > tracks[5][0].0 + 3.0);
        Vec::from_iter(tracks.iter().map(|track| track[0].0))
    };
    assert_eq!(entries("group.people.inflow={ rate = 0.5, from = 3 }"), [3.0, 5.0, 7.0, 9.0, 11.0, 13.0]);
    let hurried = entries("group.people.inflow.rate=100");
    assert!(hurried.windows(2).all(|pair| pair[1] - pair[0] > 0.5), "{hurried:?}");

    let (answer, _) = play(&["group.people.count=6", "group.people.inflow.rate=0.05"]);
    let warnings = answer["warnings"].to_string();
    assert!(warnings.contains("before all of `people` have entered") && warnings.contains("(3 of them)"), "{warnings}");
}

#[test]
fn an_exit_on_a_wall_passes_as_many_as_a_gap_in_it() {
    let crowd = ["group.people.count=80", "group.people.start={ x = [0, 8], y = [0, 10] }"];
    let play = |settings: &[&str]| play(&[&crowd, settings].concat()).0;
    let on_wall = play(&["group.people.goal=[{ line = [[0, 4.4], [0, 5.6]] }]"]);
    let walls = "world.obstacles=[{ line = [[0, 0], [0, 4.4]] }, { line = [[0, 5.6], [0, 10]] }]";
    let gap = play(&["world.arena.x=[-9, 20]", walls, "group.people.goal={ line = [[-3, 0], [-3, 10]] }"]);
    // That line is 3 s behind the gap.
    assert!((egress_time(&on_wall) / (egress_time(&gap) - 3.0) - 1.0).abs() < 0.1, "{on_wall} {gap}");
    assert_eq!([&on_wall, &gap].map(|answer| answer["warnings"].to_string()), ["[]"; 2]);

    let plain = play(&["group.people.goal={ line = [[0, 4.4], [0, 5.6]] }"]);
    assert!(plain["warnings"].to_string().contains("vanish at their goal at (0, 5)"), "{plain}");
    let cramped = play(&["world.arena.x=[-1, 20]", walls, "group.people.goal=[{ line = [[0, 4.4], [0, 5.6]] }]"]);
    assert!(cramped["warnings"].to_string().contains("a wall is 1.0 m from the exit"), "{cramped}");
}

#[test]
fn companions_set_off_and_leave_together_and_track_files_name_them() {
    let sandbox = Sandbox::new();
    sandbox.write("hall.toml", HALL);
    let settings = [
        "group.people.count=12",
        "group.people.start={ x = [9, 11], y = [0, 10] }",
        "group.people.companions.sizes=[0, 0, 1]",
        "group.people.premovement.uniform=[1, 30]",
        "group.people.exit_choice=queue",
    ];
    for name in ["hall.csv", "hall.tsv", "hall.txt", "hall.sqlite"] {
        sandbox.ok(&command(&format!("simulate hall.toml --out {name}"), &settings));
        assert_eq!(sandbox.json(&["inspect", name])["agents"], 12);
    }
    let last = Vec::from_iter(rows(&sandbox, "hall.csv").into_iter().filter(|row| row["state"] == "finished"));
    assert_eq!(last.iter().map(|row| row["companions"].as_str()).collect::<String>(), "111222333444");
    for members in last.chunks(3) {
        let spread = |column: &str| {
            let values = || members.iter().map(|row| row[column].parse::<f64>().unwrap());
            values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
        };
        assert!(spread("time_s") < 3.0 && spread("x_m") < 1.0, "{members:?}");
    }
    let listed = "0 1 2; 3 4 5; 6 7 8; 9 10 11";
    assert!(sandbox.read("hall.txt").contains(&format!("\n# companions: {listed}\n")));
    assert!(sandbox.read("hall.tsv").ends_with("\t4\n"));
    let database = rusqlite::Connection::open(sandbox.path("hall.sqlite")).unwrap();
    let stored =
        database.query_row("SELECT value FROM metadata WHERE key = 'companions'", [], |row| row.get::<_, String>(0));
    assert_eq!(stored.unwrap(), listed);
}

#[test]
fn a_building_far_from_the_origin_empties_in_the_same_time() {
    let time = |east: f64| {
        let x = |metres: f64| east + metres;
        let exit = |at: f64| format!("line = [[{0}, 4], [{0}, 6]]", x(at));
        let settings = [
            format!("world.arena.x=[{}, {}]", x(0.0), x(20.0)),
            format!("group.people.start.center=[{}, 5]", x(4.0)),
            format!("group.people.goal=[{{ {} }}, {{ {} }}]", exit(0.0), exit(20.0)),
            format!("group.people.waypoints=[{{ center = [{}, 8], radius = 1 }}]", x(5.0)),
            format!("door.west={{ {}, closes = 4 }}", exit(0.0)),
            format!("zone.stair={{ area = {{ x = [{}, {}], y = [0, 10] }}, speed_factor = 0.5 }}", x(7.0), x(12.0)),
        ];
        egress_time(&play(&settings.each_ref().map(String::as_str)).0)
    };
    assert!(time(0.0) > 24.0 && (time(500_000.0) - time(0.0)).abs() < 0.25);
}

#[test]
fn what_cannot_be_played_is_refused_with_its_key_and_line() {
    let sandbox = Sandbox::new();
    let closed_room = "[world]\nobstacles = [{ line = [[3, 4], [5, 4], [5, 6], [3, 6], [3, 4]] }]";
    for (more, words) in [
        ("premovement = { normal = [5, 30] }", [":14: `group.people.premovement.normal`", "standard deviation"]),
        ("premovement = { lognormal = [0, 3] }", [":14: `group.people.premovement.lognormal`", "cannot be 0"]),
        ("premovement = -1", [":14: `group.people.premovement`", "out of range"]),
        ("inflow.rate = 0", [":14: `group.people.inflow.rate`", "out of range"]),
        ("waypoints = [{ center = [30, 5], radius = 1 }]", [":14: `group.people.waypoints.0`", "nobody can reach"]),
        ("waypoints = [{ center = [9, 5] }]", [":14: `group.people.waypoints.0`", "`radius`"]),
        ("[door.a]\nline = [[0, 4], [0, 6]]", [":14: `door.a`", "neither opens nor closes"]),
        ("[door.a]\nline = [[0, 1], [0, 2]]\nopens = 5", [":15: `door.a.line`", "lies on a wall"]),
        ("[door.a]\nline = [[0, 4], [0, 5]]\nopens = 5", [":15: `door.a.line`", "a part of an exit"]),
        ("[zone.a]\narea.center = [3, 3]\nspeed_factor = 0.5", [":15: `zone.a.area`", "no part of the floor"]),
    ] {
        sandbox.write("bad.toml", format!("{HALL}{more}"));
        sandbox.refused(&["simulate", "bad.toml"], &words);
    }
    for (exit, words) in [
        ("[[22, 4], [22, 6]]", [":12: `group.people.goal.1`", "nobody can reach this exit"]),
        ("[[20, 4], [20, 4.3]]", [":12: `group.people.goal.1`", "0.30 m wide"]),
    ] {
        sandbox.write("bad.toml", HALL.replace("[[20, 4], [20, 6]]", exit));
        sandbox.refused(&["check", "bad.toml"], &words);
    }
    sandbox.write("bad.toml", HALL.replace("world.arena = { x = [0, 20], y = [0, 10] }\n", "") + closed_room);
    sandbox.refused(&["simulate", "bad.toml"], &[":10: `group.people.goal.0`", "the wall from (3, "]);
    sandbox.refused(&command("simulate bad.toml", &["group.people.goal={ center = [9, 9] }"]), &["nobody can reach"]);
    let partly = ["group.people.start.points=[[4, 5], [9, 5]]"];
    sandbox.refused(&command("simulate bad.toml", &partly), &["1 of its 2 people have no way out"]);
}

#[test]
fn check_draws_the_plan_and_spares_a_drawing_of_the_user() {
    let sandbox = Sandbox::new();
    let more = "[door.'<b>']\nline = [[0, 4], [0, 6]]\nopens = 50\n";
    sandbox.write("hall.toml", format!("{HALL}{more}"));
    let settings = ["scenario.hall.world.obstacles=[{ line = [[10, 0], [10, 8]] }]"];
    (0..2).for_each(|_| drop(sandbox.ok(&command("check hall.toml --out plan.svg", &settings))));
    let plan = sandbox.read("plan.svg");
    assert!(plan.contains(">exit 2<") && plan.contains("&lt;b&gt;, opens at 50 s") && !plan.contains("<b>"));
    // The west exit is shut, so the route bends round the wall to the east one.
    let route =
        plan.split("class=\"routes\"").next().unwrap().rsplit("d=\"M").next().unwrap().split('"').next().unwrap();
    let numbers = Vec::from_iter(route.split(' ').map(|number| number.parse::<f64>().unwrap()));
    assert!(matches!(numbers[..], [x0, y0, x1, y1, x2, y2] if x0 < x1 && x1 < x2 && y1 < y0.min(y2)), "{route}");
    assert!(!sandbox.path("results").exists());

    sandbox.write("mine.svg", "<svg/>");
    sandbox.refused(&["check", "hall.toml", "--out", "mine.svg"], &["would be lost"]);
    assert_eq!(sandbox.read("mine.svg"), "<svg/>");
}
