//! The corners that routes bend round, and which of them see each other.

use super::sightlines::Sightlines;
use crate::error::{Error, Result};
use crate::geometry::{Edge, Segment, SegmentTree, Vec2, Walls};

/// In an open hall, every pair of corners is tried as a link.
const MAX_CORNERS: usize = 5_000;
/// Gaps wider than this many body radii never limit the clearance.
const WIDE_GAP: f32 = 12.0;
/// Walls nearer than this, in metres, touch.
pub(super) const TOUCHING: f32 = 1e-3;
/// The sine of an angle that rounding explains.
const STRAIGHT: f32 = 1e-3;

/// A convex corner of the solid.
#[derive(Clone, Debug)]
pub(super) struct Corner {
    pub at: Vec2,
    /// The unit vector that points away from the solid.
    pub outward: Vec2,
    /// A point just outside, from which sight lines do not touch the corner itself.
    pub lookout: Vec2,
    /// Half the gap to the nearest wall opposite.
    pub room: f32,
    /// The directions in which its two edges leave it.
    arms: [Vec2; 2],
    /// The corners that a shortest route may go to next, and how far they are.
    pub links: Vec<(usize, f32)>,
}

impl Corner {
    /// Whether a line in the unit `direction` grazes the corner, as a taut string would, or runs into the solid.
    pub(super) fn is_grazed(&self, direction: Vec2) -> bool {
        let [first, second] = self.arms.map(|arm| direction.cross(arm));
        first.min(second) >= -STRAIGHT || first.max(second) <= STRAIGHT
    }
}

/// A visibility graph.
#[derive(Clone, Debug, Default)]
pub(super) struct Corners {
    pub all: Vec<Corner>,
    /// The corner at the start of each edge, if there is one.
    pub of_edge: Vec<Option<usize>>,
    pub sightlines: Sightlines,
    /// Lines across the gaps that are too narrow for a body.
    barriers: SegmentTree,
}

impl Corners {
    pub(super) fn new(walls: &Walls, body_radius: f32) -> Result<Self> {
        let mut graph = Self::default();
        let mut barriers = Vec::new();
        for edge in walls.edges() {
            let corner = corner_at(walls, edge, body_radius, &mut barriers);
            graph.of_edge.push(corner.is_some().then_some(graph.all.len()));
            graph.all.extend(corner);
            if graph.all.len() > MAX_CORNERS {
                return Err(Error::input(format!("the walls have more than {MAX_CORNERS} corners to walk round"))
                    .remedy("simplify the floor plan, above all its curves"));
            }
        }
        graph.barriers = SegmentTree::new(barriers);
        let sightlines = Sightlines::new(walls, &Vec::from_iter(graph.all.iter().map(|corner| corner.lookout)));
        for second in 0..graph.all.len() {
            for first in sightlines.from(graph.all[second].lookout).take_while(|&first| first < second) {
                let (from, to) = (&graph.all[first], &graph.all[second]);
                let direction = (to.at - from.at).unit_or_zero();
                if from.is_grazed(direction)
                    && to.is_grazed(direction)
                    && graph.is_open(walls, from.lookout, to.lookout)
                {
                    let length = (to.lookout - from.lookout).length();
                    graph.all[first].links.push((second, length));
                    graph.all[second].links.push((first, length));
                }
            }
        }
        Ok(Self { sightlines, ..graph })
    }

    /// Whether the straight way passes no wall and no gap that is too narrow.
    pub(super) fn is_open(&self, walls: &Walls, from: Vec2, to: Vec2) -> bool {
        !walls.blocks(from, to) && !self.barriers.blocks(Segment::new(from, to))
    }
}

/// The corner at the start of `edge`, if it juts into free space. Bars the narrow gaps beside it.
fn corner_at(walls: &Walls, edge: &Edge, body_radius: f32, barriers: &mut Vec<Segment>) -> Option<Corner> {
    let (at, arms) = (edge.a, [-walls.edges()[edge.previous].direction, edge.direction]);
    if !edge.convex || (arms[0] + arms[1]).length() < 1e-6 {
        return None;
    }
    // The sum of the arms vanishes at a flat corner, and that of the normals at the tip of a thin wall.
    let outward = (arms[0].perp() - arms[1].perp() - arms[0] - arms[1]).unit_or_zero();
    let standoff = 4.0 * TOUCHING + 1e-6 * at.length();
    let lookout = at + outward * standoff;

    let mut narrowest = f32::INFINITY;
    walls.tree().for_each_along(Segment::new(at, at), WIDE_GAP * body_radius, |index, other| {
        let across = other.nearest(at) - at;
        let width = across.length();
        let faces = walls.edges()[index].direction.cross(across) >= -STRAIGHT * width;
        if width > TOUCHING && faces && arms.iter().all(|arm| arm.dot(across) <= STRAIGHT * width) {
            narrowest = narrowest.min(width);
            if width < 2.0 * body_radius - TOUCHING {
                barriers.push(Segment::new(at - across * (TOUCHING / width), at + across * (1.0 + TOUCHING / width)));
            }
        }
    });
    let is_outside = walls.is_free(lookout) && walls.distance(lookout) > standoff / 4.0;
    is_outside.then(|| Corner { at, outward, lookout, room: narrowest / 2.0, arms, links: Vec::new() })
}
