//! Seeded random numbers that are the same on every platform and in every release.
//!
//! The distributions are written out because those of `rand` may change between its versions.

use std::convert::Infallible;

use rand::{Rng as _, SeedableRng, TryRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The seeded random numbers that your code is lent. Draw from it with the methods of [`rand::RngExt`].
///
/// It is xoshiro256++. It serialises whole, so a resumed search draws the numbers that it would have drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rng(Xoshiro256PlusPlus);

impl TryRng for Rng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

/// A point in the unit disc: one coordinate, and the squared distance from the centre.
#[derive(Clone, Copy)]
pub(crate) struct Polar {
    u: f64,
    s: f64,
}

impl Polar {
    #[inline(always)]
    pub(crate) fn normal(self) -> f64 {
        self.u * (-2.0 * libm::log(self.s) / self.s).sqrt()
    }
}

impl Rng {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform in [0, 1).
    pub(crate) fn uniform(&mut self) -> f64 {
        unit_interval(self.bits())
    }

    /// Uniform in [low, high).
    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + self.uniform() * (high - low)
    }

    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    /// Uniform in `0..count`, with a bias below `count / 2^64`.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// Standard normal, by Marsaglia's polar method.
    pub(crate) fn normal(&mut self) -> f64 {
        self.polar().normal()
    }

    /// The first half of [`Self::normal`]. Many numbers come faster if all first halves go before the second ones,
    /// since a logarithm then waits for no rejection.
    #[inline(always)]
    pub(crate) fn polar(&mut self) -> Polar {
        loop {
            let (u, v) = (self.between(-1.0, 1.0), self.between(-1.0, 1.0));
            let s = u * u + v * v;
            if s > 0.0 && s < 1.0 {
                return Polar { u, s };
            }
        }
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// The SplitMix64 stream that scatters agents over their start areas.
pub(crate) struct StartStream(SplitMix64);

impl StartStream {
    pub(crate) fn new(state: u64) -> Self {
        Self(SplitMix64::from_seed(state.to_le_bytes()))
    }

    /// Uniform in [low, high).
    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + unit_interval(self.0.next_u64()) * (high - low)
    }
}

fn unit_interval(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

/// An independent seed for the `index`-th use of the purpose `names`.
///
/// It has 53 bits, so that TOML, JavaScript and any reader that takes it for a double keep it exact.
pub(crate) fn derive_seed(seed: u64, names: &[&str], index: u64) -> u64 {
    let mut hash = Sha256::new();
    hash.update(seed.to_le_bytes());
    for name in names {
        hash.update((name.len() as u64).to_le_bytes());
        hash.update(name.as_bytes());
    }
    hash.update(index.to_le_bytes());
    hash.finalize().iter().take(8).fold(0, |word, &byte| word << 8 | u64::from(byte)) >> 11
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_numbers_have_the_moments_of_the_standard_normal() {
        let mut rng = Rng::new(1);
        let draws: Vec<f64> = (0..200_000).map(|_| rng.normal()).collect();
        let moment = |power: f64| draws.iter().map(|&x| libm::pow(x, power)).sum::<f64>() / draws.len() as f64;
        assert!(moment(1.0).abs() < 0.01);
        assert!((moment(2.0) - 1.0).abs() < 0.02);
        assert!((moment(4.0) - 3.0).abs() < 0.1);
    }

    #[test]
    fn derived_seeds_depend_on_where_the_names_split() {
        assert_ne!(derive_seed(0, &["ab", "c"], 0), derive_seed(0, &["a", "bc"], 0));
        assert_ne!(derive_seed(0, &["a"], 0), derive_seed(0, &["a"], 1));
    }
}
