//! The optional wall reflex, which overrides a controller that drives at a wall.

use crate::body::{Body, Crowd, Lanes, World};
use crate::geometry::{Segment, Vec2};
use crate::scenario::{Group, Scene};
use crate::simd::{LANES, lanes_of};

/// The reflex acts on a wall nearer than this many radii.
const REFLEX_RADII: f32 = 10.0;

/// Brakes those of a pack's `lanes` that have a wall close ahead, turns them to their freer side, and returns them.
pub(super) fn override_near_walls(scene: &Scene, group: &Group, crowd: &mut Crowd, pack: usize, lanes: Lanes) -> Lanes {
    if matches!(group.spec.body, Body::Ship | Body::Pedestrian) {
        return 0;
    }
    let mut overridden = 0;
    for lane in lanes_of(lanes) {
        let agent = pack * LANES + lane;
        let (center, heading, radius) = (crowd.position(agent).xy(), crowd.forward(agent).xy(), crowd.radius(agent));
        let range = (group.spec.ray_range as f32).max(REFLEX_RADII * radius);
        let [left, right] =
            [radius, -radius].map(|side| free_run(&scene.world, center + heading.perp() * side, heading, range));
        let radii = left.min(right) / radius;
        if radii < REFLEX_RADII {
            let (pack, limit) = (&mut crowd.packs[pack], group.actuators.max_turn_rate);
            let speed = pack.speed.0[lane];
            pack.speed.0[lane] = (speed - speed * speed / (6.0 * radius * (2.0 * radii - 3.0).max(0.001))).max(0.0);
            pack.spin[0].0[lane] = if left >= right { limit } else { -limit };
            pack.turn_rate.0[lane] = limit;
            overridden |= 1 << lane;
        }
    }
    overridden
}

/// The distance along `heading` to the first wall or ball, up to `range`.
fn free_run(world: &World, from: Vec2, heading: Vec2, range: f32) -> f32 {
    let (ray, mut nearest) = (Segment::new(from, from + heading * range), range);
    world.walls.tree().for_each_along(ray, 0.0, |_, wall| {
        nearest = ray.crossing(wall).map_or(nearest, |share| nearest.min(share * range));
    });
    for ball in &world.balls {
        let offset = ball.center - from.with_z(0.0);
        let along = offset.xy().dot(heading);
        let distance = along - (along * along - offset.length_squared() + ball.radius * ball.radius).sqrt();
        if along > 0.0 && distance < nearest {
            nearest = distance.max(0.0);
        }
    }
    nearest
}
