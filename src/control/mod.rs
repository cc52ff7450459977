//! Controllers: what turns an agent's senses into its controls.
//!
//! [`layout`] decides what a genome holds and who reads which part of it; a [`Plan`] binds that to one scene; a
//! [`Pilot`] drives the agents through one episode.

pub(crate) mod avoid;
mod brains;
mod layout;
mod orca;
mod parameters;
mod plan;
mod senses;
mod settings;
mod wish;

pub(crate) use layout::{Driver, Member, Policy, Slot, Squad, layout};
pub(crate) use plan::Plan;
pub(crate) use settings::{Kind, Settings};

use crate::body::{Crowd, Sight};
use crate::genome::Genome;
use crate::scenario::Scene;
use brains::Brains;
use orca::Orca;
use wish::Wishes;

/// The controllers of all agents, with what they remember within one episode.
pub(crate) struct Pilot<'a> {
    brains: Brains<'a>,
    steering: Option<(Wishes<'a>, Orca<'a>)>,
}

impl<'a> Pilot<'a> {
    pub(crate) fn new(scene: &'a Scene, plan: &'a Plan, genome: &'a Genome, seed: u64) -> Self {
        let steers = plan.squads.iter().any(|squad| squad.kind.has_parameters());
        let steering = plan.navigation.as_ref().filter(|_| steers).map(|navigation| {
            (Wishes::new(scene, navigation, &plan.squads, genome, seed), Orca::new(scene, &navigation.walls))
        });
        Self { brains: Brains::new(scene, plan, genome), steering }
    }

    /// Sets the controls of every agent in the world, from the same state.
    pub(crate) fn decide(&mut self, crowd: &mut Crowd, sight: &Sight<'_>, step: usize) {
        self.brains.decide(crowd, sight, step);
        if let Some((wishes, orca)) = &mut self.steering {
            wishes.update(crowd);
            orca.steer(crowd, wishes.walkers());
        }
    }
}
