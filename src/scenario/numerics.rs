//! Which scenes play as they did under earlier numerics.

use super::goal::ends;
use super::scene::{Party, Scene};
use super::shape::Figure;
use crate::geometry::{Geometry, Segment};

impl Scene {
    /// Whether its episodes have the same bits as under numerics 1.
    pub(crate) fn is_as_in_numerics_1(&self) -> bool {
        let replays_among_walls = self.replay.is_some() && self.plan != Geometry::default();
        !(self.origin.is_moved()
            || replays_among_walls
            || self.world.walls.joins_rooms
            || self.parties.iter().any(|party| self.reaches_its_goal_otherwise(party)))
    }

    fn reaches_its_goal_otherwise(&self, party: &Party) -> bool {
        let meets_a_wall = |goal: &Figure| match ends(goal, 0) {
            [centre, same] if centre == same => !party.spec.body.flies() && !self.has_room(centre, 0.0),
            [a, b] => {
                !self.limits().tree().stretches_along(Segment::new(a.xy(), b.xy()), party.spec.radius as f32).is_empty()
            }
        };
        party.has_choice() || party.destinations().iter().any(meets_a_wall)
    }
}
