//! A measurement area, and how much of a cell lies in it.

use super::rings::{HalfPlane, Rings, corners};
use crate::error::{Error, Result};
use crate::geometry::point::way;
use crate::geometry::{
    Point, Polygon, bounds_of, check_coordinates, merged, sides, signed_area, squared_distance_to, turn,
};

/// A smaller area, in square metres, is taken for a slip.
const SMALLEST: f64 = 1e-6;

#[derive(Clone, Debug)]
pub(crate) struct Area {
    pub(super) polygons: Vec<Polygon>,
    /// Convex and counter-clockwise. Each counts with its sign, so that together they are the area.
    pieces: Vec<(f64, Vec<Point>)>,
    pub(super) bounds: [Point; 2],
    /// Square metres.
    pub size: f64,
}

impl Area {
    /// The polygons may overlap.
    pub(crate) fn new(polygons: Vec<Polygon>) -> Result<Self> {
        let polygons = if polygons.len() > 1 { merged(&polygons) } else { polygons };
        let mut pieces = Vec::new();
        for polygon in &polygons {
            for (sign, ring) in polygon.holes.iter().map(|hole| (-1.0, hole)).chain([(1.0, &polygon.outer)]) {
                let (_, ring) = counter_clockwise(ring.clone());
                if sides(&ring).all(|(a, b)| ring.iter().all(|&corner| turn(a, b, corner) >= 0.0)) {
                    pieces.push((sign, ring));
                } else {
                    let fan = ring[1..].windows(2).map(|side| counter_clockwise(vec![ring[0], side[0], side[1]]));
                    pieces.extend(fan.map(|(winding, triangle)| (sign * winding, triangle)));
                }
            }
        }
        pieces.iter_mut().for_each(|(_, ring)| ring.dedup());
        pieces.retain(|(_, ring)| signed_area(ring) > 0.0);
        let size: f64 = pieces.iter().map(|(sign, ring)| sign * signed_area(ring)).sum();
        match bounds_of(polygons.iter().flat_map(Polygon::bounds)) {
            Some(bounds) if size >= SMALLEST => Ok(Self { polygons, pieces, bounds, size }),
            _ => Err(Error::input("the area has no inside").remedy("give a shape that is both wide and long")),
        }
    }

    /// The box with these opposite corners.
    pub(crate) fn between(opposite: [Point; 2]) -> Result<Self> {
        check_coordinates(&opposite)?;
        let outer = corners(bounds_of(opposite).unwrap_or_default()).into();
        Self::new(vec![Polygon { outer, holes: Vec::new() }])
    }

    pub(super) fn centre(&self) -> Point {
        [0, 1].map(|axis| self.bounds[0][axis].midpoint(self.bounds[1][axis]))
    }

    /// Whether `point` is inside, and not on the edge.
    pub(super) fn holds(&self, point: Point) -> bool {
        let [low, high] = self.bounds;
        let is_inside = |polygon: &Polygon| {
            polygon.contains(point) && polygon.rings().all(|ring| squared_distance_to(ring, point) > 0.0)
        };
        (0..2).all(|axis| low[axis] < point[axis] && point[axis] < high[axis]) && self.polygons.iter().any(is_inside)
    }

    /// The square metres that it shares with `region`, whose points are measured from `origin`.
    pub(super) fn shared(&self, region: &Rings, origin: Point, buffers: &mut [Vec<Point>; 2]) -> f64 {
        let shared = self.pieces.iter().map(|(sign, piece)| sign * shared_with_convex(piece, region, origin, buffers));
        shared.sum::<f64>().max(0.0)
    }
}

/// [`Area::shared`] for one convex ring that runs counter-clockwise.
pub(super) fn shared_with_convex(
    convex: &[Point],
    region: &Rings,
    origin: Point,
    [ring, spare]: &mut [Vec<Point>; 2],
) -> f64 {
    let part = |whole: &[Point]| {
        ring.clear();
        ring.extend_from_slice(whole);
        sides(convex).for_each(|(a, b)| HalfPlane::left_of(way(origin, a), way(origin, b)).cut(ring, spare));
        signed_area(ring)
    };
    region.iter().map(part).sum()
}

/// The ring, and -1 if it had to be turned round.
fn counter_clockwise(mut ring: Vec<Point>) -> (f64, Vec<Point>) {
    let sign = signed_area(&ring).signum();
    if sign < 0.0 {
        ring.reverse();
    }
    (sign, ring)
}
