//! Between TOML values and structs, with errors in the user's terms.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use toml::Value;

use crate::error::{Error, Result, unknown_name};

/// Turns a value into a struct. An error names the key, and for an unknown name the nearest valid one.
pub(crate) fn decode<T: DeserializeOwned>(value: impl Into<Value>) -> Result<T> {
    let value = value.into();
    all_finite(&value)?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let steps = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } => Some(key.clone()),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        steps.rev().fold(explain(error.inner().message()), Error::under)
    })
}

/// Turns a struct into a table.
pub(crate) fn encode(settings: &impl Serialize) -> Result<toml::Table> {
    toml::Table::try_from(settings).map_err(|cause| Error::failed(format!("cannot write the settings: {cause}")))
}

fn all_finite(value: &Value) -> Result<()> {
    match value {
        Value::Float(number) if !number.is_finite() => {
            Err(Error::input(format!("{number} is not allowed")).remedy("give a finite number"))
        }
        Value::Array(items) => {
            items.iter().enumerate().try_for_each(|(index, item)| all_finite(item).map_err(|error| error.under(index)))
        }
        Value::Table(table) => {
            table.iter().try_for_each(|(key, item)| all_finite(item).map_err(|error| error.under(key)))
        }
        _ => Ok(()),
    }
}

/// Rewords one of serde's messages.
fn explain(message: &str) -> Error {
    let mut quoted = message.split('`').skip(1).step_by(2);
    for (opening, what) in [("unknown field", "key"), ("unknown variant", "value")] {
        if message.starts_with(opening) {
            return unknown_name(what, quoted.next().unwrap_or_default(), quoted);
        }
    }
    if message.starts_with("missing field") {
        let key = quoted.next().unwrap_or_default();
        return Error::input(format!("the key `{key}` is missing")).remedy(format!("add `{key} = ...`"));
    }
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return Error::input(message);
    };
    let expected = match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number that is not negative",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number, with a decimal point and without quotes",
        "a boolean" => "true or false, without quotes",
        "a string" | "path string" | "string or table" => "text in double quotes",
        "a sequence" => "a list in square brackets",
        other if other == "a map" || other.starts_with("struct ") => "a table of keys",
        other => other,
    };
    let found = found.trim_start_matches("invalid type: ").trim_start_matches("invalid value: ");
    let found = match found {
        "map" => "a table".to_owned(),
        "sequence" => "a list".to_owned(),
        other => other.replace("invalid length", "a list of").replace("floating point", "the number"),
    };
    Error::input(format!("{found} does not fit here")).remedy(format!("give {expected}"))
}
