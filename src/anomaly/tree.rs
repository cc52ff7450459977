//! Exact neighbour search in any number of dimensions: a tree of bounding boxes, eight to a node, so that one
//! vector operation measures all the children of a node, or eight points of a leaf.

use fearless_simd::f64x8;

use super::points::{Points, tree_order};
use crate::simd::{Simd, SimdBase, SimdMask, lanes_of, vectorize};

pub(super) const WIDTH: usize = 8;
/// Vectors per leaf. A leaf then often holds all the neighbours that a verdict needs.
const LEAF_VECTORS: usize = 4;
const LEAF: usize = LEAF_VECTORS * WIDTH;
/// In a tree of up to this many leaves, trying them in turn is faster than choosing.
const SCANNED_LEAVES: usize = 4;

type Lanes = [f64; WIDTH];

pub(super) struct Tree {
    dims: usize,
    /// Per leaf and dimension, its points' coordinates. Spare lanes are infinitely far away.
    leaves: Vec<[Lanes; LEAF_VECTORS]>,
    /// From the leaves' parents up to the root: per node and dimension, its children's low and high bounds.
    levels: Vec<Vec<[Lanes; 2]>>,
    /// The row and the person of each point of the leaves.
    owners: Vec<(usize, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Neighbor {
    pub squared_distance: f64,
    pub row: usize,
}

/// What a walk through the tree looks for.
trait Goal {
    /// Only points at most this squared distance away matter. It may shrink; below 0 it ends the walk.
    fn reach(&self) -> f64;
    /// Takes a leaf's points within reach, which are the set bits of `lanes`.
    fn take<S: Simd>(&mut self, simd: S, lanes: u64, squared: &[f64], owners: &[(usize, u32)]);
}

impl Tree {
    pub(super) fn new(points: &Points) -> Self {
        const EMPTY: [Lanes; 2] = [[f64::INFINITY; WIDTH], [f64::NEG_INFINITY; WIDTH]];
        let dims = points.dims;
        let order = Self::order(points);
        let mut children = points.len().div_ceil(LEAF).max(1);
        let mut leaves = vec![[[f64::INFINITY; WIDTH]; LEAF_VECTORS]; children * dims];
        let mut level = vec![EMPTY; children.div_ceil(WIDTH) * dims];
        for (leaf, rows) in order.chunks(LEAF).enumerate() {
            for dim in 0..dims {
                let values = &mut leaves[leaf * dims + dim].as_flattened_mut()[..rows.len()];
                values.iter_mut().zip(rows).for_each(|(value, row)| *value = points.values[row * dims + dim]);
                enclose(&mut level[leaf / WIDTH * dims + dim], leaf % WIDTH, values, values);
            }
        }
        let mut levels = Vec::new();
        while children > WIDTH {
            children = children.div_ceil(WIDTH);
            let mut parents = vec![EMPTY; children.div_ceil(WIDTH) * dims];
            for (index, [low, high]) in level.iter().enumerate() {
                let (node, dim) = (index / dims, index % dims);
                enclose(&mut parents[node / WIDTH * dims + dim], node % WIDTH, low, high);
            }
            levels.push(std::mem::replace(&mut level, parents));
        }
        levels.push(level);
        Self { dims, leaves, levels, owners: order.into_iter().map(|row| (row, points.persons[row])).collect() }
    }

    /// The rows of `points`, leaf after leaf. Queries in this order find their leaves still in the cache.
    pub(super) fn order(points: &Points) -> Vec<usize> {
        tree_order(points.len(), points.dims, (LEAF, WIDTH), |row, dim| points.values[row * points.dims + dim] as f32)
    }

    pub(super) fn searcher(&self) -> Searcher<'_> {
        Searcher { tree: self, pending: Vec::new(), found: Vec::new(), distances: Vec::new() }
    }

    /// Shows `goal` every point within its reach, going into the nearest child of each node first.
    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, query: &[f64], pending: &mut Vec<Pending>, goal: &mut impl Goal) {
        let zero = f64x8::splat(simd, 0.0);
        pending.clear();
        pending.push(Pending { squared_distance: 0.0, height: self.levels.len() as u32, index: 0 });
        while let Some(Pending { squared_distance, height, index }) = pending.pop() {
            if goal.reach() < 0.0 {
                return;
            } else if squared_distance > goal.reach() {
                continue;
            }
            if height == 0 {
                self.visit_leaf(simd, index as usize, query, goal);
                continue;
            }
            let start = index as usize * self.dims;
            let mut sum = zero;
            for ([low, high], &x) in self.levels[height as usize - 1][start..].iter().zip(query) {
                let x = f64x8::splat(simd, x);
                let gap = (f64x8::load_array_ref(simd, low) - x).max(x - f64x8::load_array_ref(simd, high)).max(zero);
                sum += gap * gap;
            }
            let within = sum.simd_le(goal.reach()).to_bitmask();
            let nearest = sum.simd_eq(sum.reduce_min()).to_bitmask() & within;
            let squared = sum.to_array();
            for lanes in [within & !nearest, nearest] {
                for lane in lanes_of(lanes) {
                    let index = index * WIDTH as u32 + lane as u32;
                    pending.push(Pending { squared_distance: squared[lane], height: height - 1, index });
                }
            }
        }
    }

    #[inline(always)]
    fn visit_leaf<S: Simd>(&self, simd: S, leaf: usize, query: &[f64], goal: &mut impl Goal) {
        let mut sums = [f64x8::splat(simd, 0.0); LEAF_VECTORS];
        for (vectors, &x) in self.leaves[leaf * self.dims..].iter().zip(query) {
            for (sum, lanes) in sums.iter_mut().zip(vectors) {
                let gap = f64x8::load_array_ref(simd, lanes) - x;
                *sum += gap * gap;
            }
        }
        let (mut lanes, mut squared) = (0, [[0.0; WIDTH]; LEAF_VECTORS]);
        for (vector, sum) in sums.into_iter().enumerate() {
            lanes |= sum.simd_le(goal.reach()).to_bitmask() << (vector * WIDTH);
            squared[vector] = sum.to_array();
        }
        goal.take(simd, lanes, squared.as_flattened(), &self.owners[leaf * LEAF..]);
    }
}

fn enclose(bounds: &mut [Lanes; 2], lane: usize, lows: &[f64], highs: &[f64]) {
    bounds[0][lane] = lows.iter().copied().fold(f64::INFINITY, f64::min);
    bounds[1][lane] = highs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
}

/// A node, or at height 0 a leaf, that is still to be visited.
struct Pending {
    squared_distance: f64,
    height: u32,
    index: u32,
}

/// Answers queries on a tree, without allocating for each.
pub(super) struct Searcher<'a> {
    tree: &'a Tree,
    pending: Vec<Pending>,
    found: Vec<Neighbor>,
    distances: Vec<Lanes>,
}

impl Searcher<'_> {
    /// The `k` nearest points that are not `person`'s, nearest first; fewer if there are no more.
    pub(super) fn nearest(&mut self, query: &[f64], k: usize, person: u32) -> &[Neighbor] {
        self.found.clear();
        let mut goal = Nearest { reach: f64::MAX, k, person, found: &mut self.found };
        vectorize!(simd => self.tree.walk(simd, query, &mut self.pending, &mut goal));
        &self.found
    }

    /// The squared distances of [`nearest`](Self::nearest), which are quicker to find; infinite where it has none.
    pub(super) fn squared_distances(&mut self, query: &[f64], k: usize, person: u32) -> &[f64] {
        self.distances.clear();
        self.distances.resize(k.div_ceil(WIDTH), [f64::INFINITY; WIDTH]);
        let mut goal = Distances { reach: f64::MAX, k, person, sorted: &mut self.distances };
        vectorize!(simd => self.tree.walk(simd, query, &mut self.pending, &mut goal));
        &self.distances.as_flattened()[..k]
    }

    /// The points within `radius` that are not `person`'s, in the tree's order.
    pub(super) fn within(&mut self, query: &[f64], radius: f64, person: u32) -> &[Neighbor] {
        self.found.clear();
        let mut goal = Within { reach: radius * radius, person, found: &mut self.found };
        vectorize!(simd => self.tree.walk(simd, query, &mut self.pending, &mut goal));
        &self.found
    }

    /// The number of queries that have fewer than `k` points within `radius`. It stops counting at `k`, which
    /// makes it several times faster than finding the k-th neighbour, with the same verdict to the last bit.
    pub(super) fn count_isolated(&mut self, queries: &Points, k: usize, radius: f64) -> usize {
        let mut reach = radius * radius;
        while reach.next_up().sqrt() <= radius && reach.is_finite() {
            reach = reach.next_up();
        }
        // A scan starts where the last one ended, since one segment is much like the next.
        let mut leaf = 0;
        let (mut isolated, leaves) = (0, self.tree.owners.len().div_ceil(LEAF));
        vectorize!(simd => for query in queries.rows() {
            let mut goal = Enough { reach, lacking: k as i64 };
            if leaves <= SCANNED_LEAVES {
                for _ in 0..leaves {
                    self.tree.visit_leaf(simd, leaf, query, &mut goal);
                    if goal.lacking <= 0 {
                        break;
                    }
                    leaf = if leaf + 1 < leaves { leaf + 1 } else { 0 };
                }
            } else {
                self.tree.walk(simd, query, &mut self.pending, &mut goal);
            }
            isolated += usize::from(goal.lacking > 0);
        });
        isolated
    }
}

struct Nearest<'a> {
    reach: f64,
    k: usize,
    person: u32,
    found: &'a mut Vec<Neighbor>,
}

impl Goal for Nearest<'_> {
    #[inline(always)]
    fn reach(&self) -> f64 {
        self.reach
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, lanes: u64, squared: &[f64], owners: &[(usize, u32)]) {
        for lane in lanes_of(lanes) {
            let (squared_distance, (row, person)) = (squared[lane], owners[lane]);
            if person == self.person || squared_distance > self.reach {
                continue;
            }
            let neighbor = Neighbor { squared_distance, row };
            if self.found.len() < self.k {
                self.found.push(neighbor);
            }
            let found = &mut self.found[..];
            let mut place = found.len() - 1;
            while place > 0 && found[place - 1].squared_distance > squared_distance {
                found[place] = found[place - 1];
                place -= 1;
            }
            found[place] = neighbor;
            if found.len() == self.k {
                // Only what is strictly nearer, so that a heap of equal points is not walked through.
                self.reach = found[self.k - 1].squared_distance.next_down();
            }
        }
    }
}

struct Distances<'a> {
    reach: f64,
    k: usize,
    person: u32,
    sorted: &'a mut [Lanes],
}

impl Goal for Distances<'_> {
    #[inline(always)]
    fn reach(&self) -> f64 {
        self.reach
    }

    /// Inserts without a branch: each place takes the middle one of its left neighbour, itself and the newcomer.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, lanes: u64, squared: &[f64], owners: &[(usize, u32)]) {
        for lane in lanes_of(lanes).filter(|&lane| owners[lane].1 != self.person) {
            let mut before = f64x8::splat(simd, 0.0);
            for places in self.sorted.iter_mut() {
                let old = f64x8::load_array_ref(simd, places);
                before.slide::<{ WIDTH - 1 }>(old).max(old.min(squared[lane])).store_array(places);
                before = old;
            }
        }
        self.reach = self.sorted.as_flattened()[self.k - 1].next_down();
    }
}

struct Within<'a> {
    reach: f64,
    person: u32,
    found: &'a mut Vec<Neighbor>,
}

impl Goal for Within<'_> {
    #[inline(always)]
    fn reach(&self) -> f64 {
        self.reach
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, lanes: u64, squared: &[f64], owners: &[(usize, u32)]) {
        let others = lanes_of(lanes).filter(|&lane| owners[lane].1 != self.person);
        self.found.extend(others.map(|lane| Neighbor { squared_distance: squared[lane], row: owners[lane].0 }));
    }
}

struct Enough {
    reach: f64,
    lacking: i64,
}

impl Goal for Enough {
    #[inline(always)]
    fn reach(&self) -> f64 {
        if self.lacking > 0 { self.reach } else { -1.0 }
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, lanes: u64, _: &[f64], _: &[(usize, u32)]) {
        self.lacking -= i64::from(lanes.count_ones());
    }
}
