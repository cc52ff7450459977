//! Finished runs, for other people's tools.

use std::path::Path;

use serde_json::json;

use super::Answer;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::experiment::Results;
use crate::report::format::counted;

impl Results {
    /// Writes the progress of every finished search into `folder` in the format of IOHprofiler, as
    /// `evocrowd report --ioh` does. A scenario becomes a function, and a cell an algorithm.
    ///
    /// # Errors
    ///
    /// If no search has a champion, or `folder` cannot be written or holds other files.
    pub fn export_ioh(&self, folder: impl AsRef<Path>) -> Result<Answer> {
        let (folder, results) = (folder.as_ref(), self.noting_corrections());
        let exported = Analysis::of(&results).export_ioh(folder)?;
        let cells = exported.iter().map(|entry| {
            json!({
                "function_id": entry.function_id,
                "function_name": entry.function,
                "algorithm_name": entry.algorithm,
                "runs": entry.runs,
                "cell": entry.cell.id,
            })
        });
        let runs = counted(exported.iter().map(|entry| entry.runs).sum(), "run");
        let text =
            format!("Wrote {runs} of {} for IOHinspector to {}", counted(exported.len(), "cell"), folder.display());
        Ok(Answer::new(json!({ "folder": folder.to_string_lossy(), "cells": Vec::from_iter(cells) }), text))
    }
}
