//! The plots of an experiment's scores.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::Sweep;
use super::tables;
use crate::analysis::CellSummary;
use crate::comparison;
use crate::experiment::{ProblemInfo, Results, Run, Scores, swept_label};
use crate::report::format::{if_fewer, is_share, score};
use crate::report::page::Page;
use crate::report::plot::{Axis, Chart, Figure, GREY, Key, PALETTE, Pen, Strip, reach, strips, thinned};
use crate::scenario::Measure;
use crate::stats::Summary;

/// The points of a mean curve. They lie closer together at its start, where it falls fastest.
const CURVE_POINTS: usize = 120;
const MAX_STRIPS: usize = 16;
/// The most objectives of a scenario that are drawn, and of a front, which takes a plot for each pair.
const MAX_OBJECTIVES: usize = 8;
const MAX_FRONT_OBJECTIVES: usize = 4;
const MAX_FRONTS: usize = 16;
const MAX_FRONT_POINTS: usize = 600;
const STRIPS: &str = "A dot is a run; the black mark is the mean, with its 95% interval.";

/// The scenario's threshold, if `column` is on its scale in every run.
pub(super) fn threshold(cells: &[CellSummary], column: &str) -> Option<(f64, String)> {
    let task = if column.starts_with("fresh_") { "fresh_task_fitness" } else { "task_fitness" };
    let agrees =
        |run: &Run| run.value(column).zip(run.value(task)).is_none_or(|(a, b)| (a - b).abs() <= 1e-9 * a.abs());
    let threshold = cells[0].problem.threshold?;
    let holds = cells.iter().all(|cell| cell.problem.threshold == Some(threshold) && cell.runs.iter().all(agrees));
    (holds && column.ends_with("fitness")).then(|| (threshold, format!("threshold {threshold}")))
}

/// The line that `column` is to be seen against, as it is drawn: the floor of a rate, or the threshold.
fn rule(cells: &[CellSummary], column: &str) -> Option<(f64, String)> {
    let floors = Summary::of(cells.iter().filter_map(|cell| cell.problem.floor_of(column)));
    let Some(floors) = floors else { return threshold(cells, column) };
    let which = if floors.min == floors.max { "floor" } else { "lowest floor" };
    Some((scale(cells, column).1 * floors.min, format!("{which} {}", score(column, Some(floors.min)))))
}

/// The label of an axis for `column`, and the factor from its values to what is drawn.
fn scale(cells: &[CellSummary], column: &str) -> (String, f64) {
    let (unit, factor) = if is_share(column) { (Some("%"), 100.0) } else { (unit_of(cells[0].problem, column), 1.0) };
    let unit = unit.map(|unit| format!(" ({unit})")).unwrap_or_default();
    let rests_on_reference =
        matches!(column, "fitness" | "fresh_fitness") || cells[0].problem.floor_of(column).is_some();
    let synthetic = rests_on_reference && cells.iter().any(|cell| cell.problem.synthetic);
    (format!("{column}{unit}{}", if synthetic { ", synthetic reference" } else { "" }), factor)
}

/// A value as it is drawn. A huge penalty stays finite.
fn times(factor: f64, value: f64) -> f64 {
    (factor * value).clamp(f64::MIN, f64::MAX)
}

/// The name of a cell of whose runs `count` are drawn.
fn counted_name(sweep: &Sweep, cell: &CellSummary, count: usize) -> String {
    sweep.names.get(cell).to_owned() + &if_fewer(count, cell.runs.len())
}

/// The unit of an objective, from its definition in the scenario or in one of its parts, or from its comparison.
fn unit_of(problem: &ProblemInfo, column: &str) -> Option<&'static str> {
    let name = column.strip_prefix("fresh_").unwrap_or(column);
    let parts = problem.setup["parts"].as_object().into_iter().flat_map(|parts| parts.values());
    let mut definitions =
        parts.chain([&problem.setup["scenario"]]).map(|scenario| &scenario["objective"][name]["measure"]);
    let Some(measure) = definitions.find_map(|measure| Measure::deserialize(measure).ok()) else {
        return comparison::quantity(name)?.unit;
    };
    match measure {
        Measure::Count | Measure::Unfinished => Some("agents"),
        Measure::Contacts => Some("contacts"),
        Measure::Speed | Measure::ForwardSpeed | Measure::ExcessSpeed => Some("m/s"),
        Measure::TurnRate => Some("rad/s"),
        Measure::EgressTime | Measure::TravelTime | Measure::ReactionTime => Some("s"),
        Measure::Distance | Measure::CentroidDistance | Measure::NearestDistance | Measure::WinnerDistance => Some("m"),
        Measure::X | Measure::Y | Measure::Z => Some("m"),
    }
}

/// A strip for each cell, with its runs' values of `column`, after the `first` strips.
fn column_strips<'a>(
    sweep: &Sweep<'a>,
    name: &[&str],
    cells: &'a [CellSummary<'a>],
    column: &str,
    first: Vec<Strip>,
) -> Option<Figure> {
    let ((series, title), (axis, factor)) = (sweep.series(cells, MAX_STRIPS), scale(cells, column));
    let strip = |(cell, pen): (&CellSummary, Pen)| {
        let values: Vec<f64> = cell.values(column).into_iter().map(|value| times(factor, value)).collect();
        Strip { label: counted_name(sweep, cell, values.len()), colour: pen.colour, values }
    };
    let rows: Vec<Strip> = first.into_iter().chain(series.into_iter().map(strip)).collect();
    strips(name, &title, &axis, &rows, rule(cells, column))
}

pub(super) fn distributions(sweep: &Sweep, page: &mut Page, name: &str, column: &str) {
    let plot = |(scenario, cells)| column_strips(sweep, &[name, scenario], cells, column, Vec::new());
    page.figures(&format!("The final {column} of every run. {STRIPS}"), sweep.drawn().filter_map(plot));
}

pub(super) fn rates(sweep: &Sweep, page: &mut Page) {
    let mut figures = Vec::new();
    for (scenario, cells) in sweep.drawn().filter(|(_, cells)| cells.iter().any(|cell| !cell.runs.is_empty())) {
        for rate in ProblemInfo::floored(cells.iter().map(|cell| cell.problem)) {
            let factor = scale(cells, rate).1;
            let untuned =
                |cell: &CellSummary| cell.problem.defaults.as_ref().filter(|_| cell.cell.searches())?.get(rate);
            // Cells with other controllers or settings have other defaults, which the table gives.
            let shared = untuned(&cells[0]).filter(|&value| cells.iter().all(|cell| untuned(cell) == Some(value)));
            let first = shared.map(|value| Strip {
                label: "defaults".into(),
                colour: GREY,
                values: vec![times(factor, value)],
            });
            figures.extend(column_strips(
                sweep,
                &[rate, scenario],
                cells,
                &format!("fresh_{rate}"),
                Vec::from_iter(first),
            ));
        }
    }
    page.figures(&format!("The scores on fresh seeds, beside their floor. {STRIPS}"), figures);
}

fn objective_names<'a>(cells: &[CellSummary<'a>]) -> Vec<&'a str> {
    let names: IndexSet<&str> =
        cells.iter().flat_map(|cell| cell.problem.objectives.keys()).map(String::as_str).collect();
    Vec::from_iter(names)
}

pub(super) fn objectives(sweep: &Sweep, page: &mut Page) {
    page.section("Objectives", "The fitness is the weighted sum of these.");
    for (index, (scenario, cells)) in sweep.drawn().enumerate() {
        let names = objective_names(cells);
        let plot = |name: &&str| {
            column_strips(
                sweep,
                &["objective", scenario, name],
                cells,
                &format!("{}{name}", sweep.prefix()),
                Vec::new(),
            )
        };
        page.fold(scenario, index == 0, |page| {
            page.figures(
                &format!("The objectives of {scenario}, not weighted. {STRIPS}"),
                names.iter().take(MAX_OBJECTIVES).filter_map(plot),
            );
            page.table(tables::objectives(sweep, cells, &names));
        });
    }
}

/// The mean and its interval at each x.
type Means = Vec<(f64, Summary)>;

/// Draws `series` of means. Between `separate` points the intervals are bars, and otherwise a band.
fn means(
    name: &[&str],
    title: &str,
    axes: (Axis, &str),
    series: &[(String, Pen, Means)],
    rule: Option<(f64, String)>,
    separate: bool,
) -> Option<Figure> {
    let summaries = || series.iter().flat_map(|series| &series.2).map(|point| point.1);
    summaries().next()?;
    let values = Vec::from_iter(summaries().map(|summary| summary.mean).chain(rule.iter().map(|rule| rule.0)));
    let y = Axis::suiting(axes.1, &values, &Vec::from_iter(summaries().flat_map(|summary| reach(&summary))));
    let keys = series.iter().map(|(label, pen, _)| Key::Line(*pen, label.clone()));
    let keys: Vec<Key> = keys.chain(rule.iter().map(|rule| Key::Line(Pen::RULE, rule.1.clone()))).collect();
    let mut chart = Chart::new(title, axes.0, y, &keys);
    for (_, pen, points) in series {
        let intervals = Vec::from_iter(points.iter().filter_map(|(x, summary)| Some((*x, summary.ci95?))));
        if separate {
            let bars: String = intervals.iter().map(|&(x, ends)| chart.path(&ends.map(|end| [x, end]))).collect();
            chart.add(Pen::solid(pen.colour).stroke(&bars, 3.0).with("stroke-opacity", 0.35).empty());
        } else {
            chart.band(&intervals, *pen);
        }
    }
    rule.iter().for_each(|rule| chart.level(rule.0, Pen::RULE));
    for (_, pen, points) in series {
        let line = Vec::from_iter(points.iter().map(|(x, summary)| [*x, summary.mean]));
        chart.line(&line, *pen);
        if separate {
            chart.dots(&line, pen.colour, 3.0, 1.0);
        }
    }
    Some(chart.finish(name))
}

pub(super) fn curves(sweep: &Sweep, page: &mut Page) {
    page.section("Progress", "");
    let plot = |(scenario, cells)| {
        let (series, title) = sweep.series(cells, PALETTE.len());
        let searched = series.into_iter().filter(|(cell, _)| cell.cell.searches());
        let series: Vec<_> = searched
            .map(|(cell, pen)| {
                (
                    counted_name(sweep, cell, cell.runs.len() - cell.failed()),
                    pen,
                    mean_curve(sweep.analysis.results, cell),
                )
            })
            .collect();
        let end = series.iter().filter_map(|series| series.2.last()).map(|point| point.0).fold(1.0, f64::max);
        let axes = (Axis::between("evaluations", 0.0, 1.01 * end), &*scale(cells, "fitness").0);
        means(&["curves", scenario], &title, axes, &series, threshold(cells, "fitness"), false)
    };
    let resamples = sweep.analysis.cells.iter().any(|cell| cell.cell.resample);
    let which = if resamples { " (with resampling, that of the latest generation)" } else { "" };
    let caption =
        format!("The best training fitness so far{which}: the mean over the runs, with its 95% interval shaded.");
    page.figures(&caption, sweep.drawn().filter_map(plot));
}

/// Over the runs that have a champion, from where all of them have a fitness.
fn mean_curve(results: &Results, cell: &CellSummary) -> Means {
    let runs: Vec<&Run> = cell.runs.iter().filter(|run| run.failure().is_none()).collect();
    let mut samples: IndexMap<u64, Vec<f64>> = IndexMap::new();
    for run in &runs {
        let mut drawn = 0;
        for (evaluations, fitness) in results.in_full(cell.cell, run).curve.points(run.evaluations) {
            let due = 1 + ((evaluations as f64 / run.evaluations as f64).sqrt() * CURVE_POINTS as f64) as usize;
            if due > drawn {
                drawn = due;
                samples.entry(evaluations).or_default().extend(fitness);
            }
        }
    }
    let whole = samples.into_iter().filter(|(_, values)| values.len() == runs.len());
    whole.filter_map(|(evaluations, values)| Some((evaluations as f64, Summary::of(values)?))).collect()
}

pub(super) fn swept(sweep: &Sweep, page: &mut Page) {
    page.section("Swept settings", "");
    for key in &sweep.analysis.results.manifest.swept {
        let caption = format!("The mean {} against {key}, with its 95% interval.", sweep.compare);
        page.figures(&caption, sweep.drawn().filter_map(|(scenario, cells)| against(sweep, scenario, cells, key)));
    }
}

/// A line for each combination of the other settings.
fn against(sweep: &Sweep, scenario: &str, cells: &[CellSummary], key: &str) -> Option<Figure> {
    let using = || cells.iter().filter_map(|cell| Some((cell, cell.cell.shown(key)?)));
    let labels: IndexSet<String> = using().map(|(_, value)| swept_label(&value)).collect();
    let numbers: Option<Vec<f64>> = using().map(|(_, value)| value.as_f64()).collect();
    let (label, factor) = scale(cells, sweep.compare);
    let mut lines: IndexMap<String, (f64, Means)> = IndexMap::new();
    for (cell, value) in using() {
        let Some(summary) = cell.summary(|run| Some(times(factor, run.value(sweep.compare)?))) else { continue };
        let x = if numbers.is_some() { value.as_f64()? } else { labels.get_index_of(&swept_label(&value))? as f64 };
        let (cost, points) =
            lines.entry(sweep.names.without(cell.cell, Some(key))).or_insert((f64::INFINITY, Vec::new()));
        *cost = cost.min(cell.cost());
        points.push((x, summary));
    }
    lines.values_mut().for_each(|(_, points)| points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    let mut title = scenario.to_owned();
    if lines.len() > PALETTE.len() {
        title = format!("{title}, best {} of {} lines", PALETTE.len(), lines.len());
        lines.sort_by(|_, a, _, b| a.0.total_cmp(&b.0));
        lines.truncate(PALETTE.len());
    }
    let series: Vec<_> =
        lines.into_iter().enumerate().map(|(turn, (name, (_, points)))| (name, Pen::nth(turn), points)).collect();
    let x = match numbers {
        Some(numbers) => Axis::suiting(key, &numbers, &[]),
        None => Axis::named(key, &Vec::from_iter(labels)),
    };
    means(&["sweep", key, scenario], &title, (x, &label), &series, rule(cells, sweep.compare), true)
}

pub(super) fn fronts(sweep: &Sweep, page: &mut Page) {
    page.section("Pareto fronts", "No member of a run's front is better than another in every objective.");
    let results = sweep.analysis.results;
    let with_fronts = sweep.analysis.cells.iter().filter_map(|cell| {
        let best = results.in_full(cell.cell, cell.best_run()?);
        (!best.front.is_empty()).then_some((cell, best))
    });
    for (cell, best) in with_fronts.take(MAX_FRONTS) {
        let others = cell.runs.iter().filter(|run| run.run != best.run);
        let others: Vec<_> = others.flat_map(|run| results.in_full(cell.cell, run).front).collect();
        let weighed = cell.problem.objectives.iter().filter(|(_, weight)| **weight != 0.0);
        let names: Vec<&str> = weighed.map(|(name, _)| name.as_str()).take(MAX_FRONT_OBJECTIVES).collect();
        let pairs = names.iter().enumerate().flat_map(|(at, &a)| names[at + 1..].iter().map(move |&b| [a, b]));
        let (scenario, label) = (cell.cell.scenario.as_str(), sweep.names.get(cell));
        let plot = |pair: [&str; 2]| {
            let scales = pair.map(|name| scale(std::slice::from_ref(cell), name));
            let [best, others] = [&best.front, &others].map(|members| {
                let place = |scores: &Scores| {
                    Some([times(scales[0].1, scores.get(pair[0])?), times(scales[1].1, scores.get(pair[1])?)])
                };
                Vec::from_iter(thinned(members, MAX_FRONT_POINTS).filter_map(place))
            });
            let [x, y] = [0, 1].map(|at| {
                Axis::around(&scales[at].0, &Vec::from_iter(best.iter().chain(&others).map(|point| point[at])))
            });
            let keys = [Key::Dot(PALETTE[0], "best run".into()), Key::Dot("#b4bac1", "other runs".into())];
            let mut chart =
                Chart::new(&format!("{scenario}, {label}"), x, y, &keys[..1 + usize::from(!others.is_empty())]);
            chart.dots(&others, "#b4bac1", 2.4, 0.8);
            chart.dots(&best, PALETTE[0], 3.0, 0.9);
            chart.finish(&["front", scenario, label, pair[0], pair[1]])
        };
        page.figures(&format!("The fronts of {label} in {scenario}, two objectives at a time."), pairs.map(plot));
    }
}
