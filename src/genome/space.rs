//! The set of genomes that a search may try.

use super::shape::MAX_WEIGHTS;
use super::{Genome, MAX_WEIGHT, Network, Parameter, Shape};
use crate::error::{Error, Result};

/// What a search varies: parameters, networks, or both.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Space {
    /// Named numbers, tuned or fixed.
    pub parameters: Vec<Parameter>,
    /// The outlines of the networks.
    pub networks: Vec<Shape>,
    /// A genome that the search evaluates first, and then searches around.
    pub start: Option<Genome>,
    /// The names of [`Score::objectives`](super::Score::objectives), in order. Most algorithms need none.
    pub objectives: Vec<String>,
    /// The names of [`Score::descriptors`](super::Score::descriptors), in order. Only `map-elites` needs them.
    pub descriptors: Vec<String>,
    /// The fitness under which a genome solves its task, if that is known.
    pub(crate) threshold: Option<f64>,
}

impl Space {
    /// An empty space.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a parameter.
    #[must_use]
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Adds a network.
    #[must_use]
    pub fn network(mut self, shape: Shape) -> Self {
        self.networks.push(shape);
        self
    }

    /// Starts the search from `genome`, such as an earlier search's best.
    #[must_use]
    pub fn start(self, genome: Genome) -> Self {
        Self { start: Some(genome), ..self }
    }

    /// Names the objectives.
    #[must_use]
    pub fn objectives(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { objectives: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names the descriptors.
    #[must_use]
    pub fn descriptors(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { descriptors: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// How many numbers a search varies: the weights, and the parameters that are not fixed.
    pub fn dimension(&self) -> usize {
        self.weights().saturating_add(self.free_parameters().count())
    }

    pub(crate) fn weights(&self) -> usize {
        self.networks.iter().map(Shape::weights).fold(0, usize::saturating_add)
    }

    pub(crate) fn free_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| !parameter.is_fixed())
    }

    /// Checks the parameters, the shapes, the size and the start.
    pub(crate) fn validate(&self) -> Result<()> {
        self.parameters.iter().try_for_each(Parameter::validate)?;
        self.networks.iter().try_for_each(Shape::validate)?;
        if self.dimension() > MAX_WEIGHTS {
            let message = format!("the genome has {} numbers; the limit is {MAX_WEIGHTS}", self.dimension());
            return Err(Error::input(message).remedy("use fewer or smaller networks"));
        }
        self.start.as_ref().map_or(Ok(()), |start| self.check(start))
    }

    /// Zero weights, and every parameter at its start.
    pub(crate) fn default_genome(&self) -> Genome {
        let zeros = |shape: &Shape| Network::from_genes(&shape.wiring(), shape.bias, &vec![0.0; shape.weights()]);
        Genome {
            parameters: self.parameters.iter().map(|parameter| parameter.start).collect(),
            networks: self.networks.iter().map(zeros).collect(),
        }
    }

    /// The genome with these numbers: each network's weights, then the free parameters in real units.
    ///
    /// A network lists its hidden nodes, then its outputs; a node lists its weights, then its bias.
    pub fn genome_from_weights(&self, numbers: &[f64]) -> Result<Genome> {
        self.validate()?;
        if numbers.len() != self.dimension() {
            let networks =
                self.networks.iter().map(|shape| format!("{} for network `{}`", shape.weights(), shape.name));
            let parts: Vec<_> = networks.chain(self.free_parameters().map(|free| format!("`{}`", free.name))).collect();
            let error = Error::input(format!("{} numbers are needed, not {}", self.dimension(), numbers.len()));
            return Err(if parts.is_empty() { error } else { error.remedy(format!("give {}", parts.join(", "))) });
        }
        let (mut weights, mut free) = numbers.split_at(self.weights());
        if let Some(weight) = weights.iter().find(|weight| !(-MAX_WEIGHT..=MAX_WEIGHT).contains(*weight)) {
            return Err(Error::input(format!("the weight {weight:e} is beyond the limit of ±{MAX_WEIGHT:e}")));
        }
        let mut genome = Genome::default();
        for shape in &self.networks {
            let (own, rest) = weights.split_at(shape.weights());
            genome.networks.push(Network::from_genes(&shape.wiring(), shape.bias, own));
            weights = rest;
        }
        for parameter in &self.parameters {
            let given = if parameter.is_fixed() { None } else { free.split_off_first() };
            genome.parameters.push(*given.unwrap_or(&parameter.start));
        }
        self.check(&genome)?;
        Ok(genome)
    }

    /// Checks that `genome` has this space's parameters, in range, and networks with its inputs and outputs.
    pub(crate) fn check(&self, genome: &Genome) -> Result<()> {
        let counts = [
            ("parameters", genome.parameters.len(), self.parameters.len()),
            ("networks", genome.networks.len(), self.networks.len()),
        ];
        if let Some((what, found, needed)) = counts.into_iter().find(|count| count.1 != count.2) {
            let message = format!("the genome's number of {what} is {found}, but must be {needed} here");
            return Err(Error::input(message).remedy("use a genome of the same controller and teams"));
        }
        self.parameters.iter().zip(&genome.parameters).try_for_each(|(parameter, &value)| parameter.check(value))?;
        for (shape, network) in self.networks.iter().zip(&genome.networks) {
            let ends = [("inputs", network.inputs(), &shape.inputs), ("outputs", network.outputs(), &shape.outputs)];
            if let Some((what, found, needed)) = ends.into_iter().find(|end| end.1 != end.2) {
                let (name, found, needed) = (network.name(), found.join(", "), needed.join(", "));
                return Err(Error::input(format!(
                    "network `{name}` has the {what} [{found}], but needs [{needed}] here"
                ))
                .remedy("use a network that was made for the same body and senses"));
            }
        }
        Ok(())
    }
}
