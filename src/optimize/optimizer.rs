//! What an algorithm implements, whether it is built in or a user's.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Encoding, Grid};
use crate::error::Result;
use crate::genome::{Genome, Score, Space};
use crate::random::Rng;

/// A search algorithm: a value of this type is the state of one search. `examples/algorithm.rs` is a whole one, and
/// [`Registry::add_algorithm`](crate::Registry::add_algorithm) makes it known.
///
/// The state always holds a generation that waits for its scores, and it is saved and restored through serde, as JSON.
/// A resumed search gives the same bits if the state holds all that the algorithm remembers, if every number in it is
/// finite, and if all chance comes from the [`Rng`] that is passed in.
pub trait Optimizer: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What files and [`Algorithm::new`](super::Algorithm::new) call it: letters, digits, `-` and `_`.
    const NAME: &'static str;

    /// What it is, in one line, for `evocrowd list`.
    const DESCRIPTION: &'static str;

    /// Whether it makes its own hidden nodes. If so, [`Shape::hidden`](crate::Shape::hidden) does not apply to it, and
    /// its [`Encoding`] covers the parameters alone, so it must add the networks to each genome.
    const GROWS_NETWORKS: bool = false;

    /// Its table in an experiment file: a struct, whose fields' comments describe the keys in the JSON Schema.
    ///
    /// A key that is left out keeps its default, and one that the struct does not write is refused.
    type Settings: Default + Serialize + DeserializeOwned + JsonSchema;

    /// Refuses settings that are out of range, with [`Error::setting`](crate::Error::setting).
    fn check(_settings: &Self::Settings) -> Result<()> {
        Ok(())
    }

    /// Why it cannot search such a space whatever its settings, if so. An experiment skips that cell with a notice.
    fn supports(_space: &Space) -> Result<(), String> {
        Ok(())
    }

    /// The keys that can have no effect in this search, each with the reason. Who changes one gets a notice.
    fn idle_settings(_settings: &Self::Settings, _space: &Space) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    /// Decides the settings that were left open: as the `stored` settings of a search mean them, or for a new search,
    /// which may have a start.
    #[doc(hidden)]
    fn settle(_settings: &mut Self::Settings, _stored: Option<&Self::Settings>, _has_start: bool) {}

    /// If it keeps a map: the descriptors that its setting `axes` names, which an experiment then measures. An empty
    /// list stands for the usual ones.
    #[doc(hidden)]
    fn axes(_settings: &Self::Settings) -> Option<Vec<String>> {
        None
    }

    /// Begins a search, and makes its first generation. The settings have passed [`Self::check`].
    fn new(settings: &Self::Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self>;

    /// The generation that waits, which must not be empty. Its size may change from one to the next.
    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>>;

    /// Learns from a score for each genome of [`Self::ask`], in order, and makes the next generation.
    ///
    /// Lower is better. Every fitness is finite: a genome that failed has [`f64::MAX`], and no objectives.
    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()>;

    /// Forgets the scores of the genomes that survive from earlier generations, so that [`Self::ask`] gives them again.
    ///
    /// With `resample`, it is called after each [`Self::tell`], because the next generation plays other episodes. An
    /// algorithm that compares new scores with old ones needs it, or a lucky survivor stays for ever.
    fn forget_scores(&mut self, _rng: &mut Rng) {}

    /// The centre of its distribution, if it samples around one. Under noise that is often better than any sample, so
    /// with `resample` it may become the champion.
    fn center(&self, _encoding: &Encoding) -> Option<Genome> {
        None
    }

    /// Whether its first generation begins with the start, as [`Encoding::initial_samples`] do. If not, a search that
    /// has a start evaluates it first all the same, and the algorithm is not told that score.
    fn asks_for_start(&self) -> bool {
        false
    }

    /// If it looks for several good genomes, such as a Pareto front: those so far, lowest fitness first. A run saves
    /// them beside its champion.
    fn front(&self, _encoding: &Encoding) -> Option<Vec<(Genome, Score)>> {
        None
    }

    /// Whether a run's champion, which joins the [front](Self::front), takes the place of a `member`. By default it
    /// does if it is no worse in any objective.
    fn displaces(&self, champion: &Score, member: &Score) -> bool {
        champion.objectives.iter().zip(&member.objectives).all(|(own, theirs)| own <= theirs)
    }

    /// If its [front](Self::front) is a map: the cells.
    #[doc(hidden)]
    fn grid(&self) -> Option<Grid> {
        None
    }
}
