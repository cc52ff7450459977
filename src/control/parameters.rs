//! The parameters of each controller. Its model and its behaviour declare them with the same code that reads them.

use indexmap::IndexSet;

use super::kind::Kind;
use super::layout::{Slot, Team};
use crate::behavior::{Cast, Circumstances, ProfileTable, Tactics};
use crate::body::{Body, Locomotion, Parameters};
use crate::error::{Error, Result};
use crate::genome::{Genome, Parameter};
use crate::model::solver::{Entry, MAX_NEIGHBORS, Solver};
use crate::scenario::{Group, GroupSpec, Scene};
use crate::settings::within;

/// No parameter is further from 0, unless its model gives it a wider range.
const LARGEST: f64 = 1_000_000.0;
/// The parameters that give the agents their speeds.
pub(crate) const OF_SPEED: [&str; 2] = ["preferred_speed", "speed_sd"];

fn blank(group: &GroupSpec) -> Parameters {
    Parameters::new(group.body, group.radius.mean(), group.max_speed, Vec::new())
}

/// What a model and a behaviour declare, in the genome's order. A controller without a model has no parameters.
fn declared(
    model: Option<Entry>,
    mut parameters: Parameters,
    circumstances: Circumstances,
    cast: Option<Cast<'_>>,
) -> Vec<Parameter> {
    if let Some(model) = model {
        (model.solver)().add_team(0..0, &mut parameters, 0);
        Tactics::declare(&mut parameters, circumstances, cast);
    }
    parameters.declared
}

/// Fixes those that the group's own `preferred_speed` replaces, so that no search tunes them.
fn of_use(group: &GroupSpec, mut parameters: Vec<Parameter>) -> Vec<Parameter> {
    let is_replaced = |name: &str| group.preferred_speed.is_some() && OF_SPEED.contains(&name);
    for parameter in parameters.iter_mut().filter(|parameter| is_replaced(&parameter.name)) {
        (parameter.min, parameter.max) = (parameter.start, parameter.start);
    }
    parameters
}

/// The profiles behind a controller's parameters, which `has` looks up by name.
pub(super) fn cast_behind(kind: Kind, has: impl Fn(&str) -> bool) -> Option<Cast<'static>> {
    if kind.takes_profiles() { kind.cast(ProfileTable::behind(has)) } else { None }
}

/// The parameters of a controller in a group of a scene.
pub(super) fn defaults(kind: Kind, scene: &Scene, group: &Group, cast: Option<Cast<'_>>) -> Result<Vec<Parameter>> {
    let model = kind.model()?;
    if group.spec.body.flies() && model.is_some_and(|model| model.is_plain) {
        let error =
            Error::setting("body", format!("the model `{}` works in the plane, so it cannot fly a ship", kind.name()));
        return Err(error
            .remedy("give this group a `controller` that can, such as \"orca\"")
            .under(&group.name)
            .under("group"));
    }
    Ok(of_use(&group.spec, declared(model, blank(&group.spec), Circumstances::of(scene, group), cast)))
}

/// Those of a controller's parameters that depend on nothing but the body. None are known of an unregistered model.
pub(super) fn of_body(kind: Kind, group: &GroupSpec) -> Vec<Parameter> {
    of_use(group, declared(kind.model().ok().flatten(), blank(group), Circumstances::default(), None))
}

/// The names of a controller's parameters on any body, unless its model is not registered.
pub(super) fn names(kind: Kind, cast: Option<Cast<'_>>) -> Option<Vec<String>> {
    let any = Parameters::new(Body::Robot, 1.0, 1.0, Vec::new());
    let all = declared(kind.model().ok()?, any, Circumstances::ALL, cast);
    Some(all.into_iter().map(|parameter| parameter.name).collect())
}

/// Adds a team to its model's `solver` with the genome's values, and returns those that its behaviour needs.
pub(super) fn read(
    scene: &Scene,
    team: &Team,
    genome: &Genome,
    solver: &mut dyn Solver,
    seed: u64,
) -> Result<(Locomotion, Tactics)> {
    let group = &scene.groups[team.group];
    let names = || team.parameters.iter().map(|(name, _)| name);
    let values = team.parameters.iter().map(|(_, slot)| match *slot {
        Slot::Gene(index) => genome.parameters[index],
        Slot::Fixed(value) => value,
    });
    let mut parameters =
        Parameters::new(group.spec.body, group.spec.radius.mean(), group.spec.max_speed, values.collect());
    let cast = cast_behind(team.kind, |name| names().any(|own| own == name));
    let locomotion = solver.add_team(team.agents.clone(), &mut parameters, seed);
    let tactics = Tactics::declare(&mut parameters, Circumstances::of(scene, group), cast);
    if !names().eq(parameters.declared.iter().map(|parameter| &parameter.name)) {
        return Err(Error::failed(format!(
            "the model `{}` declares other parameters than it did at first",
            team.kind.name()
        ))
        .remedy("declare the same ones in the same order, whatever their values"));
    }
    Ok((locomotion, tactics))
}

/// Checks the names and ranges that a new model declares. An error is under the parameter's name.
pub(crate) fn check_declarations(model: Entry) -> Result<()> {
    for body in [Body::Pedestrian, Body::Robot] {
        let mut names = IndexSet::new();
        for parameter in declared(Some(model), Parameters::new(body, 1.0, 1.0, Vec::new()), Circumstances::ALL, None) {
            let name = parameter.name.as_str();
            if name.is_empty() || !name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_') {
                return Err(Error::setting(name, "this cannot name a parameter").remedy("use letters, digits and _"));
            }
            if !names.insert(name.to_owned()) {
                return Err(Error::setting(name, "it is declared twice, or every model has it already").remedy(
                    "choose another name. Constants such as `Model::RADIUS` change the ranges that every model has",
                ));
            }
            parameter.validate()?;
        }
    }
    Ok(())
}

/// Checks that a parameter can have a value at all, whatever its range. An error is under its name.
pub(super) fn check(kind: Kind, default: &Parameter, value: f64) -> Result<()> {
    let name = default.name.as_str();
    let (least, most) = match name {
        "radius" | "time_horizon" | "time_horizon_obstacle" => (0.001, 100_000.0),
        "max_neighbors" => (0.0, MAX_NEIGHBORS),
        "repulsion_range" | "wall_repulsion_range" | "substep" | "companion_distance" => (0.001, 100_000.0),
        "pursuers" | "blend" | "notice_by_profile" => (0.0, 1.0),
        _ if name.ends_with("_share") => (0.0, 1.0),
        _ if name.ends_with("_ratio") => (0.001, 1_000.0),
        _ => (0.0, LARGEST),
    };
    if kind.model()?.is_some_and(|model| model.is_plain) {
        let least = if default.min < 0.0 { -LARGEST } else { least };
        return within(name, value, default.min.min(least), default.max.max(most));
    }
    within(name, value, least, most)
}
