//! The limits, senses and controls of each body, and the state of a crowd of them.

mod actuate;
mod broad_phase;
mod crowd;
mod ensemble;
mod ensemble_sensor;
mod locomotion;
mod parameters;
mod rays;
mod sight;
mod target_sensor;
mod targets;
#[cfg(test)]
pub(crate) mod tests;
mod vectors;

pub(crate) use actuate::{Actuators, steer};
pub(crate) use crowd::{Crowd, Journey, Lanes, Locator, Pack, State, put, spans};
pub(crate) use locomotion::{Intent, Locomotion, WALKING, WalkingRanges};
pub use parameters::Parameters;
pub(crate) use sight::{Fan, Sight};
pub(crate) use vectors::Vectors;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Vec3, Walls};

/// How an agent moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Body {
    /// Turns, speeds up and brakes.
    Car,
    /// Like a car, but turns only when slow, and shoots.
    Robot,
    /// Cannot brake, but stops dead before anything close ahead.
    Mouse,
    /// Flies in three dimensions, and cannot brake.
    Ship,
    /// Walks at once with any velocity up to its top speed.
    Pedestrian,
}

impl Body {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Car => "car",
            Self::Robot => "robot",
            Self::Mouse => "mouse",
            Self::Ship => "ship",
            Self::Pedestrian => "pedestrian",
        }
    }

    pub(crate) fn flies(self) -> bool {
        self == Self::Ship
    }

    /// The names of a network's outputs, in the genome's order, each with its index in [`Pack::controls`].
    pub(crate) fn controls(self) -> &'static [(&'static str, usize)] {
        match self {
            Self::Car | Self::Robot | Self::Mouse => &[("turn", TURN), ("throttle", THROTTLE)],
            Self::Ship => &[("pitch", PITCH), ("turn", TURN), ("throttle", THROTTLE)],
            Self::Pedestrian => &[("ahead", 0), ("left", 1)],
        }
    }
}

const TURN: usize = 0;
const PITCH: usize = 1;
const THROTTLE: usize = 2;

/// A solid sphere, which is a disc to bodies in the plane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub center: Vec3,
    pub radius: f32,
}

/// All that stands still. Walls are infinitely high.
#[derive(Default)]
pub(crate) struct World {
    pub walls: Walls,
    pub balls: Vec<Ball>,
    /// Whether any agent flies.
    pub three_d: bool,
}
