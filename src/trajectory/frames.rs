//! Tracks as whole frames and whole-number ids, which most formats need.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::limits::{self, MAX_FPS, MAX_ROWS};
use super::{Track, Tracks, count, gaps, tidy};
use crate::error::{Error, Result};

/// The lowest rate for tracks that are on no grid of their own.
const DEFAULT_FPS: f64 = 25.0;
/// A time within this share of a frame is on it.
const ON_FRAME: f64 = 1e-3;

pub(super) struct Row {
    pub id: i32,
    pub frame: i64,
    pub position: [f64; 3],
}

pub(super) struct Frames {
    pub fps: f64,
    pub three_d: bool,
    /// Track by track.
    pub rows: Vec<Row>,
    /// The ids of each walking group, as in "0 1; 4 5 6". Empty if there is none.
    pub companions: String,
}

impl Frames {
    /// Puts tracks on frames at `fps`, or else at their own rate. `notes` is told what had to change.
    pub(super) fn new(tracks: &Tracks, fps: Option<f64>, notes: &mut Vec<String>) -> Result<Self> {
        let own = own_grid(tracks).filter(|_| fps.is_none());
        let (fps, start) = own.unwrap_or_else(|| (fps.unwrap_or_else(|| fine_rate(tracks)), 0.0));
        let resampled = own.is_none().then(|| resample(tracks, fps, notes)).transpose()?;
        if start != 0.0 {
            notes.push(format!("frame 0 is at {start} s of the input"));
        }
        let on_frames = resampled.as_ref().unwrap_or(&tracks.tracks);
        let ids = Vec::from_iter(numbers(on_frames, notes));
        let (groups, mut members) = (tracks.walking_group_numbers(), vec![IndexSet::new(); tracks.companions.len()]);
        for (track, id) in on_frames.iter().zip(&ids) {
            if let Some(number) = groups.get(track.id.as_str()) {
                members[number - 1].insert(id.to_string());
            }
        }
        let listed = members.into_iter().filter(|ids| ids.len() > 1).map(|ids| Vec::from_iter(ids).join(" "));
        let companions = Vec::from_iter(listed).join("; ");
        let rows = on_frames.iter().zip(ids).flat_map(|(track, id)| {
            let samples = track.times.iter().zip(&track.positions);
            samples.map(move |(time, &position)| Row { id, frame: ((time - start) * fps).round() as i64, position })
        });
        Ok(Self { fps, three_d: tracks.three_d, rows: rows.collect(), companions })
    }

    /// The first and the last frame.
    pub(super) fn span(&self) -> [i64; 2] {
        let numbers = || self.rows.iter().map(|row| row.frame);
        [numbers().min().unwrap_or(0), numbers().max().unwrap_or(0)]
    }

    pub(super) fn bounds(&self) -> [[f64; 2]; 2] {
        super::bounds(self.rows.iter().map(|row| &row.position))
    }
}

impl Tracks {
    /// A rate, the time of frame 0, and the tracks with a sample in every frame: as they are, or else interpolated.
    pub(crate) fn in_every_frame(&self) -> Result<(f64, f64, Cow<'_, [Track]>)> {
        let fills = |&(fps, start): &(f64, f64)| {
            self.tracks.iter().all(|track| {
                let first = ((track.times[0] - start) * fps).round();
                track
                    .times
                    .iter()
                    .zip(0..)
                    .all(|(time, at)| ((time - start) * fps - first - f64::from(at)).abs() <= ON_FRAME)
            })
        };
        let stated = self.fps.or(self.tracks.is_empty().then_some(DEFAULT_FPS));
        let grid = stated.map(|fps| (fps, 0.0)).filter(fills).or_else(|| own_grid(self).filter(fills));
        if let Some((fps, start)) = grid {
            return Ok((fps, start, Cow::Borrowed(&self.tracks)));
        }
        let fps = fine_rate(self);
        let resampled = resample(self, fps, &mut Vec::new());
        Ok((
            fps,
            0.0,
            resampled.map_err(|error| error.remedy("resample the tracks with `evocrowd convert --out-fps`"))?.into(),
        ))
    }
}

/// The rate and the time of frame 0, if the tracks are evenly sampled and every sample has a frame of its own.
fn own_grid(tracks: &Tracks) -> Option<(f64, f64)> {
    let stepwise = 1.0 / gaps::usual_step(&tracks.tracks).filter(|&usual| !gaps::would_split(&tracks.tracks, usual))?;
    let rates = [tracks.fps, Some(tidy(stepwise)), Some(stepwise)].into_iter().flatten();
    let shortest = tracks.tracks.iter().flat_map(gaps::steps).fold(f64::INFINITY, f64::min);
    let rates = rates.filter(|&rate| limits::check_fps(rate).is_ok() && shortest * rate > 0.5);
    let times = || tracks.tracks.iter().flat_map(|track| &track.times);
    rates
        .flat_map(|rate| [(rate, 0.0), (rate, tracks.time_span().0)])
        .find(|&(rate, start)| times().all(|time| is_whole((time - start) * rate)))
}

/// A rate at which resampling loses little.
fn fine_rate(tracks: &Tracks) -> f64 {
    let usual = || gaps::usual_step(&tracks.tracks).map_or(DEFAULT_FPS, |step| (1.0 / step).round());
    tracks.fps.unwrap_or_else(|| usual().clamp(DEFAULT_FPS, MAX_FPS))
}

fn is_whole(frame: f64) -> bool {
    (frame - frame.round()).abs() <= ON_FRAME
}

/// Each track at every frame within it, by linear interpolation.
pub(super) fn resample(tracks: &Tracks, fps: f64, notes: &mut Vec<String>) -> Result<Vec<Track>> {
    limits::check_fps(fps)?;
    let frame_of = |time: f64| time * fps;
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
