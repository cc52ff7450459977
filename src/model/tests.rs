//! One step of the built-in models against JuPedSim's answers and the formulas, and what a `Situation` finds.

use ndarray::aview_mut2;
use serde_json::{Value, json};

use super::anticipation_velocity::AnticipationVelocity;
use super::batch::{Batch, Surroundings};
use super::collision_free_speed::CollisionFreeSpeed;
use super::power_law::PowerLaw;
use super::situation::Snapshot;
use super::*;
use crate::body::Body;
use crate::geometry::point::{length, way};
use crate::geometry::{Geometry, Point, Polygon, Walls};
use crate::simd::{LANES, same_on_every_level, vectorize};

/// Our parameters, and JuPedSim's.
const NAMES: [(&str, &str); 9] = [
    ("time_gap", "time_gap"),
    ("repulsion", "strength_neighbor_repulsion"),
    ("repulsion_range", "range_neighbor_repulsion"),
    ("wall_repulsion", "strength_geometry_repulsion"),
    ("wall_repulsion_range", "range_geometry_repulsion"),
    ("anticipation_time", "anticipation_time"),
    ("reaction_time", "reaction_time"),
    ("wall_buffer", "wall_buffer_distance"),
    ("wall_push", "pushout_strength"),
];

fn point(value: &Value) -> Point {
    [0, 1].map(|axis| value[axis].as_f64().unwrap_or(0.0))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The velocities and headings after one step of a case in the form of the oracles.
fn step<M: Model>(case: &Value) -> (Vec<Point>, Vec<Option<Point>>) {
    let agents = list(&case["agents"]);
    let number = |agent: &Value, key: &str| agent[key].as_f64().or(case["parameters"][key].as_f64());
    let column = |key: &str| Vec::from_iter(agents.iter().map(|agent| point(&agent[key])));
    let preferred =
        |agent: &Value| point(&agent["desired_direction"]).map(|part| part * number(agent, "desired_speed").unwrap());
    let mut snapshot = Snapshot::default();
    (snapshot.positions, snapshot.velocities) = (column("position"), column("velocity"));
    (snapshot.headings, snapshot.preferred) = (column("heading"), agents.iter().map(preferred).collect());
    snapshot.radii = agents.iter().map(|agent| number(agent, "radius").unwrap()).collect();
    snapshot.listed = (0..agents.len()).collect();
    let mut rings = list(&case["walls"]).iter().map(|ring| list(ring).iter().map(point).collect());
    let floor = rings.next().map(|outer| Polygon { outer, holes: rings.collect() });
    let walls = Walls::new(&Geometry { areas: Vec::from_iter(floor), ..Geometry::default() }, &[]);

    let mut defaults = Parameters::new(Body::Pedestrian, 0.2, 2.0, Vec::new());
    M::new(&mut defaults);
    let values_of = |agent: &Value| {
        let theirs = |name: &str| number(agent, NAMES.iter().find(|names| names.0 == name)?.1);
        defaults.declared.iter().map(|parameter| theirs(&parameter.name).unwrap_or(parameter.start)).collect()
    };
    snapshot.parameters = agents.iter().map(|agent| Some(values_of(agent))).collect();
    snapshot.survey(&walls);
    snapshot.locate();

    let (mut velocities, mut headings) = (vec![[f64::NAN; 2]; agents.len()], vec![None; agents.len()]);
    for team in snapshot.listed.chunk_by(|&one, &other| snapshot.parameters[one] == snapshot.parameters[other]) {
        let values = snapshot.parameters[team[0]].as_deref().unwrap().to_vec();
        let dt = case["time_step"].as_f64().unwrap();
        M::new(&mut Parameters::new(Body::Pedestrian, 0.2, 2.0, values)).step(
            &Situation { snapshot: &snapshot, walls: &walls, agents: team, by_place: team, dt },
            &mut Decision { velocities: aview_mut2(&mut velocities), headings: &mut headings, rng: &mut Rng::new(1) },
        );
    }
    (velocities, headings)
}

fn agrees_with_jupedsim<M: Model>(oracle: &str) {
    let oracle: Value = serde_json::from_str(oracle).unwrap();
    assert_eq!(list(&oracle["cases"]).len(), 15);
    for case in list(&oracle["cases"]) {
        let (velocities, headings) = same_on_every_level(|| step::<M>(case));
        for (index, agent) in list(&case["agents"]).iter().enumerate() {
            let name = format!("agent {index} of {}", case["name"]);
            if list(&case["sensitive"]).contains(&index.into()) {
                let top = agent["desired_speed"].as_f64().or(case["parameters"]["desired_speed"].as_f64());
                assert!(length(velocities[index]) <= top.unwrap() + 1e-6, "{name}");
                continue;
            }
            let moved = way(point(&agent["position"]), point(&case["new_positions"][index]));
            let velocity = moved.map(|part| part / case["time_step"].as_f64().unwrap());
            let heading = point(&case["new_headings"][index]);
            let errors = [way(velocities[index], velocity), way(headings[index].unwrap(), heading)].map(length);
            assert!(errors.iter().all(|&error| error < 1e-4), "{name}: {errors:?}");
        }
    }
}

#[test]
fn the_collision_free_speed_model_agrees_with_jupedsim() {
    agrees_with_jupedsim::<CollisionFreeSpeed>(include_str!("../../tests/oracles/jupedsim-cfsm.json"));
}

#[test]
fn the_anticipation_velocity_model_agrees_with_jupedsim() {
    agrees_with_jupedsim::<AnticipationVelocity>(include_str!("../../tests/oracles/jupedsim-avm.json"));
}

/// The power law's acceleration of somebody at `place` who walks east at the preferred 1.5 m/s.
fn acceleration(place: Point, standing: &[Point], walls: &Value) -> Point {
    let walker = json!({ "position": place, "velocity": [1.5, 0], "desired_direction": [1, 0] });
    let agents = Vec::from_iter([walker].into_iter().chain(standing.iter().map(|at| json!({ "position": at }))));
    let parameters = json!({ "radius": 0.2, "desired_speed": 1.5 });
    let case = json!({ "time_step": 0.1, "parameters": parameters, "agents": agents, "walls": walls });
    way([1.5, 0.0], same_on_every_level(|| step::<PowerLaw>(&case)).0[0]).map(|part| part / 0.1)
}

#[test]
fn the_power_law_is_the_downhill_gradient_of_its_energy() {
    let open = json!([]);
    let room = json!([[[-50, -50], [50, -50], [50, 50], [-50, 50]], [[2, 0], [4, 2], [6, 0]]]);
    let gradient = |time: &dyn Fn(Point) -> f64, [x, y]: Point| {
        let energy = |place: Point| 1.5 * libm::exp(-time(place) / 3.0) / (time(place) * time(place));
        [[1e-6, 0.0], [0.0, 1e-6]].map(|[dx, dy]| (energy([x - dx, y - dy]) - energy([x + dx, y + dy])) / 2e-6)
    };
    let to_face = |[x, y]: Point| (2.0 + y - 0.2 * 2.0_f64.sqrt() - x) / 1.5;
    let to_corner = |[x, y]: Point| (2.0 - (0.04 - y * y).sqrt() - x) / 1.5;
    for (found, expected) in [
        (acceleration([0.0, 0.0], &[[2.0, 0.2]], &open), [-1.223_731, -0.706_522]),
        (acceleration([0.0, 0.0], &[[2.0, 0.5], [-2.0, 0.0], [10.1, 0.0]], &open), [0.0, 0.0]),
        (acceleration([0.0, 0.0], &[[0.45, 0.0]], &open), [-20.0, 0.0]),
        (acceleration([0.0, 0.0], &[[0.3, 0.0]], &open), [-20.0, 0.0]),
        // The far face counts too, but not who stands behind the obstacle.
        (acceleration([1.0, 1.0], &[[7.0, 1.0]], &room), {
            let to_far_face = |[x, y]: Point| (6.0 - y - 0.2 * 2.0_f64.sqrt() - x) / 1.5;
            let [near, far] = [gradient(&to_face, [1.0, 1.0]), gradient(&to_far_face, [1.0, 1.0])];
            [near[0] + far[0], near[1] + far[1]]
        }),
    ] {
        assert!(length(way(found, expected)) < 1e-4, "{found:?} {expected:?}");
    }
    // Two faces share the corner at (2, 0). The third ends at (6, 0), and adds little.
    let twice = gradient(&to_corner, [0.0, -0.1]).map(|part| 2.0 * part);
    assert!(length(way(acceleration([0.0, -0.1], &[], &room), twice)) < 0.02 * length(twice));
}

#[test]
fn neighbours_and_walls_agree_with_a_full_scan_in_small_and_large_crowds() {
    let plan = "POLYGON ((0 0, 20 0, 20 20, 0 20), (5 5, 5 9, 7 9)) LINESTRING (10 0, 10 12, 14 13)";
    let walls = Walls::new(&Geometry::from_wkt(plan).unwrap(), &[]);
    let mut rng = Rng::new(3);
    for count in [1, 150, 900] {
        let mut snapshot = Snapshot::default();
        snapshot.positions = (0..count).map(|_| [rng.between(0.0, 20.0), rng.between(0.0, 20.0)]).collect();
        snapshot.listed = (0..count).filter(|agent| agent % 7 != 1).collect();
        (snapshot.velocities, snapshot.headings) = (vec![[0.0; 2]; count], vec![[0.0; 2]; count]);
        (snapshot.preferred, snapshot.radii) = (vec![[0.0; 2]; count], vec![0.2; count]);
        snapshot.survey(&walls);
        snapshot.locate();
        let (agents, places) = (&snapshot.listed[..], &snapshot.positions);
        let situation = Situation { snapshot: &snapshot, walls: &walls, agents, by_place: agents, dt: 0.1 };
        let mut near = Surroundings::default();
        for batch in agents.chunks(LANES) {
            vectorize!(simd => {
                let batch = Batch::new(simd, &situation, batch);
                batch.look(&situation, batch.all(2.5), batch.all(0.0), &mut near);
            });
            for (lane, &agent) in batch.iter().enumerate() {
                let is_seen = |&other: &usize| {
                    let (here, there) = (places[agent], places[other]);
                    other != agent && length(way(here, there)) <= 2.5 && !walls.blocks(here.into(), there.into())
                };
                let expected = Vec::from_iter(agents.iter().copied().filter(is_seen));
                assert_eq!(Vec::from_iter(situation.neighbors(agent, 2.5).map(|other| other.agent)), expected);
                let in_lane = near.others.iter().filter(|other| other.seen_by >> lane & 1 == 1);
                let mut in_lane = Vec::from_iter(in_lane.map(|other| other.agent));
                in_lane.sort_unstable();
                assert_eq!(in_lane, expected);
                assert_eq!(situation.walls(agent, 30.0).count(), 9);
            }
        }
    }
}
