//! The names by which files and commands know algorithms, models and comparisons.

mod algorithms;
mod comparisons;
mod models;
mod simulators;

/// The algorithms, models and comparisons that this process knows: the built-in ones, and those that you add.
///
/// What is registered can be named in experiment and scenario files, and appears in lists, schemas and reports.
/// [`cli_main`](crate::cli_main) then gives your program the whole command line. `docs/extending.md` has examples.
#[derive(Debug)]
#[non_exhaustive]
pub struct Registry {}

impl Registry {
    /// The registry that every [`Experiment`](crate::Experiment) and [`Simulation`](crate::Simulation) reads.
    pub fn global() -> &'static Self {
        &Self {}
    }
}
