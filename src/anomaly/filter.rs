//! The zero-phase low-pass filter that takes the sway of heads and the noise of tracking out of positions.

use std::array;
use std::f64::consts::{PI, SQRT_2};

use super::motion::Vector;

/// A Butterworth filter of order 2, in transposed direct form II.
pub(super) struct Butterworth {
    b: [f64; 3],
    /// The feedback coefficients after the leading 1.
    a: [f64; 2],
}

impl Butterworth {
    /// By the bilinear transform, with the cutoff pre-warped. Both arguments are in hertz.
    pub(super) fn new(cutoff: f64, rate: f64) -> Self {
        let warped = libm::tan(PI * cutoff / rate);
        let square = warped * warped;
        let norm = 1.0 + SQRT_2 * warped + square;
        let gain = square / norm;
        Self { b: [gain, 2.0 * gain, gain], a: [2.0 * (square - 1.0) / norm, (1.0 - SQRT_2 * warped + square) / norm] }
    }

    /// Filters forwards and then backwards, after mirroring up to `padding` samples through each end point.
    pub(super) fn smooth(&self, track: &mut [Vector], padding: usize, padded: &mut Vec<Vector>) {
        let Some(end) = track.len().checked_sub(1) else { return };
        let padding = padding.min(end);
        let mirrored =
            |pivot: usize, index: usize| array::from_fn(|axis| 2.0 * track[pivot][axis] - track[index][axis]);
        padded.clear();
        padded.extend((1..=padding).rev().map(|step| mirrored(0, step)));
        padded.extend_from_slice(track);
        padded.extend((1..=padding).map(|step| mirrored(end, end - step)));
        self.pass(padded[0], padded.iter_mut());
        self.pass(padded[end + 2 * padding], padded[padding..].iter_mut().rev());
        track.copy_from_slice(&padded[padding..=padding + end]);
    }

    /// One pass, from the state that an endless input of `rest` would leave.
    fn pass<'a>(&self, rest: Vector, samples: impl Iterator<Item = &'a mut Vector>) {
        let Self { b, a } = *self;
        let mut first = rest.map(|x| x * (1.0 - b[0]));
        let mut second = rest.map(|x| x * (b[2] - a[1]));
        for sample in samples {
            for axis in 0..3 {
                let x = sample[axis];
                let y = b[0] * x + first[axis];
                first[axis] = b[1] * x + second[axis] - a[0] * y;
                second[axis] = b[2] * x - a[1] * y;
                sample[axis] = y;
            }
        }
    }
}
