//! The walls that tracks are measured against.

use super::motion::Vector;
use crate::geometry::{Geometry, Origin, Vec2, Walls};
use crate::trajectory::{Track, Tracks};

/// A position this near to a wall, in metres, is on the floor, whichever side rounding has put it on.
const ON_THE_EDGE: f32 = 1e-3;

/// A floor plan, with the openings that one set of tracks uses.
pub(super) struct FloorPlan {
    /// In the user's coordinates.
    pub geometry: Geometry,
    pub origin: Origin,
    /// Measured from `origin`.
    pub walls: Walls,
}

impl FloorPlan {
    pub(super) fn new(geometry: &Geometry, tracks: &Tracks) -> Self {
        let origin = tracks.origin();
        Self { geometry: geometry.clone(), origin, walls: tracks.floor(geometry, origin).walls }
    }

    fn place(&self, &[x, y, _]: &Vector) -> Vec2 {
        self.origin.to_local([x, y]).into()
    }

    /// The share of the positions that lie in no walkable area. `None` if the plan has only thin walls.
    pub(super) fn share_off_floor(&self, tracks: &Tracks) -> Option<f64> {
        let places = || tracks.tracks.iter().flat_map(|track| &track.positions).map(|position| self.place(position));
        let is_off = |&place: &Vec2| !self.walls.is_free(place) && self.walls.distance(place) > ON_THE_EDGE;
        (!self.geometry.areas.is_empty()).then(|| places().filter(is_off).count() as f64 / places().count() as f64)
    }

    /// How often a track passes through a wall, from `lean` metres on one side to as far on the other.
    pub(super) fn crossings(&self, track: &Track, lean: f32) -> usize {
        let places = || track.positions.iter().map(|position| self.place(position));
        let (mut count, mut last_clear, mut has_touched) = (0, None, false);
        for (before, place) in places().take(1).chain(places()).zip(places()) {
            has_touched = has_touched || self.walls.blocks(before, place);
            if self.walls.distance(place) >= lean {
                // A track that rounds a corner touches no wall, and one that leans over it comes back.
                count += usize::from(has_touched && last_clear.is_some_and(|clear| self.walls.blocks(clear, place)));
                (last_clear, has_touched) = (Some(place), false);
            }
        }
        count
    }
}
