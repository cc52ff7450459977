//! Points in double precision, as floor plans and tracks have them.

/// A point of a floor plan, in metres.
pub(crate) type Point = [f64; 2];

/// The vector `from` one point `to` another.
#[inline]
pub(crate) fn way(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

#[inline]
pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

#[inline]
pub(crate) fn length(vector: Point) -> f64 {
    dot(vector, vector).sqrt()
}

#[inline]
pub(crate) fn distance(a: Point, b: Point) -> f64 {
    length(way(b, a))
}
