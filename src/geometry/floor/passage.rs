//! Where one person comes in through the outline of a walkable area.

use super::outline::Outline;
use super::{MAX_LEAN, Walk};
use crate::geometry::{Segment, Vec2, Walls};

/// A track is extended by this many metres, in the direction of its last as many.
const EXTENSION: f32 = 1.0;
/// Whoever comes through a wall meets it at 30 degrees or more. This is the sine.
const LEAST_STEEPNESS: f32 = 0.5;
/// How far from the outline, in metres, its two sides are looked at.
const HAIR: f32 = 0.01;

/// One person's way in or out.
pub(super) struct Passage {
    /// The index of the walk.
    pub walk: usize,
    /// Metres along the outline.
    pub along: f64,
    /// Whether it opens the outline by itself: the person was seen well outside, or about to stride through.
    pub is_certain: bool,
    /// Where they were off the floor.
    pub outside: Vec<Vec2>,
}

/// Where a step crosses the outline.
struct Crossing {
    edge: usize,
    point: Vec2,
}

/// The ways in and out of the `index`-th walk. `walls` are those of the whole plan, with no opening.
pub(super) fn of(index: usize, walk: &Walk, outline: &Outline, walls: &Walls) -> Vec<Passage> {
    let backwards: Vec<Vec2> = walk.points.iter().rev().copied().collect();
    let ends = [&walk.points, &backwards].into_iter().zip(walk.is_cut_off).zip([false, walk.ends_briskly]);
    let passages = ends.filter_map(|((path, is_cut_off), is_brisk)| {
        let is_seen = !outline.ring.is_free(*path.first()?) && outline.ring.distance(path[0]) > MAX_LEAN;
        let is_certain = is_seen || (is_brisk && outline.ring.distance(path[0]) <= MAX_LEAN);
        let (Crossing { edge, point }, before) = match (is_seen, is_cut_off && !is_certain) {
            (true, _) => seen(path, outline)?,
            (false, false) => (inferred(path, outline, walls)?, 1),
            (false, true) => return None,
        };
        let outside = path[..before].iter().rev().copied().take_while(|&point| !walls.is_free(point)).collect();
        // Where two rooms overlap, their outlines are no walls.
        (walls.distance(point) < HAIR).then(|| Passage {
            walk: index,
            along: outline.along(edge, point),
            is_certain,
            outside,
        })
    });
    passages.collect()
}

/// Where a path that starts well outside comes in to stay, and how many of its points lie before that.
fn seen(path: &[Vec2], outline: &Outline) -> Option<(Crossing, usize)> {
    let ring = &outline.ring;
    let mut before = 0;
    for visit in path.chunk_by(|&a, &b| ring.is_free(a) == ring.is_free(b)) {
        let is_deep = || visit.iter().any(|&point| ring.distance(point) > MAX_LEAN);
        let goes_far = || visit.iter().any(|&point| (point - visit[0]).length() > EXTENSION);
        let is_last = before + visit.len() == path.len();
        // In a passage too narrow to be deep in, a visit shows by its length or by how steeply it begins.
        if ring.is_free(visit[0]) {
            let step = Segment::new(visit[0], path[before - 1]);
            let crossing = first_crossing(outline, step)?;
            if is_deep() || ((goes_far() || is_last) && is_steep(outline, &crossing, approach(path, before))) {
                return Some((crossing, before));
            }
        }
        before += visit.len();
    }
    None
}

/// The unit direction from the `at`-th point of a path back to where it was a metre earlier.
fn approach(path: &[Vec2], at: usize) -> Vec2 {
    let earlier = path[..at].iter().rev().find(|&&point| (point - path[at]).length() >= EXTENSION);
    (*earlier.unwrap_or(&path[0]) - path[at]).unit_or_zero()
}

/// Where a path that starts inside or only just outside would have come in, had it begun a metre earlier.
fn inferred(path: &[Vec2], outline: &Outline, walls: &Walls) -> Option<Crossing> {
    let start = path[0];
    let later = *path.iter().find(|&&point| (point - start).length() >= EXTENSION)?;
    let backwards = (start - later).unit_or_zero();
    let tip = start + backwards * EXTENSION;
    let inner = if outline.ring.is_free(start) && outline.ring.distance(start) > HAIR { start } else { later };
    let crossing = first_crossing(outline, Segment::new(inner, tip))?;
    let leads_out = !walls.is_free(tip) && !walls.is_free(crossing.point + backwards * HAIR);
    let is_in_sight = !walls.blocks(inner, crossing.point - backwards * HAIR);
    (leads_out && is_in_sight && is_steep(outline, &crossing, backwards)).then_some(crossing)
}

/// Whether the unit `direction` leads out at a crossing, and does not graze the wall as a leaning head does.
fn is_steep(outline: &Outline, crossing: &Crossing, direction: Vec2) -> bool {
    outline.ring.edges()[crossing.edge].direction.cross(direction) >= LEAST_STEEPNESS
}

fn first_crossing(outline: &Outline, step: Segment) -> Option<Crossing> {
    // A point may lie on the outline, or by rounding just beyond it.
    let step = Segment::new(
        step.a - (step.b - step.a).unit_or_zero() * HAIR,
        step.b + (step.b - step.a).unit_or_zero() * HAIR,
    );
    let (edge, share) = outline.ring.tree().first_crossing(step)?;
    Some(Crossing { edge, point: step.at(share) })
}
