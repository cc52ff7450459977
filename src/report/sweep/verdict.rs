//! What an experiment found, in a sentence.

use super::{Sweep, best};
use crate::analysis::{Analysis, CellSummary, Verdict, is_on_one_scale};
use crate::report::format::{counted, listed, percent, reference, score};

pub(super) fn of(sweep: &Sweep) -> String {
    let results = sweep.analysis.results;
    if results.runs().is_empty() {
        return "No run has finished yet.".into();
    }
    let contests: Vec<&[CellSummary]> =
        sweep.scenarios.iter().copied().filter(|cells| cells.iter().any(|cell| cell.verdict.is_some())).collect();
    let scored: Vec<&CellSummary> = sweep.analysis.cells.iter().filter(|cell| cell.compared.is_some()).collect();
    let sentence = match (&contests[..], &scored[..]) {
        (_, []) => format!("No finished run has a {}", sweep.compare),
        ([], [only]) => tuning(only).unwrap_or_else(|| alone(sweep, only)),
        ([], _) => apart(&scored),
        _ if !contests.iter().all(|cells| is_on_one_scale(cells)) => {
            let compare = sweep.compare;
            format!(
                "There is no verdict: the cells weigh their objectives differently, so their {compare} is not on one scale"
            )
        }
        ([cells], _) => contest(sweep, cells),
        _ => tournament(sweep, &contests),
    };
    let so_far = format!(", with {} of {} runs finished", results.runs().len(), results.manifest.total_runs());
    format!("{sentence}{}.{}", if results.is_complete() { "" } else { &so_far }, on_test(sweep).unwrap_or_default())
}

/// How often the threshold is met in training, and on test episodes that differ from it.
fn on_test(sweep: &Sweep) -> Option<String> {
    let cells = sweep.analysis.cells.iter().filter(|cell| cell.cell.searches() && cell.seed_matters != Some(false));
    let judged = cells.filter_map(|cell| {
        let runs = cell.runs.len();
        Some((runs, cell.under_threshold()?, cell.fresh_share_under_threshold()? * runs as f64))
    });
    let (runs, under, tested) = judged.reduce(|a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2))?;
    let all = sweep.analysis.cells.iter().all(|cell| cell.seed_matters != Some(false));
    Some(format!(
        " {} {} of the champions meet the threshold in training, and {} of their test episodes do.",
        if all { "In all," } else { "Where the seed matters," },
        percent(under as f64 / runs as f64),
        percent(tested / runs as f64),
    ))
}

/// The best run's rates on the fresh seeds, as `tune` prints them.
fn tuning(cell: &CellSummary) -> Option<String> {
    let problem = cell.problem;
    let (before, after) =
        (problem.defaults.as_ref()?, cell.best_run().filter(|_| cell.cell.searches())?.fresh.as_ref()?);
    let change = |name: &str| {
        let [before, after, floor] = [before.get(name)?, after.get(name)?, problem.floor_of(name)?].map(percent);
        Some(format!("from {before} to {after} (floor {floor})"))
    };
    Some(format!(
        "Against {}, tuning {} takes the outlier rate {} and the missing rate {}",
        reference(problem),
        cell.cell.controller,
        change("outlier_rate")?,
        change("missing_rate")?,
    ))
}

fn mean(cell: &CellSummary) -> String {
    let floor =
        cell.problem.floor_of(cell.compare).map(|floor| format!(", floor {}", score(cell.compare, Some(floor))));
    let fewer = cell.compared.filter(|summary| summary.count < cell.runs.len());
    let fewer = fewer.map(|summary| format!(" from {} of {} runs", summary.count, cell.runs.len()));
    score(cell.compare, cell.compared.map(|summary| summary.mean))
        + &fewer.unwrap_or_default()
        + &floor.unwrap_or_default()
}

fn alone(sweep: &Sweep, cell: &CellSummary) -> String {
    let under = cell.under_threshold().map(|count| format!(", of which {count} ended under the threshold"));
    let (scenario, name, runs) = (&cell.cell.scenario, sweep.names.get(cell), counted(cell.runs.len(), "run"));
    let is_whole = cell.compared.is_some_and(|summary| summary.count == cell.runs.len());
    format!(
        "On {scenario}, {name} has a mean {} of {}{}{}",
        cell.compare,
        mean(cell),
        if is_whole { format!(" in {runs}") } else { String::new() },
        under.unwrap_or_default()
    )
}

/// Scenarios that have one cell each.
fn apart(cells: &[&CellSummary]) -> String {
    let judged = cells.iter().filter_map(|cell| Some((cell.under_threshold()?, cell.runs.len())));
    match judged.reduce(|a, b| (a.0 + b.0, a.1 + b.1)) {
        Some((under, runs)) => format!("{under} of the {runs} runs that have a threshold ended under it"),
        None => format!("Each of the {} scenarios has results for one cell, so nothing is compared", cells.len()),
    }
}

fn leaders<'a>(cells: &'a [CellSummary<'a>]) -> impl Iterator<Item = &'a CellSummary<'a>> {
    cells.iter().filter(|cell| cell.leads)
}

fn count(cells: &[CellSummary], verdict: Verdict) -> usize {
    cells.iter().filter(|cell| cell.verdict == Some(verdict)).count()
}

fn rivals(cells: &[CellSummary]) -> usize {
    cells.iter().filter(|cell| cell.p_vs_best.is_some()).count()
}

fn have(names: &[&str]) -> String {
    format!("{} {}", listed(names), if names.len() == 1 { "has" } else { "share" })
}

fn contest(sweep: &Sweep, cells: &[CellSummary]) -> String {
    let names: Vec<&str> = leaders(cells).map(|cell| sweep.names.get(cell)).collect();
    let fails = |cell: &CellSummary| cell.compared.map_or(0, |summary| summary.count) < cell.runs.len();
    let failures = if cells.iter().any(fails) { " among the cells that fail least" } else { "" };
    let (compare, value) = (sweep.compare, best(cells).map(mean).unwrap_or_default());
    let lead = match cells.iter().find(|cell| cell.defeat.is_some()) {
        None => format!("{} the best mean {compare} ({value}){failures}", have(&names)),
        Some(first) => {
            let winner = first.defeat.map_or("", |defeat| sweep.names.get(&sweep.analysis.cells[defeat.by]));
            format!(
                "mean and ranks disagree: {} has the best mean {compare} ({}){failures}, but {winner} does better in \
                 most pairs of runs. {}",
                sweep.names.get(first),
                mean(first),
                match best(cells).filter(|best| best.leads) {
                    Some(best) => format!("The best is {} (mean {value})", sweep.names.get(best)),
                    None => "No cell is best".to_owned(),
                },
            )
        }
    };
    let scenario = &cells[0].cell.scenario;
    let beaten = cells.iter().filter(|cell| cell.verdict == Some(Verdict::Worse));
    let beaten: Vec<&str> = beaten.map(|cell| sweep.names.get(cell)).collect();
    let rest = match beaten.len() {
        _ if Analysis::has_too_few_runs(cells) => return format!("Too few runs for a verdict: on {scenario}, {lead}"),
        _ if names.is_empty() => "since each loses to another".to_owned(),
        0 => "but no other cell is significantly worse".to_owned(),
        1 => format!("and {} is significantly worse", beaten[0]),
        all if all == rivals(cells) => format!("and all {all} other cells are significantly worse"),
        _ => format!("and {} are significantly worse", listed(&beaten)),
    };
    format!("On {scenario}, {lead}, {rest}")
}

fn tournament(sweep: &Sweep, contests: &[&[CellSummary]]) -> String {
    // For each name: the scenarios that it leads, and those in which all others are significantly worse.
    let mut wins = vec![(0, 0); sweep.names.columns.len()];
    for cells in contests {
        for leader in leaders(cells) {
            let (led, clear) = &mut wins[sweep.names.column(leader)];
            *led += 1;
            *clear += usize::from(count(cells, Verdict::Worse) == rivals(cells));
        }
    }
    let (led, clear) = wins.iter().copied().max().unwrap_or_default();
    let first = sweep.names.columns.iter().zip(&wins).filter(|(_, wins)| wins.0 == led);
    let names: Vec<&str> = first.map(|(name, _)| name.as_str()).collect();
    if led == 0 {
        return "Mean and ranks disagree, and no scenario has a best cell".into();
    }
    // A cell can be the best without having the best mean.
    let by_mean = |cells: &&[CellSummary]| {
        leaders(cells).next().is_none_or(|leader| cells.iter().all(|other| other.cost() >= leader.cost()))
    };
    let lead = format!(
        "{} {} the best {}{} in {led} of the {} scenarios",
        listed(&names),
        if names.len() == 1 { "has" } else { "each have" },
        if contests.iter().all(by_mean) { "mean " } else { "" },
        sweep.compare,
        contests.len(),
    );
    match (clear, names.len()) {
        _ if contests.iter().all(|cells| Analysis::has_too_few_runs(cells)) => {
            format!("Too few runs for a verdict: {lead}")
        }
        (0, _) => format!("{lead}, but in none of them is every other cell significantly worse"),
        (_, 1) => format!("{lead}, and in {clear} of them every other cell is significantly worse"),
        _ => lead,
    }
}
