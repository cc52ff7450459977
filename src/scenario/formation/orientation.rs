//! The flow rule, the adjacency rule and the group rule, in that order: a later one overrules an earlier one.

use super::Formation;
use super::compass::{self, Directions, POINTS};
use crate::body::{Crowd, Locator};
use crate::geometry::Vec2;
use crate::random::Rng;
use crate::scenario::scene::Scene;

/// The way ahead is tested at this many points at most.
const MAX_PROBES: f32 = 100.0;
/// The share of its radius that a body needs on the way ahead. Less than all, so that it can walk along a wall.
const BRUSH: f32 = 0.9;

/// The directions that the flow and adjacency rules leave one agent.
pub(super) struct Options(Directions);

impl Options {
    pub(super) fn of(formation: &Formation, scene: &Scene, crowd: &Crowd, locator: &Locator, agent: usize) -> Self {
        let flow = formation.grid.cell_at(crowd.position(agent).xy().into()).flow;
        let strangers = towards_strangers(crowd, locator, agent, formation.look_ahead);
        let is_clear = |point| !strangers.has(point) && is_open(formation, scene, crowd, agent, compass::vector(point));
        // If all of the flow is blocked, the agent turns from it as little as it can. If it is hemmed in, it does not.
        let mut tried = Directions(0);
        let mut wanted = flow;
        while tried != Directions::ALL {
            let clear = Directions::such_that(|point| wanted.has(point) && !tried.has(point) && is_clear(point));
            if clear.0 != 0 {
                return Self(clear);
            }
            (tried, wanted) = (wanted, wanted.widened());
        }
        Self(flow)
    }
}

/// The direction in which most of a bloc's members face. A tie goes to the one that suits more of them, then to luck.
///
/// Those who walk in rows choose their `front` if they may: it is a random direction of the flow already.
pub(super) fn agree(members: &[Options], front: Option<u8>, rng: &mut Rng) -> u8 {
    let mut support = [(0, 0); POINTS as usize];
    for Options(options) in members {
        let choice = front.filter(|&front| options.has(front)).unwrap_or_else(|| options.pick(rng));
        support[choice as usize].0 += 1;
        options.iter().for_each(|point| support[point as usize].1 += 1);
    }
    let best = support.iter().max();
    Directions::such_that(|point| Some(&support[point as usize]) == best).pick(rng)
}

/// The directions in which the agent would walk into someone who is no companion, with a centre within `reach`.
fn towards_strangers(crowd: &Crowd, locator: &Locator, agent: usize, reach: f32) -> Directions {
    let here = crowd.position(agent);
    let group = |agent: usize| crowd.companions.get(agent).copied().flatten();
    let mut blocked = 0;
    locator.for_each_within(here, reach, |other| {
        if other != agent && (group(agent).is_none() || group(other) != group(agent)) {
            let (offset, width) = (crowd.position(other) - here, crowd.radius(agent) + crowd.radius(other));
            let meets = |point| {
                let heading = compass::vector(point).with_z(0.0);
                let along = offset.dot(heading);
                along > 1e-3 * width && (offset - heading * along).length() < width
            };
            blocked |= Directions::such_that(meets).0;
        }
    });
    Directions(blocked)
}

/// Whether the way ahead has no wall or obstacle, and does not lead out of bounds.
fn is_open(formation: &Formation, scene: &Scene, crowd: &Crowd, agent: usize, heading: Vec2) -> bool {
    let Formation { grid, look_ahead, .. } = formation;
    let (here, radius) = (crowd.position(agent), crowd.radius(agent));
    let in_bounds = |point: Vec2| grid.cell_at(point.into()).in_bounds;
    let probes = (look_ahead / radius.min(grid.frame.side as f32 / 4.0)).ceil().min(MAX_PROBES);
    let mut way = (1..=probes as usize).map(|probe| here.xy() + heading * (look_ahead * probe as f32 / probes));
    // Someone who is out of bounds already has to cross such cells whichever way they go.
    (!in_bounds(here.xy()) || way.clone().all(in_bounds))
        && (scene.has_room(here, look_ahead + radius)
            || (!scene.world.walls.blocks(here.xy(), here.xy() + heading * *look_ahead)
                && way.all(|point| scene.has_room(point.with_z(here.z), radius * BRUSH))))
}
