//! The state of all agents, stored 16 to a pack so that one vector operation serves a whole pack.

use std::ops::Range;

use indexmap::IndexMap;

use super::Ball;
use crate::geometry::{Vec2, Vec3};
use crate::simd::{Block, LANES, lanes_of};
use crate::spatial::{Grid, Neighbor};

/// A set of a pack's agents, one bit each.
pub(crate) type Lanes = u64;

/// Sixteen agents.
#[derive(Clone, Default)]
pub(crate) struct Pack {
    /// Each agent's place in the crowd.
    pub number: Block,
    pub position: [Block; 3],
    /// x and y before this step's move.
    pub before: [Block; 2],
    /// The heading: a unit vector.
    pub forward: [Block; 3],
    /// The unit vector towards which a positive turn takes the heading.
    pub left: [Block; 3],
    pub speed: Block,
    /// Radians per second: towards `left`, and about `left`.
    pub spin: [Block; 2],
    /// How fast the heading changes, without a sign.
    pub turn_rate: Block,
    pub radius: Block,
    /// How far walls keep the centre away.
    pub wall_gap: Block,
    /// The two ends of a goal line, or twice the centre of any other goal.
    pub goal: [[Block; 3]; 2],
    pub goal_radius: Block,
    /// What the controller asks for: turn, pitch and throttle from 0 to 1, or a pedestrian's velocity.
    pub controls: [Block; 3],
    /// In the world now.
    pub present: Lanes,
    /// In the world, and not yet at the goal.
    pub travelling: Lanes,
    /// Has reached the goal.
    pub finished: Lanes,
    pub dead: Lanes,
    /// Was in contact, while travelling, since the last decision.
    pub touched: Lanes,
    /// Pushes and is pushed.
    pub solid: Lanes,
    pub flying: Lanes,
    pub line_goal: Lanes,
    pub ball_goal: Lanes,
    /// Has a goal that is tested agent by agent: an area, or the exit of a recorded person.
    pub other_goal: Lanes,
    /// Leaves the world at its goal.
    pub leaves: Lanes,
    /// Stays where a formation put it, whatever its controller asks.
    pub standing: Lanes,
    /// Gets its controls from outside at this decision, so no model may count on it to yield.
    pub remote: Lanes,
}

impl Pack {
    /// Marks `lanes` as at their goal, and takes out of the world those who leave there.
    #[inline(always)]
    pub(crate) fn finish(&mut self, lanes: Lanes) {
        self.finished |= lanes;
        self.travelling &= !lanes;
        self.present &= !(lanes & self.leaves);
    }

    /// Those in the world, less those who have left it and only walk on beyond their exit.
    #[inline(always)]
    pub(crate) fn counted(&self) -> Lanes {
        self.present & !(self.finished & self.leaves)
    }
}

/// Where an agent is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Waiting,
    Travelling,
    /// Held in its place by a formation.
    Standing,
    /// At its goal, and still in the world.
    Arrived,
    /// Left the world at its goal.
    Finished,
    Dead,
}

impl State {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Travelling => "travelling",
            Self::Standing => "standing",
            Self::Arrived => "arrived",
            Self::Finished => "finished",
            Self::Dead => "dead",
        }
    }
}

/// All agents of an episode. Agent `i` is lane `i % 16` of pack `i / 16`.
#[derive(Clone, Default)]
pub(crate) struct Crowd {
    pub packs: Vec<Pack>,
    pub len: usize,
    /// Whether it holds several episodes, and agent `i` of episode `e` is lane `e` of pack `i`.
    pub is_ensemble: bool,
    /// For each agent, a number that it shares with its companions, or `None` if it is alone. Empty if all are alone.
    pub companions: Vec<Option<u32>>,
    /// A circle round each group that stands.
    pub standing_groups: Vec<Ball>,
    /// For each agent, the second at which it set off, or infinity until then. Empty if nobody waits.
    pub set_off: Vec<f32>,
    /// How the doors stand, as an index of the scene's layouts. At 0 all are open.
    pub layout: usize,
    /// For each agent. Empty unless a group has an itinerary.
    pub journeys: Vec<Journey>,
}

/// Where an agent with an itinerary is going.
#[derive(Clone, Copy, Default)]
pub(crate) struct Journey {
    /// Its next waypoint, or its exit.
    pub stop: usize,
    /// The layout whose routes it follows.
    pub layout: usize,
    /// The direction in which it walks on, once it has passed its exit.
    pub outward: Option<Vec2>,
}

#[inline(always)]
pub(super) fn read(columns: &[Block; 3], lane: usize) -> Vec3 {
    Vec3::new(columns[0].0[lane], columns[1].0[lane], columns[2].0[lane])
}

#[inline(always)]
pub(crate) fn put(columns: &mut [Block; 3], lane: usize, value: Vec3) {
    (columns[0].0[lane], columns[1].0[lane], columns[2].0[lane]) = (value.x, value.y, value.z);
}

impl Crowd {
    /// `len` agents that have not entered yet.
    pub(crate) fn new(len: usize) -> Self {
        let numbers = |pack: usize| Block(std::array::from_fn(|lane| (pack * LANES + lane) as f32));
        let packs = (0..len.div_ceil(LANES)).map(|pack| Pack { number: numbers(pack), ..Pack::default() });
        Self { packs: packs.collect(), len, ..Self::default() }
    }

    #[inline(always)]
    pub(crate) fn slot(&self, agent: usize) -> (&Pack, usize) {
        (&self.packs[agent / LANES], agent % LANES)
    }

    #[inline(always)]
    pub(crate) fn slot_mut(&mut self, agent: usize) -> (&mut Pack, usize) {
        (&mut self.packs[agent / LANES], agent % LANES)
    }

    /// An agent's entry in one of the packs' columns.
    #[inline(always)]
    pub(crate) fn value(&self, agent: usize, column: impl Fn(&Pack) -> &Block) -> f32 {
        let (pack, lane) = self.slot(agent);
        column(pack).0[lane]
    }

    /// An agent's entry in one of the packs' triples of columns.
    #[inline(always)]
    pub(crate) fn vector(&self, agent: usize, columns: impl Fn(&Pack) -> &[Block; 3]) -> Vec3 {
        let (pack, lane) = self.slot(agent);
        read(columns(pack), lane)
    }

    #[inline(always)]
    pub(crate) fn set_vector(&mut self, agent: usize, columns: impl Fn(&mut Pack) -> &mut [Block; 3], value: Vec3) {
        let (pack, lane) = self.slot_mut(agent);
        put(columns(pack), lane, value);
    }

    /// Whether an agent is in one of the packs' sets.
    #[inline(always)]
    pub(crate) fn is(&self, agent: usize, set: impl Fn(&Pack) -> Lanes) -> bool {
        let (pack, lane) = self.slot(agent);
        set(pack) >> lane & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn position(&self, agent: usize) -> Vec3 {
        self.vector(agent, |pack| &pack.position)
    }

    #[inline(always)]
    pub(crate) fn forward(&self, agent: usize) -> Vec3 {
        self.vector(agent, |pack| &pack.forward)
    }

    #[inline(always)]
    pub(crate) fn velocity(&self, agent: usize) -> Vec3 {
        self.forward(agent) * self.value(agent, |pack| &pack.speed)
    }

    #[inline(always)]
    pub(crate) fn radius(&self, agent: usize) -> f32 {
        self.value(agent, |pack| &pack.radius)
    }

    /// Of all agents, in the world or not.
    pub(crate) fn largest_radius(&self) -> f32 {
        self.packs.iter().flat_map(|pack| pack.radius.0).fold(0.0, f32::max)
    }

    pub(crate) fn has_goal(&self, agent: usize) -> bool {
        self.is(agent, |pack| pack.line_goal | pack.ball_goal | pack.other_goal)
    }

    /// Whether the agent is yet to set off.
    #[inline(always)]
    pub(crate) fn hesitates(&self, agent: usize) -> bool {
        self.set_off.get(agent) == Some(&f32::INFINITY)
    }

    /// The agents of each walking group. Companions share a number, and the index that `group_of` gives them.
    pub(crate) fn walking_groups(&self, group_of: impl Fn(usize) -> usize) -> Vec<Vec<usize>> {
        let mut groups: IndexMap<(usize, u32), Vec<usize>> = IndexMap::new();
        for (agent, number) in self.companions.iter().enumerate() {
            if let Some(number) = *number {
                groups.entry((group_of(agent), number)).or_default().push(agent);
            }
        }
        groups.into_values().collect()
    }

    /// The centre of the agent's goal.
    pub(crate) fn goal(&self, agent: usize) -> Vec3 {
        (self.vector(agent, |pack| &pack.goal[0]) + self.vector(agent, |pack| &pack.goal[1])) * 0.5
    }

    /// Turns the agent, level, to the unit vector `heading`.
    pub(crate) fn face(&mut self, agent: usize, heading: Vec2) {
        self.set_vector(agent, |pack| &mut pack.forward, heading.with_z(0.0));
        self.set_vector(agent, |pack| &mut pack.left, heading.perp().with_z(0.0));
    }

    /// Brings a waiting agent into the world.
    pub(crate) fn admit(&mut self, agent: usize) {
        let (pack, lane) = self.slot_mut(agent);
        pack.present |= 1 << lane;
        pack.travelling |= 1 << lane;
    }

    /// Makes an agent stand for the whole episode, with no goal.
    pub(crate) fn hold(&mut self, agent: usize) {
        let (pack, lane) = self.slot_mut(agent);
        pack.standing |= 1 << lane;
        pack.speed.0[lane] = 0.0;
        for goals in [&mut pack.line_goal, &mut pack.ball_goal, &mut pack.other_goal] {
            *goals &= !(1 << lane);
        }
    }

    pub(crate) fn state(&self, agent: usize) -> State {
        let is = |set: fn(&Pack) -> Lanes| self.is(agent, set);
        match (is(|pack| pack.dead), is(|pack| pack.finished), is(Pack::counted)) {
            (true, _, _) => State::Dead,
            (_, true, true) => State::Arrived,
            (_, true, false) => State::Finished,
            (_, false, true) if is(|pack| pack.standing) => State::Standing,
            (_, false, true) => State::Travelling,
            (_, false, false) => State::Waiting,
        }
    }

    /// The agents among `agents` that are in a set, in order.
    #[inline(always)]
    pub(crate) fn select(&self, agents: Range<usize>, set: impl Fn(&Pack) -> Lanes) -> impl Iterator<Item = usize> {
        spans(agents).flat_map(move |(index, lanes)| {
            lanes_of(lanes & set(&self.packs[index])).map(move |lane| index * LANES + lane)
        })
    }

    /// The agents that are in the world, in order.
    #[inline(always)]
    pub(crate) fn present(&self) -> impl Iterator<Item = usize> {
        self.select(0..self.len, |pack| pack.present)
    }

    pub(crate) fn count(&self, set: impl Fn(&Pack) -> Lanes) -> usize {
        self.packs.iter().map(|pack| set(pack).count_ones() as usize).sum()
    }
}

/// The packs that hold `agents`, each with their lanes in it.
#[inline(always)]
pub(crate) fn spans(agents: Range<usize>) -> impl Iterator<Item = (usize, Lanes)> {
    (agents.start / LANES..agents.end.div_ceil(LANES)).map(move |index| {
        let below = |agent: usize| (1 << agent.saturating_sub(index * LANES).min(LANES)) - 1;
        (index, below(agents.end) & !below(agents.start))
    })
}

/// Finds agents by place, in a crowd too large to test them all.
#[derive(Default)]
pub(crate) struct Locator {
    /// The agents that were listed; the grid's indices are places in this list.
    pub agents: Vec<usize>,
    pub grid: Grid<3>,
    /// The largest radius among them.
    pub radius: f32,
    places: [Vec<f32>; 3],
}

impl Locator {
    pub(crate) fn rebuild(&mut self, crowd: &Crowd, agents: impl Iterator<Item = usize>) {
        self.agents.clear();
        self.agents.extend(agents);
        for (axis, places) in self.places.iter_mut().enumerate() {
            places.clear();
            places.extend(self.agents.iter().map(|&agent| crowd.value(agent, |pack| &pack.position[axis])));
        }
        self.radius = self.agents.iter().map(|&agent| crowd.radius(agent)).fold(0.0, f32::max);
        self.grid.rebuild([&self.places[0], &self.places[1], &self.places[2]]);
    }

    /// Lists each agent a second time, as the number `first` plus its own, and `shift` of its x further along x.
    pub(crate) fn add_images(&mut self, first: usize, shift: impl Fn(f32) -> f32) {
        let count = self.agents.len();
        self.agents.extend_from_within(..);
        self.places.iter_mut().for_each(|places| places.extend_from_within(..));
        self.agents[count..].iter_mut().for_each(|agent| *agent += first);
        self.places[0][count..].iter_mut().for_each(|x| *x += shift(*x));
        self.grid.rebuild([&self.places[0], &self.places[1], &self.places[2]]);
    }

    /// Visits each listed agent whose centre is nearer than `range`.
    pub(crate) fn for_each_within(&self, point: Vec3, range: f32, mut visit: impl FnMut(usize)) {
        self.grid.for_each_within([point.x, point.y, point.z], range, |index, _| visit(self.agents[index]));
    }

    /// Puts the `count` nearest listed agents in `found`, nearest first, with their numbers as `index`.
    pub(crate) fn nearest(&self, point: Vec3, count: usize, found: &mut Vec<Neighbor>) {
        self.grid.nearest([point.x, point.y, point.z], count, 1e18, found);
        found.iter_mut().for_each(|neighbor| neighbor.index = self.agents[neighbor.index]);
    }
}
