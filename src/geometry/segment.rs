//! Straight pieces of line.

use super::Vec2;

/// The straight piece from `a` to `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Segment {
    pub a: Vec2,
    pub b: Vec2,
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
