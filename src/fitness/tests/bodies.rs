//! Motion, walls and weapons.

use super::*;
use crate::body::State;

#[test]
fn no_body_passes_a_thin_wall_at_any_speed() {
    for body in ["car", "mouse", "ship", "pedestrian"] {
        let scenario = format!(
            "duration = 4\nrate = 10\nworld.arena = {{ x = [-30, 30], y = [-12, 12] }}
            world.obstacles = [{{ line = [[0, -12], [3, 0], [0, 12]] }}]
            group.a = {{ body = '{body}', count = 30, max_speed = 80, speed = 80, start = {{ x = [-28, -2], y = [-10, 10] }} }}"
        );
        let problem = problem(&scenario, "network", "");
        let mut rng = Rng::new(5);
        let genomes: Vec<Genome> =
            (0..10).map(|_| random_genome(&problem, &mut rng)).chain([flat_out(&problem)]).collect();
        for genome in genomes {
            for &[x, y, _] in watch(&problem, &genome).1.tracks.tracks.iter().flat_map(|track| &track.positions) {
                assert!(x < 3.0 - y.abs() / 4.0 && x > -30.0 && y.abs() < 12.0, "{body} at {x}, {y}");
            }
        }
    }
}

#[test]
fn the_wall_reflex_keeps_a_car_off_a_wall_that_it_would_hit() {
    let collisions = |reflex: bool| {
        let scenario = format!(
            "duration = 10\nobjectives.collisions = 1\noptions.wall_reflex = {reflex}
            world.arena = {{ x = [-50, 50], y = [-50, 50] }}
            group.a = {{ body = 'car', start.center = [0, 0], heading = 20, max_speed = 10 }}"
        );
        let problem = problem(&scenario, "network", "");
        watch(&problem, &flat_out(&problem)).0.fitness
    };
    assert!(collisions(false) > 10.0);
    assert_eq!(collisions(true), 0.0);
}

#[test]
fn robots_shoot_enemies_in_range_reload_and_fire_while_dying() {
    let scenario = "duration = 2\nobjectives.population = 1
        group.a = { body = 'robot', start.points = [[0, 0], [0, 10], [0, 20], [5, 20], [0, 30]] }
        group.b = { body = 'robot', start.points = [[30, 0], [45, 10]], heading = 180 }
        group.c = { body = 'car', start.points = [[10, 30], [20, 30]] }";
    let playback = watch_defaults(&problem(scenario, "network", "")).1;
    let dead: Vec<usize> = (0..9).filter(|&agent| playback.lives[agent].end == State::Dead).collect();
    assert_eq!(dead, [0, 5, 7, 8]);
    assert_eq!(playback.shots.iter().map(|shot| shot.time).collect::<Vec<_>>(), [0.0, 0.0, 0.0, 0.5]);
}

#[test]
fn all_bodies_share_one_world_and_only_ships_leave_the_plane() {
    let group = |body: &str| {
        let z = if body == "ship" { ", z = [-3, 3]" } else { "" };
        format!(
            "group.{body} = {{ body = '{body}', count = 6, side = 'all', start = {{ x = [-20, 0], y = [-9, 9]{z} }}, goal.center = [30, 0] }}\n"
        )
    };
    let groups = ["car", "robot", "mouse", "ship", "pedestrian"].map(group).concat();
    let scenario = format!("duration = 5\nworld.obstacles = [{{ center = [10, 0], radius = 3 }}]\n{groups}");
    for controller in ["network", "orca"] {
        let problem = problem(&scenario, controller, "");
        let (outcome, playback) = watch(&problem, &random_genome(&problem, &mut Rng::new(6)));
        assert!(outcome.fitness.is_finite());
        for track in &playback.tracks.tracks {
            let is_ship = playback.tracks.groups[track.group] == "ship";
            assert_eq!(track.positions.iter().any(|position| position[2] != 0.0), is_ship);
            assert!(track.positions.iter().all(|&position| apart(position, [10.0, 0.0, 0.0]) > 2.99));
        }
    }
}

#[test]
fn a_large_crowd_far_away_changes_nothing_for_a_small_one() {
    let few = "duration = 4\nobjectives.collisions = 1\nobjective.collisions.group = 'a'
        group.a = { body = 'robot', count = 40, start = { x = [0, 30], y = [0, 30] } }
        group.b = { body = 'robot', count = 5, start = { x = [0, 60], y = [40, 60] } }";
    let many =
        format!("{few}\ngroup.c = {{ body = 'robot', count = 300, start = {{ x = [900, 1200], y = [0, 300] }} }}");
    let (few, many) = (problem(few, "network", ""), problem(&many, "network", ""));
    let mut rng = Rng::new(8);
    let mut collisions = 0.0;
    for _ in 0..5 {
        let genome = random_genome(&few, &mut rng);
        let ((alone, small), (together, large)) = (watch(&few, &genome), watch(&many, &genome));
        assert_eq!(small.tracks.tracks[..], large.tracks.tracks[..45]);
        assert_eq!(alone, together);
        collisions += alone.fitness;
    }
    assert!(collisions > 0.0);
}
