//! Each agent's way to its goal.

use super::formation::round_standing;
use super::routes::{Cursor, Field, Routes, Target};
use super::scene::{Party, Scene, direction};
use super::shape::Figure;
use crate::body::{Ball, Crowd};
use crate::error::Result;
use crate::geometry::{Polygon, Vec2, Vec3, Walls};
use crate::settings::at_most;

/// Routes and ORCA see a disc as the polygon of this many sides around it.
const DISC_SIDES: usize = 12;
/// The most goals times corners in a group: each goal stores its distance from every corner.
const MAX_FIELD_ENTRIES: usize = 50_000_000;

/// The routes of a scene.
pub(crate) struct Navigation {
    /// The walls, and the balls' cross-sections at z = 0.
    pub walls: Walls,
    /// For each party: its routes, and a field for its goal, for each agent's, or for each exit of its formation.
    /// Ships and replays have none.
    ways: Vec<Option<(Routes, Vec<Field>)>>,
}

impl Navigation {
    pub(crate) fn new(scene: &Scene) -> Result<Self> {
        let discs: Vec<Polygon> = scene.world.balls.iter().filter_map(cross_section).collect();
        let walls = if discs.is_empty() || scene.parties.iter().all(|party| party.spec.body.flies()) {
            scene.world.walls.clone()
        } else {
            Walls::new(&scene.plan, &[&scene.obstacles[..], &discs].concat(), |_, _| false)
        };
        let way = |party: &Party| {
            if party.goals().is_empty() || party.spec.body.flies() {
                return Ok(None);
            }
            let routes = Routes::new(&walls, party.spec.radius as f32).map_err(|error| error.under("world"))?;
            let targets: Vec<Target> = match party.goal {
                Some(Figure::Points { .. }) => {
                    party.agents.clone().map(|agent| target(&scene.template, agent)).collect()
                }
                Some(_) => party.agents.clone().take(1).map(|agent| target(&scene.template, agent)).collect(),
                None => party.goals().iter().filter_map(exit_target).collect(),
            };
            at_most("world", targets.len() * routes.corner_count(), MAX_FIELD_ENTRIES, "goals times corners")?;
            let fields = targets.into_iter().map(|target| routes.towards(&walls, target)).collect();
            Ok(Some((routes, fields)))
        };
        let ways = scene.parties.iter().map(way).collect::<Result<_>>()?;
        Ok(Self { walls, ways })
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
        let (routes, field) = match (&scene.replay, scene.entry(agent), &self.ways[scene.party_index(agent)]) {
            (Some(replay), Some(entry), _) => (&replay.routes, &entry.field),
            (_, _, Some((routes, fields))) => {
                let party = scene.party(agent);
                let is_its_exit = |exit: &Figure| exit_target(exit) == Some(target(crowd, agent));
                let index = match party.goal {
                    Some(_) => agent - party.agents.start,
                    None => party.goals().iter().position(is_its_exit).unwrap_or(0),
                };
                (routes, &fields[index.min(fields.len() - 1)])
            }
            _ => return past_spheres(&scene.world.balls, position, crowd.goal(agent), clearance),
        };
        let next = routes.next_point(&self.walls, field, position.xy(), clearance, cursor);
        if crowd.standing_groups.is_empty() {
            return next.with_z(position.z);
        }
        round_standing(&crowd.standing_groups, &self.walls, position.xy(), next, clearance).with_z(position.z)
    }
}

/// Where an agent's route ends.
fn target(crowd: &Crowd, agent: usize) -> Target {
    let [a, b] = [0, 1].map(|end| crowd.vector(agent, |pack| &pack.goal[end]).xy());
    if a == b { Target::Point(a) } else { Target::Line(a, b) }
}

fn exit_target(exit: &Figure) -> Option<Target> {
    match exit {
        Figure::Lines(lines) => Some(Target::Line(lines[0][0].into(), lines[0][1].into())),
        Figure::Ball { center, .. } => Some(Target::Point(center.xy())),
        _ => None,
    }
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
