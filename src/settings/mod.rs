//! TOML settings: reading them, changing them by key, and tracing a bad one back to its line.
//!
//! Settings pass through plain tables, where files, `--set` and sweeps are merged, before they become structs.
//! An error therefore carries the path of its key, and [`Document::locate`] looks the line up afterwards.

mod bases;
mod decode;
mod document;

pub(crate) use bases::chain;
pub(crate) use decode::{decode, encode};
pub(crate) use document::{Document, split_key};

use crate::error::{Error, Result};

/// Checks that the number under `key` lies in `low..=high`.
pub(crate) fn within<T: PartialOrd + std::fmt::Display>(key: &str, value: T, low: T, high: T) -> Result<()> {
    if low <= value && value <= high {
        return Ok(());
    }
    Err(Error::setting(key, format!("{value} is out of range")).remedy(format!("give a value from {low} to {high}")))
}

/// Checks that there are at most `limit` of `what` under `key`.
pub(crate) fn at_most(key: &str, count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(Error::setting(key, format!("{count} {what} are past the limit of {limit}")).remedy("use fewer"))
}

/// Lays `top` over `base`. Tables merge key by key; any other value replaces the one below it.
pub(crate) fn merge(base: &mut toml::Table, top: toml::Table) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(below)), toml::Value::Table(above)) => merge(below, above),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// The value at a path of table keys and array indices.
pub(crate) fn lookup<'a>(table: &'a toml::Table, path: &[impl AsRef<str>]) -> Option<&'a toml::Value> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(table.get(first.as_ref())?, |value, step| match value {
        toml::Value::Array(items) => items.get(step.as_ref().parse::<usize>().ok()?),
        other => other.get(step.as_ref()),
    })
}

#[cfg(test)]
mod tests;
