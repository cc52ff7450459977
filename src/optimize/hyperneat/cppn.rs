//! A compositional pattern-producing network (CPPN): the places of a link's two ends in, its weight out.

use super::substrate::{Link, Substrate};
use crate::genome::{MAX_WEIGHT, Network, Node, Shape, Source};

type Function = fn(f64) -> f64;

/// The last is the dot product of the two places, by which one gene can link all that point the same way.
const INPUTS: [&str; 7] = ["from_ahead", "from_left", "from_up", "to_ahead", "to_left", "to_up", "alignment"];
/// Those of the hidden nodes. They give patterns their repetition, their symmetry and their edges.
const FUNCTIONS: [Function; 4] = [libm::sin, |sum| libm::exp(-sum * sum), f64::abs, libm::tanh];
/// An output of at most this size expresses no link.
const SILENT: f64 = 0.2;

/// What NEAT evolves for a substrate.
pub(super) fn shape(name: &str, substrate: &Substrate) -> Shape {
    Shape::new(name, INPUTS, (0..substrate.outputs).map(|output| output.to_string()))
}

pub(super) struct Cppn {
    hidden: Vec<(Node, Function)>,
    outputs: Vec<Node>,
    /// The inputs, and then the values of the hidden nodes.
    values: Vec<f64>,
}

impl Cppn {
    /// Takes the links of `network`. A hidden node's function follows from its id, so it is the same in every genome.
    pub(super) fn new(network: &Network, ids: impl Iterator<Item = u32>) -> Self {
        let mut nodes = network.nodes();
        let outputs = nodes.split_off(network.hidden_nodes());
        let functions = ids.map(|id| FUNCTIONS[id as usize % FUNCTIONS.len()]);
        Self { hidden: nodes.into_iter().zip(functions).collect(), outputs, values: Vec::new() }
    }

    pub(super) fn weight(&mut self, &Link { from, to, output }: &Link) -> f64 {
        self.values.clear();
        self.values.extend(from.into_iter().chain(to).chain([from.iter().zip(to).map(|(a, b)| a * b).sum()]));
        for (node, function) in &self.hidden {
            self.values.push(function(sum(node, &self.values)));
        }
        let output = sum(&self.outputs[output], &self.values);
        output - output.clamp(-SILENT, SILENT)
    }
}

/// It is held to the size of a weight, so that no chain of nodes overflows.
fn sum(node: &Node, values: &[f64]) -> f64 {
    let term = |&(source, weight): &(Source, f32)| match source {
        Source::Input(input) => f64::from(weight) * values[input],
        Source::Node(node) => f64::from(weight) * values[INPUTS.len() + node],
        Source::Previous(_) => unreachable!("a CPPN is not recurrent"),
    };
    node.links.iter().map(term).fold(node.bias.into(), |sum: f64, term| sum + term).clamp(-MAX_WEIGHT, MAX_WEIGHT)
}
