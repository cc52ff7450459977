//! One representation for layered and evolved networks.
//!
//! A run works on a row of *slots*: the inputs, then the nodes, then the nodes' values of the previous step.

use std::sync::Arc;

use super::Activation;

/// No weight is larger, so that every sum stays finite in `f32`.
pub(crate) const MAX_WEIGHT: f64 = 1e12;

/// The most nodes in a [`Batch`]. Three sums and their operands fit the registers of AVX2.
const MAX_BATCH: usize = 3;

/// A neural network with its weights. [`Runner`](crate::Runner) runs it; its serde form is that of `best.json`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Network {
    wiring: Arc<Wiring>,
    /// Node by node: the weight of each link, then the bias.
    weights: Vec<f32>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Names {
    pub network: String,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

/// What a link reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Input(usize),
    /// An earlier node's value in this step.
    Node(usize),
    /// Any node's value in the previous step.
    Previous(usize),
}

/// Consecutive nodes that have the same activation and read the same slots, and so are computed side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Batch {
    pub nodes: usize,
    pub links: usize,
    pub activation: Activation,
}

/// A network without its weights. The last nodes are the outputs.
#[derive(Debug, PartialEq)]
pub(crate) struct Wiring {
    names: Arc<Names>,
    nodes: usize,
    /// This many of the first nodes have a slot for their previous value.
    remembered: usize,
    batches: Vec<Batch>,
    /// Batch by batch, the slot that each link reads.
    sources: Vec<u32>,
}

impl Wiring {
    /// Begins a network. All its `nodes` must then be pushed, in evaluation order.
    pub(crate) fn new(names: Arc<Names>, nodes: usize) -> Self {
        Self { names, nodes, remembered: 0, batches: Vec::with_capacity(nodes), sources: Vec::with_capacity(32) }
    }

    pub(crate) fn push(&mut self, activation: Activation, sources: impl IntoIterator<Item = Source>) {
        let (inputs, first) = (self.names.inputs.len(), self.sources.len());
        for source in sources {
            let slot = match source {
                Source::Input(input) => input,
                Source::Node(node) => inputs + node,
                Source::Previous(node) => {
                    self.remembered = self.remembered.max(node + 1);
                    inputs + self.nodes + node
                }
            };
            self.sources.push(slot as u32);
        }
        let (earlier, added) = self.sources.split_at(first);
        let links = added.len();
        match self.batches.last_mut() {
            Some(last)
                if last.nodes < MAX_BATCH
                    && (last.activation, last.links) == (activation, links)
                    && earlier.ends_with(added) =>
            {
                last.nodes += 1;
                self.sources.truncate(first);
            }
            _ => self.batches.push(Batch { nodes: 1, links, activation }),
        }
    }

    /// The number of links of each node.
    pub(crate) fn links_per_node(&self) -> impl Iterator<Item = usize> {
        self.batches.iter().flat_map(|batch| std::iter::repeat_n(batch.links, batch.nodes))
    }

    fn source(&self, slot: u32) -> Source {
        match (slot as usize).checked_sub(self.names.inputs.len()) {
            None => Source::Input(slot as usize),
            Some(node) if node < self.nodes => Source::Node(node),
            Some(node) => Source::Previous(node - self.nodes),
        }
    }
}

/// A node, spelled out.
pub(crate) struct Node {
    pub activation: Activation,
    pub bias: f32,
    pub links: Vec<(Source, f32)>,
}

impl Network {
    /// `weights` holds, node by node, the weight of each link and then the bias.
    pub(crate) fn new(wiring: Arc<Wiring>, weights: Vec<f32>) -> Self {
        debug_assert_eq!(weights.len(), wiring.links_per_node().map(|links| links + 1).sum::<usize>());
        Self { wiring, weights }
    }

    /// Like [`Self::new`], from a search's numbers, which hold no biases unless `bias`.
    pub(crate) fn from_genes(wiring: &Arc<Wiring>, bias: bool, genes: &[f64]) -> Self {
        let mut narrowed = genes.iter().map(|&gene| Self::weight(gene));
        if bias {
            return Self::new(wiring.clone(), narrowed.collect());
        }
        let mut weights = Vec::with_capacity(genes.len() + wiring.nodes);
        for links in wiring.links_per_node() {
            weights.extend(narrowed.by_ref().take(links));
            weights.push(0.0);
        }
        Self::new(wiring.clone(), weights)
    }

    /// The inverse of [`Self::from_genes`], if this network is wired so.
    pub(crate) fn genes(&self, wiring: &Wiring, bias: bool) -> Option<Vec<f64>> {
        if (&self.wiring.batches, &self.wiring.sources) != (&wiring.batches, &wiring.sources) {
            return None;
        }
        let mut genes = Vec::new();
        for node in self.nodes() {
            genes.extend(node.links.iter().map(|link| f64::from(link.1)));
            if bias {
                genes.push(node.bias.into());
            } else if node.bias != 0.0 {
                return None;
            }
        }
        Some(genes)
    }

    pub(crate) fn weight(gene: f64) -> f32 {
        gene.clamp(-MAX_WEIGHT, MAX_WEIGHT) as f32
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.wiring.names.network
    }

    /// The names of its inputs, in order.
    pub fn inputs(&self) -> &[String] {
        &self.wiring.names.inputs
    }

    /// The names of its outputs, in order.
    pub fn outputs(&self) -> &[String] {
        &self.wiring.names.outputs
    }

    /// The number of nodes that are neither inputs nor outputs.
    pub fn hidden_nodes(&self) -> usize {
        self.wiring.nodes - self.outputs().len()
    }

    /// The number of links, without the biases.
    pub fn links(&self) -> usize {
        self.weights.len() - self.wiring.nodes
    }

    /// Whether it differs from `other` in its weights at most.
    pub(crate) fn is_wired_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.wiring, &other.wiring) || self.wiring == other.wiring
    }

    /// How many values a run needs.
    #[inline]
    pub(crate) fn slots(&self) -> usize {
        self.previous_slot() + self.wiring.remembered
    }

    /// Where a run leaves output `k`.
    #[inline]
    pub(crate) fn output_slot(&self, k: usize) -> usize {
        self.previous_slot() - self.wiring.names.outputs.len() + k
    }

    /// The first slot of the previous step's values.
    #[inline]
    pub(crate) fn previous_slot(&self) -> usize {
        self.wiring.names.inputs.len() + self.wiring.nodes
    }

    /// The batches, the slots that they read, and their weights, for a run to walk through.
    #[inline]
    pub(crate) fn program(&self) -> (&[Batch], &[u32], &[f32]) {
        (&self.wiring.batches, &self.wiring.sources, &self.weights)
    }

    /// The nodes in evaluation order.
    pub(crate) fn nodes(&self) -> Vec<Node> {
        let (batches, mut sources, mut weights) = self.program();
        let mut nodes = Vec::with_capacity(self.wiring.nodes);
        for batch in batches {
            for row in weights.chunks(batch.links + 1).take(batch.nodes) {
                let links = sources[..batch.links].iter().zip(row).map(|(&slot, &w)| (self.wiring.source(slot), w));
                nodes.push(Node { activation: batch.activation, bias: row[batch.links], links: links.collect() });
            }
            (sources, weights) = (&sources[batch.links..], &weights[batch.nodes * (batch.links + 1)..]);
        }
        nodes
    }
}
