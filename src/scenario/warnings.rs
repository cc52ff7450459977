//! What is wrong with a scene that can still be played.

use super::navigation::Navigation;
use super::scene::{Group, Scene};
use crate::body::Crowd;
use crate::geometry::{Origin, Segment, Vec2, Walls};

/// About this many agents of a group are asked for their route.
const ASKED: usize = 1_000;

impl Scene {
    /// Sentences for the user. Without the `navigation` of a controller, it finds all routes itself.
    pub(crate) fn warnings(&self, navigation: Option<&Navigation>) -> Vec<String> {
        let mut warnings = self.replay.as_ref().map(|replay| replay.warnings.clone()).unwrap_or_default();
        warnings.extend(self.unmoved());
        let is_open = self.limits().edges().is_empty() && self.world.balls.is_empty();
        // Walls with too many corners have no routes, and a controller that needs them says so.
        let own = (!is_open && navigation.is_none()).then(|| Navigation::new(self).ok()).flatten();
        if !is_open && let (Some(navigation), Ok(crowd)) = (navigation.or(own.as_ref()), self.start(self.spec.seed)) {
            warnings.extend(self.groups.iter().filter_map(|group| self.without_route(group, navigation, &crowd)));
        }
        warnings
    }

    fn without_route(&self, group: &Group, navigation: &Navigation, crowd: &Crowd) -> Option<String> {
        let asked = group.agents.clone().step_by(group.agents.len().div_ceil(ASKED).max(1));
        let asked: Vec<usize> = asked.filter(|&agent| crowd.has_goal(agent) && self.entry(agent).is_none()).collect();
        let lost: Vec<usize> = asked.iter().copied().filter(|&agent| navigation.is_lost(self, crowd, agent)).collect();
        let way = Segment::new(crowd.position(*lost.first()?).xy(), crowd.goal(lost[0]).xy());
        let cause = no_route(way, self.limits(), self.origin, 2.0 * group.spec.radius.most() as f32);
        Some(format!(
            "{} of {} agents of `{}` have no route to their goal: {cause}",
            lost.len(),
            asked.len(),
            group.name
        ))
    }
}

/// Why a body of some `width` has no route between the ends of `way`, and what to do.
pub(super) fn no_route(way: Segment, walls: &Walls, origin: Origin, width: f32) -> String {
    let at = |point: Vec2| origin.describe(point);
    let (from, to) = (at(way.a), at(way.b));
    match walls.tree().first_crossing(way).map(|(index, _)| walls.edges()[index]) {
        _ if !walls.is_free(way.b) => format!("{to} is inside an obstacle or off the floor; move the goal"),
        Some(wall) => format!(
            "the wall from {} to {} is between {from} and {to}, and no gap of {width} m leads round it; draw a door, \
             or let the rooms overlap",
            at(wall.a),
            at(wall.b)
        ),
        None => format!("no gap of {width} m leads from {from} to {to}; widen the way"),
    }
}
