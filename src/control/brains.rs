//! Networks at work: inputs in, sixteen agents at a time, and controls out.

use super::layout::Slot;
use super::plan::{Job, Plan, Wiring};
use super::senses::Input;
use super::surroundings::Surroundings;
use super::throng::Throng;
use crate::body::{Body, Crowd, Pack, Sight};
use crate::genome::{Genome, Network};
use crate::geometry::Vec3;
use crate::network;
use crate::scenario::Scene;
use crate::simd::*;

/// The networks of one episode, with each agent's own state.
pub(super) struct Brains<'a> {
    scene: &'a Scene,
    plan: &'a Plan,
    /// The network of each wiring.
    networks: Vec<&'a Network>,
    /// The values of each job's network, one job after the other.
    values: Vec<Block>,
    /// The centroid of each party that some network reads.
    centroids: Vec<(usize, Vec3)>,
    surroundings: Option<Surroundings<'a>>,
    /// For each agent, if there are hybrids: the change to its wish along, left of and above its route, in its speeds.
    advice: Vec<[f32; 3]>,
}

impl<'a> Brains<'a> {
    pub(super) fn new(scene: &'a Scene, plan: &'a Plan, genome: &'a Genome, crowd: &Crowd) -> Self {
        let network = |wiring: &'a Wiring| match &wiring.network {
            Slot::Gene(index) => &genome.networks[*index],
            Slot::Fixed(network) => &**network,
        };
        let networks: Vec<&Network> = plan.wirings.iter().map(network).collect();
        let values = vec![Block::default(); plan.jobs.iter().map(|job| networks[job.wiring].slots()).sum()];
        let inputs = || plan.wirings.iter().flat_map(|wiring| &wiring.inputs);
        let mut centroids = Vec::new();
        for input in inputs() {
            match *input {
                Input::Centroid(party, _) if !centroids.contains(&(party, Vec3::ZERO)) => {
                    centroids.push((party, Vec3::ZERO))
                }
                _ => {}
            }
        }
        let is_of_neighbors = |input: &Input| matches!(input, Input::Neighbors(_));
        let throng = inputs().any(is_of_neighbors).then(|| {
            let mut scales = vec![0.0; scene.agents()];
            for job in &plan.jobs {
                let wiring = &plan.wirings[job.wiring];
                if wiring.inputs.iter().any(is_of_neighbors) {
                    lanes_of(job.lanes).for_each(|lane| scales[job.pack * LANES + lane] = wiring.scale);
                }
            }
            Throng::new(scales)
        });
        let companions = inputs().any(|input| matches!(input, Input::Companions(_)));
        let navigation = plan.navigation.as_ref().filter(|_| inputs().any(Input::is_of_surroundings));
        let surroundings = navigation.map(|navigation| Surroundings::new(scene, navigation, crowd, throng, companions));
        let advice = vec![[0.0; 3]; if plan.wirings.iter().any(|wiring| wiring.advises) { scene.agents() } else { 0 }];
        Self { scene, plan, networks, values, centroids, surroundings, advice }
    }

    pub(super) fn advice(&self) -> &[[f32; 3]] {
        &self.advice
    }

    pub(super) fn decide(&mut self, crowd: &mut Crowd, sight: &Sight<'_>, step: usize) {
        for (party, centroid) in &mut self.centroids {
            let agents = self.scene.parties[*party].agents.clone();
            let entered = crowd.select(agents, |pack| pack.present | pack.finished | pack.dead);
            let (sum, count) =
                entered.fold((Vec3::ZERO, 0.0), |(sum, count), agent| (sum + crowd.position(agent), count + 1.0));
            *centroid = sum / f32::max(count, 1.0);
        }
        if let Some(surroundings) = &mut self.surroundings {
            surroundings.refresh(crowd);
        }
        let mut rest = &mut self.values[..];
        for job in &self.plan.jobs {
            let (wiring, network) = (&self.plan.wirings[job.wiring], self.networks[job.wiring]);
            let values;
            (values, rest) = rest.split_at_mut(network.slots());
            let job = Job { lanes: job.lanes & crowd.packs[job.pack].present, ..*job };
            if job.lanes == 0 {
                continue;
            }
            let senses =
                Senses { scene: self.scene, crowd, sight, centroids: &self.centroids, job: &job, wiring, step };
            if let Some(surroundings) = &mut self.surroundings {
                senses.surroundings(surroundings, values);
            }
            vectorize!(simd => senses.in_lanes(simd, values));
            let pack = &mut crowd.packs[job.pack];
            vectorize!(simd => {
                network::run(simd, network, values);
                if !wiring.advises {
                    set_controls(simd, pack, job.lanes, wiring, network, values);
                }
            });
            for &(output, axis) in wiring.outputs.iter().filter(|_| wiring.advises) {
                for lane in lanes_of(job.lanes) {
                    self.advice[job.pack * LANES + lane][axis] =
                        2.0 * values[network.output_slot(output)].0[lane] - 1.0;
                }
            }
            // An agent that enters later must find its memory empty.
            if !self.scene.replayed().is_empty() {
                for lane in lanes_of(!pack.present & 0xffff) {
                    values.iter_mut().for_each(|value| value.0[lane] = 0.0);
                }
            }
        }
    }
}

/// What one job's agents can sense.
struct Senses<'a> {
    scene: &'a Scene,
    crowd: &'a Crowd,
    sight: &'a Sight<'a>,
    centroids: &'a [(usize, Vec3)],
    job: &'a Job,
    wiring: &'a Wiring,
    step: usize,
}

impl Senses<'_> {
    /// Fills in the inputs that are columns of the pack.
    #[inline(always)]
    fn in_lanes<S: Simd>(&self, simd: S, values: &mut [Block]) {
        let (pack, shrink) = (&self.crowd.packs[self.job.pack], 1.0 / self.wiring.scale);
        let zero = Floats::splat(simd, 0.0);
        // Rays mostly come first, and then need no choice each.
        let leading = self.wiring.leading_rays;
        if leading > 0 {
            for (value, ray) in values[..leading].iter_mut().zip(self.sight.distances(self.wiring.fan, self.job.pack)) {
                value.store(ray.load(simd) * shrink);
            }
        }
        for (&input, value) in self.wiring.inputs.iter().zip(values).skip(leading) {
            value.store(match input {
                Input::Ray(ray) => self.sight.distances(self.wiring.fan, self.job.pack)[ray].load(simd) * shrink,
                Input::Position(axis) => pack.position[axis].load(simd) * shrink,
                Input::Velocity(axis) => pack.forward[axis].load(simd) * pack.speed.load(simd),
                Input::Speed => pack.speed.load(simd),
                Input::Spin => pack.spin[0].load(simd),
                Input::TurnRate => pack.turn_rate.load(simd),
                Input::Goal(end, axis) => pack.goal[end][axis].load(simd) * shrink,
                Input::Time => Floats::splat(simd, self.step as f32 / self.scene.steps as f32),
                Input::Centroid(party, axis) => {
                    let at = self.centroids.iter().find(|pair| pair.0 == party).map_or(Vec3::ZERO, |pair| pair.1);
                    Floats::splat(simd, [at.x, at.y, at.z][axis] * shrink)
                }
                Input::Member(party) => {
                    let (agents, own) = (&self.scene.parties[party].agents, pack.number.load(simd));
                    (own.simd_ge(agents.start as f32) & own.simd_lt(agents.end as f32)).select(zero + 1.0, zero)
                }
                Input::Side(ray) => {
                    let met = self.sight.met(self.wiring.fan, self.job.pack, ray).load(simd);
                    let friend = self.sides(simd, met).simd_eq(self.sides(simd, pack.number.load(simd)));
                    met.simd_lt(0.0).select(zero, friend.select(zero - 1.0, zero + 1.0))
                }
                Input::Absent => zero,
                Input::Route(_) | Input::Neighbors(_) | Input::Walls(_) | Input::Companions(_) => {
                    continue;
                }
            });
        }
    }

    fn agents(&self) -> impl Iterator<Item = (usize, usize)> {
        lanes_of(self.job.lanes).map(|lane| (lane, self.job.pack * LANES + lane))
    }

    /// The side of each of these agents.
    #[inline(always)]
    fn sides<S: Simd>(&self, simd: S, agents: Floats<S>) -> Floats<S> {
        let mut sides = Floats::splat(simd, 0.0);
        for party in &self.scene.parties {
            sides = agents.simd_ge(party.agents.start as f32).select(Floats::splat(simd, party.side as f32), sides);
        }
        sides
    }

    /// Fills in the inputs from [`Surroundings`]. Each sense is worked out when its first input comes.
    fn surroundings(&self, around: &mut Surroundings<'_>, values: &mut [Block]) {
        for (lane, agent) in self.agents() {
            let outlook = around.outlook(self.crowd, agent, self.wiring.scale);
            let (mut route, mut neighbors, mut walls) = (None, None, None);
            for (&input, value) in self.wiring.inputs.iter().zip(&mut *values) {
                value.0[lane] = match input {
                    Input::Route(part) => route.get_or_insert_with(|| around.route(self.crowd, &outlook))[part],
                    Input::Neighbors(part) => neighbors.get_or_insert_with(|| around.neighbors(&outlook))[part],
                    Input::Walls(part) => walls.get_or_insert_with(|| around.walls(&outlook))[part],
                    Input::Companions(part) => around.companions(&outlook)[part],
                    _ => continue,
                };
            }
        }
    }
}

/// Copies a network's outputs to the controls. A pedestrian's two outputs are accelerations in its own frame.
#[inline(always)]
fn set_controls<S: Simd>(simd: S, pack: &mut Pack, lanes: u64, wiring: &Wiring, network: &Network, values: &[Block]) {
    let mask = Mask::from_bitmask(simd, lanes);
    if wiring.actuators.body != Body::Pedestrian {
        for &(output, control) in &wiring.outputs {
            pack.controls[control].store_where(mask, values[network.output_slot(output)].load(simd));
        }
        return;
    }
    let gain = wiring.actuators.throttle_gain * wiring.actuators.interval;
    let ahead = (values[network.output_slot(wiring.outputs[0].0)].load(simd) - 0.5) * gain + pack.speed.load(simd);
    let aside = (values[network.output_slot(wiring.outputs[1].0)].load(simd) - 0.5) * gain;
    for axis in 0..2 {
        let velocity = pack.forward[axis].load(simd) * ahead + pack.left[axis].load(simd) * aside;
        pack.controls[axis].store_where(mask, velocity);
    }
}
