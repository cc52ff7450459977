//! Shortest routes round walls.
//!
//! Routes are found for a point, from corner to corner. The clearance comes in only when an agent asks its way: it is
//! sent along the tangent to a circle round the first corner that it would brush. So one graph serves every radius,
//! and agents that come from different sides aim at different points.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::corners::{Corners, TOUCHING};
use crate::error::Result;
use crate::geometry::{Segment, Vec2, Walls};

/// After this many queries an agent looks for a better way, even if it has kept to its own.
const PATIENCE: u8 = 20;

/// Where a route ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Point(Vec2),
    /// Anywhere between two points.
    Line(Vec2, Vec2),
}

/// The ways round one set of walls, which every method must be given again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routes {
    corners: Corners,
    body_radius: f32,
}

/// The way to one target from every corner.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    target: Target,
    /// Tells it from the way to the same target round other walls.
    pub(super) edition: u8,
    /// The stretches of the target that a body can reach; never empty.
    pieces: Vec<Segment>,
    /// For each corner, the length of its route; infinite if it has none.
    remaining: Vec<f32>,
}

/// What one agent remembers between queries.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor(Option<Course>);

/// A straight run, which holds while the agent keeps near it.
#[derive(Clone, Copy, Debug)]
struct Course {
    target: Target,
    edition: u8,
    piece: Segment,
    /// The corner of the route that is in sight, unless the target is.
    corner: Option<usize>,
    pivot: Option<Pivot>,
    start: Vec2,
    direction: Vec2,
    length: f32,
    age: u8,
}

/// A circle to pass.
#[derive(Clone, Copy, Debug)]
struct Pivot {
    corner: usize,
    center: Vec2,
    radius: f32,
    /// 1 if it stays on the agent's left, -1 on its right.
    side: f32,
}

impl Pivot {
    /// The direction and length of the tangent from `position`. From inside, it leads round the centre.
    fn tangent(&self, position: Vec2) -> (Vec2, f32) {
        let towards = self.center - position;
        let length = (towards.length_squared() - self.radius * self.radius).max(0.0).sqrt();
        ((towards * length - towards.perp() * (self.radius * self.side)).unit_or_zero(), length)
    }
}

impl Routes {
    /// Gaps narrower than twice `body_radius` are no routes. Refuses walls with too many corners.
    pub(crate) fn new(walls: &Walls, body_radius: f32) -> Result<Self> {
        Ok(Self { corners: Corners::new(walls, body_radius)?, body_radius })
    }

    /// How many numbers each [`Field`] holds.
    pub(crate) fn corner_count(&self) -> usize {
        self.corners.all.len()
    }

    /// Finds every corner's route to `target`, by Dijkstra's method.
    pub(crate) fn towards(&self, walls: &Walls, target: Target) -> Field {
        let pieces = match target {
            Target::Point(point) => vec![Segment::new(point, point)],
            Target::Line(a, b) => free_pieces(walls, Segment::new(a, b), 2.0 * self.body_radius),
        };
        let mut field = Field { target, edition: 0, pieces, remaining: vec![f32::INFINITY; self.corner_count()] };
        // The bits of floats that are not negative sort like the floats.
        let mut queue = BinaryHeap::new();
        for (index, corner) in self.corners.all.iter().enumerate() {
            if let Some((_, distance)) = self.piece_in_sight(walls, &field, corner.lookout, self.body_radius) {
                field.remaining[index] = distance;
                queue.push(Reverse((distance.to_bits(), index)));
            }
        }
        while let Some(Reverse((bits, index))) = queue.pop() {
            if bits == field.remaining[index].to_bits() {
                for &(next, length) in &self.corners.all[index].links {
                    let distance = f32::from_bits(bits) + length;
                    if distance < field.remaining[next] {
                        field.remaining[next] = distance;
                        queue.push(Reverse((distance.to_bits(), next)));
                    }
                }
            }
        }
        field
    }

    /// The length of the route from `position` to the field's target, if a body has one.
    pub(crate) fn length(&self, walls: &Walls, field: &Field, position: Vec2) -> Option<f32> {
        self.piece_in_sight(walls, field, position, self.body_radius).map(|(_, distance)| distance).or_else(|| {
            let first = self.best_corner(field, position, None, |to| self.corners.is_open(walls, position, to))?;
            Some(field.remaining[first] + (self.corners.all[first].lookout - position).length())
        })
    }

    /// The same route as a chain of points, from corner to corner.
    pub(crate) fn path(&self, walls: &Walls, field: &Field, position: Vec2) -> Option<Vec<Vec2>> {
        let end_from = |here: Vec2| {
            let (piece, _) = self.piece_in_sight(walls, field, here, self.body_radius)?;
            Some(usable_point(piece, here, self.body_radius))
        };
        if let Some(end) = end_from(position) {
            return Some(vec![position, end]);
        }
        let first = self.best_corner(field, position, None, |to| self.corners.is_open(walls, position, to))?;
        let next = |&index: &usize| {
            let corner = Some(&self.corners.all[index]).filter(|corner| end_from(corner.lookout).is_none())?;
            let nearer = corner.links.iter().filter(|link| field.remaining[link.0] < field.remaining[index]);
            nearer.min_by(|a, b| (field.remaining[a.0] + a.1).total_cmp(&(field.remaining[b.0] + b.1))).map(|it| it.0)
        };
        let corners = std::iter::successors(Some(first), next).map(|index| self.corners.all[index].lookout);
        let mut path = Vec::from_iter([position].into_iter().chain(corners));
        path.extend(end_from(path[path.len() - 1]));
        Some(path)
    }

    /// The point to head for: the target if the way there is clear or there is no route, else a point past the next
    /// corner, `clearance` to its side or in the middle of a narrower gap. Such a point is never near the agent.
    pub(crate) fn next_point(
        &self,
        walls: &Walls,
        field: &Field,
        position: Vec2,
        clearance: f32,
        cursor: &mut Cursor,
    ) -> Vec2 {
        let known = cursor.0.filter(|course| course.target == field.target && course.edition == field.edition);
        let course = match known {
            Some(course) if course.holds(position, clearance) => Course { age: course.age + 1, ..course },
            _ => self.plan(walls, field, position, clearance, known.and_then(|course| course.corner)),
        };
        cursor.0 = Some(course);
        match course.pivot {
            Some(pivot) => {
                let (direction, length) = pivot.tangent(position);
                position + direction * (length + 4.0 * clearance.max(self.body_radius))
            }
            None => usable_point(course.piece, position, clearance),
        }
    }

    fn plan(&self, walls: &Walls, field: &Field, position: Vec2, clearance: f32, last_corner: Option<usize>) -> Course {
        let distance = |piece: &Segment| (piece.nearest(position) - position).length_squared();
        let nearest_piece = || field.pieces.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).copied();
        let in_sight = self.piece_in_sight(walls, field, position, clearance).map(|(piece, _)| piece);
        let piece = in_sight.or_else(nearest_piece).unwrap_or(field.pieces[0]);
        let goal = usable_point(piece, position, clearance);
        let mut corner = None;
        if in_sight.is_none() {
            corner = self.best_corner(field, position, last_corner, |to| self.corners.is_open(walls, position, to));
            if corner.is_none() && walls.blocks(position, goal) {
                // An agent that was pushed into a narrow gap may leave it.
                corner = self.best_corner(field, position, None, |to| !walls.blocks(position, to));
            }
        }

        let pivot_at = |index: usize, side: f32| {
            let corner = &self.corners.all[index];
            let radius = clearance.min(corner.room).min((goal - corner.at).length()).max(TOUCHING);
            Pivot { corner: index, center: corner.at, radius, side: if side < 0.0 { -1.0 } else { 1.0 } }
        };
        let sight = corner.map_or(goal, |index| self.corners.all[index].lookout) - position;
        let mut pivot = corner.map(|index| pivot_at(index, self.corners.all[index].outward.cross(sight)));
        let (mut direction, mut length) =
            pivot.map_or((sight.unit_or_zero(), sight.length()), |pivot| pivot.tangent(position));

        // Swerving for one corner may brush a nearer one, such as the other post of a door.
        for _ in 0..if in_sight.is_some() || corner.is_some() { 2 } else { 0 } {
            let (mut brushed, mut nearest) = (None, length);
            walls.tree().for_each_along(
                Segment::new(position, position + direction * length),
                2.0 * clearance,
                |edge, _| {
                    let Some(index) = self.corners.of_edge[edge] else { return };
                    let offset = self.corners.all[index].at - position;
                    let (along, across) = (direction.dot(offset), direction.cross(offset));
                    if along > 0.0 && along < nearest && across.abs() < 2.0 * clearance {
                        let other = pivot_at(index, sight.cross(offset));
                        if across * other.side < other.radius && pivot.is_none_or(|pivot| pivot.corner != index) {
                            (brushed, nearest) = (Some(other), along);
                        }
                    }
                },
            );
            let Some(brushed) = brushed else { break };
            (pivot, (direction, length)) = (Some(brushed), brushed.tangent(position));
        }
        let Field { target, edition, .. } = *field;
        Course { target, edition, piece, corner, pivot, start: position, direction, length, age: 0 }
    }

    /// The nearest piece of the target that can be walked to in a straight line, and its distance.
    fn piece_in_sight(&self, walls: &Walls, field: &Field, position: Vec2, clearance: f32) -> Option<(Segment, f32)> {
        let mut best: Option<(Segment, f32)> = None;
        for &piece in &field.pieces {
            let way = usable_point(piece, position, clearance) - position;
            let distance = way.length();
            // The target may lie on a wall.
            let just_short = position + way * (1.0 - TOUCHING / distance).max(0.0);
            if distance < best.map_or(f32::INFINITY, |best| best.1) && self.corners.is_open(walls, position, just_short)
            {
                best = Some((piece, distance));
            }
        }
        best
    }

    /// The first corner of the shortest route. Trying the `likely` one first saves most tests of sight.
    fn best_corner(
        &self,
        field: &Field,
        position: Vec2,
        likely: Option<usize>,
        sees: impl Fn(Vec2) -> bool,
    ) -> Option<usize> {
        let (mut best, mut shortest) = (None, f32::INFINITY);
        for index in likely.into_iter().chain(self.corners.sightlines.from(position)) {
            let corner = &self.corners.all[index];
            let length = field.remaining[index] + (corner.lookout - position).length();
            if length < shortest && corner.is_grazed((corner.at - position).unit_or_zero()) && sees(corner.lookout) {
                (best, shortest) = (Some(index), length);
            }
        }
        best
    }
}

impl Field {
    /// The metres of its target that a body can reach.
    pub(super) fn width(&self) -> f32 {
        self.pieces.iter().map(|piece| piece.length()).sum()
    }
}

impl Course {
    fn holds(&self, position: Vec2, clearance: f32) -> bool {
        let (moved, slack) = (position - self.start, clearance / 2.0);
        let along = self.direction.dot(moved);
        self.age < PATIENCE
            && self.direction != Vec2::ZERO
            && self.direction.cross(moved).abs() < slack
            && (-slack..self.length.max(slack)).contains(&along)
    }
}

/// The point of `piece` nearest to `position`, but `clearance` from its ends if it is long enough.
fn usable_point(piece: Segment, position: Vec2, clearance: f32) -> Vec2 {
    if piece.a == piece.b {
        return piece.a;
    }
    let share = (clearance / (piece.b - piece.a).length()).min(0.5);
    Segment::new(piece.at(share), piece.at(1.0 - share)).nearest(position)
}

/// The free stretches of `line` between walls, and along none, that are at least `width` long; or else the whole line.
fn free_pieces(walls: &Walls, line: Segment, width: f32) -> Vec<Segment> {
    let is_usable = |piece: &Segment| {
        let beside = (piece.b - piece.a).unit_or_zero().perp() * TOUCHING;
        (piece.b - piece.a).length() >= width
            && [beside, -beside].iter().any(|&step| walls.is_free(piece.at(0.5) + step))
    };
    let clear = line.without(&walls.tree().stretches_along(line, width / 2.0));
    let pieces: Vec<Segment> = clear.flat_map(|part| walls.tree().divide(part)).filter(is_usable).collect();
    if pieces.is_empty() { vec![line] } else { pieces }
}
