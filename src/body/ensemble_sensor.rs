//! Rays against agents and balls in an ensemble: one agent looks at one target in sixteen episodes at once.

use fearless_simd::u32x16;

use super::broad_phase::BroadPhase;
use super::rays::{Eyes, Line};
use super::targets::{TargetBlock, Targets};
use super::{Lanes, Vectors};
use crate::simd::*;

/// A target in each episode, as the agent sees it.
#[derive(Clone, Copy, Default)]
struct Seen {
    ahead: Block,
    aside: Block,
    /// Its squared distance less its squared radius; NaN where it is not in the world.
    clearance: Block,
    agent: Block,
}

/// Finds the targets that a fan's rays meet, in the plane.
#[derive(Default)]
pub(super) struct EnsembleSensor {
    near: Vec<(usize, Lanes)>,
    /// The near targets, closed up.
    merged: Vec<TargetBlock>,
    seen: Vec<Seen>,
}

impl EnsembleSensor {
    /// As [`TargetSensor::meet`](super::target_sensor::TargetSensor::meet), to the last bit.
    #[inline(always)]
    pub(super) fn meet<S: Simd, const IDENTIFY: bool>(
        &mut self,
        simd: S,
        (eyes, lines): (Eyes<'_>, &[Line]),
        (targets, broad_phase): (&Targets, &BroadPhase),
        distances: &mut [Block],
        met: &mut [Block],
    ) {
        self.near.resize(targets.blocks.len(), (0, 0));
        self.merged.resize(targets.blocks.len(), TargetBlock::default());
        self.seen.resize(targets.blocks.len(), Seen::default());
        let near = broad_phase.list_near(simd, eyes, &mut self.near);
        let (mut count, mut taken) = (0, Lanes::MAX);
        for &(target, lanes) in &self.near[..near] {
            // A target shares the lanes of the last one unless both are near in one episode.
            let is_new = lanes & taken != 0;
            (count, taken) = (count + usize::from(is_new), if is_new { lanes } else { lanes | taken });
            let filled = Mask::from_bitmask(simd, if is_new { Lanes::MAX } else { lanes });
            let (block, merged) = (&targets.blocks[target], &mut self.merged[count - 1]);
            Vectors::<S, false>::load(simd, &block.center).store_where(filled, &mut merged.center);
            merged.radius_squared.store_where(filled, block.radius_squared.load(simd));
            if IDENTIFY {
                merged.agent.store_where(filled, block.agent.load(simd));
            }
        }
        let (origin, [forward, left, _]) = (Vectors::load(simd, eyes.position), eyes.axes::<S, false>(simd));
        let mut least_clearance = Floats::splat(simd, 1.0);
        for (seen, block) in self.seen.iter_mut().zip(&self.merged[..count]) {
            let offset = Vectors::load(simd, &block.center) - origin;
            let clearance = offset.dot(offset) - block.radius_squared.load(simd);
            least_clearance = min(clearance, least_clearance);
            seen.ahead.store(offset.dot(forward));
            seen.aside.store(offset.dot(left));
            seen.clearance.store(clearance);
            if IDENTIFY {
                seen.agent = block.agent;
            }
        }
        let seen = &self.seen[..count];
        // On a target's very edge the sign of a zero decides, and opposite rays are no mirror images.
        let is_clear = least_clearance.simd_le(0.0).to_bitmask() & eyes.lanes == 0;
        for line in lines {
            match line.opposite {
                Some(_) if is_clear => cast::<S, IDENTIFY, 2>(simd, line, seen, distances, met),
                _ => {
                    for ray in line.rays() {
                        cast::<S, IDENTIFY, 1>(simd, &ray, seen, distances, met);
                    }
                }
            }
        }
        for target in seen.iter().filter(|_| !is_clear) {
            for lane in lanes_of(target.clearance.load(simd).simd_lt(0.0).to_bitmask()) {
                distances.iter_mut().for_each(|distance| distance.0[lane] = 0.0);
                met.iter_mut().for_each(|met| met.0[lane] = target.agent.0[lane]);
            }
        }
    }
}

/// Casts a line's ray, and its opposite too if there are two `RAYS`.
#[inline(always)]
fn cast<S: Simd, const IDENTIFY: bool, const RAYS: usize>(
    simd: S,
    line: &Line,
    targets: &[Seen],
    distances: &mut [Block],
    met: &mut [Block],
) {
    let rays = [line.ray, line.opposite.map_or(line.ray, |(ray, _)| ray)];
    let (mut nearest, mut agents) = ([u32x16::splat(simd, 0); RAYS], [Floats::splat(simd, 0.0); RAYS]);
    for side in 0..RAYS {
        nearest[side] = distances[rays[side]].load(simd).bitcast();
        if IDENTIFY {
            agents[side] = met[rays[side]].load(simd);
        }
    }
    for target in targets {
        let along = target.ahead.load(simd) * line.direction.x + target.aside.load(simd) * line.direction.y;
        let half_chord = (along * along - target.clearance.load(simd)).sqrt();
        for side in 0..RAYS {
            // As unsigned bits, negative numbers and NaN are above every distance.
            let distance = if side == 0 { along } else { -along } - half_chord;
            let least = nearest[side].min(distance.bitcast::<u32x16<S>>());
            if IDENTIFY {
                agents[side] = least.simd_eq(nearest[side]).select(agents[side], target.agent.load(simd));
            }
            nearest[side] = least;
        }
    }
    for side in 0..RAYS {
        distances[rays[side]].store(nearest[side].bitcast::<Floats<S>>());
        if IDENTIFY {
            met[rays[side]].store(agents[side]);
        }
    }
}
