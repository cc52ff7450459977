//! Contacts between agents: one pass over the pairs i < j, each seeing the pushes before it.

use fearless_simd::u32x16;

use crate::body::{Crowd, Lanes, Locator, Pack, Vectors};
use crate::geometry::Vec3;
use crate::scenario::Scene;
use crate::simd::*;

/// An overlap counts from this share of the distance at which bodies touch, so that a pair that was pushed apart
/// and stands still is not in contact by rounding alone.
pub(super) const SLACK: f32 = 1e-5;

/// With more agents than this in the world, each is tested against those near it, not against all.
const FEW_AGENTS: usize = 256;

pub(super) struct Contacts {
    /// Two agents that are `reach` apart cannot touch unless they are pushed by `margin` between them.
    margin: f32,
    reach: f32,
    /// The room that a large crowd needs.
    locator: Locator,
    near: Vec<usize>,
}

impl Contacts {
    pub(super) fn new(scene: &Scene) -> Self {
        let radius = scene.parties.iter().map(|party| party.spec.radius as f32).fold(0.0, f32::max);
        Self { margin: 0.4 * radius, reach: 2.41 * radius, locator: Locator::default(), near: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn resolve<S: Simd, const THREE_D: bool>(&mut self, simd: S, crowd: &mut Crowd) {
        if crowd.len > FEW_AGENTS && crowd.count(|pack| pack.present) > FEW_AGENTS {
            return self.resolve_many(crowd);
        }
        // Most agents are near nobody. Their pairs can be passed over until pushes have added up to the margin.
        let mut crowded = [0; FEW_AGENTS / LANES];
        for (first, lanes) in crowded.iter_mut().enumerate().take(crowd.packs.len()) {
            *lanes = crowded_lanes::<S, THREE_D>(simd, &crowd.packs[first..], self.reach);
        }
        let mut pushed = 0.0;
        for first in 0..crowd.packs.len() {
            let mut later = crowd.packs[first].present;
            loop {
                let suspects = if pushed < self.margin { crowded.get(first).copied().unwrap_or(!0) } else { !0 };
                let Some(lane) = lanes_of(later & suspects).next() else { break };
                later &= !1 << lane;
                for second in first..crowd.packs.len() {
                    let mut open = if second == first { later } else { crowd.packs[second].present };
                    while open != 0 {
                        let touching = overlaps::<S, THREE_D>(simd, &crowd.packs[first], lane, &crowd.packs[second]);
                        let Some(other) = lanes_of(open & touching).next() else { break };
                        pushed += separate(crowd, first * LANES + lane, second * LANES + other);
                        open &= !1 << other;
                    }
                }
            }
        }
    }

    /// The same pass, over the pairs that were within a radius of touching when it began.
    fn resolve_many(&mut self, crowd: &mut Crowd) {
        self.locator.rebuild(crowd, crowd.present());
        for &agent in &self.locator.agents {
            self.near.clear();
            let range = crowd.radius(agent) + 2.0 * self.locator.radius;
            self.locator.for_each_within(crowd.position(agent), range, |other| {
                if other > agent {
                    self.near.push(other);
                }
            });
            self.near.sort_unstable();
            for &other in &self.near {
                let reach = (crowd.radius(agent) + crowd.radius(other)) * (1.0 - SLACK);
                if (crowd.position(agent) - crowd.position(other)).length_squared() < reach * reach {
                    separate(crowd, agent, other);
                }
            }
        }
    }
}

/// The lanes of the first pack that have another agent of any of `packs` within `reach`.
#[inline(always)]
fn crowded_lanes<S: Simd, const THREE_D: bool>(simd: S, packs: &[Pack], reach: f32) -> Lanes {
    if packs[0].present == 0 {
        return 0;
    }
    let own = Vectors::<S, THREE_D>::load(simd, &packs[0].position);
    // The sign bit of a difference counts one, without the masks that are slow on some processors.
    let mut near = u32x16::splat(simd, 0);
    for pack in packs {
        let [x, y, z] = &pack.position;
        for lane in lanes_of(pack.present).map(|lane| lane % LANES) {
            let offset = own - Vectors::splat(simd, Vec3::new(x.0[lane], y.0[lane], z.0[lane]));
            near += (offset.dot(offset) - reach * reach).bitcast::<u32x16<S>>() >> 31;
        }
    }
    near.simd_gt(1).to_bitmask()
}

/// The lanes of `others` that overlap the agent in `lane` of `pack`.
#[inline(always)]
fn overlaps<S: Simd, const THREE_D: bool>(simd: S, pack: &Pack, lane: usize, others: &Pack) -> Lanes {
    let [x, y, z] = &pack.position;
    let center = Vectors::<S, THREE_D>::splat(simd, Vec3::new(x.0[lane], y.0[lane], z.0[lane]));
    let offset = center - Vectors::load(simd, &others.position);
    let reach = (others.radius.load(simd) + pack.radius.0[lane]) * (1.0 - SLACK);
    offset.dot(offset).simd_lt(reach * reach).to_bitmask()
}

/// Notes a contact, and pushes two solid agents apart by half their overlap each. Returns the overlap that it undid.
#[inline(always)]
fn separate(crowd: &mut Crowd, first: usize, second: usize) -> f32 {
    for agent in [first, second] {
        let (pack, lane) = crowd.slot_mut(agent);
        pack.touched |= pack.travelling & 1 << lane;
    }
    if !(crowd.is(first, |pack| pack.solid) && crowd.is(second, |pack| pack.solid)) {
        return 0.0;
    }
    let offset = crowd.position(first) - crowd.position(second);
    let distance = offset.length();
    let normal = if distance > 1e-9 { offset * (1.0 / distance) } else { Vec3::new(1.0, 0.0, 0.0) };
    let depth = (crowd.radius(first) + crowd.radius(second) - distance) * 0.5;
    push(crowd, first, normal, depth);
    push(crowd, second, -normal, depth);
    2.0 * depth
}

/// Moves an agent along `normal`, and takes away the part of its speed that ran against it.
#[inline(always)]
fn push(crowd: &mut Crowd, agent: usize, normal: Vec3, depth: f32) {
    let against = crowd.forward(agent).dot(normal).clamp(-1.0, 0.0);
    let (pack, lane) = crowd.slot_mut(agent);
    pack.position[0].0[lane] += normal.x * depth;
    pack.position[1].0[lane] += normal.y * depth;
    if pack.flying >> lane & 1 == 1 {
        pack.position[2].0[lane] += normal.z * depth;
    }
    pack.speed.0[lane] *= 1.0 - against * against;
}
