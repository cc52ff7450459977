//! NEAT's settings. The defaults are those of Wang, Gain and Nitschke (2015).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::optimize::setting::{self, Auto};

/// Evolution of the weights and the structure of networks, in species.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Neat")]
pub(in crate::optimize) struct Settings {
    /// Genomes in the population.
    pub population: usize,
    /// The share of the population that survives unchanged, rounded up. It is not evaluated again.
    pub elite_share: f64,
    /// The chance that a child's network gains a node.
    pub add_node_rate: f64,
    /// The chance that a child's network gains a link.
    pub add_link_rate: f64,
    /// The chance that all weights and biases of a child's network mutate; likewise for its parameters.
    pub weight_mutation_rate: f64,
    /// The standard deviation of a weight's mutation.
    pub mutation_sigma: f64,
    /// The chance that a weight that mutates is drawn anew instead.
    pub weight_reset_rate: f64,
    /// The standard deviation of a parameter's mutation, as a share of its range.
    pub parameter_sigma: f64,
    /// A genome joins the first species whose representative is within this distance.
    pub compatibility_threshold: f64,
    /// What the links that only one of two genomes has add to their distance (c1 and c2).
    pub unmatched_coefficient: f64,
    /// What the mean weight difference of their shared links adds to it (c3).
    pub weight_coefficient: f64,
    /// Divide the number of unmatched links by the links of the larger genome.
    pub normalize_distance: bool,
    /// How the children are shared among the species.
    pub offspring: Offspring,
    /// The best share of a species that may be parents, rounded up.
    pub parent_share: f64,
    /// The chance that a child has two parents.
    pub crossover_rate: f64,
    /// The chance that the second parent comes from the whole population.
    pub interspecies_rate: f64,
    /// Where the genes that both parents have come from. The structure is always the better parent's.
    pub inherit: Inherit,
    /// With inherit = "either", the chance that a link that is disabled in a parent is so in the child.
    pub stay_disabled_rate: f64,
    /// A species that has not improved for this many generations has no children, unless it is the best. 0 is never.
    pub stagnation: u32,
    /// The best member of each species of at least this size survives unchanged. 0 is never.
    pub champion_species_size: usize,
    /// New weights are uniform within this distance of 0, or of the start. "auto" is 1, or 0.2 around a start.
    pub initial_range: Auto<f64>,
}

/// How the children are shared among the species.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(in crate::optimize) enum Offspring {
    /// Of S species ranked by mean fitness, rank r (the best is 0) gets S - r shares.
    Rank,
    /// In proportion to how far its mean fitness is from the population's worst (explicit fitness sharing).
    Fitness,
}

/// Where the genes that both parents have come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(in crate::optimize) enum Inherit {
    /// From the better parent.
    Better,
    /// From either parent at random, gene by gene.
    Either,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            population: 100,
            elite_share: 0.05,
            add_node_rate: 0.03,
            add_link_rate: 0.05,
            weight_mutation_rate: 0.8,
            mutation_sigma: 0.2,
            weight_reset_rate: 0.0,
            parameter_sigma: 0.05,
            compatibility_threshold: 0.5,
            unmatched_coefficient: 1.0,
            weight_coefficient: 0.4,
            normalize_distance: true,
            offspring: Offspring::Rank,
            parent_share: 1.0,
            crossover_rate: 1.0,
            interspecies_rate: 0.0,
            inherit: Inherit::Better,
            stay_disabled_rate: 0.75,
            stagnation: 0,
            champion_species_size: 0,
            initial_range: Auto::AUTO,
        }
    }
}

impl Settings {
    pub(in crate::optimize) fn check(&self) -> Result<()> {
        setting::population(Auto(Some(self.population)))?;
        for (key, value) in [
            ("elite_share", self.elite_share),
            ("add_node_rate", self.add_node_rate),
            ("add_link_rate", self.add_link_rate),
            ("weight_mutation_rate", self.weight_mutation_rate),
            ("weight_reset_rate", self.weight_reset_rate),
            ("parent_share", self.parent_share),
            ("crossover_rate", self.crossover_rate),
            ("interspecies_rate", self.interspecies_rate),
            ("stay_disabled_rate", self.stay_disabled_rate),
        ] {
            setting::probability(key, value)?;
        }
        for (key, value) in [
            ("compatibility_threshold", self.compatibility_threshold),
            ("unmatched_coefficient", self.unmatched_coefficient),
            ("weight_coefficient", self.weight_coefficient),
        ] {
            setting::within(key, value, 0.0, 1e6)?;
        }
        setting::step("mutation_sigma", self.mutation_sigma)?;
        setting::step("parameter_sigma", self.parameter_sigma)?;
        setting::step("initial_range", self.initial_range.0)
    }

    /// How far from 0 the weight of a new link, or a reset weight, may be.
    pub(super) fn new_weight_range(&self) -> f64 {
        self.initial_range.or(1.0)
    }
}
