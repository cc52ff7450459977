//! `calibrated`: what it promises without any tuning.

use std::collections::BTreeMap;

use evocrowd::{Simulated, Simulation, Track};

use crate::support::{Sandbox, repository};

/// The shipped crowd, before a passage of this width.
fn passage(width: f64, assignments: &[&str]) -> Simulation {
    let half = width / 2.0;
    let walls = format!(
        "world.obstacles = [{{ line = [[-{half}, 4], [-{half}, 0], [-3.5, 0], [-3.5, -9], [3.5, -9], [3.5, 0], [{half}, 0], [{half}, 4]] }}]"
    );
    let builder = Simulation::builder(repository("experiments/scenes/passage.toml")).set(walls);
    assignments.iter().fold(builder, |builder, &assignment| builder.set(assignment)).build().unwrap()
}

fn own(scenario: &str, assignments: &[&str]) -> Simulation {
    let sandbox = Sandbox::new();
    sandbox.write("own.toml", format!("objectives.unfinished = 1\n{scenario}"));
    let builder = Simulation::builder(sandbox.path("own.toml").to_str().unwrap()).controller("calibrated");
    assignments.iter().fold(builder, |builder, &assignment| builder.set(assignment)).build().unwrap()
}

/// An episode in which everybody arrives.
fn finished(simulation: &Simulation, seed: u64) -> Simulated {
    let played = simulation.run(seed).unwrap();
    assert_eq!(played.objectives().find(|(name, _)| *name == "unfinished"), Some(("unfinished", 0.0)), "seed {seed}");
    played
}

fn figure(played: &Simulated, key: &str) -> f64 {
    played.measures().iter().find(|reading| reading.key() == key).unwrap().simulated.unwrap()
}

fn flow(simulation: &Simulation, seeds: u64) -> f64 {
    (0..seeds).map(|seed| figure(&finished(simulation, seed), "passage.flow")).sum::<f64>() / seeds as f64
}

fn tracks(played: &Simulated) -> &[Track] {
    &played.tracks().next().unwrap().tracks
}

/// The least distance between any two agents.
fn closest(played: &Simulated) -> f64 {
    let mut frames: BTreeMap<i64, Vec<[f64; 3]>> = BTreeMap::new();
    for (time, &place) in tracks(played).iter().flat_map(|track| track.times.iter().zip(&track.positions)) {
        frames.entry((time * 10.0).round() as i64).or_default().push(place);
    }
    let pairs = frames.values().flat_map(|all| (0..all.len()).flat_map(move |i| (0..i).map(move |j| (all[i], all[j]))));
    pairs.map(|(a, b)| libm::hypot(a[0] - b[0], a[1] - b[1])).fold(f64::INFINITY, f64::min)
}

#[test]
fn a_waiting_crowd_flows_through_a_passage_as_real_ones_did() {
    // At 1.6 and 2 m, real people were slower for each metre than in the two runs that the model was fitted to.
    let cases = [(0.9, 1.552, 0.1), (1.2, 2.25, 0.1), (1.6, 2.726, 0.15), (2.0, 3.423, 0.15), (2.5, 4.952, 0.1)];
    for (width, real, most) in cases {
        let flow = flow(&passage(width, &[]), 3);
        assert!((flow / real - 1.0).abs() < most, "{width} m: {flow}");
    }
}

#[test]
fn half_the_time_step_gives_the_same_flow() {
    let [usual, fine] = ["rate = 10", "rate = 20"].map(|rate| flow(&passage(1.6, &[rate]), 4));
    assert!((fine / usual - 1.0).abs() < 0.03, "{usual} and {fine}");
}

#[test]
fn no_profile_packs_a_crowd_beyond_seven_per_square_metre() {
    for (table, profile) in [("intuitive", "private"), ("tuned", "anxious"), ("pen", "psychoticism")] {
        let keys = format!("controller.calibrated = {{ profiles = '{table}', mix.{profile} = 1 }}");
        let played = finished(&passage(0.9, &[&keys, "duration = 250"]), 1);
        assert!((3.0..7.0).contains(&figure(&played, "front.density")), "{profile}: {:?}", played.measures());
        assert!(closest(&played) > 0.15, "{profile}");
    }
}

#[test]
fn profiles_set_its_speed_and_its_escape_and_refuse_what_only_orca_has() {
    let sandbox = Sandbox::new();
    let set = |keys: &str| format!("--set=controller.calibrated={{ {keys} }}");
    let escape = |keys: &str| {
        let played = sandbox.json(&["simulate", "escape", "--controller=calibrated", &set(keys)]);
        played["fitness"].as_f64().unwrap()
    };
    let prompt = escape("");
    assert!(escape("mix.public = 1") > prompt + 1.0, "agents with a profile hesitate");
    assert!(escape("mix.public = 1, parameters.notice_distance = 0") > escape("mix.public = 1") + 1.0);
    assert!(escape("mix.public = 1, ratings.public.speed = 1") > escape("mix.public = 1") + 1.0);
    let of_orca = set("ratings.public.time_horizon = 2");
    sandbox.refused(&["simulate", "escape", "--controller=calibrated", &of_orca], &["time_horizon", "ORCA"]);
}

#[test]
fn another_model_takes_profiles_too() {
    let escape = |keys: &str| {
        let set = format!("--set=controller.collision-free-speed={{ {keys} }}");
        Sandbox::new().json(&["simulate", "escape", "--controller=collision-free-speed", &set])["fitness"].as_f64()
    };
    assert!(escape("mix.public = 1").unwrap() > escape("").unwrap() + 1.0, "agents with a profile hesitate");
}

#[test]
fn people_keep_clear_of_a_corner_and_take_it_wider_for_keeping_their_lanes() {
    let corner = "duration = 40
        world.arena.polygon = [[0, 0], [12, 0], [12, 12], [10, 12], [10, 2], [0, 2]]
        group.people = { body = 'pedestrian', count = 20, start = { x = [0, 6], y = [0, 2] }, goal.line = [[10, 11.5], [12, 11.5]] }";
    let nearest =
        |track: &Track| track.positions.iter().map(|at| libm::hypot(at[0] - 10.0, at[1] - 2.0)).fold(9.0, f64::min);
    let distances = |sets: &[&str]| Vec::from_iter(tracks(&finished(&own(corner, sets), 1)).iter().map(nearest));
    let (usual, cutting) = (distances(&[]), distances(&["controller.calibrated.parameters.lane_keeping = 0"]));
    assert!(usual.iter().all(|&distance| distance > 0.25), "{usual:?}");
    assert!(usual.iter().sum::<f64>() > 1.05 * cutting.iter().sum::<f64>(), "{usual:?} {cutting:?}");
}

#[test]
fn streams_that_merge_meet_or_pass_a_standing_crowd_all_get_through_and_nobody_walks_through_another() {
    let junction = "world.arena.polygon = [[-14, 0], [14, 0], [14, 2.4], [1.2, 2.4], [1.2, 10], [-1.2, 10], [-1.2, 2.4], [-14, 2.4]]
        group.west = { body = 'pedestrian', count = 30, start = { x = [-14, -3], y = [0, 2.4] }, goal.line = [[-1.2, 9], [1.2, 9]] }
        group.east = { body = 'pedestrian', count = 30, start = { x = [3, 14], y = [0, 2.4] }, goal.line = [[-1.2, 9], [1.2, 9]] }";
    let head_on = "world.arena = { x = [-10, 10], y = [0, 1.1] }
        group.west = { body = 'pedestrian', count = 6, start = { x = [-9, -2], y = [0, 1.1] }, goal.line = [[9.5, 0], [9.5, 1.1]] }
        group.east = { body = 'pedestrian', count = 6, start = { x = [2, 9], y = [0, 1.1] }, goal.line = [[-9.5, 0], [-9.5, 1.1]] }";
    let standing = "world.arena = { x = [-10, 10], y = [0, 6] }
        group.walking = { body = 'pedestrian', count = 12, start = { x = [-10, -5], y = [1, 5] }, goal.line = [[8, 0], [8, 6]] }
        group.standing = { body = 'pedestrian', count = 25, start = { x = [-2, 2], y = [0, 6] } }";
    for (scenario, seed) in [junction, head_on, standing].into_iter().flat_map(|it| [(it, 1), (it, 2)]) {
        let closest = closest(&finished(&own(&format!("duration = 60\n{scenario}"), &[]), seed));
        assert!(closest > 0.2, "{closest} in {scenario}");
    }
}

#[test]
fn who_has_no_goal_stands_still() {
    let played = own(
        "duration = 5
        world.arena = { x = [0, 4], y = [0, 4] }
        group.people = { body = 'pedestrian', start.points = [[0.3, 1], [0.8, 1]] }",
        &[],
    )
    .run(1)
    .unwrap();
    assert!(
        tracks(&played)
            .iter()
            .all(|track| track.positions.len() > 40 && track.positions.last() == track.positions.first())
    );
}

#[test]
fn a_new_scenario_of_people_starts_with_it_and_a_copy_keeps_its_own() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["new", "hall", "--from", "bottleneck"]);
    assert!(sandbox.read("hall.toml").contains("\ncontroller = \"calibrated\""));
    sandbox.write("mine.toml", "base = 'bottleneck'");
    sandbox.ok(&["new", "copy", "--from", "mine.toml"]);
    assert!(sandbox.read("copy.toml").contains("\ncontroller = \"orca\""));
}

#[test]
fn a_variant_that_has_the_name_of_a_newer_model_stays_the_users() {
    let sandbox = Sandbox::new();
    let fitness = |name: &str| {
        let file = format!(
            "scenarios = ['short']\ncontrollers = ['{name}']\nruns = 1\nevaluations = 12\nsensitivity = false\n\
             scenario.short = {{ base = 'corridor', duration = 2 }}\ncontroller.{name} = {{ base = 'orca', parameters.radius = 0.2 }}"
        );
        sandbox.write(&format!("{name}.toml"), file);
        let results =
            evocrowd::Experiment::open(sandbox.path(&format!("{name}.toml"))).unwrap().run(sandbox.path(name));
        let runs = sandbox.read(&format!("{name}/runs.csv"));
        let best = runs.split([',', '\n', '\r']).find(|cell| cell.ends_with("best.json")).unwrap();
        let again = sandbox.json(&["simulate", &format!("{name}/{best}")]);
        assert_eq!(again["fitness"].as_f64(), results.unwrap().runs()[0].fitness());
        sandbox.read(&format!("{name}/{best}"))
    };
    for name in ["calibrated", "power-law"] {
        assert!(fitness(name).contains("time_horizon_obstacle"), "{name}");
    }
}

#[test]
fn it_starts_at_the_champion_of_the_shipped_fit() {
    let best = std::fs::read_to_string(repository("results/published/calibrate/parameters.csv")).unwrap();
    let simulation = passage(1.2, &[]);
    let tuned = Vec::from_iter(simulation.space().parameters.iter().filter(|it| it.min < it.max));
    let rows: Vec<BTreeMap<String, String>> =
        csv::Reader::from_reader(best.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.iter().filter(|row| row["pinned"] != "fixed").count(), tuned.len());
    for parameter in tuned {
        let row = rows.iter().find(|row| row["parameter"] == parameter.name).unwrap();
        let fitted: f64 = row["best"].parse().unwrap();
        assert!((parameter.start - fitted).abs() <= 5e-4 * fitted.abs(), "{}: {fitted}", parameter.name);
    }
}

#[test]
#[ignore = "needs the recordings of the series"]
fn it_predicts_experiments_that_its_fit_never_saw() {
    let series = Simulation::builder("series-test").controller("calibrated").build().unwrap();
    let (mut rates, mut errors) = (0.0, BTreeMap::<&str, f64>::new());
    for seed in 0..3 {
        let played = finished(&series, seed);
        rates +=
            played.objectives().filter(|(name, _)| name.ends_with("_rate")).map(|(_, rate)| rate / 3.0).sum::<f64>();
        for reading in played.measures() {
            let error = (reading.simulated.unwrap() / reading.real.unwrap() - 1.0).abs();
            *errors.entry(reading.quantity.name()).or_default() += error / 18.0;
        }
    }
    assert!(
        rates < 0.22 && errors["flow"] < 0.07 && errors["density"] < 0.1 && errors["speed"] < 0.1,
        "{rates} {errors:?}"
    );
}
