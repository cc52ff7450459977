//! Neighbour search among moving points.
//!
//! A counting sort puts the points in the order of a space-filling curve through a grid, and a crowded cell gets a
//! grid of its own, so clusters and strays cost no more than an even crowd. Each 16 points in that order fill one
//! block of vector lanes. Queries find blocks through their bounding boxes, which they test 16 at a time.

mod cells;
mod query;
mod ranks;
#[cfg(test)]
mod tests;

pub(crate) use query::Neighbor;
pub(crate) use ranks::Rank;

use crate::simd::{Block, LANES};
use cells::CellSort;

/// The boxes around up to 16 blocks, or around up to 16 nodes of the level below. Unused lanes hold empty boxes.
#[derive(Clone, Copy, Debug)]
struct Node<const D: usize> {
    low: [Block; D],
    high: [Block; D],
}

/// Points in `D` dimensions, 2 or 3. Its memory is linear in their number, and is reused by every rebuild.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid<const D: usize = 2> {
    sort: CellSort,
    /// The coordinates in cell order. NaN stands for no point.
    blocks: Vec<[Block; D]>,
    nodes: Vec<Node<D>>,
    /// Where each level starts in `nodes`, the lowest first. The last has one node.
    levels: Vec<usize>,
}

impl<const D: usize> Grid<D> {
    /// Takes new points, as one slice per axis. A point that is not finite is nobody's neighbour.
    pub(crate) fn rebuild(&mut self, axes: [&[f32]; D]) {
        let finite = self.sort.run(axes);
        self.blocks.clear();
        self.blocks.resize(axes[0].len().div_ceil(LANES), [Block([f32::NAN; LANES]); D]);
        for (block, indices) in self.blocks.iter_mut().zip(self.sort.order()[..finite].chunks(LANES)) {
            for (lanes, axis) in block.iter_mut().zip(axes) {
                lanes.0.iter_mut().zip(indices).for_each(|(lane, &index)| *lane = axis[index as usize]);
            }
        }

        self.nodes.clear();
        self.levels.clear();
        let empty = Node { low: [Block([f32::INFINITY; LANES]); D], high: [Block([f32::NEG_INFINITY; LANES]); D] };
        let mut children = self.blocks.len();
        while children > 1 || self.levels.is_empty() {
            let (start, below) = (self.nodes.len(), self.levels.last().copied());
            self.nodes.resize(start + children.div_ceil(LANES).max(1), empty);
            for child in 0..children {
                let Node { low, high } = match below {
                    Some(below) => self.nodes[below + child],
                    None => Node { low: self.blocks[child], high: self.blocks[child] },
                };
                let parent = &mut self.nodes[start + child / LANES];
                for axis in 0..D {
                    parent.low[axis].0[child % LANES] = low[axis].0.into_iter().fold(f32::INFINITY, lower);
                    parent.high[axis].0[child % LANES] = high[axis].0.into_iter().fold(f32::NEG_INFINITY, higher);
                }
            }
            self.levels.push(start);
            children = children.div_ceil(LANES);
        }
    }

    /// The index of the point in each slot. Points in nearby slots are mostly near each other; block `n` is the
    /// slots from `16 n`. Points that are not finite come last.
    pub(crate) fn order(&self) -> &[u32] {
        self.sort.order()
    }

    /// The lowest and highest corner of the box around a block's points.
    #[inline(always)]
    pub(crate) fn bounds_of_block(&self, block: usize) -> [[f32; D]; 2] {
        let node = &self.nodes[block / LANES];
        [&node.low, &node.high].map(|corner| std::array::from_fn(|axis| corner[axis].0[block % LANES]))
    }
}

/// The lower of two, passing over a `value` that is NaN.
fn lower(so_far: f32, value: f32) -> f32 {
    if value < so_far { value } else { so_far }
}

fn higher(so_far: f32, value: f32) -> f32 {
    if value > so_far { value } else { so_far }
}
