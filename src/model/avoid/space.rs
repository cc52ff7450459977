//! The same method in three dimensions, with half-spaces, and fixed spheres in place of walls.

use super::Agent;
use super::pairs::{STILL, share_left_by};
use super::program::{Aim, PARALLEL, ROUNDING, WALL_SLACK};
use crate::geometry::Vec3;
use crate::simd::{Block, LANES, vectorize};
use crate::spatial::{Grid, Rank};

/// An agent in space.
pub(crate) type Agent3 = Agent<Vec3>;

/// A fixed obstacle in space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

/// The velocities `v` with `normal · v >= offset`. The normal has length 1.
#[derive(Clone, Copy, Debug)]
struct HalfSpace {
    normal: Vec3,
    offset: f32,
}

impl HalfSpace {
    fn violation(&self, velocity: Vec3) -> f32 {
        self.offset - self.normal.dot(velocity)
    }
}

/// The solver for space. It holds only buffers: no result depends on an earlier call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Avoider3 {
    axes: [Vec<f32>; 3],
    grid: Grid<3>,
    ranks: Vec<Rank>,
    /// The spheres' half-spaces, then the neighbours'.
    limits: Vec<HalfSpace>,
    spare_limits: Vec<HalfSpace>,
}

impl Avoider3 {
    /// Replaces `velocities` with a finite velocity for each agent, to hold for the next `dt` seconds.
    /// An agent heeds every sphere that it could reach within `time_horizon_obstacle`.
    pub(crate) fn solve(&mut self, agents: &[Agent3], spheres: &[Sphere], dt: f32, velocities: &mut Vec<Vec3>) {
        velocities.clear();
        velocities.extend(agents.iter().map(|agent| finite(agent.velocity)));
        for (axis, values) in self.axes.iter_mut().enumerate() {
            values.clear();
            values.extend(agents.iter().map(|agent| [agent.position.x, agent.position.y, agent.position.z][axis]));
        }
        self.grid.rebuild(self.axes.each_ref().map(Vec::as_slice));

        for (block, members) in self.grid.order().chunks(LANES).enumerate() {
            let steered =
                members.iter().map(|&index| index as usize).enumerate().filter(|&(_, index)| agents[index].steered);
            let (mut range_squared, mut most_neighbors) = (Block::default(), 0);
            for (lane, index) in steered.clone() {
                range_squared.0[lane] = (agents[index].neighbor_distance * agents[index].neighbor_distance).max(0.0);
                most_neighbors = agents[index].max_neighbors.clamp(most_neighbors, agents.len() - 1);
            }
            self.ranks.resize(most_neighbors, Rank::default());
            vectorize!(simd => self.grid.nearest_of_block(simd, block, range_squared.load(simd), &mut self.ranks));

            for (lane, index) in steered {
                let agent = &agents[index];
                self.limits.clear();
                self.limits.extend(spheres.iter().filter_map(|sphere| sphere_limit(agent, sphere, dt)));
                let fixed = self.limits.len();
                let ranks = self.ranks.iter().take(agent.max_neighbors);
                for rank in ranks.take_while(|rank| rank.found >> lane & 1 == 1) {
                    let other = self.grid.order()[rank.slot[lane] as usize] as usize;
                    self.limits.push(pair_limit(agent, &agents[other], index < other, dt));
                }
                velocities[index] = finite(choose(agent, &self.limits, fixed, &mut self.spare_limits));
            }
        }
    }
}

fn finite(vector: Vec3) -> Vec3 {
    if vector.length_squared().is_finite() { vector } else { Vec3::ZERO }
}

/// Always allows standing still.
fn sphere_limit(agent: &Agent3, sphere: &Sphere, dt: f32) -> Option<HalfSpace> {
    let (towards, contact) = (sphere.center - agent.position, sphere.radius + agent.radius);
    let horizon = agent.time_horizon_obstacle.max(dt);
    let reach = horizon * agent.max_speed + contact;
    (towards.length_squared() < reach * reach).then(|| {
        if towards.length_squared() <= contact * contact {
            return HalfSpace { normal: -towards.unit_or_zero(), offset: 0.0 };
        }
        let normal = cone_normal(towards, contact, finite(agent.velocity) - towards / horizon);
        HalfSpace { normal, offset: ((normal.dot(towards) + contact) / horizon).min(0.0) }
    })
}

fn pair_limit(agent: &Agent3, other: &Agent3, is_earlier: bool, dt: f32) -> HalfSpace {
    let (towards, contact) = (other.position - agent.position, other.radius + agent.radius);
    let overlapping = towards.length_squared() <= contact * contact;
    let per_horizon = 1.0 / if overlapping { dt } else { agent.time_horizon.max(dt) };
    let from_cap = finite(agent.velocity) - finite(other.velocity) - towards * per_horizon;
    let normal = if overlapping {
        let way_out = [from_cap, -towards].into_iter().find(|way| way.length_squared() > STILL);
        way_out.map_or(Vec3::new(if is_earlier { -1.0 } else { 1.0 }, 0.0, 0.0), Vec3::unit_or_zero)
    } else {
        cone_normal(towards, contact, from_cap)
    };
    let way_out = contact * per_horizon - normal.dot(from_cap);
    HalfSpace { normal, offset: normal.dot(finite(agent.velocity)) + share_left_by(other) * way_out }
}

/// The outward normal of the capped cone of colliding velocities, where it is nearest to the present one.
fn cone_normal(towards: Vec3, contact: f32, from_cap: Vec3) -> Vec3 {
    let (along, distance_squared) = (from_cap.dot(towards), towards.length_squared());
    if along < 0.0 && along * along > contact * contact * from_cap.length_squared() {
        return from_cap.unit_or_zero();
    }
    let mut hinge = towards.cross(from_cap);
    if hinge.length_squared() <= STILL * distance_squared * from_cap.length_squared().max(1.0) {
        // Dead ahead. Both of a pair pick the same hinge, and so opposite sides.
        let is_upright = towards.z.abs() > towards.x.abs() + towards.y.abs();
        hinge = if is_upright { Vec3::new(1.0, 0.0, 0.0) } else { Vec3::new(0.0, 0.0, -1.0) };
    }
    let sideways = hinge.cross(towards).unit_or_zero();
    let leg = (distance_squared - contact * contact).sqrt();
    (sideways * (leg * distance_squared.sqrt()) - towards * contact) / distance_squared
}

/// Like [`super::program::choose`], where the first `fixed` limits always hold.
fn choose(agent: &Agent3, limits: &[HalfSpace], fixed: usize, bounds: &mut Vec<HalfSpace>) -> Vec3 {
    let max_speed = agent.max_speed.max(0.0);
    let (mut velocity, met) = optimize(limits, max_speed, Aim::NearestTo(finite(agent.preferred)));
    if met < fixed {
        velocity = Vec3::ZERO;
    }
    let mut worst = 0.0;
    for (index, limit) in limits.iter().enumerate().skip(met.max(fixed)) {
        if limit.violation(velocity) > worst {
            bounds.clear();
            bounds.extend_from_slice(&limits[..fixed]);
            bounds.extend(limits[fixed..index].iter().filter_map(|other| {
                let (bisector, gap) = (other.normal - limit.normal, other.offset - limit.offset);
                let length = bisector.length();
                (length > PARALLEL).then(|| HalfSpace { normal: bisector / length, offset: gap / length })
            }));
            let (best, bounds_met) = optimize(bounds, max_speed, Aim::Along(limit.normal));
            if bounds_met == bounds.len() {
                velocity = best;
            }
            worst = limit.violation(velocity);
        }
    }
    for limit in &limits[..fixed] {
        if limit.violation(velocity) > max_speed * WALL_SLACK {
            velocity *= limit.offset / limit.normal.dot(velocity);
        }
    }
    velocity
}

/// The best velocity under as many `limits` as leave room, and their number.
fn optimize(limits: &[HalfSpace], max_speed: f32, aim: Aim<Vec3>) -> (Vec3, usize) {
    let mut velocity = best_in_ball(max_speed, aim);
    for (index, limit) in limits.iter().enumerate() {
        if limit.violation(velocity) > 0.0 {
            match best_on_plane(limit, &limits[..index], max_speed, aim) {
                Some(best) => velocity = best,
                None => return (velocity, index),
            }
        }
    }
    (velocity, limits.len())
}

fn best_in_ball(radius: f32, aim: Aim<Vec3>) -> Vec3 {
    match aim {
        Aim::NearestTo(preferred) if preferred.length_squared() <= radius * radius => preferred,
        Aim::NearestTo(direction) | Aim::Along(direction) => direction.unit_or_zero() * radius,
    }
}

/// Half the chord that the speed limit cuts from a line or plane through `foot`, its slowest point.
fn half_chord(max_speed: f32, foot: Vec3) -> Option<f32> {
    let squared = max_speed * max_speed - foot.length_squared();
    (squared >= 0.0).then(|| squared.sqrt())
}

fn best_on_plane(plane: &HalfSpace, earlier: &[HalfSpace], max_speed: f32, aim: Aim<Vec3>) -> Option<Vec3> {
    let foot = plane.normal * plane.offset;
    let flattened = |vector: Vec3| plane.normal.cross(vector.cross(plane.normal));
    let flat_aim = match aim {
        Aim::NearestTo(preferred) => Aim::NearestTo(flattened(preferred)),
        Aim::Along(unit) => Aim::Along(flattened(unit)),
    };
    let mut velocity = foot + best_in_ball(half_chord(max_speed, foot)?, flat_aim);
    for (index, other) in earlier.iter().enumerate() {
        if other.violation(velocity) > 0.0 {
            let uphill = flattened(other.normal);
            let slope = uphill.length();
            if slope > PARALLEL {
                let line_foot = foot + uphill * (other.violation(foot) / (slope * slope));
                velocity =
                    best_on_line(line_foot, plane.normal.cross(uphill) / slope, &earlier[..index], max_speed, aim)?;
            } else if other.violation(foot) > ROUNDING {
                return None;
            }
        }
    }
    Some(velocity)
}

fn best_on_line(foot: Vec3, direction: Vec3, earlier: &[HalfSpace], max_speed: f32, aim: Aim<Vec3>) -> Option<Vec3> {
    let mut high = half_chord(max_speed, foot)?;
    let mut low = -high;
    for other in earlier {
        let (gain, lack) = (other.normal.dot(direction), other.violation(foot));
        if gain > PARALLEL {
            low = low.max(lack / gain);
        } else if gain < -PARALLEL {
            high = high.min(lack / gain);
        } else if lack > ROUNDING {
            return None;
        }
    }
    let along = match aim {
        Aim::NearestTo(preferred) => preferred.dot(direction).max(low).min(high),
        Aim::Along(unit) if unit.dot(direction) > 0.0 => high,
        Aim::Along(_) => low,
    };
    (low <= high).then(|| foot + direction * along)
}
