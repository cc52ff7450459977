//! Users' objectives, on cars whose motion is known.

use super::*;

/// Zero weights keep every speed. `fast` goes from (0, 0) and (0, 6) along x at 3; `slow` stands at (0, 20).
const LANES: &str = "
duration = 10
group.fast = { body = 'car', start.points = [[0, 0], [0, 6]], speed = 3, goal.line = [[24.05, -2], [24.05, 2]] }
group.slow = { body = 'car', start.center = [0, 20], goal.center = [0, 50] }
";

fn measure(keys: &str) -> f64 {
    let problem = problem(&format!("{LANES}objective.it = {{ {keys} }}"), "network", "");
    watch_defaults(&problem).0.fitness
}

#[test]
fn measures_operators_and_filters_give_the_values_of_the_motion() {
    let cases = [
        // The first car leaves at x = 24.1, after 241 steps. The second passes beside the line.
        ("measure = 'count'", 2.0),
        ("measure = 'count', agents = 'finished'", 1.0),
        ("measure = 'count', at = 2, region = { x = [5, 7], y = [-1, 10] }", 2.0),
        ("measure = 'count', at = 3, region = { x = [5, 7], y = [-1, 10] }, target = [1, 2]", 1.0),
        ("measure = 'count', agents = 'alive', per_group = true, target = [4, 5]", 5.0),
        ("measure = 'x', group = 'fast', operator = 'mean', at = 2.1", 6.3),
        ("measure = 'x', agents = 'all', operator = 'max'", 30.0),
        ("measure = 'y', at = 0, operator = 'sd'", 8.379_870),
        ("measure = 'speed', operator = 'min', during = [0, 5]", 0.0),
        ("measure = 'speed', during = [1, 2], over_time = 'sum'", 42.0),
        ("measure = 'speed', during = [1, 2], over_time = 'sum', allowance = 40", 2.0),
        ("measure = 'distance', group = 'slow'", 30.0),
        ("measure = 'distance', to.center = [0, 0], at = 0, each = [5, 10]", 15.0),
        ("measure = 'distance', to.line = [[-9, 9], [9, 9]], at = 0", 23.0),
        ("measure = 'distance', to.polygon = [[-1, 4], [1, 4], [0, 8]], at = 0", 16.0),
        ("measure = 'centroid_distance', group = 'fast', to.center = [3, 7], at = 0", 5.0),
        ("measure = 'nearest_distance', at = 0", 26.0),
        ("measure = 'winner_distance', group = 'fast', operator = 'max'", 6.0),
        ("measure = 'unfinished', operator = 'mean'", 2.0 / 3.0),
        ("measure = 'travel_time', operator = 'min'", 241.0 / 30.0),
        ("measure = 'speed', operator = 'mean', agents = 'dead', if_empty = 7", 7.0),
        ("measure = 'contacts'", 0.0),
    ];
    for (keys, expected) in cases {
        let found = measure(keys);
        assert!((found - expected).abs() < 1e-3, "{keys}: {found}");
    }
}

#[test]
fn an_objective_that_cannot_be_measured_is_refused() {
    for (keys, words) in [
        ("measure = 'count', at = 11", "outside the episode"),
        ("measure = 'count', during = [0.02, 0.1]", "no decision"),
        ("measure = 'count', group = 'fats'", "did you mean `fast`"),
        ("measure = 'speed', to.center = [0, 0]", "no use"),
        ("measure = 'count', target = [2, 1]", "lower end first"),
    ] {
        let error =
            try_problem(&format!("{LANES}objective.it = {{ {keys} }}"), "network", "").err().unwrap().to_string();
        assert!(error.contains(words) && error.contains("objective.it"), "{error}");
    }
}

#[test]
fn a_crash_of_two_counts_twice_and_proximity_adds_near_misses() {
    let crash = "duration = 2\nobjectives.collisions = 1
        group.a = { body = 'car', start.center = [0, 0], speed = 3 }
        group.b = { body = 'car', start.center = [5.1, 0], speed = 3, heading = 180 }";
    assert_eq!(watch_defaults(&problem(crash, "network", "")).0.fitness, 2.0);
    // Each of two standing cars has one ray that reads 1.5, at each of 12 decisions.
    let near = "duration = 2\nobjectives.collisions = 1\noptions.proximity = true
        group.a = { body = 'car', start.points = [[0, 0], [2.5, 0]] }";
    for controller in ["network", "parked"] {
        let experiment = "controller.parked = { base = 'orca', parameters.radius = 1 }";
        assert_near(watch_defaults(&problem(near, controller, experiment)).0.fitness, 2.0 * 12.0 * 0.25, 1e-4);
    }
}
