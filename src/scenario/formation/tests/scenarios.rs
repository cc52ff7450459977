//! Formations in scenario files and in episodes.

use super::scene_of;
use crate::Simulation;
use crate::scenario::formation::Snapshot;

const HEAD: &str = "duration = 30\n[group.people]\nbody = 'pedestrian'\n[group.people.formation]\n";

#[test]
fn a_grid_holds_one_agent_for_each_walkable_cell_and_one_more_is_an_error_with_its_line() {
    let with = |count: usize| scene_of(&format!("{HEAD}rows = ['.#.', '..#']\nwalking = {:?}", vec![1; count]));
    let full = with(4).unwrap();
    assert!((0..50).all(|seed| full.start(seed).is_ok()));
    let message = with(5).err().unwrap().to_string();
    let expected = "site.toml:4: `group.people.formation`: too few cells: only 4 of 5 agents fit, on 4 walkable cells";
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_pair_walks_in_file_where_it_cannot_walk_abreast() {
    let crowd = scene_of(&format!("{HEAD}rows = ['>>>>']\nwalking = [2]")).unwrap().start(0).unwrap();
    assert_eq!(crowd.position(0).y, crowd.position(1).y);
}

#[test]
fn every_faulty_key_is_named_with_its_line() {
    let cases = [
        ("rows = [\n'..',\n'.']", "site.toml:7: `group.people.formation.rows.1`: this row has 1 cells"),
        ("rows = ['.x']", "site.toml:5: `group.people.formation.rows.0`: character 2, 'x', is unknown"),
        ("rows = ['']", "this row is empty"),
        ("rows = ['##']", "only 0 of 1 agents fit, on 0 walkable cells"),
        ("rows = ['.#.#.']\nwalking = [2]", "only 0 of 2 agents fit"),
        ("rows = ['###', '#.#', '###']", "walkers have no goal"),
        ("rows = ['.']\nflow = [30]", "site.toml:6: `group.people.formation.flow`: 30 is none"),
        ("rows = ['.']\nlegend = { ab = [0] }", "not one character"),
        ("rows = ['.']\ncell = 0", "site.toml:6: `group.people.formation.cell`"),
        ("rows = ['.']\ncell = nan", "site.toml:6: `group.people.formation.cell`"),
        ("rows = ['.']\nwalking = [9223372036854775807]", "give a value from 1 to 100"),
        ("rows = ['.']\ncondition = 'real'", "site.toml:6: `group.people.formation.condition`: there are no real"),
        ("rows = ['.']\nexits = [{ x = [0, 1], y = [0, 1] }]", "`group.people.formation.exits.0`: this shape is no"),
        ("rows = ['.']\nareas = [{ region = { x = [5, 6], y = [0, 1] } }]", "the centre of no cell"),
        ("", "there is no area to lay a grid over"),
        ("cell = 0.01\n[world]\narena = { x = [0, 1000], y = [0, 1000] }", "cells are past the limit of 4000000"),
    ];
    for (keys, expected) in cases {
        let message = scene_of(&format!("{HEAD}{keys}")).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(expected), "{keys}: {message}");
    }
}

#[test]
fn the_random_rules_use_every_cell_and_direction_alike() {
    let scene = scene_of(&format!("{HEAD}rows = ['>#', '#>']\ncondition = 'random'")).unwrap();
    let (mut cells, mut ways) = ([0; 4], [0; 8]);
    for seed in 0..4000 {
        let agent = &Snapshot::new(&scene, seed).unwrap().agents[0];
        cells[usize::from(agent.x_m > 0.6) + 2 * usize::from(agent.y_m > 0.6)] += 1;
        ways[(agent.heading_deg / 45.0).round() as usize] += 1;
    }
    assert!(cells.iter().all(|count| (900..1100).contains(count)), "{cells:?}");
    assert!(ways.iter().all(|count| (420..580).contains(count)), "{ways:?}");
}

#[test]
fn a_grid_from_the_walls_takes_its_flow_and_bounds_from_areas() {
    let keys = "walking = [1, 1, 1]\nlook_ahead = 0\nflow = [90]\nareas = [\n\
        { region = { x = [0, 3], y = [0, 6] }, flow = [180] },\n\
        { region = { x = [0, 6], y = [3, 6] }, walkable = false }]\n[world]\narena = { x = [0, 6], y = [0, 6] }";
    let scene = scene_of(&format!("{HEAD}{keys}")).unwrap();
    for agent in (0..30).flat_map(|seed| Snapshot::new(&scene, seed).unwrap().agents) {
        assert!(agent.y_m < 3.0);
        assert_eq!(agent.heading_deg, if agent.x_m < 3.0 { 180.0 } else { 90.0 });
    }
}

#[test]
fn in_the_built_in_scenarios_all_walkers_arrive_and_those_who_stand_stay() {
    for (name, people, standing) in [("corridor", 12, 2), ("plaza", 30, 8), ("bottleneck", 80, 0)] {
        let simulation = Simulation::builder(name).build().unwrap();
        for seed in (0..if standing > 0 { 40 } else { 5 }).chain([simulation.seed()]) {
            let episode = simulation.run(seed).unwrap();
            assert!(episode.objectives().any(|objective| objective == ("unfinished", 0.0)), "{name}, seed {seed}");
            let tracks = &episode.tracks().next().unwrap().tracks;
            let still = tracks.iter().filter(|track| track.positions.iter().all(|&at| at == track.positions[0]));
            assert_eq!((tracks.len(), still.count()), (people, standing), "{name}, seed {seed}");
        }
    }
}

#[test]
fn walkers_leave_a_closed_room_where_its_flow_meets_the_wall() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("room.toml");
    let keys = "walking = [2, 1, 1]\nflow = [0, 180]\n[world]\narena = { x = [0, 12], y = [0, 5] }";
    std::fs::write(&path, format!("{HEAD}{keys}\n[objectives]\nunfinished = 1")).unwrap();
    let simulation = Simulation::builder(path.to_str().unwrap()).build().unwrap();
    for seed in 0..20 {
        let episode = simulation.run(seed).unwrap();
        assert_eq!(episode.fitness(), 0.0);
        let mut ends = episode.tracks().next().unwrap().tracks.iter().map(|track| track.positions.last().unwrap()[0]);
        assert!(ends.all(|x| (x - 6.0).abs() > 5.0), "seed {seed}");
    }
}

#[test]
fn any_body_starts_from_a_formation_within_its_start_area() {
    for (name, group) in [("car-bridge", "cars"), ("ship-field", "ships")] {
        let plain = Simulation::builder(name).build().unwrap();
        let formed = Simulation::builder(name).set(format!("group.{group}.formation.walking=[2]")).build().unwrap();
        let scene = crate::scenario::Scene::new(&formed.setup().scenario, None).unwrap();
        let (crowd, start) = (scene.start(1).unwrap(), scene.groups[0].start.as_ref().unwrap());
        assert!((0..crowd.len).all(|agent| start.contains(crowd.position(agent)) && crowd.has_goal(agent)));
        assert_eq!(crowd.companions[..3], [Some(0), Some(0), None]);
        assert_eq!(formed.space().default_genome(), plain.space().default_genome());
        assert!(formed.run(1).unwrap().fitness().is_finite());
    }
}
