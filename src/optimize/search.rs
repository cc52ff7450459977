//! A running search, and its saved form.

use serde::{Deserialize, Serialize};

use super::algorithm::State;
use super::{Algorithm, Coding};
use crate::digest::sha256;
use crate::error::{Error, Result};
use crate::genome::{Genome, Score, Space};
use crate::random::Rng;

/// The version of the saved form.
const FORMAT: u32 = 1;
/// What stands between the header of a saved search and the text that its checksum covers.
const BODY_KEY: &str = ",\"search\":";

/// A search that hands out generations and is told their scores. It depends on nothing but its seed and those scores.
///
/// ```
/// use evocrowd::{Algorithm, Parameter, Score, Search, Space};
///
/// let space = Space::new().parameter(Parameter::new("radius", 0.1, 0.6, 0.5));
/// let mut search = Search::new(&Algorithm::new("cne")?, &space, 1)?;
/// for _ in 0..20 {
///     let scores: Vec<_> = search.ask().iter().map(|genome| Score::new((genome.parameters[0] - 0.3).abs())).collect();
///     search.tell(&scores)?;
/// }
/// # Ok::<(), evocrowd::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Search {
    coding: Coding,
    saved: Saved,
}

#[derive(Debug, Serialize, Deserialize)]
struct Saved {
    algorithm: String,
    settings: toml::Table,
    /// A hash of the space.
    space: String,
    generations: u64,
    rng: Rng,
    state: State,
}

#[derive(Deserialize)]
struct Header {
    format: u32,
    sha256: String,
}

impl Search {
    /// Begins a search. It fails if the space is invalid, or too large or unsuited for the algorithm.
    pub fn new(algorithm: &Algorithm, space: &Space, seed: u64) -> Result<Self> {
        let algorithm = algorithm.settled(None);
        let coding = algorithm.coding(space)?;
        let mut rng = Rng::new(seed);
        let state = algorithm.begin(&coding, &mut rng)?;
        let (algorithm, settings) = (algorithm.name().to_owned(), algorithm.to_table());
        Ok(Self { coding, saved: Saved { algorithm, settings, space: fingerprint(space), generations: 0, rng, state } })
    }

    /// The generation to evaluate, never empty. It stays the same until [`Search::tell`].
    pub fn ask(&mut self) -> Vec<Genome> {
        let mut genomes = self.saved.state.optimizer().ask(&self.coding);
        if let (0, Some(start)) = (self.saved.generations, &self.coding.start) {
            let replaced = usize::from(self.saved.state.optimizer().asks_for_start());
            genomes.splice(..replaced, [start.clone()]);
        }
        genomes
    }

    /// Takes a score for each genome of [`Search::ask`], in order, and moves on to the next generation.
    pub fn tell(&mut self, scores: &[Score]) -> Result<()> {
        let Saved { generations, rng, state, .. } = &mut self.saved;
        let optimizer = state.optimizer();
        let added = usize::from(*generations == 0 && self.coding.start.is_some() && !optimizer.asks_for_start());
        let waiting = added + optimizer.waiting();
        if scores.len() != waiting {
            return Err(Error::input(format!(
                "the generation has {waiting} genomes, but {} scores came",
                scores.len()
            ))
            .remedy("tell one score for each genome that `ask` gave"));
        }
        optimizer.tell(&scores[added..], &self.coding, rng)?;
        *generations += 1;
        Ok(())
    }

    /// How many generations it has been told.
    pub fn generations(&self) -> u64 {
        self.saved.generations
    }

    /// For `nsga2`, the members of the population that no other dominates, lowest fitness first. Otherwise empty.
    pub fn front(&self) -> Vec<(Genome, Score)> {
        match &self.saved.state {
            State::Nsga2(state) => state.front(&self.coding),
            _ => Vec::new(),
        }
    }

    /// The genomes of [`Self::front`], joined by a run's champion, which the population may lack: its generation
    /// may have been cut short, or it may have been crowded out. Only `nsga2` asks for its `score`.
    pub(crate) fn front_with(&self, champion: &Genome, score: impl FnOnce() -> Option<Score>) -> Result<Vec<Genome>> {
        let State::Nsga2(state) = &self.saved.state else { return Ok(Vec::new()) };
        score().map_or(Ok(Vec::new()), |score| state.front_with(&self.coding, champion, &score))
    }

    /// The whole state as JSON. Keep the text as it is: a checksum covers it.
    pub fn save(&self) -> String {
        let body = serde_json::to_string(&self.saved).expect("a state is plain data");
        format!("{{\"format\":{FORMAT},\"sha256\":\"{}\"{BODY_KEY}{body}}}", sha256(&body))
    }

    /// Goes on from [`Search::save`], with the same bits as if it had never stopped.
    pub fn restore(algorithm: &Algorithm, space: &Space, saved: &str) -> Result<Self> {
        let refuse = |fault: &str| Error::input(format!("the saved search {fault}")).remedy("start the search again");
        let damaged = || refuse("is damaged");
        let (header, body) =
            saved.trim_end().strip_suffix('}').and_then(|text| text.split_once(BODY_KEY)).ok_or_else(damaged)?;
        let header: Header = serde_json::from_str(&format!("{header}}}")).map_err(|_| damaged())?;
        if header.format != FORMAT {
            return Err(refuse(&format!("has format {}, and this version reads {FORMAT}", header.format)));
        }
        if header.sha256 != sha256(body) {
            return Err(damaged());
        }
        let saved: Saved = serde_json::from_str(body).map_err(|_| damaged())?;
        let settled = |algorithm: &Algorithm| algorithm.settled(Some(&saved.settings));
        let stored = Algorithm::from_table(&saved.algorithm, saved.settings.clone()).ok();
        if stored.as_ref().map(settled) != Some(settled(algorithm)) {
            return Err(refuse("was made with another algorithm or other settings"));
        }
        let coding = algorithm.coding(space)?;
        if saved.space != fingerprint(space) {
            return Err(refuse("was made for other parameters, networks or objectives, or from another start"));
        }
        Ok(Self { coding, saved })
    }
}

fn fingerprint(space: &Space) -> String {
    let Space { parameters, networks, start, objectives } = space;
    sha256(serde_json::to_string(&(parameters, networks, start, objectives)).expect("a space is plain data"))
}
