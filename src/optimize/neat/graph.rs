//! The genes of one network, and how they mutate and cross.
//!
//! A link is identified by its ends, and a hidden node by a hash of the link that it split. So the same innovation has
//! the same identity in every genome and generation, with no table of innovation numbers.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::settings::Settings;
use crate::genome::{Activation, Names, Network, Shape, Source, Wiring};
use crate::random::Rng;

/// Set in the ids of hidden nodes. Inputs, then outputs, are numbered from 0.
const HIDDEN: u32 = 1 << 31;
/// A network that has this many links grows no more.
const MAX_LINKS: usize = 100_000;
/// How many random pairs of nodes are tried for a new link.
const LINK_ATTEMPTS: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::optimize) struct Graph {
    inputs: usize,
    outputs: usize,
    /// In evaluation order, with the outputs last.
    nodes: Vec<Node>,
    /// Sorted by [`Link::key`].
    links: Vec<Link>,
    /// Shared with the children until their structure changes.
    #[serde(skip)]
    wiring: OnceLock<Arc<Wiring>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Node {
    id: u32,
    activation: Activation,
    bias: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Link {
    from: u32,
    to: u32,
    /// Whether it reads the previous step's value.
    delayed: bool,
    /// The place of `from` among the inputs, followed by the nodes.
    place: usize,
    enabled: bool,
    weight: f64,
}

impl Link {
    fn key(&self) -> (u32, u32, bool) {
        (self.to, self.from, self.delayed)
    }
}

/// How two genomes differ.
#[derive(Default)]
pub(super) struct Difference {
    pub sizes: (usize, usize),
    pub matched: usize,
    /// The sum of the absolute differences of the matched genes.
    pub gap: f64,
}

impl Graph {
    /// The genes of any network, layered or grown.
    pub(super) fn of(network: &Network) -> Self {
        let (inputs, hidden) = (network.inputs().len(), network.hidden_nodes());
        let id = |node: usize| if node < hidden { HIDDEN | node as u32 } else { (inputs + node - hidden) as u32 };
        let (mut nodes, mut links) = (Vec::new(), Vec::new());
        for (index, node) in network.nodes().into_iter().enumerate() {
            nodes.push(Node { id: id(index), activation: node.activation, bias: node.bias.into() });
            links.extend(node.links.into_iter().map(|(source, weight)| {
                let (from, place) = match source {
                    Source::Input(input) => (input as u32, input),
                    Source::Node(node) | Source::Previous(node) => (id(node), inputs + node),
                };
                let delayed = matches!(source, Source::Previous(_));
                Link { from, to: id(index), delayed, place, enabled: true, weight: weight.into() }
            }));
        }
        links.sort_by_key(Link::key);
        Self { inputs, outputs: network.outputs().len(), nodes, links, wiring: OnceLock::new() }
    }

    /// Every input linked to every output, with zero weights.
    pub(super) fn minimal(shape: &Shape) -> Self {
        let flat = shape.clone().hidden([]).recurrent(false);
        Self::of(&Network::from_genes(&flat.wiring(), flat.bias, &vec![0.0; flat.weights()]))
    }

    pub(super) fn size(&self) -> usize {
        self.links.len() + self.nodes.len()
    }

    /// In the order of its network's nodes. Those of hidden nodes are hashes.
    pub(in crate::optimize) fn node_ids(&self) -> impl Iterator<Item = u32> {
        self.nodes.iter().map(|node| node.id)
    }

    fn enabled_links_to(&self, node: &Node) -> impl Iterator<Item = &Link> {
        let first = self.links.partition_point(|link| link.to < node.id);
        self.links[first..].iter().take_while(|link| link.to == node.id).filter(|link| link.enabled)
    }

    pub(super) fn network(&self, names: &Arc<Names>) -> Network {
        let wiring = self.wiring.get_or_init(|| {
            let source = |link: &Link| match link.place.checked_sub(self.inputs) {
                None => Source::Input(link.place),
                Some(node) if link.delayed => Source::Previous(node),
                Some(node) => Source::Node(node),
            };
            let mut wiring = Wiring::new(names.clone(), self.nodes.len());
            self.nodes.iter().for_each(|node| wiring.push(node.activation, self.enabled_links_to(node).map(source)));
            Arc::new(wiring)
        });
        let mut weights = Vec::with_capacity(self.size());
        for node in &self.nodes {
            weights.extend(self.enabled_links_to(node).map(|link| Network::weight(link.weight)));
            weights.push(Network::weight(node.bias));
        }
        Network::new(wiring.clone(), weights)
    }

    /// Changes every weight, and every bias if the shape has them.
    pub(super) fn change_weights(&mut self, shape: &Shape, mut change: impl FnMut(f64) -> f64) {
        self.links.iter_mut().for_each(|link| link.weight = change(link.weight));
        if shape.bias {
            self.nodes.iter_mut().for_each(|node| node.bias = change(node.bias));
        }
    }

    pub(super) fn mutate(&mut self, shape: &Shape, settings: &Settings, rng: &mut Rng) {
        let range = settings.new_weight_range();
        if rng.chance(settings.weight_mutation_rate) {
            self.change_weights(shape, |weight| {
                if settings.weight_reset_rate > 0.0 && rng.chance(settings.weight_reset_rate) {
                    rng.between(-range, range)
                } else {
                    weight + settings.mutation_sigma * rng.normal()
                }
            });
        }
        if rng.chance(settings.add_node_rate) && self.links.len() < MAX_LINKS {
            self.add_node(shape.activation, rng);
        }
        if rng.chance(settings.add_link_rate) && self.links.len() < MAX_LINKS {
            self.add_link(shape.recurrent, rng.between(-range, range), rng);
        }
    }

    /// Splits a link: the new node takes weight 1 in, and the link's weight out.
    fn add_node(&mut self, activation: Activation, rng: &mut Rng) {
        let enabled: Vec<usize> = (0..self.links.len()).filter(|&link| self.links[link].enabled).collect();
        let Some(&split) = enabled.get(rng.below(enabled.len())) else { return };
        let old = self.links[split];
        let earliest = if old.delayed { 0 } else { (old.place + 1).saturating_sub(self.inputs) };
        let hidden = self.nodes.len() - self.outputs;
        let latest = self.nodes[..hidden].iter().position(|node| node.id == old.to).unwrap_or(hidden);
        if earliest > latest {
            // One output feeds another, as in a start written by hand. No hidden node fits between them.
            return;
        }
        let mut ids = Rng::new((u64::from(old.from) << 32 | u64::from(old.to)) ^ u64::from(old.delayed) << 30);
        let id = loop {
            let id = HIDDEN | (ids.bits() >> 33) as u32;
            if self.nodes.iter().all(|node| node.id != id) {
                break id;
            }
        };
        let index = earliest + rng.below(latest - earliest + 1);
        let place = self.inputs + index;
        self.nodes.insert(index, Node { id, activation, bias: 0.0 });
        self.links.iter_mut().filter(|link| link.place >= place).for_each(|link| link.place += 1);
        let old = self.links[split];
        self.links[split].enabled = false;
        self.insert(Link { to: id, weight: 1.0, ..old });
        self.insert(Link { from: id, place, delayed: false, ..old });
    }

    /// Links two nodes. A link that would point backwards reads the previous step, if the network is recurrent.
    fn add_link(&mut self, recurrent: bool, weight: f64, rng: &mut Rng) {
        let hidden = self.nodes.len() - self.outputs;
        for _ in 0..LINK_ATTEMPTS {
            let (place, target) = (rng.below(self.inputs + self.nodes.len()), rng.below(self.nodes.len()));
            let delayed = place >= self.inputs + target.min(hidden);
            let from = place.checked_sub(self.inputs).map_or(place as u32, |node| self.nodes[node].id);
            let link = Link { from, to: self.nodes[target].id, delayed, place, enabled: true, weight };
            if (recurrent || !delayed) && self.insert(link) {
                return;
            }
        }
    }

    /// Adds a link, or revives a disabled one. Returns false if it is there and enabled.
    fn insert(&mut self, link: Link) -> bool {
        match self.links.binary_search_by_key(&link.key(), Link::key) {
            Ok(index) if self.links[index].enabled => return false,
            Ok(index) => self.links[index] = link,
            Err(index) => self.links.insert(index, link),
        }
        self.wiring.take();
        true
    }

    /// The indices of the links that both graphs have.
    fn matches<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (usize, usize)> {
        let (mut own, mut theirs) = (0, 0);
        std::iter::from_fn(move || {
            loop {
                match self.links.get(own)?.key().cmp(&other.links.get(theirs)?.key()) {
                    Ordering::Less => own += 1,
                    Ordering::Greater => theirs += 1,
                    Ordering::Equal => {
                        (own, theirs) = (own + 1, theirs + 1);
                        return Some((own - 1, theirs - 1));
                    }
                }
            }
        })
    }

    pub(super) fn compare(&self, other: &Self, difference: &mut Difference) {
        difference.sizes.0 += self.links.len();
        difference.sizes.1 += other.links.len();
        for (own, theirs) in self.matches(other) {
            difference.matched += 1;
            difference.gap += (self.links[own].weight - other.links[theirs].weight).abs();
        }
    }

    /// A child with this structure, and each shared gene from either parent.
    pub(super) fn cross(&self, other: &Self, stay_disabled_rate: f64, rng: &mut Rng) -> Self {
        let mut child = self.clone();
        for (own, theirs) in self.matches(other) {
            let (link, mate) = (&mut child.links[own], &other.links[theirs]);
            if rng.chance(0.5) {
                link.weight = mate.weight;
            }
            let enabled = (link.enabled && mate.enabled) || !rng.chance(stay_disabled_rate);
            if std::mem::replace(&mut link.enabled, enabled) != enabled {
                child.wiring.take();
            }
        }
        for node in &mut child.nodes {
            if let Some(mate) = other.nodes.iter().find(|mate| mate.id == node.id)
                && rng.chance(0.5)
            {
                node.bias = mate.bias;
            }
        }
        child
    }
}
