//! Where an agent was lost from view, and its track must be split.

use super::limits::{self, MAX_TRACKS};
use super::{Track, median};
use crate::error::Result;

/// A step is a gap if it is longer than this many usual steps, so one lost sample is bridged ...
const GAP_STEPS: f64 = 2.5;
/// ... and longer than this, so a few lost video frames are bridged too.
const GAP_SECONDS: f64 = 0.25;

pub(super) fn steps(track: &Track) -> impl Iterator<Item = f64> {
    track.times.windows(2).map(|two| two[1] - two[0])
}

/// The median time between samples, if a clock set them: half of all steps equal it, or nearly all jitter around it.
/// Otherwise samples were set where they were needed, as the control points of a spline are.
pub(super) fn usual_step(tracks: &[Track]) -> Option<f64> {
    let mut all: Vec<f64> = tracks.iter().flat_map(steps).collect();
    let usual = median(&mut all)?;
    (share_near(&all, usual, 0.02) >= 0.5 || share_near(&all, usual, 0.3) >= 0.9).then_some(usual)
}

/// The share of steps that differ from `usual` by at most `tolerance` times it.
fn share_near(steps: &[f64], usual: f64, tolerance: f64) -> f64 {
    steps.iter().filter(|&&step| (step - usual).abs() <= tolerance * usual).count() as f64 / steps.len() as f64
}

/// Whether reading would split a track, if it were written as it is.
pub(super) fn would_split(tracks: &[Track], usual: f64) -> bool {
    tracks.iter().any(|track| steps(track).fold(0.0, f64::max) > longest_step(track, Some(usual)))
}

/// The longest step within a track that is no gap. `usual` is that of the whole file.
fn longest_step(track: &Track, usual: Option<f64>) -> f64 {
    let mut own: Vec<f64> = steps(track).collect();
    let step = match (usual, median(&mut own)) {
        // An agent may be sampled more coarsely than the rest, but it takes two steps to tell.
        (Some(usual), Some(median)) if own.len() > 1 => usual.max(median),
        (Some(usual), _) => usual,
        // Where agents have rates of their own, a long and very even track shows its rate.
        (None, Some(median)) if own.len() >= 20 && share_near(&own, median, 0.02) >= 0.9 => median,
        (None, _) => f64::INFINITY,
    };
    (GAP_STEPS * step).max(GAP_SECONDS)
}

/// Splits tracks where samples are missing.
pub(super) fn split(tracks: Vec<Track>) -> Result<Vec<Track>> {
    let usual = usual_step(&tracks);
    let mut pieces = Vec::with_capacity(tracks.len());
    for mut track in tracks {
        let longest = longest_step(&track, usual);
        let first_piece = pieces.len();
        for start in (1..track.times.len()).rev() {
            if track.times[start] - track.times[start - 1] > longest {
                if pieces.len() >= MAX_TRACKS {
                    return Err(limits::too_many("unbroken tracks", MAX_TRACKS));
                }
                let (times, positions) = (track.times.split_off(start), track.positions.split_off(start));
                pieces.push(Track { id: track.id.clone(), group: track.group, times, positions });
            }
        }
        track.times.shrink_to_fit();
        track.positions.shrink_to_fit();
        pieces.push(track);
        pieces[first_piece..].reverse();
    }
    Ok(pieces)
}
