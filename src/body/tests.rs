//! Rays against a plain scan of every edge and target.

use super::*;
use crate::geometry::{Geometry, Polygon, Vec2};
use crate::random::Rng;
use crate::simd::{LANES, same_on_every_level};

const BLANK: f32 = -1.0;

/// Agents of many sizes in a box of side `size` round `middle`, some of them absent, and some overlapping.
pub(crate) fn crowd(rng: &mut Rng, count: usize, (middle, size): (f32, f32), present: f64, three_d: bool) -> Crowd {
    let mut crowd = Crowd::new(count);
    for agent in 0..count {
        let mut draw = |flat: bool| {
            let mut part = || rng.between(-0.5, 0.5) as f32;
            Vec3::new(part(), part(), if flat { 0.0 } else { part() })
        };
        let (place, forward) = (draw(!three_d) * size, draw(!three_d).unit_or_zero());
        let left = if three_d { forward.cross(draw(false)).unit_or_zero() } else { forward.xy().perp().with_z(0.0) };
        crowd.set_vector(agent, |pack| &mut pack.position, place + Vec3::new(middle, -middle, 0.0));
        crowd.set_vector(agent, |pack| &mut pack.forward, forward);
        crowd.set_vector(agent, |pack| &mut pack.left, left);
        crowd.packs[agent / LANES].radius.0[agent % LANES] = rng.between(0.05, 1.5) as f32;
        if rng.chance(present) {
            crowd.admit(agent);
        }
    }
    crowd
}

fn world(rng: &mut Rng, (middle, size): (f32, f32), three_d: bool) -> World {
    let mut draw = || rng.between(-0.5, 0.5) * f64::from(size);
    let mut obstacles = Vec::new();
    for slant in [0.0, 0.0, 0.5, 0.5] {
        let (x, y) = ((f64::from(middle) + draw()).round(), (draw() - f64::from(middle)).round());
        let outer = vec![[x, y], [x + 4.0, y + slant], [x + 4.0, y + 3.0 + slant], [x, y + 3.0]];
        obstacles.push(Polygon { outer, holes: Vec::new() });
    }
    let mut ball = |_| Ball { center: Vec3::new(middle + draw() as f32, draw() as f32 - middle, 0.0), radius: 3.0 };
    let balls = (0..7).map(&mut ball).collect();
    World { walls: Walls::new(&Geometry::default(), &obstacles), balls, three_d }
}

/// The distance that a ray reads and the agent that it meets, with the arithmetic of the kernels.
fn scan(crowd: &Crowd, world: &World, agent: usize, ray: Vec3, range: f32) -> (f32, f32) {
    let (origin, forward, left) = (crowd.position(agent), crowd.forward(agent), crowd.vector(agent, |pack| &pack.left));
    let along_ray =
        |vector: Vec3| Vec3::new(vector.dot(forward), vector.dot(left), vector.dot(forward.cross(left))).dot(ray);
    let mut best = (range, BLANK);
    for edge in world.walls.edges() {
        let offset = origin.xy() - edge.a;
        let (height, half) = (offset.cross(edge.direction), edge.length / 2.0);
        let distance = height / along_ray(edge.direction.perp().with_z(0.0));
        let place = offset.dot(edge.direction) - half + distance * along_ray(edge.direction.with_z(0.0));
        if height > 0.0 && height < range && distance > 0.0 && place.abs() <= half + 1e-4 {
            best.0 = best.0.min(distance);
        }
    }
    let others = crowd.present().filter(|&other| other != agent);
    let others = others.map(|other| (crowd.position(other), crowd.radius(other), other as f32));
    for (center, radius, number) in others.chain(world.balls.iter().map(|ball| (ball.center, ball.radius, BLANK))) {
        let (along, clearance) = (along_ray(center - origin), (center - origin).length_squared() - radius * radius);
        let distance = along - (along * along - clearance).sqrt();
        if clearance < 0.0 {
            best = (0.0, number);
        } else if distance >= 0.0 && distance < best.0 {
            best = (distance, number);
        }
    }
    best
}

fn directions(rng: &mut Rng, kind: usize, three_d: bool) -> Vec<Vec3> {
    let flat = |angle: f64| Vec2::new(libm::cos(angle) as f32, libm::sin(angle) as f32).with_z(0.0);
    let mut rays: Vec<Vec3> = match kind % 3 {
        0 => [(1.0, 0.0), (0.6, 0.8), (0.0, 1.0), (-0.6, 0.8)].map(|(x, y)| Vec3::new(x, y, 0.0)).into(),
        1 => (0..9).map(|_| flat(rng.between(-1.0, 1.0))).collect(),
        _ => (0..1 + rng.below(40)).map(|_| flat(rng.between(-3.2, 3.2))).collect(),
    };
    if three_d {
        rays.iter_mut().skip(1).for_each(|ray| *ray = ray.xy().with_z(rng.between(-1.0, 1.0) as f32).unit_or_zero());
    }
    if kind.is_multiple_of(3) {
        rays.extend(rays.clone().into_iter().map(|ray| -ray));
    }
    rays
}

#[test]
fn rays_read_exactly_what_a_scan_of_everything_finds() {
    let (mut rng, mut agents_met) = (Rng::new(1), 0);
    for case in 0..60 {
        let (count, three_d) = ([1, 10, 40, 150, 330][case % 5], case % 2 == 1);
        let area = ([0.0, 0.0, 9e4][rng.below(3)], [12.0, 60.0, 600.0][rng.below(3)]);
        let present = [1.0, 0.9, 0.4][rng.below(3)];
        let (crowd, world) = (crowd(&mut rng, count, area, present, three_d), world(&mut rng, area, three_d));
        let (directions, range) = (directions(&mut rng, case, three_d), [0.5, 9.0, 100.0, 3000.0][rng.below(4)]);
        let fans = [Fan { directions, range, identify: case % 7 != 0, members: vec![0xffff; crowd.packs.len()] }];
        let rays = || crowd.present().flat_map(|agent| (0..fans[0].directions.len()).map(move |ray| (agent, ray)));
        let readings = same_on_every_level(|| {
            let mut sight = Sight::new(&fans, &crowd, &world);
            sight.look(&crowd, &world);
            let read = |(agent, ray): (usize, usize)| {
                let met = fans[0].identify.then(|| sight.met(0, agent / LANES, ray).0[agent % LANES]);
                (sight.distances(0, agent / LANES)[ray].0[agent % LANES], met)
            };
            rays().map(read).collect::<Vec<_>>()
        });
        for ((agent, ray), (distance, met)) in rays().zip(readings) {
            let expected = scan(&crowd, &world, agent, fans[0].directions[ray], range);
            assert_eq!(distance, expected.0, "case {case}, agent {agent}, ray {ray}");
            // A large crowd lists its targets in another order, which decides between several round one agent.
            if let Some(met) = met.filter(|_| count <= 256 || distance > 0.0) {
                assert_eq!(met, expected.1, "case {case}, agent {agent}, ray {ray}");
                agents_met += usize::from(met != BLANK && distance > 0.0);
            }
        }
    }
    assert!(agents_met > 1000, "{agents_met}");
}
