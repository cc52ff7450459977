//! A scenario made ready for the step loop.

use std::ops::Range;

use super::alarm::Danger;
use super::building::{Door, Zone};
use super::check::MAX_AGENTS;
use super::formation::Formation;
use super::goal::{Atlas, Choice, aim, make_door, set_goal};
use super::itinerary::{Goal, Itinerary};
use super::looped::Loop;
use super::replay::{Entry, Replay};
use super::resolve::REPLAYED;
use super::shape::{Figure, figure_at, parse_wkt};
use super::spec::{self, GroupSpec, OnGoal, Spec};
use super::wayfinding::Wayfinding;
use crate::body::{Actuators, Ball, Body, Crowd, World};
use crate::error::{Error, Result};
use crate::geometry::{Geometry, Origin, Polygon, Segment, Vec2, Walls};
use crate::settings::at_most;
use crate::trajectory::Tracks;

/// A replay goes on for this many seconds after its recording ends.
const REPLAY_GRACE: f64 = 15.0;
/// The most steps in an episode.
const MAX_STEPS: usize = 10_000_000;
/// The most steps times agents in an episode that is no replay.
const MAX_AGENT_STEPS: usize = 10_000_000_000;
/// How near the centre of an agent that is not solid may come to a wall, as a share of its radius.
const SOFT_WALL_GAP: f32 = 0.1;

/// A group, with its place among the agents.
pub(crate) struct Group {
    pub name: String,
    pub spec: GroupSpec,
    pub agents: Range<usize>,
    pub actuators: Actuators,
    /// Groups with the same number are friends.
    pub side: usize,
    /// `None` for the people of a recording.
    pub start: Option<Figure>,
    /// Of several exits, the first.
    pub goal: Option<Figure>,
    /// Set if its agents may change their goal on the way.
    pub itinerary: Option<Itinerary>,
    /// Those of its itinerary.
    pub(super) exits: Vec<Figure>,
    pub formation: Option<Formation>,
    pub has_companions: bool,
    /// Those of its goal lines that lie in a wall.
    pub doors: Vec<Segment>,
    pub(super) choice: Option<Choice>,
}

impl Group {
    /// Its goal, or the exits of its itinerary or formation.
    pub(crate) fn goals(&self) -> &[Figure] {
        match &self.formation {
            _ if self.itinerary.is_some() => &self.exits,
            Some(formation) if self.goal.is_none() => &formation.exits,
            _ => self.goal.as_slice(),
        }
    }

    /// Whether its agents are people who leave the world at their goal.
    pub(crate) fn walks_out(&self) -> bool {
        self.spec.body == Body::Pedestrian && self.spec.on_goal == OnGoal::Leave
    }

    pub(super) fn set_radius(&self, crowd: &mut Crowd, agent: usize, radius: f32) {
        let (pack, lane) = crowd.slot_mut(agent);
        pack.radius.0[lane] = radius;
        pack.wall_gap.0[lane] = if self.spec.solid { radius } else { radius * SOFT_WALL_GAP };
    }
}

/// All about a scenario that stays the same from episode to episode.
pub(crate) struct Scene {
    /// Every coordinate in a scene, its spec included, is measured from here.
    pub origin: Origin,
    pub spec: Spec,
    pub steps: usize,
    /// Seconds per step.
    pub dt: f32,
    pub world: World,
    pub groups: Vec<Group>,
    pub replay: Option<Replay>,
    pub danger: Option<Danger>,
    pub looped: Option<Loop>,
    pub doors: Vec<Door>,
    pub zones: Vec<Zone>,
    pub wayfinding: Wayfinding,
    /// The floor plan and the solid polygons from which the walls were made.
    pub plan: Geometry,
    pub obstacles: Vec<Polygon>,
    /// The first agent of the replay.
    replayed: usize,
    group_of: Vec<u16>,
    /// The agents, with all but the places that depend on the seed.
    pub(super) template: Crowd,
}

impl Scene {
    /// `recording` holds the tracks of the spec's `replay`. An error has its key, but no file.
    pub(crate) fn new(spec: &Spec, recording: Option<&Tracks>) -> Result<Self> {
        let origin = recording.map_or_else(|| spec.origin(), Tracks::origin);
        let replay = recording.map(|tracks| Replay::new(tracks, origin)).transpose();
        let (replay, spec) = (replay.map_err(|error| error.under("replay"))?, &spec.seen_from(origin)?);
        let groups = groups(spec, replay.as_ref().map_or(0, |replay| replay.entries.len()))?;
        let agents = groups.last().map_or(0, |group| group.agents.end);
        let three_d = groups.iter().any(|group| group.spec.body.flies());
        let (mut plan, obstacles, balls) = layout(&spec.world).map_err(|error| error.under("world"))?;
        let looped = spec.world.looped.as_ref().and_then(Loop::new);
        let walls = match (&replay, looped) {
            (Some(replay), _) => replay.floor.walls.clone(),
            (None, Some(looped)) => {
                plan = looped.floor(0.0);
                looped.walls()
            }
            (None, None) => Walls::new(&plan, &obstacles),
        };
        if let Some(geometry) = recording.and_then(|tracks| tracks.geometry.clone()) {
            plan = geometry.mapped(|point| origin.to_local(point));
        }
        let danger = spec.alarm.as_ref().map(Danger::new);
        let mut scene = Self {
            origin,
            spec: spec.clone(),
            steps: steps(spec, replay.as_ref(), agents)?,
            danger: danger.transpose().map_err(|error| error.under("alarm"))?,
            dt: (1.0 / spec.rate) as f32,
            world: World { walls, balls, three_d },
            replayed: groups
                .iter()
                .find(|group| group.start.is_none() && group.spec.formation.is_none())
                .map_or(0, |group| group.agents.start),
            group_of: (0..).zip(&groups).flat_map(|(index, group)| group.agents.clone().map(move |_| index)).collect(),
            template: Crowd::new(agents),
            groups,
            replay,
            looped,
            doors: Vec::new(),
            zones: Vec::new(),
            wayfinding: Wayfinding::default(),
            plan,
            obstacles,
        };
        scene.bind_formations()?;
        scene.bind_building()?;
        scene.bind_itineraries()?;
        scene.bind_goals();
        scene.template = scene.equip();
        if scene.has_waiting() {
            scene.template.set_off = vec![f32::INFINITY; agents];
        }
        if let Some(recording) = recording {
            scene.template.companions = scene.recorded_companions(recording)?;
        }
        let start = scene.start(spec.seed)?;
        scene.note_companions(&start);
        scene.check_itineraries(&start)?;
        scene.check_ways_out(&start)?;
        Ok(scene)
    }

    /// Lays each formation's grid over the world. Without a start area, a group has that of its grid.
    fn bind_formations(&mut self) -> Result<()> {
        for index in 0..self.groups.len() {
            let group = &self.groups[index];
            let formation = Formation::new(self, group).map_err(|error| error.under(&group.name).under("group"))?;
            let group = &mut self.groups[index];
            group.start = group.start.take().or_else(|| formation.as_ref().map(Formation::area));
            group.formation = formation;
        }
        Ok(())
    }

    /// Finds the goal lines that are doors, and the routes by which agents choose among goals.
    fn bind_goals(&mut self) {
        let walls = self.replay.as_ref().map_or(&self.world.walls, |replay| &replay.floor.limits);
        let mut atlas = Atlas::new(walls, 0);
        for group in self.groups.iter_mut().filter(|group| group.itinerary.is_none()) {
            let goals =
                group.goal.iter_mut().chain(group.formation.iter_mut().flat_map(|formation| &mut formation.exits));
            group.doors = goals.filter_map(|goal| make_door(goal, walls, group.spec.radius.most() as f32)).collect();
            group.choice = group.has_choice().then(|| Choice::new(group, &mut atlas));
        }
    }

    /// What no agent can pass. In a replay that is more than the walls that agents sense.
    #[inline(always)]
    pub(crate) fn limits(&self) -> &Walls {
        self.replay.as_ref().map_or(&self.world.walls, |replay| &replay.floor.limits)
    }

    /// The agent's goal, if that is a door.
    pub(crate) fn door_of(&self, crowd: &Crowd, agent: usize) -> Option<Segment> {
        let [a, b] = [0, 1].map(|end| crowd.vector(agent, |pack| &pack.goal[end]).xy());
        Some(Segment::new(a, b)).filter(|goal| self.group(agent).doors.contains(goal))
    }

    pub(crate) fn agents(&self) -> usize {
        self.template.len
    }

    /// The index of the agent's group.
    #[inline(always)]
    pub(crate) fn group_index(&self, agent: usize) -> usize {
        self.group_of[agent].into()
    }

    #[inline(always)]
    pub(crate) fn group(&self, agent: usize) -> &Group {
        &self.groups[self.group_index(agent)]
    }

    /// The agent's twin in the recording.
    #[inline(always)]
    pub(crate) fn entry(&self, agent: usize) -> Option<&Entry> {
        self.replay.as_ref()?.entries.get(agent.checked_sub(self.replayed)?)
    }

    /// The agents of the recording, in order of entry.
    pub(crate) fn replayed(&self) -> Range<usize> {
        self.replayed..self.replayed + self.replay.as_ref().map_or(0, |replay| replay.entries.len())
    }

    /// The step that is nearest to a time in seconds.
    #[inline(always)]
    pub(crate) fn step_at(&self, time: f64) -> usize {
        (time * self.spec.rate + 0.5) as usize
    }

    /// The step at which the agent is due to enter the world. One of an inflow then waits until there is room.
    pub(crate) fn entry_step(&self, agent: usize) -> usize {
        let group = self.group(agent);
        match (self.entry(agent), group.spec.inflow) {
            (Some(entry), _) => self.step_at(entry.time.into()),
            (None, Some(inflow)) => self.step_at(inflow.from + (agent - group.agents.start) as f64 / inflow.rate),
            (None, None) => 0,
        }
    }

    /// The step of the alarm, or 0 without one.
    pub(crate) fn alarm_step(&self) -> usize {
        self.danger.as_ref().map_or(0, |danger| self.step_at(danger.at.into()))
    }

    /// Whether agents stand before they set off.
    pub(crate) fn has_waiting(&self) -> bool {
        self.danger.is_some() || self.groups.iter().any(|group| group.spec.premovement.is_some())
    }

    /// Whether agents enter after the start.
    pub(crate) fn has_latecomers(&self) -> bool {
        !self.replayed().is_empty() || self.groups.iter().any(|group| group.spec.inflow.is_some())
    }

    /// The agent's name in tracks: its twin's id in a plain replay, or else its number.
    pub(crate) fn id(&self, agent: usize) -> String {
        match self.entry(agent) {
            Some(entry) => entry.id.clone(),
            None if self.replay.is_some() => format!("{}-{agent}", self.group(agent).name),
            None => agent.to_string(),
        }
    }

    /// The walls as one floor plan in the user's coordinates, if there are any. A solid polygon becomes the line around it.
    pub(crate) fn floor_plan(&self) -> Option<Geometry> {
        let mut plan = self.plan.clone();
        let rings = self.obstacles.iter().flat_map(|polygon| std::iter::once(&polygon.outer).chain(&polygon.holes));
        plan.lines.extend(rings.map(|ring| ring.iter().chain(ring.first()).copied().collect()));
        (plan != Geometry::default()).then(|| plan.mapped(|point| self.origin.to_user(point)))
    }

    /// The agents with their bodies, goals and headings.
    fn equip(&self) -> Crowd {
        let mut crowd = self.template.clone();
        for group in &self.groups {
            let (spec, radius) = (&group.spec, group.spec.radius.mean() as f32);
            for agent in group.agents.clone() {
                group.set_radius(&mut crowd, agent, radius);
                let (pack, lane) = crowd.slot_mut(agent);
                pack.speed.0[lane] = spec.speed as f32;
                pack.solid |= u64::from(spec.solid) << lane;
                pack.flying |= u64::from(spec.body.flies()) << lane;
                pack.leaves |= u64::from(spec.on_goal == OnGoal::Leave) << lane;
                crowd.face(agent, direction(spec.heading));
                match (self.entry(agent), &group.goal) {
                    (Some(entry), _) => follow(&mut crowd, agent, entry, group.actuators.max_speed),
                    (None, Some(goal)) => aim(&mut crowd, agent, goal, agent - group.agents.start),
                    (None, None) => {}
                }
            }
        }
        crowd
    }
}

/// The unit vector at an angle in degrees, exact on the axes.
pub(crate) fn direction(degrees: f64) -> Vec2 {
    let (sine, cosine) = libm::sincos(degrees.to_radians());
    let clean = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value as f32 };
    Vec2::new(clean(cosine), clean(sine))
}

/// Gives an agent the place, velocity and goal of its twin.
fn follow(crowd: &mut Crowd, agent: usize, entry: &Entry, max_speed: f32) {
    crowd.set_vector(agent, |pack| &mut pack.position, entry.position.with_z(0.0));
    let headings = [entry.velocity, entry.goal - entry.position].map(Vec2::unit_or_zero);
    if let Some(heading) = headings.into_iter().find(|&heading| heading != Vec2::ZERO) {
        crowd.face(agent, heading);
    }
    set_goal(crowd, agent, [entry.goal.with_z(0.0); 2]);
    let (pack, lane) = crowd.slot_mut(agent);
    pack.speed.0[lane] = entry.velocity.length().min(max_speed);
    pack.other_goal |= 1 << lane;
}

fn groups(spec: &Spec, recorded: usize) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut sides = indexmap::IndexSet::new();
    let mut first = 0;
    for (name, group) in &spec.group {
        let count = if spec.replay.is_some() && name == REPLAYED { recorded } else { group.count.unwrap_or(0) };
        let (start, goal) = places(group, count).map_err(|error| error.under(name).under("group"))?;
        at_most("group", first + count, MAX_AGENTS, "agents")?;
        let actuators = Actuators {
            body: group.body,
            max_speed: group.max_speed as f32,
            max_turn_rate: group.max_turn_rate as f32,
            turn_gain: group.turn_gain as f32,
            throttle_gain: group.throttle_gain as f32,
            interval: (spec.decide_every as f64 / spec.rate) as f32,
        };
        let side = sides.insert_full(group.side.as_ref().unwrap_or(name)).0;
        let agents = first..first + count;
        groups.push(Group {
            name: name.clone(),
            spec: group.clone(),
            agents,
            actuators,
            side,
            start,
            goal,
            itinerary: None,
            exits: Vec::new(),
            formation: None,
            has_companions: false,
            doors: Vec::new(),
            choice: None,
        });
        first += count;
    }
    if first == 0 {
        return Err(Error::setting("group", "every group is empty").remedy("give one a `count` of at least 1"));
    }
    Ok(groups)
}

/// A group's start and goal.
fn places(group: &GroupSpec, count: usize) -> Result<(Option<Figure>, Option<Figure>)> {
    let start = figure_at(&group.start, "start")?;
    let goal = match &group.goal {
        Some(Goal::One(shape)) => Some(shape.figure().map_err(|error| error.under("goal"))?),
        // Its itinerary checks them all.
        Some(Goal::Any(exits)) => Some(exits[0].figure().map_err(|error| error.under(0).under("goal"))?),
        None => None,
    };
    for (key, figure) in [("start", &start), ("goal", &goal)] {
        let [low, high] = figure.as_ref().map_or([0.0; 2], |figure| figure.bounds()[2]);
        let problem = match figure {
            Some(Figure::Points { centers, .. }) if centers.len() < count => {
                Some((format!("{} points are too few for {count} agents", centers.len()), "give a point for each"))
            }
            Some(Figure::Lines(lines)) if lines.len() > 1 || lines[0].len() > 2 => {
                Some(("this line has more than two points".to_owned(), "give its two ends"))
            }
            Some(_) if !group.body.flies() && (low > 0.0 || high < 0.0) => {
                Some((format!("a {} stays at z = 0", group.body.name()), "leave z out"))
            }
            _ => None,
        };
        if let Some((message, remedy)) = problem {
            return Err(Error::setting(key, message).remedy(remedy));
        }
    }
    Ok((start, goal))
}

fn steps(spec: &Spec, replay: Option<&Replay>, agents: usize) -> Result<usize> {
    let Some(duration) = spec.duration.or(replay.map(|replay| f64::from(replay.duration) + REPLAY_GRACE)) else {
        return Err(
            Error::input("the key `duration` is missing").remedy("add the episode's seconds, as `duration = 10`")
        );
    };
    let steps = (duration * spec.rate).round() as usize;
    if steps == 0 {
        return Err(Error::setting("duration", "it is shorter than one step").remedy("give the episode's seconds"));
    }
    at_most("duration", steps, MAX_STEPS, "steps")?;
    if replay.is_none() {
        at_most("duration", steps.saturating_mul(agents), MAX_AGENT_STEPS, "steps times agents")?;
    }
    Ok(steps)
}

/// The floor plan, the solid polygons and the solid balls of a world.
fn layout(world: &spec::World) -> Result<(Geometry, Vec<Polygon>, Vec<Ball>)> {
    let mut plan = world.geometry.as_deref().map_or(Ok(Geometry::default()), |text| parse_wkt(text, "geometry"))?;
    let solid = |polygons: Vec<Polygon>, z: Option<[f64; 2]>| match z {
        Some(_) => Err(Error::setting("z", "walls are infinitely high").remedy("remove it, or use spheres")),
        None => polygons.iter().try_for_each(Polygon::check).map(|()| polygons),
    };
    match figure_at(&world.arena, "arena")? {
        Some(Figure::Area { polygons, z }) if plan.areas.is_empty() => {
            plan.areas = solid(polygons, z).map_err(|error| error.under("arena"))?;
        }
        Some(Figure::Area { .. }) => {
            return Err(Error::setting("arena", "`geometry` has a walkable area already").remedy("give one of the two"));
        }
        Some(_) => return Err(Error::setting("arena", "it encloses no floor").remedy("give a box or a polygon")),
        None => {}
    }
    let (mut obstacles, mut balls) = (Vec::new(), Vec::new());
    for (index, shape) in world.obstacles.iter().enumerate() {
        let place = |error: Error| error.under(index).under("obstacles");
        match shape.figure().map_err(place)? {
            Figure::Area { polygons, z } => obstacles.extend(solid(polygons, z).map_err(place)?),
            Figure::Lines(lines) => plan.lines.extend(lines),
            Figure::Ball { radius, .. } | Figure::Points { radius, .. } if radius <= 0.0 => {
                return Err(place(Error::input("a point is no obstacle").remedy("give it a `radius`")));
            }
            Figure::Ball { center, radius } => balls.push(Ball { center, radius }),
            Figure::Points { centers, radius } => balls.extend(centers.iter().map(|&center| Ball { center, radius })),
        }
    }
    Ok((plan, obstacles, balls))
}
