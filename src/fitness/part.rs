//! One scenario of a problem: its scene, its reference, and the objectives of one episode.

use std::sync::Arc;

use rayon::prelude::*;

use super::command::Simulator;
use super::measures::{Measures, mean_error};
use super::setup::Setup;
use super::terms::{Term, terms};
use crate::anomaly::Detector;
use crate::comparison::{self, Candidate, Person, Prepared, TRAVEL_TIME};
use crate::control::{Driver, Plan, layout};
use crate::error::{Error, Result};
use crate::genome::{Genome, Parameter};
use crate::geometry::Geometry;
use crate::measure::Reading;
use crate::random::derive_seed;
use crate::scenario::{Measure, Objective, Operator, Scene, Spec, Who};
use crate::sim::{self, Detail, Measured, Meter, Playback};
use crate::trajectory::Tracks;

/// A simulated reference has about this many agents in all, in at least so many episodes.
const REFERENCE_AGENTS: usize = 200;
const REFERENCE_STARTS: usize = 5;
/// The most positions in a simulated reference.
const MAX_REFERENCE_SAMPLES: usize = 20_000_000;

/// What simulated tracks are compared with.
pub(super) struct Reference {
    pub detector: Arc<Detector>,
    pub comparisons: Prepared,
    pub synthetic: bool,
    /// Its floor plan.
    pub geometry: Option<Geometry>,
}

/// What plays an episode.
enum Engine {
    /// With a meter for each term that is no comparison with the reference, and then those of [`stragglers`].
    Own {
        scene: Box<Scene>,
        plan: Box<Plan>,
        meters: Vec<Meter>,
    },
    Command(Box<Simulator>),
}

pub(super) struct Part {
    pub name: String,
    engine: Engine,
    /// In the order of the scenario's weights.
    pub terms: Vec<Term>,
    pub reference: Option<Reference>,
    pub measures: Option<Measures>,
}

/// What one episode of a part gives.
pub(super) struct Played {
    /// The value of each term.
    pub values: Vec<f64>,
    /// How many agents have a travel time that counts, and that the end of the episode cut short.
    pub cut_off: usize,
    /// The terms that are egress times, and that it cut short too.
    pub lower_bounds: Vec<String>,
    pub playback: Option<Playback>,
    /// Empty unless an error of the measures has a weight, or all is asked for.
    pub readings: Vec<Reading>,
}

/// A scene, with the recording that it replays.
pub(super) fn stage(spec: &Spec) -> Result<(Scene, Option<Tracks>)> {
    let recording =
        spec.replay.as_ref().map(|source| source.load().map_err(|error| error.under("replay"))).transpose()?;
    Ok((Scene::new(spec, recording.as_ref())?, recording))
}

impl Part {
    pub(super) fn new(setup: &Setup, name: &str, scene: Scene, plan: Plan, recording: Option<Tracks>) -> Result<Self> {
        let terms = setup.describe(name, &scene.spec, terms(&scene.spec, &[]));
        let episodes = reference_episodes(setup, &scene, recording)?;
        let reference = episodes.as_ref().map(|episodes| Reference::fit(episodes, &scene.spec, &terms)).transpose()?;
        let measures = Measures::new(name, &scene.spec, Some(&scene), &episodes.unwrap_or_default(), &terms)?;
        let meter = |term: &Term| {
            let objective = scene.spec.objective.get(&term.name).cloned();
            let objective = objective.or_else(|| Objective::built_in(&term.name).filter(|_| term.describes));
            Meter::new(&scene, &objective.ok_or_else(|| undefined(&term.name))?)
                .map_err(|error| error.under(&term.name).under("objective"))
        };
        let counters = terms.iter().filter_map(|term| stragglers(&scene.spec, term)).map(|it| Meter::new(&scene, &it));
        let meters = terms.iter().filter(|term| !term.compared).map(meter).chain(counters).collect::<Result<_>>()?;
        let engine = Engine::Own { scene: scene.into(), plan: plan.into(), meters };
        Ok(Self { name: name.to_owned(), engine, terms, reference, measures })
    }

    /// A scenario with a `command`. `genes` are the parameters of the genome.
    pub(super) fn of_command(setup: &Setup, name: &str, spec: &Spec, genes: &[Parameter]) -> Result<Self> {
        let simulator = setup.simulator(name, spec, genes)?;
        let terms = setup.describe(name, spec, simulator.terms()?);
        let recording = spec.reference.as_ref().map(|keys| keys.source().load());
        let recording = recording.transpose().map_err(|error| error.under("reference"))?;
        let measures = Measures::new(name, spec, None, recording.as_slice(), &terms)?;
        let reference = recording.map(|tracks| Reference::fit(&[tracks], spec, &terms)).transpose()?;
        Ok(Self { name: name.to_owned(), terms, engine: Engine::Command(simulator.into()), reference, measures })
    }

    /// `None` if a user's program simulates it.
    pub(super) fn staged(&self) -> Option<(&Scene, &Plan)> {
        self.simulated().map(|(scene, plan, _)| (scene, plan))
    }

    /// [`Self::staged`], with the meters that an episode needs.
    pub(super) fn simulated(&self) -> Option<(&Scene, &Plan, &[Meter])> {
        match &self.engine {
            Engine::Own { scene, plan, meters } => Some((scene, plan, meters)),
            Engine::Command(_) => None,
        }
    }

    /// From how many episodes on an ensemble pays. `None` if it needs tracks, which ensembles do not keep.
    pub(super) fn least_ensemble(&self) -> Option<usize> {
        let needs_tracks = self.reference.is_some() || self.measures.is_some();
        self.staged().filter(|_| !needs_tracks).and_then(|(scene, plan)| sim::least_ensemble(scene, plan))
    }

    /// Plays one episode, or takes the one that a caller has `stepped` through.
    /// Unless `all`, a term that weighs nothing and is no descriptor may be NaN.
    pub(super) fn play(
        &self,
        genome: &Genome,
        seed: u64,
        all: bool,
        record: Option<Detail>,
        stepped: Option<Measured>,
    ) -> Result<Played> {
        let is_wanted = |term: &Term| term.compared && (all || term.weight != 0.0 || term.describes);
        let wants = |name: &str| self.terms.iter().any(|term| term.name == name && is_wanted(term));
        let measures =
            all || self.terms.iter().any(|term| (term.error_of.is_some() || term.is_reading) && is_wanted(term));
        let record = record.or((measures && self.measures.is_some()).then_some(Detail::Positions));
        let reference = self.reference.as_ref().filter(|_| self.terms.iter().any(is_wanted));
        let (scene, plan, meters) = match &self.engine {
            Engine::Own { scene, plan, meters } => (scene, plan, meters),
            Engine::Command(simulator) => {
                let played =
                    simulator.play((&genome.parameters, seed), &self.terms, reference, &wants, record.is_some());
                let (values, tracks) = played?;
                return self.measured(values, 0, Some(Playback::of(tracks.unwrap_or_default())), measures);
            }
        };
        let record = record.or(reference.map(|_| Detail::Positions));
        let episode = stepped.map_or_else(|| sim::run(scene, plan, genome, seed, meters, record), Ok)?;
        let compared = reference.zip(episode.playback.as_ref()).map(|(reference, Playback { tracks, .. })| {
            let replayed = scene.replay.as_ref().map(|_| scene.group_index(scene.replayed().start));
            let predict = |time, people: &mut [Person]| sim::predict(scene, plan, (genome, seed), time, people);
            reference.comparisons.compare(&Candidate { tracks, replayed, predictor: Some(&predict), wants: &wants })
        });
        let (compared, mut measured) = (compared.transpose()?.unwrap_or_default(), episode.values.into_iter());
        let value = |term: &Term| if term.compared { compared.get(&term.name) } else { measured.next() };
        let values = self.terms.iter().map(value).map(|value| value.unwrap_or(f64::NAN)).collect();
        let name = |&meter: &usize| Some(self.terms.iter().filter(|term| !term.compared).nth(meter)?.name.clone());
        let lower_bounds = episode.cut_short.iter().filter_map(name).collect();
        Ok(Played {
            lower_bounds,
            ..self.measured(values, measured.fold(0.0, f64::max) as usize, episode.playback, measures)?
        })
    }

    /// Completes an episode with its readings and their errors, if those are `wanted`.
    fn measured(
        &self,
        mut values: Vec<f64>,
        cut_off: usize,
        playback: Option<Playback>,
        wanted: bool,
    ) -> Result<Played> {
        let readings = playback.as_ref().filter(|_| wanted).map_or(Ok(Vec::new()), |it| self.read(&it.tracks))?;
        for (term, value) in self.terms.iter().zip(&mut values) {
            *value = term.error_of.and_then(|quantity| mean_error(&readings, quantity)).unwrap_or(*value);
            let reading = readings.iter().find(|reading| term.is_reading && reading.key() == term.name);
            *value = reading.and_then(|reading| reading.simulated).unwrap_or(*value);
        }
        Ok(Played { values, cut_off, lower_bounds: Vec::new(), playback, readings })
    }

    pub(super) fn read(&self, tracks: &Tracks) -> Result<Vec<Reading>> {
        let scene = self.staged().map(|(scene, _)| scene);
        self.measures.as_ref().map_or(Ok(Vec::new()), |measures| measures.read(tracks, scene))
    }

    /// The tracks of one episode, and nothing else of it.
    pub(super) fn tracks(&self, genome: &Genome, seed: u64) -> Result<Tracks> {
        let tracks = match &self.engine {
            Engine::Own { scene, plan, .. } => {
                sim::run(scene, plan, genome, seed, &[], Some(Detail::Positions))?.playback.map(|it| it.tracks)
            }
            Engine::Command(simulator) => {
                simulator.play((&genome.parameters, seed), &self.terms, None, &|_| false, true)?.1
            }
        };
        Ok(tracks.unwrap_or_default())
    }
}

/// For a term that is a travel time, the objective that counts those of its agents who are under way at the end.
///
/// Other terms, like the distance left to go, are meant for an episode that ends early. So is a replay's comparison of
/// travel times, unless `duration` is given: it then ends well after its recording, and `unfinished` shows a jam.
fn stragglers(spec: &Spec, term: &Term) -> Option<Objective> {
    let mut agents = Who::Travelling;
    let group = match spec.objective.get(&term.name) {
        // Those of an inflow who are still outside count too.
        Some(time) if time.measure == Measure::EgressTime => {
            agents = Who::All;
            time.group.clone()
        }
        Some(time) if time.measure == Measure::TravelTime && time.at.is_none() && time.during.is_none() => {
            time.group.clone()
        }
        None if term.name == TRAVEL_TIME && spec.duration.is_some() => None,
        _ => return None,
    };
    let count = toml::toml! { measure = "unfinished" };
    let count: Objective = crate::settings::decode(count).ok()?;
    Some(Objective { group, agents: Some(agents), operator: Operator::Sum, ..count })
}

/// The error of a stored scenario that weighs an objective which this program does not know.
fn undefined(name: &str) -> Error {
    Error::setting(name, "it has no definition, and no comparison of this name is registered")
        .under("objectives")
        .remedy("use the program that registers it")
}

impl Reference {
    /// Fits the detector, and prepares the comparisons that `terms` need.
    fn fit(episodes: &[Tracks], spec: &Spec, terms: &[Term]) -> Result<Self> {
        let key = if spec.reference.is_some() { "reference" } else { "replay" };
        let detector = Detector::fit(episodes, &spec.detector.clone().unwrap_or_default());
        let detector = Arc::new(detector.map_err(|error| error.under(key))?);
        let is_used = |name: &str| terms.iter().any(|term| term.compared && term.name == name);
        Ok(Self {
            comparisons: Prepared::new(
                &comparison::Reference { episodes, detector: &detector, schedule: spec.schedule() },
                is_used,
            )?,
            detector,
            synthetic: spec.reference.as_ref().is_some_and(|keys| keys.simulate.is_some()),
            geometry: episodes.first().and_then(|episode| episode.geometry.clone()),
        })
    }
}

fn reference_episodes(setup: &Setup, scene: &Scene, recording: Option<Tracks>) -> Result<Option<Vec<Tracks>>> {
    Ok(match &scene.spec.reference {
        Some(keys) => Some(match &keys.simulate {
            Some(controller) => simulate(setup, scene, controller, keys.starts)?,
            None => vec![keys.source().load().map_err(|error| error.under("reference"))?],
        }),
        None => recording.map(|tracks| vec![tracks]),
    })
}

pub(super) fn first_reference_episode(setup: &Setup, scene: &Scene) -> Result<Option<Tracks>> {
    match &scene.spec.reference {
        Some(keys) => match &keys.simulate {
            Some(controller) => Ok(simulate(setup, scene, controller, Some(1))?.pop()),
            None => keys.source().load().map(Some),
        },
        None => scene.spec.replay.as_ref().map(|source| source.load()).transpose(),
    }
}

/// Episodes in which `controller`, at its defaults, drives every group.
fn simulate(setup: &Setup, scene: &Scene, controller: &str, starts: Option<usize>) -> Result<Vec<Tracks>> {
    let (name, settings) = setup.controller(controller)?;
    let drivers = vec![Driver::Default(name, settings); scene.groups.len()];
    let (space, mut teams) = layout(&[(scene, drivers)], |_, error| error)?;
    let (plan, genome) = (Plan::new(scene, teams.remove(0), &space)?, space.default_genome());
    let starts = starts.unwrap_or(REFERENCE_AGENTS.div_ceil(scene.agents()).max(REFERENCE_STARTS));
    let episode = |start: usize| {
        let seed = derive_seed(scene.spec.seed, &["reference"], start as u64);
        let playback = sim::run(scene, &plan, &genome, seed, &[], Some(Detail::Positions))?.playback;
        Ok(Tracks { geometry: scene.floor_plan(), ..playback.map(|playback| playback.tracks).unwrap_or_default() })
    };
    let first: Tracks = episode(0)?;
    if first.tracks.iter().map(|track| track.times.len()).sum::<usize>() * starts > MAX_REFERENCE_SAMPLES {
        return Err(Error::setting(
            "reference",
            format!("its tracks are past the limit of {MAX_REFERENCE_SAMPLES} positions"),
        )
        .remedy("lower `starts`"));
    }
    let later: Vec<Result<Tracks>> = (1..starts).into_par_iter().map(episode).collect();
    std::iter::once(Ok(first)).chain(later).collect()
}
