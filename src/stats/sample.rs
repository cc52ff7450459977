//! The centre and spread of one sample.
//!
//! Finite values give finite results, however large they are: simulators use the largest float as a penalty. A spread,
//! or an end of an interval, that lies beyond the largest float is given as that float.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A sample in a few numbers. Those that need two values are absent for one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Summary {
    pub count: usize,
    pub mean: f64,
    pub median: f64,
    pub min: f64,
    pub max: f64,
    pub sd: Option<f64>,
    /// The 95% interval of the mean, from Student's t.
    pub ci95: Option<[f64; 2]>,
}

impl Summary {
    /// `None` for an empty sample.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values = sorted(values);
        let (count, mean, sd) = (values.len(), mean(&values)?, standard_deviation(&values));
        let (unit, scaled) = rescaled(&values);
        let ci95 = plain_deviation(&scaled).and_then(|sd| {
            let t = StudentsT::new(0.0, 1.0, (count - 1) as f64).ok()?.inverse_cdf(0.975);
            let half = t * sd / (count as f64).sqrt();
            Some([-half, half].map(|by| restored(mean / unit + by, unit)))
        });
        let median = values[(count - 1) / 2].midpoint(values[count / 2]);
        Some(Self { count, mean, median, min: values[0], max: values[count - 1], sd, ci95 })
    }
}

/// Equal values give exactly that value.
pub(crate) fn mean(values: &[f64]) -> Option<f64> {
    let (unit, scaled) = rescaled(values);
    Some(restored(plain_mean(&scaled)?, unit))
}

/// The sample standard deviation, with n - 1.
pub(crate) fn standard_deviation(values: &[f64]) -> Option<f64> {
    let (unit, scaled) = rescaled(values);
    Some(restored(plain_deviation(&scaled)?, unit))
}

/// The quantile of sorted values, interpolated linearly as NumPy's is. There must be at least one.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// A unit near the largest of `values`, and the values in that unit, whose squares neither overflow nor all vanish.
/// It is a power of two, so it changes no bit of a result that could be had without it.
fn rescaled(values: &[f64]) -> (f64, Vec<f64>) {
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs())).min(f64::MAX);
    let unit = libm::scalbn(1.0, libm::ilogb(largest));
    (unit, values.iter().map(|value| value / unit).collect())
}

fn restored(scaled: f64, unit: f64) -> f64 {
    if scaled.is_finite() { (scaled * unit).clamp(f64::MIN, f64::MAX) } else { scaled }
}

/// It is taken about the first value.
fn plain_mean(values: &[f64]) -> Option<f64> {
    let first = values.first()?;
    Some(first + values.iter().map(|value| value - first).sum::<f64>() / values.len() as f64)
}

fn plain_deviation(values: &[f64]) -> Option<f64> {
    let mean = plain_mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}
