//! Says where a seed changes nothing, so that a test figure is only the training figure again.

use indexmap::{IndexMap, IndexSet};

use crate::experiment::store::manifest::{Cell, Manifest, ProblemInfo};
use crate::experiment::store::run::Run;
use crate::fitness::Setup;
use crate::scenario::Spec;

/// Means of equal episodes may differ by this share, from the order of their sums.
const ROUNDING: f64 = 1e-12;
/// The most cells that one notice names.
const MAX_NAMED: usize = 4;

/// Whether a seed changes the episodes of a cell, if that is known.
///
/// Any difference in its `runs` settles it, and then the trial before them. A folder without that trial has only its
/// scores, which may also be equal because every champion is perfect. So those count only if one is no whole number,
/// or if the champions differ.
pub(super) fn seed_matters(cell: &Cell, runs: &[Run]) -> Option<bool> {
    let differ = |a: f64, b: f64| (a - b).abs() > ROUNDING * a.abs().max(b.abs());
    let scored = Vec::from_iter(runs.iter().filter_map(|run| Some((run, run.trained.as_ref()?, run.fresh.as_ref()?))));
    let champions_differ = scored.windows(2).any(|pair| differ(pair[0].2.fitness, pair[1].2.fitness));
    let varies = scored
        .iter()
        .any(|(run, trained, fresh)| run.fresh_sd.is_some_and(|sd| sd > 0.0) || differ(trained.fitness, fresh.fitness));
    // Without a search, each run plays the same genome on a seed of its own.
    if varies || (!cell.searches() && champions_differ) {
        return Some(true);
    }
    let is_fine = scored.iter().any(|(.., fresh)| fresh.fitness.fract() != 0.0);
    let has_other_seeds = cell.searches() || scored.len() > 1;
    cell.seed_matters.or((has_other_seeds && (is_fine || champions_differ)).then_some(false))
}

impl Manifest {
    /// Its own notices, and those on seeds that need no run.
    pub(crate) fn notices_before_runs(&self) -> Vec<String> {
        [self.notices.clone(), notices(self, |index| self.cells[index].seed_matters)].concat()
    }
}

/// A notice for each scenario that has cells in which no seed `matters`. That takes the index of a cell.
pub(super) fn notices(manifest: &Manifest, matters: impl Fn(usize) -> Option<bool>) -> Vec<String> {
    let mut scenarios: IndexMap<&str, (Vec<&Cell>, usize)> = IndexMap::new();
    for (index, cell) in manifest.cells.iter().enumerate() {
        let (fixed, all) = scenarios.entry(&cell.scenario).or_default();
        fixed.extend((matters(index) == Some(false)).then_some(cell));
        *all += 1;
    }
    let notice = |(scenario, (fixed, all)): (&str, (Vec<&Cell>, usize))| {
        let remedy = remedy(manifest.problem(fixed.first()?));
        let cells = match fixed.len() {
            count if count == all => String::new(),
            ..=MAX_NAMED => format!(" for {}", Vec::from_iter(fixed.iter().map(|cell| cell.label())).join(", ")),
            count => format!(" for {count} of its {all} cells"),
        };
        let consequence = match fixed.iter().any(|cell| cell.searches()) {
            true => "the test episodes repeat the training episode, and the fresh figures are no test",
            false => "all runs play the same episode",
        };
        let keys: IndexSet<String> = fixed.iter().flat_map(|it| it.seed_keys()).map(|key| format!("`{key}`")).collect();
        let waste = match Vec::from_iter(keys).join(" or ") {
            keys if keys.is_empty() => keys,
            keys => format!("; nothing is gained by {keys}"),
        };
        Some(format!("{scenario}: a seed changes nothing{cells}, so {consequence}{waste}. {remedy}"))
    };
    scenarios.into_iter().filter_map(notice).collect()
}

fn remedy(problem: &ProblemInfo) -> String {
    let setup = serde_json::from_value::<Setup>(problem.setup.clone()).ok();
    let specs: Vec<&Spec> = setup.iter().flat_map(Setup::specs).map(|(_, spec)| spec).collect();
    let groups =
        specs.iter().flat_map(|spec| &spec.group).filter(|(_, group)| group.has_points() && group.count != Some(0));
    let keys: IndexSet<String> = groups.map(|(name, _)| format!("`group.{name}.jitter`")).collect();
    if !keys.is_empty() {
        format!("To move the starts, give the scenario {}, in metres", Vec::from_iter(keys).join(" and "))
    } else if specs.iter().any(|spec| spec.is_command()) {
        "Let the program use its `seed`, or test on other scenarios with `validate`".into()
    } else if specs.iter().any(|spec| spec.replay.is_some()) {
        "A replay starts as it was recorded: test on other recordings, with `validate` or `cross_validate`".into()
    } else {
        "Give a group a start area, or test on other scenarios with `validate`".into()
    }
}
