//! Networks at work: inputs in, sixteen agents at a time, and controls out.

use super::layout::Slot;
use super::plan::{Job, Plan, Wiring};
use super::senses::Input;
use crate::body::{Body, Crowd, Pack, Sight, spans};
use crate::genome::{Genome, Network};
use crate::geometry::Vec3;
use crate::network;
use crate::scenario::Scene;
use crate::scenario::routes::Cursor;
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
    /// For each agent, if any network reads its route.
    cursors: Vec<Cursor>,
}

impl<'a> Brains<'a> {
    pub(super) fn new(scene: &'a Scene, plan: &'a Plan, genome: &'a Genome) -> Self {
        let network = |wiring: &'a Wiring| match &wiring.network {
            Slot::Gene(index) => &genome.networks[*index],
            Slot::Fixed(network) => &**network,
        };
        let networks: Vec<&Network> = plan.wirings.iter().map(network).collect();
        let values = vec![Block::default(); plan.jobs.iter().map(|job| networks[job.wiring].slots()).sum()];
        let (mut centroids, mut cursors) = (Vec::new(), Vec::new());
        for input in plan.wirings.iter().flat_map(|wiring| &wiring.inputs) {
            match *input {
                Input::Centroid(party, _) if !centroids.contains(&(party, Vec3::ZERO)) => {
                    centroids.push((party, Vec3::ZERO))
                }
                Input::Route(_) => cursors.resize(scene.agents(), Cursor::default()),
                _ => {}
            }
        }
        Self { scene, plan, networks, values, centroids, cursors }
    }

    pub(super) fn decide(&mut self, crowd: &mut Crowd, sight: &Sight<'_>, step: usize) {
        for (party, centroid) in &mut self.centroids {
            let agents = self.scene.parties[*party].agents.clone();
            let entered = crowd.select(agents, |pack| pack.present | pack.finished | pack.dead);
            let (sum, count) =
                entered.fold((Vec3::ZERO, 0.0), |(sum, count), agent| (sum + crowd.position(agent), count + 1.0));
            *centroid = sum / f32::max(count, 1.0);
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
            senses.agent_by_agent(self.plan, &mut self.cursors, values);
            vectorize!(simd => senses.in_lanes(simd, values));
            let pack = &mut crowd.packs[job.pack];
            vectorize!(simd => {
                network::run(simd, network, values);
                set_controls(simd, pack, job.lanes, wiring, network, values);
            });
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
        for (&input, value) in self.wiring.inputs.iter().zip(values) {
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
                    let (agents, first) = (&self.scene.parties[party].agents, self.job.pack * LANES);
                    let lanes = spans(agents.start.max(first)..agents.end.max(first))
                        .next()
                        .filter(|span| span.0 == self.job.pack);
                    Mask::from_bitmask(simd, lanes.map_or(0, |span| span.1)).select(zero + 1.0, zero)
                }
                Input::Absent => zero,
                Input::Side(_) | Input::Route(_) => continue,
            });
        }
    }

    /// Fills in the inputs that are looked up for each agent.
    fn agent_by_agent(&self, plan: &Plan, cursors: &mut [Cursor], values: &mut [Block]) {
        let agents = || lanes_of(self.job.lanes).map(|lane| (lane, self.job.pack * LANES + lane));
        let mut route: Option<[Block; 4]> = None;
        for (&input, value) in self.wiring.inputs.iter().zip(values) {
            match (input, &plan.navigation) {
                (Input::Side(ray), _) => {
                    for (lane, agent) in agents() {
                        let friend = |other: usize| self.scene.party(other).side == self.scene.party(agent).side;
                        let met = self.sight.met(self.wiring.fan, agent, ray);
                        value.0[lane] = met.map_or(0.0, |other| if friend(other) { -1.0 } else { 1.0 });
                    }
                }
                (Input::Route(part), Some(navigation)) => {
                    let parts = route.get_or_insert_with(|| {
                        let mut parts = [Block::default(); 4];
                        for (lane, agent) in agents() {
                            let (crowd, cursor) = (self.crowd, &mut cursors[agent]);
                            let next =
                                navigation.next_point(self.scene, crowd, agent, 1.5 * crowd.radius(agent), cursor);
                            let way = next - crowd.position(agent);
                            let (forward, left) = (crowd.forward(agent), crowd.vector(agent, |pack| &pack.left));
                            let [ahead, left, up] =
                                [forward, left, forward.cross(left)].map(|axis| axis.dot(way.unit_or_zero()));
                            let distance = (way.length() / self.wiring.scale).min(2.0);
                            parts
                                .iter_mut()
                                .zip([ahead, left, up, distance])
                                .for_each(|(part, value)| part.0[lane] = value);
                        }
                        parts
                    });
                    *value = parts[part];
                }
                _ => {}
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
