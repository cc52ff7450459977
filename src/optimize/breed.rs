//! The crossover and mutation of `cne`, `esp` and `nsga2`.

use serde::{Deserialize, Serialize};

use super::encoding::Encoding;
use super::setting::{self, Auto, IdleRule};
use crate::error::Result;
use crate::random::Rng;

pub(super) const CROSSOVER_RATE: f64 = 0.8;
pub(super) const BLEND: f64 = 0.5;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Breeder {
    crossover_rate: f64,
    blend: f64,
    mutation_rate: f64,
    mutation_sigma: f64,
}

/// The settings of a [`Breeder`], as an algorithm's table gives them.
pub(super) struct Breeding {
    pub crossover_rate: f64,
    pub blend: f64,
    pub mutation_rate: Auto<f64>,
    pub mutation_sigma: Auto<f64>,
}

impl Breeding {
    pub(super) fn check(&self) -> Result<()> {
        setting::probability("crossover_rate", self.crossover_rate)?;
        setting::within("blend", self.blend, 0.0, 10.0)?;
        setting::probability("mutation_rate", self.mutation_rate.0)?;
        setting::step("mutation_sigma", self.mutation_sigma.0)
    }

    pub(super) fn idle(&self) -> [IdleRule; 2] {
        [
            ("mutation_sigma", self.mutation_rate.0 == Some(0.0), "`mutation_rate` is 0"),
            ("blend", self.crossover_rate == 0.0, "`crossover_rate` is 0"),
        ]
    }

    pub(super) fn breeder(&self, encoding: &Encoding) -> Breeder {
        let one_gene = 1.0 / encoding.dimension().max(2) as f64;
        Breeder {
            crossover_rate: self.crossover_rate,
            blend: self.blend,
            mutation_rate: self.mutation_rate.or(encoding.pick(0.02, one_gene)),
            mutation_sigma: self.mutation_sigma.or(encoding.pick(0.2, 0.1)),
        }
    }
}

impl Breeder {
    /// A blend of `a` and `b` (BLX, Eshelman and Schaffer 1993) or a copy of `a`, mutated. `a[0]` is gene `first`.
    pub(super) fn child(&self, a: &[f64], b: &[f64], first: usize, encoding: &Encoding, rng: &mut Rng) -> Vec<f64> {
        let mut child = a.to_vec();
        if rng.chance(self.crossover_rate) {
            for (gene, other) in child.iter_mut().zip(b) {
                *gene += rng.between(-self.blend, 1.0 + self.blend) * (other - *gene);
            }
        }
        for gene in &mut child {
            if rng.chance(self.mutation_rate) {
                *gene += self.mutation_sigma * rng.normal();
            }
        }
        encoding.confine(first, &mut child);
        child
    }
}
