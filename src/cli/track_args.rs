//! The flags of every command that reads tracks.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::trajectory::{Columns, Format, ReadOptions, Source, Unit};

fn units() -> impl TypedValueParser<Value = Unit> {
    PossibleValuesParser::new(Unit::NAMES).try_map(|name| name.parse::<Unit>())
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::NAMED.map(|(_, name)| name)).try_map(|name| name.parse::<Format>())
}

#[derive(Args, Clone, Debug, Default)]
pub(super) struct TrackArgs {
    /// Frames per second, if the file does not say
    #[arg(long, value_name = "N", help_heading = "Reading tracks")]
    fps: Option<f64>,
    /// The unit of the coordinates, if the file does not say
    #[arg(long, value_parser = units(), ignore_case = true, help_heading = "Reading tracks")]
    unit: Option<Unit>,
    /// The format, if it is not to be recognised by content
    #[arg(long, value_parser = formats(), ignore_case = true, help_heading = "Reading tracks")]
    format: Option<Format>,
    /// Which column holds what: in order (frame,id,x,_,y), or by name or number (id=Person,time_ms=2)
    #[arg(long, value_name = "LIST", help_heading = "Reading tracks")]
    columns: Option<String>,
    /// A 3 x 3 matrix that takes (x, y, 1) in pixels to metres
    #[arg(long, value_name = "FILE", help_heading = "Reading tracks")]
    homography: Option<PathBuf>,
    /// The unit of the floor plan [default: m]
    #[arg(long, value_name = "UNIT", value_parser = units(), ignore_case = true, help_heading = "Reading tracks")]
    geometry_unit: Option<Unit>,
}

impl TrackArgs {
    pub(super) fn options(&self) -> ReadOptions {
        let Self { fps, unit, format, columns, homography, .. } = self.clone();
        ReadOptions { fps, unit, format, columns: columns.as_deref().map(Columns::from), homography, reference: false }
    }

    /// The source that a TRACKS argument names: a path, or `dataset:NAME`.
    pub(super) fn source(&self, tracks: &Path) -> Source {
        Source { geometry_unit: self.geometry_unit, ..Source::named(tracks, self.options()) }
    }
}

#[derive(Args, Clone, Debug, Default)]
pub(super) struct ReferenceArgs {
    /// Like --fps
    #[arg(long, value_name = "N", help_heading = "Reading the reference")]
    reference_fps: Option<f64>,
    /// Like --unit
    #[arg(long, value_name = "UNIT", value_parser = units(), ignore_case = true, help_heading = "Reading the reference")]
    reference_unit: Option<Unit>,
    /// Like --format
    #[arg(long, value_name = "FORMAT", value_parser = formats(), ignore_case = true)]
    #[arg(hide_possible_values = true, help_heading = "Reading the reference")]
    reference_format: Option<Format>,
    /// Like --columns
    #[arg(long, value_name = "LIST", help_heading = "Reading the reference")]
    reference_columns: Option<String>,
    /// Like --homography
    #[arg(long, value_name = "FILE", help_heading = "Reading the reference")]
    reference_homography: Option<PathBuf>,
}

impl ReferenceArgs {
    pub(super) fn options(&self) -> ReadOptions {
        ReadOptions {
            fps: self.reference_fps,
            unit: self.reference_unit,
            format: self.reference_format,
            columns: self.reference_columns.as_deref().map(Columns::from),
            homography: self.reference_homography.clone(),
            reference: true,
        }
    }

    /// The source that `--reference` names: a path, or `dataset:NAME`.
    pub(super) fn source(&self, tracks: &Path) -> Source {
        Source::named(tracks, self.options())
    }
}
