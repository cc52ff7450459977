//! Medians, paired tests, and ranks across scenarios.

use super::Sweep;
use super::tables::p_value;
use crate::analysis::{SIGNIFICANCE, Verdict};
use crate::report::format::{score, word};
use crate::report::page::Page;
use crate::report::plot::critical_difference;
use crate::report::table::{Entry, Table};

/// The most cells in a critical-difference diagram.
const MAX_RANKED: usize = 16;

pub(super) fn medians(sweep: &Sweep, page: &mut Page) {
    let compare = sweep.compare;
    let caption = format!(
        "Median {compare}, with its 95% bootstrap interval. With five runs or fewer that is their whole range, and less \
         sure than 95%."
    );
    let table = sweep.grid("medians", &caption, compare, false, &|cell| {
        let Some((summary, [low, high])) = cell.compared.zip(cell.median_ci95) else { return Entry::default() };
        let fewer =
            (summary.count < cell.runs.len()).then(|| format!("; {} of {} runs", summary.count, cell.runs.len()));
        let detail = [low, high].map(|end| score(compare, Some(end))).join(" to ") + &fewer.unwrap_or_default();
        let extras = [("ci95_low", low), ("ci95_high", high), ("count", summary.count as f64)];
        Entry::score(compare, Some(summary.median)).detailed(detail, &extras)
    });
    page.fold("Medians", false, |page| page.table(table));
}

pub(super) fn paired(sweep: &Sweep, page: &mut Page) {
    let caption = &format!(
        "Where runs of one number played the same episodes: each cell against the best, pair by pair. The two-sided p by \
         Wilcoxon's signed-rank test, and after Holm's correction. Bold: that is under {SIGNIFICANCE}. The verdict at \
         the top does not use this test."
    );
    page.table(sweep.grid("paired", caption, "p", false, &|cell| match cell.paired {
        Some(paired) => {
            let detail = match paired.verdict {
                Verdict::Worse | Verdict::Better => {
                    format!("Holm {}, {}", p_value(paired.p_holm), word(paired.verdict))
                }
                Verdict::Unclear => format!("Holm {}", p_value(paired.p_holm)),
                other => word(other),
            };
            Entry::shown(Some(paired.p), p_value)
                .detailed(detail, &[("p_holm", paired.p_holm), ("pairs", paired.pairs as f64)])
                .strong(matches!(paired.verdict, Verdict::Worse | Verdict::Better))
        }
        None if cell.is_baseline() => Entry::instead_of_number("baseline"),
        None if cell.verdict.is_some() => Entry::instead_of_number("not paired"),
        None => Entry::default(),
    }));
}

pub(super) fn ranks(sweep: &Sweep, page: &mut Page) {
    let Some(ranks) = &sweep.analysis.ranks else { return };
    let named = ranks.entries.iter().map(|rank| (sweep.names.without(&rank.cell, None), rank.mean_rank));
    let ranked = Vec::from_iter(named);
    let (scenarios, p) = (ranks.scenarios, p_value(ranks.p));
    let caption = format!("Mean rank over {scenarios} scenarios; 1 is best. Friedman's p is {p}.");
    let mut table = Table::new("ranks", &caption, ["cell", "mean rank"]);
    for (name, rank) in &ranked {
        table.push([name.as_str().into(), Entry::shown(Some(*rank), |rank| format!("{rank:.2}"))]);
    }
    page.table(table);

    let Some(critical) = ranks.critical_difference else { return };
    let shown = &ranked[..ranked.len().min(MAX_RANKED)];
    let which =
        if shown.len() < ranked.len() { format!(", best {} of {}", shown.len(), ranked.len()) } else { "".into() };
    let (reach, meaning) = if ranks.p < SIGNIFICANCE {
        (critical, format!("A bar joins cells that Nemenyi's test does not tell apart at {SIGNIFICANCE}."))
    } else {
        (
            f64::INFINITY,
            format!("One bar joins all cells, since Friedman's test finds no difference at {SIGNIFICANCE}."),
        )
    };
    let title = format!("Mean rank over {scenarios} scenarios{which}");
    page.figures(
        &format!(
            "The critical-difference diagram; 1 is best. {meaning} A scenario counts once, however many runs it has, so \
             with few scenarios a bar says little."
        ),
        [critical_difference(&title, shown, ranked.len(), critical, reach)],
    );
}
