//! A running search, and its saved form.

use std::borrow::Cow;
use std::fmt;
use std::panic::AssertUnwindSafe;

use serde::{Deserialize, Serialize};

use super::erased::State;
use super::{Algorithm, Encoding, Grid, rank};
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
#[non_exhaustive]
pub struct Search {
    encoding: Encoding,
    frame: Frame,
    /// The wrapper keeps a search usable within `catch_unwind`.
    state: AssertUnwindSafe<Box<dyn State>>,
    /// How many genomes wait, once they have been asked for.
    waiting: Option<usize>,
}

/// What is saved beside the algorithm's own state.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Frame {
    algorithm: String,
    settings: toml::Table,
    /// A hash of the space.
    space: String,
    generations: u64,
    rng: Rng,
}

#[derive(Deserialize)]
struct Header {
    format: u32,
    sha256: String,
}

impl Search {
    /// Begins a search. It fails if the space is invalid, or too large or unsuited for the algorithm.
    pub fn new(algorithm: &Algorithm, space: &Space, seed: u64) -> Result<Self> {
        let algorithm = algorithm.settled(None, space.start.is_some());
        let encoding = algorithm.encoding(space)?;
        let mut rng = Rng::new(seed);
        let state = algorithm.begin(&encoding, &mut rng)?;
        let (algorithm, settings) = (algorithm.name().to_owned(), algorithm.to_table());
        let frame = Frame { algorithm, settings, space: fingerprint(space), generations: 0, rng };
        Ok(Self { encoding, frame, state: AssertUnwindSafe(state), waiting: None })
    }

    /// The generation to evaluate. It stays the same until [`Search::tell`].
    ///
    /// It is empty only if an algorithm that you added is at fault, and `tell` then gives the error.
    pub fn ask(&mut self) -> Vec<Genome> {
        let genomes = self.generation().ok();
        self.waiting = genomes.as_ref().map(Vec::len);
        genomes.unwrap_or_default()
    }

    fn generation(&self) -> Result<Vec<Genome>> {
        let mut genomes = self.state.ask(&self.encoding)?;
        if genomes.is_empty() {
            return Err(Error::failed(format!("the algorithm `{}` asks for no genome", self.frame.algorithm)));
        }
        if let Some(start) = self.start() {
            genomes.splice(..usize::from(self.state.asks_for_start()), [start.clone()]);
        }
        Ok(genomes)
    }

    /// The start, while it waits for its score.
    fn start(&self) -> Option<&Genome> {
        self.encoding.start.as_ref().filter(|_| self.frame.generations == 0)
    }

    /// Takes a score for each genome of [`Search::ask`], in order, and moves on to the next generation.
    pub fn tell(&mut self, scores: &[Score]) -> Result<()> {
        let waiting = self.waiting.map_or_else(|| self.generation().map(|genomes| genomes.len()), Ok)?;
        if scores.len() != waiting {
            return Err(Error::input(format!(
                "the generation has {waiting} genomes, but {} scores came",
                scores.len()
            ))
            .remedy("tell one score for each genome that `ask` gave"));
        }
        let added = usize::from(self.start().is_some() && !self.state.asks_for_start());
        let mut own = Cow::Borrowed(&scores[added..]);
        for (index, _) in scores[added..].iter().enumerate().filter(|(_, score)| !score.fitness.is_finite()) {
            own.to_mut()[index] = Score::new(rank::FAILED);
        }
        self.waiting = None;
        self.state.tell(&own, &self.encoding, &mut self.frame.rng)?;
        self.frame.generations += 1;
        Ok(())
    }

    /// Makes the next generation include the survivors of earlier ones. Call it straight after [`Self::tell`].
    pub(crate) fn forget_scores(&mut self) {
        self.state.forget_scores(&mut self.frame.rng);
    }

    /// The centre of the algorithm's distribution, if it has one.
    pub(crate) fn center(&self) -> Option<Genome> {
        self.state.center(&self.encoding)
    }

    /// How many generations it has been told.
    pub fn generations(&self) -> u64 {
        self.frame.generations
    }

    /// The algorithm's front, lowest fitness first: for `nsga2`, the members of the population that no other
    /// dominates, and for `map-elites` the best of each cell. It is empty for an algorithm that keeps none.
    pub fn front(&self) -> Vec<(Genome, Score)> {
        self.state.front(&self.encoding).unwrap_or_default()
    }

    pub(crate) fn keeps_front(&self) -> bool {
        self.state.front(&self.encoding).is_some()
    }

    /// The genomes of [`Self::front`] after a run's champion, which the population may lack: its generation may have
    /// been cut short, or it may have been crowded out. Its `score` is asked for only if the algorithm keeps a front.
    pub(crate) fn front_with(&self, champion: &Genome, score: impl FnOnce() -> Option<Score>) -> Vec<Genome> {
        let Some(front) = self.state.front(&self.encoding) else { return Vec::new() };
        let Some(score) = score() else { return Vec::new() };
        let others = front.into_iter().filter(|(_, member)| !self.state.displaces(&score, member));
        std::iter::once(champion.clone()).chain(others.map(|(genome, _)| genome)).collect()
    }

    /// The cells of its front, if that is a map.
    pub(crate) fn grid(&self) -> Option<Grid> {
        self.state.grid()
    }

    /// The whole state as JSON. Keep the text as it is: a checksum covers it.
    ///
    /// # Panics
    ///
    /// If an algorithm that you added has a state that JSON cannot hold, such as a map whose keys are lists.
    pub fn save(&self) -> String {
        let body = self.state.save(&self.frame).expect("an algorithm's state must be data that JSON can hold");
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
        let frame: Frame = serde_json::from_str(body).map_err(|_| damaged())?;
        let settled = |algorithm: &Algorithm| algorithm.settled(Some(&frame.settings), space.start.is_some());
        let stored = algorithm.with(frame.settings.clone()).ok().filter(|_| frame.algorithm == algorithm.name());
        if stored.as_ref().map(settled) != Some(settled(algorithm)) {
            return Err(refuse("was made with another algorithm or other settings"));
        }
        let encoding = algorithm.encoding(space)?;
        if frame.space != fingerprint(space) {
            return Err(refuse("was made for other parameters, networks or objectives, or from another start"));
        }
        let state = algorithm.restore(body).map_err(|cause| {
            refuse(&format!("has a state that `{}` cannot read (its numbers must be finite): {cause}", frame.algorithm))
        })?;
        Ok(Self { encoding, frame, state: AssertUnwindSafe(state), waiting: None })
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search").field("frame", &self.frame).finish_non_exhaustive()
    }
}

fn fingerprint(space: &Space) -> String {
    let Space { parameters, networks, start, objectives, descriptors, threshold: _ } = space;
    let text = serde_json::to_string(&(parameters, networks, start, objectives)).expect("a space is plain data");
    // A space without descriptors keeps the hash that saved searches have.
    sha256(descriptors.iter().fold(text, |text, name| text + "\n" + name))
}
