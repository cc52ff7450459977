//! Casting one fan of rays for sixteen agents at once.

use fearless_simd::u32x16;

use super::ensemble_sensor::EnsembleSensor;
use super::target_sensor::TargetSensor;
use super::targets::Targets;
use super::{Lanes, Vectors};
use crate::geometry::{Edge, Vec3, Walls};
use crate::simd::*;

/// What a ray met if that is no agent.
pub(super) const NOTHING: f32 = -1.0;

/// How far past its ends an edge still stops a ray, so that none slips through a corner by rounding.
const SEAM: f32 = 1e-4;

/// Sixteen agents that look.
#[derive(Clone, Copy)]
pub(super) struct Eyes<'a> {
    pub position: &'a [Block; 3],
    pub forward: &'a [Block; 3],
    pub left: &'a [Block; 3],
    /// Their numbers, so that none sees itself.
    pub agent: &'a Block,
    pub lanes: Lanes,
}

impl Eyes<'_> {
    #[inline(always)]
    pub(super) fn axes<S: Simd, const THREE_D: bool>(self, simd: S) -> [Vectors<S, THREE_D>; 3] {
        let (forward, left) = (Vectors::load(simd, self.forward), Vectors::load(simd, self.left));
        [forward, left, forward.cross(left)]
    }
}

/// A ray, with the one opposite to it if the fan has that too. The two share their divisions.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// A unit vector along the body's forward, left and forward x left.
    pub direction: Vec3,
    pub ray: usize,
    /// With its own direction, whose zeros may have either sign.
    pub opposite: Option<(usize, Vec3)>,
}

impl Line {
    /// Each of its rays, as a line of its own.
    #[inline(always)]
    pub(super) fn rays(&self) -> impl Iterator<Item = Self> {
        let rays = std::iter::once((self.ray, self.direction)).chain(self.opposite);
        rays.map(|(ray, direction)| Self { direction, ray, opposite: None })
    }
}

/// For each of the eyes, an edge that faces it, as seen along its sheaf's direction.
#[derive(Clone, Copy, Default)]
struct Facing {
    /// The distance to its line, with a sign; NaN where there is none.
    height: Block,
    from_middle: Block,
    half_length: Block,
}

/// Casts the rays of one fan.
pub(super) struct Caster {
    lines: Vec<Line>,
    range: f32,
    facing: Vec<Facing>,
    sensor: TargetSensor,
    /// Takes the place of `sensor` in an ensemble.
    ensemble: Option<EnsembleSensor>,
}

impl Caster {
    /// No target may have a radius over `largest_radius`.
    pub(super) fn new(directions: &[Vec3], range: f32, largest_radius: f32, is_ensemble: bool) -> Self {
        let mut lines: Vec<Line> = Vec::with_capacity(directions.len());
        for (ray, &direction) in directions.iter().enumerate() {
            match lines.iter_mut().find(|line| line.opposite.is_none() && line.direction == -direction) {
                Some(line) => line.opposite = Some((ray, direction)),
                None => lines.push(Line { direction, ray, opposite: None }),
            }
        }
        let sensor = TargetSensor::new(directions, range, largest_radius);
        Self { lines, range, facing: Vec::new(), sensor, ensemble: is_ensemble.then(EnsembleSensor::default) }
    }

    /// Readies the casts at these targets.
    pub(super) fn aim(&mut self, targets: &Targets, three_d: bool) {
        if three_d {
            vectorize!(simd => self.sensor.broad_phase.load::<_, true>(simd, targets));
        } else {
            vectorize!(simd => self.sensor.broad_phase.load::<_, false>(simd, targets));
        }
    }

    /// Fills in what each ray of `eyes` reads: the distance to the nearest edge or target, up to the range, and,
    /// unless `met` is empty, the agent that it met.
    #[inline(always)]
    pub(super) fn cast<S: Simd, const THREE_D: bool>(
        &mut self,
        simd: S,
        eyes: Eyes<'_>,
        (walls, targets): (&Walls, &Targets),
        distances: &mut [Block],
        met: &mut [Block],
    ) {
        distances.fill(Block([self.range; LANES]));
        met.fill(Block([NOTHING; LANES]));
        for edges in walls.sheaves() {
            self.meet_parallel_edges::<S, THREE_D>(simd, eyes, edges, distances);
        }
        if let Some(sensor) = self.ensemble.as_mut().filter(|_| !THREE_D) {
            let (rays, targets) = ((eyes, &self.lines[..]), (targets, &self.sensor.broad_phase));
            if met.is_empty() {
                sensor.meet::<S, false>(simd, rays, targets, distances, met);
            } else {
                sensor.meet::<S, true>(simd, rays, targets, distances, met);
            }
        } else if met.is_empty() {
            self.sensor.meet::<S, THREE_D, false>(simd, eyes, targets, distances, met);
        } else {
            self.sensor.meet::<S, THREE_D, true>(simd, eyes, targets, distances, met);
        }
    }

    /// Parallel edges meet a ray at one angle, which is worked out once for all of them.
    #[inline(always)]
    fn meet_parallel_edges<S: Simd, const THREE_D: bool>(
        &mut self,
        simd: S,
        eyes: Eyes<'_>,
        edges: &[Edge],
        distances: &mut [Block],
    ) {
        let (axis, miss) = (edges[0].direction, Floats::splat(simd, f32::NAN));
        if self.facing.len() < edges.len() {
            self.facing.resize(edges.len(), Facing::default());
        }
        let (mut count, mut taken) = (0, Lanes::MAX);
        for edge in edges {
            let (dx, dy) = (eyes.position[0].load(simd) - edge.a.x, eyes.position[1].load(simd) - edge.a.y);
            let height = dx * edge.direction.y - dy * edge.direction.x;
            let in_front = height.simd_gt(0.0) & height.simd_lt(self.range);
            let lanes = in_front.to_bitmask() & eyes.lanes;
            if lanes != 0 {
                // An edge shares the lanes of the last one if nobody faces both, as with two sides of a box.
                let is_new = lanes & taken != 0;
                (count, taken) = (count + usize::from(is_new), if is_new { lanes } else { lanes | taken });
                let (sign, half) = (if edge.direction == axis { 1.0 } else { -1.0 }, edge.length / 2.0);
                let (facing, filled) = (&mut self.facing[count - 1], in_front | Mask::splat(simd, is_new));
                facing.height.store_where(filled, in_front.select(height * sign, miss));
                facing.from_middle.store_where(filled, (dx * edge.direction.x + dy * edge.direction.y - half) * sign);
                facing.half_length.store_where(filled, Floats::splat(simd, half + SEAM));
            }
        }
        if count == 0 {
            return;
        }
        let axes = eyes.axes::<S, THREE_D>(simd);
        let inward = Vectors::splat(simd, axis.perp().with_z(0.0)).along(axes);
        let along = Vectors::splat(simd, axis.with_z(0.0)).along(axes);
        for line in &self.lines {
            let direction = Vectors::splat(simd, line.direction);
            let (approach, slide) = (inward.dot(direction), along.dot(direction));
            // As unsigned bits, the least is the nearest ahead. As signed bits, it is the nearest behind. NaN is neither.
            let mut ahead = distances[line.ray].load(simd).bitcast::<u32x16<S>>();
            let mut behind = (-distances[line.opposite.map_or(line.ray, |it| it.0)].load(simd)).bitcast::<Ints<S>>();
            for facing in &self.facing[..count] {
                let distance = facing.height.load(simd) / approach;
                let beside =
                    (facing.from_middle.load(simd) + distance * slide).abs().simd_gt(facing.half_length.load(simd));
                let distance = beside.select(Ints::splat(simd, -1), distance.bitcast::<Ints<S>>());
                (ahead, behind) = (ahead.min(distance.bitcast::<u32x16<S>>()), behind.min(distance));
            }
            distances[line.ray].store(ahead.bitcast::<Floats<S>>());
            if let Some((opposite, _)) = line.opposite {
                distances[opposite].store(-behind.bitcast::<Floats<S>>());
            }
        }
    }
}
