//! Vectors, half-planes and agents, 16 at a time.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Agent, finite};
use crate::geometry::Vec2;
use crate::simd::{self, Block, Floats, Mask, Select, Simd, SimdBase, SimdFloat, SimdMask};

/// The offset of a half-plane that every velocity lies in.
const UNBOUNDED: f32 = -1e12;

/// A plane vector in each lane.
#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, vector: Vec2) -> Self {
        Self { x: Floats::splat(simd, vector.x), y: Floats::splat(simd, vector.y) }
    }

    #[inline(always)]
    pub(super) fn load(simd: S, [x, y]: &[Block; 2]) -> Self {
        Self { x: x.load(simd), y: y.load(simd) }
    }

    #[inline(always)]
    pub(super) fn to_blocks(self) -> [Block; 2] {
        [Block(self.x.to_array()), Block(self.y.to_array())]
    }

    #[inline(always)]
    pub(super) fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y) }
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Floats<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub(super) fn length_squared(self) -> Floats<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub(super) fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// The direction, or `otherwise` where the vector is too short to have one.
    #[inline(always)]
    pub(super) fn unit_or(self, simd: S, otherwise: Self) -> Self {
        let squared = self.length_squared();
        Self::select(squared.simd_gt(1e-20), self * (Floats::splat(simd, 1.0) / squared.sqrt()), otherwise)
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y }
    }
}

/// In each lane, the velocities `v` with `normal · v >= offset`. The normal has length 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfPlanes {
    normal: [Block; 2],
    offset: Block,
}

impl HalfPlanes {
    /// Lanes that are not `active` allow everything.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, active: Mask<S>, normal: Vectors<S>, offset: Floats<S>) -> Self {
        Self {
            normal: Vectors::select(active, normal, Vectors::splat(simd, Vec2::ZERO)).to_blocks(),
            offset: Block(active.select(offset, Floats::splat(simd, UNBOUNDED)).to_array()),
        }
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> (Vectors<S>, Floats<S>) {
        (Vectors::load(simd, &self.normal), self.offset.load(simd))
    }

    /// How far `velocity` lies on the forbidden side.
    #[inline(always)]
    pub(super) fn violation<S: Simd>(&self, simd: S, velocity: Vectors<S>) -> Floats<S> {
        let (normal, offset) = self.load(simd);
        offset - normal.dot(velocity)
    }
}

/// The agents of one block of the grid. A lane that is not steered holds zeros.
pub(super) struct Team<S: Simd> {
    pub steered: Mask<S>,
    pub position: Vectors<S>,
    pub velocity: Vectors<S>,
    pub preferred: Vectors<S>,
    pub radius: Floats<S>,
    pub max_speed: Floats<S>,
    pub range_squared: Floats<S>,
    pub max_neighbors: Floats<S>,
    pub most_neighbors: usize,
    pub wall_horizon: Floats<S>,
    /// One over the horizon for agents.
    pub per_horizon: Floats<S>,
    /// One over the time step.
    pub per_step: Floats<S>,
}

impl<S: Simd> Team<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, agents: &[Agent], members: &[u32], dt: f32) -> Self {
        let [mut position, mut velocity, mut preferred] = [[Block::default(); 2]; 3];
        let [mut radius, mut max_speed, mut range, mut neighbors, mut horizon, mut wall_horizon] =
            [Block::default(); 6];
        let (mut steered, mut most_neighbors) = (0, 0);
        for (lane, &index) in members.iter().enumerate().take(simd::LANES) {
            let agent = &agents[index as usize];
            if agent.steered {
                let put = |[x, y]: &mut [Block; 2], vector: Vec2| (x.0[lane], y.0[lane]) = (vector.x, vector.y);
                let max_neighbors = agent.max_neighbors.min(agents.len() - 1);
                put(&mut position, agent.position);
                put(&mut velocity, finite(agent.velocity));
                put(&mut preferred, finite(agent.preferred));
                radius.0[lane] = agent.radius;
                max_speed.0[lane] = agent.max_speed;
                range.0[lane] = agent.neighbor_distance;
                neighbors.0[lane] = max_neighbors as f32;
                horizon.0[lane] = agent.time_horizon;
                wall_horizon.0[lane] = agent.time_horizon_obstacle;
                most_neighbors = most_neighbors.max(max_neighbors);
                steered |= 1 << lane;
            }
        }
        let (zero, one, dt) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0), Floats::splat(simd, dt));
        Self {
            steered: Mask::from_bitmask(simd, steered),
            position: Vectors::load(simd, &position),
            velocity: Vectors::load(simd, &velocity),
            preferred: Vectors::load(simd, &preferred),
            radius: simd::max(radius.load(simd), zero),
            max_speed: simd::max(max_speed.load(simd), zero),
            range_squared: simd::max(range.load(simd) * range.load(simd), zero),
            max_neighbors: neighbors.load(simd),
            most_neighbors,
            wall_horizon: simd::max(wall_horizon.load(simd), dt),
            per_horizon: one / simd::max(horizon.load(simd), dt),
            per_step: one / dt,
        }
    }
}
