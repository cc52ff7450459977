//! The coordinates in which `auto` searches weights.
//!
//! A step changes a weight in inverse proportion to its input's spread, and moves the node's bias so that the input's mean
//! has no effect. So the search sees normalised inputs, and still gives ordinary networks that read the raw ones.
//!
//! An untrained network begins with a *direct path*: for each output, one node of each hidden layer passes its sum on.
//! It then learns as quickly as a network without hidden layers, and the other nodes add to that.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::genome::{Activation, InputScale, Shape};
use crate::optimize::Encoding;

/// A step of 1 in every gene of a node moves its sum by about this much, in the first layer and in later ones.
const REACH: [f64; 2] = [4.0, 2.0];
/// A direct path shrinks its sum by this on the way in, where a sigmoid is still straight, and widens it on the way out.
const HEADROOM: f64 = 2.0;

/// An activation, compared with the plain sigmoid.
#[derive(Clone, Copy)]
struct Response {
    /// The sum that acts as 1 does in a sigmoid.
    unit: f64,
    /// The bias at which it is straightest.
    bias: f64,
    /// Its value there, and twice the change that one `unit` makes.
    value: InputScale,
}

impl Response {
    fn of(activation: Activation, has_bias: bool) -> Self {
        let (unit, bias, mean, spread) = match activation {
            Activation::Sigmoid => (1.0, 0.0, 0.5, 0.5),
            Activation::SteepSigmoid => (1.0 / 4.9, 0.0, 0.5, 0.5),
            Activation::Relu if has_bias => (0.5, 2.0, 2.0, 1.0),
            Activation::Tanh | Activation::Linear | Activation::Relu => (0.5, 0.0, 0.0, 1.0),
        };
        Self { unit, bias, value: InputScale { mean, spread } }
    }
}

/// Turns a point of the search into the genes of an [`Encoding`]. The weights are offsets, and parameters stay as they are.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Basis {
    /// For each weight: its value at 0, its change for a step of 1, and the mean of what it multiplies.
    origin: Vec<f64>,
    scales: Vec<f64>,
    means: Vec<f64>,
    /// The links of each node that has a bias, which follows them.
    biased: Vec<Range<usize>>,
}

impl Basis {
    pub(super) fn new(encoding: &Encoding) -> Self {
        let mut basis = Self::default();
        encoding.space.networks.iter().for_each(|shape| basis.add(shape, !encoding.has_trained_weights));
        if encoding.has_trained_weights {
            basis.origin = encoding.origin[..encoding.weights].to_vec();
        }
        basis
    }

    fn add(&mut self, shape: &Shape, is_untrained: bool) {
        let hidden = Response::of(shape.activation, shape.bias);
        // Without a bias, nothing could take a sigmoid's value at rest off the next layer.
        let is_direct = is_untrained && !shape.hidden.is_empty() && (shape.bias || hidden.value.mean == 0.0);
        let paths = if is_direct { shape.hidden.iter().copied().fold(shape.outputs.len(), usize::min) } else { 0 };
        for (depth, layer) in shape.layers().enumerate() {
            let own = Response::of(layer.activation, shape.bias);
            let read = |link: usize| match link < layer.below {
                true if depth == 0 => shape.input_scales.get(link).copied().unwrap_or_default(),
                true => hidden.value,
                false => own.value,
            };
            let links = layer.below + layer.remembered;
            let step = own.unit * REACH[depth.min(1)] / (links as f64 + 1.0).sqrt();
            for node in 0..layer.size {
                let (first, is_on_path) = (self.origin.len(), node < paths);
                let is_output = depth == shape.hidden.len();
                let step = if is_on_path && !is_output { step / HEADROOM } else { step };
                let gain = 2.0 * own.unit * if is_output { HEADROOM } else { 1.0 };
                let mut bias = own.bias;
                for link in 0..links {
                    let InputScale { mean, spread } = read(link);
                    let weight = if is_on_path && depth > 0 && link == node { gain / spread } else { 0.0 };
                    bias -= weight * mean;
                    self.push(weight, step / spread, mean);
                }
                if shape.bias {
                    self.biased.push(first..first + links);
                    self.push(bias, step, 0.0);
                }
            }
        }
    }

    fn push(&mut self, origin: f64, scale: f64, mean: f64) {
        self.origin.push(origin);
        self.scales.push(scale);
        self.means.push(mean);
    }

    pub(super) fn genes(&self, point: &[f64]) -> Vec<f64> {
        let mut genes = point.to_vec();
        genes.iter_mut().zip(&self.scales).for_each(|(gene, scale)| *gene *= scale);
        for links in &self.biased {
            genes[links.end] -= links.clone().map(|link| genes[link] * self.means[link]).sum::<f64>();
        }
        genes.iter_mut().zip(&self.origin).for_each(|(gene, origin)| *gene += origin);
        genes
    }
}
