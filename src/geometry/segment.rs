//! Straight pieces of line.

use super::{Point, Vec2};

/// Lines run alongside each other if the sine of the angle between them is below this.
const PARALLEL: f32 = 0.2;

/// The straight piece from `a` to `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Segment {
    pub a: Vec2,
    pub b: Vec2,
}

impl From<[Point; 2]> for Segment {
    fn from([a, b]: [Point; 2]) -> Self {
        Self::new(a.into(), b.into())
    }
}

impl Segment {
    #[inline]
    pub(crate) fn new(a: Vec2, b: Vec2) -> Self {
        Self { a, b }
    }

    /// The point `share` of the way from `a` to `b`.
    #[inline]
    pub(crate) fn at(self, share: f32) -> Vec2 {
        self.a + (self.b - self.a) * share
    }

    #[inline]
    pub(crate) fn nearest(self, point: Vec2) -> Vec2 {
        let span = self.b - self.a;
        let along = (point - self.a).dot(span);
        if along <= 0.0 { self.a } else { self.at((along / span.length_squared()).min(1.0)) }
    }

    #[inline]
    pub(crate) fn length(self) -> f32 {
        (self.b - self.a).length()
    }

    #[inline]
    pub(crate) fn distance(self, point: Vec2) -> f32 {
        (self.nearest(point) - point).length()
    }

    /// The shares of the way from and to which `other` runs alongside, at most `tolerance` away.
    pub(crate) fn alongside(self, other: Self, tolerance: f32) -> Option<[f32; 2]> {
        let span = self.b - self.a;
        let [first, second] = [other.a, other.b].map(|end| (end - self.a).dot(span) / span.length_squared());
        let shares = [first.min(second).max(0.0), first.max(second).min(1.0)];
        let is_parallel = span.cross(other.b - other.a).abs() < PARALLEL * self.length() * other.length();
        let is_near = |&share: &f32| other.distance(self.at(share)) <= tolerance + 1e-6 * self.at(share).length();
        (is_parallel && (shares[1] - shares[0]) * self.length() > 1e-4 && shares.iter().all(is_near)).then_some(shares)
    }

    /// What lies before, between and after `stretches` of it, which are in order. Some of that may have no length.
    pub(crate) fn without(self, stretches: &[Self]) -> impl Iterator<Item = Self> + use<> {
        let starts: Vec<Vec2> = [self.a].into_iter().chain(stretches.iter().map(|stretch| stretch.b)).collect();
        let ends: Vec<Vec2> = stretches.iter().map(|stretch| stretch.a).chain([self.b]).collect();
        starts.into_iter().zip(ends).map(|(a, b)| Self::new(a, b))
    }

    /// The share of the way at which `other` is crossed or touched. Segments on one line do not cross.
    ///
    /// A path through the common end of two segments crosses at least one, since both judge that end alike.
    #[inline]
    pub(crate) fn crossing(self, other: Self) -> Option<f32> {
        let sides = |line: Self, ends: Self| [ends.a, ends.b].map(|end| (line.b - line.a).cross(end - line.a));
        let straddles = |[first, second]: [f32; 2]| first.min(second) <= 0.0 && first.max(second) >= 0.0;
        if !straddles(sides(self, other)) {
            return None;
        }
        let [start, end] = sides(other, self);
        (straddles([start, end]) && start != end).then(|| start / (start - end))
    }
}
