//! Tests between the cells of a scenario, and ranks across scenarios.

use indexmap::IndexMap;
use serde::Serialize;

use super::analysis::CellSummary;
use super::manifest::Cell;
use crate::stats::{friedman, holm, mann_whitney, smallest_p};

pub(crate) const SIGNIFICANCE: f64 = 0.05;
/// Past this many cells in a scenario, only the pairs that include its best cell are listed.
pub(super) const MAX_CELLS_FOR_ALL_PAIRS: usize = 300;

/// What the runs say of a cell, beside the best of its scenario.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Verdict {
    /// It has the best mean, among the cells with the smallest share of failed runs.
    #[serde(rename = "best")]
    Best,
    /// By the two-sided test, after Holm's correction.
    #[serde(rename = "worse")]
    Worse,
    /// Only by the one-tailed test, without correction.
    #[serde(rename = "worse (uncorrected)")]
    WorseUncorrected,
    #[serde(rename = "no clear difference")]
    Unclear,
    /// No outcome of so few runs could be significant.
    #[serde(rename = "too few runs")]
    TooFewRuns,
}

/// One pair of a scenario's cells. `a` and `b` are indices into the manifest's cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    pub a: usize,
    pub b: usize,
    /// One-tailed: a tends to be smaller.
    pub p_less: f64,
    pub p_greater: f64,
    pub p_two_sided: f64,
    pub p_holm: f64,
    /// The chance that a run of a has a larger value than one of b.
    pub a12: f64,
}

/// Tests the pairs among the cells of one scenario, and gives each cell its verdict.
pub(super) fn compare(cells: &mut [CellSummary]) -> Vec<Comparison> {
    let samples: Vec<Vec<f64>> = cells.iter().map(CellSummary::ranked_values).collect();
    let entered: Vec<usize> = (0..cells.len()).filter(|&at| !samples[at].is_empty()).collect();
    let standing = |at: &usize| (cells[*at].share_without_value(), cells[*at].cost());
    let best = entered.iter().copied().min_by(|a, b| {
        let (a, b) = (standing(a), standing(b));
        a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))
    });
    let Some(best) = best.filter(|&best| entered.len() > 1 && cells[best].compared.is_some()) else {
        return Vec::new();
    };

    let pairs = entered.iter().enumerate().flat_map(|(at, &a)| entered[at + 1..].iter().map(move |&b| (a, b)));
    let listed = pairs.filter(|&(a, b)| entered.len() <= MAX_CELLS_FOR_ALL_PAIRS || a == best || b == best);
    let tests: Vec<_> = listed.filter_map(|(a, b)| Some((a, b, mann_whitney(&samples[a], &samples[b])?))).collect();
    let p: Vec<f64> = tests.iter().map(|(_, _, test)| test.p_two_sided).collect();
    let adjusted = holm(&p, entered.len() * (entered.len() - 1) / 2);

    let larger_is_better = cells[best].larger_is_better;
    let mut comparisons = Vec::new();
    for ((a, b, test), p_holm) in tests.into_iter().zip(adjusted) {
        let (p_less, p_greater, p_two_sided, a12) = (test.p_less, test.p_greater, test.p_two_sided, test.a12);
        comparisons.push(Comparison {
            a: cells[a].index,
            b: cells[b].index,
            p_less,
            p_greater,
            p_two_sided,
            p_holm,
            a12,
        });
        if a == best || b == best {
            let p = if (a == best) != larger_is_better { p_less } else { p_greater };
            let verdict = if smallest_p(samples[a].len(), samples[b].len()) >= SIGNIFICANCE {
                Verdict::TooFewRuns
            } else if p >= SIGNIFICANCE {
                Verdict::Unclear
            } else if p_holm >= SIGNIFICANCE {
                Verdict::WorseUncorrected
            } else {
                Verdict::Worse
            };
            let other = &mut cells[if a == best { b } else { a }];
            (other.p_vs_best, other.p_holm_vs_best, other.verdict) = (Some(p), Some(p_holm), Some(verdict));
        }
    }
    let untested = cells.iter().filter_map(|cell| cell.verdict).all(|verdict| verdict == Verdict::TooFewRuns);
    cells[best].verdict = Some(if untested { Verdict::TooFewRuns } else { Verdict::Best });
    comparisons
}

/// Friedman's test on the cells' means, with a block for each scenario.
#[derive(Clone, Debug)]
pub(crate) struct Ranks {
    pub scenarios: usize,
    pub statistic: f64,
    pub p: f64,
    /// The best first.
    pub entries: Vec<Rank>,
}

#[derive(Clone, Debug)]
pub(crate) struct Rank {
    /// What its cells share. The controller is empty where each scenario has only one.
    pub cell: Cell,
    pub mean_rank: f64,
}

/// Ranks the combinations that every scenario has.
pub(super) fn rank(scenarios: &[&[CellSummary]]) -> Option<Ranks> {
    let one_controller =
        |cells: &&[CellSummary]| cells.iter().all(|one| one.cell.controller == cells[0].cell.controller);
    let ignore_controller = scenarios.iter().all(one_controller);
    let entry = |cell: &Cell| Cell {
        controller: if ignore_controller { String::new() } else { cell.controller.clone() },
        scenario: String::new(),
        ..cell.clone()
    };
    let mut costs: IndexMap<String, (Cell, Vec<f64>)> = IndexMap::new();
    let entered = scenarios.iter().flat_map(|cells| cells.iter()).filter(|summary| !summary.ranked_values().is_empty());
    for summary in entered {
        let cell = entry(summary.cell);
        costs.entry(cell.derive_id()).or_insert((cell, Vec::new())).1.push(summary.cost());
    }
    let blocks = costs.values().map(|(_, costs)| costs.len()).max().filter(|&blocks| blocks == scenarios.len())?;
    costs.retain(|_, (_, costs)| costs.len() == blocks);
    let table: Vec<Vec<f64>> = (0..blocks).map(|at| costs.values().map(|(_, costs)| costs[at]).collect()).collect();
    let test = friedman(&table)?;
    let ranked = costs.into_values().zip(test.mean_ranks).map(|((cell, _), mean_rank)| Rank { cell, mean_rank });
    let mut entries: Vec<Rank> = ranked.collect();
    entries.sort_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank));
    Some(Ranks { scenarios: blocks, statistic: test.statistic, p: test.p, entries })
}
