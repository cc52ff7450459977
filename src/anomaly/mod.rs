//! Finds motion that a reference does not explain, and motion of the reference that is missing.
//!
//! Tracks are resampled, smoothed and cut into segments. Each segment becomes a point with one coordinate per
//! metric, and a [`Method`] scores how far that point lies from those of the reference.

mod baseline;
mod detector;
mod filter;
mod method;
mod metric;
mod motion;
mod neighbors;
mod pareto;
mod pda;
mod points;
mod segments;
mod settings;
mod space;
mod svm;
mod tree;

pub use detector::{Detector, Rates};
pub use settings::{Method, Scale, Settings};
