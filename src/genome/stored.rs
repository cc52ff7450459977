//! The form in which a [`Network`] is stored. `docs/networks.md` describes it; files in this form open forever.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Activation, MAX_WEIGHT, Names, Network, Source, Wiring};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredNetwork {
    name: String,
    inputs: Vec<String>,
    outputs: Vec<Output>,
    nodes: Vec<Node>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Output {
    name: String,
    node: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Node {
    activation: Activation,
    bias: f32,
    links: Vec<Link>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Link {
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous: Option<usize>,
    weight: f32,
}

impl Link {
    fn new((source, weight): (Source, f32)) -> Self {
        let (input, node, previous) = match source {
            Source::Input(input) => (Some(input), None, None),
            Source::Node(node) => (None, Some(node), None),
            Source::Previous(node) => (None, None, Some(node)),
        };
        Self { input, node, previous, weight }
    }

    /// What this link of node `reader` reads.
    fn source(&self, reader: usize, network: &StoredNetwork) -> Result<Source, String> {
        let (source, index, count, what) = match (self.input, self.node, self.previous) {
            (Some(input), None, None) => (Source::Input(input), input, network.inputs.len(), "inputs"),
            (None, Some(node), None) => (Source::Node(node), node, reader, "earlier nodes"),
            (None, None, Some(node)) => (Source::Previous(node), node, network.nodes.len(), "nodes"),
            _ => return Err(format!("each link of node {reader} needs one of `input`, `node` and `previous`")),
        };
        if index >= count {
            return Err(format!("node {reader} reads number {index} of {count} {what}, which count from 0"));
        }
        Ok(source)
    }
}

impl StoredNetwork {
    fn check_outputs(&self) -> Result<(), String> {
        let first = self.nodes.len().checked_sub(self.outputs.len()).ok_or("it has more outputs than nodes")?;
        if self.inputs.is_empty() || self.outputs.is_empty() {
            return Err("it needs at least one input and one output".into());
        }
        for (Output { name, node }, expected) in self.outputs.iter().zip(first..) {
            if *node != expected {
                return Err(format!("the outputs are the last nodes, so `{name}` must be node {expected}, not {node}"));
            }
            let activation = self.nodes[expected].activation;
            if activation != activation.of_outputs() {
                return Err(format!("output `{name}` must have the activation `sigmoid` or `steep-sigmoid`"));
            }
        }
        Ok(())
    }

    fn to_network(&self) -> Result<Network, String> {
        self.check_outputs()?;
        let outputs = self.outputs.iter().map(|output| output.name.clone()).collect();
        let names = Names { network: self.name.clone(), inputs: self.inputs.clone(), outputs };
        let (mut wiring, mut weights) = (Wiring::new(Arc::new(names), self.nodes.len()), Vec::new());
        for (index, node) in self.nodes.iter().enumerate() {
            let sources: Result<Vec<_>, _> = node.links.iter().map(|link| link.source(index, self)).collect();
            wiring.push(node.activation, sources?);
            weights.extend(node.links.iter().map(|link| link.weight).chain([node.bias]));
        }
        match weights.iter().find(|&&weight| Network::weight(weight.into()) != weight) {
            Some(weight) => Err(format!("the weight {weight:e} is beyond the limit of ±{MAX_WEIGHT:e}")),
            None => Ok(Network::new(Arc::new(wiring), weights)),
        }
    }
}

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let outputs = self.outputs().iter().cloned().zip(self.hidden_nodes()..);
        let nodes = self.nodes().into_iter().map(|node| Node {
            activation: node.activation,
            bias: node.bias,
            links: node.links.into_iter().map(Link::new).collect(),
        });
        StoredNetwork {
            name: self.name().to_owned(),
            inputs: self.inputs().to_vec(),
            outputs: outputs.map(|(name, node)| Output { name, node }).collect(),
            nodes: nodes.collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredNetwork::deserialize(deserializer)?;
        stored.to_network().map_err(|fault| serde::de::Error::custom(format!("network `{}`: {fault}", stored.name)))
    }
}
