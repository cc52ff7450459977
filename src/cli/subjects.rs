//! The tracks and the reference that `detect` and `explore` are given.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::track_args::{ReferenceArgs, TrackArgs};
use crate::error::{Error, Result};
use crate::report::Subject;
use crate::trajectory::Source;

#[derive(clap::Args)]
pub(super) struct Inputs {
    /// The tracks to judge: a file, a folder with a file per agent, or dataset:NAME
    tracks: PathBuf,
    /// Tracks that show what is ordinary. Without it, TRACKS are searched for their own outliers
    #[arg(long, value_name = "TRACKS")]
    reference: Option<PathBuf>,
    /// The floor plan (WKT), for the maps, the checks on walls and `wall_distance`. A side that has none takes the other's
    #[arg(long, value_name = "FILE")]
    geometry: Option<String>,
    /// The reference's floor plan, if it is another
    #[arg(long, value_name = "FILE", requires = "reference")]
    reference_geometry: Option<String>,
    #[command(flatten)]
    reading: TrackArgs,
    #[command(flatten)]
    reference_reading: ReferenceArgs,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sources {
    tracks: Source,
    reference: Option<Source>,
}

impl Inputs {
    pub(super) fn sources(&self) -> Result<Sources> {
        if self.reference.is_none() && self.reference_reading.options() != ReferenceArgs::default().options() {
            return Err(
                Error::input("a --reference-... flag is given, but no reference").remedy("add --reference TRACKS")
            );
        }
        let reference = |path: &PathBuf| Source {
            geometry: self.reference_geometry.clone(),
            ..self.reference_reading.source(path)
        };
        Ok(Sources {
            tracks: Source { geometry: self.geometry.clone(), ..self.reading.source(&self.tracks) },
            reference: self.reference.as_ref().map(reference),
        })
    }
}

impl Sources {
    /// The tracks, and the reference if there is one.
    pub(super) fn load(&self) -> Result<(Subject, Option<Subject>)> {
        let load = |source: &Source| {
            let dataset = || format!("dataset:{}", source.dataset.as_deref().unwrap_or_default()).into();
            Ok(Subject { path: source.file.clone().unwrap_or_else(dataset), tracks: source.load()? })
        };
        let tracks: Subject = load(&self.tracks)?;
        let mut reference = self.reference.as_ref().map(load).transpose()?;
        if let Some(reference) = reference.as_mut().filter(|reference| reference.tracks.geometry.is_none()) {
            reference.tracks.geometry.clone_from(&tracks.tracks.geometry);
        }
        Ok((tracks, reference))
    }

    /// The same, from any working folder.
    pub(super) fn absolute(&self) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let anchored = |source: &Source| Source {
            file: source.file.as_deref().map(absolute),
            homography: source.homography.as_deref().map(absolute),
            geometry: source
                .geometry_file()
                .map(|file| absolute(file).to_string_lossy().into())
                .or(source.geometry.clone()),
            ..source.clone()
        };
        Self { tracks: anchored(&self.tracks), reference: self.reference.as_ref().map(anchored) }
    }
}
