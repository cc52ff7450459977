//! Casting one fan of rays for sixteen agents at once.

use fearless_simd::u32x16;

use super::{Lanes, Vectors};
use crate::geometry::{Edge, Vec3};
use crate::simd::*;

/// What a ray met if that is no agent.
pub(super) const NOTHING: f32 = -1.0;

/// How far past its ends an edge still stops a ray, so that none slips through a corner by rounding.
const SEAM: f32 = 1e-4;

/// An agent or a fixed ball that rays can meet.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub center: Vec3,
    pub radius: f32,
    /// The agent's number, or [`NOTHING`].
    pub agent: f32,
}

/// Sixteen agents that look.
#[derive(Clone, Default)]
pub(super) struct Eyes {
    pub position: [Block; 3],
    pub forward: [Block; 3],
    pub left: [Block; 3],
    /// Their numbers, so that none sees itself.
    pub agent: Block,
    pub lanes: Lanes,
}

/// A ray, with the one opposite to it if the fan has that too. The two share their square roots and divisions.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// A unit vector along the body's forward, left and forward x left.
    direction: Vec3,
    ray: usize,
    opposite: Option<usize>,
}

impl Line {
    pub(super) fn of(directions: &[Vec3]) -> Vec<Self> {
        let mut lines: Vec<Self> = Vec::with_capacity(directions.len());
        for (ray, &direction) in directions.iter().enumerate() {
            match lines.iter_mut().find(|line| line.opposite.is_none() && line.direction == -direction) {
                Some(line) => line.opposite = Some(ray),
                None => lines.push(Self { direction, ray, opposite: None }),
            }
        }
        lines
    }
}

/// The rays of a fan, and where their readings go.
pub(super) struct Rays<'a> {
    pub lines: &'a [Line],
    pub range: f32,
    /// The cosine of the largest angle between a ray and the heading.
    pub cone: f32,
    pub distances: &'a mut [Block],
    /// The agent that each ray met; empty if nobody asks.
    pub met: &'a mut [Block],
}

/// The body's axes.
#[derive(Clone, Copy)]
struct Frame<S: Simd, const THREE_D: bool>([Vectors<S, THREE_D>; 3]);

impl<S: Simd, const THREE_D: bool> Frame<S, THREE_D> {
    /// A world vector in the body's axes.
    #[inline(always)]
    fn local(&self, vector: Vectors<S, THREE_D>) -> Vectors<S, THREE_D> {
        Vectors { x: vector.dot(self.0[0]), y: vector.dot(self.0[1]), z: vector.dot(self.0[2]) }
    }
}

impl Rays<'_> {
    /// Takes `distance` where it is the least so far. As unsigned bits, negative numbers and NaN are above every
    /// distance, so one comparison also rejects what lies behind the ray or is missed by it.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, ray: usize, distance: Floats<S>, agent: Option<f32>) {
        let (new, best) = (distance.bitcast::<u32x16<S>>(), self.distances[ray].load(simd).bitcast::<u32x16<S>>());
        self.distances[ray].store(new.min(best).bitcast::<Floats<S>>());
        if let Some(agent) = agent {
            self.met[ray].store_where(new.simd_lt(best), Floats::splat(simd, agent));
        }
    }
}

/// Fills in what each ray of `eyes` reads: the distance to the nearest edge or target, up to the range.
#[inline(always)]
pub(super) fn cast<'a, S: Simd, const THREE_D: bool>(
    simd: S,
    eyes: &Eyes,
    edges: impl Iterator<Item = &'a Edge>,
    targets: &[Target],
    mut rays: Rays<'_>,
) {
    let rays = &mut rays;
    let origin = Vectors::<S, THREE_D>::load(simd, &eyes.position);
    let (forward, left) = (Vectors::load(simd, &eyes.forward), Vectors::load(simd, &eyes.left));
    let frame = Frame([forward, left, forward.cross(left)]);
    let looking = Mask::from_bitmask(simd, eyes.lanes);
    rays.distances.fill(Block([rays.range; LANES]));
    rays.met.fill(Block([NOTHING; LANES]));
    for edge in edges {
        meet_edge(simd, origin, &frame, looking, edge, rays);
    }

    let own = eyes.agent.load(simd);
    let mut inside_of = Floats::splat(simd, NOTHING);
    let mut inside = Mask::splat(simd, false);
    let cone_sine = (1.0 - rays.cone * rays.cone).max(0.0).sqrt();
    for target in targets {
        let offset = Vectors::splat(simd, target.center) - origin;
        let local = frame.local(offset);
        let square = offset.dot(offset);
        let other = own.simd_ne(target.agent) & looking;
        let reach = rays.range + target.radius;
        let mut in_view = other & square.simd_lt(reach * reach);
        if rays.cone > 0.0 {
            // The distance to the cone's side, with a margin for rounding.
            let aside = if THREE_D { (local.y * local.y + local.z * local.z).sqrt() } else { local.y.abs() };
            in_view &= (aside * rays.cone - local.x * cone_sine).simd_lt(target.radius * 1.01 + 0.01);
        }
        if !in_view.any_true() {
            continue;
        }
        let clearance = other.select(square - target.radius * target.radius, Floats::splat(simd, f32::INFINITY));
        let within = clearance.simd_lt(0.0);
        inside |= within;
        inside_of = within.select(Floats::splat(simd, target.agent), inside_of);
        if rays.met.is_empty() {
            meet_ball(simd, local, clearance, None, rays);
        } else {
            meet_ball(simd, local, clearance, Some(target.agent), rays);
        }
    }
    if inside.any_true() {
        for distance in rays.distances.iter_mut() {
            distance.store_where(inside, Floats::splat(simd, 0.0));
        }
        for met in rays.met.iter_mut() {
            met.store_where(inside, inside_of);
        }
    }
}

#[inline(always)]
fn meet_edge<S: Simd, const THREE_D: bool>(
    simd: S,
    origin: Vectors<S, THREE_D>,
    frame: &Frame<S, THREE_D>,
    looking: Mask<S>,
    edge: &Edge,
    rays: &mut Rays<'_>,
) {
    let (dx, dy) = (origin.x - edge.a.x, origin.y - edge.a.y);
    let height = dx * edge.direction.y - dy * edge.direction.x;
    let in_front = height.simd_gt(0.0) & height.simd_lt(rays.range) & looking;
    if !in_front.any_true() {
        return;
    }
    let foot = dx * edge.direction.x + dy * edge.direction.y;
    let inward = frame.local(Vectors::splat(simd, edge.direction.perp().with_z(0.0)));
    let along = frame.local(Vectors::splat(simd, edge.direction.with_z(0.0)));
    let (half, miss) = (edge.length / 2.0, Floats::splat(simd, f32::NAN));
    let (height, from_middle) = (in_front.select(height, miss), foot - half);
    for line in rays.lines {
        let direction = Vectors::splat(simd, line.direction);
        let distance = height / inward.dot(direction);
        let on_edge = (from_middle + distance * along.dot(direction)).abs().simd_le(half + SEAM);
        let distance = on_edge.select(distance, miss);
        rays.offer(simd, line.ray, distance, None);
        if let Some(opposite) = line.opposite {
            rays.offer(simd, opposite, -distance, None);
        }
    }
}

/// `clearance` is the squared distance to the ball's centre, `local`, less its squared radius.
#[inline(always)]
fn meet_ball<S: Simd, const THREE_D: bool>(
    simd: S,
    local: Vectors<S, THREE_D>,
    clearance: Floats<S>,
    agent: Option<f32>,
    rays: &mut Rays<'_>,
) {
    for line in rays.lines {
        let along = local.dot(Vectors::splat(simd, line.direction));
        let half_chord = (along * along - clearance).sqrt();
        rays.offer(simd, line.ray, along - half_chord, agent);
        if let Some(opposite) = line.opposite {
            rays.offer(simd, opposite, -along - half_chord, agent);
        }
    }
}
