//! The ground just outside an opening: a dead end that holds what the recording shows there.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;

use crate::geometry::polygon::turn;
use crate::geometry::{Point, Polygon, Segment, Vec2};

/// A porch reaches this many metres beyond its opening, and beyond everybody who was seen in it.
const DEPTH: f32 = 0.3;

/// The convex ground in front of the `pieces` of an opening, whose left is outside, and around the points `seen`.
pub(super) fn ground(pieces: &[Segment], seen: impl Iterator<Item = Vec2>) -> Polygon {
    let in_front = pieces.iter().flat_map(|&Segment { a, b }| {
        let out = (b - a).unit_or_zero().perp() * DEPTH;
        [a, b, a + out, b + out]
    });
    let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|corner: Point| Vec2::from(corner) * DEPTH);
    let seen = convex_hull(seen.map(Point::from).collect());
    let around = seen.into_iter().flat_map(|point| square.map(|corner| Vec2::from(point) + corner));
    Polygon { outer: convex_hull(in_front.chain(around).map(Point::from).collect()), holes: Vec::new() }
}

/// What `others` leave of `ground`.
pub(super) fn without<'a>(ground: Polygon, others: impl Iterator<Item = &'a Polygon>) -> Vec<Polygon> {
    let [low, high] = ground.bounds();
    let is_near = |other: &&Polygon| {
        let [from, to] = other.bounds();
        (0..2).all(|axis| from[axis] <= high[axis] && low[axis] <= to[axis])
    };
    let rings = |polygon: &Polygon| -> Vec<Vec<Point>> { polygon.rings().cloned().collect() };
    let left = others.filter(is_near).fold(vec![rings(&ground)], |left, other| {
        left.overlay(&rings(other), OverlayRule::Difference, FillRule::EvenOdd)
    });
    left.into_iter().map(|mut rings| Polygon { outer: rings.remove(0), holes: rings }).collect()
}

/// By Andrew's monotone chain.
fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    if points.len() < 3 {
        return points;
    }
    let half = |points: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if turn(a, b, point) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}
