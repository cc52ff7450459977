//! Where an agent wants to go: along its route, with its companions, after its prey or away from an alarm.
//!
//! This is the tactical level. It gives each agent a preferred velocity, which a model then turns into a velocity.

mod companions;
mod escape;
mod pace;
mod personality;
mod preferred;
mod profiles;
mod pursuit;
mod queues;

pub(crate) use escape::Escape;
pub(crate) use pace::Pace;
pub(crate) use preferred::PreferredVelocities;
pub(crate) use profiles::{Cast, ProfileTable};
pub(crate) use queues::Queues;

use crate::body::Parameters;
use crate::scenario::{Group, Scene};
use companions::Bond;
use personality::Population;
use pursuit::Pursuit;

/// What a group meets in its scene, which decides the parameters of its behaviour. The default is nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Circumstances {
    /// The range of its weapon and the number of its enemies, if it has both.
    hunt: Option<(f64, usize)>,
    /// The longest range of an enemy's weapon, if it is unarmed itself.
    threat: Option<f64>,
    alarm: bool,
    companions: bool,
}

impl Circumstances {
    /// Under these, a controller has every parameter that it can have.
    pub(crate) const ALL: Self = Self { hunt: Some((1.0, 1)), threat: Some(1.0), alarm: true, companions: true };

    pub(crate) fn of(scene: &Scene, group: &Group) -> Self {
        let range = |group: &Group| group.spec.weapon.map(|weapon| weapon.range).filter(|&range| range > 0.0);
        let enemies = || scene.groups.iter().filter(|other| other.side != group.side && !other.agents.is_empty());
        let count: usize = enemies().map(|enemy| enemy.agents.len()).sum();
        Self {
            hunt: range(group).filter(|_| count > 0).map(|range| (range, count)),
            threat: enemies().filter_map(range).reduce(f64::max).filter(|_| range(group).is_none()),
            alarm: scene.danger.is_some(),
            companions: group.has_companions,
        }
    }
}

/// The parameters of one team's behaviour.
pub(crate) struct Tactics {
    population: Option<Population>,
    bond: Option<Bond>,
    pursuit: Pursuit,
}

impl Tactics {
    /// A team has personalities if it has a `cast`.
    pub(crate) fn declare(parameters: &mut Parameters, circumstances: Circumstances, cast: Option<Cast<'_>>) -> Self {
        Self {
            population: cast.map(|cast| cast.declare(parameters, circumstances.alarm)),
            bond: circumstances.companions.then(|| Bond::declare(parameters)),
            pursuit: Pursuit::declare(parameters, circumstances),
        }
    }
}
