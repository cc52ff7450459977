//! `evocrowd inspect`: what is in a file of tracks, and what looks wrong.

use std::fmt::Write;
use std::path::PathBuf;

use super::output::Output;
use super::track_args::TrackArgs;
use crate::error::Result;
use crate::text::excerpt;
use crate::trajectory::{Source, Summary};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file of tracks, a folder with one file per agent, or dataset:NAME
    tracks: PathBuf,
    /// A floor plan in WKT, to check the tracks against
    #[arg(long, value_name = "FILE")]
    geometry: Option<String>,
    #[command(flatten)]
    reading: TrackArgs,
}

pub(super) fn execute(args: Args, output: &Output) -> Result<()> {
    let summary = Summary::of(Source { geometry: args.geometry, ..args.reading.source(&args.tracks) }.read()?);
    summary.notes.iter().for_each(|note| tracing::info!("{note}"));
    summary.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    output.result(&summary, || describe(&summary))
}

fn describe(summary: &Summary) -> String {
    let Summary { bbox_m: bounds, t_first_s, duration_s, .. } = summary;
    let speed = summary.mean_speed_mps.zip(summary.max_step_speed_mps);
    let lines = [
        ("format", Some(summary.format.to_string())),
        ("frame rate", summary.fps.map(|fps| format!("{fps} per second"))),
        ("agents", Some(summary.agents.to_string())),
        ("tracks", (summary.gaps > 0).then(|| format!("{}, after splitting at gaps", summary.tracks))),
        ("groups", (!summary.groups.is_empty()).then(|| excerpt(&summary.groups.join(", ")))),
        ("rows", Some(summary.rows.to_string())),
        ("duration", Some(format!("{duration_s:.2} s, from {t_first_s:.2} s"))),
        ("median step", summary.median_step_s.map(|step| format!("{step:.3} s"))),
        ("x", Some(format!("{:.3} to {:.3} m", bounds.xmin, bounds.xmax))),
        ("y", Some(format!("{:.3} to {:.3} m", bounds.ymin, bounds.ymax))),
        ("z", summary.three_d.then(|| "used".to_owned())),
        ("mean speed", speed.map(|(mean, most)| format!("{mean:.3} m/s, fastest step {most:.2} m/s"))),
        ("floor plan", Some(summary.geometry.as_deref().map_or("none".to_owned(), excerpt))),
    ];
    let mut text = String::new();
    for (label, value) in lines {
        if let Some(value) = value {
            writeln!(text, "{label:<12} {value}").expect("a string takes any text");
        }
    }
    text
}
