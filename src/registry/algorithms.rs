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

    /// Makes `O` known under another `name`, with other `defaults`. So one type can stand for algorithms that are known
    /// only at run time, such as those of a scripting language, and tell them apart by its settings.
    ///
    /// A file can set only the keys that `defaults` has. It takes the place of one that was added in this way before, with
    /// the same type and name.
    ///
    /// # Errors
    ///
    /// As [`add_algorithm`](Self::add_algorithm).
    pub fn add_algorithm_as<O: Optimizer>(
        &self,
        name: &'static str,
        description: &'static str,
        defaults: &O::Settings,
    ) -> Result<()> {
        Algorithm::register_as::<O>(name, description, defaults)
    }

    /// The names that [`Algorithm::new`] takes, the built-in ones first.
    pub fn algorithms(&self) -> Vec<&'static str> {
        Algorithm::registered()
    }
}
