//! The named parameters of each controller, with ranges that suit the body.

use super::settings::Kind;
use crate::body::Body;
use crate::error::Result;
use crate::genome::Parameter;
use crate::scenario::{Party, Scene};
use crate::settings::within;

/// What decides a party's parameters and their ranges.
#[derive(Clone, Copy)]
pub(super) struct Build {
    body: Body,
    radius: f64,
    max_speed: f64,
    /// The range of its weapon and the number of its enemies, if it has both.
    hunt: Option<(f64, usize)>,
    /// The longest range of an enemy's weapon, if it is unarmed itself.
    threat: Option<f64>,
}

impl Build {
    pub(super) fn of(scene: &Scene, party: &Party) -> Self {
        let range = |party: &Party| party.spec.weapon.map(|weapon| weapon.range).filter(|&range| range > 0.0);
        let enemies = || scene.parties.iter().filter(|other| other.side != party.side && !other.agents.is_empty());
        let count: usize = enemies().map(|enemy| enemy.agents.len()).sum();
        Self {
            body: party.spec.body,
            radius: party.spec.radius,
            max_speed: party.spec.max_speed,
            hunt: range(party).filter(|_| count > 0).map(|range| (range, count)),
            threat: enemies().filter_map(range).reduce(f64::max).filter(|_| range(party).is_none()),
        }
    }
}

/// The parameters of a controller on a body.
pub(super) fn defaults(kind: Kind, build: Build) -> Vec<Parameter> {
    if !kind.has_parameters() {
        return Vec::new();
    }
    let mut parameters = if build.body == Body::Pedestrian { walking() } else { driving(build) };
    if let Some((range, enemies)) = build.hunt {
        parameters.extend([
            Parameter::new("pursuers", 0.0, 1.0, 1.0),
            Parameter::new("standoff", 0.0, range, range / 2.0),
            Parameter::new("spare", 0.0, enemies as f64, 0.0).integer(),
        ]);
    }
    if let Some(range) = build.threat {
        parameters.push(Parameter::new("flee_distance", 0.0, 2.0 * range, 0.0));
    }
    parameters
}

/// The names of a controller's parameters on any body.
pub(super) fn names(kind: Kind) -> Vec<String> {
    let any = Build { body: Body::Robot, radius: 1.0, max_speed: 1.0, hunt: Some((1.0, 1)), threat: Some(1.0) };
    defaults(kind, any).into_iter().map(|parameter| parameter.name).collect()
}

/// In metres and seconds, for people.
fn walking() -> Vec<Parameter> {
    vec![
        Parameter::new("radius", 0.1, 0.5, 0.3),
        Parameter::new("preferred_speed", 0.5, 2.0, 1.4),
        Parameter::new("speed_sd", 0.0, 0.4, 0.0),
        Parameter::new("time_horizon", 0.2, 10.0, 5.0).log(),
        Parameter::new("time_horizon_obstacle", 0.2, 10.0, 5.0).log(),
        Parameter::new("max_neighbors", 1.0, 20.0, 10.0).integer(),
        Parameter::new("relaxation_time", 0.0, 1.0, 0.0),
        Parameter::new("noise", 0.0, 0.5, 0.0),
        Parameter::fixed("neighbor_distance", 5.0),
        Parameter::fixed("speed_reserve", 0.0),
    ]
}

/// In proportion to the body's size and top speed.
fn driving(Build { radius, max_speed, .. }: Build) -> Vec<Parameter> {
    vec![
        Parameter::new("radius", radius, 3.0 * radius, 1.25 * radius),
        Parameter::new("preferred_speed", max_speed / 5.0, max_speed, max_speed * 4.0 / 5.0),
        Parameter::new("speed_sd", 0.0, max_speed / 5.0, 0.0),
        Parameter::new("time_horizon", 0.2, 10.0, 1.0).log(),
        Parameter::new("time_horizon_obstacle", 0.2, 10.0, 1.0).log(),
        Parameter::new("max_neighbors", 1.0, 20.0, 10.0).integer(),
        Parameter::new("relaxation_time", 0.0, 1.0, 0.0),
        Parameter::new("noise", 0.0, max_speed / 4.0, 0.0),
        Parameter::new("steering", 0.5, 10.0, 3.0).log(),
        Parameter::new("speed_reserve", 0.0, 1.0, 0.25),
        Parameter::fixed("neighbor_distance", 2.0 * max_speed + 6.0 * radius),
    ]
}

/// Checks that a parameter can have a value at all, whatever its range. An error is under its name.
pub(super) fn check(name: &str, value: f64) -> Result<()> {
    let (least, most) = match name {
        "radius" | "time_horizon" | "time_horizon_obstacle" => (0.001, 100_000.0),
        "max_neighbors" => (0.0, 1_000.0),
        "pursuers" => (0.0, 1.0),
        _ => (0.0, 1_000_000.0),
    };
    within(name, value, least, most)
}
