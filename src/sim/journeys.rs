//! Following itineraries: doors that move, waypoints that are passed, and exits that are reached.

use super::leavers::Leavers;
use crate::behavior::Queues;
use crate::body::{Crowd, Journey, Lanes, spans};
use crate::geometry::{Segment, Vec2};
use crate::scenario::{Scene, Stop};
use crate::simd::LANES;

/// No centre passes a wall, so a line on one is reached within this many times the gap that the wall keeps.
pub(super) const TOUCH: f32 = 1.05;

pub(super) struct Journeys {
    /// For each pack, its agents that have an itinerary.
    guided: Vec<Lanes>,
    /// The next of the scene's changes of layout.
    next_change: usize,
    queues: Option<Queues>,
    pub leavers: Leavers,
}

impl Journeys {
    /// `None` in a scene without itineraries and doors.
    pub(super) fn new(scene: &Scene) -> Option<Self> {
        scene.wayfinding.changes.first()?;
        let mut guided = vec![0; scene.agents().div_ceil(LANES)];
        for (_, group, _) in scene.itineraries() {
            spans(group.agents.clone()).for_each(|(pack, lanes)| guided[pack] |= lanes);
        }
        Some(Self { guided, next_change: 1, queues: Queues::new(scene), leavers: Leavers::default() })
    }

    /// Moves the doors whose time has come, and lets people choose their exits. Says whether the walls have changed.
    pub(super) fn begin_step(&mut self, scene: &Scene, crowd: &mut Crowd, step: usize) -> bool {
        let change = scene.wayfinding.changes.get(self.next_change).filter(|change| change.0 <= step);
        if let Some(&(_, layout)) = change {
            (crowd.layout, self.next_change) = (layout, self.next_change + 1);
            for agent in 0..crowd.len {
                if !crowd.is(agent, |pack| pack.finished) {
                    scene.direct(crowd, agent);
                }
            }
        }
        self.queues.iter_mut().for_each(|queues| queues.update(scene, crowd, step));
        change.is_some()
    }

    /// Decides who has `reached` the goal in this step, of those with an itinerary: past their waypoints, any open exit
    /// counts.
    pub(super) fn settle(&mut self, scene: &Scene, crowd: &mut Crowd, reached: &mut Vec<(usize, Lanes)>, now: usize) {
        reached.iter_mut().for_each(|(pack, lanes)| *lanes &= !self.guided[*pack]);
        reached.retain(|&(_, lanes)| lanes != 0);
        let layout = &scene.wayfinding.layouts[crowd.layout];
        for (index, group, itinerary) in scene.itineraries() {
            for agent in group.agents.clone() {
                if !crowd.is(agent, |pack| pack.travelling) || !crowd.has_goal(agent) {
                    continue;
                }
                let (journey, (pack, lane)) = (crowd.journeys[agent], crowd.slot(agent));
                let step =
                    Segment::new(Vec2::new(pack.before[0].0[lane], pack.before[1].0[lane]), crowd.position(agent).xy());
                let touch = pack.wall_gap.0[lane] * TOUCH;
                let reach = step.length() + touch;
                let is_at = |&at: &usize| {
                    let stop = &itinerary.stops[at];
                    stop.place.is_near(step.b, reach) && reaches(stop, step, touch) && !layout.is_shut(index, at)
                };
                if journey.stop < itinerary.waypoints {
                    // Nobody steers into a wall, so a waypoint on one is reached from further off.
                    let stop = &itinerary.stops[journey.stop];
                    let is_beside = stop.is_in_wall && reaches(stop, step, 3.0 * crowd.radius(agent));
                    if is_beside || is_at(&journey.stop) {
                        crowd.journeys[agent].stop += 1;
                        scene.direct(crowd, agent);
                    }
                } else if let Some(stop) = (itinerary.waypoints..itinerary.stops.len()).find(is_at) {
                    scene.send(crowd, agent, Journey { stop, ..journey });
                    self.queues.iter_mut().for_each(|queues| queues.leave(agent));
                    self.leavers.add(scene, crowd, agent, (&itinerary.stops[stop], step.a), now);
                    reached.push((agent / LANES, 1 << (agent % LANES)));
                }
            }
        }
    }
}

fn reaches(stop: &Stop, step: Segment, touch: f32) -> bool {
    match stop.line {
        Some(line) => step.crossing(line).is_some() || (stop.is_in_wall && line.distance(step.b) <= touch),
        None => stop.place.figure.contains(step.b.with_z(0.0)),
    }
}
