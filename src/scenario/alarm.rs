//! An alarm or smoke, before which nobody moves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::{Figure, Shape, figure_at};
use crate::error::{Error, Result};
use crate::geometry::Vec3;
use crate::settings::within;

/// Agents stand until this reaches them. Self-conscious ones then hesitate, or follow their neighbours before it does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Alarm {
    /// The second at which it begins. Travel times count from then.
    pub at: f64,
    /// Where smoke begins. Without it, the alarm is everywhere at once.
    pub from: Option<Shape>,
    /// How fast the smoke spreads, in metres per second. Walls do not stop it.
    pub spread: Option<f64>,
}

/// A checked [`Alarm`].
pub(crate) struct Danger {
    pub at: f32,
    smoke: Option<(Figure, f32)>,
}

impl Danger {
    pub(super) fn new(alarm: &Alarm) -> Result<Self> {
        within("at", alarm.at, 0.0, 1e6)?;
        let smoke = match (figure_at(&alarm.from, "from")?, alarm.spread) {
            (Some(source), Some(spread)) => {
                Some(within("spread", spread, 0.001, 1e6).map(|()| (source, spread as f32))?)
            }
            (None, None) => None,
            _ => return Err(Error::input("smoke needs both `from` and `spread`").remedy("give both, or neither")),
        };
        Ok(Self { at: alarm.at as f32, smoke })
    }

    /// The second at which it gets to a place.
    pub(crate) fn reaches(&self, place: Vec3) -> f32 {
        self.at + self.smoke.as_ref().map_or(0.0, |(source, spread)| source.distance(place) / spread)
    }
}
