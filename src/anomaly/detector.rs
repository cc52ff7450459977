//! A fitted detector, and the rates that it gives.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, DISTANCE_RANGE, Population, Tally};
use super::metric::{Measure, Metric};
use super::points::Points;
use super::segments::{Person, Segments};
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::geometry::{Geometry, Walls};
use crate::random::{Rng, derive_seed};
use crate::trajectory::Tracks;

/// The floor is the mean over this many splits of the reference.
const SPLITS: u64 = 20;

/// How well tracks and a reference explain each other. Lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rates {
    /// The share of the tracks' segments that the reference does not explain, from 0 to 1.
    pub outlier_rate: f64,
    /// The share of the reference's segments that the tracks do not produce, from 0 to 1.
    pub missing_rate: f64,
    /// The mean logarithm of the distance to the k-th neighbour, averaged over both directions. It is there only
    /// when asked for, as by [`Detector::rates_with_distance`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outlier_distance: Option<f64>,
}

impl Rates {
    /// A side without any segment gets the worst values.
    pub(super) fn of(Tally { counts, flagged, log_distances }: Tally, with_distance: bool) -> Self {
        let mean =
            |sum: f64, side: usize, worst: f64| if counts[side] == 0 { worst } else { sum / counts[side] as f64 };
        let [outlier_rate, missing_rate] = [0, 1].map(|side| mean(flagged[side] as f64, side, 1.0));
        let distance = |side: usize| mean(log_distances[side], side, libm::log(DISTANCE_RANGE));
        Self { outlier_rate, missing_rate, outlier_distance: with_distance.then(|| distance(0).midpoint(distance(1))) }
    }
}

/// Judges tracks against a reference. It never changes once fitted, and threads can share it.
pub struct Detector {
    pub(super) settings: Settings,
    pub(super) metrics: Vec<Metric>,
    pub(super) reference: Segments,
    /// The reference's floor plan and its walls, if a metric needs them.
    plan: Option<(Geometry, Walls)>,
    pub(super) everyone: Baseline,
    /// Empty unless the reference is compared group by group.
    pub(super) groups: Vec<(String, Baseline)>,
    /// The place in `groups` of each reference person.
    pub(super) group_of: Vec<usize>,
}

/// The persons of a test, sorted into the populations that they are compared with.
pub(super) struct Pairing<'a> {
    /// Each baseline, with its group's name unless it is everyone's.
    pub baselines: Vec<(Option<&'a str>, &'a Baseline)>,
    /// The place in `baselines` of each test person.
    pub places: Vec<usize>,
}

impl Detector {
    /// Learns what is ordinary from `reference`. Each `Tracks` is a separate episode: its agents are persons of
    /// their own, and have no neighbours in the others.
    pub fn fit(reference: &[Tracks], settings: &Settings) -> Result<Self> {
        settings.check()?;
        let metrics = settings.parsed_metrics()?;
        let mut segments = Segments::new(metrics.len());
        let plan = reference.iter().find_map(|tracks| plan_of(tracks, &metrics));
        for (episode, tracks) in reference.iter().enumerate() {
            add_episode(&mut segments, episode, tracks, plan.as_ref(), &metrics, settings)?;
        }
        let fit = |keep: &dyn Fn(usize) -> bool| {
            let population = population(&segments, keep);
            check_size(&population.points, settings)?;
            Baseline::fit(population, &metrics, settings).ok_or_else(|| Error::failed("no segment could be scored"))
        };
        let everyone = fit(&|_| true)?;
        let names = reference.first().map_or(&[][..], |first| &first.groups);
        let by_group = || {
            let group_of = places_among(names, &segments.persons, |episode| &reference[episode].groups)?;
            let group =
                |(place, name): (usize, &String)| Some((name.clone(), fit(&|person| group_of[person] == place).ok()?));
            Some((names.iter().enumerate().map(group).collect::<Option<_>>()?, group_of))
        };
        let (groups, group_of) = (settings.by_group && names.len() > 1).then(by_group).flatten().unwrap_or_default();
        Ok(Self { settings: settings.clone(), metrics, reference: segments, plan, everyone, groups, group_of })
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Both rates of `tracks`. They are 1 if it has too few segments or cannot be measured, so that a search
    /// needs no special case.
    pub fn rates(&self, tracks: &Tracks) -> Rates {
        Rates::of(self.tallies(tracks, false).into_iter().map(|(_, tally)| tally).sum(), false)
    }

    /// As [`rates`](Self::rates), with `outlier_distance`, which takes a few times as long.
    pub fn rates_with_distance(&self, tracks: &Tracks) -> Rates {
        Rates::of(self.tallies(tracks, true).into_iter().map(|(_, tally)| tally).sum(), true)
    }

    /// The rates of each group, or nothing if `tracks` are not compared group by group.
    pub fn rates_by_group(&self, tracks: &Tracks) -> Vec<(String, Rates)> {
        let tallies = self.tallies(tracks, false).into_iter();
        tallies.filter_map(|(name, tally)| Some((name?.to_owned(), Rates::of(tally, false)))).collect()
    }

    /// The rates that even a perfect simulation gets: half the reference's persons against the other half, as
    /// the mean of 20 seeded splits.
    pub fn floor(&self) -> Rates {
        let splits: Vec<Rates> = (0..SPLITS).into_par_iter().map(|split| self.split(split)).collect();
        let mean = |rate: fn(&Rates) -> f64| splits.iter().map(rate).sum::<f64>() / SPLITS as f64;
        Rates {
            outlier_rate: mean(|rates| rates.outlier_rate),
            missing_rate: mean(|rates| rates.missing_rate),
            outlier_distance: None,
        }
    }

    fn split(&self, split: u64) -> Rates {
        let mut rng = Rng::new(derive_seed(self.settings.seed, &["floor"], split));
        let group = |person: usize| self.group_of.get(person).copied().unwrap_or(0);
        let mut has_segments = vec![false; self.reference.persons.len()];
        self.reference.points.persons.iter().for_each(|&person| has_segments[person as usize] = true);
        let mut order: Vec<usize> = (0..has_segments.len()).collect();
        rng.shuffle(&mut order);
        // Dealt in turn, so that each half gets half of every group, and half of those who have segments.
        order.sort_by_key(|&person| (group(person), has_segments[person]));
        let mut halves = vec![0; order.len()];
        order.iter().enumerate().for_each(|(turn, &person)| halves[person] = turn % 2);
        let tally = |place: usize| {
            let half = |half| population(&self.reference, |person| group(person) == place && halves[person] == half);
            Some(Baseline::fit(half(0), &self.metrics, &self.settings)?.compare(half(1), false))
        };
        Rates::of((0..self.groups.len().max(1)).filter_map(tally).sum(), false)
    }

    fn tallies(&self, tracks: &Tracks, with_distance: bool) -> Vec<(Option<&str>, Tally)> {
        let Ok(test) = self.measure(tracks) else { return Vec::new() };
        let Pairing { baselines, places } = self.pair(tracks, &test);
        (baselines.into_iter().enumerate())
            .map(|(place, (name, baseline))| {
                (name, baseline.compare(population(&test, |person| places[person] == place), with_distance))
            })
            .collect()
    }

    pub(super) fn measure(&self, tracks: &Tracks) -> Result<Segments> {
        let mut segments = Segments::new(self.metrics.len());
        add_episode(&mut segments, 0, tracks, self.plan.as_ref(), &self.metrics, &self.settings)?;
        Ok(segments)
    }

    pub(super) fn pair(&self, tracks: &Tracks, test: &Segments) -> Pairing<'_> {
        let names: Vec<&str> = self.groups.iter().map(|(name, _)| name.as_str()).collect();
        match places_among(&names, &test.persons, |_| &tracks.groups).filter(|_| !names.is_empty()) {
            Some(places) => Pairing { baselines: self.baselines(), places },
            None => Pairing { baselines: vec![(None, &self.everyone)], places: vec![0; test.persons.len()] },
        }
    }

    /// The baseline of each group, or everyone's.
    pub(super) fn baselines(&self) -> Vec<(Option<&str>, &Baseline)> {
        if self.groups.is_empty() {
            return vec![(None, &self.everyone)];
        }
        self.groups.iter().map(|(name, baseline)| (Some(name.as_str()), baseline)).collect()
    }
}

fn plan_of(tracks: &Tracks, metrics: &[Metric]) -> Option<(Geometry, Walls)> {
    let needed = metrics.iter().any(|metric| metric.measure == Measure::WallDistance);
    let geometry = tracks.geometry.as_ref().filter(|_| needed)?;
    Some((geometry.clone(), tracks.walls(geometry)))
}

/// Tracks on the reference's plan, or on none, get the reference's walls, with the openings that it uses.
fn add_episode(
    segments: &mut Segments,
    episode: usize,
    tracks: &Tracks,
    shared: Option<&(Geometry, Walls)>,
    metrics: &[Metric],
    settings: &Settings,
) -> Result<()> {
    let same = tracks.geometry.as_ref() == shared.map(|(geometry, _)| geometry);
    let own = if same { None } else { plan_of(tracks, metrics) };
    segments.add(episode, tracks, own.as_ref().or(shared).map(|(_, walls)| walls), metrics, settings)
}

/// The place of each person's group among `names`, if every episode has just those groups, in any order.
fn places_among<'a>(
    names: &[impl AsRef<str>],
    persons: &[Person],
    groups_of_episode: impl Fn(usize) -> &'a Vec<String>,
) -> Option<Vec<usize>> {
    let place = |person: &Person| {
        let groups = groups_of_episode(person.episode);
        let own = groups.get(person.group).filter(|_| groups.len() == names.len())?;
        names.iter().position(|name| name.as_ref() == own)
    };
    persons.iter().map(place).collect()
}

/// The persons that `keep` accepts, with their segments.
pub(super) fn population(segments: &Segments, keep: impl Fn(usize) -> bool) -> Population {
    let persons = segments.persons.iter().enumerate().filter(|&(number, _)| keep(number));
    Population {
        points: segments.points.of(|person| keep(person as usize)),
        persons: persons.map(|(number, person)| (person.episode, number as u32)).collect(),
    }
}

/// A reference needs a segment beyond its threshold, and in any half of its persons `k` neighbours for each.
fn check_size(points: &Points, settings: &Settings) -> Result<()> {
    let (k, counts) = (settings.fixed_k(), points.rows_per_person());
    let shortest = &counts[..(counts.len() / 2).saturating_sub(1)];
    let segments = (1.0 / settings.alpha - 1e-9).ceil() as usize;
    if points.len() >= segments && shortest.iter().sum::<usize>() >= k {
        return Ok(());
    }
    let least = counts.first().copied().unwrap_or(1);
    let agents = 2 * (k.div_ceil(least) + 1);
    let (kind, remedy) = if settings.whole_tracks {
        ("whole tracks".to_owned(), "compare segments")
    } else {
        (format!("segments of {} s", settings.segment), "shorten `segment`")
    };
    Err(Error::input(format!(
        "the reference is too small: it has {} {kind} from {} agents, and with k = {k} and alpha = {} the detector \
         needs {} from {agents} agents",
        points.len(),
        counts.len(),
        settings.alpha,
        segments.max(agents * least),
    ))
    .remedy(format!("give more or longer tracks, check their frame rate, {remedy} or lower `k`")))
}
