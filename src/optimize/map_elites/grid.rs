//! The cells of a map: two descriptors, each cut into equal bins.

use serde::{Deserialize, Serialize};

/// No descriptor counts as larger, so that every range has a finite width.
pub(super) const MAX_DESCRIPTOR: f64 = 1e300;
/// What a range adds at each end of the values that it is fitted to, as a share of their span.
const MARGIN: f64 = 0.1;
/// A range that holds those values is kept, unless a new one would be narrower than this share of it.
const SLACK: f64 = 0.7;
/// Values that are all but equal count as this far apart, as a share of their size.
const LEAST_SPAN: f64 = 1e-3;

/// The cells of a map. They are numbered row by row, from the low end of both axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The descriptors along x and y.
    pub(crate) axes: [String; 2],
    /// The low and the high end of each. The outermost bins also take what lies beyond.
    pub(crate) ranges: [[f64; 2]; 2],
    /// Along each axis.
    pub(crate) bins: usize,
}

impl Grid {
    pub(crate) fn cells(&self) -> usize {
        self.bins.saturating_mul(self.bins)
    }

    pub(crate) fn cell_of(&self, point: [f64; 2]) -> usize {
        let [column, row] = [0, 1].map(|axis| {
            let [low, high] = self.ranges[axis];
            (((point[axis] - low) / (high - low) * self.bins as f64) as usize).min(self.bins - 1)
        });
        row * self.bins + column
    }

    /// The column and the row of a cell, from 0.
    pub(crate) fn place(&self, cell: usize) -> [usize; 2] {
        let bins = self.bins.max(1);
        [cell % bins, cell / bins]
    }

    /// The point that lies a `share` of the way from a cell's low corner to its high one.
    pub(crate) fn within(&self, cell: usize, share: f64) -> [f64; 2] {
        [0, 1].map(|axis| {
            let [low, high] = self.ranges[axis];
            low + (self.place(cell)[axis] as f64 + share) / self.bins as f64 * (high - low)
        })
    }

    pub(super) fn covers(&self, point: [f64; 2]) -> bool {
        self.ranges.iter().zip(point).all(|(&[low, high], value)| (low..=high).contains(&value))
    }
}

/// The range for values from `least` to `most`. Every change costs elites, so the `present` one stays if it will do.
pub(super) fn fitted(present: [f64; 2], [least, most]: [f64; 2]) -> [f64; 2] {
    let span = (most - least).max(LEAST_SPAN * least.abs().max(most.abs()));
    let margin = if span > 1.0 / MAX_DESCRIPTOR { MARGIN * span } else { 1.0 };
    // Counts, speeds and distances have no cells below 0 to fill.
    let low = if least >= 0.0 { (least - margin).max(0.0) } else { least - margin };
    let holds = present[0] <= least && most <= present[1];
    if holds && most + margin - low >= SLACK * (present[1] - present[0]) { present } else { [low, most + margin] }
}
