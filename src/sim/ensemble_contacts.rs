//! Contacts between agents in an ensemble: the same pass over the pairs, in sixteen episodes at once.

use super::contacts::SLACK;
use super::obstacles::push;
use crate::body::{Crowd, Pack};
use crate::geometry::Vec3;
use crate::simd::*;

type Vectors<S> = crate::body::Vectors<S, false>;

/// The list of pairs holds until an agent has moved this many times the largest radius.
const LEASH: f32 = 2.6;

/// A Verlet list of the pairs that may touch in some episode. The agents are solid, and stay in the plane.
pub(super) struct EnsembleContacts {
    leash: f32,
    /// A pair is listed if it was nearer than this.
    range: f32,
    /// Where each agent was when the list was made.
    anchors: Vec<[Block; 3]>,
    /// In the order of the pass.
    pairs: Vec<[usize; 2]>,
}

impl EnsembleContacts {
    pub(super) fn new(crowd: &Crowd) -> Self {
        let radius = crowd.largest_radius();
        Self { leash: LEASH * radius, range: 2.02 * (1.0 + LEASH) * radius, anchors: Vec::new(), pairs: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn resolve<S: Simd>(&mut self, simd: S, packs: &mut [Pack]) {
        let mut is_stale = self.anchors.is_empty();
        for agent in 0..self.anchors.len() {
            is_stale |= self.has_strayed(simd, packs, agent);
        }
        // The pass goes on after this pair. Nobody touches itself.
        let mut done = [0, 0];
        loop {
            let mut first = 0;
            if is_stale {
                self.list(simd, packs);
                first = self.pairs.partition_point(|&pair| pair <= done);
            }
            is_stale = false;
            for &pair in &self.pairs[first..] {
                if separate(simd, packs, pair)
                    && self.has_strayed(simd, packs, pair[0]) | self.has_strayed(simd, packs, pair[1])
                {
                    (is_stale, done) = (true, pair);
                    break;
                }
            }
            if !is_stale {
                return;
            }
        }
    }

    #[inline(always)]
    fn has_strayed<S: Simd>(&self, simd: S, packs: &[Pack], agent: usize) -> bool {
        let moved = Vectors::load(simd, &packs[agent].position) - Vectors::load(simd, &self.anchors[agent]);
        moved.dot(moved).simd_gt(self.leash * self.leash).any_true()
    }

    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, packs: &[Pack]) {
        self.anchors.clear();
        self.anchors.extend(packs.iter().map(|pack| pack.position));
        self.pairs.resize(packs.len() * packs.len() / 2 + 1, [0; 2]);
        let (mut count, pairs, limit) = (0, &mut self.pairs[..], self.range * self.range);
        for (first, own) in packs.iter().enumerate().filter(|(_, pack)| pack.present != 0) {
            let position = Vectors::load(simd, &own.position);
            for (second, other) in (first + 1..).zip(&packs[first + 1..]) {
                let offset = position - Vectors::load(simd, &other.position);
                pairs[count] = [first, second];
                count += usize::from(offset.dot(offset).simd_lt(limit).to_bitmask() & own.present & other.present != 0);
            }
        }
        self.pairs.truncate(count);
    }
}

/// Pushes two agents apart in the episodes where they overlap, and says whether there is one.
#[inline(always)]
fn separate<S: Simd>(simd: S, packs: &mut [Pack], [first, second]: [usize; 2]) -> bool {
    let (own, other) = (&packs[first], &packs[second]);
    let offset = Vectors::load(simd, &own.position) - Vectors::load(simd, &other.position);
    let (square, radii) = (offset.dot(offset), own.radius.load(simd) + other.radius.load(simd));
    let reach = radii * (1.0 - SLACK);
    let lanes = square.simd_lt(reach * reach).to_bitmask() & own.present & other.present;
    if lanes == 0 {
        return false;
    }
    let (hit, distance) = (Mask::from_bitmask(simd, lanes), square.sqrt());
    let along_x = Vectors::splat(simd, Vec3::new(1.0, 0.0, 0.0));
    let normal = (offset * distance.recip()).or(distance.simd_gt(1e-9), along_x);
    let depth = (radii - distance) * 0.5;
    push(simd, &mut packs[first], hit, normal, depth);
    push(simd, &mut packs[second], hit, Vectors { x: -normal.x, y: -normal.y, ..normal }, depth);
    true
}
