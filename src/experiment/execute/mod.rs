//! Doing the runs of a plan, on threads or on a cluster.

pub(crate) mod assess;
pub(crate) mod progress;
pub(crate) mod runner;
pub(crate) mod search;
pub(crate) mod slurm;
