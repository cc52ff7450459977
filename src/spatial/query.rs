//! Who is near a point or a box.

use super::Grid;
use crate::simd::{self, Block, Floats, LANES, Select, Simd, SimdBase, SimdMask, lanes_of, vectorize};

/// Levels of 16 boxes that hold any number of points that a `u32` counts.
const MAX_LEVELS: usize = 7;

/// A point found by [`Grid::nearest`].
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Neighbor {
    pub distance_squared: f32,
    pub index: usize,
}

impl<const D: usize> Grid<D> {
    /// Calls `visit` with the index and squared distance of each point nearer than `range`, in an order that
    /// depends only on the points.
    pub(crate) fn for_each_within(&self, point: [f32; D], range: f32, mut visit: impl FnMut(usize, f32)) {
        let limit = range * range;
        vectorize!(simd => {
            let mut walk = Walk::new(simd, self, [point; 2]);
            while let Some(block) = walk.next(limit) {
                let squared = gap_squared(simd, &self.blocks[block], &self.blocks[block], [point; 2]);
                for lane in lanes_of(squared.simd_lt(limit).to_bitmask()) {
                    visit(self.order()[block * LANES + lane] as usize, squared[lane]);
                }
            }
        })
    }

    /// Puts in `found` the blocks that have points nearer than `range` to a box, in order, with the lanes of those.
    #[inline(always)]
    pub(crate) fn near_box<S: Simd>(&self, simd: S, bounds: [[f32; D]; 2], range: f32, found: &mut Vec<(usize, u64)>) {
        found.clear();
        let (mut walk, limit) = (Walk::new(simd, self, bounds), range * range);
        while let Some(block) = walk.next(limit) {
            let points = &self.blocks[block];
            found.push((block, gap_squared(simd, points, points, bounds).simd_lt(limit).to_bitmask()));
        }
        found.sort_unstable();
    }

    /// Puts in `found` the `count` nearest points nearer than `range`: nearest first, ties by index.
    pub(crate) fn nearest(&self, point: [f32; D], count: usize, range: f32, found: &mut Vec<Neighbor>) {
        found.clear();
        let mut limit = if count == 0 { 0.0 } else { range * range };
        vectorize!(simd => {
            let mut walk = Walk::new(simd, self, [point; 2]);
            while let Some(block) = walk.next(limit) {
                let squared = gap_squared(simd, &self.blocks[block], &self.blocks[block], [point; 2]);
                for lane in lanes_of(squared.simd_lt(limit).to_bitmask()) {
                    let index = self.order()[block * LANES + lane] as usize;
                    insert(found, count, Neighbor { distance_squared: squared[lane], index });
                }
                if found.len() == count {
                    limit = found[count - 1].distance_squared.next_up();
                }
            }
        })
    }
}

/// One step of an insertion sort, without the branches that a processor could not predict.
#[inline(always)]
fn insert(found: &mut Vec<Neighbor>, count: usize, new: Neighbor) {
    // The bits of floats that are not negative sort like the floats.
    let pack = |neighbor: Neighbor| u64::from(neighbor.distance_squared.to_bits()) << 32 | neighbor.index as u64;
    let unpack =
        |key: u64| Neighbor { distance_squared: f32::from_bits((key >> 32) as u32), index: key as u32 as usize };
    let mut carried = pack(new);
    for place in found.iter_mut() {
        let old = pack(*place);
        (*place, carried) = (unpack(old.min(carried)), old.max(carried));
    }
    if found.len() < count {
        found.push(unpack(carried));
    }
}

/// The squared distance from each of 16 boxes to one box. NaN stays NaN.
#[inline(always)]
pub(super) fn gap_squared<S: Simd, const D: usize>(
    simd: S,
    low: &[Block; D],
    high: &[Block; D],
    to: [[f32; D]; 2],
) -> Floats<S> {
    let zero = Floats::splat(simd, 0.0);
    let mut squared = zero;
    for axis in 0..D {
        let gap = simd::max(zero, simd::max(low[axis].load(simd) - to[1][axis], -high[axis].load(simd) + to[0][axis]));
        squared += gap * gap;
    }
    squared
}

/// A walk through the blocks around a box, depth first and nearest first.
pub(super) struct Walk<'a, S: Simd, const D: usize> {
    simd: S,
    grid: &'a Grid<D>,
    around: [[f32; D]; 2],
    level: usize,
    /// The node being visited on each level, and the squared gaps to its boxes; infinite once visited.
    nodes: [usize; MAX_LEVELS],
    gaps: [Floats<S>; MAX_LEVELS],
}

impl<'a, S: Simd, const D: usize> Walk<'a, S, D> {
    #[inline(always)]
    pub(super) fn new(simd: S, grid: &'a Grid<D>, around: [[f32; D]; 2]) -> Self {
        let gaps = [Floats::splat(simd, f32::INFINITY); MAX_LEVELS];
        let mut walk = Self { simd, grid, around, level: 0, nodes: [0; MAX_LEVELS], gaps };
        if !grid.levels.is_empty() && around.as_flattened().iter().all(|value| value.is_finite()) {
            walk.enter(grid.levels.len() - 1, 0);
        }
        walk
    }

    #[inline(always)]
    fn enter(&mut self, level: usize, index: usize) {
        let node = &self.grid.nodes[self.grid.levels[level] + index];
        self.gaps[level] = gap_squared(self.simd, &node.low, &node.high, self.around);
        (self.level, self.nodes[level]) = (level, index);
    }

    /// The next block whose squared gap is below `limit`, which may only shrink from call to call.
    #[inline(always)]
    pub(super) fn next(&mut self, limit: f32) -> Option<usize> {
        while self.level < self.grid.levels.len() {
            let gaps = self.gaps[self.level];
            if !gaps.simd_lt(limit).any_true() {
                self.level += 1;
                continue;
            }
            let lane = gaps.simd_eq(gaps.reduce_min()).to_bitmask().trailing_zeros() as usize;
            let visited = simd::Mask::from_bitmask(self.simd, 1 << lane);
            self.gaps[self.level] = visited.select(Floats::splat(self.simd, f32::INFINITY), gaps);
            let child = self.nodes[self.level] * LANES + lane;
            if self.level == 0 {
                return Some(child);
            }
            self.enter(self.level - 1, child);
        }
        None
    }
}
