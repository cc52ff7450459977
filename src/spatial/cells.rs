//! The counting sort of points by cell.

use std::ops::Range;
use std::sync::LazyLock;

use super::{higher, lower};
use crate::simd::LANES;

/// How many grids may lie inside one another. Beyond that the order is poorer, and the answers the same.
const MAX_DEPTH: usize = 24;
/// A grid has at most 2 to this power cells along an axis, in the plane and in space.
const PLANE_BITS: usize = 8;
const SPACE_BITS: usize = 5;

/// The place of each cell along a Hilbert curve. Every smaller grid is a corner of this one.
static PLANE_CURVE: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let mut places = vec![0; 1 << (2 * PLANE_BITS)];
    for place in 0..places.len() {
        let (mut x, mut y) = (0, 0);
        for level in 0..PLANE_BITS {
            let side = 1 << level;
            (x, y) = match (place >> (2 * level)) & 3 {
                0 => (y, x),
                1 => (x, y + side),
                2 => (x + side, y + side),
                _ => (2 * side - 1 - y, side - 1 - x),
            };
        }
        places[y << PLANE_BITS | x] = place as u16;
    }
    places
});

/// The place of each cell along a Z-order curve.
static SPACE_CURVE: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let spread = |cell: u16, bit: usize| (cell >> bit & 1) << (bit % SPACE_BITS * 3 + bit / SPACE_BITS);
    (0..1 << (3 * SPACE_BITS)).map(|cell| (0..3 * SPACE_BITS).map(|bit| spread(cell, bit)).sum()).collect()
});

#[derive(Clone, Debug, Default)]
pub(super) struct CellSort {
    order: Vec<u32>,
    /// The cell and index of each point being sorted.
    placed: Vec<(u16, u32)>,
    starts: Vec<u32>,
    /// The stretches of `order` still to sort, with their depth.
    crowded: Vec<(Range<usize>, usize)>,
}

impl CellSort {
    pub(super) fn order(&self) -> &[u32] {
        &self.order
    }

    /// Sorts the points, and returns how many are finite.
    pub(super) fn run<const D: usize>(&mut self, axes: [&[f32]; D]) -> usize {
        let all = 0..axes[0].len() as u32;
        let is_finite = |&index: &u32| axes.iter().all(|axis| axis[index as usize].is_finite());
        self.order.clear();
        self.order.extend(all.clone().filter(is_finite));
        let finite = self.order.len();
        if finite < all.len() {
            self.order.extend(all.filter(|index| !is_finite(index)));
        }
        if finite > LANES {
            self.crowded.push((0..finite, 0));
        }
        while let Some((stretch, depth)) = self.crowded.pop() {
            self.sort(axes, stretch, depth);
        }
        finite
    }

    fn sort<const D: usize>(&mut self, axes: [&[f32]; D], stretch: Range<usize>, depth: usize) {
        let order = &mut self.order[stretch.clone()];
        let (mut low, mut high) = ([f32::INFINITY; D], [f32::NEG_INFINITY; D]);
        for &index in order.iter() {
            for axis in 0..D {
                low[axis] = lower(low[axis], axes[axis][index as usize]);
                high[axis] = higher(high[axis], axes[axis][index as usize]);
            }
        }
        let extent = (0..D).map(|axis| high[axis] - low[axis]).fold(0.0, higher).min(f32::MAX);
        if extent == 0.0 {
            return;
        }
        let (curve, max_bits) = if D == 2 { (&*PLANE_CURVE, PLANE_BITS) } else { (&*SPACE_CURVE, SPACE_BITS) };
        let bits = (order.len().ilog2() as usize).div_ceil(D).min(max_bits);
        let (last, scale) = ((1u32 << bits) - 1, (1 << bits) as f32 / extent);

        self.placed.clear();
        self.placed.extend(order.iter().map(|&index| {
            let along = |axis: usize| (((axes[axis][index as usize] - low[axis]) * scale) as u32).min(last) as usize;
            (curve[(0..D).map(|axis| along(axis) << (axis * max_bits)).sum::<usize>()], index)
        }));
        self.starts.clear();
        self.starts.resize(1 << (bits * D), 0);
        self.placed.iter().for_each(|&(cell, _)| self.starts[cell as usize] += 1);
        let mut next = 0;
        for start in &mut self.starts {
            let count = std::mem::replace(start, next as u32) as usize;
            if count > LANES && depth < MAX_DEPTH {
                self.crowded.push((stretch.start + next..stretch.start + next + count, depth + 1));
            }
            next += count;
        }
        for &(cell, index) in &self.placed {
            order[self.starts[cell as usize] as usize] = index;
            self.starts[cell as usize] += 1;
        }
    }
}
