//! From a problem's genome to a saved champion, and back.

use std::path::Path;

use super::{Outcome, Problem};
use crate::control::{Slot, Team};
use crate::error::{Error, Result};
use crate::fitness::NUMERICS;
use crate::fitness::champion::{self, Champion, SavedTeam};
use crate::fitness::part::Part;
use crate::genome::Genome;
use crate::sim::Playback;
use crate::trajectory::{ReadOptions, Tracks};

impl Problem {
    /// The `best.json` of a genome that scored `outcome` on `seeds`.
    pub(crate) fn champion(&self, genome: &Genome, seeds: &[u64], outcome: &Outcome) -> Champion {
        let names = self.space.parameters.iter().map(|parameter| parameter.name.clone());
        let teams = self.parts.iter().flat_map(|part| {
            let teams = part.staged().into_iter().flat_map(|(_, plan)| &plan.teams);
            teams.filter_map(move |team| self.saved_team(part, team))
        });
        Champion {
            format: champion::FORMAT.to_owned(),
            version: champion::VERSION,
            program: env!("CARGO_PKG_VERSION").to_owned(),
            numerics: NUMERICS,
            fitness: outcome.fitness,
            objectives: self
                .objectives
                .iter()
                .map(|pair| pair.0.clone())
                .zip(outcome.objectives.iter().copied())
                // One that weighs nothing may have no value, and JSON has no NaN.
                .filter(|(_, value)| value.is_finite())
                .collect(),
            seed: seeds.first().copied().unwrap_or(self.setup.scenario.seed),
            seeds: seeds.to_vec(),
            parameters: names.zip(genome.parameters.iter().copied()).collect(),
            networks: genome.networks.clone(),
            teams: teams.collect(),
            setup: self.setup.clone(),
        }
    }

    /// How a team reads the genome, if it does.
    fn saved_team(&self, part: &Part, team: &Team) -> Option<SavedTeam> {
        let network = if let Some(Slot::Gene(index)) = team.network { Some(index) } else { None };
        let prefix = team.parameters.first().and_then(|(name, slot)| match *slot {
            Slot::Gene(index) => self.space.parameters[index].name.strip_suffix(name.as_str()),
            Slot::Fixed(_) => None,
        });
        let group = &part.staged()?.0.groups[team.group];
        (network.is_some() || prefix.is_some()).then(|| SavedTeam {
            scenario: part.name.clone(),
            group: group.name.clone(),
            body: group.spec.body,
            agents: team.agents.len(),
            controller: team.kind,
            network,
            absent: team.absent.clone(),
            prefix: prefix.unwrap_or_default().to_owned(),
        })
    }

    /// A champion's networks and parameters as a genome of this problem. Parameters that are fixed here stay so.
    ///
    /// A network or parameter that the champion lacks keeps its default, so that a hybrid can start from tuned ORCA.
    pub(crate) fn genome_of(&self, champion: &Champion) -> Result<Genome> {
        let genome = self.saved_genome(champion)?;
        self.space.check(&genome).map(|()| genome)
    }

    /// [`Self::genome_of`], before it is checked.
    pub(in crate::fitness) fn saved_genome(&self, champion: &Champion) -> Result<Genome> {
        let mut genome = self.space.default_genome();
        let mut found = 0;
        for (parameter, value) in self.space.parameters.iter().zip(&mut genome.parameters) {
            if let Some(&saved) = champion.parameters.get(&parameter.name) {
                found += 1;
                *value = if parameter.is_fixed() { *value } else { saved };
            }
        }
        if champion.networks.len() == genome.networks.len() {
            found += champion.networks.len();
            genome.networks.clone_from(&champion.networks);
        }
        if found < champion.networks.len() + champion.parameters.len() || (found == 0 && self.space.dimension() > 0) {
            return Err(Error::input("the saved controller has other networks or parameters than this one")
                .remedy("use a champion of the same controller, body and `teams`"));
        }
        Ok(genome)
    }

    /// The tracks that users' programs wrote for the champion in the file `best`. A part without any has empty ones.
    pub(crate) fn saved_playbacks(&self, best: &Path) -> Result<Vec<Playback>> {
        let saved = |(index, part): (usize, &Part)| {
            let path = Champion::tracks_file(best, index);
            let tracks = if path.exists() { Tracks::read(path, &ReadOptions::default())? } else { Tracks::default() };
            let geometry = part.reference.as_ref().and_then(|reference| reference.geometry.clone());
            Ok(Playback::of(Tracks { geometry, ..tracks }))
        };
        self.parts.iter().enumerate().map(saved).collect()
    }
}
