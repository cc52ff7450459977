//! Plain facts about a crowd that the rates cannot see, and where two crowds disagree in them.

use std::f64::consts::PI;

use serde::Serialize;

use super::detection::Detection;
use super::floor_plan::FloorPlan;
use super::motion::{Motion, Vector, difference, length};
use super::neighbors::{Nearest, most_within};
use super::settings::Settings;
use crate::error::Result;
use crate::trajectory::Tracks;

// Lengths, speeds and densities are those of pedestrians, and are scaled for other bodies. The limits leave room for
// what differs between real recordings; `docs/detector.md` has the figures.

/// A head may lean this many metres over a wall.
const LEAN: f64 = 0.15;
/// One crowd may have this much more than twice the other's share off the floor, and wall crossings per track.
const STRAY_SHARE: f64 = 0.05;
const STRAY_CROSSINGS: f64 = 0.02;
/// No two heads come nearer, in metres.
const TOUCHING: f64 = 0.07;
/// The sway of heads adds less than this to a mean speed, in m/s.
const SWAY: f64 = 0.15;
/// The rates pass a crowd if neither is above this.
const PASSING_RATE: f64 = 0.12;

/// How far two crowds may differ in pace and density.
struct Limits {
    /// The largest ratio of their speeds, and of their travel times.
    pace: f64,
    /// A peak above this many people per square metre may be at most half as high again as the other crowd's.
    density: f64,
}

const IF_RATES_PASS: Limits = Limits { pace: 1.8, density: 5.0 };
/// The rates already tell the crowds apart, so only what no two experiments differ by is news.
const IF_RATES_FAIL: Limits = Limits { pace: 4.0, density: 9.0 };

/// The facts about one set of tracks. Those that need walls, or two agents at a time, may be absent.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Facts {
    pub tracks: usize,
    pub share_off_floor: Option<f64>,
    pub wall_crossings: Option<usize>,
    pub least_distance_m: Option<f64>,
    /// Absent in three dimensions.
    pub peak_density_per_m2: Option<f64>,
    pub unfiltered_speed_m_s: f64,
    /// What the detector's filter leaves of it.
    pub filtered_speed_m_s: f64,
    pub travel_time_s: f64,
}

/// A fact in which the two sides can disagree. It is written as its key among the [`Facts`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Fact {
    #[serde(rename = "share_off_floor")]
    OffFloor,
    #[serde(rename = "wall_crossings")]
    WallCrossings,
    #[serde(rename = "least_distance_m")]
    LeastDistance,
    #[serde(rename = "peak_density_per_m2")]
    PeakDensity,
    #[serde(rename = "unfiltered_speed_m_s")]
    UnfilteredSpeed,
    #[serde(rename = "filtered_speed_m_s")]
    FilteredSpeed,
    #[serde(rename = "travel_time_s")]
    TravelTime,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Plausibility {
    pub tracks: Facts,
    pub reference: Option<Facts>,
    pub disagreements: Vec<Fact>,
}

impl Fact {
    pub(crate) const ALL: [Self; 7] = [
        Self::OffFloor,
        Self::WallCrossings,
        Self::LeastDistance,
        Self::PeakDensity,
        Self::UnfilteredSpeed,
        Self::FilteredSpeed,
        Self::TravelTime,
    ];
}

impl Plausibility {
    /// The facts of the two sides of a `detection`. Tracks on the reference's floor plan, or on none, get its walls.
    pub(crate) fn of(
        tracks: &Tracks,
        reference: Option<&Tracks>,
        detection: &Detection,
        settings: &Settings,
    ) -> Result<Self> {
        let shared = reference.and_then(|reference| Some(FloorPlan::new(reference.geometry.as_ref()?, reference)));
        let own = tracks.geometry.as_ref().filter(|&own| shared.as_ref().is_none_or(|plan| plan.geometry != *own));
        let own = own.map(|geometry| FloorPlan::new(geometry, tracks));
        let tracks = Facts::of(tracks, own.as_ref().or(shared.as_ref()), settings)?;
        let reference = reference.map(|reference| Facts::of(reference, shared.as_ref(), settings)).transpose()?;
        let passes = detection.outlier_rate.max(detection.missing_rate.unwrap_or(0.0)) <= PASSING_RATE;
        let limits = if passes { IF_RATES_PASS } else { IF_RATES_FAIL };
        let exceeds = |fact: Fact, [one, other]: [&Facts; 2]| one.exceeds(other, fact, &limits, settings) == Some(true);
        let disagree = |&fact: &Fact| {
            reference.as_ref().is_some_and(|other| exceeds(fact, [&tracks, other]) || exceeds(fact, [other, &tracks]))
        };
        let disagreements = Fact::ALL.into_iter().filter(disagree).collect();
        Ok(Self { tracks, reference, disagreements })
    }
}

impl Facts {
    fn of(tracks: &Tracks, plan: Option<&FloorPlan>, settings: &Settings) -> Result<Self> {
        let radius = settings.neighbor_radius() / 2.0;
        let local = tracks.seen_from(tracks.origin());
        let unfiltered = |rate: f64| Motion::new(&local, &Settings { rate, cutoff: 0.0, ..settings.clone() });
        let distances = Nearest::find(&unfiltered(settings.rate)?, f64::INFINITY).distances;
        let crowd = if tracks.three_d { 0 } else { most_within(&unfiltered(settings.rate.min(1.0))?, radius) };

        let filtered = Motion::new(&local, settings)?;
        let paths = || filtered.stretches.iter().map(|stretch| &filtered.positions[stretch.samples.clone()]);
        let filtered_seconds = paths().map(|path| path.len().saturating_sub(1)).sum::<usize>() as f64 / settings.rate;
        let durations = tracks.tracks.iter().filter_map(|track| Some(track.times.last()? - track.times.first()?));
        let seconds: f64 = durations.sum();
        let crossings = |plan: &FloorPlan| {
            tracks.tracks.iter().map(|track| plan.crossings(track, (LEAN * radius) as f32)).sum::<usize>()
        };
        Ok(Self {
            tracks: tracks.tracks.len(),
            share_off_floor: plan.and_then(|plan| plan.share_off_floor(tracks)),
            wall_crossings: plan.map(crossings),
            least_distance_m: distances.into_iter().filter(|distance| distance.is_finite()).reduce(f64::min),
            peak_density_per_m2: (crowd > 0).then(|| crowd as f64 / (PI * radius * radius)),
            unfiltered_speed_m_s: walked(local.tracks.iter().map(|track| &track.positions[..])) / seconds,
            filtered_speed_m_s: walked(paths()) / filtered_seconds,
            travel_time_s: seconds / tracks.tracks.len() as f64,
        })
    }

    pub(crate) fn get(&self, fact: Fact) -> Option<f64> {
        match fact {
            Fact::OffFloor => self.share_off_floor,
            Fact::WallCrossings => self.wall_crossings.map(|count| count as f64),
            Fact::LeastDistance => self.least_distance_m,
            Fact::PeakDensity => self.peak_density_per_m2,
            Fact::UnfilteredSpeed => Some(self.unfiltered_speed_m_s),
            Fact::FilteredSpeed => Some(self.filtered_speed_m_s),
            Fact::TravelTime => Some(self.travel_time_s),
        }
    }

    /// Whether this crowd goes too far beyond the `other` in one fact. `None` if either lacks it.
    fn exceeds(&self, other: &Self, fact: Fact, limits: &Limits, settings: &Settings) -> Option<bool> {
        let (own, others) = (self.get(fact)?, other.get(fact)?);
        let (size, sway) = (settings.neighbor_radius() / 2.0, SWAY * settings.pace());
        let hidden = |facts: &Self| facts.unfiltered_speed_m_s - facts.filtered_speed_m_s;
        let is_faster = own > limits.pace * others && own > others + sway;
        Some(match fact {
            Fact::OffFloor => own > 2.0 * others + STRAY_SHARE,
            Fact::WallCrossings => own / self.tracks as f64 > 2.0 * others / other.tracks as f64 + STRAY_CROSSINGS,
            Fact::LeastDistance => own < TOUCHING * size && own < others / 2.0,
            Fact::PeakDensity => own > limits.density / (size * size) && own > 1.5 * others,
            Fact::UnfilteredSpeed => is_faster || hidden(self) > hidden(other) + sway,
            // The rates see this one. It is there to be read beside the unfiltered speed.
            Fact::FilteredSpeed => false,
            Fact::TravelTime => own > limits.pace * others,
        })
    }
}

/// The length of all `paths` together.
fn walked<'a>(paths: impl Iterator<Item = &'a [Vector]>) -> f64 {
    paths.flat_map(|path| path.windows(2)).map(|step| length(difference(step[1], step[0]))).sum()
}
