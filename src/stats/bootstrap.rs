//! The percentile bootstrap of the median.

use super::sorted;
use crate::random::Rng;

/// With so many, the 95% interval runs from the 250th smallest median to the 250th largest.
const RESAMPLES: usize = 9_999;
const TAIL: usize = 250;

/// The 95% interval of the median. It depends on `seed`, but not on the order of the values. `None` for fewer than two.
pub(crate) fn median_interval(values: impl IntoIterator<Item = f64>, seed: u64) -> Option<[f64; 2]> {
    let values = Some(sorted(values)).filter(|values| values.len() > 1)?;
    let (count, mut rng) = (values.len(), Rng::new(seed));
    let mut drawn = vec![0_usize; count];
    let resample = |_| {
        drawn.fill(0);
        (0..count).for_each(|_| drawn[rng.below(count)] += 1);
        let nth = |place: usize| {
            let mut so_far = 0;
            let is_there = |&times: &usize| {
                so_far += times;
                so_far > place
            };
            values[drawn.iter().position(is_there).unwrap_or(count - 1)]
        };
        nth((count - 1) / 2).midpoint(nth(count / 2))
    };
    let medians = sorted((0..RESAMPLES).map(resample));
    Some([medians[TAIL - 1], medians[RESAMPLES - TAIL]])
}
