//! What a run was made with. Its result and its checkpoint carry that, so that those of another folder are noticed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::changes;
use super::folder::{self, RunFolder};
use super::inputs::Input;
use super::manifest::{Cell, Manifest};
use super::run::Run;
use crate::error::Result;

/// The part of a manifest that decides the numbers of one cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Basis {
    pub numerics: u32,
    pub seed: u64,
    pub repeats: usize,
    pub vary_seeds: bool,
    #[serde(default)]
    pub resample: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub race: bool,
    pub start: Option<PathBuf>,
    pub base: Option<String>,
    pub settings: toml::Table,
    /// Each a `fitness::Setup`.
    pub setup: Value,
    pub validation: Vec<Value>,
    pub inputs: Vec<Input>,
}

impl Basis {
    pub(crate) fn of(manifest: &Manifest, cell: &Cell) -> Self {
        Self {
            numerics: manifest.numerics,
            seed: manifest.seed,
            repeats: cell.repeats,
            vary_seeds: cell.vary_seeds,
            resample: cell.resample,
            race: cell.race,
            start: cell.start.clone(),
            base: cell.base.clone(),
            settings: cell.settings.clone(),
            setup: manifest.problem(cell).setup.clone(),
            validation: manifest.validation(cell).map(|other| other.setup.clone()).collect(),
            inputs: manifest.inputs_of(cell).cloned().collect(),
        }
    }
}

/// What the runs of one cell must have been made with.
#[derive(Clone)]
pub(crate) struct Expected<'a> {
    pub cell: &'a Cell,
    pub basis: Basis,
    /// The inputs of the scenario that it trains on.
    pub files: &'a [PathBuf],
}

impl<'a> Expected<'a> {
    pub(crate) fn of(manifest: &'a Manifest, cell: &'a Cell) -> Self {
        Self { cell, basis: Basis::of(manifest, cell), files: &manifest.problem(cell).files }
    }

    fn other_numerics(&self, numerics: u32) -> Option<String> {
        let holds = numerics == self.basis.numerics || self.cell.also_numerics.contains(&numerics);
        (!holds).then(|| format!("it was made with numerics {numerics}"))
    }

    /// Why a checkpoint or a result that carries `basis` is not of this cell, if so. Those of numerics 1 carry none.
    pub(crate) fn objection(&self, basis: Option<&Basis>) -> Option<String> {
        self.other_numerics(basis.map_or(1, |basis| basis.numerics))
            .or_else(|| changes::difference(basis.filter(|basis| **basis != self.basis)?, self))
    }

    /// The same for a finished run. One that carries no basis is judged by its seeds, and by its champion's setup.
    pub(crate) fn objection_to_run(&self, run: &Run, place: &RunFolder) -> Result<Option<String>> {
        if run.basis.is_some() {
            return Ok(self.objection(run.basis.as_deref()));
        }
        if let Some(objection) = self.other_numerics(run.numerics) {
            return Ok(Some(objection));
        }
        if self.cell.resample {
            return Ok(Some("it was made without `resample`".into()));
        }
        let is_its_search = !self.cell.searches() || run.seed == self.cell.seed(self.basis.seed, run.run);
        if !is_its_search || run.training_seeds.len() != self.cell.repeats {
            return Ok(Some("it was made with another `seed` or other `repeats`".into()));
        }
        // A champion that is not this run's is damage, which `run` repairs.
        let best = folder::read(&place.best())?.filter(|bytes| Some(crate::digest::sha256(bytes)) == run.best_sha256);
        let champion: Option<Value> = best.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(champion.and_then(|champion| changes::difference_of_setup(&champion, self)))
    }
}
