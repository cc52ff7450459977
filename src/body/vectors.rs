//! Sixteen vectors at once.

use std::ops::{Add, Mul, Sub};

use crate::geometry::Vec3;
use crate::simd::{Block, Floats, Mask, Select, Simd, SimdBase};

/// A vector per lane. Unless `THREE_D`, z is neither read nor written, and its arithmetic compiles away.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd, const THREE_D: bool> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd, const THREE_D: bool> Vectors<S, THREE_D> {
    #[inline(always)]
    pub(crate) fn load(simd: S, columns: &[Block; 3]) -> Self {
        let z = if THREE_D { columns[2].load(simd) } else { Floats::splat(simd, 0.0) };
        Self { x: columns[0].load(simd), y: columns[1].load(simd), z }
    }

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: Vec3) -> Self {
        Self { x: Floats::splat(simd, value.x), y: Floats::splat(simd, value.y), z: Floats::splat(simd, value.z) }
    }

    /// Stores the lanes of `mask`, and keeps the others.
    #[inline(always)]
    pub(crate) fn store_where(self, mask: Mask<S>, columns: &mut [Block; 3]) {
        columns[0].store_where(mask, self.x);
        columns[1].store_where(mask, self.y);
        if THREE_D {
            columns[2].store_where(mask, self.z);
        }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Floats<S> {
        let flat = self.x * other.x + self.y * other.y;
        if THREE_D { flat + self.z * other.z } else { flat }
    }

    /// These vectors in the frame of three unit vectors.
    #[inline(always)]
    pub(crate) fn along(self, axes: [Self; 3]) -> Self {
        Self { x: self.dot(axes[0]), y: self.dot(axes[1]), z: self.dot(axes[2]) }
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// These vectors in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub(crate) fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), y: mask.select(self.y, other.y), z: mask.select(self.z, other.z) }
    }
}

impl<S: Simd, const THREE_D: bool> Add for Vectors<S, THREE_D> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd, const THREE_D: bool> Sub for Vectors<S, THREE_D> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd, const THREE_D: bool> Mul<Floats<S>> for Vectors<S, THREE_D> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
