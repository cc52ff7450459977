//! The map that a run of `map-elites` records: its grid, and the scores of each cell's elite.

use serde::{Deserialize, Serialize};

use super::run::Scores;
use crate::optimize::Grid;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Map {
    pub grid: Grid,
    /// In the order of their cells.
    pub elites: Vec<Elite>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Elite {
    /// Where its descriptors lie on the training episodes.
    pub cell: usize,
    pub trained: Scores,
    /// On the test episodes. `None` if it fails in one.
    pub fresh: Option<Scores>,
}

impl Map {
    /// The name of the champion file of a cell: its column and its row, from 1.
    pub(crate) fn file_name(&self, cell: usize) -> String {
        let [column, row] = self.grid.place(cell);
        format!("x{:02}-y{:02}.json", column + 1, row + 1)
    }
}
