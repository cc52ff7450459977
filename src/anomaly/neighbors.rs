//! The measures that look at other agents.

use fearless_simd::f64x8;

use super::motion::{Motion, difference, length};
use super::points::Points;
use super::tree::{Tree, WIDTH};
use crate::simd::{Select, Simd, SimdBase, vectorize};

/// Up to this many agents, trying every pair is faster than building a tree.
const SMALL_FRAME: usize = 400;

/// The nearest other agent of each sample.
pub(super) struct Nearest {
    /// At most the cap.
    pub distances: Vec<f64>,
    /// That agent's sample, or the sample itself if nobody is nearer than the cap.
    pub samples: Vec<usize>,
}

impl Nearest {
    pub(super) fn find(motion: &Motion, cap: f64) -> Self {
        let count = motion.positions.len();
        let mut nearest = Self { distances: vec![cap; count], samples: (0..count).collect() };
        let mut axes: [Vec<f64>; 3] = Default::default();
        motion.for_each_frame(|frame| {
            if frame.len() > SMALL_FRAME {
                return nearest.by_tree(motion, frame, cap);
            }
            for (axis, values) in axes.iter_mut().enumerate() {
                values.clear();
                values.extend(frame.iter().map(|&sample| motion.positions[sample][axis]));
                values.resize(frame.len().next_multiple_of(WIDTH), 0.0);
            }
            let [x, y, z] = &axes;
            if motion.three_d {
                vectorize!(simd => nearest.by_pairs(simd, [x, y, z], frame, cap));
            } else {
                vectorize!(simd => nearest.by_pairs(simd, [x, y], frame, cap));
            }
        });
        nearest
    }

    #[inline(always)]
    fn by_pairs<S: Simd, const DIMS: usize>(&mut self, simd: S, axes: [&Vec<f64>; DIMS], frame: &[usize], cap: f64) {
        for (block, samples) in frame.chunks(WIDTH).enumerate() {
            let start = block * WIDTH;
            let selves = f64x8::from_slice(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + start as f64;
            let mut own = [selves; DIMS];
            for (own, axis) in own.iter_mut().zip(axes) {
                *own = f64x8::from_slice(simd, &axis[start..start + WIDTH]);
            }
            let (mut least, mut who) = (f64x8::splat(simd, cap * cap), selves);
            let mut index = f64x8::splat(simd, 0.0);
            for other in 0..frame.len() {
                let mut squared = f64x8::splat(simd, 0.0);
                for (&own, axis) in own.iter().zip(axes) {
                    let gap = own - axis[other];
                    squared += gap * gap;
                }
                let squared = index.simd_eq(selves).select(f64x8::splat(simd, f64::INFINITY), squared);
                who = squared.simd_lt(least).select(index, who);
                least = least.min(squared);
                index += 1.0;
            }
            for ((&sample, squared), who) in samples.iter().zip(least.to_array()).zip(who.to_array()) {
                self.distances[sample] = squared.sqrt();
                self.samples[sample] = frame[who as usize];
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
                self.samples[sample] = frame[other.row];
            }
        }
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
    pub(super) fn find(motion: &Motion, speeds: &[f64], radius: f64) -> Self {
        let zeros = || vec![0.0; speeds.len()];
        let mut found = Self { counts: zeros(), speeds: zeros(), velocity_differences: zeros() };
        motion.for_each_frame(|frame| {
            let places = places(motion, frame);
            let tree = Tree::new(&places);
            let mut searcher = tree.searcher();
            for ((place, agent), &sample) in places.iter().zip(frame) {
                let neighbors = searcher.within(place, radius, agent);
                let (mut speed, mut lead) = (speeds[sample], [0.0; 3]);
                for other in neighbors.iter().map(|neighbor| frame[neighbor.row]) {
                    speed += speeds[other];
                    lead = difference(lead, difference(motion.velocities[other], motion.velocities[sample]));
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

/// The positions of one frame, each agent a person of its own.
fn places(motion: &Motion, frame: &[usize]) -> Points {
    let mut places = Points::new(if motion.three_d { 3 } else { 2 });
    for (&sample, agent) in frame.iter().zip(0..) {
        places.push(motion.positions[sample].into_iter().take(places.dims), agent);
    }
    places
}
