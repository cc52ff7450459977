//! How large tracks can be. Whoever resamples, replays or draws them relies on these bounds.

use super::Tracks;
use crate::error::{Error, Result};
use crate::text::excerpt;

pub(super) const MAX_ROWS: usize = 10_000_000;
/// Rows, comments and blank lines together.
const MAX_LINES: usize = 25_000_000;
pub(super) const MAX_AGENTS: usize = 1_000_000;
pub(super) const MAX_TRACKS: usize = 2_000_000;
pub(super) const MAX_COLUMNS: usize = 1000;
pub(super) const MAX_ID_BYTES: usize = 200;
pub(super) const MAX_FPS: f64 = 10_000.0;
pub(super) const MIN_FPS: f64 = 0.001;
/// The largest frame number, or time in a file's own unit: all whole numbers up to it are exact.
pub(super) const MAX_CLOCK: f64 = 1e13;
/// Leaves room for seconds since 1970.
pub(super) const MAX_TIME_S: f64 = 1e10;
const MAX_DURATION_S: f64 = 1e6;
/// All tracks' durations together. It bounds the memory of resampling, which a count of rows does not.
const MAX_TRACKED_S: f64 = 2e6;
/// Leaves room for map coordinates.
const MAX_COORDINATE_M: f64 = 1e8;

/// The refusal of more than `limit` of something.
pub(super) fn too_many(what: &str, limit: usize) -> Error {
    Error::input(format!("more {what} than the limit of {limit}")).remedy("keep only the part that you need")
}

pub(super) fn check_lines(text: &str) -> Result<()> {
    let is_long = text.len() > MAX_LINES && text.bytes().filter(|&byte| byte == b'\n').count() > MAX_LINES;
    if is_long { Err(too_many("lines", MAX_LINES)) } else { Ok(()) }
}

pub(super) fn check_fps(fps: f64) -> Result<f64> {
    if (MIN_FPS..=MAX_FPS).contains(&fps) {
        return Ok(fps);
    }
    Err(Error::input(format!("a frame rate of {fps:?} is outside the limits of {MIN_FPS} and {MAX_FPS} per second")))
}

pub(super) fn check(tracks: &Tracks) -> Result<()> {
    tracks.fps.map(check_fps).transpose()?;
    let (first, last) = tracks.time_span();
    let tracked = tracks.tracks.iter().map(|track| track.times[track.times.len() - 1] - track.times[0]).sum();
    for (what, seconds, limit) in [
        ("the clock reaches", first.abs().max(last.abs()), MAX_TIME_S),
        ("the recording lasts", last - first, MAX_DURATION_S),
        ("all tracks together last", tracked, MAX_TRACKED_S),
    ] {
        if seconds > limit {
            return Err(Error::input(format!("{what} {seconds:.3e} s, beyond the limit of {limit:e} s"))
                .remedy("look for a stray frame or time, and check the frame rate and the unit of time"));
        }
    }
    for track in &tracks.tracks {
        if let Some(far) = track.positions.as_flattened().iter().find(|value| value.abs() > MAX_COORDINATE_M) {
            let id = excerpt(&track.id);
            return Err(Error::input(format!(
                "agent `{id}` has a coordinate of {far:e} m, beyond the limit of {MAX_COORDINATE_M:e} m"
            ))
            .remedy("check the unit, and remove rows that stand for a missing position"));
        }
    }
    Ok(())
}
