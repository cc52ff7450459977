//! Each agent's way to its goal.

use std::sync::Arc;

use super::formation::round_standing;
use super::goal::{Atlas, Ways, ends};
use super::routes::{Cursor, Field, Routes};
use super::scene::{Group, Scene, direction};
use super::shape::Figure;
use crate::body::{Ball, Crowd, Journey};
use crate::error::Result;
use crate::geometry::{Geometry, Polygon, Segment, Vec2, Vec3, Walls};

/// Routes and ORCA see a disc as the polygon of this many sides around it.
const DISC_SIDES: usize = 12;

/// One who walks on beyond an exit heads for a point this many metres away.
const FAR_AHEAD: f32 = 10.0;

/// The routes of a scene.
pub(crate) struct Navigation {
    /// What agents steer clear of: the walls less their doors, and the balls' cross-sections at z = 0.
    walls: Walls,
    /// What routes lead round: the same with every door shut, so that none leads outside.
    limits: Walls,
    /// For each group. Ships and replays have none, and the scene has those of itineraries.
    ways: Vec<Option<GroupWays>>,
}

/// The ways of a group, with the ends of each of its destinations.
type GroupWays = (Arc<Ways>, Vec<[Vec3; 2]>);

impl Navigation {
    pub(crate) fn new(scene: &Scene) -> Result<Self> {
        let (walls, limits) = outlines(scene);
        let (mut atlas, has_discs) = (Atlas::new(&limits, 0), discs(scene).next().is_some());
        let way = |group: &Group| {
            if group.goals().is_empty() || group.spec.body.flies() || group.itinerary.is_some() {
                return Ok(None);
            }
            // Those by which its agents chose their goals do not lead round discs.
            let known = group.choice.as_ref().filter(|_| !has_discs).and_then(|choice| choice.ways.clone());
            let ways = known.map_or_else(|| atlas.ways(group, &group.destinations()).map(Arc::new), Ok)?;
            Ok(Some((ways, group.destinations().iter().map(|goal| ends(goal, 0)).collect())))
        };
        let ways = scene.groups.iter().map(way).collect::<Result<_>>()?;
        let doors: Vec<Segment> = scene.groups.iter().flat_map(|group| &group.doors).copied().collect();
        Ok(Self { walls: if doors.is_empty() { walls } else { walls.opened(&doors) }, limits, ways })
    }

    /// What agents steer clear of, while the doors stand as in `crowd`.
    #[inline]
    pub(crate) fn walls<'a>(&'a self, scene: &'a Scene, crowd: &Crowd) -> &'a Walls {
        if crowd.layout == 0 { &self.walls } else { &scene.wayfinding.layouts[crowd.layout].steering }
    }

    /// The point that an agent with a goal should head for, passing corners and spheres at `clearance`.
    pub(crate) fn next_point(
        &self,
        scene: &Scene,
        crowd: &Crowd,
        agent: usize,
        clearance: f32,
        cursor: &mut Cursor,
    ) -> Vec3 {
        let position = crowd.position(agent);
        if let Some(outward) = crowd.journeys.get(agent).and_then(|journey| journey.outward) {
            return position + outward.with_z(0.0) * FAR_AHEAD;
        }
        let Some((routes, field, limits)) = self.way(scene, crowd, agent) else {
            return past_spheres(&scene.world.balls, position, crowd.goal(agent), clearance);
        };
        let next = routes.next_point(limits, field, position.xy(), clearance, cursor);
        if crowd.standing_groups.is_empty() {
            return next.with_z(position.z);
        }
        round_standing(&crowd.standing_groups, limits, position.xy(), next, clearance).with_z(position.z)
    }

    /// Whether walls keep an agent from its goal, and from any other place that would do.
    pub(super) fn is_lost(&self, scene: &Scene, crowd: &Crowd, agent: usize) -> bool {
        let here = crowd.position(agent);
        let is_there = scene.group(agent).goal.as_ref().is_some_and(|goal| goal.contains(here));
        let way = self.way(scene, crowd, agent).filter(|_| !is_there);
        way.is_some_and(|(routes, field, limits)| routes.length(limits, field, here.xy()).is_none())
    }

    /// The route of an agent from where it is to its goal, by way of its waypoints. `crowd` is an episode's start.
    pub(crate) fn route(&self, scene: &Scene, crowd: &mut Crowd, agent: usize) -> Vec<Vec2> {
        let (start, waypoints) = (crowd.position(agent), scene.group(agent).spec.waypoints.len());
        let mut route = vec![start.xy()];
        for stop in 0..=waypoints {
            let here = route[route.len() - 1];
            if stop > 0 {
                // A step short of a waypoint on a wall, so as to be on the floor.
                let back = route.iter().rev().nth(1).map_or(Vec2::ZERO, |&before| (before - here).unit_or_zero());
                crowd.set_vector(agent, |pack| &mut pack.position, (here + back * 0.01).with_z(0.0));
                crowd.journeys[agent].stop = stop;
                scene.direct(crowd, agent);
            }
            let from = crowd.position(agent).xy();
            let leg =
                self.way(scene, crowd, agent).and_then(|(routes, field, limits)| routes.path(limits, field, from));
            route.extend(leg.into_iter().flatten().skip(1));
        }
        crowd.set_vector(agent, |pack| &mut pack.position, start);
        route
    }

    #[inline]
    fn way<'a>(&'a self, scene: &'a Scene, crowd: &Crowd, agent: usize) -> Option<(&'a Routes, &'a Field, &'a Walls)> {
        if let Some((replay, entry)) = scene.replay.as_ref().zip(scene.entry(agent)) {
            return Some((&replay.routes, &entry.field, &self.limits));
        }
        let Some((ways, destinations)) = &self.ways[scene.group_index(agent)] else {
            let Journey { stop, layout, .. } = *crowd.journeys.get(agent)?;
            return scene.wayfinding.layouts[layout].way(scene.group_index(agent), stop);
        };
        let Ways { routes, fields } = &**ways;
        let group = scene.group(agent);
        let index = match group.goal {
            Some(Figure::Points { .. }) => agent - group.agents.start,
            _ if fields.len() == 1 => 0,
            _ => {
                let own = [0, 1].map(|end| crowd.vector(agent, |pack| &pack.goal[end]));
                destinations.iter().position(|&ends| ends == own).unwrap_or(0)
            }
        };
        Some((routes, &fields[index], &self.limits))
    }
}

/// What agents steer clear of, and what routes lead round, before any door is cut into them.
pub(super) fn outlines(scene: &Scene) -> (Walls, Walls) {
    if discs(scene).next().is_none() || scene.groups.iter().all(|group| group.spec.body.flies()) {
        return (scene.world.walls.clone(), scene.limits().clone());
    }
    let walls = with_discs(scene, &scene.plan);
    (walls.clone(), walls)
}

/// The walls of `plan`, with the scene's obstacles and the cross-sections of its balls.
pub(super) fn with_discs(scene: &Scene, plan: &Geometry) -> Walls {
    Walls::new(plan, &Vec::from_iter(scene.obstacles.iter().cloned().chain(discs(scene))))
}

fn discs(scene: &Scene) -> impl Iterator<Item = Polygon> {
    scene.world.balls.iter().filter_map(cross_section)
}

fn cross_section(ball: &Ball) -> Option<Polygon> {
    let square = ball.radius * ball.radius - ball.center.z * ball.center.z;
    let step = 360.0 / DISC_SIDES as f64;
    let reach = square.sqrt() / direction(step / 2.0).x;
    let corner = |side: usize| (ball.center.xy() + direction(step * side as f64) * reach).into();
    (square > 0.0).then(|| Polygon { outer: (0..DISC_SIDES).map(corner).collect(), holes: Vec::new() })
}

/// `goal`, or a point on the tangent to the first sphere on the straight way there.
fn past_spheres(balls: &[Ball], position: Vec3, goal: Vec3, clearance: f32) -> Vec3 {
    let (length, heading) = ((goal - position).length(), (goal - position).unit_or_zero());
    let in_the_way = balls.iter().filter_map(|ball| {
        let offset = ball.center - position;
        let along = offset.dot(heading);
        let miss = (offset - heading * along).length();
        (along > 0.0 && along < length && miss < ball.radius + clearance).then_some((along, ball))
    });
    let Some((_, ball)) = in_the_way.min_by(|a, b| a.0.total_cmp(&b.0)) else { return goal };
    let (distance, towards) = ((ball.center - position).length(), (ball.center - position).unit_or_zero());
    let sides = [heading, Vec2::new(0.6, 0.8).with_z(0.0), Vec3::new(0.0, 0.0, 1.0)];
    let sides = sides.map(|side| side - towards * side.dot(towards));
    let side = sides.into_iter().find(|side| side.length() > 1e-4).unwrap_or(heading).unit_or_zero();
    let sine = ((ball.radius + clearance) / distance).min(1.0);
    position + (towards * (1.0 - sine * sine).sqrt() + side * sine) * length
}
