//! The figures that describe a recording, and warnings of what looks wrong in it.

use serde::Serialize;

use super::{Format, Reading, Track, Tracks, count, gaps, median};
use crate::geometry::Geometry;
use crate::text::excerpt;

/// Mean speeds of walking crowds, in m/s. A wrong unit or frame rate usually lands outside.
const WALKING: std::ops::RangeInclusive<f64> = 0.1..=2.2;
/// A step is a jump if it is faster than a sprinter, and than this many times the mean speed.
const SPRINT_MPS: f64 = 10.0;
const JUMP_FACTOR: f64 = 5.0;

#[derive(Serialize)]
pub(crate) struct Bounds {
    pub xmin: f64,
    pub ymin: f64,
    pub xmax: f64,
    pub ymax: f64,
}

/// What `inspect` prints. Speeds are those of the raw samples, within unbroken tracks.
#[derive(Serialize)]
pub(crate) struct Summary {
    pub format: Format,
    pub fps: Option<f64>,
    pub agents: usize,
    pub rows: usize,
    pub tracks: usize,
    pub gaps: usize,
    pub t_first_s: f64,
    pub duration_s: f64,
    pub bbox_m: Bounds,
    pub mean_speed_mps: Option<f64>,
    pub max_step_speed_mps: Option<f64>,
    pub median_step_s: Option<f64>,
    pub three_d: bool,
    pub groups: Vec<String>,
    /// The floor plan as WKT.
    pub geometry: Option<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

struct Step<'a> {
    track: &'a Track,
    start_s: f64,
    seconds: f64,
    metres: f64,
}

impl Step<'_> {
    fn speed(&self) -> f64 {
        self.metres / self.seconds
    }
}

fn steps(tracks: &Tracks) -> impl Iterator<Item = Step<'_>> {
    tracks.tracks.iter().flat_map(|track| {
        track.times.windows(2).zip(track.positions.windows(2)).map(move |(times, ends)| {
            let squares = ends[0].iter().zip(&ends[1]).map(|(from, to)| (to - from) * (to - from));
            Step { track, start_s: times[0], seconds: times[1] - times[0], metres: squares.sum::<f64>().sqrt() }
        })
    })
}

/// All distance over all time.
fn mean_speed(tracks: &Tracks) -> Option<f64> {
    let (metres, seconds) = steps(tracks).fold((0.0, 0.0), |sum, step| (sum.0 + step.metres, sum.1 + step.seconds));
    (seconds > 0.0).then(|| metres / seconds)
}

pub(super) fn odd_speed(tracks: &Tracks) -> Option<String> {
    let speed = mean_speed(tracks).filter(|speed| !WALKING.contains(speed))?;
    let (how, decimals) = if speed > *WALKING.end() { ("faster", 1) } else { ("slower", 3) };
    Some(format!(
        "the mean speed of {speed:.decimals$} m/s is {how} than people walk: check the units and the frame rate"
    ))
}

/// A sentence on the jumps, and whether they are too few and short to matter.
fn jumps(tracks: &Tracks, mean_speed: f64) -> Option<(String, bool)> {
    let limit = SPRINT_MPS.max(JUMP_FACTOR * mean_speed);
    let jumps = || steps(tracks).filter(|step| step.speed() > limit);
    let worst = jumps().max_by(|a, b| a.speed().total_cmp(&b.speed()))?;
    let are_slips = jumps().count() * 100 <= tracks.tracks.len() && jumps().all(|jump| jump.metres < 1.0);
    let sentence = format!(
        "{} faster than {limit:.0} m/s, as when a tracker mixes people up: agent `{}` moves {:.2} m at {:.1} m/s after {:.2} s",
        count(jumps().count(), "jump"),
        excerpt(&worst.track.id),
        worst.metres,
        worst.speed(),
        worst.start_s,
    );
    Some((sentence, are_slips))
}

impl Summary {
    pub(crate) fn of(reading: Reading) -> Self {
        let Reading { tracks, format, rows, agents, gaps, mut notes, mut warnings } = reading;
        let (first, last) = tracks.time_span();
        let [[xmin, ymin], [xmax, ymax]] = super::bounds(tracks.tracks.iter().flat_map(|track| &track.positions));
        let mean_speed_mps = mean_speed(&tracks);
        warnings.extend(odd_speed(&tracks));
        if let Some((sentence, are_slips)) = mean_speed_mps.and_then(|mean| jumps(&tracks, mean)) {
            if are_slips { &mut notes } else { &mut warnings }.push(sentence);
        }
        match tracks.tracks.iter().filter(|track| track.times.len() == 1).count() {
            0 => {}
            lone => warnings.push(format!("{} of a single sample, which has no speed", count(lone, "track"))),
        }
        for (axis, is_flat) in [("x", xmin == xmax), ("y", ymin == ymax)] {
            if is_flat && agents > 1 && !tracks.three_d {
                warnings
                    .push(format!("{axis} never changes: check that it is an axis of the ground, and not a height"));
            }
        }
        Self {
            format,
            fps: tracks.fps,
            agents,
            rows,
            tracks: tracks.tracks.len(),
            gaps,
            t_first_s: first,
            duration_s: last - first,
            bbox_m: Bounds { xmin, ymin, xmax, ymax },
            mean_speed_mps,
            max_step_speed_mps: steps(&tracks).map(|step| step.speed()).reduce(f64::max),
            median_step_s: median(&mut tracks.tracks.iter().flat_map(gaps::steps).collect::<Vec<_>>()),
            three_d: tracks.three_d,
            geometry: tracks.geometry.as_ref().map(Geometry::to_wkt),
            groups: tracks.groups,
            notes,
            warnings,
        }
    }
}
