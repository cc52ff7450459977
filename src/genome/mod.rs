//! What a search varies: networks and named parameters.

mod network;
mod parameter;
mod shape;
mod space;
mod stored;

pub use network::Network;
pub(crate) use network::{Batch, MAX_WEIGHT, Names, Node, Source, Wiring};
pub use parameter::Parameter;
pub(crate) use parameter::ParameterSpec;
pub use shape::{Activation, Shape};
pub(crate) use shape::{InputScale, MAX_WEIGHTS};
pub use space::Space;

use serde::{Deserialize, Serialize};

/// One candidate of a search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Genome {
    /// A value in real units for each [`Parameter`] of the [`Space`], in order, the fixed ones included.
    pub parameters: Vec<f64>,
    /// A network for each [`Shape`] of the [`Space`], in order.
    pub networks: Vec<Network>,
}

/// How good a [`Genome`] is. Lower is better; NaN and both infinities mean that it failed, and rank last.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The number that is minimised.
    pub fitness: f64,
    /// The weighted terms of the fitness, in the order of [`Space::objectives`]. They are for algorithms
    /// that keep objectives apart, as `nsga2` does.
    pub objectives: Vec<f64>,
    /// How the genome behaves, in the order of [`Space::descriptors`]. They are the axes of `map-elites`. One that
    /// could not be measured is NaN.
    pub descriptors: Vec<f64>,
}

impl Score {
    /// A fitness that has no terms.
    pub fn new(fitness: f64) -> Self {
        Self { fitness, ..Self::default() }
    }

    /// A fitness that is the sum of `objectives`.
    pub fn from_objectives(objectives: Vec<f64>) -> Self {
        Self { fitness: objectives.iter().sum(), objectives, ..Self::default() }
    }

    /// Sets the descriptors.
    #[must_use]
    pub fn descriptors(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { descriptors: values.into_iter().collect(), ..self }
    }
}

impl From<f64> for Score {
    fn from(fitness: f64) -> Self {
        Self::new(fitness)
    }
}

#[cfg(test)]
mod tests;
