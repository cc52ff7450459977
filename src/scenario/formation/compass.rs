//! The eight directions, numbered from +x towards +y, and sets of them.

use crate::error::{Error, Result};
use crate::geometry::{Point, Vec2};
use crate::random::Rng;

pub(super) const POINTS: u8 = 8;
const STEP: i32 = 45;

/// The unit vector of a direction.
pub(super) fn vector(point: u8) -> Vec2 {
    const D: f32 = std::f32::consts::FRAC_1_SQRT_2;
    let (x, y) = [(1.0, 0.0), (D, D), (0.0, 1.0), (-D, D), (-1.0, 0.0), (-D, -D), (0.0, -1.0), (D, -D)][point as usize];
    Vec2::new(x, y)
}

/// The angle of a vector in degrees, from 0 to 360.
pub(super) fn degrees([x, y]: Point) -> f64 {
    libm::atan2(y, x).to_degrees().rem_euclid(360.0)
}

/// The direction that is nearest to a vector's.
pub(super) fn nearest(vector: Point) -> u8 {
    (degrees(vector) / f64::from(STEP)).round() as u8 % POINTS
}

/// A set of directions, one bit each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Directions(pub u8);

impl Directions {
    pub(super) const ALL: Self = Self(u8::MAX);

    pub(super) fn such_that(test: impl Fn(u8) -> bool) -> Self {
        Self((0..POINTS).filter(|&point| test(point)).fold(0, |set, point| set | 1 << point))
    }

    pub(super) fn from_degrees(angles: &[i32]) -> Result<Self> {
        let remedy = "give some of 0, 45, 90, 135, 180, 225, 270 and 315";
        match angles.iter().find(|&angle| angle % STEP != 0) {
            Some(angle) => Err(Error::input(format!("{angle} is none of the eight directions")).remedy(remedy)),
            None if angles.is_empty() => Err(Error::input("there is no direction").remedy(remedy)),
            None => {
                Ok(Self::such_that(|point| angles.iter().any(|angle| angle.rem_euclid(360) / STEP == i32::from(point))))
            }
        }
    }

    pub(super) fn to_degrees(self) -> Vec<i32> {
        self.iter().map(|point| i32::from(point) * STEP).collect()
    }

    pub(super) fn has(self, point: u8) -> bool {
        self.0 >> point & 1 == 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = u8> {
        (0..POINTS).filter(move |&point| self.has(point))
    }

    /// These directions and their neighbours on both sides.
    pub(super) fn widened(self) -> Self {
        Self(self.0 | self.0.rotate_left(1) | self.0.rotate_right(1))
    }

    /// One of them at random. The set must not be empty.
    pub(super) fn pick(self, rng: &mut Rng) -> u8 {
        self.iter().nth(rng.below(self.0.count_ones() as usize)).unwrap_or_default()
    }
}
