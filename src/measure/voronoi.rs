//! Voronoi cells, one at a time and only where they are needed.
//!
//! A cell starts as the cut-off's polygon around its person, who is at (0, 0). Each neighbour cuts it, and then the walls.

use super::frames::Person;
use super::ground::Ground;
use super::rings::{HalfPlane, Rings, Workspace, overlap, widened};
use crate::geometry::point::{dot, way};
use crate::geometry::{Point, sides};

/// The corners of the cut-off's polygon, as in PedPy.
const CORNERS: usize = 12;
/// Neighbours within this many metres cut first. In a crowd they leave so small a cell that few others can.
const NEAR: f64 = 0.9;
/// A shorter side of a cell, in metres, has no direction to speak of.
const SHORTEST_SIDE: f64 = 1e-7;
/// A smaller cell, in square metres, is what rounding has left to somebody off the floor.
const SMALLEST_CELL: f64 = 1e-9;

/// The ground that is nearest to one person.
pub(super) struct Cell<'a> {
    /// Measured from the person.
    pub rings: &'a Rings,
    pub size: f64,
    /// A box around it, in the user's coordinates.
    pub bounds: [Point; 2],
}

pub(super) struct Tessellation<'a> {
    ground: &'a Ground,
    radius: f64,
    cut_off: [Point; CORNERS],
    convex: Vec<Point>,
    spare: Vec<Point>,
    rings: Rings,
    workspace: Workspace,
}

impl<'a> Tessellation<'a> {
    pub(super) fn new(ground: &'a Ground, radius: f64) -> Self {
        let cut_off = regular_polygon([0.0; 2], radius, CORNERS);
        let (convex, spare, rings, workspace) = Default::default();
        Self { ground, radius, cut_off: std::array::from_fn(|at| cut_off[at]), convex, spare, rings, workspace }
    }

    /// Visits every cell that may reach into `window`. It reorders `people`, and drops those too far away to matter.
    pub(super) fn visit(&mut self, people: &mut Vec<Person>, window: [Point; 2], mut visit: impl FnMut(&Person, Cell)) {
        let [owners, neighbours] = [1.0, 3.0].map(|radii| widened(window, radii * self.radius));
        people.retain(|person| overlap(neighbours, [person.at; 2]));
        people.sort_unstable_by(|a, b| a.at[0].total_cmp(&b.at[0]).then(a.track.cmp(&b.track)));
        for (index, person) in people.iter().enumerate().filter(|(_, person)| overlap(owners, [person.at; 2])) {
            if let Some(bounds) = self.cut_by_neighbours(people, index, window) {
                self.cut_by_walls(person.at, bounds);
                let size = self.rings.area();
                if size >= SMALLEST_CELL {
                    visit(person, Cell { rings: &self.rings, size, bounds });
                }
            }
        }
    }

    /// The box around the cell in the open, unless it misses `window`. `people` are in order of x.
    fn cut_by_neighbours(&mut self, people: &[Person], index: usize, window: [Point; 2]) -> Option<[Point; 2]> {
        let at = people[index].at;
        self.convex.clear();
        self.convex.extend(self.cut_off);
        // Both are squares of distances. Nobody beyond twice the cell's furthest corner cuts it.
        let (mut done, mut reach) = (0.0, NEAR * NEAR);
        loop {
            let offset = |other: &Person| way(at, other.at);
            let is_in_band = |offset: &Point| offset[0] * offset[0] <= reach;
            let left = people[..index].iter().rev().map(offset).take_while(is_in_band);
            left.chain(people[index + 1..].iter().map(offset).take_while(is_in_band)).for_each(|offset| {
                let squared = dot(offset, offset);
                if squared > done && squared <= reach {
                    HalfPlane::away_from(offset).cut(&mut self.convex, &mut self.spare);
                }
            });
            let (mut low, mut high, mut furthest) = ([0.0_f64; 2], [0.0_f64; 2], 0.0_f64);
            for &[x, y] in &self.convex {
                (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
                furthest = furthest.max(x * x + y * y);
            }
            let bounds = [low, high].map(|corner| [corner[0] + at[0], corner[1] + at[1]]);
            if !overlap(bounds, window) {
                return None;
            }
            if 4.0 * furthest <= reach {
                return Some(bounds);
            }
            (done, reach) = (reach, 4.0 * furthest.min(reach));
        }
    }

    fn cut_by_walls(&mut self, at: Point, bounds: [Point; 2]) {
        self.rings.clear();
        if self.ground.is_clear(bounds) {
            return self.rings.push(&self.convex);
        }
        self.ground.rings.iter().for_each(|ring| self.rings.push(ring));
        self.rings.points.iter_mut().for_each(|point| *point = way(at, *point));
        for (a, b) in sides(&self.convex) {
            if dot(way(a, b), way(a, b)) >= SHORTEST_SIDE * SHORTEST_SIDE {
                self.rings.cut(HalfPlane::left_of(a, b), &mut self.workspace);
            }
        }
        self.rings.keep_piece_at([0.0; 2], &mut self.workspace);
    }
}

/// Counter-clockwise from a corner on +x.
pub(crate) fn regular_polygon(centre: Point, radius: f64, corners: usize) -> Vec<Point> {
    let corner = |index: usize| {
        let (sine, cosine) = libm::sincos(std::f64::consts::TAU * index as f64 / corners as f64);
        [centre[0] + radius * cosine, centre[1] + radius * sine]
    };
    (0..corners).map(corner).collect()
}
