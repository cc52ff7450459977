//! Search algorithms behind one ask-and-tell interface. They know nothing of simulation.

mod algorithm;
mod breed;
mod cmaes;
mod cmaes_eigen;
mod cne;
mod coding;
mod esp;
mod minimize;
mod neat;
mod nsga2;
mod random;
mod rank;
mod search;
mod setting;

pub use algorithm::Algorithm;
pub use minimize::{Best, Stop, minimize};
pub use search::Search;

use crate::error::Result;
use crate::genome::{Genome, Score};
use crate::random::Rng;
use coding::Coding;

/// The state of an algorithm. It always holds a generation that waits for its scores, so it can be saved at any time.
trait Optimizer {
    /// The generation that waits.
    fn ask(&self, coding: &Coding) -> Vec<Genome>;

    /// Learns from a score for each genome that waits, and makes the next generation.
    fn tell(&mut self, scores: &[Score], coding: &Coding, rng: &mut Rng) -> Result<()>;

    /// Whether the first genome of the first generation is the start, if there is one.
    fn asks_for_start(&self) -> bool;

    /// How many genomes wait.
    fn waiting(&self) -> usize;
}

#[cfg(test)]
mod tests;
