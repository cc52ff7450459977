//! `evocrowd convert`: tracks from any format to another.

use std::path::PathBuf;

use super::output::Output;
use super::track_args::TrackArgs;
use crate::error::Result;
use crate::trajectory::{Format, Source, Target};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file of tracks, a folder with one file per agent, or dataset:NAME
    tracks: PathBuf,
    /// The file to write, in metres: .txt (Jülich text), .csv, .tsv, .sqlite (JuPedSim) or .bin; add .gz to pack it
    #[arg(required_unless_present = "out")]
    output: Option<PathBuf>,
    /// The same as OUTPUT
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    out: Option<PathBuf>,
    /// Resample to this many frames per second
    #[arg(long, value_name = "N")]
    out_fps: Option<f64>,
    /// A floor plan in WKT, to store in a .sqlite file
    #[arg(long, value_name = "FILE")]
    geometry: Option<String>,
    #[command(flatten)]
    reading: TrackArgs,
}

pub(super) fn execute(args: Args, output: &Output) -> Result<()> {
    let path = args.output.or(args.out).expect("clap requires one of them");
    Target::of(&path)?;
    let source = Source { geometry: args.geometry, ..args.reading.source(&args.tracks) };
    let written = source.load()?.write_at(&path, args.out_fps)?;
    if source.geometry.is_some() && written.format != Format::JupedsimSqlite {
        tracing::warn!("`--geometry` is not used: only a .sqlite file holds a floor plan");
    }
    written.notes.iter().for_each(|note| tracing::info!("{}: {note}", path.display()));
    let rate = written.fps.map(|fps| format!(" at {fps} frames per second")).unwrap_or_default();
    output.result(&written, || format!("wrote {}: {}, {} rows{rate}", path.display(), written.format, written.rows))
}
