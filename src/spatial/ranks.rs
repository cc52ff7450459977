//! The nearest neighbours of all sixteen points of a block at once.

use super::Grid;
use super::query::{Walk, gap_squared};
use crate::simd::*;

/// A key is the bits of a squared distance, with the last of them replaced by the number of the candidate.
const NUMBER: i32 = 0xff;
/// The most neighbours that are found by keys.
const MOST_KEYS: usize = 20;
/// So many candidates go down the list of keys together.
const TOGETHER: usize = 4;

/// The n-th nearest neighbour of each point of a block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rank {
    /// The lanes that have one within their range.
    pub found: u64,
    /// Its place in [`Grid::order`]. Where there is none, it is that of any point.
    pub slot: [i32; LANES],
    /// Only the exact sort keeps it.
    distance_squared: Block,
}

/// A way to keep the nearest of the points that it is offered.
trait Sort<S: Simd> {
    /// Takes the squared distances to the point in `slot`.
    fn offer(&mut self, squared: Floats<S>, slot: usize);
    /// After each block of points: from what squared distance on a point no longer matters.
    fn bound(&mut self) -> Floats<S>;
}

impl<const D: usize> Grid<D> {
    /// Fills `ranks` with the nearest other points of each point of a block, within its own range. This is the fast
    /// way to serve all points. Ties go to the point met first.
    #[inline(always)]
    pub(crate) fn nearest_of_block<S: Simd>(
        &self,
        simd: S,
        block: usize,
        range_squared: Floats<S>,
        ranks: &mut [Rank],
    ) {
        if (1..=MOST_KEYS).contains(&ranks.len()) {
            let mut keys = Keys::new(simd, range_squared, ranks.len());
            self.offer_points(simd, block, &mut keys);
            if keys.decide(ranks) {
                return;
            }
        }
        self.nearest_exactly(simd, block, range_squared, ranks);
    }

    #[inline(always)]
    pub(super) fn nearest_exactly<S: Simd>(&self, simd: S, block: usize, range_squared: Floats<S>, ranks: &mut [Rank]) {
        if !ranks.is_empty() {
            ranks.fill(Rank { distance_squared: Block(range_squared.to_array()), ..Rank::default() });
            self.offer_points(simd, block, &mut Exact { simd, ranks });
            for rank in ranks {
                rank.found = rank.distance_squared.load(simd).simd_lt(range_squared).to_bitmask();
            }
        }
    }

    /// Offers the other points of the block, and then those of the blocks around it, for as long as they matter.
    #[inline(always)]
    fn offer_points<S: Simd>(&self, simd: S, block: usize, sort: &mut impl Sort<S>) {
        let (own, bounds) = (&self.blocks[block], self.bounds_of_block(block));
        let exists = own[0].load(simd).simd_eq(own[0].load(simd));
        let mut walk = Walk::new(simd, self, bounds);
        let (mut other, mut limit) = (block, f32::INFINITY);
        loop {
            let points = &self.blocks[other];
            for lane in lanes_of(gap_squared(simd, points, points, bounds).simd_lt(limit).to_bitmask()) {
                let first = own[0].load(simd) - points[0].0[lane % LANES];
                let mut squared = first * first;
                for axis in 1..D {
                    let offset = own[axis].load(simd) - points[axis].0[lane % LANES];
                    squared += offset * offset;
                }
                if other == block {
                    squared = Mask::from_bitmask(simd, 1 << lane).select(Floats::splat(simd, f32::INFINITY), squared);
                }
                sort.offer(squared, other * LANES + lane);
            }
            limit = exists.select(sort.bound(), Floats::splat(simd, 0.0)).reduce_max();
            other = loop {
                match walk.next(limit) {
                    Some(next) if next == block => {}
                    Some(next) => break next,
                    None => return,
                }
            };
        }
    }
}

struct Exact<'a, S> {
    simd: S,
    ranks: &'a mut [Rank],
}

impl<S: Simd> Sort<S> for Exact<'_, S> {
    #[inline(always)]
    fn offer(&mut self, squared: Floats<S>, slot: usize) {
        if squared.simd_lt(self.bound()).any_true() {
            insert_in_lanes(self.simd, self.ranks, squared, slot);
        }
    }

    #[inline(always)]
    fn bound(&mut self) -> Floats<S> {
        self.ranks[self.ranks.len() - 1].distance_squared.load(self.simd)
    }
}

/// One step of an insertion sort in every lane, without a branch.
///
/// Storing a `select` between a new and the stored value compiles to a masked store, which is very slow on AMD's
/// processors. So each distance is the middle one of its predecessor, itself and the newcomer.
#[inline(always)]
fn insert_in_lanes<S: Simd>(simd: S, ranks: &mut [Rank], squared: Floats<S>, slot: usize) {
    let squared = min(squared, Floats::splat(simd, f32::INFINITY));
    let slot = Ints::splat(simd, slot as i32);
    let (mut next_squared, mut next_slot) = (squared, slot);
    for rank in ranks {
        let (old_squared, old_slot) = (rank.distance_squared.load(simd), Ints::load_array_ref(simd, &rank.slot));
        let moves = squared.simd_lt(old_squared);
        rank.distance_squared.store(next_squared.min(old_squared));
        moves.select(next_slot, old_slot).store_array(&mut rank.slot);
        (next_squared, next_slot) = (old_squared.max(squared), moves.select(old_slot, slot));
    }
}

/// A sort that takes a third of the work, but cannot order distances that are nearly equal.
struct Keys<S: Simd> {
    simd: S,
    bound: Floats<S>,
    wanted: usize,
    /// One more than is wanted, to show a tie for the last place. [`i32::MAX`] stands for none.
    sorted: [Ints<S>; MOST_KEYS + 1],
    /// The candidates of this block of points, which are not sorted yet.
    waiting: [Ints<S>; LANES + TOGETHER],
    waiting_count: usize,
    /// The slot of each candidate, by its number.
    slots: [i32; NUMBER as usize + 1],
    count: usize,
}

impl<S: Simd> Keys<S> {
    #[inline(always)]
    fn new(simd: S, bound: Floats<S>, wanted: usize) -> Self {
        let none = Ints::splat(simd, i32::MAX);
        let (sorted, waiting, slots) = ([none; _], [none; _], [0; _]);
        Self { simd, bound, wanted, sorted, waiting, waiting_count: 0, slots, count: 0 }
    }

    /// Fills in `ranks`, unless two keys are too alike or the numbers ran out.
    #[inline(always)]
    fn decide(&self, ranks: &mut [Rank]) -> bool {
        let mut is_tied = Mask::splat(self.simd, false);
        for (rank, keys) in ranks.iter_mut().zip(self.sorted.windows(2)) {
            let found = keys[0].simd_lt(i32::MAX);
            is_tied |= found & (keys[0] | NUMBER).simd_ge(keys[1]);
            rank.found = found.to_bitmask();
            for (slot, key) in rank.slot.iter_mut().zip(keys[0].as_array()) {
                *slot = self.slots[(key & NUMBER) as usize];
            }
        }
        self.count < self.slots.len() && !is_tied.any_true()
    }
}

impl<S: Simd> Sort<S> for Keys<S> {
    #[inline(always)]
    fn offer(&mut self, squared: Floats<S>, slot: usize) {
        let (matters, number) = (squared.simd_lt(self.bound), self.count as i32 & NUMBER);
        // The bits of floats that are not negative sort like the floats.
        let key = squared.bitcast::<Ints<S>>() & !NUMBER | number;
        self.waiting[self.waiting_count] = matters.select(key, Ints::splat(self.simd, i32::MAX));
        self.slots[number as usize] = slot as i32;
        let kept = usize::from(matters.any_true());
        (self.waiting_count, self.count) = (self.waiting_count + kept, self.count + kept);
    }

    #[inline(always)]
    fn bound(&mut self) -> Floats<S> {
        let count = std::mem::take(&mut self.waiting_count);
        self.waiting[count..][..TOGETHER].fill(Ints::splat(self.simd, i32::MAX));
        for &(mut carried) in self.waiting[..count.next_multiple_of(TOGETHER)].as_chunks::<TOGETHER>().0 {
            for place in &mut self.sorted[..=self.wanted] {
                let mut least = *place;
                for key in &mut carried {
                    (least, *key) = (least.min(*key), least.max(*key));
                }
                *place = least;
            }
        }
        // Just above all that tie with the last.
        let last = self.sorted[self.wanted - 1].min(Ints::splat(self.simd, i32::MAX - NUMBER - 1));
        self.bound = min(((last | NUMBER) + 1).bitcast::<Floats<S>>(), self.bound);
        self.bound
    }
}
