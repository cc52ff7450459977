//! Points, shapes and walls.

/// A point of a floor plan, in metres.
pub(crate) type Point = [f64; 2];

/// A polygon. Its rings do not repeat their first point, and may wind either way.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Polygon {
    pub outer: Vec<Point>,
    pub holes: Vec<Vec<Point>>,
}

/// A floor plan, as WKT gives it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Geometry {
    /// Walkable areas, whose holes are obstacles.
    pub areas: Vec<Polygon>,
    /// Thin walls, each a chain of points.
    pub lines: Vec<Vec<Point>>,
}
