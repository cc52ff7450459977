//! Controllers: what turns an agent's senses into its controls.
//!
//! [`layout`] decides what a genome holds and who reads which part of it; a [`Plan`] binds that to one scene; a
//! [`Pilot`] drives the agents through one episode.

pub(crate) mod avoid;
mod brains;
mod character;
mod escape;
mod force;
mod layout;
mod orca;
mod parameters;
mod plan;
mod profiles;
mod senses;
mod settings;
mod stated;
mod surroundings;
mod throng;
mod together;
mod wish;

pub(crate) use layout::{Driver, Member, Policy, Slot, Squad, layout};
pub(crate) use plan::Plan;
pub(crate) use settings::{Kind, Settings};
pub(crate) use stated::{Stated, stated_by};

use crate::body::{Crowd, Sight};
use crate::genome::Genome;
use crate::scenario::Scene;
use brains::Brains;
use escape::Escape;
use force::SocialForce;
use orca::Orca;
use wish::Wishes;

/// The controllers of all agents, with what they remember within one episode.
pub(crate) struct Pilot<'a> {
    brains: Brains<'a>,
    steering: Option<(Wishes<'a>, Orca<'a>)>,
    social_force: Option<SocialForce<'a>>,
    escape: Option<Escape<'a>>,
}

impl<'a> Pilot<'a> {
    /// `crowd` is the episode's start.
    pub(crate) fn new(scene: &'a Scene, plan: &'a Plan, genome: &'a Genome, crowd: &Crowd, seed: u64) -> Self {
        let navigation_if = |needs: fn(Kind) -> bool| {
            plan.navigation.as_ref().filter(|_| plan.squads.iter().any(|squad| needs(squad.kind)))
        };
        let steering = navigation_if(Kind::has_parameters).map(|navigation| {
            (Wishes::new(scene, navigation, &plan.squads, genome, crowd, seed), Orca::new(scene, &navigation.walls))
        });
        let social_force = navigation_if(|kind| kind == Kind::SocialForce);
        let character = |agent: usize| steering.as_ref()?.0.character(agent);
        Self {
            brains: Brains::new(scene, plan, genome, crowd),
            social_force: social_force.map(|navigation| SocialForce::new(scene, &navigation.walls)),
            escape: Escape::new(scene, &plan.squads, genome, seed, character),
            steering,
        }
    }

    /// Sets the controls of every agent in the world, from the same state.
    pub(crate) fn decide(&mut self, crowd: &mut Crowd, sight: &Sight<'_>, step: usize) {
        self.brains.decide(crowd, sight, step);
        if let Some(escape) = &mut self.escape {
            escape.update(crowd, step);
            escape.hold(crowd);
        }
        if let Some((wishes, orca)) = &mut self.steering {
            wishes.update(crowd, self.brains.advice());
            orca.steer(crowd, wishes.walkers());
            if let Some(social_force) = &mut self.social_force {
                social_force.steer(crowd, wishes.walkers());
            }
        }
    }

    /// The name of a self-conscious agent's profile.
    pub(crate) fn profile(&self, agent: usize) -> Option<&'static str> {
        Some(self.steering.as_ref()?.0.character(agent)?.profile)
    }
}
