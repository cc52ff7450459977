//! What every agent's rays read at a decision.

use super::rays::{Eyes, Line, NOTHING, Rays, Target, cast};
use super::{Crowd, Lanes, Locator, World};
use crate::geometry::Vec3;
use crate::simd::{Block, LANES, lanes_of, vectorize};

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
    lines: Vec<Line>,
    cone: f32,
    distances: Vec<Block>,
    met: Vec<Block>,
}

/// The readings of all fans, and the room that taking them needs.
pub(crate) struct Sight<'a> {
    fans: &'a [Fan],
    readings: Vec<Readings>,
    targets: Vec<Target>,
    many: Option<Box<Neighbourhoods>>,
}

impl<'a> Sight<'a> {
    pub(crate) fn new(fans: &'a [Fan]) -> Self {
        let readings = |fan: &Fan| {
            let blocks = fan.members.len() * fan.directions.len();
            Readings {
                lines: Line::of(&fan.directions),
                cone: fan.directions.iter().map(|direction| direction.x).fold(1.0, f32::min),
                distances: vec![Block::default(); blocks],
                met: vec![Block::default(); if fan.identify { blocks } else { 0 }],
            }
        };
        Self { fans, readings: fans.iter().map(readings).collect(), targets: Vec::new(), many: None }
    }

    /// What each ray of a fan reads, for one pack.
    #[inline(always)]
    pub(crate) fn distances(&self, fan: usize, pack: usize) -> &[Block] {
        let rays = self.fans[fan].directions.len();
        &self.readings[fan].distances[pack * rays..][..rays]
    }

    /// The number of the agent that a ray met, or a negative one, for one pack. The fan must be one that identifies.
    #[inline(always)]
    pub(crate) fn all_met(&self, fan: usize, pack: usize, ray: usize) -> &Block {
        &self.readings[fan].met[pack * self.fans[fan].directions.len() + ray]
    }

    /// The agent that a ray of `agent` met.
    #[inline(always)]
    pub(crate) fn met(&self, fan: usize, agent: usize, ray: usize) -> Option<usize> {
        let met = self.all_met(fan, agent / LANES, ray).0[agent % LANES];
        (met != NOTHING).then_some(met as usize)
    }

    /// Casts every ray of every agent in the world.
    pub(crate) fn look(&mut self, crowd: &Crowd, world: &World) {
        if self.fans.is_empty() {
            return;
        }
        if crowd.count(|pack| pack.present) > FEW_AGENTS {
            let many = self.many.get_or_insert_default();
            many.locator.rebuild(crowd, crowd.present());
            for (fan, readings) in self.fans.iter().zip(&mut self.readings) {
                many.look(crowd, world, fan, readings);
            }
        } else {
            self.look_at_all(crowd, world);
        }
    }

    fn look_at_all(&mut self, crowd: &Crowd, world: &World) {
        self.targets.clear();
        crowd.present().for_each(|agent| self.targets.push(target(crowd, agent)));
        self.targets.extend(fixed_targets(world));
        for (fan, readings) in self.fans.iter().zip(&mut self.readings) {
            for (index, (pack, members)) in crowd.packs.iter().zip(&fan.members).enumerate() {
                let lanes = members & pack.present;
                if lanes != 0 {
                    let agent = pack.number;
                    let eyes = Eyes { position: pack.position, forward: pack.forward, left: pack.left, agent, lanes };
                    cast_in(world, &eyes, &self.targets, readings.of_pack(fan, index));
                }
            }
        }
    }
}

impl Readings {
    fn of_pack<'a>(&'a mut self, fan: &'a Fan, pack: usize) -> Rays<'a> {
        let blocks = pack * fan.directions.len()..(pack + 1) * fan.directions.len();
        Rays {
            lines: &self.lines,
            range: fan.range,
            cone: self.cone,
            distances: &mut self.distances[blocks.clone()],
            met: self.met.get_mut(blocks).unwrap_or_default(),
        }
    }
}

#[inline(always)]
fn target(crowd: &Crowd, agent: usize) -> Target {
    Target { center: crowd.position(agent), radius: crowd.radius(agent), agent: agent as f32 }
}

fn fixed_targets(world: &World) -> impl Iterator<Item = Target> {
    world.balls.iter().map(|ball| Target { center: ball.center, radius: ball.radius, agent: NOTHING })
}

fn cast_in(world: &World, eyes: &Eyes, targets: &[Target], rays: Rays<'_>) {
    let edges = world.walls.edges().iter();
    if world.three_d {
        vectorize!(simd => cast::<_, true>(simd, eyes, edges, targets, rays));
    } else {
        vectorize!(simd => cast::<_, false>(simd, eyes, edges, targets, rays));
    }
}

/// Looking in a large crowd: agents that stand near each other look together, at the targets within their reach.
#[derive(Default)]
struct Neighbourhoods {
    locator: Locator,
    lookers: Vec<usize>,
    near: Vec<Target>,
    distances: Vec<Block>,
    met: Vec<Block>,
}

impl Neighbourhoods {
    fn look(&mut self, crowd: &Crowd, world: &World, fan: &Fan, readings: &mut Readings) {
        let count = fan.directions.len();
        self.distances.resize(count, Block::default());
        self.met.resize(if fan.identify { count } else { 0 }, Block::default());
        self.lookers.clear();
        let sorted = self.locator.grid.order().iter().map(|&index| self.locator.agents[index as usize]);
        self.lookers.extend(sorted.filter(|agent| fan.members[agent / LANES] >> (agent % LANES) & 1 == 1));
        let mut rest = &self.lookers[..];
        while let Some(&first) = rest.first() {
            let center = crowd.position(first);
            let apart = |&agent: &usize| (crowd.position(agent) - center).length();
            let together = 1 + rest[1..].iter().take(LANES - 1).take_while(|agent| apart(agent) <= fan.range).count();
            let (lookers, later) = rest.split_at(together);
            rest = later;

            let reach = lookers.iter().map(apart).fold(0.0, f32::max) + fan.range + self.locator.radius;
            self.near.clear();
            self.locator.for_each_within(center, reach, |agent| self.near.push(target(crowd, agent)));
            self.near.extend(fixed_targets(world));
            let eyes = eyes_of(crowd, lookers);
            let (distances, met) = (&mut self.distances[..], &mut self.met[..]);
            let rays = Rays { lines: &readings.lines, range: fan.range, cone: readings.cone, distances, met };
            cast_in(world, &eyes, &self.near, rays);
            for lane in lanes_of(eyes.lanes) {
                let own = readings.of_pack(fan, lookers[lane] / LANES);
                let pairs = own.distances.iter_mut().zip(&self.distances).chain(own.met.iter_mut().zip(&self.met));
                pairs.for_each(|(to, from)| to.0[lookers[lane] % LANES] = from.0[lane]);
            }
        }
    }
}

fn eyes_of(crowd: &Crowd, agents: &[usize]) -> Eyes {
    let mut eyes = Eyes { lanes: (1 << agents.len()) - 1, ..Eyes::default() };
    for (to, &agent) in agents.iter().enumerate() {
        let (pack, from) = crowd.slot(agent);
        eyes.agent.0[to] = agent as f32;
        for axis in 0..3 {
            eyes.position[axis].0[to] = pack.position[axis].0[from];
            eyes.forward[axis].0[to] = pack.forward[axis].0[from];
            eyes.left[axis].0[to] = pack.left[axis].0[from];
        }
    }
    eyes
}
