//! Tuned parameters: where the runs put them, and which of them the data pin down.

use super::{Sweep, best};
use crate::analysis::{CellSummary, Identifiability, ParameterSummary};
use crate::genome::Parameter;
use crate::report::format::{listed, number, word};
use crate::report::page::Page;
use crate::report::plot::{Figure, GREY, INK, PALETTE, Pen, WIDTH, dot, label, path, shortened, thinned};
use crate::report::table::{Entry, Table};
use crate::scenario::COMMAND;

/// Parameters are shown for every cell of a scenario with no more cells than this, and else for its best.
const MAX_CELLS: usize = 4;
const MAX_DRAWN: usize = 40;
const MAX_DOTS: usize = 60;
const ROW: f64 = 36.0;
const TOP: f64 = 44.0;
/// Where a parameter's range begins and ends.
const RANGE: [f64; 2] = [48.0, WIDTH - 48.0];

pub(super) fn add(sweep: &Sweep, page: &mut Page) {
    page.section(
        "Parameters",
        "A parameter is pinned down if the runs agree on it, and the fitness rises past its noise when the parameter moves a \
         quarter of its range either way. Where it is not, other values may fit as well.",
    );
    let mut open = true;
    for (scenario, cells) in sweep.drawn() {
        let best = best(cells).map(|best| best.index);
        let is_best = |cell: &CellSummary| best == Some(cell.index);
        let tuned = cells
            .iter()
            .filter(|cell| cell.cell.searches() && cell.best_run().is_some() && cell.problem.tuned().next().is_some());
        for cell in tuned.filter(|cell| cells.len() <= MAX_CELLS || is_best(cell)) {
            let (name, rows) = (sweep.names.get(cell), cell.parameters());
            page.fold(&cell.cell.title(), std::mem::take(&mut open), |page| {
                let loose = rows.iter().filter(|row| row.identifiable == Identifiability::No);
                let loose: Vec<&str> = loose.map(|row| row.parameter.name.as_str()).collect();
                if !loose.is_empty() {
                    page.notice(&format!("The data do not pin down {}.", listed(&loose)));
                }
                page.table(table(cell, &rows).of(scenario).of(name));
                page.figures(
                    "Each run's champion within the range that was searched.",
                    [spread(&["parameters", scenario, name], cell, &rows)],
                );
            });
        }
    }
}

fn table(cell: &CellSummary, rows: &[ParameterSummary]) -> Table {
    let measured = rows.iter().any(|row| row.tolerance.is_some());
    let caption = format!(
        "The parameters of {}: the median is over the runs, with their lowest and highest.{}",
        cell.cell.title(),
        if measured { " Beside them is the change in fitness when one moves by a quarter of its range." } else { "" }
    );
    let header = ["parameter", "default", "best run", "median", "range", "if lower", "if higher", "pinned down"];
    let mut table = Table::new("parameters", &caption, header);
    for row in rows {
        let Parameter { name, start, min, max, integer, .. } = row.parameter;
        let show = if *integer { |value: f64| value.to_string() } else { number };
        let rise = |rise: Option<f64>| {
            Entry::shown(rise, |rise| format!("{}{}", if rise > 0.0 { "+" } else { "" }, number(rise)))
        };
        let median = row.values.filter(|_| row.identifiable != Identifiability::Fixed).map(|values| {
            let span = format!("{} to {}", show(values.min), show(values.max));
            Entry::shown(Some(values.median), show).detailed(span, &[("min", values.min), ("max", values.max)])
        });
        table.push([
            name.as_str().into(),
            Entry::shown(Some(*start), show),
            Entry::shown(row.best, show).strong(row.identifiable == Identifiability::Yes),
            median.unwrap_or_default(),
            if min < max { format!("{min} to {max}").into() } else { Entry::default() },
            rise(row.rise.lower),
            rise(row.rise.higher),
            word(row.identifiable).into(),
        ]);
    }
    table
}

/// The unit of a built-in controller's parameter, whatever its team. Counts, shares and ratios have none.
fn unit(name: &str) -> Option<&'static str> {
    match name.rsplit('.').next()? {
        "radius" | "standoff" | "repulsion_range" | "wall_repulsion_range" => Some("m"),
        "neighbor_distance" | "flee_distance" | "companion_distance" => Some("m"),
        "preferred_speed" | "speed_sd" | "noise" => Some("m/s"),
        "time_horizon" | "time_horizon_obstacle" | "relaxation_time" | "substep" => Some("s"),
        "steering" | "escape_rate" | "companion_pull" => Some("1/s"),
        "repulsion" | "wall_repulsion" => Some("m/s²"),
        _ => None,
    }
}

/// A line for each tuned parameter, from its lowest to its highest value.
fn spread(name: &[&str], cell: &CellSummary, rows: &[ParameterSummary]) -> Figure {
    let default = |[x, y]: [f64; 2]| Pen::solid(INK).stroke(&path([[x, y - 7.0], [x, y + 7.0]]), 1.5).empty();
    let any_run = |at| dot(at, 3.2).with("fill", PALETTE[0]).with("fill-opacity", 0.55).empty();
    let best_run = |at| dot(at, 5.5).with("fill", "none").with("stroke", PALETTE[1]).with("stroke-width", 1.8).empty();
    let mut content = vec![any_run([9.0, 28.0]), best_run([62.0, 28.0]), default([134.0, 28.0])];
    content.extend(
        [(17.0, "a run"), (72.0, "best run"), (141.0, "default")].map(|(x, text)| label([x, 32.0], "start").text(text)),
    );
    let mut y = TOP;
    for row in rows.iter().filter(|row| row.identifiable != Identifiability::Fixed).take(MAX_DRAWN) {
        let (parameter, line) = (row.parameter, y + 25.0);
        let at = |value: f64| [RANGE[0] + (RANGE[1] - RANGE[0]) * parameter.unit_of(value), line];
        let unit = unit(&parameter.name).filter(|_| cell.cell.controller != COMMAND);
        let remarks: Vec<&str> = unit.into_iter().chain(parameter.log.then_some("log scale")).collect();
        let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
        let title = format!("{}{remarks}", parameter.name);
        content.push(label([RANGE[0], y + 12.0], "start").text(&shortened(&title, 230.0)));
        if row.identifiable == Identifiability::Yes {
            content.push(label([RANGE[1], y + 12.0], "end").with("fill", GREY).text("pinned"));
        }
        content.push(Pen::solid("#c9ced4").stroke(&path(RANGE.map(|x| [x, line])), 2.0).empty());
        for (x, anchor, end) in [(RANGE[0] - 9.0, "end", parameter.min), (RANGE[1] + 9.0, "start", parameter.max)] {
            content.push(label([x, line + 4.0], anchor).with("fill", GREY).text(&shortened(&end.to_string(), 39.0)));
        }
        content.push(default(at(parameter.start)));
        content.extend(
            thinned(cell.runs, MAX_DOTS)
                .filter_map(|run| run.parameter(&parameter.name))
                .map(|value| any_run(at(value))),
        );
        content.extend(row.best.map(|value| best_run(at(value))));
        y += ROW;
    }
    Figure::new(name, &cell.cell.title(), y + 4.0, content.into_iter().collect())
}
