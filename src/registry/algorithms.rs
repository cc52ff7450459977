//! The registry's algorithms.

use super::Registry;
use crate::error::Result;
use crate::optimize::{Algorithm, Optimizer};

impl Registry {
    /// Makes the algorithm `O` known under its [`NAME`](Optimizer::NAME). Adding the same one again changes nothing.
    ///
    /// # Errors
    ///
    /// If another algorithm has that name, or its default settings are not a table that passes its own check.
    pub fn add_algorithm<O: Optimizer>(&self) -> Result<()> {
        Algorithm::register::<O>()
    }

    /// The names that [`Algorithm::new`] takes, the built-in ones first.
    pub fn algorithms(&self) -> Vec<&'static str> {
        Algorithm::registered()
    }
}
