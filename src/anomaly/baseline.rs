//! One population of reference segments, with the scale and the thresholds that it sets for both directions.

use std::sync::OnceLock;

use super::method::{Model, Persons, Scorer};
use super::metric::Metric;
use super::points::Points;
use super::settings::Settings;
use super::space::{Pca, Scaling};
use super::tree::Tree;
use crate::random::{Rng, derive_seed};
use crate::stats::sorted;

/// A test with this share of the reference's persons counts as equally large.
const EQUAL_SIZE: f64 = 0.9;
/// A threshold for a smaller test comes from up to this many parts of the reference, and about this many scores.
const THINNED_PARTS: usize = 20;
const THINNED_SCORES: usize = 20_000;
/// The distances in `outlier_distance` are kept within this factor of 1, so that their logarithms are finite.
pub(super) const DISTANCE_RANGE: f64 = 1e3;

/// Segments in their own units, and everyone they could have come from.
pub(super) struct Population {
    pub points: Points,
    /// The episode and the number of each person, with or without a segment, episode by episode.
    pub persons: Vec<(usize, u32)>,
}

/// Scores of segments that are known to be ordinary, and the threshold that they set.
#[derive(Clone)]
pub(super) struct Calibration {
    sorted: Vec<f64>,
    pub threshold: f64,
}

impl Calibration {
    /// A score is above the threshold exactly when its p-value is at most `alpha`.
    pub(super) fn new(scores: impl IntoIterator<Item = f64>, alpha: f64) -> Option<Self> {
        let sorted = sorted(scores.into_iter().filter(|score| score.is_finite()));
        // The slack keeps a product like 0.29 * 100 from rounding down.
        let allowed = (alpha * sorted.len() as f64 + 1e-9) as usize;
        let threshold = *sorted.iter().nth_back(allowed)?;
        Some(Self { sorted, threshold })
    }

    /// The share of the ordinary scores that are at least as high.
    pub(super) fn p_value(&self, score: f64) -> f64 {
        (self.sorted.len() - self.sorted.partition_point(|&other| other < score)) as f64 / self.sorted.len() as f64
    }
}

pub(super) struct Baseline {
    pub scaling: Scaling,
    pca: Option<Pca>,
    /// The reference, scaled and reduced.
    pub points: Points,
    pub model: Model,
    pub scorer: Scorer,
    /// The score of each reference segment against the other persons.
    pub own_scores: Vec<f64>,
    pub calibration: Calibration,
    /// Episode by episode, shuffled within each, so that a run of them is like a smaller recording.
    persons: Vec<u32>,
    /// By the number of persons in a test, made when first needed.
    thinned: Vec<OnceLock<Option<Calibration>>>,
    /// For `outlier_distance`, made when first needed.
    kth_distance: OnceLock<Scorer>,
    k: usize,
    alpha: f64,
}

impl Baseline {
    /// Gives nothing if no segment can be scored against the other persons.
    pub(super) fn fit(reference: Population, metrics: &[Metric], settings: &Settings) -> Option<Self> {
        let Population { points, mut persons } = reference;
        if points.rows_per_person().len() < 2 {
            return None;
        }
        let scaling = Scaling::fit(&points, metrics, settings);
        let scaled = scaling.apply(points);
        let pca = Pca::reduction(&scaled, settings);
        let points = reduced(pca.as_ref(), scaled);
        let model = Model::fit(&points, settings);
        let scorer = model.scorer(&points);
        let own_scores = model.own_scores(&scorer, &points, settings.seed);
        let mut rng = Rng::new(derive_seed(settings.seed, &["thinning"], 0));
        persons.chunk_by_mut(|a, b| a.0 == b.0).for_each(|episode| rng.shuffle(episode));
        Some(Self {
            calibration: Calibration::new(own_scores.iter().copied(), settings.alpha)?,
            thinned: vec![OnceLock::new(); (EQUAL_SIZE * persons.len() as f64).ceil() as usize],
            persons: persons.into_iter().map(|(_, person)| person).collect(),
            kth_distance: OnceLock::new(),
            k: model.ks().iter().copied().max().unwrap_or(settings.fixed_k()),
            alpha: settings.alpha,
            scaling,
            pca,
            points,
            model,
            scorer,
            own_scores,
        })
    }

    /// The fewest test segments that can be judged.
    pub(super) fn fewest_segments(&self) -> usize {
        self.k
    }

    /// Takes metrics in their own units to the space of `points`.
    pub(super) fn embed(&self, points: Points) -> Points {
        reduced(self.pca.as_ref(), self.scaling.apply(points))
    }

    /// The scores that reference segments get against a test of this size that is just like them.
    ///
    /// Neighbours lie farther apart in a smaller set, so the reference is thinned to the test's size. Persons
    /// count, or segments if they make the test larger: a test cannot widen its threshold by leaving early.
    pub(super) fn calibration_against(&self, persons: usize, segments: usize) -> &Calibration {
        let size = persons.max(segments * self.persons.len() / self.points.len()).max(1);
        let thinned = self.thinned.get(size).and_then(|slot| slot.get_or_init(|| self.thinned_to(size)).as_ref());
        thinned.unwrap_or(&self.calibration)
    }

    fn thinned_to(&self, size: usize) -> Option<Calibration> {
        let parts = self.persons.len().div_ceil(size).min(THINNED_PARTS);
        let stride = (parts * self.points.len()).div_ceil(THINNED_SCORES);
        let mut scores = Vec::new();
        for part in 0..parts {
            let mut members: Vec<u32> = self.persons.iter().cycle().skip(part * size).take(size).copied().collect();
            members.sort_unstable();
            let is_member = |person: u32| members.binary_search(&person).is_ok();
            let thinned = self.points.of(is_member);
            if thinned.len() < self.k {
                continue;
            }
            let scorer = self.model.scorer(&thinned);
            let mut queries = Points::new(self.points.dims);
            for (row, person) in self.points.iter().skip(part % stride).step_by(stride) {
                if scorer.can_leave_out() || !is_member(person) {
                    queries.push(row.iter().copied(), person);
                }
            }
            scores.extend(scorer.scores(&queries, Persons::Shared));
        }
        Calibration::new(scores, self.alpha)
    }

    /// Counts the outliers of `test` and the reference segments that it lacks.
    pub(super) fn compare(&self, test: Population, with_distance: bool) -> Tally {
        let counts = [test.points.len(), self.points.len()];
        if test.points.len() < self.k {
            return Tally {
                counts,
                flagged: counts,
                log_distances: counts.map(|n| n as f64 * libm::log(DISTANCE_RANGE)),
            };
        }
        let points = self.embed(test.points);
        let threshold = self.calibration_against(test.persons.len(), points.len()).threshold;
        let flagged = [
            self.scorer.count_above(&points, self.calibration.threshold),
            self.model.scorer(&points).count_above(&self.points, threshold),
        ];
        Tally { counts, flagged, log_distances: if with_distance { self.log_distances(&points) } else { [0.0; 2] } }
    }

    fn log_distances(&self, test: &Points) -> [f64; 2] {
        let scorer = |points: &Points| Scorer::KthDistance(Tree::new(points), self.k);
        let total = |scorer: &Scorer, queries: &Points| {
            let distances = scorer.scores(queries, Persons::Different).into_iter();
            distances.map(|distance| libm::log(distance.clamp(1.0 / DISTANCE_RANGE, DISTANCE_RANGE))).sum()
        };
        [total(self.kth_distance.get_or_init(|| scorer(&self.points)), test), total(&scorer(test), &self.points)]
    }
}

fn reduced(pca: Option<&Pca>, scaled: Points) -> Points {
    match pca {
        Some(pca) => pca.project(&scaled),
        None => scaled,
    }
}

/// Sums over the test's segments, and over the reference's.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub counts: [usize; 2],
    pub flagged: [usize; 2],
    pub log_distances: [f64; 2],
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self {
            counts: [0, 1].map(|side| sum.counts[side] + tally.counts[side]),
            flagged: [0, 1].map(|side| sum.flagged[side] + tally.flagged[side]),
            log_distances: [0, 1].map(|side| sum.log_distances[side] + tally.log_distances[side]),
        })
    }
}
