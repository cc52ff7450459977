//! What every agent's rays read at a decision.

use super::rays::{Caster, Eyes};
use super::targets::Targets;
use super::{Crowd, Lanes, Locator, Pack, World, put};
use crate::geometry::Vec3;
use crate::simd::{Block, LANES, vectorize};

/// With more agents than this in the world, each pack of lookers is tested against those near it, not against all.
const FEW_AGENTS: usize = 256;

/// The rays of the agents that share them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fan {
    /// Unit vectors along the body's forward, left and forward x left.
    pub directions: Vec<Vec3>,
    pub range: f32,
    /// Whether to note which agent each ray meets.
    pub identify: bool,
    /// Who has this fan, pack by pack.
    pub members: Vec<Lanes>,
}

/// The readings of one fan: pack by pack, a block per ray.
struct Readings {
    caster: Caster,
    distances: Vec<Block>,
    met: Vec<Block>,
}

/// The readings of all fans, and the room that taking them needs.
pub(crate) struct Sight<'a> {
    fans: &'a [Fan],
    readings: Vec<Readings>,
    targets: Targets,
    many: Option<Box<Neighbourhoods>>,
}

impl<'a> Sight<'a> {
    pub(crate) fn new(fans: &'a [Fan], crowd: &Crowd, world: &World) -> Self {
        let largest_radius = world.balls.iter().map(|ball| ball.radius).fold(crowd.largest_radius(), f32::max);
        let readings = |fan: &Fan| {
            let blocks = fan.members.len() * fan.directions.len();
            Readings {
                caster: Caster::new(&fan.directions, fan.range, largest_radius, crowd.is_ensemble),
                distances: vec![Block::default(); blocks],
                met: vec![Block::default(); if fan.identify { blocks } else { 0 }],
            }
        };
        Self { fans, readings: fans.iter().map(readings).collect(), targets: Targets::default(), many: None }
    }

    /// What each ray of a fan reads, for one pack.
    #[inline(always)]
    pub(crate) fn distances(&self, fan: usize, pack: usize) -> &[Block] {
        let rays = self.fans[fan].directions.len();
        &self.readings[fan].distances[pack * rays..][..rays]
    }

    /// The number of the agent that a ray met, or a negative one, for one pack. The fan must be one that identifies.
    #[inline(always)]
    pub(crate) fn met(&self, fan: usize, pack: usize, ray: usize) -> &Block {
        &self.readings[fan].met[pack * self.fans[fan].directions.len() + ray]
    }

    /// Casts every ray of every agent in the world.
    pub(crate) fn look(&mut self, crowd: &Crowd, world: &World) {
        if self.fans.is_empty() {
            return;
        }
        if !crowd.is_ensemble && crowd.count(|pack| pack.present) > FEW_AGENTS {
            let many = self.many.get_or_insert_default();
            many.rebuild(crowd);
            for (fan, readings) in self.fans.iter().zip(&mut self.readings) {
                many.look(crowd, world, fan, readings);
            }
        } else {
            self.look_at_all(crowd, world);
        }
    }

    fn look_at_all(&mut self, crowd: &Crowd, world: &World) {
        self.targets.list_all(crowd, &world.balls);
        for (fan, Readings { caster, distances, met }) in self.fans.iter().zip(&mut self.readings) {
            caster.aim(&self.targets, world.three_d);
            for (index, (pack, members)) in crowd.packs.iter().zip(&fan.members).enumerate() {
                let lanes = members & pack.present;
                if lanes != 0 {
                    let (distances, met) = (fan.blocks_of(distances, index), fan.blocks_of(met, index));
                    cast(caster, eyes(pack, lanes), world, &self.targets, distances, met);
                }
            }
        }
    }
}

impl Fan {
    /// One pack's share of a fan's readings; none if there are none.
    fn blocks_of<'a>(&self, blocks: &'a mut [Block], pack: usize) -> &'a mut [Block] {
        blocks.get_mut(pack * self.directions.len()..(pack + 1) * self.directions.len()).unwrap_or_default()
    }
}

fn eyes(pack: &Pack, lanes: Lanes) -> Eyes<'_> {
    Eyes { position: &pack.position, forward: &pack.forward, left: &pack.left, agent: &pack.number, lanes }
}

fn cast(
    caster: &mut Caster,
    eyes: Eyes<'_>,
    world: &World,
    targets: &Targets,
    distances: &mut [Block],
    met: &mut [Block],
) {
    let things = (&world.walls, targets);
    if world.three_d {
        vectorize!(simd => caster.cast::<_, true>(simd, eyes, things, distances, met));
    } else {
        vectorize!(simd => caster.cast::<_, false>(simd, eyes, things, distances, met));
    }
}

#[derive(Clone, Copy)]
struct Pose {
    agent: usize,
    position: Vec3,
    radius: f32,
    forward: Vec3,
    left: Vec3,
}

/// Looking in a large crowd: agents that stand near each other look together, at the targets within their reach.
#[derive(Default)]
struct Neighbourhoods {
    locator: Locator,
    /// For each agent that the locator lists. In the packs, the same would lie on twelve cache lines.
    poses: Vec<Pose>,
    lookers: Vec<Pose>,
    /// Those who look together, with only what their eyes need.
    together: Pack,
    near: Vec<usize>,
    targets: Targets,
    distances: Vec<Block>,
    met: Vec<Block>,
}

impl Neighbourhoods {
    fn rebuild(&mut self, crowd: &Crowd) {
        self.locator.rebuild(crowd, crowd.present());
        self.poses.clear();
        self.poses.extend(crowd.present().map(|agent| Pose {
            agent,
            position: crowd.position(agent),
            radius: crowd.radius(agent),
            forward: crowd.forward(agent),
            left: crowd.vector(agent, |pack| &pack.left),
        }));
    }

    fn look(&mut self, crowd: &Crowd, world: &World, fan: &Fan, readings: &mut Readings) {
        let count = fan.directions.len();
        self.distances.resize(count, Block::default());
        self.met.resize(if fan.identify { count } else { 0 }, Block::default());
        self.lookers.clear();
        let sorted = self.locator.grid.order().iter().map(|&index| self.poses[index as usize]);
        self.lookers.extend(sorted.filter(|pose| fan.members[pose.agent / LANES] >> (pose.agent % LANES) & 1 == 1));
        let mut rest = &self.lookers[..];
        while let Some(&Pose { position: center, .. }) = rest.first() {
            let apart = |pose: &Pose| (pose.position - center).length();
            let together = 1 + rest[1..].iter().take(LANES - 1).take_while(|pose| apart(pose) <= fan.range).count();
            let (lookers, later) = rest.split_at(together);
            rest = later;

            let reach = lookers.iter().map(apart).fold(0.0, f32::max) + fan.range + self.locator.radius;
            self.near.clear();
            self.locator.grid.for_each_within([center.x, center.y, center.z], reach, |index, _| self.near.push(index));
            let near = self.near.iter().map(|&index| &self.poses[index]);
            self.targets.list(crowd, near.map(|pose| (pose.agent, pose.position, pose.radius)), &world.balls);
            readings.caster.aim(&self.targets, world.three_d);
            for (lane, pose) in lookers.iter().enumerate() {
                self.together.number.0[lane] = pose.agent as f32;
                put(&mut self.together.position, lane, pose.position);
                put(&mut self.together.forward, lane, pose.forward);
                put(&mut self.together.left, lane, pose.left);
            }
            let eyes = eyes(&self.together, (1 << together) - 1);
            cast(&mut readings.caster, eyes, world, &self.targets, &mut self.distances, &mut self.met);
            for (lane, Pose { agent, .. }) in lookers.iter().enumerate() {
                let distances = fan.blocks_of(&mut readings.distances, agent / LANES).iter_mut().zip(&self.distances);
                let met = fan.blocks_of(&mut readings.met, agent / LANES).iter_mut().zip(&self.met);
                distances.chain(met).for_each(|(to, from)| to.0[agent % LANES] = from.0[lane]);
            }
        }
    }
}
