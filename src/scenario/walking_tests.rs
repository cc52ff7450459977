//! Routes, replays and ORCA together, in a plain step loop.

use std::path::PathBuf;

use super::replay::Replay;
use super::routes::{Cursor, Field, Routes, Target};
use crate::geometry::{Geometry, Polygon, Segment, Vec2, Walls};
use crate::model::avoid::{Agent, Avoider};
use crate::random::Rng;
use crate::trajectory::{ReadOptions, Tracks, Unit};

const DT: f32 = 0.1;
const SPEED: f32 = 1.3;
const RADII: [f32; 2] = [0.15, 0.2];

struct Crowd<'a> {
    walls: &'a Walls,
    /// What the routes lead round: the walls, and a replay's porches.
    limits: &'a Walls,
    routes: &'a Routes,
    agents: Vec<Agent>,
    /// Each agent's number, field and cursor.
    plans: Vec<(usize, &'a Field, Cursor)>,
    avoider: Avoider,
    rng: Rng,
}

impl<'a> Crowd<'a> {
    fn new(walls: &'a Walls, routes: &'a Routes) -> Self {
        Self {
            walls,
            limits: walls,
            routes,
            agents: Vec::new(),
            plans: Vec::new(),
            avoider: Avoider::default(),
            rng: Rng::new(1),
        }
    }

    fn add(&mut self, number: usize, position: Vec2, velocity: Vec2, radius: f32, field: &'a Field) {
        self.plans.push((number, field, Cursor::default()));
        self.agents.push(Agent {
            position,
            velocity,
            preferred: Vec2::ZERO,
            radius,
            max_speed: 1.8,
            neighbor_distance: 5.0,
            max_neighbors: 10,
            time_horizon: 1.0,
            time_horizon_obstacle: 0.5,
            steered: true,
        });
    }

    /// Moves everyone, never through a wall, and removes those for whom `leaves` holds.
    fn step(&mut self, mut leaves: impl FnMut(usize, Vec2) -> bool) {
        for (agent, (_, field, cursor)) in self.agents.iter_mut().zip(&mut self.plans) {
            let way = self.routes.next_point(self.limits, field, agent.position, agent.radius, cursor) - agent.position;
            let nudge = Vec2::from([self.rng.between(-0.05, 0.05), self.rng.between(-0.05, 0.05)]);
            agent.preferred = way.unit_or_zero() * SPEED.min(way.length() / DT) + nudge;
        }
        let mut velocities = Vec::new();
        self.avoider.solve(&self.agents, self.walls, DT, &mut velocities);
        for (index, velocity) in velocities.into_iter().enumerate().rev() {
            let agent = &mut self.agents[index];
            assert!(!self.walls.blocks(agent.position, agent.position + velocity * DT), "{agent:?} crosses a wall");
            (agent.position, agent.velocity) = (agent.position + velocity * DT, velocity);
            if leaves(self.plans[index].0, agent.position) {
                self.agents.remove(index);
                self.plans.remove(index);
            }
        }
    }
}

fn walls_of(wkt: &str) -> Walls {
    Walls::new(&Geometry::from_wkt(wkt).unwrap(), &[])
}

/// The path of a lone agent to a point that it must reach within a minute.
fn walk(walls: &Walls, routes: &Routes, radius: f32, from: Vec2, to: Vec2) -> Vec<Vec2> {
    let field = routes.towards(walls, Target::Point(to));
    let (mut crowd, mut path) = (Crowd::new(walls, routes), vec![from]);
    crowd.add(0, from, Vec2::ZERO, radius, &field);
    while !crowd.agents.is_empty() {
        assert!(path.len() < 600, "radius {radius} from {from:?} to {to:?} is stuck: {:?}", crowd.agents[0]);
        crowd.step(|_, position| {
            path.push(position);
            (position - to).length() < 0.1
        });
    }
    path
}

fn length(path: &[Vec2]) -> f32 {
    path.windows(2).map(|step| (step[1] - step[0]).length()).sum()
}

#[test]
fn an_agent_walks_round_a_square_of_either_winding() {
    let square = vec![[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    for outer in [square.clone(), square.into_iter().rev().collect()] {
        let walls = Walls::new(&Geometry::default(), &[Polygon { outer, holes: Vec::new() }]);
        let path = walk(&walls, &Routes::new(&walls, 0.2).unwrap(), 0.3, Vec2::new(-5.0, 0.0), Vec2::new(5.0, 0.0));
        assert!(!walls.is_free(Vec2::ZERO) && path.iter().all(|&point| walls.distance(point) > 0.299));
        // The shortest way with this clearance is 10.41 m.
        assert!(length(&path) < 10.5 && path.len() < 90, "{} m in {} steps", length(&path), path.len());
    }
}

#[test]
fn an_agent_of_any_radius_finds_its_way_through_a_maze() {
    let walls = walls_of(
        "POLYGON ((0 0, 14 0, 14 12, 8 12, 8 9, 7 9, 7 12, 0 12), (10 2, 12 2, 12 7, 11.5 7, 11.5 3, 10 3), (2 9, 4 8, 3 10)) \
         MULTILINESTRING ((0 3, 5 3), (5 3, 5 5), (5 5, 2 6), (6.2 0, 6.2 2, 6.2 3), (7.5 7.5, 7.5 5, 9.5 5), (12 5, 14 5))",
    );
    let (routes, mut rng) = (Routes::new(&walls, 0.2).unwrap(), Rng::new(2));
    for trial in 0..300 {
        let radius = 0.1 + 0.1 * (trial % 5) as f32;
        let mut place = || walls.nearest_free([rng.between(0.0, 14.0), rng.between(0.0, 12.0)].into(), radius).unwrap();
        let path = walk(&walls, &routes, radius, place(), place());
        assert!(path.len() as f32 * DT < 1.0 + 1.3 * length(&path) / SPEED, "{radius} dawdles: {path:?}");
    }
}

#[test]
fn a_gap_narrower_than_the_body_is_no_route() {
    let walls = walls_of("POLYGON ((-6 -4, 6 -4, 6 4, -6 4)) MULTILINESTRING ((-6 0, -0.2 0), (0.2 0, 4 0))");
    let (from, to) = (Vec2::new(0.0, -2.0), Vec2::new(0.0, 2.0));
    let way = |body_radius| length(&walk(&walls, &Routes::new(&walls, body_radius).unwrap(), 0.15, from, to));
    assert!(way(0.15) < 4.1 && way(0.25) > 8.9);

    let routes = Routes::new(&walls, 1.1).unwrap();
    let field = routes.towards(&walls, Target::Point(to));
    assert!(
        routes.length(&walls, &field, from).is_none() && routes.length(&walls, &field, Vec2::new(5.0, 3.0)).is_some()
    );
    assert_eq!(routes.next_point(&walls, &field, from, 1.1, &mut Cursor::default()), to);
}

#[test]
fn a_crowd_uses_the_whole_width_of_an_opening() {
    let walls = walls_of("POLYGON ((-9 -9, 9 -9, 9 0, 2 0, 2 3, -2 3, -2 0, -9 0))");
    let routes = Routes::new(&walls, 0.2).unwrap();
    let field = routes.towards(&walls, Target::Line(Vec2::new(-9.0, 2.0), Vec2::new(9.0, 2.0)));
    let mut crowd = Crowd::new(&walls, &routes);
    for index in 0..160 {
        let place = Vec2::new((index % 20) as f32 * 0.8 - 7.6, (index / 20) as f32 * -0.8 - 1.0);
        crowd.add(index, place, Vec2::ZERO, 0.2, &field);
    }
    let mut per_metre = [0; 4];
    for _ in 0..200 {
        crowd.step(|_, position| {
            per_metre[((position.x + 2.0) as usize).min(3)] += usize::from(position.y > 1.9);
            position.y > 1.9
        });
    }
    assert!(crowd.agents.is_empty() && per_metre.iter().all(|&count| count >= 20), "{per_metre:?}");
}

#[test]
fn wide_bodies_cross_a_bridge_between_boxes_that_abut_the_arena() {
    let boxes =
        Geometry::from_wkt("MULTIPOLYGON (((-25 -9, -5 -9, -5 0, -25 0)), ((5 -9, 25 -9, 25 0, 5 0)))").unwrap();
    let arena = Geometry::from_wkt("POLYGON ((-25 -25, 25 -25, 25 25, -25 25))").unwrap();
    let walls = Walls::new(&arena, &boxes.areas);
    let routes = Routes::new(&walls, 1.0).unwrap();
    // One line spans the far end of the bridge, and the other lies on the arena's wall.
    for (half_width, y, finish) in [(5.0, -9.0, -8.9), (25.0, -25.0, -23.9)] {
        let field = routes.towards(&walls, Target::Line(Vec2::new(-half_width, y), Vec2::new(half_width, y)));
        let mut crowd = Crowd::new(&walls, &routes);
        for index in 0..17 {
            let place = Vec2::new(index as f32 * 3.0 - 24.0, 1.0 + (index % 3) as f32 * 4.0);
            assert!(routes.length(&walls, &field, place).is_some());
            crowd.add(index, place, Vec2::ZERO, 1.0, &field);
        }
        (0..500).for_each(|_| crowd.step(|_, position| position.y < finish));
        assert_eq!(crowd.agents, []);
    }
}

#[test]
fn too_many_corners_are_refused() {
    let posts: Vec<String> = (0..2600).map(|x| format!("({x} 0, {x} 1)")).collect();
    let walls = walls_of(&format!("MULTILINESTRING ({})", posts.join(",")));
    assert!(Routes::new(&walls, 0.2).unwrap_err().to_string().contains("more than 5000 corners"));
}

fn recording(file: &str, plan: &str, fps: Option<f64>) -> Replay {
    let data = PathBuf::from(std::env::var_os("EVOCROWD_DATA").expect("EVOCROWD_DATA names the recordings"));
    let unit = fps.map(|_| if file.ends_with("obsmat.txt") { Unit::M } else { Unit::Cm });
    let mut tracks = Tracks::read(data.join(file), &ReadOptions { fps, unit, ..ReadOptions::default() }).unwrap();
    tracks.geometry = Some(Geometry::read(&data.join(plan)).unwrap());
    Replay::new(&tracks, tracks.origin()).unwrap()
}

/// Replays with each radius; at least 98% must arrive, and `watch` sees every position.
fn nearly_all_arrive(replay: &Replay, radii: &[f32], watch: impl Fn(Vec2)) {
    for &radius in radii {
        let mut crowd = Crowd { limits: &replay.floor.limits, ..Crowd::new(&replay.floor.walls, &replay.routes) };
        let mut waiting = replay.entries.iter().enumerate().peekable();
        for step in 0..((replay.duration + 15.0) / DT) as usize {
            let time = step as f32 * DT;
            while let Some((number, entry)) = waiting.next_if(|(_, entry)| entry.time <= time) {
                crowd.add(number, entry.position, entry.velocity, radius, &entry.field);
            }
            crowd.step(|number, position| {
                watch(position);
                let entry = &replay.entries[number];
                entry.has_arrived(position, &replay.floor.limits) || entry.leaves_at.is_some_and(|end| time >= end)
            });
        }
        let (left, all) = (crowd.agents.len(), replay.entries.len());
        assert!(left * 50 <= all, "{left} of {all} are unfinished with radius {radius}");
    }
}

fn stands(replay: &Replay, walls: &[[f64; 4]]) -> bool {
    let middle = |&[ax, ay, bx, by]: &[f64; 4]| Segment::new([ax, ay].into(), [bx, by].into()).at(0.5);
    walls.iter().all(|wall| replay.floor.walls.distance(middle(wall)) < 1e-3)
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn the_narrow_bottleneck_is_replayed_without_its_outer_lanes() {
    let replay = recording("bottleneck_250/b250.txt", "bottleneck_250/geometry.wkt", Some(25.0));
    assert_eq!((replay.entries.len(), replay.duration), (176, 43.0));
    nearly_all_arrive(&replay, &RADII, |at| {
        let half_width = if at.y < 0.0 { 3.5 } else { 1.25 };
        assert!(at.y > 4.0 || at.x.abs() < half_width, "{at:?} is outside the walls");
    });
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn the_wide_bottleneck_is_replayed_from_the_middle_of_its_crowd() {
    let replay = recording("bottleneck_ao_300/traj_AO_300.txt", "bottleneck_ao_300/geometry.wkt", None);
    nearly_all_arrive(&replay, &RADII, |_| {});
    assert!(replay.notes.iter().any(|note| note.contains("first frame: 148")));
    assert!(stands(
        &replay,
        &[[2.4, 0.53, 2.4, -0.53], [-0.6, 0.53, -0.6, -0.53], [2.4, -0.53, 4.0, -0.53], [-2.25, -0.53, -0.6, -0.53]]
    ));
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn both_corridors_are_replayed() {
    let one_way = recording("corridor_uni/uo-100-180-180.txt", "corridor_uni/geometry.wkt", Some(16.0));
    nearly_all_arrive(&one_way, &RADII, |at| assert!(at.y.abs() > 4.0 || (0.0..1.8).contains(&at.x), "{at:?}"));
    assert!(stands(&one_way, &[[0.0, -4.0, 0.0, 4.0], [1.8, -4.0, 1.8, 4.0]]));
    nearly_all_arrive(&recording("corridor_bi/bi_corr_400_b_03.txt", "corridor_bi/geometry.wkt", None), &RADII, |_| {});
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn the_half_metre_gate_is_replayed() {
    let replay = recording("formats/petrack/040_c_56_h-.txt", "formats/petrack/040_c_56_h-.wkt", None);
    // Wider discs form arches in front of the gate, which ORCA does not break.
    nearly_all_arrive(&replay, &[0.15], |at| assert!(at.y < 0.0 || at.x.abs() < 2.8, "{at:?}"));
    assert_eq!(replay.warnings, [""; 0]);
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn the_streets_are_replayed_among_their_rough_walls() {
    nearly_all_arrive(&recording("zara01/obsmat.txt", "zara01/walls.wkt", Some(25.0)), &RADII, |_| {});
    nearly_all_arrive(&recording("eth/obsmat.txt", "eth/walls.wkt", Some(15.0)), &RADII, |_| {});
}
