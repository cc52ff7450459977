//! Cutting polygons along straight lines.

use crate::geometry::point::{dot, way};
use crate::geometry::{Point, encloses, signed_area, squared_distance_to};

/// All that lies strictly left of a directed line.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    through: Point,
    along: Point,
}

impl HalfPlane {
    pub(super) fn left_of(a: Point, b: Point) -> Self {
        Self { through: a, along: way(a, b) }
    }

    /// What is nearer to (0, 0) than to `other`.
    pub(super) fn away_from([x, y]: Point) -> Self {
        Self { through: [x / 2.0, y / 2.0], along: [-y, x] }
    }

    /// Positive inside.
    #[inline]
    fn depth(self, point: Point) -> f64 {
        self.along[0] * (point[1] - self.through[1]) - self.along[1] * (point[0] - self.through[0])
    }

    #[inline]
    fn holds(self, points: &[Point]) -> bool {
        points.iter().all(|&point| self.depth(point) > 0.0)
    }

    /// Where the line meets the side from `a` to `b`, of which one end is inside.
    #[inline]
    fn meet(self, a: Point, b: Point) -> Point {
        let share = self.depth(a) / (self.depth(a) - self.depth(b));
        [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])]
    }

    /// Cuts a ring, by Sutherland and Hodgman. Its area comes out right, but separate pieces stay joined along the line.
    pub(super) fn cut(self, ring: &mut Vec<Point>, spare: &mut Vec<Point>) {
        if self.holds(ring) {
            return;
        }
        spare.clear();
        let mut before = ring[ring.len() - 1];
        let mut was_inside = self.depth(before) > 0.0;
        for &point in ring.iter() {
            let is_inside = self.depth(point) > 0.0;
            if is_inside != was_inside {
                spare.push(self.meet(before, point));
            }
            if is_inside {
                spare.push(point);
            }
            (before, was_inside) = (point, is_inside);
        }
        std::mem::swap(ring, spare);
    }
}

/// Whether two boxes, each as its lowest and highest corner, meet.
#[inline]
pub(super) fn overlap([low, high]: [Point; 2], [from, to]: [Point; 2]) -> bool {
    low[0] <= to[0] && from[0] <= high[0] && low[1] <= to[1] && from[1] <= high[1]
}

pub(super) fn widened([low, high]: [Point; 2], margin: f64) -> [Point; 2] {
    [low.map(|value| value - margin), high.map(|value| value + margin)]
}

/// The corners of a box, counter-clockwise.
pub(super) fn corners([[left, bottom], [right, top]]: [Point; 2]) -> [Point; 4] {
    [[left, bottom], [right, bottom], [right, top], [left, top]]
}

/// A region as the rings around it, each with the region on its left: so holes run clockwise.
#[derive(Clone, Debug, Default)]
pub(super) struct Rings {
    pub points: Vec<Point>,
    /// Where each ring ends among the points.
    ends: Vec<usize>,
}

/// The buffers of [`Rings::cut`].
#[derive(Default)]
pub(super) struct Workspace {
    kept: Rings,
    /// The stretches of cut rings that lie inside, each from the line to the line.
    chains: Rings,
    /// The chains in the order of their first, and of their last points along the line.
    order: [Vec<(f64, usize)>; 2],
    next: Vec<Option<usize>>,
}

impl Rings {
    pub(super) fn clear(&mut self) {
        self.points.clear();
        self.ends.clear();
    }

    pub(super) fn push(&mut self, ring: &[Point]) {
        self.points.extend_from_slice(ring);
        self.close();
    }

    fn close(&mut self) {
        self.ends.push(self.points.len());
    }

    fn get(&self, index: usize) -> &[Point] {
        &self.points[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[Point]> + Clone {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    pub(super) fn area(&self) -> f64 {
        self.iter().map(signed_area).sum()
    }

    /// Keeps what is in `half`, with a ring of its own for each piece.
    pub(super) fn cut(&mut self, half: HalfPlane, Workspace { kept, chains, order, next }: &mut Workspace) {
        if half.holds(&self.points) {
            return;
        }
        kept.clear();
        chains.clear();
        for ring in self.iter() {
            let Some(outside) = ring.iter().position(|&point| half.depth(point) <= 0.0) else {
                kept.push(ring);
                continue;
            };
            let (mut before, mut was_inside) = (ring[outside], false);
            for &point in ring[outside + 1..].iter().chain(&ring[..=outside]) {
                let is_inside = half.depth(point) > 0.0;
                if is_inside != was_inside {
                    chains.points.push(half.meet(before, point));
                }
                if is_inside {
                    chains.points.push(point);
                } else if was_inside {
                    chains.close();
                }
                (before, was_inside) = (point, is_inside);
            }
        }
        // Along the line, the end of one chain and the start of the next take turns.
        for (order, is_end) in order.iter_mut().zip([false, true]) {
            let along = |chain: &[Point]| dot(half.along, chain[if is_end { chain.len() - 1 } else { 0 }]);
            order.clear();
            order.extend(chains.iter().map(along).zip(0..));
            order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        next.clear();
        next.resize(chains.ends.len(), None);
        order[0].iter().zip(&order[1]).for_each(|(start, end)| next[end.1] = Some(start.1));
        for first in 0..next.len() {
            let (mut chain, is_new) = (first, next[first].is_some());
            while let Some(following) = next[chain].take() {
                kept.points.extend_from_slice(chains.get(chain));
                chain = following;
            }
            if is_new {
                kept.close();
            }
        }
        std::mem::swap(self, kept);
    }

    /// Keeps the piece that holds `point`, or else the one nearest to it.
    pub(super) fn keep_piece_at(&mut self, point: Point, Workspace { kept, .. }: &mut Workspace) {
        let outers = self.iter().filter(|ring| signed_area(ring) > 0.0);
        if self.ends.len() < 2 || outers.clone().count() < 2 {
            return;
        }
        let rank = |ring: &[Point]| match encloses(ring, point) {
            true => (0.0, signed_area(ring)),
            false => (squared_distance_to(ring, point), 0.0),
        };
        let ranked = outers.map(|ring| (rank(ring), ring));
        let Some((_, outer)) = ranked.min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))) else {
            return;
        };
        let is_within = |ring: &&[Point]| {
            let on_it = [0, 1].map(|axis| ring[0][axis].midpoint(ring[1][axis]));
            (-signed_area(outer)..0.0).contains(&signed_area(ring)) && encloses(outer, on_it)
        };
        kept.clear();
        kept.push(outer);
        self.iter().filter(is_within).for_each(|hole| kept.push(hole));
        std::mem::swap(self, kept);
    }
}
