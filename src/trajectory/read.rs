//! From a path to tracks: recognises the format by content, and calls its parser.

use std::path::Path;

use super::{Format, ReadOptions, Tracks, table};
use crate::error::Result;
use crate::text;

/// Tracks, with what was learnt in reading them.
#[derive(Debug)]
pub(crate) struct Reading {
    pub tracks: Tracks,
    pub format: Format,
    /// Data rows in the file.
    pub rows: usize,
    pub agents: usize,
    /// Places where a track was split.
    pub gaps: usize,
    /// What was decided.
    pub notes: Vec<String>,
    /// What was dropped, or looks wrong.
    pub warnings: Vec<String>,
}

impl Tracks {
    /// Reads a file in any [`Format`], gzipped or not, or a folder with one table per agent. What was decided or
    /// looks wrong is logged through `tracing`.
    ///
    /// # Errors
    ///
    /// If the file is damaged or beyond a limit, or if its frame rate or unit is unknown or contradicts `options`.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let reading = Reading::of(path.as_ref(), options)?;
        reading.log(path.as_ref());
        Ok(reading.tracks)
    }
}

impl Reading {
    /// Like [`Tracks::read`], but logs nothing.
    pub(crate) fn of(path: &Path, options: &ReadOptions) -> Result<Self> {
        table::parse(&text::read(path)?, "", options).and_then(|s| s.finish(options)).map_err(|e| e.in_file(path))
    }

    pub(crate) fn log(&self, path: &Path) {
        self.notes.iter().for_each(|note| tracing::info!("{}: {note}", path.display()));
        self.warnings.iter().for_each(|warning| tracing::warn!("{}: {warning}", path.display()));
    }
}
