//! The controllers for people: `self-conscious`, `social-force`, `hybrid`, and walking groups.

use std::collections::BTreeMap;

use crate::results::{Row, column, number, rows};
use crate::support::{Sandbox, recording, repository};

/// Twelve people who cross an open square.
const SQUARE: &str = r#"
duration = 25
objectives = { escape_time = 1, unfinished = 1 }
[group.people]
body = "pedestrian"
count = 12
start = { x = [0, 6], y = [0, 12] }
goal = { line = [[20, -20], [20, 30]] }
"#;

fn square() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("square.toml", SQUARE);
    sandbox
}

fn with<'a>(target: &'a str, controller: &'a str, sets: &[&'a str]) -> Vec<&'a str> {
    let sets = sets.iter().flat_map(|&set| ["--set", set]);
    ["simulate", target, "--controller", controller].into_iter().chain(sets).collect()
}

fn objective(sandbox: &Sandbox, args: &[&str], name: &str) -> f64 {
    sandbox.json(args)["objectives"][name].as_f64().unwrap()
}

/// The rows of an episode.
fn played(sandbox: &Sandbox, args: &[&str]) -> Vec<Row> {
    sandbox.ok(&[args, &["--out", "played.csv"]].concat());
    rows(sandbox, "played.csv")
}

fn frame(rows: &[Row], frame: usize) -> Vec<&Row> {
    rows.iter().filter(|row| row["frame"] == frame.to_string()).collect()
}

fn distance(a: &Row, b: &Row) -> f64 {
    ["x_m", "y_m"].map(|axis| number(a, axis) - number(b, axis)).iter().map(|part| part * part).sum::<f64>().sqrt()
}

#[test]
fn private_people_escape_sooner_in_company_and_set_off_with_public_ones_alone() {
    let sandbox = Sandbox::new();
    let sets = ["--set", "controllers=[private,public]", "--out", "out"];
    sandbox.ok(&[&["run", &repository("experiments/escape.toml")], &sets[..]].concat());
    let pairs = rows(&sandbox, "out/comparisons.csv");
    let pair = pairs.iter().find(|pair| pair["scenario"] == "escape").unwrap();
    assert!(pair["controller_a"] == "private" && number(pair, "p_less") < 0.05, "{pair:?}");

    let runs = rows(&sandbox, "out/runs.csv");
    let reactions = |scenario: &str, controller: &str| -> Vec<f64> {
        let cell = runs.iter().filter(|run| run["scenario"] == scenario && run["controller"] == controller);
        cell.map(|run| number(run, "reaction_time")).collect()
    };
    let alone = reactions("alone", "private");
    assert!(alone.len() == 30 && alone.iter().any(|&time| time != alone[0]));
    assert_eq!(alone, reactions("alone", "public"));
    assert!(reactions("escape", "private").iter().zip(reactions("escape", "public")).all(|(&a, b)| a < b));
}

#[test]
fn the_escape_rate_is_per_second_whatever_the_time_step() {
    let sandbox = square();
    let reaction = |rate: &str| {
        let parameters =
            "controller.self-conscious = { mix = {}, parameters = { escape_rate = 0.5, affect_neighbors = 999 } }";
        let crowd = "group.people = { count = 200, start = { x = [-99, 0], y = [0, 99] } }";
        let sets = [parameters, crowd, rate, "alarm.at = 1", "duration = 15", "objectives.reaction_time = 1"];
        objective(&sandbox, &with("square.toml", "self-conscious", &sets), "reaction_time")
    };
    let (coarse, fine) = (reaction("rate = 5"), reaction("rate = 20"));
    assert!((coarse - fine).abs() < 0.1 && (fine - 2.0).abs() < 0.4, "{coarse} {fine}");
}

#[test]
fn every_controller_stands_until_the_smoke_reaches_it() {
    let sandbox = square();
    let smoke = "alarm = { at = 2, from = { line = [[0, 0], [0, 12]] }, spread = 2 }";
    for controller in ["orca", "social-force", "hybrid"] {
        let rows = played(&sandbox, &with("square.toml", controller, &[smoke, "group.people.spacing = 2"]));
        for (start, later) in frame(&rows, 0).into_iter().zip(frame(&rows, 35)) {
            let reached = 2.0 + number(start, "x_m") / 2.0;
            assert!(if reached < 3.0 {
                distance(start, later) > 0.05
            } else {
                reached < 3.5 || distance(start, later) < 0.05
            });
        }
    }
    sandbox.refused(&with("square.toml", "orca", &["alarm.spread = 1"]), &["both `from` and `spread`"]);
}

#[test]
fn profiles_are_dealt_by_their_shares_and_scale_the_default_agent() {
    let sandbox = square();
    let speeds = |settings: &str| {
        let (keys, apart) = (format!("controller.self-conscious = {settings}"), "group.people.start.y = [0, 9000]");
        let goal = "group.people.goal.line = [[20, -20], [20, 9020]]";
        let rows = played(&sandbox, &with("square.toml", "self-conscious", &[&keys, apart, goal]));
        let mut seen: BTreeMap<String, (usize, f64)> = BTreeMap::new();
        for row in frame(&rows, 20) {
            let entry = seen.entry(row["profile"].clone()).or_default();
            *entry = (entry.0 + 1, (number(row, "speed") / 1.4 * 20.0).round() / 20.0);
        }
        seen.into_iter().map(|(name, (count, ratio))| format!("{count} {name} {ratio}")).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(speeds("{ profiles = 'tuned' }"), "3 anxious 0.95, 3 default 1, 3 private 0.9, 3 public 0.85");
    assert_eq!(speeds("{ mix = { public = 0.5 }, ratings.public.speed = 1 }"), "6 default 1, 6 public 0.6");
    assert_eq!(
        speeds("{ profiles = 'pen', mix = { neuroticism = 1 }, ratings.neuroticism.speed = 2 }"),
        "12 neuroticism 0.8"
    );
    // 0.85 times 0.9.
    assert_eq!(
        speeds("{ profiles = 'tuned', mix = { public = 1, private = 1 }, parameters.blend = 1 }"),
        "12 blended 0.75"
    );
    for (keys, word) in [("mix.pubic = 1", "`public`"), ("ratings.public.radius = 6", "5"), ("mix.public = 2", "1")] {
        sandbox
            .refused(&with("square.toml", "self-conscious", &[&format!("controller.self-conscious.{keys}")]), &[word]);
    }
    sandbox.refused(&with("square.toml", "orca", &["controller.orca.profiles = 'pen'"]), &["has no profiles"]);
}

#[test]
fn a_saved_controller_of_every_kind_scores_the_same_when_it_is_taken_to_its_scenario() {
    let sandbox = square();
    sandbox.write("square.toml", format!("alarm.at = 1\n{SQUARE}companions.sizes = [1, 1]"));
    sandbox.write(
        "x.toml",
        "scenarios = ['square.toml']\ncontrollers = ['pen', 'social-force', 'hybrid', 'network']\nruns = 1\n\
         evaluations = 8\nsensitivity = false\n[controller.pen]\nbase = 'self-conscious'\nprofiles = 'pen'",
    );
    sandbox.ok(&["run", "x.toml", "--out", "out"]);
    for run in rows(&sandbox, "out/runs.csv") {
        let again = sandbox.json(&["simulate", "square.toml", "--with", &format!("out/{}", run["best_file"])]);
        assert_eq!(again["fitness"].as_f64(), Some(number(&run, "fitness")), "{run:?}");
    }
}

#[test]
fn a_hybrid_begins_as_plain_orca_on_any_body() {
    let sandbox = square();
    for scenario in ["square.toml", "car-crash", "ship-obstacle"] {
        let [orca, hybrid] =
            ["orca", "hybrid"].map(|controller| played(&sandbox, &with(scenario, controller, &["duration = 4"])));
        assert!(orca == hybrid, "{scenario}");
    }
    sandbox.write("x.toml", "scenarios = ['square.toml']\ncontrollers = ['orca', 'hybrid']\nalgorithms = ['cmaes', 'cne']\nruns = 1\nevaluations = 1\nsensitivity = false");
    sandbox.ok(&["run", "x.toml", "--out", "out"]);
    let fitness = column(&rows(&sandbox, "out/runs.csv"), "fitness");
    assert!(fitness.len() == 4 && fitness.iter().all(|value| *value == fitness[0]), "{fitness:?}");
}

#[test]
fn a_network_that_senses_in_its_own_frame_walks_alike_in_a_turned_and_moved_place() {
    let sandbox = Sandbox::new();
    let place = |points: [&str; 3], heading: u32| {
        format!(
            "duration = 2\nobjectives.distance = 1\nworld.obstacles = [{{ line = {} }}]\n[group.people]\n\
             body = 'pedestrian'\nstart.points = {}\ngoal.center = {}\nheading = {heading}",
            points[0], points[1], points[2]
        )
    };
    sandbox.write("here.toml", place(["[[-1, 1], [9, 1]]", "[[0, 0], [1, 0.4]]", "[8, -1]"], 0));
    sandbox.write("there.toml", place(["[[9, -1], [9, 9]]", "[[10, 0], [9.6, 1]]", "[11, 8]"], 90));
    let weights: Vec<f64> = (0..98).map(|index| 0.9 - f64::from(index * 37 % 19) / 10.0).collect();
    sandbox.write("w.json", format!("{weights:?}"));
    let left = |file: &str| {
        objective(&sandbox, &["simulate", file, "--controller", "network", "--weights", "w.json"], "distance")
    };
    let still = objective(&sandbox, &with("here.toml", "network", &[]), "distance");
    assert!((left("here.toml") - left("there.toml")).abs() < 0.01 && (left("here.toml") - still).abs() > 0.2);
}

#[test]
fn the_driving_force_relaxes_the_speed_and_a_wall_holds_it_at_the_published_distance() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "cell.toml",
        "duration = 12\nworld.arena = { x = [0, 8], y = [-4, 4] }\n[group.people]\nbody = 'pedestrian'\n\
         start.center = [2, 0]\ngoal.center = [20, 0]",
    );
    let rows = played(&sandbox, &with("cell.toml", "social-force", &[]));
    let x = |index: usize| number(frame(&rows, index)[0], "x_m");
    assert!((x(10) - 2.0 - 1.4 * (1.0 - 0.5 * (1.0 - libm::exp(-2.0)))).abs() < 0.015, "{}", x(10));
    // 2000 N exp(-gap / 0.08 m) against 80 kg times 1.4 m/s over 0.5 s.
    assert!((8.0 - 0.3 - x(120) - 0.08 * libm::log(2000.0 / 224.0)).abs() < 0.005, "{}", x(120));
}

#[test]
fn social_forces_empty_a_room_alike_at_any_substep_and_steer_every_body() {
    let sandbox = Sandbox::new();
    let time = |substep: f64| {
        let substep = format!("controller.social-force.parameters.substep = {substep}");
        objective(&sandbox, &with("escape", "social-force", &[&substep, "duration = 40"]), "escape_time")
    };
    assert!((time(0.01) / time(0.002) - 1.0).abs() < 0.05 && time(0.01) < 20.0);
    for scenario in ["car-bridge", "mouse-escape", "ship-obstacle"] {
        let fitness = |controller: &str| sandbox.json(&with(scenario, controller, &[]))["fitness"].as_f64().unwrap();
        assert!(fitness("social-force") < fitness("network"), "{scenario}");
    }
}

#[test]
fn companions_start_together_and_walk_abreast() {
    let sandbox = square();
    for controller in ["orca", "self-conscious", "social-force", "hybrid"] {
        let spread = format!("controller.{controller}.parameters.speed_sd = 0.3");
        let sets = ["group.people.companions.sizes = [0, 1]", "group.people.start.y = [-15, 25]", &spread];
        let rows = played(&sandbox, &with("square.toml", controller, &sets));
        for pair in frame(&rows, 60).chunks(2) {
            let lead = number(pair[0], "x_m") - number(pair[1], "x_m");
            assert!(distance(pair[0], pair[1]) < 1.2 && lead.abs() < 0.4, "{controller} {pair:?}");
        }
        assert_eq!(objective(&sandbox, &with("square.toml", controller, &sets), "unfinished"), 0.0);
    }
    sandbox.refused(&with("square.toml", "orca", &["group.people.companions.detect = true"]), &["`sizes`"]);
    sandbox.refused(&with("square.toml", "orca", &["group.people.companions.sizes = [0]"]), &["no size has a share"]);
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn the_groups_file_of_a_replay_is_an_input_of_its_experiment() {
    let sandbox = Sandbox::new();
    sandbox.write("study/groups.txt", "1 2\n");
    let replay = format!("{{ file = '{}', fps = 25 }}", recording("zara01/obsmat.txt"));
    let keys =
        "scenarios = ['zara']\nevaluations = 0\nruns = 1\n[scenario.zara]\ngroup.people.companions.file = 'groups.txt'";
    sandbox.write("study/x.toml", format!("{keys}\nreplay = {replay}"));
    sandbox.ok(&["run", "study/x.toml"]);
    sandbox.write("study/groups.txt", "3 4\n");
    sandbox.refused(&["run", "study/x.toml"], &["groups.txt", "has changed"]);
}
