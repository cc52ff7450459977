//! The statistics that compare runs. They follow SciPy's conventions, so that a reader can check them there.

mod bootstrap;
mod nemenyi;
mod paired;
mod ranks;
mod runtime;
mod sample;

pub(crate) use bootstrap::median_interval;
pub(crate) use nemenyi::Nemenyi;
pub(crate) use paired::{SignedRank, smallest_paired_p, wilcoxon};
pub(crate) use ranks::{friedman, holm, mann_whitney, smallest_p};
pub(crate) use runtime::{Ecdf, expected_running_time, kept, running_time, targets};
pub(crate) use sample::{Summary, mean, quantile, sorted, standard_deviation};

#[cfg(test)]
mod tests;
