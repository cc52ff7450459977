//! The named parameters of each controller, with ranges that suit the body.

use super::profiles::Cast;
use super::settings::Kind;
use crate::body::Body;
use crate::error::Result;
use crate::genome::Parameter;
use crate::scenario::{Party, Scene};
use crate::settings::within;

/// The most neighbours that one agent heeds.
pub(super) const MAX_NEIGHBORS: f64 = 1_000.0;
/// The parameters of ORCA that the social force model lacks, or has with another range.
const ORCA_ONLY: [&str; 6] =
    ["time_horizon", "time_horizon_obstacle", "neighbor_distance", "max_neighbors", "relaxation_time", "speed_reserve"];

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
    alarm: bool,
    companions: bool,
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
            alarm: scene.danger.is_some(),
            companions: party.has_companions,
        }
    }
}

/// The parameters of a controller on a body.
pub(super) fn defaults(kind: Kind, build: Build, cast: Cast<'_>) -> Vec<Parameter> {
    let mut parameters = of_body(kind, build.body, build.radius, build.max_speed);
    match kind {
        Kind::Network => return parameters,
        Kind::SelfConscious => parameters.extend(cast.parameters(build.alarm)),
        _ => {}
    }
    if build.companions {
        let width = 2.0 * build.radius;
        parameters.extend([
            Parameter::new("companion_distance", width, 4.0 * width, 1.75 * width),
            Parameter::new("companion_pull", 0.0, 2.0, 0.5),
            Parameter::new("companion_pace", 0.6, 1.2, 1.0),
        ]);
    }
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

/// Those of a controller's parameters that depend on nothing but the body.
pub(super) fn of_body(kind: Kind, body: Body, radius: f64, max_speed: f64) -> Vec<Parameter> {
    let mut parameters = if body == Body::Pedestrian { walking() } else { driving(radius, max_speed) };
    match kind {
        Kind::Network => parameters.clear(),
        Kind::SocialForce => {
            parameters.retain(|shared| !ORCA_ONLY.contains(&shared.name.as_str()));
            parameters.extend(forces(body, radius, max_speed));
        }
        _ => {}
    }
    parameters
}

/// The names of a controller's parameters on any body.
pub(super) fn names(kind: Kind, cast: Cast<'_>) -> Vec<String> {
    let any = Build {
        body: Body::Robot,
        radius: 1.0,
        max_speed: 1.0,
        hunt: Some((1.0, 1)),
        threat: Some(1.0),
        alarm: true,
        companions: true,
    };
    defaults(kind, any, cast).into_iter().map(|parameter| parameter.name).collect()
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
fn driving(radius: f64, max_speed: f64) -> Vec<Parameter> {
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

/// For people, the published constants over a mass of 80 kg. Other bodies must begin to turn much further off.
fn forces(body: Body, radius: f64, max_speed: f64) -> Vec<Parameter> {
    let (strength, range) = if body == Body::Pedestrian { (25.0, 0.08) } else { (2.0 * max_speed, 1.5 * radius) };
    let repulsion = |name: &str| {
        [
            Parameter::new(name, strength / 50.0, strength * 2.0, strength).log(),
            Parameter::new(format!("{name}_range"), range / 4.0, range * 5.0, range).log(),
        ]
    };
    let mut parameters = vec![Parameter::new("relaxation_time", 0.1, 2.0, 0.5).log()];
    parameters.extend(["repulsion", "wall_repulsion"].into_iter().flat_map(repulsion));
    parameters.extend([
        Parameter::fixed("stiffness", 1_500.0),
        Parameter::fixed("friction", 3_000.0),
        Parameter::fixed("speed_reserve", 0.3),
        Parameter::fixed("max_neighbors", 12.0).integer(),
        Parameter::fixed("substep", 0.01),
    ]);
    parameters
}

/// Checks that a parameter can have a value at all, whatever its range. An error is under its name.
pub(super) fn check(name: &str, value: f64) -> Result<()> {
    let (least, most) = match name {
        "radius" | "time_horizon" | "time_horizon_obstacle" => (0.001, 100_000.0),
        "max_neighbors" => (0.0, MAX_NEIGHBORS),
        "repulsion_range" | "wall_repulsion_range" | "substep" | "companion_distance" => (0.001, 100_000.0),
        "pursuers" | "blend" | "notice_by_profile" => (0.0, 1.0),
        _ if name.ends_with("_share") => (0.0, 1.0),
        _ if name.ends_with("_ratio") => (0.001, 1_000.0),
        _ => (0.0, 1_000_000.0),
    };
    within(name, value, least, most)
}
