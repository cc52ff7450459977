//! What an agent senses of its route, its neighbours, the walls and its companions.
//!
//! No value depends on where a place lies or how it is turned, so a network that reads only these works anywhere.

use super::neighbor_sensor::{NeighborSensor, Sums};
use crate::body::Crowd;
use crate::geometry::{Vec2, Vec3};
use crate::scenario::routes::Cursor;
use crate::scenario::{Navigation, Scene};

/// The inputs of each sense, in the order of their values.
pub(super) const ROUTE: [&str; 4] = ["route_ahead", "route_left", "route_up", "route_distance"];
pub(super) const NEIGHBORS: [&str; 7] =
    ["crowding", "crowd_ahead", "crowd_left", "flow_ahead", "flow_left", "nearest_ahead", "nearest_left"];
pub(super) const WALLS: [&str; 2] = ["wall_ahead", "wall_left"];
pub(super) const COMPANIONS: [&str; 2] = ["companions_ahead", "companions_left"];

/// The senses of one episode.
pub(super) struct Surroundings<'a> {
    scene: &'a Scene,
    navigation: &'a Navigation,
    cursors: Vec<Cursor>,
    /// Set if any network reads its neighbours.
    sensor: Option<NeighborSensor>,
    groups: Vec<Vec<usize>>,
    /// For each agent, the way to the middle of its companions. Empty unless a network reads it.
    to_companions: Vec<Vec3>,
}

/// One agent at one decision.
#[derive(Clone, Copy, Default)]
pub(super) struct Outlook {
    agent: usize,
    position: Vec3,
    /// To the next point of its route.
    way: Vec3,
    /// The level direction of the route, or the heading of an agent that has none.
    ahead: Vec2,
    /// The distance at which things fade from its senses.
    scale: f32,
}

impl Outlook {
    /// The parts of a vector along the route, and to the left of it.
    fn split(&self, vector: Vec2) -> [f32; 2] {
        [vector.dot(self.ahead), self.ahead.cross(vector)]
    }
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        navigation: &'a Navigation,
        crowd: &Crowd,
        sensor: Option<NeighborSensor>,
        companions: bool,
    ) -> Self {
        Self {
            scene,
            navigation,
            cursors: vec![Cursor::default(); scene.agents()],
            sensor,
            groups: if companions { crowd.walking_groups(|agent| scene.group_index(agent)) } else { Vec::new() },
            to_companions: vec![Vec3::ZERO; if companions { scene.agents() } else { 0 }],
        }
    }

    /// Takes in the state of one decision.
    pub(super) fn refresh(&mut self, crowd: &Crowd) {
        if let Some(sensor) = &mut self.sensor {
            sensor.refresh(crowd);
        }
        for group in &self.groups {
            let present = || group.iter().copied().filter(|&agent| crowd.is(agent, |pack| pack.present));
            let count = present().count() as f32;
            let sum = present().fold(Vec3::ZERO, |sum, agent| sum + crowd.position(agent));
            for agent in present() {
                self.to_companions[agent] = (sum - crowd.position(agent) * count) / (count - 1.0).max(1.0);
            }
        }
    }

    pub(super) fn outlook(&mut self, crowd: &Crowd, agent: usize, scale: f32) -> Outlook {
        let (position, clearance) = (crowd.position(agent), 1.5 * crowd.radius(agent));
        let way = match crowd.has_goal(agent) {
            true => {
                self.navigation.next_point(self.scene, crowd, agent, clearance, &mut self.cursors[agent]) - position
            }
            false => Vec3::ZERO,
        };
        let ahead = if way.xy() == Vec2::ZERO { crowd.forward(agent) } else { way };
        Outlook { agent, position, way, ahead: ahead.xy().unit_or_zero(), scale }
    }

    /// The direction of the route along the body's three axes, and the distance to its next point.
    pub(super) fn route(&self, crowd: &Crowd, &Outlook { agent, way, scale, .. }: &Outlook) -> [f32; 4] {
        let (forward, left) = (crowd.forward(agent), crowd.vector(agent, |pack| &pack.left));
        let [ahead, left, up] = [forward, left, forward.cross(left)].map(|axis| axis.dot(way.unit_or_zero()));
        [ahead, left, up, (way.length() / scale).min(2.0)]
    }

    /// How crowded it is, on which side, how the others move relative to the agent, and where the nearest is.
    pub(super) fn neighbors(&self, outlook: &Outlook) -> [f32; 7] {
        let Sums { total, side, flow, nearest } =
            self.sensor.as_ref().map(|sensor| sensor.round(outlook.agent)).unwrap_or_default();
        let [[a, b], [c, d], [e, f]] = [side, flow / total.max(1.0), nearest].map(|vector| outlook.split(vector));
        [total / (1.0 + total), a, b, c, d, e, f]
    }

    /// The direction of the nearest wall, with a length from 0 at the edge of the senses to 1 at the wall.
    pub(super) fn walls(&self, crowd: &Crowd, outlook: &Outlook) -> [f32; 2] {
        let (here, scale) = (outlook.position.xy(), outlook.scale);
        let (margin, mut nearest) = (Vec2::new(scale, scale), Vec2::new(scale, 0.0));
        self.navigation.walls(self.scene, crowd).tree().for_each_in_box(here - margin, here + margin, |_, wall| {
            let offset = wall.nearest(here) - here;
            if offset.length_squared() < nearest.length_squared() {
                nearest = offset;
            }
        });
        outlook.split(nearest.unit_or_zero() * (1.0 - nearest.length() / scale))
    }

    /// The way to the middle of its companions, cut off at the edge of the senses.
    pub(super) fn companions(&self, outlook: &Outlook) -> [f32; 2] {
        let way = self.to_companions[outlook.agent].xy();
        outlook.split(way / way.length().max(outlook.scale))
    }
}
