//! The detector's rates as objectives.

use std::sync::Arc;

use super::{Candidate, Comparison, Quantity, Reference, Values};
use crate::anomaly::{self, Detector};
use crate::error::Result;

pub(crate) const OUTLIER_RATE: &str = "outlier_rate";
pub(crate) const MISSING_RATE: &str = "missing_rate";
const OUTLIER_DISTANCE: &str = "outlier_distance";

pub(super) struct Rates(Arc<Detector>);

impl Comparison for Rates {
    const QUANTITIES: &[Quantity] = &[
        Quantity::new(OUTLIER_RATE, "The share of simulated segments that the reference does not explain")
            .share()
            .always_shown(),
        Quantity::new(MISSING_RATE, "The share of the reference's segments that the simulation does not produce")
            .share()
            .always_shown(),
        Quantity::new(OUTLIER_DISTANCE, "The mean log distance to the k-th neighbour, in both directions"),
    ];

    fn prepare(reference: &Reference) -> Result<Self> {
        Ok(Self(reference.detector.clone()))
    }

    fn compare(&self, candidate: &Candidate) -> Result<Values> {
        let rates = if candidate.wants(OUTLIER_DISTANCE) { Detector::rates_with_distance } else { Detector::rates };
        Ok(named(rates(&self.0, candidate.tracks())))
    }

    fn floor(&self) -> Values {
        named(self.0.floor())
    }
}

fn named(rates: anomaly::Rates) -> Values {
    let values = Values::new().with(OUTLIER_RATE, rates.outlier_rate).with(MISSING_RATE, rates.missing_rate);
    match rates.outlier_distance {
        Some(distance) => values.with(OUTLIER_DISTANCE, distance),
        None => values,
    }
}
