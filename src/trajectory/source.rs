//! A recording as a command line or a TOML table names it: a file or a dataset, and its floor plan.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::datasets::{Dataset, Store};
use super::{Columns, Format, ReadOptions, Reading, Tracks, Unit, folder};
use crate::error::{Error, Result};
use crate::geometry::{Geometry, Point};

/// Where tracks come from, and how to read them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    /// A file of tracks, or a folder with one file per agent.
    pub file: Option<PathBuf>,
    /// A recording that `evocrowd data list` shows, in place of `file`.
    pub dataset: Option<String>,
    /// Frames per second, if the file does not say.
    pub fps: Option<f64>,
    /// The unit of the coordinates, if the file does not say.
    pub unit: Option<Unit>,
    /// The file's format, if it is not to be recognised by content.
    pub format: Option<Format>,
    /// Which column holds what, such as "frame,id,x,y".
    pub columns: Option<Columns>,
    /// A file with the 3 x 3 matrix from pixels to the ground.
    pub homography: Option<PathBuf>,
    /// The floor plan: a WKT file, or WKT itself. Default: that of the dataset, or the one inside the file.
    pub geometry: Option<String>,
    /// The unit of the coordinates in `geometry`. Default: "m".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub geometry_unit: Option<Unit>,
    /// Where people come and go: stretches of the plan's outline, each as its two ends in metres. If given, nothing
    /// else is opened. Default: the stretches that the tracks use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub openings: Option<Vec<[Point; 2]>>,
    /// Whether messages name the `--reference-` flags.
    #[serde(skip)]
    pub reference: bool,
}

impl Source {
    /// The source that a command's TRACKS argument names: a path, or `dataset:NAME`.
    pub(crate) fn named(tracks: &Path, options: ReadOptions) -> Self {
        let ReadOptions { fps, unit, format, columns, homography, reference } = options;
        let dataset = tracks.to_str().and_then(|text| text.strip_prefix("dataset:")).map(str::to_owned);
        let file = dataset.is_none().then(|| tracks.to_owned());
        Self { file, dataset, fps, unit, format, columns, homography, reference, ..Self::default() }
    }

    /// The `geometry` key, if it names a file and is not WKT itself.
    pub(crate) fn geometry_file(&self) -> Option<&Path> {
        self.geometry.as_deref().filter(|text| !is_wkt(text)).map(Path::new)
    }

    /// The tracks, with their floor plan if there is one. Logs what was decided or looks wrong.
    pub(crate) fn load(&self) -> Result<Tracks> {
        let (path, reading) = (self.path()?, self.read()?);
        reading.log(&path, &self.options());
        Ok(reading.tracks)
    }

    fn options(&self) -> ReadOptions {
        let Self { fps, unit, format, columns, homography, reference, .. } = self.clone();
        ReadOptions { fps, unit, format, columns, homography, reference }
    }

    /// Like [`Source::load`], but logs nothing.
    pub(crate) fn read(&self) -> Result<Reading> {
        let (dataset, mut options) = (self.known_dataset()?, self.options());
        dataset.map(|dataset| dataset.complete(&mut options)).transpose()?;
        let mut reading = Reading::of(&self.path()?, &options)?;
        if dataset.is_some() {
            // How to read a dataset is settled, and no news to its user.
            reading.notes.clear();
        }
        if let Some(file) = self.geometry_file() {
            reading.tracks.geometry = Some(Geometry::read(file)?);
        } else if let Some(wkt) = self.geometry.as_deref().or(dataset.and_then(|dataset| dataset.geometry)) {
            reading.tracks.geometry = Some(Geometry::from_wkt(wkt).map_err(|error| error.under("geometry"))?);
        }
        if let Some(unit) = self.geometry_unit {
            let plan = reading.tracks.geometry.take().filter(|_| self.geometry.is_some()).ok_or_else(|| {
                Error::setting("geometry_unit", "no floor plan is given")
                    .remedy("give one as `geometry`, or leave this out")
            })?;
            reading.tracks.geometry = Some(plan.mapped(|point| point.map(|value| value / unit.per_metre())));
        }
        if let Some(openings) = &self.openings {
            let plan = reading.tracks.geometry.as_mut().ok_or_else(|| {
                Error::setting("openings", "there is no floor plan to open")
                    .remedy("give one as `geometry`, or remove them")
            })?;
            plan.openings = Some(openings.clone());
            plan.check_openings().map_err(|error| error.under("openings"))?;
        }
        reading.warnings.extend(reading.tracks.misfit(self.geometry_unit.is_none()));
        Ok(reading)
    }

    /// Every file that [`Source::load`] reads, in a fixed order.
    pub(crate) fn files(&self) -> Result<Vec<PathBuf>> {
        let path = self.path()?;
        let mut files = if path.is_dir() { folder::files(&path)?.0 } else { vec![path] };
        files.extend(self.homography.clone());
        files.extend(self.geometry_file().map(Path::to_owned));
        Ok(files)
    }

    fn known_dataset(&self) -> Result<Option<&'static Dataset>> {
        self.dataset.as_deref().map(Dataset::named).transpose().map_err(|error| error.under("dataset"))
    }

    /// The file or folder with the tracks.
    pub(crate) fn path(&self) -> Result<PathBuf> {
        match (&self.file, self.known_dataset()?) {
            (Some(file), None) => Ok(file.clone()),
            (None, Some(dataset)) => Store::from_environment().locate(dataset),
            (Some(_), Some(_)) => Err(Error::setting("dataset", "give `file` or `dataset`, not both")),
            (None, None) => Err(Error::input("no recording is named").remedy("give `file` or `dataset`")),
        }
    }
}

/// WKT starts with the name of a shape and ends with a bracket; a file's name does not do both.
pub(crate) fn is_wkt(text: &str) -> bool {
    let text = text.trim();
    let starts = |shape: &&str| text.get(..shape.len()).is_some_and(|start| start.eq_ignore_ascii_case(shape));
    let shapes = ["POLYGON", "MULTI", "LINE", "GEOMETRYCOLLECTION", "POINT", "SRID="];
    shapes.iter().any(starts) && (text.ends_with(')') || text.contains("(("))
}
