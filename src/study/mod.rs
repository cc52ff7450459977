//! Whole jobs, as the command line does them: running, calibrating, reporting, and keeping what an episode gave.

mod calibration;
mod datasets;
mod episode;
mod execution;
mod results;

pub use calibration::{Calibration, Recording};
pub use datasets::Dataset;
pub(crate) use episode::check_output;
pub use execution::{Canceller, Execution};
