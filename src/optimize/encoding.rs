//! Genomes as vectors of *genes*: the weights as they are, then each free parameter as a share of its range.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2};

use super::setting::{self, Auto};
use crate::error::{Error, Result};
use crate::genome::{Genome, MAX_WEIGHT, Network, Space, Wiring};
use crate::random::Rng;

/// How far the first generation strays from a trained start, in weight and in share of a parameter's range.
const NEAR_START: f64 = 0.2;

/// Turns rows of *genes* into the genomes of a [`Space`], for an [`Optimizer`](super::Optimizer).
///
/// A row has the networks' weights as they are, and then each parameter that is not fixed as a share of its range,
/// from 0 to 1. Logarithmic scales and integers are dealt with here, so an algorithm sees plain numbers.
#[derive(Debug)]
pub struct Encoding {
    pub(super) space: Space,
    /// The genome that is evaluated first.
    pub(super) start: Option<Genome>,
    /// The genes of the start, or else zero weights and the parameters' own starts.
    pub(super) origin: Vec<f64>,
    /// How many of the genes are weights.
    pub(super) weights: usize,
    /// A wiring and its number of genes for each network.
    layered: Vec<(Arc<Wiring>, usize)>,
    /// The parameters at the origin in real units, which the way through a gene would round.
    origin_values: Vec<f64>,
    /// Whether the start has a weight that is not zero.
    pub(super) has_trained_weights: bool,
    has_tuned_parameters: bool,
}

impl Encoding {
    /// What is searched.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// How many genes a genome has.
    pub fn dimension(&self) -> usize {
        self.origin.len()
    }

    /// How many of the genes, from the first, are weights.
    pub fn weights(&self) -> usize {
        self.weights
    }

    /// The genes of the start, or else zero weights and the parameters' own starts.
    pub fn origin(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.origin)
    }

    /// A first generation of `count` rows. The first is the start, if there is one, as there always is without networks.
    ///
    /// The others are uniform: weights from -1 to 1 and parameters all over their ranges, or within 0.2 of the
    /// [origin](Self::origin) where the start has trained them.
    ///
    /// # Errors
    ///
    /// If the generation is past the limits on its size. The error is about the setting `population`.
    pub fn initial_samples(&self, count: usize, rng: &mut Rng) -> Result<Array2<f64>> {
        setting::within("population", count, 1, setting::MAX_POPULATION)?;
        setting::generation_fits(count, self.dimension())?;
        let rows = self.populate(0..self.dimension(), count, self.initial_range(Auto::AUTO), rng);
        Ok(Array2::from_shape_fn((count, self.dimension()), |(row, gene)| rows[row][gene]))
    }

    /// The genome of each row. A parameter beyond its range is mirrored back into it, and a weight stops at its limit.
    ///
    /// # Errors
    ///
    /// If a row has not [`dimension`](Self::dimension) genes, or a gene is not finite.
    pub fn genomes(&self, genes: ArrayView2<'_, f64>) -> Result<Vec<Genome>> {
        self.check(genes)?;
        Ok(genes.rows().into_iter().map(|row| self.decode(&row.to_vec())).collect())
    }

    /// Replaces genes that have left their range by those inside it that give the same genomes.
    ///
    /// # Errors
    ///
    /// As [`genomes`](Self::genomes).
    pub fn repair(&self, mut genes: ArrayViewMut2<'_, f64>) -> Result<()> {
        self.check(genes.view())?;
        for mut row in genes.rows_mut() {
            let mut repaired = row.to_vec();
            self.bring_back(&mut repaired);
            row.assign(&ArrayView1::from(&repaired));
        }
        Ok(())
    }

    fn check(&self, genes: ArrayView2<'_, f64>) -> Result<()> {
        let (found, needed) = (genes.ncols(), self.dimension());
        if found != needed {
            return Err(Error::failed(format!("the algorithm made a genome of {found} genes, but needs {needed}")));
        }
        let bad = genes.iter().find(|gene| !gene.is_finite());
        bad.map_or(Ok(()), |gene| Err(Error::failed(format!("the algorithm made a gene that is {gene}"))))
    }

    /// Codes the parameters alone, for an algorithm that has its own genes for networks.
    pub(super) fn of_parameters(space: &Space) -> Self {
        let start = space.start.clone().or_else(|| space.networks.is_empty().then(|| space.default_genome()));
        let defaults: Vec<f64> = space.parameters.iter().map(|parameter| parameter.start).collect();
        let values = start.as_ref().map_or(&defaults, |start| &start.parameters);
        let free = space.parameters.iter().zip(values).filter(|(parameter, _)| !parameter.is_fixed());
        let mut weights = start.iter().flat_map(|start| &start.networks).flat_map(|network| network.program().2);
        Self {
            space: space.clone(),
            origin: free.map(|(parameter, &value)| parameter.unit_of(value)).collect(),
            weights: 0,
            layered: Vec::new(),
            origin_values: values.clone(),
            has_trained_weights: weights.any(|&weight| weight != 0.0),
            has_tuned_parameters: *values != defaults,
            start,
        }
    }

    /// Codes the weights of fully connected layers too.
    pub(super) fn new(space: &Space) -> Result<Self> {
        let mut encoding = Self::of_parameters(space);
        let mut weights = Vec::with_capacity(space.dimension());
        for (index, shape) in space.networks.iter().enumerate() {
            let wiring = shape.wiring();
            weights.extend(match &space.start {
                None => vec![0.0; shape.weights()],
                Some(start) => start.networks[index].genes(&wiring, shape.bias).ok_or_else(|| {
                    let (name, hidden) = (&shape.name, &shape.hidden);
                    Error::input(format!("the start's network `{name}` does not have this search's layers, {hidden:?}"))
                        .remedy(
                            "set `hidden`, `activation`, `bias` and `recurrent` as they were for the start; \
                             only `neat` can go on from a network that `neat` grew",
                        )
                })?,
            });
            encoding.layered.push((wiring, shape.weights()));
        }
        encoding.weights = weights.len();
        encoding.origin.splice(0..0, weights);
        Ok(encoding)
    }

    /// The default that suits this genome: the paper's with networks, or one for small budgets without.
    pub(super) fn pick<T>(&self, with_networks: T, parameters_only: T) -> T {
        if self.space.networks.is_empty() { parameters_only } else { with_networks }
    }

    /// Whether the start has been searched for before.
    pub(super) fn is_trained(&self) -> bool {
        self.has_trained_weights || self.has_tuned_parameters
    }

    /// How far the first weights lie from the origin.
    pub(super) fn initial_range(&self, setting: Auto<f64>) -> f64 {
        setting.or(if self.has_trained_weights { NEAR_START } else { 1.0 })
    }

    /// Random values for these genes, as for a first generation.
    pub(super) fn sample(&self, genes: Range<usize>, range: f64, rng: &mut Rng) -> Vec<f64> {
        let reach = if self.has_tuned_parameters { NEAR_START } else { 1.0 };
        let draw = |gene: usize| match self.origin[gene] {
            weight if gene < self.weights => rng.between(weight - range, weight + range),
            unit => rng.between((unit - reach).max(0.0), (unit + reach).min(1.0)),
        };
        genes.map(draw).collect()
    }

    /// A first generation of `count` values for these genes. It begins with the start, if there is one.
    pub(super) fn populate(&self, genes: Range<usize>, count: usize, range: f64, rng: &mut Rng) -> Vec<Vec<f64>> {
        let start = self.start.as_ref().map(|_| self.origin[genes.clone()].to_vec());
        start.into_iter().chain(std::iter::repeat_with(|| self.sample(genes.clone(), range, rng))).take(count).collect()
    }

    /// Moves genes that have left their range to its end. `genes[0]` is gene number `first`.
    pub(super) fn confine(&self, first: usize, genes: &mut [f64]) {
        let (weights, units) = genes.split_at_mut(self.weights.saturating_sub(first).min(genes.len()));
        weights.iter_mut().for_each(|weight| *weight = weight.clamp(-MAX_WEIGHT, MAX_WEIGHT));
        units.iter_mut().for_each(|unit| *unit = unit.clamp(0.0, 1.0));
    }

    /// Replaces genes that have left their range by those inside it that give the same genome.
    pub(super) fn bring_back(&self, genes: &mut [f64]) {
        genes[self.weights..].iter_mut().for_each(|unit| *unit = mirrored(*unit));
        self.confine(0, genes);
    }

    /// The genome of these genes. A parameter beyond its range is mirrored back into it.
    pub(super) fn decode(&self, genes: &[f64]) -> Genome {
        let (mut weights, units) = genes.split_at(self.weights);
        let networks = self.layered.iter().zip(&self.space.networks).map(|((wiring, count), shape)| {
            let own: &[f64];
            (own, weights) = weights.split_at(*count);
            Network::from_genes(wiring, shape.bias, own)
        });
        let mut parameters = self.origin_values.clone();
        let free = self.space.parameters.iter().zip(&mut parameters).filter(|(parameter, _)| !parameter.is_fixed());
        for ((parameter, value), (&unit, &origin)) in free.zip(units.iter().zip(&self.origin[self.weights..])) {
            if unit != origin {
                *value = parameter.value_at(mirrored(unit));
            }
        }
        Genome { parameters, networks: networks.collect() }
    }

    /// The genes of each node, then of each parameter.
    pub(super) fn units(&self) -> Vec<Range<usize>> {
        let networks = self.layered.iter().zip(&self.space.networks);
        let nodes = networks
            .flat_map(|((wiring, _), shape)| wiring.links_per_node().map(|links| links + usize::from(shape.bias)));
        let mut end = 0;
        let next = |size| {
            end += size;
            end - size..end
        };
        nodes.chain(std::iter::repeat_n(1, self.dimension() - self.weights)).map(next).collect()
    }
}

fn mirrored(unit: f64) -> f64 {
    let folded = unit.abs() % 2.0;
    if folded > 1.0 { 2.0 - folded } else { folded }
}
