//! The public recordings, for programs.

use std::path::PathBuf;

use super::Recording;
use crate::error::Result;
use crate::trajectory::ReadOptions;
use crate::trajectory::datasets::{self, DATASETS, Store};

/// A public recording that can be fetched by name, as `evocrowd data list` shows them.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Dataset(&'static datasets::Dataset);

impl Dataset {
    /// All of them.
    pub fn all() -> impl Iterator<Item = Self> {
        DATASETS.iter().map(Self)
    }

    /// The one of this name.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn named(name: &str) -> Result<Self> {
        datasets::Dataset::named(name).map(Self)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// What it shows, in one line.
    pub fn description(self) -> &'static str {
        self.0.about
    }

    /// Whom to credit when you publish.
    pub fn credit(self) -> &'static str {
        self.0.credit
    }

    /// Downloads it unless it is on this machine, and returns the path of its file.
    ///
    /// # Errors
    ///
    /// If it cannot be fetched, or the file is not the published one.
    pub fn fetch(self) -> Result<PathBuf> {
        Store::from_environment().fetch(self.0).map(|(path, _)| path)
    }

    /// The recording with its floor plan. Nothing is fetched unasked.
    pub fn recording(self) -> Recording {
        Recording::new(format!("dataset:{}", self.0.name), ReadOptions::default())
    }
}
