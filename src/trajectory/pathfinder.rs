//! Pathfinder's JSON: `{"ID": {"SECONDS": {"position": {"x", "y", "z"}}}}`, in metres. Its CSV is read as a table.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::limits::MAX_ROWS;
use super::samples::{Clock, Length, Samples};
use super::table::number;
use super::{Format, Unit};
use crate::error::{Error, Result};
use crate::text::{self, excerpt};

#[derive(Deserialize)]
struct Moment {
    #[serde(default)]
    position: Position,
}

#[derive(Default, Deserialize)]
struct Position {
    x: Option<f64>,
    y: Option<f64>,
    z: Option<f64>,
}

/// Whether the text is a JSON object whose first key is an occupant's number.
pub(super) fn fits(text: &str) -> bool {
    let key = || text.trim_start().strip_prefix('{')?.trim_start().strip_prefix('"')?.split('"').next();
    key().is_some_and(|key| key.parse::<u64>().is_ok())
}

pub(super) fn parse(text: &str) -> Result<Samples> {
    let malformed = |why: &str| {
        Error::input(format!("this is not Pathfinder's JSON: {why}"))
            .remedy(r#"it is like {"1": {"0.5": {"position": {"x": 0.5, "y": 2.0}}}}, by occupant and then by time"#)
    };
    text::check_values(text, b"{", MAX_ROWS)?;
    let occupants: BTreeMap<&str, BTreeMap<&str, Moment>> = serde_json::from_str(text)
        .map_err(|cause| malformed(&excerpt(&cause.to_string())).at_line(cause.line().max(1)))?;
    let mut samples = Samples::new(Format::PathfinderJson, Clock::Time { per_second: 1.0 });
    samples.length = Some(Length::Ground(Unit::M));
    for (id, moments) in occupants {
        let agent = samples.agent(id, None)?;
        for (time, Moment { position: Position { x, y, z } }) in moments {
            let time = number(time).ok_or_else(|| malformed(&format!("`{}` is not a time", excerpt(time))))?;
            samples.row(agent, time, [x.unwrap_or(f64::NAN), y.unwrap_or(f64::NAN), 0.0], 0)?;
            samples.storeys.add_height(z);
        }
    }
    Ok(samples)
}
