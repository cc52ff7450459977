//! What is made of finished runs: their statistics and their report.

use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::error::Result;
use crate::experiment::Results;

impl Results {
    /// The summary of each cell, the tests between cells, their ranks, validation and parameters, as `run --json`
    /// prints them. The rows have the columns that `docs/tables.md` describes.
    pub fn statistics(&self) -> serde_json::Value {
        Analysis::of(self).to_json()
    }

    /// Writes the report into `folder`, with its plots and tables, and returns the path of its page.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or holds other files of those names.
    pub fn write_report(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        crate::report::write_results(&Analysis::of(&self.clone().noting_corrections()), folder.as_ref())
    }
}
