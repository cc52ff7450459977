//! A floor plan with the openings through which recorded people come and go.
//!
//! The outline of a plan is partly wall, and partly the edge of the camera's view. An opening is a stretch of it that
//! people use. Behind each lies a porch, which is a dead end, so that no way leads round the outside.

mod outline;
mod passage;
mod porch;
#[cfg(test)]
mod tests;

use super::cut::{SAME_LINE, remainder};
use super::{Geometry, Origin, Point, Polygon, Segment, SegmentTree, Vec2, Walls, sides};
use crate::error::{Error, Result};
use outline::Outline;
use passage::Passage;

/// A track that is no further than this beyond a wall, in metres, is a head that leans over it.
pub(crate) const MAX_LEAN: f32 = 0.5;
/// An opening that the user states may be this many metres off the outline.
const STATED_TOLERANCE: f32 = 0.05;

/// One recorded person's path.
pub(crate) struct Walk {
    pub points: Vec<Vec2>,
    /// Whether the recording's first frame cuts off its start, and the last frame its end.
    pub is_cut_off: [bool; 2],
    /// Whether the person was in full stride at its end, which nobody is just before a wall.
    pub ends_briskly: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Floor {
    /// The walls in force, which agents sense: those of the plan, less the openings.
    pub walls: Walls,
    /// What no agent can pass: those walls, and the far sides of the porches.
    pub limits: Walls,
    pub openings: Vec<Opening>,
}

#[derive(Clone, Debug)]
pub(crate) struct Opening {
    /// Its straight pieces, with the outside on their left.
    pub pieces: Vec<Segment>,
    /// Empty if it leads into another room.
    pub porch: Vec<Polygon>,
    /// The indices of the walks that come or go through it, in order.
    pub walks: Vec<usize>,
}

impl Floor {
    /// The openings are those that the plan states, or else those that `walks` use.
    pub(crate) fn new(plan: &Geometry, walks: impl Iterator<Item = Walk>) -> Self {
        let closed = Walls::new(plan, &[]);
        let mut openings: Vec<Opening> = Vec::new();
        let wanted = wanted_openings(plan, &closed, walks);
        let sills: Vec<Polygon> = wanted.iter().map(|way| porch::ground(&way.pieces, std::iter::empty())).collect();
        for (index, way) in wanted.iter().enumerate() {
            let ground = porch::ground(&way.pieces, way.passages.iter().flat_map(|passage| &passage.outside).copied());
            let taken = plan.areas.iter().chain(openings.iter().flat_map(|earlier| &earlier.porch));
            let mut porch = porch::without(ground, taken.chain(&sills[index + 1..]));
            porch.retain(|part| !way.bordering([part]).is_empty());
            let rooms = plan.areas.iter().enumerate().filter(|&(area, _)| area != way.area).map(|(_, room)| room);
            let pieces = way.bordering(porch.iter().chain(rooms));
            let mut walks: Vec<usize> = way.passages.iter().map(|passage| passage.walk).collect();
            walks.dedup();
            openings.extend((!pieces.is_empty()).then_some(Opening { pieces, porch, walks }));
        }
        let walls = closed.opened(&Vec::from_iter(openings.iter().flat_map(|opening| &opening.pieces).copied()));
        let fences: Vec<Vec<Vec2>> = openings.iter().flat_map(Opening::fence).collect();
        let ground: Vec<Polygon> = openings.iter().flat_map(Opening::ground).collect();
        Self { limits: walls.extended(&ground, &fences), walls, openings }
    }
}

impl Opening {
    /// The outline of its porch, but for the opening itself.
    fn fence(&self) -> Vec<Vec<Vec2>> {
        let way_in = SegmentTree::new(self.pieces.iter().copied());
        let rings = self.porch.iter().flat_map(Polygon::rings);
        let chains = rings.map(|ring| Vec::from_iter(ring.iter().chain(ring.first()).map(|&point| Vec2::from(point))));
        chains.flat_map(|chain| remainder(&chain, &way_in).unwrap_or_else(|| vec![chain])).collect()
    }

    /// Its porch, and a strip over the seam to the floor, which rounding may have left open.
    fn ground(&self) -> Vec<Polygon> {
        let strip = |&Segment { a, b }: &Segment| {
            let out = (b - a).unit_or_zero().perp() * SAME_LINE;
            Polygon { outer: [a - out, b - out, b + out, a + out].map(Point::from).into(), holes: Vec::new() }
        };
        self.porch.iter().cloned().chain(self.pieces.iter().map(strip)).collect()
    }
}

/// A stretch of an area's outline that is to be opened.
struct Way {
    area: usize,
    pieces: Vec<Segment>,
    passages: Vec<Passage>,
}

impl Way {
    /// The parts of it that border on any of `polygons`.
    fn bordering<'a>(&self, polygons: impl IntoIterator<Item = &'a Polygon>) -> Vec<Segment> {
        let borders = SegmentTree::new(ring_sides(polygons.into_iter().flat_map(Polygon::rings)));
        self.pieces.iter().flat_map(|&piece| borders.stretches_along(piece, SAME_LINE)).collect()
    }
}

fn ring_sides<'a>(rings: impl Iterator<Item = &'a Vec<Point>>) -> impl Iterator<Item = Segment> {
    rings.flat_map(|ring| sides(ring)).map(|(a, b)| Segment::from([a, b]))
}

fn wanted_openings(plan: &Geometry, closed: &Walls, walks: impl Iterator<Item = Walk>) -> Vec<Way> {
    let lines = plan.lines.iter().flat_map(|line| line.windows(2)).map(|ends| Segment::from([ends[0], ends[1]]));
    let inner: Vec<Segment> = ring_sides(plan.areas.iter().flat_map(|area| &area.holes)).chain(lines).collect();
    let outlines: Vec<Outline> = plan.areas.iter().map(|area| Outline::new(area, &inner)).collect();
    let boxes = SegmentTree::new(plan.areas.iter().map(|area| Segment::from(area.bounds())));
    let mut passages: Vec<Vec<Passage>> = outlines.iter().map(|_| Vec::new()).collect();
    let mut people = 0;
    for (index, walk) in walks.enumerate() {
        let [low, high] = super::bounds_of(walk.points.iter().map(|&point| point.into())).unwrap_or_default();
        boxes.for_each_in_box(low.into(), high.into(), |area, _| {
            passages[area].extend(passage::of(index, &walk, &outlines[area], closed));
        });
        people += 1;
    }

    let stated = plan.openings.as_ref().map(|lines| SegmentTree::new(lines.iter().map(|&line| Segment::from(line))));
    let mut ways = Vec::new();
    for (area, (outline, mut passages)) in outlines.iter().zip(passages).enumerate() {
        let (stretches, slack) = match &stated {
            Some(lines) => (outline.beside(lines, STATED_TOLERANCE), MAX_LEAN.into()),
            None => (outline.around(passages.iter().map(|passage| passage.along).collect()), 0.0),
        };
        for stretch in stretches {
            let own = passages.extract_if(.., |passage| outline.distance(passage.along, stretch) <= slack);
            let way = Way { area, pieces: outline.pieces(stretch), passages: own.collect() };
            // One track that ends before a wall may only have been lost there.
            let is_used = way.passages.len() >= people.min(2) || way.passages.iter().any(|passage| passage.is_certain);
            ways.extend(((stated.is_some() || is_used) && !way.pieces.is_empty()).then_some(way));
        }
    }
    ways
}

impl Geometry {
    /// Refuses a stated opening that does not lie on the outline of a walkable area. An error has its index.
    pub(crate) fn check_openings(&self) -> Result<()> {
        let origin = Origin::near(self.bounds().into_iter().flatten());
        let plan = self.clone().mapped(|point| origin.to_local(point));
        let outline = SegmentTree::new(ring_sides(plan.areas.iter().map(|area| &area.outer)));
        for (index, &ends) in plan.openings.iter().flatten().enumerate() {
            let line = Segment::from(ends);
            let on_it: f32 = outline.stretches_along(line, STATED_TOLERANCE).iter().map(|piece| piece.length()).sum();
            if !(on_it > 0.0 && on_it >= line.length() - 2.0 * STATED_TOLERANCE) {
                let [a, b] = ends.map(|end| origin.describe(end));
                let error = Error::input(format!("{a} to {b} does not lie on the outline of a walkable area"));
                let remedy = "give its two ends in metres, on one side of the outer ring of a POLYGON in `geometry`";
                return Err(error.remedy(remedy).under(index));
            }
        }
        Ok(())
    }
}
