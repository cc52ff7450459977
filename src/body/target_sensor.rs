//! Rays against agents and balls: each agent casts its rays, eight at a time, at the targets that pass its broad phase.

use fearless_simd::{f32x8, u32x8};

use super::broad_phase::{BATCH, BroadPhase};
use super::crowd::read;
use super::rays::{Eyes, NOTHING};
use super::targets::{TargetBlock, Targets};
use crate::geometry::Vec3;
use crate::simd::*;

/// Rays that are cast together. Most fans have this many.
const BUNDLE: usize = 8;
/// The most bundles that are cast side by side, which is what a ship has.
const MOST_BUNDLES: usize = 4;

/// The directions of eight rays, axis by axis. An unused ray has none.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bundle([[f32; BUNDLE]; 3]);

/// The nearest targets that eight agents have met so far, with each ray of a bundle.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Hits {
    distance: [[f32; BUNDLE]; BUNDLE],
    agent: [[f32; BUNDLE]; BUNDLE],
}

/// One agent, with the targets of a batch that passed its broad phase.
#[derive(Clone, Copy)]
struct Look<'a> {
    eyes: Eyes<'a>,
    lane: usize,
    batch: &'a [TargetBlock],
    remaining: u128,
}

/// Finds the targets that a fan's rays meet.
pub(super) struct TargetSensor {
    pub broad_phase: BroadPhase,
    range: f32,
    bundles: Vec<Bundle>,
    /// For each bundle.
    hits: Vec<Hits>,
}

impl TargetSensor {
    pub(super) fn new(directions: &[Vec3], range: f32, largest_radius: f32) -> Self {
        let mut bundles = vec![Bundle::default(); directions.len().div_ceil(BUNDLE).next_multiple_of(MOST_BUNDLES)];
        for (ray, direction) in directions.iter().enumerate() {
            let Bundle([x, y, z]) = &mut bundles[ray / BUNDLE];
            (x[ray % BUNDLE], y[ray % BUNDLE], z[ray % BUNDLE]) = (direction.x, direction.y, direction.z);
        }
        Self {
            broad_phase: BroadPhase::new(directions, range, largest_radius),
            range,
            hits: vec![Hits::default(); bundles.len()],
            bundles,
        }
    }

    /// Shortens each ray of `eyes` that meets a target, and notes that target if `IDENTIFY`. From inside a target,
    /// every ray reads 0. Of two at one distance the earlier counts. The broad phase must hold `targets`.
    #[inline(always)]
    pub(super) fn meet<S: Simd, const THREE_D: bool, const IDENTIFY: bool>(
        &mut self,
        simd: S,
        eyes: Eyes<'_>,
        targets: &Targets,
        distances: &mut [Block],
        met: &mut [Block],
    ) {
        let (bundles, coarse) =
            (distances.len().div_ceil(BUNDLE), self.broad_phase.coarse_eyes::<S, THREE_D>(simd, eyes));
        for half in 0..LANES / BUNDLE {
            let lookers = eyes.lanes & 0xff << (half * BUNDLE);
            if lookers == 0 {
                continue;
            }
            self.hits[..bundles].iter_mut().for_each(|hits| hits.distance = [[self.range; BUNDLE]; BUNDLE]);
            let (mut inside, mut inside_of) = (0, [NOTHING; BUNDLE]);
            for (number, batch) in targets.blocks.chunks(BATCH).enumerate() {
                // All eight take the broad phase first, so that no branch waits for a broad phase's answer.
                let (mut remaining, mut busy) = ([0; BUNDLE], 0);
                for lane in lanes_of(lookers).map(|lane| lane % LANES) {
                    let own = targets.place(eyes.agent.0[lane] as u32 as usize);
                    let own = u128::from(own / (BATCH * LANES) == number) << (own % (BATCH * LANES));
                    remaining[lane % BUNDLE] =
                        self.broad_phase.remaining::<S, THREE_D>(simd, &coarse, lane, number) & !own;
                    busy |= u64::from(remaining[lane % BUNDLE] != 0) << lane;
                }
                for lane in lanes_of(busy).map(|lane| lane % LANES) {
                    let look = Look { eyes, lane, batch, remaining: remaining[lane % BUNDLE] };
                    let is_inside = if THREE_D {
                        self.cast::<S, true, IDENTIFY, MOST_BUNDLES>(simd, look, bundles)
                    } else if bundles == 1 {
                        self.cast::<S, false, IDENTIFY, 1>(simd, look, 1)
                    } else {
                        self.cast::<S, false, IDENTIFY, 2>(simd, look, bundles)
                    };
                    if is_inside {
                        (inside, inside_of[lane % BUNDLE]) = (inside | 1 << lane, look.last_around(THREE_D));
                    }
                }
            }
            self.hand_over::<S, IDENTIFY>(simd, half, distances, met);
            for lane in lanes_of(inside) {
                distances.iter_mut().for_each(|distance| distance.0[lane] = 0.0);
                met.iter_mut().for_each(|met| met.0[lane] = inside_of[lane % BUNDLE]);
            }
        }
    }

    /// Casts one agent's bundles, `N` side by side. Returns whether the agent is inside a target.
    #[inline(always)]
    fn cast<S: Simd, const THREE_D: bool, const IDENTIFY: bool, const N: usize>(
        &mut self,
        simd: S,
        Look { eyes, lane, batch, remaining }: Look<'_>,
        bundles: usize,
    ) -> bool {
        let (origin, forward, left) = (read(eyes.position, lane), read(eyes.forward, lane), read(eyes.left, lane));
        let (up, looker) = (forward.cross(left), lane % BUNDLE);
        let mut least_clearance = f32x8::splat(simd, 0.0);
        for pass in 0..bundles.div_ceil(N) {
            let (bundles, hits) = (&self.bundles[pass * N..][..N], &mut self.hits[pass * N..][..N]);
            let (mut nearest, mut met) = ([u32x8::splat(simd, 0); N], [f32x8::splat(simd, 0.0); N]);
            for index in 0..N {
                nearest[index] = f32x8::load_array_ref(simd, &hits[index].distance[looker]).bitcast();
                met[index] = f32x8::load_array_ref(simd, &hits[index].agent[looker]);
            }
            let mut remaining = remaining;
            while remaining != 0 {
                let target = remaining.trailing_zeros() as usize;
                remaining &= remaining - 1;
                let (block, place) = (&batch[target / LANES], target % LANES);
                let offset = spread(simd, read(&block.center, place));
                let offset = [offset[0] - origin.x, offset[1] - origin.y, offset[2] - origin.z];
                let clearance = dot::<S, THREE_D>(offset, offset) - block.radius_squared.0[place];
                least_clearance = clearance.min(least_clearance);
                let local = [
                    dot::<S, THREE_D>(offset, spread(simd, forward)),
                    dot::<S, THREE_D>(offset, spread(simd, left)),
                    dot::<S, THREE_D>(offset, spread(simd, up)),
                ];
                for (index, Bundle([x, y, z])) in bundles.iter().enumerate() {
                    let rays = [
                        f32x8::load_array_ref(simd, x),
                        f32x8::load_array_ref(simd, y),
                        f32x8::load_array_ref(simd, z),
                    ];
                    let along = dot::<S, THREE_D>(local, rays);
                    // As unsigned bits, negative numbers and NaN are above every distance.
                    let distance = along - (along * along - clearance).sqrt();
                    let least = nearest[index].min(distance.bitcast::<u32x8<S>>());
                    if IDENTIFY {
                        let agent = f32x8::splat(simd, block.agent.0[place]);
                        met[index] = least.simd_eq(nearest[index]).select(met[index], agent);
                    }
                    nearest[index] = least;
                }
            }
            for index in 0..N {
                nearest[index].bitcast::<f32x8<S>>().store_array(&mut hits[index].distance[looker]);
                if IDENTIFY {
                    met[index].store_array(&mut hits[index].agent[looker]);
                }
            }
        }
        least_clearance[0] < 0.0
    }

    /// Moves the hits to one half of the rays' lanes, where they are nearer than what the rays read there.
    #[inline(always)]
    fn hand_over<S: Simd, const IDENTIFY: bool>(
        &self,
        simd: S,
        half: usize,
        distances: &mut [Block],
        met: &mut [Block],
    ) {
        for (bundle, (hits, rays)) in self.hits.iter().zip(distances.chunks_mut(BUNDLE)).enumerate() {
            let (found, agents) = (transposed(simd, &hits.distance), transposed(simd, &hits.agent));
            for ray in 0..BUNDLE {
                let Some(block) = rays.get_mut(ray) else { break };
                let lanes = &mut block.0.as_chunks_mut::<BUNDLE>().0[half];
                let old = f32x8::load_array_ref(simd, lanes);
                old.bitcast::<u32x8<S>>()
                    .min(found[ray].bitcast::<u32x8<S>>())
                    .bitcast::<f32x8<S>>()
                    .store_array(lanes);
                if IDENTIFY {
                    let agent = found[ray].simd_lt(old).select(agents[ray], f32x8::splat(simd, NOTHING));
                    agent.store_array(&mut met[bundle * BUNDLE + ray].0.as_chunks_mut::<BUNDLE>().0[half]);
                }
            }
        }
    }
}

impl Look<'_> {
    /// The last of the targets that the agent is inside of.
    #[inline(never)]
    fn last_around(self, three_d: bool) -> f32 {
        let mut remaining = self.remaining;
        while let Some(target) = remaining.checked_ilog2() {
            remaining ^= 1 << target;
            let (block, place) = (&self.batch[target as usize / LANES], target as usize % LANES);
            let offset = read(&block.center, place) - read(self.eyes.position, self.lane);
            let square = if three_d { offset.length_squared() } else { offset.xy().length_squared() };
            if square < block.radius_squared.0[place] {
                return block.agent.0[place];
            }
        }
        NOTHING
    }
}

#[inline(always)]
fn spread<S: Simd>(simd: S, vector: Vec3) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)]
}

#[inline(always)]
fn dot<S: Simd, const THREE_D: bool>(a: [f32x8<S>; 3], b: [f32x8<S>; 3]) -> f32x8<S> {
    let flat = a[0] * b[0] + a[1] * b[1];
    if THREE_D { flat + a[2] * b[2] } else { flat }
}
