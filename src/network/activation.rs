//! Activations made of exact IEEE operations, so that every processor gives the same bits.

use crate::genome::Activation;
use crate::simd::*;

/// tanh is held constant from here on. It is within 4e-7 of 1, and the rounded fit still stays below 1.
const SATURATED: f32 = 7.75;
/// tanh(x) = x P(x²) / Q(x²): a minimax fit on 0..=[`SATURATED`], good to 5e-9 before rounding.
const P: [f32; 5] = [1.0, 0.134_589_6, 0.003_589_091_6, 2.220_053_6e-5, 1.570_51e-8];
const Q: [f32; 5] = [1.0, 0.467_922_9, 0.026_230_127, 0.000_344_059_4, 8.704_842e-7];
/// Below this, P and Q are 1 in `f32`, and their higher powers would be subnormal, which is slow.
const FLAT: f32 = 1e-4;
/// Smaller values become 0, so that a fading memory never becomes subnormal.
const NEGLIGIBLE: f32 = 1e-18;
/// Unbounded activations stop here, so that a growing memory never becomes infinite.
const LARGEST: f32 = 1e18;

/// The result is finite whatever `sum` is; NaN counts as positive infinity.
#[inline(always)]
pub(super) fn apply<S: Simd>(simd: S, activation: Activation, sum: Floats<S>) -> Floats<S> {
    // A sigmoid is a shifted tanh. Sharing the code keeps the inlined kernel small.
    let (slope, scale, shift) = match activation {
        Activation::Sigmoid => (0.5, 0.5, 0.5),
        Activation::SteepSigmoid => (2.45, 0.5, 0.5),
        Activation::Tanh => (1.0, 1.0, 0.0),
        Activation::Relu => return limit(simd, sum, 0.0, LARGEST),
        Activation::Linear => return limit(simd, sum, -LARGEST, LARGEST),
    };
    let x = sum * slope;
    let size = max(min(x.abs(), Floats::splat(simd, SATURATED)), Floats::splat(simd, FLAT));
    let square = size * size;
    let fourth = square * square;
    limit(simd, x, -SATURATED, SATURATED) * scale * polynomial(&P, square, fourth) / polynomial(&Q, square, fourth)
        + shift
}

#[inline(always)]
fn limit<S: Simd>(simd: S, x: Floats<S>, low: f32, high: f32) -> Floats<S> {
    let inside = max(min(x, Floats::splat(simd, high)), Floats::splat(simd, low));
    x.abs().simd_lt(NEGLIGIBLE).select(Floats::splat(simd, 0.0), inside)
}

/// Estrin's scheme, whose chain of dependent operations is shorter than Horner's.
#[inline(always)]
fn polynomial<S: Simd>(c: &[f32; 5], u: Floats<S>, u_squared: Floats<S>) -> Floats<S> {
    (u * c[1] + c[0]) + u_squared * ((u * c[3] + c[2]) + u_squared * c[4])
}
