//! Where, and for how long, the density was above a limit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::body::Crowd;
use crate::geometry::{Point, Vec2, Walls};
use crate::scenario::Scene;

/// The density at a point is that of the floor in sight of it within this many metres.
const REACH: f32 = 1.0;
/// A disc's area is found from the points of a grid with so many along its radius.
const FINENESS: i8 = 6;
/// A smaller floor counts as this many m², so that one person in a niche is no crowd.
const LEAST_AREA: f32 = 1.0;
/// The default of `options.crowded_above`, in people per m².
const USUAL_LIMIT: f64 = 3.0;

/// The seconds above the limit at the points of a grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crowding {
    /// People per m².
    pub limit: f64,
    /// The user's coordinates of the point (0, 0).
    pub origin: Point,
    /// The column, the row and the seconds of each point that was ever above the limit.
    pub points: Vec<(i32, i32, f64)>,
}

impl Crowding {
    /// The metres from one point to the next.
    pub(crate) const SPACING: f32 = 0.5;

    /// Where a point lies, in the user's coordinates.
    pub(crate) fn place(&self, [column, row]: [i32; 2]) -> Point {
        let spacing = f64::from(Self::SPACING);
        [self.origin[0] + f64::from(column) * spacing, self.origin[1] + f64::from(row) * spacing]
    }
}

/// Adds up a [`Crowding`] during an episode.
pub(super) struct Surveyor<'a> {
    scene: &'a Scene,
    limit: f64,
    /// For each point that has had enough people near it: the m² in sight of it, and its seconds.
    known: BTreeMap<[i32; 2], (f32, f64)>,
    /// The points that each person is in sight of.
    near: Vec<[i32; 2]>,
}

impl<'a> Surveyor<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        let limit = scene.spec.options.crowded_above.unwrap_or(USUAL_LIMIT);
        Self { scene, limit, known: BTreeMap::new(), near: Vec::new() }
    }

    /// Takes the crowd to stand as it does for `seconds`.
    pub(super) fn note(&mut self, crowd: &Crowd, seconds: f64) {
        let (scene, walls) = (self.scene, self.scene.limits());
        self.near.clear();
        for here in crowd.present().map(|agent| crowd.position(agent).xy()) {
            let is_clear = walls.distance(here) > REACH;
            let [columns, rows] = [here.x, here.y].map(|middle| {
                ((middle - REACH) / Crowding::SPACING).ceil() as i32
                    ..=((middle + REACH) / Crowding::SPACING).floor() as i32
            });
            let points = columns.flat_map(|column| rows.clone().map(move |row| [column, row]));
            self.near.extend(
                points.filter(|&point| {
                    (at(point) - here).length() < REACH && (is_clear || !walls.blocks(here, at(point)))
                }),
            );
        }
        self.near.sort_unstable();
        for people in self.near.chunk_by(|a, b| a == b) {
            let (point, count) = (people[0], people.len() as f64);
            if count > self.limit * f64::from(LEAST_AREA) {
                let (area, total) =
                    self.known.entry(point).or_insert_with(|| (area_in_sight(scene, walls, at(point)), 0.0));
                *total += if count > self.limit * f64::from(*area) { seconds } else { 0.0 };
            }
        }
    }

    pub(super) fn finish(self) -> Crowding {
        let crowded = self.known.into_iter().filter(|(_, (_, seconds))| *seconds > 0.0);
        let points = crowded.map(|([column, row], (_, seconds))| (column, row, (seconds * 1e3).round() / 1e3));
        Crowding { limit: self.limit, origin: self.scene.origin.to_user(Vec2::ZERO), points: points.collect() }
    }
}

/// A point lies a hair off its grid lines, on which walls are often drawn.
fn at([column, row]: [i32; 2]) -> Vec2 {
    Vec2::new(column as f32, row as f32) * Crowding::SPACING + Vec2::new(0.002, 0.003)
}

fn area_in_sight(scene: &Scene, walls: &Walls, middle: Vec2) -> f32 {
    let steps = || (-FINENESS..FINENESS).map(|step| (f32::from(step) + 0.5) / f32::from(FINENESS) * REACH);
    let disc = || steps().flat_map(|x| steps().map(move |y| Vec2::new(x, y))).filter(|it| it.length() < REACH);
    let is_floor = |&offset: &Vec2| {
        let point = middle + offset;
        let is_solid = scene.world.balls.iter().any(|ball| (point.with_z(0.0) - ball.center).length() < ball.radius);
        !is_solid && !walls.blocks(middle, point)
    };
    let share = disc().filter(is_floor).count() as f32 / disc().count() as f32;
    (share * std::f32::consts::PI * REACH * REACH).max(LEAST_AREA)
}
