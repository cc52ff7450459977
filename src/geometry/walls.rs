//! What agents cannot walk through: one-sided edges in closed loops.

use super::overlap::inner_sides;
use super::polygon::signed_area;
use super::{Geometry, Point, Polygon, Segment, SegmentTree, Vec2, sides};

/// Neighbouring points nearer than this, in metres, are one point.
const SHORTEST_EDGE: f32 = 1e-5;

/// One face of a wall, with the solid on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub a: Vec2,
    pub b: Vec2,
    /// The unit vector from `a` to `b`.
    pub direction: Vec2,
    pub length: f32,
    /// The edge that ends at `a`.
    pub previous: usize,
    /// The edge that starts at `b`.
    pub next: usize,
    /// Whether the solid's corner at `a` is convex or straight.
    pub convex: bool,
}

/// The walls of a scene. The default has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walls {
    edges: Vec<Edge>,
    /// The edges again, those that are parallel together.
    sheaves: Vec<Vec<Edge>>,
    tree: SegmentTree,
    /// The rings around the floor, clockwise, and around its holes, counter-clockwise.
    floor: SegmentTree,
    /// Whether all is solid outside the floor.
    enclosed: bool,
    /// The rings of the obstacles, wound like their edges.
    obstacles: SegmentTree,
    /// Whether areas of the plan overlap, and were joined.
    pub joins_rooms: bool,
}

fn sheaves(edges: &[Edge]) -> Vec<Vec<Edge>> {
    // Adding zero makes a negative zero positive.
    let axis = |&Edge { direction, .. }: &Edge| {
        let Vec2 { x, y } = if (direction.x, direction.y) < (0.0, 0.0) { -direction } else { direction };
        (x + 0.0, y + 0.0)
    };
    let mut sorted = edges.to_vec();
    sorted.sort_by(|a, b| axis(a).0.total_cmp(&axis(b).0).then(axis(a).1.total_cmp(&axis(b).1)));
    sorted.chunk_by(|a, b| axis(a) == axis(b)).map(<[Edge]>::to_vec).collect()
}

impl Walls {
    /// Rings may wind either way. Areas that reach into each other form one floor.
    pub(crate) fn new(plan: &Geometry, obstacles: &[Polygon]) -> Self {
        let mut walls = Self { enclosed: !plan.areas.is_empty(), ..Self::default() };
        for area in &plan.areas {
            if plan.areas.len() == 1 {
                walls.add_loop(&wound(&area.outer, false));
            } else {
                // Another area may lie just behind this ring.
                walls.add_thin(&narrow(area.outer.iter().chain(area.outer.first())));
            }
            area.holes.iter().for_each(|hole| walls.add_loop(&wound(hole, true)));
        }
        if plan.areas.len() > 1 {
            let between_rooms = inner_sides(&plan.areas);
            walls = walls.opened(&between_rooms);
            walls.joins_rooms = !between_rooms.is_empty();
        }
        plan.lines.iter().for_each(|line| walls.add_thin(&narrow(line)));

        let mut solids = Vec::new();
        for obstacle in obstacles {
            for (index, ring) in obstacle.rings().enumerate() {
                let ring = wound(ring, index == 0);
                solids.extend(segments(&ring));
                walls.add_loop(&ring);
            }
        }
        walls.floor = SegmentTree::new(floor_rings(&plan.areas));
        walls.obstacles = SegmentTree::new(solids);
        walls.indexed()
    }

    /// These walls and the thin ones of `chains`, with `ground` added to the floor.
    pub(super) fn extended(&self, ground: &[Polygon], chains: &[Vec<Vec2>]) -> Self {
        let mut walls =
            Self { floor: SegmentTree::new(self.floor.segments().chain(floor_rings(ground))), ..self.clone() };
        chains.iter().for_each(|chain| walls.add_thin(chain));
        walls.indexed()
    }

    /// The same floor and solids, for other edges to be added.
    pub(super) fn without_edges(&self) -> Self {
        let Self { floor, enclosed, obstacles, joins_rooms, .. } = self;
        Self {
            floor: floor.clone(),
            enclosed: *enclosed,
            obstacles: obstacles.clone(),
            joins_rooms: *joins_rooms,
            ..Self::default()
        }
    }

    /// Makes the edges ready for queries, once all are added.
    pub(super) fn indexed(mut self) -> Self {
        self.sheaves = sheaves(&self.edges);
        self.tree = SegmentTree::new(self.edges.iter().map(|edge| Segment::new(edge.a, edge.b)));
        self
    }

    pub(super) fn add_thin(&mut self, chain: &[Vec2]) {
        let there = distinct(chain.to_vec());
        let back = there.iter().rev().skip(1).take(there.len().saturating_sub(2));
        self.add_loop(&there.iter().chain(back).copied().collect::<Vec<_>>());
    }

    pub(super) fn add_loop(&mut self, ring: &[Vec2]) {
        let (first, count) = (self.edges.len(), ring.len());
        if count < 2 {
            return;
        }
        for (index, (a, b)) in sides(ring).enumerate() {
            let before = (index + count - 1) % count;
            self.edges.push(Edge {
                a,
                b,
                direction: (b - a).unit_or_zero(),
                length: (b - a).length(),
                previous: first + before,
                next: first + (index + 1) % count,
                convex: (a - ring[before]).cross(b - a) >= 0.0,
            });
        }
    }

    pub(crate) fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The edges, in sets whose directions are the same or exactly opposite.
    pub(crate) fn sheaves(&self) -> &[Vec<Edge>] {
        &self.sheaves
    }

    /// Finds [`Self::edges`] by place.
    pub(crate) fn tree(&self) -> &SegmentTree {
        &self.tree
    }

    /// Whether `point` is on the floor and in no obstacle.
    pub(crate) fn is_free(&self, point: Vec2) -> bool {
        i32::from(self.enclosed) + self.floor.winding(point) <= 0 && self.obstacles.winding(point) <= 0
    }

    /// The distance to the nearest edge, from either side; infinite if there is none.
    pub(crate) fn distance(&self, point: Vec2) -> f32 {
        self.tree.distance(point)
    }

    /// Whether the straight way between two points crosses or touches an edge.
    pub(crate) fn blocks(&self, from: Vec2, to: Vec2) -> bool {
        self.tree.blocks(Segment::new(from, to))
    }

    /// The nearest free point that is `clearance` from every edge. A free point is never moved through a wall.
    pub(crate) fn nearest_free(&self, point: Vec2, clearance: f32) -> Option<Vec2> {
        let is_free = self.is_free(point) && self.distance(point) > 0.0;
        self.nearest_free_where(point, clearance, |place| !is_free || !self.blocks(point, place))
    }

    /// The nearest free point that is `clearance` from every edge and that `accept` takes.
    ///
    /// It lies on the outline of the widened walls: straight out from an edge or corner, or where two parts of that
    /// outline meet. The search looks at the edges nearest to the point, and gives `None` if they leave no room.
    pub(crate) fn nearest_free_where(
        &self,
        point: Vec2,
        clearance: f32,
        accept: impl Fn(Vec2) -> bool,
    ) -> Option<Vec2> {
        const MAX_EDGES: usize = 48;
        let fits = |&place: &Vec2| self.distance(place) >= clearance && self.is_free(place) && accept(place);
        if fits(&point) {
            return Some(point);
        }
        let gap = clearance + 1e-4 + 1e-6 * (point.x.abs() + point.y.abs());
        let away = |place: Vec2| (place - point).length_squared();
        let mut near: Vec<(f32, &Edge)> =
            self.edges.iter().map(|edge| (away(Segment::new(edge.a, edge.b).nearest(point)), edge)).collect();
        near.sort_by(|first, second| first.0.total_cmp(&second.0));
        near.truncate(MAX_EDGES);

        let widened =
            |edge: &Edge| Segment::new(edge.a - edge.direction.perp() * gap, edge.b - edge.direction.perp() * gap);
        let mut places = Vec::new();
        for &(_, edge) in &near {
            let face = widened(edge);
            places.extend([face.nearest(point), edge.a + (point - edge.a).unit_or_zero() * gap]);
            for &(_, other) in &near {
                places.extend(face.crossing(widened(other)).map(|share| face.at(share)));
                // Where the circle round the other's corner meets this face, and the circle round this corner.
                let foot = face.a + edge.direction * (other.a - face.a).dot(edge.direction);
                let between = (other.a - edge.a).perp().unit_or_zero();
                for (middle, along) in [(foot, edge.direction), ((edge.a + other.a) * 0.5, between)] {
                    let half_chord = (gap * gap - (middle - other.a).length_squared()).sqrt();
                    if half_chord > 0.0 {
                        places.extend([middle + along * half_chord, middle - along * half_chord]);
                    }
                }
            }
        }
        places.sort_by(|&first, &second| away(first).total_cmp(&away(second)));
        places.into_iter().find(fits)
    }
}

/// The sides of walkable areas: clockwise round the floor, and counter-clockwise round its holes.
fn floor_rings(areas: &[Polygon]) -> Vec<Segment> {
    let rings = areas.iter().flat_map(|area| area.rings().enumerate()).map(|(index, ring)| wound(ring, index > 0));
    rings.flat_map(|ring| Vec::from_iter(segments(&ring))).collect()
}

fn segments(ring: &[Vec2]) -> impl Iterator<Item = Segment> {
    sides(ring).map(|(a, b)| Segment::new(a, b))
}

fn narrow<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<Vec2> {
    points.into_iter().map(|&point| point.into()).collect()
}

fn distinct(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.dedup_by(|point, before| (*point - *before).length() < SHORTEST_EDGE);
    points
}

fn wound(ring: &[Point], counter_clockwise: bool) -> Vec<Vec2> {
    let mut points = distinct(narrow(ring));
    while points.len() > 1 && (points[0] - points[points.len() - 1]).length() < SHORTEST_EDGE {
        points.pop();
    }
    if (signed_area(ring) > 0.0) != counter_clockwise {
        points.reverse();
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    const ROOM: &str = "POLYGON ((0 0, 8 0, 8 6, 0 6), (2 2, 2 4, 4 4, 4 2))";

    fn closed(wkt: &str) -> Walls {
        Walls::new(&Geometry::from_wkt(wkt).unwrap(), &[])
    }

    #[test]
    fn the_solid_is_on_the_left_in_any_winding() {
        for wkt in [ROOM, "POLYGON ((0 6, 8 6, 8 0, 0 0), (4 2, 4 4, 2 4, 2 2))"] {
            let walls = closed(wkt);
            assert_eq!(walls.edges().len(), 8);
            for (index, edge) in walls.edges().iter().enumerate() {
                let (middle, left) = ((edge.a + edge.b) * 0.5, edge.direction.perp() * 0.1);
                assert!(!walls.is_free(middle + left) && walls.is_free(middle - left));
                assert_eq!((walls.edges()[edge.next].a, walls.edges()[edge.previous].b), (edge.b, edge.a));
                assert_eq!(edge.convex, index >= 4);
            }
        }
    }

    #[test]
    fn a_point_moves_to_the_nearest_place_with_room() {
        let walls = closed(&format!("{ROOM} LINESTRING (6 0, 6 4)"));
        for (point, expected) in [
            ([1.0, 1.0], [1.0, 1.0]),
            ([2.2, 3.0], [1.5, 3.0]),
            ([-3.0, -2.0], [0.5, 0.5]),
            ([6.01, 0.1], [6.5, 0.5]),
            ([4.03, 4.04], [4.3, 4.4]),
        ] {
            let found = walls.nearest_free(point.into(), 0.5).unwrap();
            assert!((found - expected.into()).length() < 1e-3, "{point:?} went to {found:?}");
        }
        assert_eq!(walls.nearest_free(Vec2::new(1.0, 1.0), 5.0), None);
    }

    #[test]
    fn queries_on_many_edges_agree_with_a_full_scan() {
        let mut rng = Rng::new(1);
        let mut point = |range: f64| [rng.between(-range, range), rng.between(-range, range)];
        let mut triangle = || {
            let [x, y] = point(50.0);
            Polygon { outer: (0..3).map(|_| point(3.0)).map(|[dx, dy]| [x + dx, y + dy]).collect(), holes: Vec::new() }
        };
        let obstacles: Vec<Polygon> = (0..700).map(|_| triangle()).collect();
        let walls = Walls::new(&Geometry::default(), &obstacles);
        for _ in 0..500 {
            let from = Vec2::from(point(55.0));
            let path = Segment::new(from, from + point(6.0).into());
            let all = || walls.edges().iter().map(|edge| Segment::new(edge.a, edge.b));
            let nearest = all().map(|edge| (edge.nearest(from) - from).length()).fold(f32::INFINITY, f32::min);
            assert!((walls.distance(from) - nearest).abs() < 1e-5);
            assert_eq!(walls.blocks(path.a, path.b), all().any(|edge| path.crossing(edge).is_some()));
            assert_eq!(walls.is_free(from), !obstacles.iter().any(|obstacle| obstacle.contains(from.into())));
        }
    }
}
