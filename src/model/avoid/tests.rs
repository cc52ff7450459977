use serde_json::Value;

use super::space::Agent3;
use super::*;
use crate::geometry::{Geometry, Point, Polygon, Vec3};
use crate::random::Rng;
use crate::simd::same_on_every_level;

const DT: f32 = 0.1;

fn person<V: Default>(position: V, preferred: V) -> Agent<V> {
    Agent {
        position,
        velocity: V::default(),
        preferred,
        radius: 0.3,
        max_speed: 2.0,
        neighbor_distance: 5.0,
        max_neighbors: 10,
        time_horizon: 2.0,
        time_horizon_obstacle: 2.0,
        steered: true,
    }
}

fn solve(agents: &[Agent], walls: &Walls, dt: f32) -> Vec<Vec2> {
    same_on_every_level(|| {
        let mut velocities = Vec::new();
        Avoider::default().solve(agents, walls, dt, &mut velocities);
        velocities
    })
}

fn step(agents: &mut [Agent], walls: &Walls) {
    for (velocity, agent) in solve(agents, walls, DT).into_iter().zip(agents) {
        (agent.velocity, agent.position) = (velocity, agent.position + velocity * DT);
    }
}

fn step_in_space(agents: &mut [Agent3], spheres: &[Sphere]) {
    let mut velocities = Vec::new();
    Avoider3::default().solve(agents, spheres, DT, &mut velocities);
    for (velocity, agent) in velocities.into_iter().zip(agents) {
        (agent.velocity, agent.position) = (velocity, agent.position + velocity * DT);
    }
}

fn random_vector(rng: &mut Rng, range: f64) -> Vec2 {
    [rng.between(-range, range), rng.between(-range, range)].into()
}

fn oracle(name: &str) -> Value {
    let path = format!("{}/tests/oracles/orca-{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn field<T: serde::de::DeserializeOwned>(value: &Value, key: &str) -> T {
    T::deserialize(&value[key]).unwrap()
}

fn scene(case: &Value) -> (Vec<Agent>, Walls) {
    let agent = |agent: &Value| Agent {
        position: field::<Point>(agent, "position").into(),
        velocity: field::<Point>(agent, "velocity").into(),
        preferred: Vec2::ZERO,
        radius: field(agent, "radius"),
        max_speed: field(agent, "max_speed"),
        neighbor_distance: field(agent, "neighbor_dist"),
        max_neighbors: field(agent, "max_neighbors"),
        time_horizon: field(agent, "time_horizon"),
        time_horizon_obstacle: field(agent, "time_horizon_obst"),
        steered: true,
    };
    let (lines, rings): (Vec<_>, Vec<_>) =
        field::<Vec<Vec<Point>>>(case, "obstacles").into_iter().partition(|points| points.len() == 2);
    let solids: Vec<Polygon> = rings.into_iter().map(|outer| Polygon { outer, holes: Vec::new() }).collect();
    let walls = Walls::new(&Geometry { lines, ..Geometry::default() }, &solids);
    (case["agents"].as_array().unwrap().iter().map(agent).collect(), walls)
}

#[test]
fn single_steps_agree_with_rvo2() {
    let mut wrong = Vec::new();
    for name in ["sparse", "dense", "overlap", "heterogeneous", "convex", "concave", "walls", "parallel"] {
        for case in field::<Vec<Value>>(&oracle(name), "cases") {
            let (mut agents, walls) = scene(&case);
            let preferences: Vec<Point> = field(&case, "preferred_velocities");
            agents.iter_mut().zip(preferences).for_each(|(agent, preferred)| agent.preferred = preferred.into());
            let (expected, sensitive): (Vec<Point>, Vec<usize>) =
                (field(&case, "new_velocities"), field(&case, "sensitive"));
            for (index, velocity) in solve(&agents, &walls, field(&case, "time_step")).into_iter().enumerate() {
                assert!(velocity.length() <= agents[index].max_speed + 1e-3);
                if !sensitive.contains(&index) && (velocity - expected[index].into()).length() > 1e-3 {
                    wrong.push(format!("{} agent {index}: {velocity:?}, not {:?}", case["name"], expected[index]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_whole_trajectory_agrees_with_rvo2() {
    let case = &oracle("trajectory")["trajectory"];
    let (mut agents, walls) = scene(case);
    let (goals, speeds): (Vec<Point>, Vec<f32>) = (field(case, "goals"), field(case, "preferred_speeds"));
    for expected in field::<Vec<Vec<Point>>>(case, "positions") {
        for (index, agent) in agents.iter_mut().enumerate() {
            let way = Vec2::from(goals[index]) - agent.position;
            agent.preferred = way.unit_or_zero() * way.length().min(speeds[index]);
        }
        step(&mut agents, &walls);
        assert!(
            agents.iter().zip(expected).all(|(agent, expected)| (agent.position - expected.into()).length() < 1e-3)
        );
    }
}

#[test]
fn agents_that_start_at_one_point_separate() {
    for count in [2, 5] {
        let mut flat = vec![person(Vec2::new(1.0, 2.0), Vec2::new(0.0, 1.0)); count];
        let mut ships = vec![person(Vec3::new(1.0, 2.0, 3.0), Vec3::new(0.0, 1.0, 0.0)); count];
        for _ in 0..40 {
            step(&mut flat, &Walls::default());
            step_in_space(&mut ships, &[]);
        }
        assert!(flat[0].position.x < flat[count - 1].position.x);
        for (first, second) in (0..count).flat_map(|first| (0..first).map(move |second| (first, second))) {
            assert!((flat[first].position - flat[second].position).length() > 0.59);
            assert!((ships[first].position - ships[second].position).length() > 0.59);
        }
    }
}

#[test]
fn a_steered_agent_does_all_the_avoiding_of_an_unsteered_one() {
    let drifter = Agent { velocity: Vec2::new(-1.0, 0.0), steered: false, ..person(Vec2::new(4.0, 0.1), Vec2::ZERO) };
    let mut agents = [Agent { time_horizon: DT, ..person(Vec2::ZERO, Vec2::new(1.0, 0.0)) }, drifter];
    for _ in 0..50 {
        step(&mut agents, &Walls::default());
        assert_eq!(agents[1].velocity, drifter.velocity);
        assert!((agents[0].position - agents[1].position).length() > 0.599);
    }
    assert!(agents[0].position.x > agents[1].position.x + 1.0);
}

#[test]
fn a_pressing_crowd_never_gets_further_into_a_wall() {
    let plan = "POLYGON ((-4 -4, 4 -4, 4 4, 1 3, -4 4), (1 -2, 2 -2, 2 -1, 1.5 -1.8, 1 -1)) \
                LINESTRING (-3 0, 0 0, 1 1, 0 0.7) LINESTRING (-1 -1, -1 2) LINESTRING (2 0, 4 0)";
    let walls = Walls::new(&Geometry::from_wkt(plan).unwrap(), &[]);
    let (mut rng, mut avoider, mut velocities) = (Rng::new(1), Avoider::default(), Vec::new());
    for _ in 0..150 {
        let kind = Agent {
            radius: rng.between(0.1, 0.5) as f32,
            max_speed: rng.between(0.5, 3.0) as f32,
            max_neighbors: 1 + rng.below(20),
            time_horizon: libm::exp(rng.between(-3.0, 2.3)) as f32,
            time_horizon_obstacle: libm::exp(rng.between(-3.0, 2.3)) as f32,
            ..person(Vec2::ZERO, Vec2::ZERO)
        };
        let places = std::iter::repeat_with(|| random_vector(&mut rng, 4.0));
        let free = places.filter(|&place| walls.is_free(place) && walls.distance(place) > 0.02);
        let mut agents: Vec<Agent> = free.take(48).map(|position| Agent { position, ..kind }).collect();
        let lure = random_vector(&mut rng, 5.0);
        for _ in 0..60 {
            agents.iter_mut().for_each(|agent| agent.preferred = (lure - agent.position) * 3.0);
            avoider.solve(&agents, &walls, DT, &mut velocities);
            for (agent, &velocity) in agents.iter_mut().zip(&velocities) {
                let next = agent.position + velocity * DT;
                let allowed = walls.distance(agent.position).min(agent.radius) - 1e-4;
                assert!(
                    !walls.blocks(agent.position, next) && walls.distance(next) > allowed,
                    "{agent:?} {velocity:?}"
                );
                (agent.position, agent.velocity) = (next, velocity);
            }
        }
    }
}

#[test]
fn broken_agents_get_finite_velocities() {
    let walls = Walls::new(&Geometry::from_wkt("LINESTRING (0 0, 1 0)").unwrap(), &[]);
    let mut rng = Rng::new(2);
    let mut number = || [f32::NAN, f32::INFINITY, -1.0, 1e30, 0.0, 0.0, 1.0, 1.0, 0.5, 0.3][rng.below(10)];
    for count in 0..60 {
        let mut ship = || Agent {
            velocity: Vec3::new(number(), number(), 0.0),
            radius: number(),
            max_speed: number(),
            neighbor_distance: number(),
            max_neighbors: usize::MAX,
            time_horizon: number(),
            time_horizon_obstacle: number(),
            ..person(Vec3::new(number(), number(), 0.0), Vec3::new(number(), number(), 0.0))
        };
        let mut ships: Vec<Agent3> = (0..count).map(|_| ship()).collect();
        let flat: Vec<Agent> = ships.iter().map(flattened).collect();
        assert!(solve(&flat, &walls, DT).iter().all(|velocity| velocity.length().is_finite()));
        step_in_space(&mut ships, &[Sphere { center: Vec3::ZERO, radius: 0.5 }]);
        assert!(ships.iter().all(|ship| ship.velocity.length().is_finite()));
    }
}

fn flattened(ship: &Agent3) -> Agent {
    Agent {
        position: ship.position.xy(),
        velocity: ship.velocity.xy(),
        preferred: ship.preferred.xy(),
        radius: ship.radius,
        max_speed: ship.max_speed,
        neighbor_distance: ship.neighbor_distance,
        max_neighbors: ship.max_neighbors,
        time_horizon: ship.time_horizon,
        time_horizon_obstacle: ship.time_horizon_obstacle,
        steered: ship.steered,
    }
}

#[test]
fn ships_in_one_plane_do_as_agents_on_the_floor() {
    let mut rng = Rng::new(3);
    let mut vector = |range| random_vector(&mut rng, range).with_z(0.0);
    let mut ships: Vec<Agent3> =
        (0..300).map(|_| Agent { velocity: vector(1.0), ..person(vector(12.0), vector(2.0)) }).collect();
    let expected = solve(&ships.iter().map(flattened).collect::<Vec<_>>(), &Walls::default(), DT);
    step_in_space(&mut ships, &[]);
    // Where nothing is allowed, height is free, and only the part in the plane is decided.
    let agreeing = ships.iter().zip(expected).filter(|(ship, flat)| (ship.velocity.xy() - *flat).length() < 1e-3);
    assert_eq!(agreeing.count(), 300);
}

#[test]
fn ships_cross_a_ball_and_keep_off_its_core_whatever_their_neighbors() {
    let core = Sphere { center: Vec3::ZERO, radius: 2.0 };
    for max_neighbors in [0, 15] {
        let mut rng = Rng::new(4);
        let mut on_shell =
            || Vec3::new(rng.normal() as f32, rng.normal() as f32, rng.normal() as f32).unit_or_zero() * 10.0;
        let starts: Vec<Vec3> = (0..40).map(|_| on_shell()).collect();
        let mut ships: Vec<Agent3> =
            starts.iter().map(|&start| Agent { max_neighbors, ..person(start, Vec3::ZERO) }).collect();
        let goal = |index: usize| Vec3::new(0.3, 0.2, 0.1) - starts[index];
        for _ in 0..400 {
            ships.iter_mut().enumerate().for_each(|(index, ship)| ship.preferred = goal(index) - ship.position);
            step_in_space(&mut ships, &[core]);
            assert!(ships.iter().all(|ship| ship.position.length() > 2.299));
        }
        assert!(ships.iter().enumerate().all(|(index, ship)| (goal(index) - ship.position).length() < 0.5));
    }
}
