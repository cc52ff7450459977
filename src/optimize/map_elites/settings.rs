//! The settings of `map-elites`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::MAX_DESCRIPTOR;
use crate::error::{Error, Result};
use crate::optimize::setting::{self, Auto};

/// A run saves a champion for each cell.
const MAX_BINS: usize = 32;
const MAX_EMITTERS: usize = 32;

/// A search for a map of good genomes that differ in two descriptors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "MapElites")]
pub(in crate::optimize) struct Settings {
    /// The map's x and y: two objectives, which need no weight, or measures such as "door.flow". An empty list is
    /// "mean_speed" and "mean_spacing", or the first two objectives of your own program.
    pub axes: Vec<String>,
    /// The lowest and the highest x. With an empty list it follows the genomes that are under the ceiling.
    pub x_range: Vec<f64>,
    /// The same for y.
    pub y_range: Vec<f64>,
    /// The cells along each axis.
    pub bins: usize,
    /// The fitness under which the search spreads out. "auto" is the scenario's threshold, but at least 2% of the way
    /// from the best fitness so far to the median of the first generation.
    pub ceiling: Auto<f64>,
    /// How fast a cell's threshold falls (alpha). 0 only optimises, and 1 leaves a cell as soon as it is filled.
    pub learning_rate: f64,
    /// The runs of CMA-ES that share the map.
    pub emitters: usize,
    /// The candidates of each emitter in a generation (lambda). "auto" is 4 + 3 ln n for n genes, rounded down.
    pub population: Auto<usize>,
    /// An emitter's first step size: a standard deviation, in weight or as a share of a parameter's range.
    pub sigma: f64,
    /// Learn a variance for each gene, and no correlations. Time and memory are then linear in the genes.
    pub diagonal: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            axes: Vec::new(),
            x_range: Vec::new(),
            y_range: Vec::new(),
            bins: 10,
            ceiling: Auto::AUTO,
            learning_rate: 0.1,
            emitters: 1,
            population: Auto::AUTO,
            sigma: 0.2,
            diagonal: false,
        }
    }
}

impl Settings {
    /// The range of each axis, if it is given.
    pub(super) fn ranges(&self) -> [Option<[f64; 2]>; 2] {
        [&self.x_range, &self.y_range].map(|range| range[..].try_into().ok())
    }

    pub(super) fn check(&self) -> Result<()> {
        if !(self.axes.is_empty() || matches!(&self.axes[..], [x, y] if x != y)) {
            return Err(Error::setting("axes", "a map has two different axes")
                .remedy("write them like `axes = [\"mean_speed\", \"turning\"]`"));
        }
        for (key, range) in [("x_range", &self.x_range), ("y_range", &self.y_range)] {
            range.iter().try_for_each(|&end| finite(key, end))?;
            if !(range.is_empty() || matches!(range[..], [low, high] if low < high)) {
                return Err(Error::setting(key, "a range is a low number and then a higher one")
                    .remedy("write it like [0, 10], or leave it out to have it found"));
            }
        }
        self.ceiling.0.map_or(Ok(()), |ceiling| finite("ceiling", ceiling))?;
        setting::within("bins", self.bins, 2, MAX_BINS)?;
        setting::probability("learning_rate", self.learning_rate)?;
        setting::within("emitters", self.emitters, 1, MAX_EMITTERS)?;
        setting::population(self.population)?;
        setting::step("sigma", self.sigma)
    }
}

fn finite(key: &str, value: f64) -> Result<()> {
    if value.abs() <= MAX_DESCRIPTOR {
        return Ok(());
    }
    Err(Error::setting(key, format!("it must be from -{MAX_DESCRIPTOR:e} to {MAX_DESCRIPTOR:e}, not {value:e}")))
}
