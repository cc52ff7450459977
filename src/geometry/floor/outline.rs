//! The outer ring of a walkable area, measured along its length, and the stretches of it that are open.

use crate::geometry::cut::SAME_LINE;
use crate::geometry::{Geometry, Polygon, Segment, SegmentTree, Vec2, Walls};

/// A ring has a corner where it turns by more than 30 degrees.
const CORNER_COSINE: f32 = 0.866;
/// An inner wall that ends this near to the ring, in metres, leaves no way past its end.
const SHOULDERS: f32 = 0.46;
/// People who pass less than this many metres apart use the same opening.
const SAME_OPENING: f64 = 1.0;
/// An opening reaches this many metres beyond the outermost person who uses it.
const MARGIN: f64 = 0.3;
/// A shorter piece of wall, in metres, is not left between an opening and a corner.
const SHORTEST_STUB: f64 = 0.5;

/// From and to, in metres along the ring. It may reach past the ring's length, round to its start.
pub(super) type Stretch = [f64; 2];

pub(super) struct Outline {
    /// The ring alone. The outside is on the left of its edges.
    pub ring: Walls,
    /// How far along each edge starts, and last the length of the ring.
    starts: Vec<f64>,
    /// Corners and the ends of inner walls, in order, with one at each end.
    posts: Vec<Post>,
}

#[derive(Clone, Copy)]
struct Post {
    along: f64,
    /// Whether the two sides must be separate openings, since one opening would be a way round a wall.
    divides: bool,
}

impl Outline {
    /// `inner` are the plan's thin walls and the sides of its holes.
    pub(super) fn new(area: &Polygon, inner: &[Segment]) -> Self {
        let alone = Polygon { outer: area.outer.clone(), holes: Vec::new() };
        let ring = Walls::new(&Geometry { areas: vec![alone], ..Geometry::default() }, &[]);
        let mut starts = vec![0.0];
        ring.edges().iter().for_each(|edge| starts.push(starts[starts.len() - 1] + f64::from(edge.length)));
        let mut outline = Self { ring, starts, posts: Vec::new() };
        outline.posts = outline.find_posts(inner);
        outline
    }

    fn find_posts(&self, inner: &[Segment]) -> Vec<Post> {
        let (edges, mut posts) = (self.ring.edges(), Vec::new());
        for (edge, &along) in edges.iter().zip(&self.starts) {
            let is_corner = edges[edge.previous].direction.dot(edge.direction) < CORNER_COSINE;
            posts.extend((is_corner || along == 0.0).then_some(Post { along, divides: is_corner && edge.convex }));
        }
        posts.extend(posts.first().map(|&first| Post { along: self.length(), ..first }));
        for &wall in inner {
            self.ring.tree().for_each_along(wall, SHOULDERS, |index, side| {
                let crossing = side.crossing(wall).map(|share| side.at(share));
                let feet =
                    [wall.a, wall.b].map(|end| Some(side.nearest(end)).filter(|&at| (at - end).length() < SHOULDERS));
                let near = feet.into_iter().chain([crossing]).flatten();
                posts.extend(near.map(|point| Post { along: self.along(index, point), divides: true }));
            });
        }
        posts.sort_by(|a, b| a.along.total_cmp(&b.along));
        posts
    }

    fn length(&self) -> f64 {
        self.starts[self.starts.len() - 1]
    }

    /// How far along the ring a point of its `edge`-th edge is.
    pub(super) fn along(&self, edge: usize, point: Vec2) -> f64 {
        (self.starts[edge] + f64::from((point - self.ring.edges()[edge].a).length())).min(self.starts[edge + 1])
    }

    /// How far a place on the ring is from a stretch: 0 within it.
    pub(super) fn distance(&self, along: f64, [from, to]: Stretch) -> f64 {
        let turns = [along - self.length(), along, along + self.length()];
        turns.into_iter().map(|along| (from - along).max(along - to).max(0.0)).fold(f64::INFINITY, f64::min)
    }

    /// The stretches around the places where people pass.
    pub(super) fn around(&self, mut places: Vec<f64>) -> Vec<Stretch> {
        places.sort_by(f64::total_cmp);
        let face = |place: f64| self.posts.partition_point(|post| post.along <= place).clamp(1, self.posts.len() - 1);
        let widened = |places: &[f64]| {
            let [low, high] = [1, 0].map(|back| self.posts[face(places[0]) - back].along);
            let (from, to) = (places[0] - MARGIN, places[places.len() - 1] + MARGIN);
            [if from - low < SHORTEST_STUB { low } else { from }, if high - to < SHORTEST_STUB { high } else { to }]
        };
        self.joined(places.chunk_by(|&a, &b| b - a < SAME_OPENING && face(a) == face(b)).map(widened).collect())
    }

    /// The stretches that run along `lines`.
    pub(super) fn beside(&self, lines: &SegmentTree, tolerance: f32) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        for (index, edge) in self.ring.edges().iter().enumerate() {
            for piece in lines.stretches_along(Segment::new(edge.a, edge.b), tolerance) {
                let [from, to] = [piece.a, piece.b].map(|end| self.along(index, end));
                let posts = self.posts.iter().map(|post| post.along).filter(|&along| from < along && along < to);
                let cuts: Vec<f64> = [from].into_iter().chain(posts).chain([to]).collect();
                stretches.extend(cuts.windows(2).map(|cuts| [cuts[0], cuts[1]]));
            }
        }
        self.joined(stretches)
    }

    /// Makes one of those stretches, given in order, that touch where nothing divides them.
    fn joined(&self, mut stretches: Vec<Stretch>) -> Vec<Stretch> {
        let is_at = |a: f64, b: f64| (a - b).abs() <= SAME_LINE.into();
        let is_divided = |along: f64| self.posts.iter().any(|post| post.divides && is_at(post.along, along));
        stretches.dedup_by(|next, kept| {
            let joins = (next[0] < kept[1] || is_at(next[0], kept[1])) && !is_divided(next[0]);
            kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
            joins
        });
        if let [first, .., last] = &mut stretches[..]
            && is_at(first[0], 0.0)
            && is_at(last[1], self.length())
            && !is_divided(0.0)
        {
            last[1] += first[1];
            stretches.remove(0);
        }
        stretches
    }

    /// The straight pieces of a stretch.
    pub(super) fn pieces(&self, [from, to]: Stretch) -> Vec<Segment> {
        let edges = || self.ring.edges().iter().zip(self.starts.windows(2));
        let twice_round = [0.0, self.length()].into_iter().flat_map(|turn| edges().map(move |edge| (edge, turn)));
        let pieces = twice_round.filter_map(|((edge, ends), turn)| {
            let (start, end) = (ends[0] + turn, ends[1] + turn);
            let point = |along: f64| edge.a + edge.direction * (along - start) as f32;
            (to.min(end) - from.max(start) > SAME_LINE.into()).then(|| {
                Segment::new(
                    if from <= start { edge.a } else { point(from) },
                    if to >= end { edge.b } else { point(to) },
                )
            })
        });
        pieces.collect()
    }
}
