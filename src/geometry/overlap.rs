//! Rooms that are drawn over each other, and so form one floor.

use std::collections::BTreeMap;

use super::{Polygon, Segment, SegmentTree, sides};

/// Rooms that overlap by less than this, in metres, only touch, and keep the wall between them.
const LEAST_OVERLAP: f32 = 0.01;

/// The stretches of the rooms' sides that lie inside another room, where the two reach into each other. A room that
/// lies wholly within another is a room of its own.
pub(super) fn inner_sides(rooms: &[Polygon]) -> Vec<Segment> {
    let sides_of = |room: &Polygon| -> Vec<Segment> {
        room.rings().flat_map(|ring| sides(ring)).map(|(a, b)| Segment::from([a, b])).collect()
    };
    let trees: Vec<SegmentTree> = rooms.iter().map(|room| SegmentTree::new(sides_of(room))).collect();
    let boxes = SegmentTree::new(rooms.iter().map(|room| Segment::from(room.bounds())));
    let mut inside: BTreeMap<[usize; 2], Vec<Segment>> = BTreeMap::new();
    for (index, room) in rooms.iter().enumerate() {
        for side in sides_of(room) {
            boxes.for_each_along(side, 0.0, |other, _| {
                let is_inside = |piece: &Segment| {
                    let middle = piece.at(0.5);
                    trees[other].distance(middle) >= LEAST_OVERLAP && trees[other].winding(middle) % 2 != 0
                };
                if other != index {
                    for piece in trees[other].divide(side).into_iter().filter(is_inside) {
                        inside.entry([index, other]).or_default().push(piece);
                    }
                }
            });
        }
    }
    let mutual = inside.iter().filter(|&(&[room, other], _)| inside.contains_key(&[other, room]));
    mutual.flat_map(|(_, pieces)| pieces).copied().collect()
}

#[cfg(test)]
mod tests {
    use crate::geometry::{Geometry, Point, Walls};

    #[test]
    fn only_rooms_that_reach_into_each_other_are_joined() {
        let blocks = |rooms: &str, [from, to]: [Point; 2]| {
            let plan = Geometry::from_wkt(&format!("POLYGON ((0 0, 6 0, 6 4, 0 4)) {rooms}")).unwrap();
            Walls::new(&plan, &[]).blocks(from.into(), to.into())
        };
        let (middle, edge) = ([[1.0, 2.0], [9.0, 2.0]], [[1.0, 0.5], [9.0, 0.5]]);
        let (overlapping, beside) = ("POLYGON ((5 1, 12 1, 12 3, 5 3))", "POLYGON ((6 0, 12 0, 12 4, 6 4))");
        assert!(!blocks(overlapping, middle) && blocks(overlapping, edge));
        assert!(blocks(&format!("{overlapping} LINESTRING (6 0, 6 4)"), middle));
        assert!(blocks(beside, middle));
        let with_door = format!("{beside} POLYGON ((5.5 1.5, 6.5 1.5, 6.5 2.5, 5.5 2.5))");
        assert!(!blocks(&with_door, middle) && blocks(&with_door, edge));
        assert!(blocks("POLYGON ((2 1, 4 1, 4 3, 2 3))", [[1.0, 2.0], [3.0, 2.0]]));
    }
}
