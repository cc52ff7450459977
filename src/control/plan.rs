//! Controllers bound to one scene: which rays are cast, and where each network input comes from.

use std::sync::Arc;

use super::kind::Kind;
use super::layout::{self, Slot, Team};
use crate::body::{Body, Crowd, Fan, Lanes, spans};
use crate::error::{Error, Result};
use crate::genome::{Genome, Network, Space};
use crate::geometry::Vec3;
use crate::network::side_by_side;
use crate::policy::{Input, Job, Policies, Wiring, sensors};
use crate::scenario::{Group, Navigation, Scene};
use crate::simd::{LANES, lanes_of};

/// The most rays that all agents of a scene cast together.
const MAX_RAYS: usize = 50_000_000;

/// All about driving a scene's agents that does not depend on the genome's values.
pub(crate) struct Plan {
    pub teams: Vec<Team>,
    pub fans: Vec<Fan>,
    /// For each group, its rays, if any are cast.
    pub optics: Vec<Option<Optics>>,
    pub(super) wirings: Vec<Wiring>,
    /// The network of each wiring.
    networks: Vec<Slot<Arc<Network>>>,
    pub(super) jobs: Vec<Job>,
    pub navigation: Option<Navigation>,
}

/// A group's rays among the plan's fans.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Optics {
    pub fan: usize,
    /// How many of the fan's first rays are the group's `rays`.
    pub inputs: usize,
    /// The ray along the heading, for those who shoot or stop by it.
    pub ahead: Option<usize>,
}

impl Plan {
    /// An error has the key of the group at fault, but no file.
    pub(crate) fn new(scene: &Scene, teams: Vec<Team>, space: &Space) -> Result<Self> {
        let mut plan = Self {
            teams,
            fans: Vec::new(),
            optics: Vec::new(),
            wirings: Vec::new(),
            networks: Vec::new(),
            jobs: Vec::new(),
            navigation: None,
        };
        for (index, group) in scene.groups.iter().enumerate() {
            let offered = sensors::offered(scene, group);
            let mut wirings = Vec::new();
            for team in plan.teams.iter().filter(|team| team.group == index) {
                if let Some(network) = &team.network {
                    wirings.push((team.agents.clone(), network.clone(), wire(group, &offered, team, network, space)?));
                }
            }
            let reads = |test: fn(&Input) -> bool| wirings.iter().any(|(.., wiring)| wiring.inputs.iter().any(test));
            let sides = reads(|input| matches!(input, Input::Side(_)));
            let rays = sides || reads(|input| matches!(input, Input::Ray(_))) || scene.spec.options.proximity;
            let optics = plan.add_fan(scene, group, rays, sides);
            plan.optics.push(optics);
            for (agents, network, wiring) in wirings {
                plan.add_jobs(agents, network, Wiring { fan: optics.map_or(0, |optics| optics.fan), ..wiring });
            }
        }
        if plan.fans.iter().map(|fan| fan.directions.len()).sum::<usize>() * scene.agents() > MAX_RAYS {
            return Err(Error::setting("group", format!("agents times rays are past the limit of {MAX_RAYS}"))
                .remedy("use fewer rays, or the same rays for all groups"));
        }
        let routed = plan.wirings.iter().any(|wiring| wiring.inputs.iter().any(Input::is_of_surroundings));
        if routed || plan.teams.iter().any(|team| team.kind.has_parameters()) {
            plan.navigation = Some(Navigation::new(scene)?);
        }
        Ok(plan)
    }

    /// The network of each wiring.
    pub(super) fn networks<'a>(&'a self, genome: &'a Genome) -> Vec<&'a Network> {
        let network = |slot: &'a Slot<Arc<Network>>| match slot {
            Slot::Gene(index) => &genome.networks[*index],
            Slot::Fixed(network) => &**network,
        };
        self.networks.iter().map(network).collect()
    }

    /// Its fans and jobs for an ensemble, where each agent has a pack to itself.
    pub(crate) fn for_ensemble(&self, scene: &Scene) -> (Vec<Fan>, Vec<Job>) {
        const ALL: Lanes = (1 << LANES) - 1;
        let fan = |fan: &Fan| {
            let members = (0..scene.agents()).map(|agent| ALL * (fan.members[agent / LANES] >> (agent % LANES) & 1));
            Fan { members: members.collect(), ..fan.clone() }
        };
        let jobs = self.jobs.iter().flat_map(|job| {
            lanes_of(job.lanes).map(|lane| Job { wiring: job.wiring, pack: job.pack * LANES + lane, lanes: ALL })
        });
        (self.fans.iter().map(fan).collect(), jobs.collect())
    }

    /// The policies of the ensemble `crowd`, with the weights of a genome in each lane.
    pub(crate) fn policies_of_ensemble<'a>(
        &'a self,
        scene: &'a Scene,
        jobs: &'a [Job],
        genomes: &[&'a Genome],
        crowd: &Crowd,
    ) -> Policies<'a> {
        let networks = Vec::from_iter(genomes.iter().map(|genome| self.networks(genome)));
        let weights = (0..self.wirings.len()).map(|wiring| side_by_side(networks.iter().map(|own| own[wiring])));
        Policies::new(scene, &self.wirings, networks[0].clone(), jobs, None, crowd).with_weights(weights.collect())
    }

    /// Gives a group the rays that it needs, sharing a fan with an earlier group where they are the same.
    fn add_fan(&mut self, scene: &Scene, group: &Group, rays: bool, sides: bool) -> Option<Optics> {
        let mut directions: Vec<Vec3> = sensors::rays(group).into_iter().filter(|_| rays).map(|ray| ray.1).collect();
        let inputs = directions.len();
        let armed = group.spec.weapon.is_some_and(|weapon| weapon.range > 0.0);
        let ahead = (armed || group.spec.body == Body::Mouse).then(|| {
            let forward = Vec3::new(1.0, 0.0, 0.0);
            directions.iter().position(|&direction| direction == forward).unwrap_or_else(|| {
                directions.push(forward);
                inputs
            })
        });
        if directions.is_empty() || group.agents.is_empty() {
            return None;
        }
        let (range, identify) = (group.spec.ray_range as f32, sides || armed);
        let same = |fan: &Fan| fan.directions == directions && fan.range == range && fan.identify == identify;
        let fan = self.fans.iter().position(same).unwrap_or_else(|| {
            self.fans.push(Fan { directions, range, identify, members: vec![0; scene.agents().div_ceil(LANES)] });
            self.fans.len() - 1
        });
        spans(group.agents.clone()).for_each(|(pack, lanes)| self.fans[fan].members[pack] |= lanes);
        Some(Optics { fan, inputs, ahead })
    }

    /// Neighbouring groups that are wired alike run together.
    fn add_jobs(&mut self, agents: std::ops::Range<usize>, network: Slot<Arc<Network>>, wiring: Wiring) {
        let is_shared = matches!((self.networks.last(), &network), (Some(Slot::Gene(a)), Slot::Gene(b)) if a == b);
        if !is_shared || self.wirings.last() != Some(&wiring) {
            self.networks.push(network);
            self.wirings.push(wiring);
        }
        let wiring = self.wirings.len() - 1;
        for (pack, lanes) in spans(agents) {
            match self.jobs.last_mut() {
                Some(last) if last.wiring == wiring && last.pack == pack => last.lanes |= lanes,
                _ => self.jobs.push(Job { wiring, pack, lanes }),
            }
        }
    }
}

/// Connects a network by the names of its inputs and outputs, so that a saved one works wherever they exist.
fn wire(
    group: &Group,
    offered: &indexmap::IndexMap<String, Input>,
    team: &Team,
    network: &Slot<Arc<Network>>,
    space: &Space,
) -> Result<Wiring> {
    let (inputs, outputs) = match network {
        Slot::Gene(index) => (&space.networks[*index].inputs[..], &space.networks[*index].outputs[..]),
        Slot::Fixed(network) => (network.inputs(), network.outputs()),
    };
    let misfit = |message: String| {
        let remedy = "use a network that was evolved for the same body, rays and kind of goal";
        Error::setting(&group.name, message).under("group").remedy(remedy)
    };
    let input = |name: &String| match offered.get(name) {
        _ if team.absent.contains(name) => Ok(Input::Absent),
        Some(&input) => Ok(input),
        None => Err(misfit(format!("the saved network reads `{name}`, which this group cannot sense"))),
    };
    let output = |&(name, control): &(&str, usize)| {
        let output = outputs.iter().position(|output| output == name).map(|output| (output, control));
        output.ok_or_else(|| misfit(format!("the saved network has no output `{name}`, which this body needs")))
    };
    let inputs: Vec<Input> = inputs.iter().map(input).collect::<Result<_>>()?;
    Ok(Wiring {
        leading_rays: (0..).zip(&inputs).take_while(|&(ray, &input)| input == Input::Ray(ray)).count(),
        inputs,
        outputs: layout::outputs(group, team.kind).iter().map(output).collect::<Result<_>>()?,
        advises: team.kind == Kind::Hybrid,
        fan: 0,
        scale: group.spec.sense_scale as f32,
        actuators: group.actuators,
    })
}
