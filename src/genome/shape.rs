//! The outline of a network: what it reads, what it drives, and its layers.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Names, Source, Wiring};
use crate::error::{Error, Result};

/// The most weights in one genome.
pub(crate) const MAX_WEIGHTS: usize = 1_000_000;

/// What a node does to the sum `s` of its inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activation {
    /// 1 / (1 + exp(-s)).
    #[default]
    Sigmoid,
    /// 1 / (1 + exp(-4.9 s)), as in Stanley and Miikkulainen (2002).
    SteepSigmoid,
    /// tanh(s).
    Tanh,
    /// max(0, s).
    Relu,
    /// s.
    Linear,
}

impl Activation {
    /// The activation of the outputs of a network with this hidden one. It keeps them between 0 and 1.
    pub(crate) fn of_outputs(self) -> Self {
        if self == Self::SteepSigmoid { self } else { Self::Sigmoid }
    }
}

/// The usual values of what a link reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct InputScale {
    pub mean: f64,
    /// Above 0.
    pub spread: f64,
}

impl Default for InputScale {
    fn default() -> Self {
        Self { mean: 0.0, spread: 1.0 }
    }
}

/// The outline of a network. NEAT grows its own hidden nodes, and ignores `hidden`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Shape {
    /// Its name in results.
    pub name: String,
    /// The names of its inputs, in order.
    pub inputs: Vec<String>,
    /// The names of its outputs, in order. Each lies between 0 and 1.
    pub outputs: Vec<String>,
    /// The sizes of its fully connected hidden layers.
    pub hidden: Vec<usize>,
    /// The activation of the hidden nodes.
    pub activation: Activation,
    /// Whether nodes have a bias.
    pub bias: bool,
    /// Whether each hidden layer also reads its own values of the previous step (Elman). Without hidden layers the
    /// outputs do so, and NEAT may grow cycles.
    pub recurrent: bool,
    /// For each input, if they are known. They guide a search and change no network, so they are not stored or compared.
    #[serde(skip)]
    pub(crate) input_scales: Vec<InputScale>,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        let Self { name, inputs, outputs, hidden, activation, bias, recurrent, input_scales: _ } = self;
        (name, inputs, outputs, hidden) == (&other.name, &other.inputs, &other.outputs, &other.hidden)
            && (*activation, *bias, *recurrent) == (other.activation, other.bias, other.recurrent)
    }
}

impl Shape {
    /// A feed-forward network with sigmoid nodes, biases and no hidden layer.
    pub fn new(
        name: impl Into<String>,
        inputs: impl IntoIterator<Item = impl Into<String>>,
        outputs: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            inputs: inputs.into_iter().map(Into::into).collect(),
            outputs: outputs.into_iter().map(Into::into).collect(),
            hidden: Vec::new(),
            activation: Activation::Sigmoid,
            bias: true,
            recurrent: false,
            input_scales: Vec::new(),
        }
    }

    /// Sets the sizes of the hidden layers.
    #[must_use]
    pub fn hidden(self, layers: impl IntoIterator<Item = usize>) -> Self {
        Self { hidden: layers.into_iter().collect(), ..self }
    }

    /// Sets the activation of the hidden nodes.
    #[must_use]
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// Sets whether nodes have a bias.
    #[must_use]
    pub fn bias(self, bias: bool) -> Self {
        Self { bias, ..self }
    }

    /// Sets whether the network remembers its previous step.
    #[must_use]
    pub fn recurrent(self, recurrent: bool) -> Self {
        Self { recurrent, ..self }
    }

    /// Tells the mean and the standard deviation of each input. The algorithm `auto` then searches as if the inputs were
    /// normalised. A simulation's shapes have them already.
    #[must_use]
    pub fn input_scales(self, scales: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { input_scales: scales.into_iter().map(|(mean, spread)| InputScale { mean, spread }).collect(), ..self }
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = Layer> {
        let sizes = self.hidden.iter().copied().chain([self.outputs.len()]);
        let below = [self.inputs.len()].into_iter().chain(self.hidden.iter().copied());
        sizes.zip(below).enumerate().map(|(index, (size, below))| {
            let is_hidden = index < self.hidden.len();
            let remembers = self.recurrent && (is_hidden || self.hidden.is_empty());
            let activation = if is_hidden { self.activation } else { self.activation.of_outputs() };
            Layer { size, below, remembered: if remembers { size } else { 0 }, activation }
        })
    }

    /// The number of weights, biases included.
    pub(crate) fn weights(&self) -> usize {
        let per_node = |layer: &Layer| layer.below.saturating_add(layer.remembered).saturating_add(self.bias.into());
        self.layers().fold(0, |sum: usize, layer| sum.saturating_add(layer.size.saturating_mul(per_node(&layer))))
    }

    /// Errors about the layers are under the key `hidden`.
    pub(crate) fn validate(&self) -> Result<()> {
        let name = &self.name;
        if self.inputs.is_empty() || self.outputs.is_empty() {
            return Err(Error::input(format!("network `{name}` needs at least one input and one output")));
        }
        let is_usable = |scale: &InputScale| scale.mean.abs() <= 1e12 && (1e-12..=1e12).contains(&scale.spread);
        if ![0, self.inputs.len()].contains(&self.input_scales.len()) || !self.input_scales.iter().all(is_usable) {
            return Err(Error::input(format!("the input scales of network `{name}` do not fit it"))
                .remedy("give each input a mean within ±1e12, and a standard deviation from 1e-12 to 1e12"));
        }
        if self.hidden.contains(&0) {
            return Err(Error::setting("hidden", "a hidden layer cannot have 0 nodes").remedy("write [] for no layer"));
        }
        if self.weights() > MAX_WEIGHTS {
            let message = format!("network `{name}` has {} weights; the limit is {MAX_WEIGHTS}", self.weights());
            return Err(Error::setting("hidden", message).remedy("use smaller layers"));
        }
        Ok(())
    }

    pub(crate) fn names(&self) -> Arc<Names> {
        Arc::new(Names { network: self.name.clone(), inputs: self.inputs.clone(), outputs: self.outputs.clone() })
    }

    /// The fully connected layers.
    pub(crate) fn wiring(&self) -> Arc<Wiring> {
        let mut wiring = Wiring::new(self.names(), self.layers().map(|layer| layer.size).sum());
        let mut first = 0;
        for Layer { size, below, remembered, activation } in self.layers() {
            let forward =
                (0..below).map(|k| if first == 0 { Source::Input(k) } else { Source::Node(first - below + k) });
            let sources = forward.chain((first..first + remembered).map(Source::Previous));
            for _ in 0..size {
                wiring.push(activation, sources.clone());
            }
            first += size;
        }
        Arc::new(wiring)
    }
}

pub(crate) struct Layer {
    pub size: usize,
    /// The size of the layer that it reads.
    pub below: usize,
    /// How many of its own previous values it reads.
    pub remembered: usize,
    pub activation: Activation,
}
