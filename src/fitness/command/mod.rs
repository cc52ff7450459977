//! A user's own simulator: a program that is asked one line of JSON for each evaluation, and answers with one.
//!
//! Its objectives are known only from its answers. So a setup that may run is first tried once, and keeps the names.

pub(crate) mod answer;
mod function;
mod guard;
mod pool;
mod program;
mod setup;
mod streams;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

pub use function::SimulatorOutput;
pub(crate) use function::add as add_simulator;
pub(crate) use pool::Programs;
pub(crate) use setup::Trial;
pub(super) use setup::shared_space;

use super::part::Reference;
use super::terms::{Term, compared, terms};
use crate::comparison::{self, Candidate, Values};
use crate::error::{Error, Result, unknown_name};
use crate::genome::Parameter;
use crate::scenario::{ADD_MEASURE, Spec, unknown_objective};
use crate::trajectory::{ReadOptions, Tracks};
use pool::{Purpose, Request};
use program::Launch;

/// Seeds are cut to 31 bits, which every generator takes.
const SEED_MASK: u64 = (1 << 31) - 1;
/// Every whole number below it is exact.
const MAX_WHOLE: f64 = 9e15;

/// The program of one scenario.
pub(super) struct Simulator {
    spec: Spec,
    /// Its parameters, each with its place in the genome.
    parameters: Vec<(Parameter, usize)>,
    /// The objectives of its first answer.
    answered: Vec<String>,
    programs: Option<Arc<Programs>>,
}

impl Simulator {
    pub(super) fn new(
        spec: &Spec,
        genes: &[Parameter],
        answered: &[String],
        run: Option<Arc<Programs>>,
    ) -> Result<Self> {
        let places: IndexSet<&str> = genes.iter().map(|gene| gene.name.as_str()).collect();
        let placed = |own: Parameter| places.get_index_of(own.name.as_str()).map(|place| (own, place));
        let parameters = spec.command_parameters()?.into_iter().filter_map(placed).collect();
        Ok(Self { spec: spec.clone(), parameters, answered: answered.to_vec(), programs: run })
    }

    /// Without a reference, the program may use the name of a comparison for an objective of its own.
    fn compares(&self, name: &str) -> bool {
        compared(&self.spec, &self.answered, name).is_some()
    }

    /// The weighted objectives, and then the other answered ones, which weigh 1.
    pub(super) fn terms(&self) -> Result<Vec<Term>> {
        let Spec { objectives, threshold_weights, reference, .. } = &self.spec;
        if let Some(name) = self.answered.iter().find(|name| self.compares(name)) {
            let message = format!("the program answers `{name}`, which is measured from its tracks here");
            return Err(Error::setting("command", message).remedy("let it use another name"));
        }
        for (key, weights) in [("objectives", objectives), ("threshold_weights", threshold_weights)] {
            let is_known = |name: &String| self.compares(name) || self.answered.contains(name);
            if let Some((name, _)) = weights.iter().find(|&(name, &weight)| weight != 0.0 && !is_known(name)) {
                let error = unknown_name("objective of the program", name, &self.answered);
                let error = match comparison::quantity(name) {
                    Some(quantity) if quantity.of_measures.is_some() => error.remedy(ADD_MEASURE),
                    Some(_) => error.remedy("add a [reference] to compare tracks with"),
                    None => unknown_objective(error, reference.is_some()),
                };
                return Err(error.under(name).under(key));
            }
        }
        let terms = terms(&self.spec, &self.answered);
        if terms.iter().all(|term| term.weight == 0.0) {
            return Err(Error::setting("command", "there is no objective with a weight")
                .remedy("let the program answer one, or write tracks and add a [reference]"));
        }
        Ok(terms)
    }

    fn request(&self, genes: &[f64], seed: u64) -> Request {
        let value = |(parameter, place): &(Parameter, usize)| {
            let value = genes[*place];
            // A program may count with it, and many languages keep 3.0 apart from 3.
            let is_whole = (parameter.integer || parameter.is_fixed()) && value.fract() == 0.0;
            let value = if is_whole && value.abs() < MAX_WHOLE { Value::from(value as i64) } else { value.into() };
            (parameter.name.clone(), value)
        };
        let Spec { command, folder, timeout, tracks, .. } = &self.spec;
        let keys = tracks.clone().unwrap_or_default();
        Request {
            launch: Launch { words: command.clone().unwrap_or_default(), folder: folder.clone().unwrap_or(".".into()) },
            parameters: self.parameters.iter().map(value).collect(),
            seed: seed & SEED_MASK,
            timeout: Duration::from_secs_f64(timeout.unwrap_or_default()),
            options: ReadOptions {
                fps: keys.fps,
                unit: keys.unit,
                format: keys.format,
                columns: keys.columns,
                ..ReadOptions::default()
            },
        }
    }

    /// One evaluation: the value of each term, and the tracks if the program wrote any that are wanted.
    pub(super) fn play(
        &self,
        (genes, seed): (&[f64], u64),
        terms: &[Term],
        reference: Option<&Reference>,
        wants: &(dyn Fn(&str) -> bool + Sync),
        record: bool,
    ) -> Result<(Vec<f64>, Option<Tracks>)> {
        let request = self.request(genes, seed);
        let launch = &request.launch;
        let programs = self.programs.as_ref().ok_or_else(|| not_permitted(launch))?;
        let purpose = if record || reference.is_some() { Purpose::Tracks } else { Purpose::Objectives };
        let mut reply = programs.evaluate(&request, purpose)?;
        self.check_names(&reply.objectives, terms).map_err(|fault| Error::failed(format!("{launch} {fault}")))?;
        let mut compared = Values::new();
        match (reference, &mut reply.tracks) {
            (Some(reference), Some(tracks)) => {
                tracks.geometry = tracks.geometry.take().or_else(|| reference.geometry.clone());
                compared =
                    reference.comparisons.compare(&Candidate { tracks, replayed: None, predictor: None, wants })?;
            }
            (_, None) if terms.iter().any(|term| term.compared && term.weight != 0.0) => {
                return Err(Error::failed(format!(
                    "{launch} wrote no tracks to compare with the {}",
                    if reference.is_some() { "reference" } else { "target" }
                ))
                .remedy("write them to the request's path `tracks`, and close the file before you answer"));
            }
            _ => {}
        }
        let value = |term: &Term| {
            let value =
                if term.compared { compared.get(&term.name) } else { reply.objectives.get(&term.name).copied() };
            value.unwrap_or(f64::NAN)
        };
        Ok((terms.iter().map(value).collect(), reply.tracks))
    }

    /// A sum over other objectives would be another fitness.
    fn check_names(&self, objectives: &IndexMap<String, f64>, terms: &[Term]) -> Result<(), String> {
        let is_new = |name: &&String| !self.answered.contains(name) && self.spec.objectives.get(*name) != Some(&0.0);
        if let Some(name) = objectives.keys().find(is_new) {
            return Err(format!("answered `{name}`, which its first answer did not have"));
        }
        let lacks = |term: &&Term| !term.compared && objectives.get(&term.name).is_none_or(|v| v.is_nan());
        terms.iter().find(lacks).map_or(Ok(()), |term| Err(format!("answered no number for `{}`", term.name)))
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn not_permitted(launch: &Launch) -> Error {
    Error::input(format!("this scenario runs the program {launch}, which is not done here"))
        .remedy("use `evocrowd simulate`, or in Rust `SimulationBuilder::allow_commands`")
}
