//! How each agent of a `self-conscious` squad differs from the default agent.

use super::layout::Squad;
use super::profiles::{AFFECT, ProfileTable, RATIOS, share_of};
use crate::genome::Genome;
use crate::random::{Rng, derive_seed};

/// One agent's personality.
#[derive(Clone, Copy, Debug)]
pub(super) struct Character {
    pub profile: &'static str,
    /// To the default agent, in the order of [`RATIOS`].
    pub ratios: [f32; 6],
    /// It sets off when more of its neighbours than this have.
    pub affect_neighbors: f32,
    /// How often per second it would set off by itself.
    pub escape_rate: f32,
}

/// The character of each of a squad's agents.
pub(super) fn deal(squad: &Squad, genome: &Genome, seed: u64) -> Vec<Character> {
    let value = |name: &str| squad.value(name, genome).unwrap_or(0.0);
    let table = ProfileTable::behind(|name| squad.value(name, genome).is_some());
    let default = Character {
        profile: "default",
        ratios: [1.0; 6],
        affect_neighbors: value(AFFECT),
        escape_rate: value("escape_rate"),
    };
    let pure = |profile: &'static str| Character {
        profile,
        ratios: RATIOS.map(|quality| value(&format!("{profile}_{quality}_ratio"))),
        affect_neighbors: value(&format!("{profile}_{AFFECT}")),
        escape_rate: default.escape_rate * value(&format!("{profile}_escape_rate_ratio")),
    };
    let profiles: Vec<(Character, f32)> = table.names().map(|name| (pure(name), value(&share_of(name)))).collect();
    let blend = value("blend");
    let blended = |own: &Character| {
        let profile = if blend > 0.5 { "blended" } else { own.profile };
        profiles.iter().fold(Character { profile, ..default }, |character, (pure, share)| {
            let strength = blend * share + if pure.profile == own.profile { 1.0 - blend } else { 0.0 };
            character.with(pure, &default, strength)
        })
    };
    let kinds: Vec<Character> = profiles.iter().map(|pair| &pair.0).chain([&default]).map(blended).collect();

    // Evenly spaced tickets, shuffled: each profile gets its share of the agents to within one.
    let mut rng = Rng::new(derive_seed(seed, &["profiles"], squad.agents.start as u64));
    let total = profiles.iter().map(|pair| f64::from(pair.1)).sum::<f64>().max(1.0);
    let (count, offset) = (squad.agents.len(), rng.uniform());
    let holder = |rank: usize| {
        let mut ticket = (rank as f64 + offset) / count as f64 * total;
        let passed = profiles.iter().take_while(|pair| {
            ticket -= f64::from(pair.1);
            ticket >= 0.0
        });
        kinds[passed.count()]
    };
    let mut characters: Vec<Character> = (0..count).map(holder).collect();
    rng.shuffle(&mut characters);
    characters
}

impl Character {
    /// With a trait added, from not at all at a `strength` of 0 to in full at 1. Ratios multiply, and counts add.
    fn with(mut self, pure: &Self, default: &Self, strength: f32) -> Self {
        for (ratio, full) in self.ratios.iter_mut().zip(pure.ratios) {
            *ratio *= libm::powf(full, strength);
        }
        self.affect_neighbors += (pure.affect_neighbors - default.affect_neighbors) * strength;
        if default.escape_rate > 0.0 {
            self.escape_rate *= libm::powf(pure.escape_rate / default.escape_rate, strength);
        }
        self
    }
}
