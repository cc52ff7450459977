//! Agents entering the world and reaching their goals.

use std::ops::Range;

use super::inflow::Inflows;
use super::journeys::{Journeys, TOUCH};
use crate::body::{Crowd, Lanes, Pack, Vectors};
use crate::geometry::{Segment, Vec2, Vec3};
use crate::scenario::Scene;
use crate::simd::*;

/// The lanes that crossed their finish line in this step, or are within their goal's radius.
#[inline(always)]
pub(super) fn reached<S: Simd, const THREE_D: bool>(simd: S, pack: &Pack) -> Lanes {
    let offset = Vectors::<S, THREE_D>::load(simd, &pack.position) - Vectors::load(simd, &pack.goal[0]);
    let mut lanes = 0;
    if pack.travelling & pack.ball_goal != 0 {
        let radius = pack.goal_radius.load(simd);
        lanes |= pack.ball_goal & offset.dot(offset).simd_lt(radius * radius).to_bitmask();
    }
    if pack.travelling & pack.line_goal != 0 {
        let (start_x, start_y) = (pack.goal[0][0].load(simd), pack.goal[0][1].load(simd));
        let (line_x, line_y) = (pack.goal[1][0].load(simd) - start_x, pack.goal[1][1].load(simd) - start_y);
        let (old_x, old_y) = (pack.before[0].load(simd) - start_x, pack.before[1].load(simd) - start_y);
        let (side, old_side) = (line_x * offset.y - line_y * offset.x, line_x * old_y - line_y * old_x);
        let crossed = pack.line_goal & (side.simd_gt(0.0) ^ old_side.simd_gt(0.0)).to_bitmask();
        if crossed != 0 {
            let share = old_side / (old_side - side);
            let along = (old_x + (offset.x - old_x) * share) * line_x + (old_y + (offset.y - old_y) * share) * line_y;
            lanes |= crossed & (along.simd_ge(0.0) & along.simd_le(line_x * line_x + line_y * line_y)).to_bitmask();
        }
    }
    lanes & pack.travelling
}

/// No centre passes a wall, so a door in one is reached by coming as near as the wall lets the agent.
fn touches_its_door(scene: &Scene, crowd: &Crowd, agent: usize) -> bool {
    let reach = crowd.value(agent, |pack| &pack.wall_gap) * TOUCH;
    scene.door_of(crowd, agent).is_some_and(|door| door.distance(crowd.position(agent).xy()) <= reach)
}

/// Who has entered and who has finished, and when.
pub(super) struct Progress {
    /// The next person of the recording to enter.
    next: usize,
    /// Whether any goal is tested agent by agent.
    one_by_one: bool,
    /// Whether any goal line is a door.
    has_doors: bool,
    inflows: Option<Inflows>,
    pub journeys: Option<Journeys>,
    /// Packs, with their lanes that reached a goal in this step.
    pub reached: Vec<(usize, Lanes)>,
    /// The step at which each agent reached its goal.
    pub finished_at: Vec<Option<u32>>,
    /// The first agent to reach its goal, and where everyone was then.
    pub winner: Option<(usize, Vec<Vec3>)>,
}

impl Progress {
    pub(super) fn new(scene: &Scene) -> Self {
        let area = |group: &crate::scenario::Group| matches!(group.goal, Some(crate::scenario::Figure::Area { .. }));
        let plain = || scene.groups.iter().filter(|group| group.itinerary.is_none());
        Self {
            next: scene.replayed().start,
            one_by_one: scene.replay.is_some() || plain().any(area),
            has_doors: plain().any(|group| !group.doors.is_empty()),
            inflows: Inflows::new(scene),
            journeys: Journeys::new(scene),
            reached: Vec::new(),
            finished_at: vec![None; scene.agents()],
            winner: None,
        }
    }

    /// Lets in the people whose time has come.
    #[inline(always)]
    pub(super) fn admit(&mut self, scene: &Scene, crowd: &mut Crowd, step: usize) {
        while self.next < scene.replayed().end && scene.entry_step(self.next) <= step {
            crowd.admit(self.next);
            self.next += 1;
        }
        if let Some(inflows) = &mut self.inflows {
            inflows.admit(scene, crowd, step);
        }
    }

    /// The step at which an agent that has entered did so.
    pub(super) fn entered_at(&self, scene: &Scene, agent: usize) -> usize {
        let own = self.inflows.as_ref().and_then(|inflows| inflows.entered_at[agent]);
        own.map_or_else(|| scene.entry_step(agent), |step| step as usize)
    }

    /// The step by which `share` of those `agents` that have a goal had reached it, if they have.
    pub(super) fn egress_step(&self, crowd: &Crowd, agents: Range<usize>, share: f64) -> Option<usize> {
        let mut steps = Vec::from_iter(agents.filter(|&agent| crowd.has_goal(agent)).map(|at| self.finished_at[at]));
        steps.sort_unstable_by_key(|step| step.unwrap_or(u32::MAX));
        let needed = (share * steps.len() as f64 - 1e-9).ceil() as usize;
        needed.checked_sub(1).map_or(Some(0), |last| steps[last].map(|step| step as usize))
    }

    /// Marks those who have reached their goal by `step`, and takes out of the world those who leave there.
    #[inline(always)]
    pub(super) fn settle(&mut self, scene: &Scene, crowd: &mut Crowd, step: usize) {
        if self.one_by_one {
            let arrived =
                crowd.select(0..crowd.len, |pack| pack.travelling & pack.other_goal).filter(|&agent| {
                    match (scene.entry(agent), &scene.group(agent).goal) {
                        (Some(entry), _) => match entry.leaves_at {
                            Some(time) => step >= scene.step_at(time.into()),
                            None => {
                                let [x, y] =
                                    [0, 1].map(|axis| crowd.packs[agent / LANES].before[axis].0[agent % LANES]);
                                let step = Segment::new(Vec2::new(x, y), crowd.position(agent).xy());
                                entry.has_arrived(step.b, scene.limits()) || entry.steps_out(step)
                            }
                        },
                        (None, goal) => goal.as_ref().is_some_and(|goal| goal.contains(crowd.position(agent))),
                    }
                });
            self.reached.extend(arrived.map(|agent| (agent / LANES, 1 << (agent % LANES))));
        }
        if self.has_doors {
            let walking = crowd.select(0..crowd.len, |pack| pack.travelling & pack.line_goal);
            let at_door = walking.filter(|&agent| touches_its_door(scene, crowd, agent));
            self.reached.extend(at_door.map(|agent| (agent / LANES, 1 << (agent % LANES))));
        }
        if let Some(journeys) = &mut self.journeys {
            journeys.settle(scene, crowd, &mut self.reached, step);
        }
        if !self.reached.is_empty() {
            self.finish(crowd, step);
        }
        if let Some(journeys) = &mut self.journeys {
            journeys.leavers.update(scene, crowd, step);
        }
    }

    fn finish(&mut self, crowd: &mut Crowd, step: usize) {
        if self.winner.is_none() {
            let first = self.reached.iter().map(|&(pack, lanes)| pack * LANES + lanes.trailing_zeros() as usize).min();
            self.winner = first.map(|first| (first, (0..crowd.len).map(|agent| crowd.position(agent)).collect()));
        }
        for (index, lanes) in self.reached.drain(..) {
            crowd.packs[index].finish(lanes);
            lanes_of(lanes).for_each(|lane| self.finished_at[index * LANES + lane] = Some(step as u32));
        }
    }
}
