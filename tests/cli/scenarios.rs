//! Scenario files, `simulate`, `list`, `new` and `schema`.

use serde_json::Value;

use crate::results::{number, rows};
use crate::support::{Sandbox, repository};

/// The controllers that can fly a ship. The others work in the plane.
pub const FLYING: [&str; 5] = ["network", "orca", "self-conscious", "social-force", "hybrid"];

fn names(list: &Value, kind: &str) -> Vec<String> {
    list[kind].as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
}

fn best_file(sandbox: &Sandbox, folder: &str) -> String {
    format!("{folder}/{}", rows(sandbox, &format!("{folder}/runs.csv"))[0]["best_file"])
}

#[test]
fn every_scenario_runs_with_every_controller_and_algorithm() {
    let sandbox = Sandbox::new();
    let list = sandbox.json(&["list"]);
    let [scenarios, controllers, algorithms] =
        ["scenarios", "controllers", "algorithms"].map(|kind| names(&list, kind));
    let (of_ships, on_the_floor): (Vec<_>, Vec<_>) = scenarios.into_iter().partition(|name| name.starts_with("ship-"));
    let flying = FLYING.map(str::to_owned).to_vec();
    for (name, scenarios, controllers) in [("floor", on_the_floor, controllers), ("space", of_ships, flying)] {
        let short: String = scenarios.iter().map(|name| format!("scenario.{name}.duration = 0.5\n")).collect();
        sandbox.write(
            "x.toml",
            format!(
                "scenarios = {scenarios:?}\ncontrollers = {controllers:?}\nalgorithms = {algorithms:?}\n\
                 runs = 1\nevaluations = 3\nsensitivity = false\n{short}"
            ),
        );
        sandbox.ok(&["run", "x.toml", "--out", name]);
        let runs = rows(&sandbox, &format!("{name}/runs.csv"));
        // NEAT and HyperNEAT need a network.
        let without_network = controllers.iter().filter(|name| !["network", "hybrid"].contains(&name.as_str())).count();
        assert_eq!(runs.len(), scenarios.len() * (controllers.len() * algorithms.len() - 2 * without_network));
        assert!(runs.iter().all(|run| number(run, "fitness").is_finite() && run["evaluations"] == "3"));
    }
}

#[test]
fn a_new_copy_of_each_scenario_scores_like_the_original() {
    let sandbox = Sandbox::new();
    for name in names(&sandbox.json(&["list", "scenarios"]), "scenarios") {
        sandbox.ok(&["new", &format!("my-{name}"), "--from", &name]);
        let play = |target: &str| sandbox.json(&["simulate", target, "--controller", "orca"])["objectives"].clone();
        assert_eq!(play(&format!("my-{name}.toml")), play(&name));
    }
    assert!(sandbox.read("my-car-bridge.toml").contains("# The top speed.\nmax_speed = 10"));
    sandbox.refused(&["new", "my-car-bridge"], &["exists already"]);
    sandbox.ok(&["run", "my-car-bridge.toml", "--set", "evaluations=20", "--set", "runs=1"]);
    assert_eq!(rows(&sandbox, "results/my-car-bridge/runs.csv")[0]["scenario"], "my-car-bridge");
}

#[test]
fn the_schema_has_every_key_of_the_files_and_no_loose_reference() {
    let schema = Sandbox::new().json(&["schema"]);
    let text = schema.to_string();
    for name in text.split("\"#/definitions/").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(schema["definitions"][name].is_object(), "{name}");
    }
    for (table, key) in [("Experiment", "sweep"), ("Scenario", "world"), ("Group", "senses"), ("Controller", "hidden")]
    {
        assert!(schema["definitions"][table]["properties"][key]["description"].is_string(), "{table}.{key}");
    }
}

#[test]
fn the_shipped_experiments_that_need_no_recording_pass_the_check() {
    let sandbox = Sandbox::new();
    for entry in std::fs::read_dir(repository("experiments")).unwrap() {
        let path = entry.unwrap().path();
        let needs_recordings = |text: String| text.contains("dataset =") || text.contains("evocrowd data fetch");
        // `tests/cli/egress/study.rs` runs the verification.
        if path.is_file()
            && !path.ends_with("verification.toml")
            && !needs_recordings(std::fs::read_to_string(&path).unwrap())
        {
            // A check plays every cell, and this one's dense crowds would take minutes.
            let sparse = path.ends_with("fundamental-diagram.toml").then_some("--set=scenarios=[people-25]");
            sandbox.ok(&Vec::from_iter(["check", path.to_str().unwrap()].into_iter().chain(sparse)));
        }
    }
}

const HALL: &str = "duration = 6
[world]
geometry = 'plan.wkt'
[group.'=1+1']
body = 'car'
count = 3
start = { x = [2, 10], y = [2, 18] }
goal = { x = [40, 50], y = [0, 20] }
";

fn hall() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scenes/hall.toml", HALL);
    sandbox.write("scenes/plan.wkt", "POLYGON ((0 0, 50 0, 50 20, 0 20, 0 0))");
    sandbox
}

#[test]
fn the_animation_file_has_frames_orientation_and_state_and_reads_back() {
    let sandbox = hall();
    sandbox.ok(&["simulate", "scenes/hall.toml", "--controller", "orca", "--out", "x.csv", "--fps", "24"]);
    let all = rows(&sandbox, "x.csv");
    let first: Vec<_> = all.iter().filter(|row| row["id"] == "0").collect();
    for (frame, row) in first.iter().enumerate() {
        assert!((number(row, "time_s") - frame as f64 / 24.0).abs() < 1e-6);
        assert_eq!(row["state"], if frame + 1 == first.len() { "finished" } else { "travelling" });
        assert_eq!(row["group"], "'=1+1");
        let turned = 2.0 * libm::atan2(number(row, "qz"), number(row, "qw")).to_degrees();
        assert!((turned - number(row, "heading_deg")).abs() < 1e-3);
    }
    let read = sandbox.json(&["inspect", "x.csv"]);
    assert_eq!((read["agents"].as_u64(), read["rows"].as_u64()), (Some(3), Some(all.len() as u64)));
}

#[test]
fn a_champion_stands_alone_and_drives_other_scenarios_and_frozen_groups() {
    let sandbox = hall();
    sandbox.ok(&["run", "scenes/hall.toml", "--set", "evaluations=200", "--set", "runs=1"]);
    let best = best_file(&sandbox, "results/hall");
    let fitness = number(&rows(&sandbox, "results/hall/runs.csv")[0], "fitness");
    assert_eq!(sandbox.json(&["simulate", "scenes/hall.toml", "--with", &best])["fitness"], fitness);
    std::fs::remove_dir_all(sandbox.path("scenes")).unwrap();
    assert_eq!(sandbox.json(&["simulate", &best])["fitness"], fitness);
    assert_ne!(sandbox.json(&["simulate", &best, "--seed", "1"])["fitness"], fitness);
    assert_ne!(sandbox.json(&["simulate", &best, "--set", "duration=1"])["fitness"], fitness);

    sandbox.write(
        "x.toml",
        format!(
            "scenarios = ['mixed']\ncontrollers = ['orca']\nruns = 1\nevaluations = 5\n[scenario.mixed]\nduration = 2\n\
             group.old = {{ body = 'car', start.center = [5, 5], goal.center = [45, 10], frozen = '{best}' }}\n\
             group.new = {{ body = 'car', start.center = [5, 15], goal.center = [45, 10] }}"
        ),
    );
    sandbox.ok(&["run", "x.toml"]);
    std::fs::remove_dir_all(sandbox.path("results/hall")).unwrap();
    let fitness = number(&rows(&sandbox, "results/x/runs.csv")[0], "fitness");
    assert_eq!(sandbox.json(&["simulate", &best_file(&sandbox, "results/x")])["fitness"], fitness);
}

#[test]
#[ignore = "needs PedPy in EVOCROWD_PYTHON"]
fn pedpy_loads_what_simulate_writes_and_finds_the_same_speeds() {
    let sandbox = hall();
    for name in ["x.txt", "x.sqlite"] {
        sandbox.ok(&["simulate", "scenes/hall.toml", "--controller", "orca", "--out", name]);
    }
    let ours = sandbox.json(&["inspect", "x.txt"])["mean_speed_mps"].as_f64().unwrap();
    assert!(ours > 5.0);
    for theirs in crate::tracks::pedpy(&sandbox, &["x.txt", "x.sqlite"]) {
        assert_eq!((theirs["agents"].as_u64(), theirs["fps"].as_f64()), (Some(3), Some(30.0)));
        assert!((theirs["mean_speed_mps"].as_f64().unwrap() - ours).abs() < 1e-4, "{theirs}");
    }
}

/// Drives a car by the manual alone: its network, inputs, controls and motion.
#[test]
fn a_champion_can_be_run_by_another_program() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "one.toml",
        "duration = 4\nobjectives.distance = 1\n[group.a]\nbody = 'car'\nstart.center = [3, 4]\ngoal.center = [90, 60]\n\
         senses = ['position', 'velocity', 'goal', 'turn_rate']",
    );
    sandbox.ok(&["run", "one.toml", "--set", "evaluations=400", "--set", "runs=1", "--set", "algorithms=[neat]"]);
    let best: Value = serde_json::from_str(&sandbox.read(&best_file(&sandbox, "results/one"))).unwrap();
    let (network, car) = (&best["networks"][0], &best["scenario"]["group"]["a"]);
    let get = |value: &Value| value.as_f64().unwrap();
    let (mut x, mut y, mut heading, mut speed, mut turn_rate) = (3.0, 4.0, 0.0_f64, 0.0, 0.0);
    for step in 0..120 {
        if step % 5 == 0 {
            let scale = get(&car["sense_scale"]);
            let input = |index: usize| match network["inputs"][index].as_str().unwrap() {
                "x" => x / scale,
                "y" => y / scale,
                "vx" => speed * libm::cos(heading),
                "vy" => speed * libm::sin(heading),
                "goal_x" => 90.0 / scale,
                "goal_y" => 60.0 / scale,
                "turn_rate" => turn_rate,
                other => panic!("{other}"),
            };
            let mut values: Vec<f64> = Vec::new();
            for node in network["nodes"].as_array().unwrap() {
                let read = |link: &Value| match link["input"].as_u64() {
                    Some(index) => input(index as usize),
                    None => values[get(&link["node"]) as usize],
                };
                let sum: f64 =
                    node["links"].as_array().unwrap().iter().map(|link| get(&link["weight"]) * read(link)).sum();
                values.push(1.0 / (1.0 + libm::exp(-sum - get(&node["bias"]))));
            }
            let output = |name: &str| {
                let outputs = network["outputs"].as_array().unwrap();
                values[get(&outputs.iter().find(|output| output["name"] == name).unwrap()["node"]) as usize] - 0.5
            };
            let limit = get(&car["max_turn_rate"]);
            turn_rate = (turn_rate + get(&car["turn_gain"]) * output("turn")).clamp(-limit, limit);
            speed = (speed + get(&car["throttle_gain"]) * output("throttle")).clamp(0.0, get(&car["max_speed"]));
        }
        heading += turn_rate / 30.0;
        (x, y) = (x + speed * libm::cos(heading) / 30.0, y + speed * libm::sin(heading) / 30.0);
    }
    assert!(x > 20.0, "the champion drives");
    assert!((libm::hypot(90.0 - x, 60.0 - y) - get(&best["fitness"])).abs() < 0.01);
}

#[test]
fn mistakes_in_a_scenario_are_refused_with_their_line() {
    let cases = [
        ("count = 3", "cuont = 3", "hall.toml:6", "did you mean `count`"),
        ("count = 3", "count = 900", "hall.toml:7", "agents fit"),
        ("count = 3", "count = 9000000000", "hall.toml:6", "limit of 1000000"),
        ("count = 3", "count = 100_000\nspacing = 0", "hall.toml:6", "on top of each other"),
        ("count = 3", "senses = ['ray']", "hall.toml:6", "did you mean `rays`"),
        ("count = 3", "controller = 'orka'", "hall.toml:6", "did you mean `orca`"),
        ("'car'", "'Car'", "hall.toml:5", "did you mean `car`"),
        ("x = [2, 10]", "x = [10, 2]", "hall.toml:7", "lower end first"),
        ("x = [2, 10], y = [2, 18]", "center = [70, 5]", "hall.toml:7", "outside the arena"),
        ("duration = 6", "duration = 1e15", "hall.toml:1", "limit of 10000000"),
        ("duration = 6", "duration = 6\nobjectives.outlier_rate = 1", "hall.toml:2", "no reference"),
        ("duration = 6", "base = 'hall.toml'", "hall.toml:1", "its own base"),
        ("plan.wkt", "none.wkt", "none.wkt", "cannot read"),
    ];
    let sandbox = hall();
    for (right, wrong, place, cause) in cases {
        sandbox.write("scenes/hall.toml", HALL.replace(right, wrong));
        sandbox.refused(&["simulate", "scenes/hall.toml"], &[place, cause]);
    }
    sandbox.refused(&["simulate", "car-brige"], &["did you mean `car-bridge`"]);
    sandbox.refused(&["simulate", "car-bridge", "--set", "group.cars.radius=-1"], &["--set group.cars.radius=-1"]);
    sandbox.write("w.json", "[1, 2]");
    sandbox.refused(&["simulate", "car-bridge", "--weights", "w.json"], &["w.json", "122"]);
    sandbox.refused(&["simulate", "w.json"], &["w.json", "best.json"]);
}
