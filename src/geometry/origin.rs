//! Moving a scene that lies far out, as in UTM, to where single precision is fine enough.

use super::{Geometry, Point, Vec3};

/// A scene that comes this near to the user's origin, in metres, stays where it is. `f32` resolves 0.1 mm there.
const NEAR: f64 = 1_000.0;
/// A new origin lies on a multiple of this, so that the moved numbers keep their decimals.
const GRID: f64 = 100.0;

/// The point, in the user's coordinates, from which the program measures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Origin(Point);

impl Origin {
    /// The origin for a scene with these points.
    pub(crate) fn near(points: impl IntoIterator<Item = Point>) -> Self {
        let Some([low, high]) = super::bounds_of(points) else { return Self::default() };
        if (0..2).all(|axis| low[axis] <= NEAR && high[axis] >= -NEAR) {
            return Self::default();
        }
        Self([0, 1].map(|axis| (low[axis].midpoint(high[axis]) / GRID).round() * GRID + 0.0))
    }

    /// Whether it is another point than the user's own origin.
    pub(crate) fn is_moved(self) -> bool {
        self != Self::default()
    }

    /// A point of the user's, as the program sees it.
    #[inline]
    pub(crate) fn to_local(self, [x, y]: Point) -> Point {
        [x - self.0[0], y - self.0[1]]
    }

    /// A point of the program's, in the user's coordinates.
    #[inline]
    pub(crate) fn to_user(self, point: impl Into<Point>) -> Point {
        let [x, y] = point.into();
        if self.is_moved() { [x + self.0[0], y + self.0[1]] } else { [x, y] }
    }

    /// The same with a height, which is never moved.
    #[inline]
    pub(crate) fn to_user_3d(self, position: Vec3) -> [f64; 3] {
        let [x, y] = self.to_user(position.xy());
        [x, y, position.z.into()]
    }

    /// The user's coordinates to the millimetre, for messages and files.
    pub(crate) fn to_user_rounded(self, point: impl Into<Point>) -> Point {
        self.to_user(point).map(|value| (value * 1e3).round() / 1e3 + 0.0)
    }

    /// `(x, y)` in the user's coordinates.
    pub(crate) fn describe(self, point: impl Into<Point>) -> String {
        let [x, y] = self.to_user_rounded(point);
        format!("({x}, {y})")
    }
}

impl Geometry {
    /// The plan with `change` applied to each of its points.
    pub(crate) fn mapped(mut self, change: impl Fn(Point) -> Point) -> Self {
        let rings = self.areas.iter_mut().flat_map(|area| std::iter::once(&mut area.outer).chain(&mut area.holes));
        let points = rings.chain(&mut self.lines).flatten().chain(self.openings.iter_mut().flatten().flatten());
        points.for_each(|point| *point = change(*point));
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_scene_that_lies_far_out_is_moved() {
        assert!(!Origin::near([[990.0, -5.0], [9_000.0, 5.0]]).is_moved());
        let utm = Origin::near([[500_010.0, 5_499_990.0], [500_030.0, 5_500_020.0]]);
        assert_eq!(utm.to_local([500_010.25, 5_499_990.0]), [10.25, -10.0]);
        assert_eq!(utm.describe([10.25, -10.0]), "(500010.25, 5499990)");
    }
}
