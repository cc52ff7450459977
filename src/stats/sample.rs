//! The centre and spread of one sample.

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
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        let (count, mean, sd) = (values.len(), mean(&values)?, standard_deviation(&values));
        let ci95 = sd.and_then(|sd| {
            let t = StudentsT::new(0.0, 1.0, (count - 1) as f64).ok()?.inverse_cdf(0.975);
            let half = t * sd / (count as f64).sqrt();
            Some([mean - half, mean + half])
        });
        let median = values[(count - 1) / 2].midpoint(values[count / 2]);
        Some(Self { count, mean, median, min: values[0], max: values[count - 1], sd, ci95 })
    }
}

/// The mean, taken about the first value so that equal values give exactly that value.
pub(crate) fn mean(values: &[f64]) -> Option<f64> {
    let first = values.first()?;
    Some(first + values.iter().map(|value| value - first).sum::<f64>() / values.len() as f64)
}

/// The sample standard deviation, with n - 1.
pub(crate) fn standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}
