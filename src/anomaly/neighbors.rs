//! The measures that look at other agents.

use std::ops::Range;

use fearless_simd::f64x8;

use super::motion::{Motion, Vector, difference, length};
use super::points::Points;
use super::tree::{Tree, WIDTH};
use crate::simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, vectorize};

/// Up to this many agents, a sweep along one axis is faster than building a tree.
const LARGEST_SWEEP: usize = 5000;

/// The nearest other agent of each sample.
pub(super) struct Nearest {
    /// At most the cap.
    pub distances: Vec<f64>,
    /// That agent's sample, or the sample itself if nobody is nearer than the cap.
    pub samples: Vec<u32>,
}

impl Nearest {
    pub(super) fn find(motion: &Motion, cap: f64) -> Self {
        let count = motion.positions.len();
        let mut nearest = Self { distances: vec![cap; count], samples: (0..count as u32).collect() };
        let along = longest_axis(motion);
        let mut axes: [Vec<f64>; 3] = Default::default();
        motion.for_each_frame(|frame| {
            if frame.len() > LARGEST_SWEEP {
                return nearest.by_tree(motion, frame, cap);
            }
            sort_along(frame, |sample| motion.positions[sample][along]);
            for (axis, values) in axes.iter_mut().enumerate().take(if motion.three_d { 3 } else { 2 }) {
                values.clear();
                values.extend(frame.iter().map(|&sample| motion.positions[sample][axis]));
                // Spare lanes repeat the last agent, so they find it at once and never prolong the sweep.
                values.resize(frame.len().next_multiple_of(WIDTH), values[frame.len() - 1]);
            }
            let [x, y, z] = axes.each_ref().map(Vec::as_slice);
            if motion.three_d {
                vectorize!(simd => nearest.by_sweep(simd, [x, y, z], along, frame, cap));
            } else {
                vectorize!(simd => nearest.by_sweep(simd, [x, y], along, frame, cap));
            }
        });
        nearest
    }

    /// Each eight agents of a frame that is sorted `along` an axis look both ways until all have found theirs.
    #[inline(always)]
    fn by_sweep<S: Simd, const DIMS: usize>(
        &mut self,
        simd: S,
        axes: [&[f64]; DIMS],
        along: usize,
        frame: &[usize],
        cap: f64,
    ) {
        let line = &axes[along][..frame.len()];
        for (start, samples) in (0..).step_by(WIDTH).zip(frame.chunks(WIDTH)) {
            let end = start + samples.len();
            let selves = f64x8::from_slice(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + start as f64;
            let mut own = [selves; DIMS];
            for (own, axis) in own.iter_mut().zip(axes) {
                *own = f64x8::from_slice(simd, &axis[start..start + WIDTH]);
            }
            let mut search = Search { own, selves, least: f64x8::splat(simd, cap * cap), who: selves };
            search.meet(axes, start..end);
            for next in (end..line.len()).step_by(WIDTH) {
                if !search.could_improve(along, line[next]) {
                    break;
                }
                search.meet(axes, next..line.len().min(next + WIDTH));
            }
            for next in (0..start).step_by(WIDTH).rev() {
                if !search.could_improve(along, line[next + WIDTH - 1]) {
                    break;
                }
                search.meet(axes, next..next + WIDTH);
            }
            let found = search.least.sqrt().to_array().into_iter().zip(search.who.to_array());
            for (&sample, (distance, who)) in samples.iter().zip(found) {
                self.distances[sample] = distance;
                self.samples[sample] = frame[who as u32 as usize] as u32;
            }
        }
    }

    fn by_tree(&mut self, motion: &Motion, frame: &[usize], cap: f64) {
        let places = places(motion, frame);
        let tree = Tree::new(&places);
        let mut searcher = tree.searcher();
        for ((place, agent), &sample) in places.iter().zip(frame) {
            if let Some(other) =
                searcher.nearest(place, 1, agent).iter().find(|other| other.squared_distance < cap * cap)
            {
                self.distances[sample] = other.squared_distance.sqrt();
                self.samples[sample] = frame[other.row] as u32;
            }
        }
    }
}

/// The search of eight agents, which are known by their places in the frame.
struct Search<S: Simd, const DIMS: usize> {
    own: [f64x8<S>; DIMS],
    selves: f64x8<S>,
    /// The least squared distance so far, and to whom.
    least: f64x8<S>,
    who: f64x8<S>,
}

impl<S: Simd, const DIMS: usize> Search<S, DIMS> {
    #[inline(always)]
    fn meet(&mut self, axes: [&[f64]; DIMS], others: Range<usize>) {
        let simd = self.selves.simd;
        let mut index = f64x8::splat(simd, f64::from(others.start as u32));
        for other in others {
            let mut squared = f64x8::splat(simd, 0.0);
            for (&own, axis) in self.own.iter().zip(axes) {
                let gap = own - axis[other];
                squared += gap * gap;
            }
            let squared = index.simd_eq(self.selves).select(f64x8::splat(simd, f64::INFINITY), squared);
            self.who = squared.simd_lt(self.least).select(index, self.who);
            self.least = self.least.min(squared);
            index += 1.0;
        }
    }

    /// Whether an agent with this coordinate could be nearer to any of the eight.
    #[inline(always)]
    fn could_improve(&self, axis: usize, coordinate: f64) -> bool {
        let gap = self.own[axis] - coordinate;
        (gap * gap).simd_lt(self.least).any_true()
    }
}

/// Whether the tracks' ends are spread more in x or in y.
fn longest_axis(motion: &Motion) -> usize {
    let spread = |axis: usize| {
        let stretches = motion.stretches.iter().filter(|stretch| !stretch.samples.is_empty());
        let ends = stretches.flat_map(|stretch| [stretch.samples.start, stretch.samples.end - 1]);
        let values = ends.map(|sample| motion.positions[sample][axis]);
        let mean = values.clone().sum::<f64>() / values.clone().count() as f64;
        values.map(|value| (value - mean).abs()).sum::<f64>()
    };
    usize::from(spread(1) > spread(0))
}

/// An insertion sort: few agents change places from one tick to the next.
fn sort_along(frame: &mut [usize], coordinate: impl Fn(usize) -> f64) {
    for next in 1..frame.len() {
        let (sample, mut place) = (frame[next], next);
        while place > 0 && coordinate(frame[place - 1]) > coordinate(sample) {
            frame[place] = frame[place - 1];
            place -= 1;
        }
        frame[place] = sample;
    }
}

/// The agents within a radius of each sample.
pub(super) struct Neighborhood {
    pub counts: Vec<f64>,
    /// The mean speed of the agent and its neighbours.
    pub speeds: Vec<f64>,
    /// How far the agent's velocity is from its neighbours' mean; 0 without any.
    pub velocity_differences: Vec<f64>,
}

impl Neighborhood {
    pub(super) fn find(motion: &Motion, velocities: &[Vector], radius: f64) -> Self {
        let speeds: Vec<f64> = velocities.iter().copied().map(length).collect();
        let zeros = || vec![0.0; speeds.len()];
        let mut found = Self { counts: zeros(), speeds: zeros(), velocity_differences: zeros() };
        motion.for_each_frame(|frame| {
            let places = places(motion, frame);
            let tree = Tree::new(&places);
            let mut searcher = tree.searcher();
            for ((place, agent), &sample) in places.iter().zip(&*frame) {
                let neighbors = searcher.within(place, radius, agent);
                let (mut speed, mut lead) = (speeds[sample], [0.0; 3]);
                for other in neighbors.iter().map(|neighbor| frame[neighbor.row]) {
                    speed += speeds[other];
                    lead = difference(lead, difference(velocities[other], velocities[sample]));
                }
                let count = neighbors.len() as f64;
                found.counts[sample] = count;
                found.speeds[sample] = speed / (count + 1.0);
                found.velocity_differences[sample] = length(lead) / count.max(1.0);
            }
        });
        found
    }
}

/// The most agents that are ever within `radius` of one of them, counting that one.
pub(super) fn most_within(motion: &Motion, radius: f64) -> usize {
    let mut most = 0;
    motion.for_each_frame(|frame| {
        let places = places(motion, frame);
        let tree = Tree::new(&places);
        let mut searcher = tree.searcher();
        for (place, agent) in places.iter() {
            most = most.max(1 + searcher.within(place, radius, agent).len());
        }
    });
    most
}

/// The positions of one frame, each agent a person of its own.
fn places(motion: &Motion, frame: &[usize]) -> Points {
    let mut places = Points::new(if motion.three_d { 3 } else { 2 });
    for (&sample, agent) in frame.iter().zip(0..) {
        places.push(motion.positions[sample].into_iter().take(places.dims), agent);
    }
    places
}
