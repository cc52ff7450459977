//! ORCA as a controller, where other implementations are known to stall.

use super::*;
use crate::body::State;

fn all_finish(playback: &Playback) -> bool {
    playback.lives.iter().all(|life| life.end == State::Finished)
}

#[test]
fn two_people_swap_places_head_on() {
    let scenario = "duration = 12
        group.a = { body = 'pedestrian', start.points = [[-5, 0], [5, 0]], goal.points = [[5, 0], [-5, 0]] }";
    let problem = problem(scenario, "orca", "");
    for seed in 0..20 {
        let (outcome, playbacks) = problem.watch(&problem.space().default_genome(), seed).unwrap();
        assert!(all_finish(&playbacks[0]) && outcome.fitness == 0.0, "seed {seed}: {outcome:?}");
    }
}

#[test]
fn every_body_goes_round_a_square_of_either_winding() {
    for (body, size) in [("pedestrian", 1), ("car", 8), ("robot", 8), ("mouse", 8)] {
        let play = |corners: [[i32; 2]; 4]| {
            let (corners, far) = (corners.map(|corner| corner.map(|value| value * size)), 5 * size);
            let scenario = format!(
                "duration = 40\nworld.obstacles = [{{ polygon = {corners:?} }}]
                group.a = {{ body = '{body}', start.center = [-{far}, 0], goal = {{ center = [{far}, 0], radius = {size} }} }}"
            );
            watch_defaults(&problem(&scenario, "orca", "")).1
        };
        for corners in [[[-1, -1], [1, -1], [1, 1], [-1, 1]], [[-1, 1], [1, 1], [1, -1], [-1, -1]]] {
            let playback = play(corners);
            assert!(all_finish(&playback), "{body}");
            let outside = |position: &[f64; 3]| position[0].abs().max(position[1].abs()) > f64::from(size);
            assert!(playback.tracks.tracks[0].positions.iter().all(outside));
        }
    }
}

#[test]
fn two_agents_that_start_at_one_point_separate() {
    for body in ["pedestrian", "car", "ship"] {
        let scenario = format!(
            "duration = 3\ngroup.a = {{ body = '{body}', count = 2, start.center = [0, 0], goal.center = [900, 0] }}"
        );
        let problem = problem(&scenario, "orca", "");
        let ends: Vec<_> =
            watch_defaults(&problem).1.tracks.tracks.iter().map(|track| *track.positions.last().unwrap()).collect();
        assert!(apart(ends[0], ends[1]) >= 1.99 * problem.setup.scenario.group[0].radius.mean(), "{body}: {ends:?}");
    }
}

#[test]
fn a_crowd_pressed_against_a_thin_wall_stays_behind_it_with_any_parameters() {
    let scenario = "duration = 10\nworld.arena = { x = [-6, 6], y = [-2, 2] }\nworld.obstacles = [{ line = [[0, -2], [0, 2]] }]
        group.a = { body = 'pedestrian', count = 60, spacing = 0.3, start = { x = [-5.5, -0.5], y = [-1.7, 1.7] }, goal.center = [4, 0] }";
    let problem = problem(scenario, "orca", "");
    let mut rng = Rng::new(9);
    for _ in 0..30 {
        let genome = random_genome(&problem, &mut rng);
        let tracks = watch(&problem, &genome).1.tracks.tracks;
        assert!(tracks.iter().flat_map(|track| &track.positions).all(|position| position[0] < 0.0), "{genome:?}");
    }
}

#[test]
fn a_replayed_agent_enters_where_and_when_its_twin_does() {
    let folder = tempfile::tempdir().unwrap();
    let row = |id: usize, frame: usize| format!("{id} {} {} {}\n", 100 + 8 * id + frame, frame as f64 * 0.1, id % 5);
    let rows: String = (0..40).flat_map(|id| (0..=80).map(move |frame| row(id, frame))).collect();
    let file = folder.path().join("walk.txt");
    std::fs::write(&file, format!("# framerate: 10\n# id frame x/m y/m\n{rows}")).unwrap();
    let problem = problem(&format!("replay.file = {file:?}"), "orca", "controller.orca.parameters.preferred_speed = 2");
    let (outcome, playback) = watch_defaults(&problem);
    for (id, track) in playback.tracks.tracks.iter().enumerate() {
        assert_eq!((track.id.clone(), track.positions[0]), (id.to_string(), [0.0, (id % 5) as f64, 0.0]));
        assert_near(track.times[0], 0.8 * id as f64, 1e-9);
    }
    assert_eq!(value(&problem, &outcome, "unfinished"), 0.0);
    // Twice the twins' speed.
    assert_near(value(&problem, &outcome, "travel_time"), std::f64::consts::LN_2, 0.03);
}

#[test]
fn max_inside_fails_a_jam_and_changes_nothing_else() {
    let stream = |speed: f64, options: &str| {
        let scenario = format!(
            "duration = 30\nobjectives.unfinished = 1\n{options}
            [group.people]
            body = 'pedestrian'
            count = 40
            preferred_speed = {speed}
            inflow.rate = 2
            start = {{ x = [0, 1], y = [0, 8] }}
            goal.line = [[5, -2], [5, 10]]"
        );
        let problem = problem(&scenario, "orca", "");
        problem.evaluate(&problem.space().default_genome(), &[1]).map_err(|error| error.to_string())
    };
    assert_eq!(stream(1.4, "options.max_inside = 12"), stream(1.4, ""));
    let error = stream(0.3, "options.max_inside = 12").unwrap_err();
    assert!(error.contains("max_inside") && error.contains("more than 12 agents are inside after 6."), "{error}");
}
