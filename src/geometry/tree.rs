//! A tree of boxes over fixed segments, so that a query reads only those nearby.

use super::{Segment, Vec2};

const LEAF_SIZE: usize = 4;

#[derive(Clone, Debug)]
struct Node {
    low: Vec2,
    high: Vec2,
    /// A leaf's segments. An inner node has none, and its children follow it.
    items: std::ops::Range<usize>,
    /// The first node after this one's descendants.
    skip: usize,
}

/// Segments, each known by its place in the order given.
#[derive(Clone, Debug, Default)]
pub(crate) struct SegmentTree {
    nodes: Vec<Node>,
    items: Vec<(usize, Segment)>,
}

impl SegmentTree {
    pub(crate) fn new(segments: impl IntoIterator<Item = Segment>) -> Self {
        let mut tree = Self { nodes: Vec::new(), items: segments.into_iter().enumerate().collect() };
        if !tree.items.is_empty() {
            tree.split(0, tree.items.len());
        }
        tree
    }

    fn split(&mut self, start: usize, end: usize) {
        let items = &mut self.items[start..end];
        let (low, high) = span(items.iter().flat_map(|(_, segment)| [segment.a, segment.b]));
        let node = self.nodes.len();
        self.nodes.push(Node { low, high, items: start..end, skip: node + 1 });
        if items.len() > LEAF_SIZE {
            let (low, high) = span(items.iter().map(|(_, segment)| segment.at(0.5)));
            let axis = if high.x - low.x > high.y - low.y { Vec2::new(1.0, 0.0) } else { Vec2::new(0.0, 1.0) };
            items.sort_by(|first, second| first.1.at(0.5).dot(axis).total_cmp(&second.1.at(0.5).dot(axis)));
            self.split(start, start.midpoint(end));
            self.split(start.midpoint(end), end);
            self.nodes[node].items = 0..0;
            self.nodes[node].skip = self.nodes.len();
        }
    }

    /// Offers `visit` the segments in the boxes that `enter` accepts, until it returns true. Says whether it did.
    #[inline]
    fn search(&self, enter: impl Fn(&Node) -> bool, mut visit: impl FnMut(usize, Segment) -> bool) -> bool {
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            if !enter(node) {
                at = node.skip;
            } else if self.items[node.items.clone()].iter().any(|&(index, segment)| visit(index, segment)) {
                return true;
            } else {
                at += 1;
            }
        }
        false
    }

    /// Visits every segment that reaches into a box, and some near it.
    #[inline]
    pub(crate) fn for_each_in_box(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(usize, Segment)) {
        self.search(
            |node| node.overlaps(low, high),
            |index, segment| {
                visit(index, segment);
                false
            },
        );
    }

    /// Visits every segment within `margin` of `path`, and some further off.
    #[inline]
    pub(crate) fn for_each_along(&self, path: Segment, margin: f32, mut visit: impl FnMut(usize, Segment)) {
        self.search(near(path, margin), |index, segment| {
            visit(index, segment);
            false
        });
    }

    /// Whether `test` holds for a segment that `path` meets, or for one near it.
    #[inline]
    pub(crate) fn any_along(&self, path: Segment, mut test: impl FnMut(usize) -> bool) -> bool {
        self.search(near(path, 0.0), |index, _| test(index))
    }

    /// Whether `path` crosses or touches a segment.
    pub(crate) fn blocks(&self, path: Segment) -> bool {
        self.search(near(path, 0.0), |_, segment| path.crossing(segment).is_some())
    }

    /// The first segment that `path` crosses or touches, and the share of the way at which it does.
    pub(crate) fn first_crossing(&self, path: Segment) -> Option<(usize, f32)> {
        let mut first: Option<(usize, f32)> = None;
        self.for_each_along(path, 0.0, |index, segment| {
            let share = path.crossing(segment).filter(|&share| first.is_none_or(|first| share < first.1));
            first = share.map(|share| (index, share)).or(first);
        });
        first
    }

    /// The pieces into which the segments cut `line`, in order.
    pub(crate) fn divide(&self, line: Segment) -> Vec<Segment> {
        let mut cuts = vec![0.0, 1.0];
        self.for_each_along(line, 0.0, |_, segment| cuts.extend(line.crossing(segment)));
        cuts.sort_by(f32::total_cmp);
        cuts.windows(2).map(|cuts| Segment::new(line.at(cuts[0]), line.at(cuts[1]))).collect()
    }

    /// How often the segments, which must form rings, wind counter-clockwise round `point`.
    pub(super) fn winding(&self, point: Vec2) -> i32 {
        let mut turns = 0;
        self.for_each_in_box(point, Vec2::new(f32::INFINITY, point.y), |_, Segment { a, b }| {
            let side = (b - a).cross(point - a);
            turns += i32::from(a.y <= point.y && point.y < b.y && side > 0.0);
            turns -= i32::from(b.y <= point.y && point.y < a.y && side < 0.0);
        });
        turns
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = Segment> {
        self.items.iter().map(|&(_, segment)| segment)
    }

    /// The distance to the nearest segment; infinite if there is none.
    pub(crate) fn distance(&self, point: Vec2) -> f32 {
        let mut squared = f32::INFINITY;
        if !self.nodes.is_empty() {
            self.descend(0, point, &mut squared);
        }
        squared.sqrt()
    }

    fn descend(&self, at: usize, point: Vec2, best: &mut f32) {
        let node = &self.nodes[at];
        for (_, segment) in &self.items[node.items.clone()] {
            *best = best.min((segment.nearest(point) - point).length_squared());
        }
        if node.items.is_empty() {
            let [left, right] = [at + 1, self.nodes[at + 1].skip].map(|at| (self.nodes[at].gap_squared(point), at));
            for (gap, child) in if left.0 <= right.0 { [left, right] } else { [right, left] } {
                if gap < *best {
                    self.descend(child, point, best);
                }
            }
        }
    }
}

impl Node {
    #[inline]
    fn overlaps(&self, low: Vec2, high: Vec2) -> bool {
        (self.low.x <= high.x) & (low.x <= self.high.x) & (self.low.y <= high.y) & (low.y <= self.high.y)
    }

    fn gap_squared(&self, point: Vec2) -> f32 {
        let (below, above) = (self.low - point, point - self.high);
        Vec2::new(below.x.max(above.x).max(0.0), below.y.max(above.y).max(0.0)).length_squared()
    }
}

/// Accepts the boxes that overlap the path's box and lie across its line, both widened by `margin`.
#[inline]
fn near(path: Segment, margin: f32) -> impl Fn(&Node) -> bool {
    let (low, high) = span([path.a, path.b]);
    let rounding = 1e-6 * (low.x.abs() + low.y.abs() + high.x.abs() + high.y.abs());
    let pad = Vec2::new(margin + rounding, margin + rounding);
    let direction = path.b - path.a;
    let across = Vec2::new(direction.y.abs(), direction.x.abs());
    move |node| {
        let (centre, half) = ((node.low + node.high) * 0.5, (node.high - node.low) * 0.501 + pad);
        node.overlaps(low - pad, high + pad) && direction.cross(centre - path.a).abs() <= half.dot(across)
    }
}

#[inline]
fn span(points: impl IntoIterator<Item = Vec2>) -> (Vec2, Vec2) {
    let far = Vec2::new(f32::INFINITY, f32::INFINITY);
    points.into_iter().fold((far, -far), |(low, high), point| {
        (Vec2::new(low.x.min(point.x), low.y.min(point.y)), Vec2::new(high.x.max(point.x), high.y.max(point.y)))
    })
}
