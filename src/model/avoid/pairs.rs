//! The half-plane that one agent forbids another.
//!
//! The relative velocities that collide within the horizon form a cone towards the neighbour, cut off by a round
//! cap. The half-plane is square to the shortest way out of that shape, and asks for the agent's share of the way.

use super::lanes::{HalfPlanes, Team, Vectors};
use super::{Agent, finite};
use crate::geometry::Vec2;
use crate::simd::{Block, Floats, Ints, LANES, Mask, Select, Simd, SimdBase, SimdFloat, SimdMask};
use crate::spatial::Rank;

/// A squared speed too small to have a direction.
pub(super) const STILL: f32 = 1e-12;

/// What others need to know of an agent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Presence {
    /// Position, then velocity.
    motion: [f32; 4],
    /// The radius, then the share of the avoiding that it leaves to the other.
    body: [f32; 2],
}

impl Presence {
    pub(super) fn of(agent: &Agent) -> Self {
        let velocity = finite(agent.velocity);
        Self {
            motion: [agent.position.x, agent.position.y, velocity.x, velocity.y],
            body: [agent.radius.max(0.0), share_left_by(agent)],
        }
    }
}

pub(super) fn share_left_by<V>(agent: &Agent<V>) -> f32 {
    if agent.steered { 0.5 } else { 1.0 }
}

/// One neighbour in each lane.
struct Others<S: Simd> {
    position: Vectors<S>,
    velocity: Vectors<S>,
    radius: Floats<S>,
    share: Floats<S>,
}

/// Sixteen neighbours, one after the other. Copying whole rows and then sorting them into columns is quicker than
/// fetching each number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rows {
    motion: [Block; 4],
    body: [Block; 2],
}

/// Copies the rows of all ranks before any is read, since a load would wait for the narrower stores just before it.
#[inline(always)]
pub(super) fn gather(ranks: &[Rank], crowd: &[Presence], rows: &mut [Rows]) {
    for (Rows { motion, body }, rank) in rows.iter_mut().zip(ranks).take_while(|(_, rank)| rank.found != 0) {
        for (lane, &slot) in rank.slot.iter().enumerate() {
            let other = &crowd[slot as u32 as usize];
            motion[lane / 4].0[lane % 4 * 4..][..4].copy_from_slice(&other.motion);
            body[lane / 8].0[lane % 8 * 2..][..2].copy_from_slice(&other.body);
        }
    }
}

impl<S: Simd> Others<S> {
    #[inline(always)]
    fn of(simd: S, Rows { motion, body }: &Rows) -> Self {
        let (first_xs, first_ys) = motion[0].load(simd).deinterleave(motion[1].load(simd));
        let (last_xs, last_ys) = motion[2].load(simd).deinterleave(motion[3].load(simd));
        let ((x, vx), (y, vy)) = (first_xs.deinterleave(last_xs), first_ys.deinterleave(last_ys));
        let (radius, share) = body[0].load(simd).deinterleave(body[1].load(simd));
        Self { position: Vectors { x, y }, velocity: Vectors { x: vx, y: vy }, radius, share }
    }
}

#[inline(always)]
pub(super) fn add_half_planes<S: Simd>(
    simd: S,
    team: &Team<S>,
    block: usize,
    ranks: &[Rank],
    rows: &[Rows],
    planes: &mut Vec<HalfPlanes>,
) {
    for (place, (rank, rows)) in ranks.iter().zip(rows).enumerate() {
        let heeded = Mask::from_bitmask(simd, rank.found) & team.max_neighbors.simd_gt(place as f32);
        if !heeded.any_true() {
            break;
        }
        let other = Others::of(simd, rows);
        let (towards, contact) = (other.position - team.position, other.radius + team.radius);
        let (distance_squared, contact_squared) = (towards.length_squared(), contact * contact);

        // Overlapping agents try to part within one step, and the cap is all there is.
        let overlapping = distance_squared.simd_le(contact_squared);
        let per_horizon = overlapping.select(team.per_step, team.per_horizon);
        let from_cap = team.velocity - other.velocity - towards * per_horizon;
        let (along, from_cap_squared) = (from_cap.dot(towards), from_cap.length_squared());
        let by_cap = overlapping | (along.simd_lt(0.0) & (along * along).simd_gt(contact_squared * from_cap_squared));

        // The cap's normal is radial, and a leg's is square to the tangent. They share a root and a division.
        let root = by_cap.select(from_cap_squared, distance_squared - contact_squared).sqrt();
        let leg = towards.cross(from_cap).simd_gt(0.0).select(root, -root);
        let scale = Floats::splat(simd, 1.0) / by_cap.select(root, distance_squared);
        let mut normal = Vectors::select(by_cap, from_cap, towards.perp() * leg - towards * contact) * scale;

        let undecided = heeded & by_cap & from_cap_squared.simd_lt(STILL);
        if undecided.any_true() {
            // Agents at one point keep their order in the grid, so the earlier one goes towards -x.
            let own_slots = Ints::from_fn(simd, |lane| (block * LANES + lane) as i32);
            let west = Vectors::splat(simd, Vec2::new(-1.0, 0.0));
            let by_index = Vectors::select(own_slots.simd_lt(Ints::load_array_ref(simd, &rank.slot)), west, -west);
            normal = Vectors::select(undecided, (-towards).unit_or(simd, by_index), normal);
        }

        let way_out = contact * per_horizon - normal.dot(from_cap);
        planes.push(HalfPlanes::new(simd, heeded, normal, normal.dot(team.velocity) + other.share * way_out));
    }
}
