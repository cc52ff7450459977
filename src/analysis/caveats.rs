//! The warnings that a result folder keeps: what makes its numbers misleading.

use indexmap::IndexSet;

use crate::experiment::store::manifest::{Cell, ProblemInfo};
use crate::experiment::store::results::Results;
use crate::experiment::store::run::{Run, Scores};
use crate::fitness::CUT_OFF;

/// A search of fewer evaluations may well find nothing.
const FAIR_SEARCH: u64 = 50;

impl ProblemInfo {
    /// Its warnings, each after the name of its scenario.
    pub(crate) fn named_warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().map(|warning| format!("{}: {warning}", self.scenario))
    }
}

impl Results {
    /// Those of its problems, and those that its runs give reason for.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let manifest = &self.manifest;
        let mut warnings: IndexSet<String> = manifest.problems.iter().flat_map(ProblemInfo::named_warnings).collect();
        for (index, cell) in manifest.cells.iter().enumerate() {
            let runs = self.runs_of(index);
            let is_cut = |scores: &Option<Scores>| scores.as_ref().is_some_and(|scores| scores.cut_off);
            let ended = |is_it: &dyn Fn(&Run) -> bool, place: &str| {
                let (count, all) = (runs.iter().filter(|run| is_it(run)).count(), runs.len());
                (count > 0).then(|| {
                    format!("{}: {count} of {all} runs ended with people inside{place}, {CUT_OFF}", cell.title())
                })
            };
            let fresh = || ended(&|run| is_cut(&run.fresh), " on the fresh seeds");
            warnings.extend(ended(&|run| is_cut(&run.trained), "").or_else(fresh));
            for ProblemInfo { scenario, .. } in manifest.validation(cell) {
                let place = format!(" when validated on {scenario}");
                warnings.extend(ended(&|run| run.validation.get(scenario).is_some_and(is_cut), &place));
            }
            warnings.extend(flat(cell, manifest.problem(cell), runs));
        }
        warnings.into_iter().collect()
    }
}

/// A warning if every champion has the very fitness of the defaults, on whatever seed.
fn flat(cell: &Cell, problem: &ProblemInfo, runs: &[Run]) -> Option<String> {
    let fitness = Some(problem.defaults.as_ref()?.fitness);
    let is_flat = runs.iter().all(|run| run.fitness() == fitness && run.fresh_fitness() == fitness);
    let fitness = fitness.filter(|_| is_flat && !runs.is_empty() && cell.evaluations >= FAIR_SEARCH)?;
    Some(format!(
        "{}: the defaults and every champion score {fitness}, on every seed; check whether the objectives are constant",
        cell.title()
    ))
}
