//! Walking groups: companions share a pace, and each is drawn to its place in a line abreast.

use indexmap::IndexMap;

use crate::body::Crowd;
use crate::geometry::{Vec2, Vec3};
use crate::scenario::Scene;

/// A larger group walks as a bunch, and not in a line.
const MOST_ABREAST: usize = 4;
/// The pull is at most this share of an agent's speed, so that its route always wins.
const STRONGEST_PULL: f32 = 0.5;
/// Companions part when the mean of their directions is shorter than this: for two, at about 70 degrees.
const LEAST_AGREEMENT: f32 = 0.8;

/// One agent's parameters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bond {
    /// The distance to the next in line.
    pub distance: f32,
    /// The speed towards its place, per metre from it.
    pub pull: f32,
    /// The group's speed, as a share of its members' mean.
    pub pace: f32,
}

/// A companion at one decision.
#[derive(Clone, Copy)]
pub(super) struct Fellow {
    pub agent: usize,
    pub position: Vec3,
    pub wish: Vec3,
    pub bond: Bond,
    /// How far it is from its goal.
    pub remaining: f32,
}

/// The agents of each walking group.
pub(super) fn groups(scene: &Scene, crowd: &Crowd) -> Vec<Vec<usize>> {
    let mut groups: IndexMap<(usize, u32), Vec<usize>> = IndexMap::new();
    for (agent, number) in crowd.companions.iter().enumerate() {
        if let Some(number) = *number {
            groups.entry((scene.party_index(agent), number)).or_default().push(agent);
        }
    }
    groups.into_values().collect()
}

/// Changes the wishes of the members of one group who are under way.
pub(super) fn walk_together(fellows: &mut [Fellow]) {
    let count = fellows.len() as f32;
    let mean = |of: fn(&Fellow) -> Vec3| fellows.iter().map(of).fold(Vec3::ZERO, |sum, part| sum + part) / count;
    let (centre, direction) = (mean(|fellow| fellow.position), mean(|fellow| fellow.wish.unit_or_zero()));
    if fellows.len() < 2 || direction.length() < LEAST_AGREEMENT {
        return;
    }
    let speed = fellows.iter().map(|fellow| fellow.wish.length()).sum::<f32>() / count;
    let level = if direction.xy() == Vec2::ZERO { Vec2::new(1.0, 0.0) } else { direction.xy().unit_or_zero() };
    let left = level.perp().with_z(0.0);
    // Each keeps its side, so that nobody has to cross another's way.
    fellows.sort_unstable_by(|a, b| a.position.dot(left).total_cmp(&b.position.dot(left)).then(a.agent.cmp(&b.agent)));
    let abreast = fellows.len() <= MOST_ABREAST;
    for (rank, fellow) in fellows.iter_mut().enumerate() {
        let Bond { distance, pull, pace } = fellow.bond;
        let inwards = centre - fellow.position;
        let way = match abreast {
            true => inwards + left * ((rank as f32 - (count - 1.0) / 2.0) * distance),
            false => inwards.unit_or_zero() * (inwards.length() - 0.5 * distance * count.sqrt()).max(0.0),
        };
        // The pull fades over the last stretch, or it would keep an agent from its own goal.
        let fade = (fellow.remaining / (count * distance) - 0.5).clamp(0.0, 1.0);
        let drawn = way.unit_or_zero() * (way.length() * pull).min(STRONGEST_PULL * speed * pace) * fade;
        let own_speed = if fade > 0.0 { speed } else { fellow.wish.length() };
        fellow.wish = fellow.wish.unit_or_zero() * (own_speed * pace) + drawn;
    }
}
