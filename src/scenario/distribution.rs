//! A value that each agent of a group has for itself: one number for all, or a distribution.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::shape::check_range;
use crate::error::{Error, Result};
use crate::random::Rng;
use crate::settings::within;

/// The keys that name a kind of distribution.
pub(super) const KINDS: [&str; 4] = ["uniform", "normal", "lognormal", "values"];
/// A normal number is drawn again if it is more than this many standard deviations out.
const CUT: f64 = 3.0;

/// What a file says of a per-agent value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Distribution {
    Uniform([f64; 2]),
    Normal([f64; 2]),
    Lognormal([f64; 2]),
    Values(Vec<f64>),
    #[serde(untagged)]
    Fixed(f64),
}

/// A distribution, from which each agent draws its own value. Give one of the keys.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Distribution")]
struct Keys {
    /// The lowest and the highest value.
    uniform: Option<[f64; 2]>,
    /// The mean and the standard deviation. It is cut at three of those.
    normal: Option<[f64; 2]>,
    /// The mean and the standard deviation of the value itself, not of its logarithm, which is cut at three of its own.
    lognormal: Option<[f64; 2]>,
    /// Values of which each is as likely as any other.
    values: Option<Vec<f64>>,
}

impl Distribution {
    /// The mean, before any cut.
    pub(crate) fn mean(&self) -> f64 {
        match *self {
            Self::Fixed(mean) | Self::Normal([mean, _]) | Self::Lognormal([mean, _]) => mean,
            Self::Uniform([low, high]) => low.midpoint(high),
            Self::Values(ref values) => crate::stats::mean(values).unwrap_or(f64::NAN),
        }
    }

    /// No draw is greater.
    pub(crate) fn most(&self) -> f64 {
        match *self {
            Self::Fixed(most) | Self::Uniform([_, most]) => most,
            Self::Normal([mean, sd]) => mean + CUT * sd,
            Self::Lognormal(moments) => lognormal(moments, CUT),
            Self::Values(ref values) => values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        }
    }

    /// One value. The tails of a normal or lognormal one are cut at `limits` too, which [`Self::check`] has seen.
    pub(crate) fn draw(&self, rng: &mut Rng, [least, most]: [f64; 2]) -> f64 {
        let mut cut = |value_at: &dyn Fn(f64) -> f64| loop {
            let deviation = rng.normal();
            let value = value_at(deviation);
            if deviation.abs() <= CUT && (least..=most).contains(&value) {
                return value;
            }
        };
        match *self {
            Self::Fixed(value) | Self::Normal([value, 0.0]) | Self::Lognormal([value, 0.0]) => value,
            Self::Normal([mean, sd]) => cut(&|deviation| mean + sd * deviation),
            Self::Lognormal(moments) => cut(&|deviation| lognormal(moments, deviation)),
            Self::Uniform([low, high]) => rng.between(low, high),
            Self::Values(ref values) => values[rng.below(values.len())],
        }
    }

    /// Checks that its values, or two thirds of them at least, are within `limits`. An error is under `key`.
    pub(super) fn check(&self, key: &str, [least, most]: [f64; 2]) -> Result<()> {
        let each = |kind: &str, values: &[f64]| values.iter().try_for_each(|&value| within(kind, value, least, most));
        let spread = |kind: &str, [mean, sd]: [f64; 2], ends: [f64; 2]| {
            each(kind, &[mean])?;
            if sd == 0.0 || (sd > 0.0 && least <= ends[0] && ends[1] <= most) {
                return Ok(());
            }
            let message = format!("a standard deviation of {sd} does not suit values from {least} to {most}");
            Err(Error::setting(kind, message)
                .remedy("give the mean, and then a smaller standard deviation, of 0 or more"))
        };
        match *self {
            Self::Fixed(value) => return within(key, value, least, most),
            Self::Uniform(ends) => each("uniform", &ends).and(check_range("uniform", ends, f64::MAX)),
            Self::Normal([mean, sd]) => spread("normal", [mean, sd], [mean - sd, mean + sd]),
            Self::Lognormal([0.0, sd]) if least <= 0.0 && sd != 0.0 => {
                Err(Error::setting("lognormal", "its values are positive, so their mean cannot be 0")
                    .remedy("raise the mean"))
            }
            Self::Lognormal(moments) => spread("lognormal", moments, [-1.0, 1.0].map(|at| lognormal(moments, at))),
            Self::Values(ref values) if values.is_empty() => {
                Err(Error::setting("values", "there are none").remedy("give one or more"))
            }
            Self::Values(ref values) => each("values", values),
        }
        .map_err(|error| error.under(key))
    }
}

/// The value whose logarithm lies `deviation` of its standard deviations out, for values of this mean and sd.
fn lognormal([mean, sd]: [f64; 2], deviation: f64) -> f64 {
    let variance = libm::log1p((sd / mean) * (sd / mean));
    mean * libm::exp(variance.sqrt() * deviation - variance / 2.0)
}

// Written out because an untagged enum would hide which key is wrong.
impl<'de> Deserialize<'de> for Distribution {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrKeys;

        impl<'de> Visitor<'de> for NumberOrKeys {
            type Value = Distribution;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, or a distribution such as { uniform = [1, 2] }")
            }

            fn visit_f64<E>(self, value: f64) -> Result<Distribution, E> {
                Ok(Distribution::Fixed(value))
            }

            fn visit_i64<E>(self, value: i64) -> Result<Distribution, E> {
                Ok(Distribution::Fixed(value as f64))
            }

            fn visit_u64<E>(self, value: u64) -> Result<Distribution, E> {
                Ok(Distribution::Fixed(value as f64))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Distribution, A::Error> {
                let Keys { uniform, normal, lognormal, values } = Keys::deserialize(MapAccessDeserializer::new(map))?;
                match (uniform, normal, lognormal, values) {
                    (Some(ends), None, None, None) => Ok(Distribution::Uniform(ends)),
                    (None, Some(moments), None, None) => Ok(Distribution::Normal(moments)),
                    (None, None, Some(moments), None) => Ok(Distribution::Lognormal(moments)),
                    (None, None, None, Some(values)) => Ok(Distribution::Values(values)),
                    _ => Err(de::Error::custom("give just one of `uniform`, `normal`, `lognormal` and `values`")),
                }
            }
        }

        deserializer.deserialize_any(NumberOrKeys)
    }
}

impl JsonSchema for Distribution {
    fn schema_name() -> Cow<'static, str> {
        "PerAgent".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A number holds for all agents; a table gives the distribution from which each draws its own.",
            "anyOf": [{ "type": "number" }, generator.subschema_for::<Keys>()],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Summary;

    #[test]
    fn draws_have_the_mean_and_the_spread_that_a_file_gives() {
        for (text, mean, sd) in [
            ("1.5", 1.5, 0.0),
            (r#"{"uniform":[1.0,2.0]}"#, 1.5, 0.2887),
            (r#"{"normal":[1.34,0.26]}"#, 1.34, 0.26),
            (r#"{"lognormal":[30.0,15.0]}"#, 30.0, 15.0),
            (r#"{"values":[1.0,1.0,4.0]}"#, 2.0, 1.414),
        ] {
            let (distribution, mut rng): (Distribution, _) = (serde_json::from_str(text).unwrap(), Rng::new(1));
            assert_eq!(serde_json::to_string(&distribution).unwrap(), text);
            distribution.check("key", [0.0, 1e3]).unwrap();
            let draws = Vec::from_iter((0..20_000).map(|_| distribution.draw(&mut rng, [0.0, 1e3])));
            let found = Summary::of(draws.iter().copied()).unwrap();
            let variance = draws.iter().map(|draw| (draw - found.mean) * (draw - found.mean)).sum::<f64>() / 20_000.0;
            // The cut takes a little of the spread.
            assert!((found.mean / mean - 1.0).abs() < 0.01 && (variance.sqrt() - sd).abs() <= 0.05 * sd, "{text}");
            assert!(distribution.mean() == mean && found.max <= distribution.most(), "{text}");
            assert!(found.max > 0.95 * distribution.most(), "{text}");
        }
    }

    #[test]
    fn tails_end_at_the_limits() {
        let mut rng = Rng::new(2);
        for distribution in [Distribution::Normal([1.0, 0.4]), Distribution::Lognormal([1.0, 0.4])] {
            distribution.check("key", [0.5, 1.5]).unwrap();
            assert!((0..1_000).all(|_| (0.5..1.5).contains(&distribution.draw(&mut rng, [0.5, 1.5]))));
            distribution.check("key", [0.9, 1.5]).unwrap_err();
        }
    }
}
