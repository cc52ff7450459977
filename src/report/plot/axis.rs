//! An axis: its range, its scale and its ticks.

/// No value is drawn farther out, so that differences stay finite.
const FARTHEST: f64 = 1e300;
/// The share of its range that an axis adds at each end, so that no mark is cut.
const MARGIN: f64 = 0.04;
/// Positive values that differ by more than this factor are drawn on a logarithmic scale, where that is allowed.
const WIDE: f64 = 25.0;

#[derive(Clone)]
pub(in crate::report) struct Axis {
    pub label: String,
    pub low: f64,
    pub high: f64,
    log: bool,
    /// Ticks that are given, and not chosen.
    names: Option<Vec<(f64, String)>>,
}

impl Axis {
    pub(in crate::report) fn between(label: &str, low: f64, high: f64) -> Self {
        let [mut low, mut high] = [low, high].map(|end| end.clamp(-FARTHEST, FARTHEST));
        if high - low <= 1e-9 * low.abs().max(1e-9) {
            (low, high) =
                if low.abs() < 1e-9 { (-MARGIN, 1.0) } else { (low - 0.1 * low.abs(), high + 0.1 * low.abs()) };
        }
        Self { label: label.to_owned(), low, high, log: false, names: None }
    }

    /// A linear axis with room for `values`.
    pub(in crate::report) fn around(label: &str, values: &[f64]) -> Self {
        let [low, high] = range(values);
        let margin = MARGIN * (high - low);
        Self::between(label, low - margin, high + margin)
    }

    /// An axis with room for `values`, logarithmic if they are far apart, and for what it can of `also`.
    pub(in crate::report) fn suiting(label: &str, values: &[f64], also: &[f64]) -> Self {
        let [low, high] = range(values);
        if low <= 1.0 / FARTHEST || high / low < WIDE {
            return Self::around(label, &[values, also].concat());
        }
        let high = also.iter().fold(high, |high, &value| value.clamp(high, FARTHEST));
        let margin = libm::exp(MARGIN * (libm::log(high) - libm::log(low)).min(100.0));
        Self { label: format!("{label}, log scale"), low: low / margin, high: high * margin, log: true, names: None }
    }

    /// An axis on which the n-th name stands at n.
    pub(in crate::report) fn named(label: &str, names: &[String]) -> Self {
        let axis = Self::between(label, -0.5, names.len() as f64 - 0.5);
        axis.ticked(names.iter().enumerate().map(|(index, name)| (index as f64, name.clone())).collect())
    }

    pub(super) fn ticked(self, names: Vec<(f64, String)>) -> Self {
        Self { names: Some(names), ..self }
    }

    /// Where `value` lies, from 0 to 1. What is far outside is brought nearer.
    pub(super) fn share(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.log { libm::log(value.max(f64::MIN_POSITIVE)) } else { value };
        let share = (scaled(value) - scaled(self.low)) / (scaled(self.high) - scaled(self.low));
        if share.is_nan() { 0.0 } else { share.clamp(-100.0, 100.0) }
    }

    /// About `wanted` round values, with their text.
    pub(super) fn ticks(&self, wanted: f64) -> Vec<(f64, String)> {
        let mut ticks = if let Some(names) = &self.names {
            names.clone()
        } else if self.log {
            let [first, last] = [self.low, self.high].map(|end| libm::log10(end).floor() as i32);
            let decades = libm::log10(self.high) - libm::log10(self.low);
            let factors: &[f64] = if 2.5 * decades <= wanted {
                &[1.0, 2.0, 5.0]
            } else if decades < 3.0 {
                &[1.0, 3.0]
            } else {
                &[1.0]
            };
            let powers = (first..=last).step_by((decades / wanted).ceil().max(1.0) as usize);
            let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * libm::exp10(power.into())));
            values.map(|value| (value, tick_text(value, value))).collect()
        } else {
            let step = nice_step((self.high - self.low) / wanted);
            let multiples = (self.low / step).ceil() as i64..=(self.high / step + 1e-9).floor() as i64;
            multiples.map(|multiple| multiple as f64 * step).map(|value| (value, tick_text(value, step))).collect()
        };
        ticks.retain(|&(value, _)| (-1e-9..=1.0 + 1e-9).contains(&self.share(value)));
        ticks
    }
}

fn range(values: &[f64]) -> [f64; 2] {
    let finite = || values.iter().filter(|value| value.is_finite()).map(|value| value.clamp(-FARTHEST, FARTHEST));
    [finite().reduce(f64::min).unwrap_or(0.0), finite().reduce(f64::max).unwrap_or(1.0)]
}

/// The 1, 2 or 5 times a power of ten that is nearest to `rough`.
pub(in crate::report) fn nice_step(rough: f64) -> f64 {
    let power = libm::exp10(libm::log10(rough).floor());
    power
        * match rough / power {
            ..1.42 => 1.0,
            ..3.17 => 2.0,
            ..7.08 => 5.0,
            _ => 10.0,
        }
}

/// With as many digits as tell it from a value `step` away.
fn tick_text(value: f64, step: f64) -> String {
    let magnitude = |value: f64| (libm::log10(value.abs()) + 1e-9).floor();
    let text = if value == 0.0 {
        "0".to_owned()
    } else if value.abs() >= 1e6 || value.abs() < 1e-4 {
        format!("{value:.*e}", (magnitude(value) - magnitude(step)).max(0.0) as usize)
    } else {
        format!("{value:.*}", (-magnitude(step)).max(0.0) as usize)
    };
    text.replace('-', "−")
}
