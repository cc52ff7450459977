//! What a setup does differently when its scenarios are commands.

use std::sync::Arc;

use indexmap::IndexMap;

use super::pool::{Programs, Purpose};
use super::{Simulator, not_permitted};
use crate::error::{Error, Result};
use crate::fitness::{Champion, Setup};
use crate::genome::{Parameter, ParameterSpec, Space};
use crate::random::Rng;
use crate::scenario::{COMMAND, Spec};

/// How many candidates a search tries for a first answer: the start values, and then random ones.
const FIRST_ATTEMPTS: usize = 4;

/// What follows the first answer of a program.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Trial {
    /// A search, for which the start values are only one candidate.
    Search,
    /// One evaluation of the start values, on this seed or the scenario's own. The first answer serves for it.
    Single(Option<u64>),
}

/// The parameters of all parts. Those with one name are one.
pub(in crate::fitness) fn shared_space(setup: &Setup) -> Result<Space> {
    let mut shared: IndexMap<String, Parameter> = IndexMap::new();
    for (index, (_, spec)) in setup.specs().enumerate() {
        for own in spec.command_parameters().map_err(|error| setup.locate(index, error))? {
            if *shared.entry(own.name.clone()).or_insert_with(|| own.clone()) != own {
                let error = Error::setting(&own.name, "another part of the combination gives it differently")
                    .remedy("give it alike in all parts, or pass what differs as an argument of `command`");
                return Err(setup.locate(index, error.under("parameters")));
            }
        }
    }
    Ok(Space { parameters: shared.into_values().collect(), ..Space::default() })
}

impl Setup {
    /// Whether users' programs simulate it. If so, that holds for all its parts.
    pub(crate) fn is_command(&self) -> bool {
        self.specs().any(|(_, spec)| spec.is_command())
    }

    pub(in crate::fitness) fn check_command(&self) -> Result<()> {
        if !self.specs().all(|(_, spec)| spec.is_command()) {
            return Err(Error::setting("combine", "some of its parts have a `command`, and others have none")
                .remedy("combine only scenarios of one kind"));
        }
        if self.controller_name != COMMAND {
            let (scenario, controller) = (&self.scenario_name, &self.controller_name);
            return Err(Error::input(format!(
                "`{scenario}` runs a program of its own, which `{controller}` cannot drive"
            ))
            .remedy("name no controller: then each scenario has its own"));
        }
        Ok(())
    }

    /// Lets it start its programs, and asks those whose objectives are not known yet for a first answer.
    pub(crate) fn permit(&mut self, programs: &Arc<Programs>, trial: Trial) -> Result<()> {
        if !self.is_command() {
            return Ok(());
        }
        self.programs = Some(programs.clone());
        let genes = shared_space(self)?.parameters;
        let mut answered = self.answered.clone();
        // The last is tried first, so that the kept replies lie in the order in which they are taken.
        for (index, (name, spec)) in Vec::from_iter(self.specs().enumerate()).into_iter().rev() {
            if !answered.contains_key(name) {
                let names = first_answer(programs, spec, &genes, self.scenario.seed, trial);
                let is_setting = |error: &Error| !error.key().is_empty();
                let names =
                    names.map_err(|error| if is_setting(&error) { self.locate(index, error) } else { error })?;
                answered.insert(name.to_owned(), names);
            }
        }
        self.answered = answered;
        Ok(())
    }

    pub(in crate::fitness) fn simulator(&self, name: &str, spec: &Spec, genes: &[Parameter]) -> Result<Simulator> {
        let answered = self.answered.get(name);
        let simulator = Simulator::new(spec, genes, answered.map_or(&[], Vec::as_slice), self.programs.clone())?;
        if answered.is_none() {
            let starts: Vec<f64> = genes.iter().map(|gene| gene.start).collect();
            return Err(not_permitted(&simulator.request(&starts, 0).launch));
        }
        Ok(simulator)
    }

    /// Fixes the parameters that it would tune at a champion's values.
    pub(in crate::fitness) fn with_parameters_of(mut self, champion: &Champion) -> Result<Self> {
        if !champion.setup.is_command() {
            return Err(Error::input(format!(
                "`{}` runs a program, which no controller can drive",
                self.scenario_name
            )));
        }
        let own: IndexMap<String, Parameter> =
            shared_space(&self)?.parameters.into_iter().map(|own| (own.name.clone(), own)).collect();
        if let Some(lost) = shared_space(&champion.setup)?.free_parameters().find(|its| !own.contains_key(&its.name)) {
            return Err(Error::input(format!("`{}` has no parameter `{}`", self.scenario_name, lost.name))
                .remedy("use a champion of a scenario with the same parameters"));
        }
        for spec in std::iter::once(&mut self.scenario).chain(self.parts.values_mut()) {
            for (name, range) in spec.parameters.iter_mut().filter(|(name, _)| !own[*name].is_fixed()) {
                *range = champion.parameters.get(name).map_or(*range, |&value| ParameterSpec::Fixed(value));
            }
        }
        Ok(self)
    }
}

/// The names of the program's objectives, sorted because many languages list them in no fixed order.
fn first_answer(programs: &Programs, spec: &Spec, genes: &[Parameter], seed: u64, trial: Trial) -> Result<Vec<String>> {
    if let Some((index, missing)) = spec.inputs.iter().enumerate().find(|(_, path)| !path.exists()) {
        let error = Error::input(format!("there is no {}", missing.display()));
        return Err(error.remedy("give its path from the file that lists it").under(index).under("inputs"));
    }
    let simulator = Simulator::new(spec, genes, &[], None)?;
    let (seed, attempts) = match trial {
        Trial::Search => (seed, FIRST_ATTEMPTS),
        Trial::Single(other) => (other.unwrap_or(seed), 1),
    };
    let request = simulator.request(&genes.iter().map(|gene| gene.start).collect::<Vec<_>>(), seed);
    let (mut reply, mut rng) = (programs.evaluate(&request, Purpose::Trial), Rng::new(seed));
    for _ in 1..attempts {
        reply = reply.or_else(|first| {
            let random: Vec<f64> = genes.iter().map(|gene| gene.value_at(rng.uniform())).collect();
            programs.evaluate(&simulator.request(&random, seed), Purpose::Trial).map_err(|_| first)
        });
    }
    let reply = reply?;
    let mut names: Vec<String> = reply.objectives.keys().cloned().collect();
    names.sort();
    if matches!(trial, Trial::Single(_)) {
        programs.keep(request, reply);
    }
    Ok(names)
}
