//! Agents keep to the floor and find its exits, whatever the plan and its origin.

use std::fmt::Write;

use evocrowd::{ReadOptions, Simulation, Track, Tracks};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;

use crate::support::{Sandbox, recording, repository};

type Point = [f64; 2];

fn fault(name: &str) -> String {
    repository(&format!("tests/faults/{name}"))
}

fn ground(track: &Track) -> Vec<Point> {
    track.positions.iter().map(|&[x, y, _]| [x, y]).collect()
}

fn tracks(sandbox: &Sandbox, name: &str) -> Vec<Vec<Point>> {
    Tracks::read(sandbox.path(name), &ReadOptions::default()).unwrap().tracks.iter().map(ground).collect()
}

fn distance(a: Point, b: Point) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

fn objective(answer: &Value, name: &str) -> f64 {
    answer["objectives"][name].as_f64().unwrap()
}

fn warnings(answer: &Value) -> String {
    answer["warnings"].as_array().unwrap().iter().map(|warning| warning.as_str().unwrap()).collect()
}

#[test]
fn agents_walk_round_a_corner_and_not_behind_it() {
    let sandbox = Sandbox::new();
    let log = sandbox.stderr(&["simulate", &fault("corner.toml"), "--out", "walked.csv"], 0);
    assert!(log.contains("openings = [[[6, 8], [8, 8]], [[0, 0], [0, 2]]]"), "{log}");
    let mut walked = 0.0;
    for path in tracks(&sandbox, "walked.csv") {
        assert!(path.iter().all(|&[x, y]| (0.0..8.0).contains(&x) && y > 0.0 && (y < 2.0 || x > 6.0)), "{path:?}");
        assert!(path[path.len() - 1][1] > 7.6);
        walked += path.windows(2).map(|step| distance(step[0], step[1])).sum::<f64>() / 6.0;
    }
    assert!((12.5..14.0).contains(&walked), "{walked} m");
}

#[test]
fn stated_openings_take_the_place_of_those_found() {
    let (sandbox, corner) = (Sandbox::new(), fault("corner.toml"));
    let log = sandbox.stderr(&["simulate", &corner, "--set", "replay.openings=[[[0, 0.5], [0, 1.5]]]"], 0);
    assert!(log.contains("openings = [[[0, 0.5], [0, 1.5]]]"), "{log}");
    assert!(!sandbox.stderr(&["simulate", &corner, "--set", "replay.openings=[]"], 0).contains("openings"));
    sandbox.write("off.toml", format!("base = {corner:?}\n\n[replay]\nopenings = [[[1, 0.5], [1, 1.5]]]\n"));
    sandbox.refused(&["simulate", "off.toml"], &["off.toml:4", "(1, 0.5) to (1, 1.5)", "outline"]);
}

/// A floor of corridors 2 m wide, and the middle lines along which people cross it. Each ends on a side of the ring.
struct Building {
    ring: &'static [Point],
    ways: &'static [&'static [Point]],
}

#[rustfmt::skip]
const BUILDINGS: [Building; 5] = [
    Building { ring: &[[0., 0.], [8., 0.], [8., 8.], [6., 8.], [6., 2.], [0., 2.]], ways: &[&[[0., 1.], [7., 1.], [7., 8.]]] },
    Building {
        ring: &[[0., 0.], [10., 0.], [10., 2.], [6., 2.], [6., 6.], [4., 6.], [4., 2.], [0., 2.]],
        ways: &[&[[0., 1.], [5., 1.], [5., 6.]], &[[10., 1.], [5., 1.], [5., 6.]]],
    },
    Building {
        ring: &[[0., 0.], [6., 0.], [6., 4.], [10., 4.], [10., 6.], [4., 6.], [4., 2.], [0., 2.]],
        ways: &[&[[0., 1.], [5., 1.], [5., 5.], [10., 5.]], &[[10., 5.], [5., 5.], [5., 1.], [0., 1.]]],
    },
    Building {
        ring: &[[0., 0.], [7., 0.], [7., 4.1], [0., 4.1], [0., 2.1], [5., 2.1], [5., 2.], [0., 2.]],
        ways: &[&[[0., 1.], [6., 1.], [6., 3.1], [0., 3.1]]],
    },
    Building {
        ring: &[[0., 4.], [4., 4.], [4., 0.], [6., 0.], [6., 4.], [10., 4.], [10., 6.], [6., 6.], [6., 10.], [4., 10.], [4., 6.], [0., 6.]],
        ways: &[&[[0., 5.], [10., 5.]], &[[5., 0.], [5., 5.], [10., 5.]], &[[5., 10.], [5., 5.], [0., 5.]]],
    },
];

/// Whether the step from `a` to `b` crosses the side from `c` to `d`.
fn crosses([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let is_left = |a: Point, b: Point, at: Point| (b[0] - a[0]) * (at[1] - a[1]) > (b[1] - a[1]) * (at[0] - a[0]);
    is_left(a, b, c) != is_left(a, b, d) && is_left(c, d, a) != is_left(c, d, b)
}

/// Writes a replay of 24 people who come close after each other, and are seen `beyond` metres outside at both ends.
fn write_replay(sandbox: &Sandbox, building: &Building, beyond: f64, place: impl Fn(Point) -> Point) {
    let mut table = "time_s,id,x_m,y_m\n".to_owned();
    for id in 0..24 {
        let mut way = building.ways[id % building.ways.len()].to_vec();
        for (end, next) in [(0, 1), (way.len() - 1, way.len() - 2)] {
            let share = beyond / distance(way[end], way[next]);
            way[end] = [0, 1].map(|axis| way[end][axis] + (way[end][axis] - way[next][axis]) * share);
        }
        let (aside, mut time) = ((id % 5) as f64 * 0.25 - 0.5, id as f64 * 0.25);
        for (index, leg) in way.windows(2).enumerate() {
            let (steps, length) = ((distance(leg[0], leg[1]) * 4.0).ceil(), distance(leg[0], leg[1]));
            for step in 0..steps as usize + usize::from(index + 2 == way.len()) {
                let at = [0, 1].map(|axis| leg[0][axis] + (leg[1][axis] - leg[0][axis]) * step as f64 / steps);
                // Nobody keeps to the side at a corner, so that the path stays unbroken.
                let from_ends = distance(at, way[0]).min(distance(at, way[way.len() - 1]));
                let aside = aside * (1.0 - from_ends / 3.0).max(0.0) / length;
                let [x, y] = place([at[0] - (leg[1][1] - leg[0][1]) * aside, at[1] + (leg[1][0] - leg[0][0]) * aside]);
                writeln!(table, "{time:.2},{id},{x:.4},{y:.4}").unwrap();
                time += 0.25;
            }
        }
    }
    let corners = building.ring.iter().map(|&corner| place(corner)).map(|[x, y]| format!("{x} {y}"));
    sandbox.write("people.csv", table);
    let ring = corners.collect::<Vec<_>>().join(", ");
    sandbox.write(
        "replay.toml",
        format!("duration = 45\n[replay]\nfile = 'people.csv'\ngeometry = 'POLYGON (({ring}))'\n"),
    );
}

#[test]
fn nobody_arrives_by_a_way_that_the_plan_does_not_allow() {
    let config = Config { cases: 3, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config.clone(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let shares = || prop::collection::vec(prop_oneof![Just(0.0), Just(1.0), 0.0..1.0], 64);
    let cases = (0.0..6.3, -0.4..1.5, prop::collection::vec(shares(), 2));
    for (building, controller) in
        BUILDINGS.iter().flat_map(|building| ["orca", "social-force"].map(|name| (building, name)))
    {
        runner = TestRunner::new_with_rng(config.clone(), runner.new_rng());
        let check = |(angle, beyond, draws): (f64, f64, Vec<Vec<f64>>)| {
            let (sandbox, (sine, cosine)) = (Sandbox::new(), libm::sincos(angle));
            write_replay(&sandbox, building, beyond, |[x, y]| [x * cosine - y * sine, x * sine + y * cosine]);
            let target = sandbox.path("replay.toml").display().to_string();
            let simulation = Simulation::builder(target).controller(controller).build().unwrap();
            let genomes = draws.iter().map(|shares| {
                let ranges = simulation.space().parameters.iter().filter(|parameter| parameter.min < parameter.max);
                let values = ranges.zip(shares).map(|(range, share)| {
                    let value = (range.min + (range.max - range.min) * share).min(range.max);
                    if range.integer { value.round() } else { value }
                });
                simulation.space().genome_from_weights(&values.collect::<Vec<_>>()).unwrap()
            });
            let episodes = genomes.map(|genome| simulation.run_genome(&genome, 1).unwrap());
            for (index, episode) in [simulation.run(1).unwrap()].into_iter().chain(episodes).enumerate() {
                let unfinished = episode.objectives().find(|(name, _)| *name == "unfinished").unwrap().1;
                prop_assert!(index > 0 || building.ways.len() > 1 || unfinished < 0.5, "{unfinished} unfinished");
                for track in &episode.tracks().next().unwrap().tracks {
                    let path: Vec<Point> =
                        ground(track).iter().map(|&[x, y]| [x * cosine + y * sine, y * cosine - x * sine]).collect();
                    let way = building.ways[track.id.parse::<usize>().unwrap() % building.ways.len()];
                    keeps_to_the_floor(building, [way[0], way[way.len() - 1]], beyond, &path)?;
                }
            }
            Ok(())
        };
        runner.run(&cases, check).unwrap();
    }
}

/// The path crosses only the sides of its own two doors, and outside it stays before the door that it left by.
fn keeps_to_the_floor(
    building: &Building,
    doors: [Point; 2],
    beyond: f64,
    path: &[Point],
) -> Result<(), TestCaseError> {
    let ring = building.ring;
    let sides = || (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]]);
    let is_inside = |at: Point| sides().filter(|&side| crosses([at, [99.0, 77.7]], side)).count() % 2 == 1;
    let mut outside = (!is_inside(path[0])).then_some(doors[0]);
    for step in path.windows(2) {
        for [a, b] in sides().filter(|&side| crosses([step[0], step[1]], side)) {
            let door =
                doors.into_iter().find(|&door| distance(door, [a[0].midpoint(b[0]), a[1].midpoint(b[1])]) < 0.01);
            prop_assert!(
                door.is_some() && outside.is_none_or(|left_by| Some(left_by) == door),
                "{step:?} crosses {a:?} {b:?}"
            );
            outside = if outside.is_some() { None } else { door };
        }
        prop_assert!(
            outside.is_none_or(|door| distance(door, step[1]) < beyond.max(0.0) + 1.3),
            "{step:?} is far outside"
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn a_jam_stays_a_jam() {
    let sandbox = Sandbox::new();
    let scenario = recording("series/uo-180-180-095.toml");
    let answer = sandbox.json(&["simulate", &scenario, "--out", "jam.csv"]);
    let paths = tracks(&sandbox, "jam.csv");
    let passes_exit =
        |path: &&Vec<Point>| path.windows(2).any(|step| crosses([step[0], step[1]], [[0.425, -4.02], [1.375, -4.02]]));
    let arrived = (1.0 - objective(&answer, "unfinished")) * paths.len() as f64;
    assert!(paths.iter().filter(passes_exit).count() as f64 >= arrived - 0.01, "{arrived}");
    assert!(paths.iter().flatten().all(|&[x, y]| y.abs() >= 4.0 || (0.0..=1.8).contains(&x)));
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn heads_that_lean_over_a_wall_leave_it_standing() {
    let (sandbox, file, plan) = (Sandbox::new(), recording("series/b120.txt"), fault("passage.wkt"));
    sandbox.write("passage.toml", format!("[replay]\nfile = {file:?}\nfps = 25\nunit = 'cm'\ngeometry = {plan:?}\n"));
    assert_eq!(warnings(&sandbox.json(&["simulate", "passage.toml", "--out", "passage.csv"])), "");
    assert!(tracks(&sandbox, "passage.csv").iter().flatten().all(|&[x, y]| y <= 0.0 || x.abs() < 0.6));
}

#[test]
fn a_replay_far_from_the_origin_scores_as_one_near_it_and_keeps_its_coordinates() {
    let played = |[east, north]: Point| {
        let sandbox = Sandbox::new();
        write_replay(&sandbox, &BUILDINGS[1], 0.2, |[x, y]| [x + east, y + north]);
        let answer = sandbox.json(&["simulate", "replay.toml", "--out", "played.csv"]);
        sandbox.ok(&["simulate", "replay.toml", "--out", "played.html"]);
        assert!(sandbox.read("played.html").contains(&format!("[{:?},{:?}]", east + 6.0, north + 2.0)));
        let paths = tracks(&sandbox, "played.csv");
        (answer, paths.iter().flatten().map(|&[x, y]| [x - east, y - north]).collect::<Vec<_>>())
    };
    let (near, places) = played([0.0, 0.0]);
    for shift in [[90_000.0, 90_000.0], [500_000.0, 5_500_000.0]] {
        let (far, far_places) = played(shift);
        assert!((near["fitness"].as_f64().unwrap() - far["fitness"].as_f64().unwrap()).abs() < 0.01, "{near} {far}");
        assert!(places.len() == far_places.len() && places.iter().zip(far_places).all(|(&a, b)| distance(a, b) < 1e-5));
    }
}

#[test]
fn a_recording_in_utm_is_tuned_and_placed() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["tune", &fault("utm.csv"), "--set", "evaluations=4", "--set", "runs=1", "--set", "sensitivity=false"]);
    let placed = sandbox.json(&["place", &fault("utm.csv"), "--out", "moment.toml"]);
    assert!(placed["agents"].as_array().unwrap().iter().all(|agent| agent["y_m"].as_f64().unwrap() > 5_499_999.0));
    assert_eq!(objective(&sandbox.json(&["simulate", "moment.toml"]), "unfinished"), 0.0);
}

#[test]
fn a_written_scenario_may_lie_anywhere() {
    let sandbox = Sandbox::new();
    let played = |x: f64, y: f64| {
        let at = |east: f64, north: f64| format!("[{}, {}]", x + east, y + north);
        let area = |east: f64, north: f64| format!("{{ x = [{x}, {}], y = [{y}, {}] }}", x + east, y + north);
        let wall = x + 7.0;
        let scenario = format!(
            "duration = 15\nalarm = {{ from = {{ center = {} }}, spread = 5 }}\n\
             world = {{ arena = {}, obstacles = [{{ center = {}, radius = 0.5 }}, {{ wkt = 'LINESTRING ({wall} {y}, {wall} {})' }}] }}\n\
             group.people = {{ body = 'pedestrian', count = 8, start = {}, goal = {{ line = [{}, {}] }} }}\n\
             objectives = {{ escape_time = 1, unfinished = 1 }}\n\
             objective.north = {{ measure = 'y', operator = 'mean', at = 3, region = {} }}\n",
            at(0.0, 0.0),
            area(12.0, 5.0),
            at(5.0, 2.5),
            y + 2.0,
            area(3.0, 5.0),
            at(10.0, 0.0),
            at(10.0, 5.0),
            area(9.0, 5.0),
        );
        sandbox.write("hall.toml", scenario);
        let answer = sandbox.json(&["simulate", "hall.toml"]);
        [objective(&answer, "escape_time"), objective(&answer, "unfinished"), objective(&answer, "north") - y]
    };
    let (near, far) = (played(0.0, 0.0), played(500_000.0, 5_500_000.0));
    assert!(near[1] == 0.0 && near.iter().zip(far).all(|(near, far)| (near - far).abs() < 1e-6), "{near:?} {far:?}");
    sandbox
        .refused(&["simulate", "hall.toml", "--set", "group.people.goal={center=[3, 4]}"], &["(3, 4)", "same origin"]);
}

#[test]
fn a_plan_in_another_unit_is_named_and_can_be_given() {
    let (sandbox, corner) = (Sandbox::new(), fault("corner.toml"));
    let in_metres = sandbox.json(&["simulate", &corner]);
    assert_eq!(warnings(&in_metres), "");
    for (unit, name, zeros) in [("cm", "centimetres", "00"), ("mm", "millimetres", "000")] {
        let plan = format!("replay.geometry='POLYGON ((0 0, 8{0} 0, 8{0} 8{0}, 6{0} 8{0}, 6{0} 2{0}, 0 2{0}))'", zeros);
        let warned = warnings(&sandbox.json(&["simulate", &corner, "--set", &plan]));
        assert!(warned.contains(name) && warned.contains(&format!("geometry_unit = \"{unit}\"")), "{warned}");
        let told =
            sandbox.json(&["simulate", &corner, "--set", &plan, "--set", &format!("replay.geometry_unit={unit}")]);
        assert_eq!(told, in_metres);
    }
}

#[test]
fn rooms_that_overlap_are_one_floor() {
    let answer = Sandbox::new().json(&["simulate", &fault("rooms.toml")]);
    assert_eq!((objective(&answer, "unfinished"), warnings(&answer).as_str()), (0.0, ""));
}

#[test]
fn a_goal_line_on_a_wall_is_a_door() {
    let (sandbox, room) = (Sandbox::new(), fault("door-in-wall.toml"));
    for change in [
        "controller=orca",
        "controller=social-force",
        "group.people.solid=true",
        "group.people.goal={line=[[7.95, 2], [7.95, 4]]}",
        "group.people.goal={line=[[8.1, 2], [8.1, 4]]}",
        "world.geometry='POLYGON ((0 0, 12 0, 12 6, 0 6), (8 1, 9 1, 9 5, 8 5))'",
        "world.geometry='POLYGON ((0 0, 12 0, 12 6, 0 6)) LINESTRING (8 0, 8 6)'",
    ] {
        let answer = sandbox.json(&["simulate", &room, "--set", change, "--out", "left.csv"]);
        assert!(objective(&answer, "unfinished") == 0.0, "{change}: {answer}");
        for path in tracks(&sandbox, "left.csv") {
            assert!(path.windows(2).any(|step| crosses([step[0], step[1]], [[8.0, 1.9], [8.0, 4.1]])), "{change}");
        }
    }
}

#[test]
fn a_goal_line_along_a_wall_with_a_gap_opens_nothing() {
    let sandbox = Sandbox::new();
    let wall = "world.geometry='POLYGON ((0 0, 12 0, 12 6, 0 6)) MULTILINESTRING ((8 0, 8 4.5), (8 5.5, 8 6))'";
    let goal = "group.people.goal={line=[[8, 0], [8, 6]]}";
    sandbox.ok(&["simulate", &fault("door-in-wall.toml"), "--set", wall, "--set", goal, "--out", "left.csv"]);
    for path in tracks(&sandbox, "left.csv") {
        assert!(path.windows(2).any(|step| crosses([step[0], step[1]], [[8.0, 4.5], [8.0, 5.5]])), "{path:?}");
    }
}

#[test]
fn of_several_goal_areas_each_agent_takes_the_nearest_along_its_route() {
    let (sandbox, exits) = (Sandbox::new(), fault("exits.toml"));
    let seconds = |change: &str| objective(&sandbox.json(&["simulate", &exits, "--set", change]), "escape_time");
    assert_eq!(seconds("controller=orca"), seconds("group.people.goal={x=[0, 2], y=[0, 4]}"));
    // With its default horizon, ORCA brakes for the wall behind the goal.
    assert!((1.5..2.5).contains(&seconds("controller.orca.parameters.time_horizon_obstacle=0.5")));
    let behind_wall = sandbox.json(&["simulate", &exits, "--set", "world.obstacles=[{line=[[2.5, 0], [2.5, 4]]}]"]);
    assert!(objective(&behind_wall, "unfinished") == 0.0 && objective(&behind_wall, "escape_time") > 15.0);
}

#[test]
fn a_goal_round_an_obstacle_is_found_behind_a_wall() {
    let obstacles = "world.obstacles=[{center=[20, 2], radius=1}, {line=[[10, 0], [10, 3]]}]";
    let goal = "group.people.goal={center=[20, 2], radius=1.9}";
    let answer = Sandbox::new().json(&["simulate", &fault("exits.toml"), "--set", obstacles, "--set", goal]);
    assert_eq!((objective(&answer, "unfinished"), warnings(&answer).as_str()), (0.0, ""));
}

#[test]
#[ignore = "needs PedPy in EVOCROWD_PYTHON"]
fn pedpy_counts_everybody_at_the_goal_line() {
    let (sandbox, python) = (Sandbox::new(), std::env::var("EVOCROWD_PYTHON").expect("set EVOCROWD_PYTHON"));
    for (x, file, fps) in [("6", "a.txt", "10"), ("6", "b.sqlite", "3"), ("8", "c.txt", "25")] {
        let goal = format!("group.people.goal={{line=[[{x}, 2], [{x}, 4]]}}");
        sandbox.ok(&["simulate", &fault("door-in-wall.toml"), "--set", &goal, "--out", file, "--fps", fps]);
        let mut script = std::process::Command::new(&python);
        script.arg(repository("tests/peers/pedpy_crossings.py")).arg(sandbox.path(file)).args([x, "2", x, "4"]);
        let output = script.output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).trim(),
            "6",
            "{file}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
