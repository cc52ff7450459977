//! Tracks as whole frames and whole-number ids, which most formats need.

use indexmap::IndexSet;

use super::limits::{self, MAX_FPS, MAX_ROWS, MIN_FPS};
use super::{Track, Tracks, count, median, tidy};
use crate::error::{Error, Result};

/// The rate for tracks that are on no grid of their own.
const DEFAULT_FPS: f64 = 25.0;
/// A time within this share of a frame is on it.
const ON_FRAME: f64 = 1e-3;

pub(super) struct Row {
    pub id: i32,
    pub frame: i64,
    pub position: [f64; 3],
}

/// Every agent in every frame of its tracks: readers such as PedPy take neighbouring rows for neighbouring frames.
pub(super) struct Frames {
    pub fps: f64,
    pub three_d: bool,
    /// Track by track.
    pub rows: Vec<Row>,
}

impl Frames {
    /// Puts tracks on frames at `fps`, or else at their own rate. `notes` is told what had to change.
    pub(super) fn new(tracks: &Tracks, fps: Option<f64>, notes: &mut Vec<String>) -> Result<Self> {
        let (fps, start) = grid(tracks, fps);
        let resampled = resample(tracks, fps, start, notes)?;
        let ids = numbers(&resampled, notes);
        let rows = resampled.iter().zip(ids).flat_map(|(track, id)| {
            let samples = track.times.iter().zip(&track.positions);
            samples.map(move |(time, &position)| Row { id, frame: (time * fps).round() as i64, position })
        });
        Ok(Self { fps, three_d: tracks.three_d, rows: rows.collect() })
    }
}

/// The rate to write at, and the time of frame 0. Without a wish, a grid that keeps every sample is preferred:
/// one frame per usual step, counted from time 0 or else from the first sample.
fn grid(tracks: &Tracks, wish: Option<f64>) -> (f64, f64) {
    if let Some(fps) = wish {
        return (fps, 0.0);
    }
    let times = || tracks.tracks.iter().map(|track| &track.times);
    let mut steps: Vec<f64> = times().flat_map(|times| times.windows(2).map(|two| two[1] - two[0])).collect();
    let stepwise = median(&mut steps).map(|step| 1.0 / step).filter(|rate| (MIN_FPS..=MAX_FPS).contains(rate));
    let own = tracks.fps.filter(|fps| stepwise.is_none_or(|rate| (rate / fps - 1.0).abs() < ON_FRAME));
    let rates = [own, stepwise.map(tidy), stepwise].into_iter().flatten();
    let mut grids = rates.flat_map(|rate| [(rate, 0.0), (rate, tracks.time_span().0)]);
    let keeps_all = |&(rate, start): &(f64, f64)| times().flatten().all(|time| is_whole((time - start) * rate));
    grids.find(keeps_all).unwrap_or((tracks.fps.unwrap_or(DEFAULT_FPS), 0.0))
}

fn is_whole(frame: f64) -> bool {
    (frame - frame.round()).abs() <= ON_FRAME
}

/// Each track at every frame within it, by linear interpolation. The time `start` becomes 0.
pub(super) fn resample(tracks: &Tracks, fps: f64, start: f64, notes: &mut Vec<String>) -> Result<Vec<Track>> {
    limits::check_fps(fps)?;
    let frame_of = |time: f64| (time - start) * fps;
    let span = |track: &Track| {
        let (first, last) = (frame_of(track.times[0]), frame_of(track.times[track.times.len() - 1]));
        (first - ON_FRAME).ceil() as i64..(last + ON_FRAME).floor() as i64 + 1
    };
    let rows: i64 = tracks.tracks.iter().map(span).map(|frames| frames.end - frames.start).sum();
    if rows > MAX_ROWS as i64 {
        let error = limits::too_many(&format!("rows at {fps} frames per second"), MAX_ROWS);
        return Err(error.remedy("choose a lower rate with `--out-fps`, or write CSV"));
    }
    if rows == 0 {
        return Err(Error::input(format!("no track lasts until a frame at {fps} frames per second"))
            .remedy("choose a higher rate with `--out-fps`, or write CSV"));
    }
    let mut resampled = Vec::new();
    let mut changed = false;
    for track in tracks.tracks.iter().filter(|track| !span(track).is_empty()) {
        let mut next = 0;
        let position_at = |frame: i64| {
            while next + 1 < track.times.len() && frame_of(track.times[next]) < frame as f64 - ON_FRAME {
                next += 1;
            }
            let after = frame_of(track.times[next]);
            if next == 0 || after <= frame as f64 + ON_FRAME {
                return track.positions[next];
            }
            changed = true;
            let before = frame_of(track.times[next - 1]);
            let share = (frame as f64 - before) / (after - before);
            let (from, to) = (track.positions[next - 1], track.positions[next]);
            std::array::from_fn(|axis| from[axis] + share * (to[axis] - from[axis]))
        };
        let positions: Vec<_> = span(track).map(position_at).collect();
        changed |= positions.len() != track.times.len();
        let times = span(track).map(|frame| frame as f64 / fps).collect();
        resampled.push(Track { id: track.id.clone(), group: track.group, times, positions });
    }
    if changed {
        notes.push(format!("resampled linearly to {fps} frames per second"));
    }
    if start != 0.0 {
        notes.push(format!("frame 0 is at {start} s of the input"));
    }
    if resampled.len() < tracks.tracks.len() {
        notes.push(format!("left out {} between two frames", count(tracks.tracks.len() - resampled.len(), "track")));
    }
    Ok(resampled)
}

/// Each track's id as a number: its own if all are plain numbers, and otherwise counted from 1.
fn numbers(tracks: &[Track], notes: &mut Vec<String>) -> Vec<i32> {
    let plain = |track: &Track| track.id.parse::<i32>().ok().filter(|number| number.to_string() == track.id);
    tracks.iter().map(plain).collect::<Option<_>>().unwrap_or_else(|| {
        let mut seen = IndexSet::new();
        let numbers = tracks.iter().map(|track| seen.insert_full(&track.id).0 as i32 + 1).collect();
        notes.push(format!("this format needs whole numbers as ids: agents are renumbered 1 to {}", seen.len()));
        numbers
    })
}
