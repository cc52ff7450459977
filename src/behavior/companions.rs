//! Walking groups: companions share a pace, and each is drawn to its place in a line abreast.

use crate::body::Parameters;
use crate::genome::Parameter;
use crate::geometry::{Vec2, Vec3};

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

impl Bond {
    pub(super) fn declare(parameters: &mut Parameters) -> Self {
        let width = 2.0 * parameters.radius;
        Self {
            distance: parameters.single(Parameter::new("companion_distance", width, 4.0 * width, 1.75 * width)),
            pull: parameters.single(Parameter::new("companion_pull", 0.0, 2.0, 0.5)),
            pace: parameters.single(Parameter::new("companion_pace", 0.6, 1.2, 1.0)),
        }
    }
}

/// A companion at one decision.
#[derive(Clone, Copy)]
pub(super) struct Companion {
    pub agent: usize,
    pub position: Vec3,
    pub preferred: Vec3,
    pub bond: Bond,
    /// How far it is from its goal.
    pub remaining: f32,
}

/// Changes the preferred velocities of the members of one group who are under way.
pub(super) fn walk_together(members: &mut [Companion]) {
    let count = members.len() as f32;
    let mean = |of: fn(&Companion) -> Vec3| members.iter().map(of).fold(Vec3::ZERO, |sum, part| sum + part) / count;
    let (centre, direction) = (mean(|member| member.position), mean(|member| member.preferred.unit_or_zero()));
    if members.len() < 2 || direction.length() < LEAST_AGREEMENT {
        return;
    }
    let speed = members.iter().map(|member| member.preferred.length()).sum::<f32>() / count;
    let level = if direction.xy() == Vec2::ZERO { Vec2::new(1.0, 0.0) } else { direction.xy().unit_or_zero() };
    let left = level.perp().with_z(0.0);
    // Each keeps its side, so that nobody has to cross another's way.
    members.sort_unstable_by(|a, b| a.position.dot(left).total_cmp(&b.position.dot(left)).then(a.agent.cmp(&b.agent)));
    let abreast = members.len() <= MOST_ABREAST;
    for (rank, member) in members.iter_mut().enumerate() {
        let Bond { distance, pull, pace } = member.bond;
        let inwards = centre - member.position;
        let way = match abreast {
            true => inwards + left * ((rank as f32 - (count - 1.0) / 2.0) * distance),
            false => inwards.unit_or_zero() * (inwards.length() - 0.5 * distance * count.sqrt()).max(0.0),
        };
        // The pull fades over the last stretch, or it would keep an agent from its own goal.
        let fade = (member.remaining / (count * distance) - 0.5).clamp(0.0, 1.0);
        let drawn = way.unit_or_zero() * (way.length() * pull).min(STRONGEST_PULL * speed * pace) * fade;
        let own_speed = if fade > 0.0 { speed } else { member.preferred.length() };
        member.preferred = member.preferred.unit_or_zero() * (own_speed * pace) + drawn;
    }
}
