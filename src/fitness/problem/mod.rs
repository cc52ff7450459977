//! A setup made ready to score genomes, from any number of threads.

mod batches;
mod remarks;
mod saved;
mod scoring;

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::command::shared_space;
use super::part::{Part, first_reference_episode, stage};
use super::setup::Setup;
use crate::anomaly::Detector;
use crate::control::{Kind, Plan, Slot, layout};
use crate::error::{Error, Result};
use crate::genome::Space;
use crate::random::derive_seed;
use crate::scenario::Scene;
use crate::trajectory::Tracks;
use remarks::{notes, warnings};
pub(crate) use scoring::{CUT_OFF, Outcome};

/// One part of a problem, for those who show it.
pub(crate) struct Stage<'a> {
    pub name: &'a str,
    /// `None` if a user's program simulates it.
    pub scene: Option<&'a Scene>,
    pub detector: Option<&'a Detector>,
    /// Whether its reference is simulated.
    pub synthetic: bool,
}

pub(crate) struct Problem {
    pub(super) setup: Setup,
    space: Space,
    scaled_space: OnceLock<Space>,
    pub(super) parts: Vec<Part>,
    objectives: Vec<(String, f64)>,
    /// For each part, the place of each of its terms among the objectives.
    columns: Vec<Vec<Option<usize>>>,
    /// How many parts have each objective.
    shares: Vec<f64>,
    notes: Vec<String>,
    warnings: OnceLock<Vec<String>>,
    floor: OnceLock<IndexMap<String, f64>>,
    part_floors: OnceLock<Vec<Vec<(&'static str, f64)>>>,
}

impl Problem {
    /// Reads the recordings, lays out the genome and fits the detectors.
    pub(crate) fn new(setup: &Setup) -> Result<Self> {
        let (mut space, parts) = if setup.is_command() { command_parts(setup) } else { own_parts(setup) }?;
        let mut shown: IndexMap<&str, (f64, f64)> = IndexMap::new();
        for term in parts.iter().flat_map(|part| &part.terms).filter(|term| term.shown) {
            let (weights, count) = shown.entry(&term.name).or_default();
            (*weights, *count) = (*weights + term.weight, *count + 1.0);
        }
        let column = |name: &str, is_shown: bool| shown.get_index_of(name).filter(|_| is_shown);
        let columns =
            parts.iter().map(|part| part.terms.iter().map(|term| column(&term.name, term.shown)).collect()).collect();
        let objectives: Vec<(String, f64)> =
            shown.iter().map(|(&name, &(weights, _))| (name.to_owned(), weights / parts.len() as f64)).collect();
        let shares = shown.values().map(|&(_, count)| count).collect();
        let is_on_one_scale = parts.iter().flat_map(|part| &part.terms).all(|term| term.weight == term.task_weight);
        space.threshold = setup.scenario.threshold.filter(|_| is_on_one_scale);
        space.descriptors.clone_from(&setup.descriptors);
        space.objectives = objectives.iter().filter(|pair| pair.1 != 0.0).map(|pair| pair.0.clone()).collect();
        let (notes, warnings) = (notes(setup, &parts, &space), OnceLock::new());
        Ok(Self {
            setup: setup.clone(),
            space,
            scaled_space: OnceLock::new(),
            parts,
            objectives,
            columns,
            shares,
            notes,
            warnings,
            floor: OnceLock::new(),
            part_floors: OnceLock::new(),
        })
    }

    pub(crate) fn space(&self) -> &Space {
        &self.space
    }

    /// The same with the scales of its networks' inputs, which take a few episodes to measure.
    pub(crate) fn scaled_space(&self) -> &Space {
        self.scaled_space.get_or_init(|| self.scaled())
    }

    /// The objectives that results show, with their weights.
    pub(crate) fn objectives(&self) -> &[(String, f64)] {
        &self.objectives
    }

    /// What the user should know about how the scenario was taken.
    pub(crate) fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What makes its numbers misleading, whatever the genome.
    pub(crate) fn warnings(&self) -> &[String] {
        self.warnings.get_or_init(|| warnings(&self.setup, &self.parts))
    }

    /// The episodes of one evaluation. The first is the scenario's own.
    pub(crate) fn training_seeds(&self, repeats: usize) -> Vec<u64> {
        let own = self.setup.scenario.seed;
        (0..repeats as u64)
            .map(|repeat| if repeat == 0 { own } else { derive_seed(own, &["repeat"], repeat) })
            .collect()
    }

    /// Whether users' programs simulate it.
    pub(crate) fn is_command(&self) -> bool {
        self.setup.is_command()
    }

    /// Each part, in the order of the playbacks.
    pub(crate) fn stages(&self) -> impl Iterator<Item = Stage<'_>> {
        self.parts.iter().map(|part| Stage {
            name: &part.name,
            scene: part.staged().map(|(scene, _)| scene),
            detector: part.reference.as_ref().map(|reference| &*reference.detector),
            synthetic: part.reference.as_ref().is_some_and(|reference| reference.synthetic),
        })
    }

    /// The first episode of a part's reference. A search needs only its segments, so it is read or simulated again.
    pub(crate) fn reference_episode(&self, part: usize) -> Result<Option<Tracks>> {
        if let Some((scene, _)) = self.parts[part].staged() {
            return first_reference_episode(&self.setup, scene);
        }
        let source = self.setup.specs().nth(part).and_then(|(_, spec)| spec.sources().next());
        source.map(|source| source.load()).transpose()
    }

    /// The names of the scenarios that it combines. There are none if it is no combination.
    pub(crate) fn part_names(&self) -> impl Iterator<Item = &String> {
        self.setup.parts.keys()
    }

    /// The task fitness under which it counts as solved.
    pub(crate) fn threshold(&self) -> Option<f64> {
        self.setup.scenario.threshold
    }

    /// The floor of each objective that has one: the mean over the parts that give it. `None` without a reference.
    pub(crate) fn floor(&self) -> Option<&IndexMap<String, f64>> {
        let floor = self.floor.get_or_init(|| {
            let mut floors: IndexMap<&str, Vec<f64>> = IndexMap::new();
            for &(name, floor) in self.part_floors().iter().flatten() {
                floors.entry(name).or_default().push(floor);
            }
            let mean = |floors: &[f64]| floors.iter().sum::<f64>() / floors.len() as f64;
            floors.iter().map(|(&name, floors)| (name.to_owned(), mean(floors))).collect()
        });
        (!floor.is_empty()).then_some(floor)
    }

    /// For each part, the floor of each objective that has one.
    pub(crate) fn part_floors(&self) -> &[Vec<(&'static str, f64)>] {
        let of = |part: &Part| part.reference.as_ref().map(|reference| reference.comparisons.floors());
        self.part_floors.get_or_init(|| self.parts.iter().map(|part| of(part).unwrap_or_default()).collect())
    }

    /// Whether a reference is simulated.
    pub(crate) fn is_synthetic(&self) -> bool {
        self.parts.iter().filter_map(|part| part.reference.as_ref()).any(|reference| reference.synthetic)
    }
}

/// The genome's space, and the scenes that it drives.
fn own_parts(setup: &Setup) -> Result<(Space, Vec<Part>)> {
    let located = |index: usize| move |error: Error| setup.locate(index, error);
    let staged = setup.specs().enumerate().map(|(index, (_, spec))| stage(spec).map_err(located(index)));
    let staged: Vec<_> = staged.collect::<Result<_>>()?;
    let driven = setup.specs().zip(&staged).map(|((name, spec), (scene, _))| Ok((scene, setup.drivers(name, spec)?)));
    let (mut space, teams) = layout(&driven.collect::<Result<Vec<_>>>()?, |index, error| setup.locate(index, error))?;
    space.validate().map_err(|error| located(0)(error.under(&setup.controller_name).under("controller")))?;

    // Zero weights make a hybrid plain ORCA, which its search should have to beat.
    if teams.iter().flatten().any(|team| team.kind == Kind::Hybrid && matches!(team.network, Some(Slot::Gene(_)))) {
        space.start = Some(space.default_genome());
    }

    let mut parts = Vec::new();
    for (index, (((name, _), (scene, recording)), teams)) in setup.specs().zip(staged).zip(teams).enumerate() {
        let part = Plan::new(&scene, teams, &space).and_then(|plan| Part::new(setup, name, scene, plan, recording));
        parts.push(part.map_err(located(index))?);
    }
    Ok((space, parts))
}

fn command_parts(setup: &Setup) -> Result<(Space, Vec<Part>)> {
    let space = shared_space(setup)?;
    let part = |(index, (name, spec))| {
        Part::of_command(setup, name, spec, &space.parameters).map_err(|error| setup.locate(index, error))
    };
    let parts = setup.specs().enumerate().map(part).collect::<Result<_>>()?;
    Ok((space, parts))
}
