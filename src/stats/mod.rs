//! The statistics that compare runs. They follow SciPy's conventions, so that a reader can check them there.

mod ranks;
mod sample;

pub(crate) use ranks::{friedman, holm, mann_whitney, smallest_p};
pub(crate) use sample::{Summary, mean, quantile, sorted, standard_deviation};

#[cfg(test)]
mod tests;
