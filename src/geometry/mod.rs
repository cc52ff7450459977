//! Points, shapes and walls.

mod cut;
mod floor;
mod origin;
mod overlap;
mod overlay;
pub(crate) mod point;
mod polygon;
mod segment;
mod tree;
mod vector;
mod walls;
mod wkt;

pub(crate) use floor::{Floor, MAX_LEAN, Opening, Walk};
pub(crate) use origin::Origin;
pub(crate) use overlay::{WALL_M, bar, combine, merged, thickened, walkable};
pub(crate) use point::Point;
pub(crate) use polygon::{Polygon, check_coordinates, encloses, sides, signed_area, squared_distance_to, turn};
pub(crate) use segment::Segment;
pub(crate) use tree::SegmentTree;
pub(crate) use vector::{Vec2, Vec3};
pub(crate) use walls::{Edge, Walls};

/// The largest coordinate in a user's file, in metres.
pub(crate) const MAX_COORDINATE: f64 = 1e8;
/// How far a scene may reach from its [`Origin`], in metres. Simulations run in `f32`, which resolves 8 mm there.
pub(crate) const MAX_REACH: f64 = 100_000.0;

/// A floor plan, as WKT gives it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Geometry {
    /// Walkable areas, whose holes are obstacles.
    pub areas: Vec<Polygon>,
    /// Thin walls, each a chain of points.
    pub lines: Vec<Vec<Point>>,
    /// The stretches of the areas' outlines through which people come and go, if the user has stated them.
    pub openings: Option<Vec<[Point; 2]>>,
}

impl Geometry {
    /// The lowest and the highest corner of the box around everything, unless the plan is empty.
    pub(crate) fn bounds(&self) -> Option<[Point; 2]> {
        bounds_of(self.areas.iter().flat_map(Polygon::rings).chain(&self.lines).flatten().copied())
    }
}

/// The lowest and the highest corner of the box around some points.
pub(crate) fn bounds_of(points: impl IntoIterator<Item = Point>) -> Option<[Point; 2]> {
    points.into_iter().fold(None, |bounds, [x, y]| {
        let [low, high] = bounds.unwrap_or([[x, y]; 2]);
        Some([[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]])
    })
}
