//! Named, bounded numbers, and how a file overrides them.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{Error, Result};
use crate::settings::decode;

/// A named number that a search tunes between two bounds. It is fixed when they are equal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in files and results.
    pub name: String,
    /// The lowest value that is tried.
    pub min: f64,
    /// The highest value that is tried.
    pub max: f64,
    /// The value at which a search begins.
    pub start: f64,
    /// Whether the search steps by ratios.
    pub log: bool,
    /// Whether only whole numbers are tried.
    pub integer: bool,
}

impl Parameter {
    /// A real number in `min..=max`, on a linear scale.
    pub fn new(name: impl Into<String>, min: f64, max: f64, start: f64) -> Self {
        Self { name: name.into(), min, max, start, log: false, integer: false }
    }

    /// A value that is not tuned, but appears in every genome.
    pub fn fixed(name: impl Into<String>, value: f64) -> Self {
        Self::new(name, value, value, value)
    }

    /// The parameter that a value gives in the words of a scenario's `[parameters]`: a number, or a table with `min` and
    /// `max`, and perhaps `start`, `log` and `integer`.
    ///
    /// ```
    /// let speed = evocrowd::Parameter::from_settings("speed", &serde_json::json!({ "min": 1, "max": 2 }))?;
    /// assert_eq!(speed.start, 1.5);
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it is neither, or the range is impossible.
    pub fn from_settings(name: &str, settings: &impl Serialize) -> Result<Self> {
        let value = toml::Value::try_from(settings).map_err(|cause| Error::setting(name, cause.to_string()))?;
        Self::from_spec(name, &decode(value).map_err(|error| error.under(name))?)
    }

    /// Searches on a logarithmic scale, which needs `min > 0`.
    #[must_use]
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Tries whole numbers only.
    #[must_use]
    pub fn integer(self) -> Self {
        Self { integer: true, ..self }
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.min == self.max
    }

    /// A parameter that has no default, and starts in the middle unless told otherwise. Errors are under its name.
    pub(crate) fn from_spec(name: &str, spec: &ParameterSpec) -> Result<Self> {
        match *spec {
            ParameterSpec::Fixed(value) => Self::fixed(name, value).with(spec),
            ParameterSpec::Range(Range { min: Some(min), max: Some(max), log, .. }) => {
                let geometric = log == Some(true) && min > 0.0 && max > 0.0;
                let middle = if geometric { min.sqrt() * max.sqrt() } else { min / 2.0 + max / 2.0 };
                Self::new(name, min, max, middle).with(spec)
            }
            ParameterSpec::Range(_) => Err(Error::setting(name, "it needs both `min` and `max`")
                .remedy("write `{ min = 0, max = 1 }` to tune it, or a number to fix it")),
        }
    }

    /// This default, overridden by what a file says. Errors are under the parameter's name.
    pub(crate) fn with(&self, spec: &ParameterSpec) -> Result<Self> {
        let name = self.name.clone();
        let changed = match *spec {
            ParameterSpec::Fixed(value) => Self { integer: self.integer, ..Self::fixed(name, value) },
            ParameterSpec::Range(range) => {
                let (min, max) = (range.min.unwrap_or(self.min), range.max.unwrap_or(self.max));
                let integer = range.integer.unwrap_or(self.integer);
                let inherited = if integer { self.start.round() } else { self.start };
                let start = range.start.unwrap_or(inherited.max(min).min(max));
                Self { name, min, max, start, log: range.log.unwrap_or(self.log), integer }
            }
        };
        changed.validate()?;
        Ok(changed)
    }

    /// The spec that gives this parameter whatever the default.
    pub(crate) fn to_spec(&self) -> ParameterSpec {
        if self.is_fixed() {
            return ParameterSpec::Fixed(self.start);
        }
        let Self { min, max, start, log, integer, .. } = *self;
        let (log, integer) = (Some(log), Some(integer));
        ParameterSpec::Range(Range { min: Some(min), max: Some(max), start: Some(start), log, integer })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { min, max, start, .. } = *self;
        let fault = |message: String, remedy: &str| Err(Error::setting(&self.name, message).remedy(remedy));
        if let Some(bad) = [min, max, start, max - min].into_iter().find(|value| !value.is_finite()) {
            return fault(format!("its value and range must be finite, not {bad}"), "give ordinary numbers");
        }
        if min > max {
            return fault(format!("min = {min} is above max = {max}"), "swap them, or give both");
        }
        if self.log && min <= 0.0 && !self.is_fixed() {
            return fault(
                format!("a logarithmic range cannot begin at {min}"),
                "raise `min` above 0, or set `log = false`",
            );
        }
        if let Some(bad) = [min, max, start].into_iter().find(|value| self.integer && value.fract() != 0.0) {
            return fault(format!("it takes whole numbers, not {bad}"), "round the number");
        }
        if !(min..=max).contains(&start) {
            let message = format!("start = {start} is outside the range {min} to {max}");
            return fault(message, "move `start` inside, or widen `min` and `max`");
        }
        Ok(())
    }

    /// Checks a value that comes from outside a search.
    pub(crate) fn check(&self, value: f64) -> Result<()> {
        let Self { name, min, max, .. } = self;
        let message = if self.is_fixed() && value != *min {
            format!("parameter `{name}` is {value}, but is fixed at {min}")
        } else if !(*min..=*max).contains(&value) {
            format!("parameter `{name}` is {value}, outside its range {min} to {max}")
        } else if self.integer && value.fract() != 0.0 {
            format!("parameter `{name}` is {value}, but takes whole numbers")
        } else {
            return Ok(());
        };
        Err(Error::input(message).remedy("change the value, or the parameter's range"))
    }

    /// The ends of the range on the scale of the search. Each whole number owns the half step on both its sides.
    fn scaled_range(&self) -> (f64, f64) {
        let margin = if self.integer { 0.5 } else { 0.0 };
        (self.scaled(self.min - margin), self.scaled(self.max + margin))
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.log { libm::log(value) } else { value }
    }

    /// Where `value` lies in the range, from 0 to 1.
    pub(crate) fn unit_of(&self, value: f64) -> f64 {
        let (low, high) = self.scaled_range();
        if high > low { ((self.scaled(value) - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 }
    }

    /// The value at `unit`, from 0 to 1, of the range.
    pub(crate) fn value_at(&self, unit: f64) -> f64 {
        let (low, high) = self.scaled_range();
        let scaled = low + unit * (high - low);
        let value = if self.log { libm::exp(scaled) } else { scaled };
        // Adding zero turns the -0 of rounding into 0.
        if self.integer { value.round() + 0.0 } else { value }.max(self.min).min(self.max)
    }
}

/// What a file says of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum ParameterSpec {
    Fixed(f64),
    Range(Range),
}

impl ParameterSpec {
    /// The value at which it fixes or starts the parameter.
    pub(crate) fn value(&self) -> Option<f64> {
        match *self {
            Self::Fixed(value) => Some(value),
            Self::Range(range) => range.start,
        }
    }

    /// What it says that `default` does not: `None` if nothing, and no `start` if that follows from the default's.
    pub(crate) fn beyond(self, default: &Parameter) -> Option<Self> {
        if self == default.to_spec() {
            return None;
        }
        let Self::Range(range) = self else { return Some(self) };
        let bare = Self::Range(Range { start: None, ..range });
        Some(if default.with(&bare).is_ok_and(|inherited| Some(inherited.start) == range.start) { bare } else { self })
    }
}

/// The range in which a parameter is tuned. A key that is left out keeps its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ParameterRange")]
pub(crate) struct Range {
    /// The lowest value that is tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The highest value that is tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// The value at which the search begins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<f64>,
    /// Search by ratios instead of differences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<bool>,
    /// Try whole numbers only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub integer: Option<bool>,
}

// Written out because an untagged enum would hide which key is wrong.
impl<'de> Deserialize<'de> for ParameterSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrRange;

        impl<'de> Visitor<'de> for NumberOrRange {
            type Value = ParameterSpec;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, or a range such as { min = 0.1, max = 0.5 }")
            }

            fn visit_f64<E>(self, value: f64) -> Result<ParameterSpec, E> {
                Ok(ParameterSpec::Fixed(value))
            }

            fn visit_i64<E>(self, value: i64) -> Result<ParameterSpec, E> {
                Ok(ParameterSpec::Fixed(value as f64))
            }

            fn visit_u64<E>(self, value: u64) -> Result<ParameterSpec, E> {
                Ok(ParameterSpec::Fixed(value as f64))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ParameterSpec, A::Error> {
                Range::deserialize(MapAccessDeserializer::new(map)).map(ParameterSpec::Range)
            }
        }

        deserializer.deserialize_any(NumberOrRange)
    }
}

impl JsonSchema for ParameterSpec {
    fn schema_name() -> Cow<'static, str> {
        "Parameter".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A number fixes the parameter; a table gives the range in which it is tuned.",
            "anyOf": [{ "type": "number" }, generator.subschema_for::<Range>()],
        })
    }
}
