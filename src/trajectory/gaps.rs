//! Where an agent was lost from view, and its track must be split.

use super::limits::{self, MAX_TRACKS};
use super::{Track, median};
use crate::error::Result;
use crate::text::excerpt;

/// A step is a gap if it is longer than this many usual steps, so one lost sample is bridged ...
const GAP_STEPS: f64 = 2.5;
/// ... and longer than this, so a few lost video frames are bridged too.
const GAP_SECONDS: f64 = 0.25;
/// It takes this many steps to show a clock that jitters and loses samples too.
const FEWEST_STEPS: usize = 20;
/// The share of a tick by which such a clock may be off.
const JITTER: f64 = 0.15;
/// Where no clock shows, a step of this many median steps may be a gap.
const DOUBTFUL_STEPS: f64 = 10.0;

/// How the samples of a file were timed.
#[derive(Clone, Copy)]
enum Timing {
    /// See [`usual_step`].
    Even { usual: f64 },
    /// Steps are near whole numbers of ticks: a clock that jitters, and samples that were lost.
    Jittered { tick: f64 },
    /// Steps are uneven, but too short for footsteps or a spline's. Nine tenths of them are at most `long`.
    Dense { long: f64 },
    /// Samples were set where they were needed.
    Free,
}

impl Timing {
    fn of(tracks: &[Track]) -> Self {
        if let Some(usual) = usual_step(tracks) {
            return Self::Even { usual };
        }
        let mut all: Vec<f64> = tracks.iter().flat_map(steps).collect();
        let Some(middle) = median(&mut all).filter(|_| all.len() >= FEWEST_STEPS) else { return Self::Free };
        all.sort_unstable_by(f64::total_cmp);
        // Lost samples push the median up, so the tick is measured among the shortest steps that are common.
        let short = all[all.len() / 10];
        let singles =
            &all[all.partition_point(|&step| step < 0.6 * short)..all.partition_point(|&step| step < 1.5 * short)];
        let tick = singles.iter().sum::<f64>() / singles.len() as f64;
        // A pause may last any time, and says nothing of the clock.
        let judged = &all[..all.partition_point(|&step| step < DOUBTFUL_STEPS * tick)];
        let on_ticks = judged.iter().filter(|&&step| (step / tick - (step / tick).round().max(1.0)).abs() <= JITTER);
        if on_ticks.count() * 10 >= judged.len() * 9 && singles.len() * 2 >= all.len() {
            Self::Jittered { tick }
        } else if middle <= GAP_SECONDS {
            Self::Dense { long: all[all.len() * 9 / 10].min(DOUBTFUL_STEPS * middle) }
        } else {
            Self::Free
        }
    }
}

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
    tracks.iter().any(|track| steps(track).fold(0.0, f64::max) > longest_step(track, Timing::Even { usual }))
}

/// The longest step within a track that is no gap.
fn longest_step(track: &Track, timing: Timing) -> f64 {
    let mut own: Vec<f64> = steps(track).collect();
    // An agent may be sampled more coarsely than the rest, but it takes two steps to tell.
    let median = median(&mut own).filter(|_| own.len() > 1).unwrap_or(0.0);
    let limit = |step: f64| (GAP_STEPS * step).max(GAP_SECONDS);
    match timing {
        Timing::Even { usual } => limit(usual.max(median)),
        // Where agents have rates of their own, a long and very even track shows its rate.
        _ if own.len() >= FEWEST_STEPS && share_near(&own, median, 0.02) >= 0.9 => limit(median),
        // The limit lies halfway between two ticks, so that jitter takes no step across it.
        Timing::Jittered { tick } => {
            let ticks = limit(tick * (median / tick).round().max(1.0)) / tick;
            ((ticks + JITTER).floor() + 0.5) * tick
        }
        Timing::Dense { long } => limit(long.max(median)),
        Timing::Free => f64::INFINITY,
    }
}

/// A warning, if no clock shows where the gaps are, and yet a step is so long that it may be one.
pub(super) fn doubt(tracks: &[Track]) -> Option<String> {
    let Timing::Free = Timing::of(tracks) else { return None };
    let middle = median(&mut tracks.iter().flat_map(steps).collect::<Vec<_>>())?;
    let unsplit = tracks.iter().filter(|track| longest_step(track, Timing::Free).is_infinite());
    let all = unsplit.flat_map(|track| steps(track).map(move |step| (step, &track.id)));
    let (longest, id) = all.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(step, _)| *step > DOUBTFUL_STEPS * middle)?;
    Some(format!(
        "the times are too uneven to show gaps, so agent `{}` is taken to walk straight on for {longest:.1} s between \
         two samples; if it was out of view, give each stretch an id of its own",
        excerpt(id)
    ))
}

/// Splits tracks where samples are missing.
pub(super) fn split(tracks: Vec<Track>) -> Result<Vec<Track>> {
    let timing = Timing::of(&tracks);
    let mut pieces = Vec::with_capacity(tracks.len());
    for mut track in tracks {
        let longest = longest_step(&track, timing);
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
