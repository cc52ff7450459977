//! Nemenyi's test between mean ranks, which follows Friedman's (Demšar 2006).

use std::f64::consts::TAU;

use super::ranks::normal_cdf;

/// For so many treatments, ranked in each of so many blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nemenyi {
    pub treatments: usize,
    pub blocks: usize,
}

impl Nemenyi {
    /// The p of two treatments whose mean ranks are `difference` apart. It allows for all pairs being tested.
    pub(crate) fn p(self, difference: f64) -> f64 {
        range_tail(difference.abs() / self.unit(), self.treatments as f64)
    }

    /// The difference of mean ranks whose p is `significance`.
    pub(crate) fn critical_difference(self, significance: f64) -> f64 {
        let (mut low, mut high) = (0.0_f64, 20.0 * self.unit());
        for _ in 0..50 {
            let middle = low.midpoint(high);
            (low, high) = if self.p(middle) > significance { (middle, high) } else { (low, middle) };
        }
        high
    }

    fn unit(self) -> f64 {
        let treatments = self.treatments as f64;
        (treatments * (treatments + 1.0) / (12.0 * self.blocks as f64)).sqrt()
    }
}

/// The chance that `count` standard normal values span more than `range`: the studentized range, with infinitely many
/// degrees of freedom. It sums over the place of the largest, by the trapezoid rule.
fn range_tail(range: f64, count: f64) -> f64 {
    const STEP: f64 = 0.05;
    const STEPS: i32 = 200;
    if range == 0.0 {
        return 1.0;
    }
    let at = |step: i32| {
        // The sum is centred where a wide range most likely ends.
        let largest = range / 2.0 + STEP * f64::from(step);
        let below = normal_cdf(largest);
        let density = count * libm::exp(-largest * largest / 2.0) / TAU.sqrt() * libm::pow(below, count - 1.0);
        // Written so, a small chance keeps its digits.
        density * -libm::expm1((count - 1.0) * libm::log1p(-normal_cdf(largest - range) / below))
    };
    (STEP * (-STEPS..=STEPS).map(at).sum::<f64>()).min(1.0)
}
