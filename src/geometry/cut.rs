//! Cutting gaps into walls.

use super::{Edge, Segment, SegmentTree, Vec2, Walls};

/// Lines nearer to each other than this, in metres, are the same line.
pub(super) const SAME_LINE: f32 = 1e-3;

impl Walls {
    /// Each wall that has no solid behind it, as a chain of points.
    pub(crate) fn thin_chains(&self) -> impl Iterator<Item = Vec<Vec2>> {
        self.loops().filter(|edges| is_thin(edges)).map(chain_of)
    }

    /// The same walls, less the stretches that run along `gaps`. What is left of a ring becomes thin walls, and what
    /// was solid stays so.
    pub(crate) fn opened(&self, gaps: &[Segment]) -> Self {
        let gaps = SegmentTree::new(gaps.iter().copied());
        let mut walls = self.without_edges();
        for edges in self.loops() {
            match remainder(&chain_of(edges), &gaps) {
                Some(chains) => chains.iter().for_each(|chain| walls.add_thin(chain)),
                None => walls.add_loop(&Vec::from_iter(edges.iter().map(|edge| edge.a))),
            }
        }
        walls.indexed()
    }

    fn loops(&self) -> impl Iterator<Item = &[Edge]> {
        self.edges().split_inclusive(|edge| edge.next <= self.edges()[edge.previous].next)
    }
}

/// The loop of a thin wall goes there and back.
fn is_thin(edges: &[Edge]) -> bool {
    edges.iter().zip(edges.iter().rev()).all(|(there, back)| there.a == back.b)
}

/// The points of a loop: of a thin wall from end to end, and of a ring round to the first again.
fn chain_of(edges: &[Edge]) -> Vec<Vec2> {
    let edges = &edges[..if is_thin(edges) { edges.len() / 2 } else { edges.len() }];
    edges.iter().map(|edge| edge.a).chain(edges.last().map(|edge| edge.b)).collect()
}

impl SegmentTree {
    /// The stretches of `side` that run along any of the segments, in order and apart.
    pub(crate) fn stretches_along(&self, side: Segment, tolerance: f32) -> Vec<Segment> {
        let mut shares = Vec::new();
        self.for_each_along(side, tolerance, |_, line| shares.extend(side.alongside(line, tolerance)));
        shares.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let slack = SAME_LINE / side.length();
        shares.dedup_by(|next, kept| {
            let touches = next[0] <= kept[1] + slack;
            kept[1] = if touches { kept[1].max(next[1]) } else { kept[1] };
            touches
        });
        let point = |share: f32| match share {
            _ if share <= slack => side.a,
            _ if share >= 1.0 - slack => side.b,
            _ => side.at(share),
        };
        shares.into_iter().map(|[from, to]| Segment::new(point(from), point(to))).collect()
    }
}

/// What `gaps` leave of a chain of points, unless they miss it.
pub(super) fn remainder(chain: &[Vec2], gaps: &SegmentTree) -> Option<Vec<Vec<Vec2>>> {
    let (mut chains, mut current) = (Vec::new(), vec![*chain.first()?]);
    for ends in chain.windows(2) {
        for gap in gaps.stretches_along(Segment::new(ends[0], ends[1]), SAME_LINE) {
            current.push(gap.a);
            chains.push(std::mem::replace(&mut current, vec![gap.b]));
        }
        current.push(ends[1]);
    }
    let first = chains.first_mut()?;
    if chain.first() == chain.last() {
        first.splice(..0, current);
    } else {
        chains.push(current);
    }
    chains.iter_mut().for_each(Vec::dedup);
    chains.retain(|chain| chain.len() > 1);
    Some(chains)
}

#[cfg(test)]
mod tests {
    use crate::geometry::{Geometry, Point, Segment, Walls};

    #[test]
    fn a_gap_leaves_the_rest_of_a_ring_or_a_line_standing() {
        let plan = Geometry::from_wkt("POLYGON ((0 0, 0 6, 8 6, 8 0)) LINESTRING (4 0, 4 5) LINESTRING (1 1, 2 1)");
        let gaps = [[[8.0, 2.0], [8.0, 4.0]], [[4.0, 4.0], [4.0, 7.0]]].map(|[a, b]: [Point; 2]| Segment::from([a, b]));
        let walls = Walls::new(&plan.unwrap(), &[]).opened(&gaps);
        let chains: Vec<Vec<Point>> =
            walls.thin_chains().map(|chain| chain.into_iter().map(Point::from).collect()).collect();
        let ring = vec![[8.0, 2.0], [8.0, 0.0], [0.0, 0.0], [0.0, 6.0], [8.0, 6.0], [8.0, 4.0]];
        let rounded = |chain: &Vec<Point>| chain.iter().map(|at| at.map(|value| (value * 1e4).round() / 1e4)).collect();
        let chains: Vec<Vec<Point>> = chains.iter().map(rounded).collect();
        assert_eq!(chains, [ring, vec![[4.0, 0.0], [4.0, 4.0]], vec![[1.0, 1.0], [2.0, 1.0]]]);
    }
}
