//! What the settings of all algorithms share: `"auto"`, limits and checks.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::erased::IdleSetting;
use crate::error::{Error, Result};
use crate::genome::Space;

/// The most genomes in a generation.
pub(super) const MAX_POPULATION: usize = 100_000;
/// The most numbers in all genomes of a generation.
pub(super) const MAX_GENERATION_SIZE: usize = 50_000_000;
/// The largest step size or range.
const MAX_STEP: f64 = 1e6;

/// A number, or `"auto"` for a default that depends on the genome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Auto<T>(pub Option<T>);

impl<T> Auto<T> {
    pub(super) const AUTO: Self = Self(None);

    pub(super) fn or(self, automatic: T) -> T {
        self.0.unwrap_or(automatic)
    }
}

impl<T: Serialize> Serialize for Auto<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(number) => number.serialize(serializer),
            None => serializer.serialize_str("auto"),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Auto<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrAuto<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for NumberOrAuto<T> {
            type Value = Option<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number or \"auto\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Option<T>, E> {
                if text == "auto" { Ok(None) } else { Err(E::invalid_value(Unexpected::Str(text), &self)) }
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Option<T>, E> {
                T::deserialize(number.into_deserializer()).map(Some)
            }

            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Option<T>, E> {
                T::deserialize(number.into_deserializer()).map(Some)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Option<T>, E> {
                T::deserialize(number.into_deserializer()).map(Some)
            }
        }

        deserializer.deserialize_any(NumberOrAuto(PhantomData)).map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for Auto<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("AutoOr{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<T>(), { "const": "auto" }] })
    }
}

/// Checks a setting that is a number, or `None` for `"auto"`.
pub(super) fn within<T: PartialOrd + fmt::Display>(
    key: &str,
    value: impl Into<Option<T>>,
    low: T,
    high: T,
) -> Result<()> {
    match value.into() {
        Some(value) if !(&low..=&high).contains(&&value) => {
            Err(Error::setting(key, format!("it must be from {low} to {high}, not {value}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn probability(key: &str, value: impl Into<Option<f64>>) -> Result<()> {
    within(key, value, 0.0, 1.0)
}

pub(super) fn step(key: &str, value: impl Into<Option<f64>>) -> Result<()> {
    match value.into() {
        Some(value) if !(value > 0.0 && value <= MAX_STEP) => {
            Err(Error::setting(key, format!("it must be above 0 and at most {MAX_STEP}, not {value}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn population(value: Auto<usize>) -> Result<()> {
    within("population", value.0, 2, MAX_POPULATION)
}

/// Refuses a generation that would not fit in memory.
pub(super) fn generation_fits(genomes: usize, dimension: usize) -> Result<()> {
    if genomes.saturating_mul(dimension) <= MAX_GENERATION_SIZE {
        return Ok(());
    }
    let message =
        format!("{genomes} genomes of {dimension} numbers are over the limit of {MAX_GENERATION_SIZE} numbers");
    Err(Error::setting("population", message).remedy("use a smaller population, or smaller networks"))
}

/// A key, whether it can have no effect, and why.
pub(super) type IdleRule = (&'static str, bool, &'static str);

pub(super) fn idle(rules: impl IntoIterator<Item = IdleRule>) -> Vec<IdleSetting> {
    rules.into_iter().filter_map(|(key, is_idle, reason)| is_idle.then_some((key, reason))).collect()
}

pub(super) fn idle_initial_range(space: &Space) -> IdleRule {
    ("initial_range", space.networks.is_empty(), "it is for weights, and there is no network")
}

pub(super) fn idle_without_parameters(key: &'static str, space: &Space) -> IdleRule {
    (key, space.free_parameters().next().is_none(), "it is for parameters, and none is tuned")
}
