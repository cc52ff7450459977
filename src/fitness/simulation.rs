//! One simulation, for the `simulate` command and for library users.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;

use super::assignments::Assignments;
use super::precedence::impose;
use super::{Champion, Episode, Outcome, Problem, Programs, Setup, Trial};
use crate::anomaly::Rates;
use crate::error::{Error, Result};
use crate::genome::{Genome, Score, Space};
use crate::measure::Reading;
use crate::scenario::{ALGORITHMS, Draft};
use crate::settings::Document;
use crate::sim::Playback;
use crate::trajectory::Tracks;

/// A scenario with its controller, ready to be played.
///
/// ```
/// let bridge = evocrowd::Simulation::builder("car-bridge").controller("orca").set("group.cars.count=5").build()?;
/// let episode = bridge.run(bridge.seed())?;
/// assert_eq!(episode.tracks().next().map(|tracks| tracks.tracks.len()), Some(5));
/// # Ok::<(), evocrowd::Error>(())
/// ```
#[non_exhaustive]
pub struct Simulation {
    pub(crate) problem: Problem,
    genome: Genome,
    seed: u64,
    /// Whether the genome is a saved one.
    trained: bool,
    keeps_tracks: bool,
    /// Of the changes that cannot take effect.
    notices: Vec<String>,
}

/// Says what a [`Simulation`] plays.
#[derive(Clone, Debug)]
#[must_use]
#[non_exhaustive]
pub struct SimulationBuilder {
    target: String,
    /// Holds the scenario, unless the target is a file or built in.
    given: Document,
    controller: Option<String>,
    champion: Option<PathBuf>,
    assignments: Vec<String>,
    seed: Option<u64>,
    allows_commands: bool,
    keeps_tracks: bool,
    descriptors: Option<Vec<String>>,
}

/// The result of one episode.
#[non_exhaustive]
pub struct Simulated {
    pub(crate) seed: u64,
    fitness: f64,
    objectives: IndexMap<String, f64>,
    readings: Vec<Reading>,
    /// As in [`Outcome`].
    pub(crate) cut_off: usize,
    /// The outlier rates of each group that is compared with its own kind, if its tracks were not kept.
    group_rates: Vec<(String, Rates)>,
    /// One for each part of the scenario, or none if the tracks were not kept.
    pub(crate) playbacks: Vec<Playback>,
}

impl Simulation {
    /// Begins with a built-in scenario's name, a scenario file, or a `best.json`.
    pub fn builder(target: impl Into<String>) -> SimulationBuilder {
        SimulationBuilder {
            target: target.into(),
            given: Document::default(),
            controller: None,
            champion: None,
            assignments: Vec::new(),
            seed: None,
            allows_commands: false,
            keeps_tracks: true,
            descriptors: None,
        }
    }

    /// Begins with a value that has the keys of a scenario file. Relative paths start from the working folder.
    ///
    /// # Errors
    ///
    /// If the value is no table that TOML can hold.
    pub fn from_settings(name: &str, scenario: &impl Serialize) -> Result<SimulationBuilder> {
        let mut keys = Document::of(scenario)?;
        keys.table.remove(ALGORITHMS);
        Ok(SimulationBuilder { given: keys.into_scenario(name), ..Self::builder(name) })
    }

    /// The floor plan as WKT in metres, if the scenario has walls, and is no combination and no `command`.
    pub fn floor_plan(&self) -> Option<String> {
        let [part] = &self.problem.parts[..] else { return None };
        Some(part.staged()?.0.floor_plan()?.to_wkt())
    }

    /// The seed of the training episode, unless the builder was given another.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The networks and parameters that a search of this scenario varies.
    pub fn space(&self) -> &Space {
        self.problem.scaled_space()
    }

    /// Plays an episode with the saved controller, or else with zero weights and default parameters.
    ///
    /// # Errors
    ///
    /// If the agents do not fit their start areas with this seed, or the tracks are too long to keep.
    pub fn run(&self, seed: u64) -> Result<Simulated> {
        self.run_genome(&self.genome, seed)
    }

    /// Plays an episode with another genome.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), or if the genome is not one of [`space`](Self::space).
    pub fn run_genome(&self, genome: &Genome, seed: u64) -> Result<Simulated> {
        self.problem.space().check(genome)?;
        if self.keeps_tracks {
            return Ok(Simulated::of(&self.problem, seed, self.problem.watch(genome, seed)?));
        }
        let mut episode = Simulated::of(&self.problem, seed, self.problem.assess_to_compare(genome, seed)?);
        episode.group_rates = self.rates_by_group(&episode);
        episode.playbacks.clear();
        Ok(episode)
    }

    /// Begins the episode that [`run`](Self::run) would play, for you to step through and to steer.
    ///
    /// # Errors
    ///
    /// If the agents do not fit their start areas with this seed, or the scenario has a `command` or combines others.
    pub fn episode(&self, seed: u64) -> Result<Episode<'_>> {
        self.problem.space().check(&self.genome)?;
        Episode::new(&self.problem, &self.genome, seed)
    }

    /// The fitness alone, which is faster because nothing is recorded that the fitness does not need.
    ///
    /// # Errors
    ///
    /// As [`run_genome`](Self::run_genome).
    pub fn fitness(&self, genome: &Genome, seed: u64) -> Result<f64> {
        self.problem.space().check(genome)?;
        Ok(self.problem.evaluate(genome, &[seed])?.fitness)
    }

    /// The [fitness](Self::fitness) with its weighted terms, from which an algorithm such as `nsga2` finds a front.
    ///
    /// # Errors
    ///
    /// As [`run_genome`](Self::run_genome).
    pub fn score(&self, genome: &Genome, seed: u64) -> Result<Score> {
        self.problem.space().check(genome)?;
        Ok(self.problem.score(&self.problem.evaluate(genome, &[seed])?))
    }

    /// The [`score`](Self::score) of each genome, on all threads. A small crowd then plays sixteen genomes at once,
    /// which is quicker and gives the same bits.
    ///
    /// # Errors
    ///
    /// As [`run_genome`](Self::run_genome), for the first genome that fails.
    pub fn scores(&self, genomes: &[Genome], seed: u64) -> Result<Vec<Score>> {
        let Self { problem, .. } = self;
        genomes.iter().try_for_each(|genome| problem.space().check(genome))?;
        let outcomes = problem.evaluate_all(&Vec::from_iter(genomes), &[seed], None);
        outcomes.into_iter().map(|outcome| Ok(problem.score(&outcome?))).collect()
    }

    /// How many genomes to give each call of [`scores`](Self::scores), if you share `genomes` of them among `threads`
    /// yourself. It is 1 where a batch would gain nothing.
    pub fn batch_size(&self, genomes: usize, threads: usize) -> usize {
        self.problem.batch_size(genomes, 1, threads)
    }

    /// The [measures](Simulated::measures) alone, which is faster because no objective is computed.
    ///
    /// # Errors
    ///
    /// As [`run_genome`](Self::run_genome).
    pub fn measures(&self, genome: &Genome, seed: u64) -> Result<Vec<Reading>> {
        self.problem.space().check(genome)?;
        self.problem.readings(genome, seed)
    }

    /// All that [`Self::run`] gives but the tracks.
    pub(crate) fn assess(&self, seed: u64) -> Result<Outcome> {
        self.problem.assess(&self.genome, &[seed])
    }

    /// Whether [`Self::run`] plays plain networks whose weights are all zero, so that nobody moves.
    pub fn is_blank(&self) -> bool {
        !self.trained && !self.genome.networks.is_empty() && self.genome.parameters.is_empty()
    }

    /// What there is to know about how the settings were taken, such as a change that has no effect.
    pub fn notices(&self) -> impl Iterator<Item = &str> {
        self.notices.iter().chain(self.problem.notes()).map(String::as_str)
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.problem.setup
    }

    /// The outlier rates of each group that is compared with its own kind.
    pub(crate) fn rates_by_group(&self, episode: &Simulated) -> Vec<(String, Rates)> {
        let compared = self.problem.parts.iter().zip(episode.tracks());
        let rates =
            compared.filter_map(|(part, tracks)| Some(part.reference.as_ref()?.detector.rates_by_group(tracks)));
        rates.flatten().chain(episode.group_rates.iter().cloned()).collect()
    }
}

impl SimulationBuilder {
    /// Uses this controller in place of the scenario's own.
    pub fn controller(self, name: impl Into<String>) -> Self {
        Self { controller: Some(name.into()), ..self }
    }

    /// Takes the controller of a `best.json` to this scenario.
    pub fn champion(self, path: impl Into<PathBuf>) -> Self {
        Self { champion: Some(path.into()), ..self }
    }

    /// Changes a setting, as `KEY=VALUE`: a key of the scenario, or one under `controller.NAME`.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.assignments.push(assignment.into());
        self
    }

    /// Lets a scenario with a `command` start that program, from [`build`](Self::build) on. Otherwise it is an error,
    /// since a scenario file or a `best.json` can name any program.
    pub fn allow_commands(self) -> Self {
        Self { allows_commands: true, ..self }
    }

    /// Makes [`run`](Simulation::run) keep no tracks. An episode's memory then does not grow with its duration, unless
    /// it is compared with a reference or has measures.
    pub fn without_tracks(self) -> Self {
        Self { keeps_tracks: false, ..self }
    }

    /// Makes this the [`seed`](Simulation::seed). A `command` is first tried with it, so it need not run twice.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Gives each [`score`](Simulation::score) these objectives or measures as its descriptors, for `map-elites`. They
    /// need no weight. An empty list stands for those that an experiment would take.
    pub fn descriptors(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { descriptors: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Reads the files and fits the detector.
    ///
    /// # Errors
    ///
    /// If a file or a setting is wrong.
    pub fn build(self) -> Result<Simulation> {
        let brought = self.champion.as_deref().map(Champion::read).transpose()?;
        self.build_with(brought)
    }

    /// The name of the file or built-in scenario that it plays, for a job that brings a controller of its own.
    pub(crate) fn stem(&self) -> Result<String> {
        if self.controller.is_some() || self.champion.is_some() || self.seed.is_some() {
            return Err(Error::input("this job chooses the controller and the seeds itself")
                .remedy("give the scenario without `controller`, `champion` and `seed`"));
        }
        Ok(Path::new(&self.target).file_stem().unwrap_or_default().to_string_lossy().into_owned())
    }

    /// [`Self::build`], with the controller of a champion that has been read already.
    pub(crate) fn build_with(self, brought: Option<Champion>) -> Result<Simulation> {
        let path = Path::new(&self.target);
        let is_champion = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let saved = is_champion.then(|| Champion::read(path)).transpose()?;
        saved.iter().chain(&brought).for_each(Champion::warn_of_other_numerics);
        let name = match &saved {
            Some(saved) => saved.setup.scenario_name.clone(),
            None => Draft::open(&self.given, &self.target)?.name,
        };
        let typed = Assignments::new(&self.assignments, &name)?;
        let document = typed.over(self.given, saved.as_ref().map(|saved| (saved, path)), brought.as_ref())?;
        let chosen = self.controller.as_deref().or(typed.controller());
        let mut setup = match &saved {
            Some(saved) if self.assignments.is_empty() && chosen.is_none() => saved.setup.clone(),
            Some(saved) => Setup::resolve(&document, &name, Some(chosen.unwrap_or(&saved.setup.controller_name)))?,
            None => Setup::resolve(&document, &self.target, self.controller.as_deref())?,
        };
        let replaced = brought.is_some()
            || saved.as_ref().is_some_and(|saved| saved.setup.controller_name != setup.controller_name);
        let kept = saved.as_ref().filter(|_| !replaced);
        let mut notices = Vec::from_iter(setup.idle_ranges().filter(|_| saved.is_none() && brought.is_none()));
        if let Some(champion) = &brought {
            setup = typed.bring(champion, setup, &document)?;
        }
        notices.extend(typed.notices(&setup, &document, brought.as_ref().or(kept)));
        if self.allows_commands {
            setup.permit(&Programs::new(Default::default()), Trial::Single(self.seed))?;
        }
        if let Some(names) = &self.descriptors {
            setup.descriptors = setup.choose_descriptors(names).map_err(|error| error.under("descriptors"))?;
        }
        let in_target = |error: Error| if is_champion { error.in_file(path) } else { error };
        let problem = Problem::new(&setup).map_err(in_target)?;
        setup.files().iter().for_each(|file| crate::disk::protect(file));
        problem.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        let mut genome = problem.space().default_genome();
        if let Some(saved) = kept {
            genome = problem.saved_genome(saved).map_err(in_target)?;
            impose(problem.space(), &mut genome, &typed.stated(&setup, saved));
            problem.space().check(&genome).map_err(in_target)?;
        }
        let trained = kept.is_some();
        let seed = saved
            .filter(|saved| saved.setup.scenario.seed == setup.scenario.seed && !typed.has_seed())
            .map_or(setup.scenario.seed, |saved| saved.seed);
        let (seed, keeps_tracks) = (self.seed.unwrap_or(seed), self.keeps_tracks);
        Ok(Simulation { problem, genome, seed, trained, keeps_tracks, notices })
    }
}

impl Simulated {
    pub(super) fn of(problem: &Problem, seed: u64, (outcome, playbacks): (Outcome, Vec<Playback>)) -> Self {
        let names = problem.objectives().iter().map(|(name, _)| name.clone());
        let objectives = names.zip(outcome.objectives).collect();
        Self {
            seed,
            fitness: outcome.fitness,
            objectives,
            readings: outcome.readings,
            cut_off: outcome.cut_off,
            group_rates: Vec::new(),
            playbacks,
        }
    }

    /// The weighted sum of the objectives. Lower is better.
    pub fn fitness(&self) -> f64 {
        self.fitness
    }

    /// The name and unweighted value of each objective.
    pub fn objectives(&self) -> impl Iterator<Item = (&str, f64)> {
        self.objectives.iter().map(|(name, &value)| (name.as_str(), value))
    }

    /// The flow, density and speed at the scenario's `[measure.NAME]` tables, each beside its real value.
    pub fn measures(&self) -> &[Reading] {
        &self.readings
    }

    /// The tracks: one set, or one for each part of a scenario that combines several. There are none after
    /// [`without_tracks`](SimulationBuilder::without_tracks).
    pub fn tracks(&self) -> impl Iterator<Item = &Tracks> {
        self.playbacks.iter().map(|playback| &playback.tracks)
    }
}
