//! Samples one above the other: a dot for each value, with the mean and its interval.

use super::{
    Axis, Chart, FONT, Figure, INK, Key, Pen, WIDTH, label, path, reach, rectangle, shortened, text_width, thinned,
};
use crate::stats::{Summary, sorted};

const ROW: f64 = 28.0;
const MAX_LABEL_BESIDE: f64 = 120.0;
/// Of more values, evenly spaced quantiles are drawn.
const MAX_DOTS: usize = 100;

pub(in crate::report) struct Strip {
    pub label: String,
    pub colour: &'static str,
    pub values: Vec<f64>,
}

/// `rule` is a threshold or a floor, with its name. There is no figure without a value.
pub(in crate::report) fn strips(
    name: &[&str],
    title: &str,
    axis: &str,
    rows: &[Strip],
    rule: Option<(f64, String)>,
) -> Option<Figure> {
    let summaries: Vec<_> = rows.iter().map(|row| Summary::of(row.values.iter().copied())).collect();
    let mut values: Vec<f64> = summaries.iter().flatten().flat_map(|summary| [summary.min, summary.max]).collect();
    values.first()?;
    values.extend(rule.iter().map(|rule| rule.0));
    let x = Axis::suiting(axis, &values, &Vec::from_iter(summaries.iter().flatten().flat_map(reach)));
    // Short labels stand beside their strips, and long ones above.
    let widest = rows.iter().map(|row| text_width(&row.label)).fold(0.0, f64::max);
    let (beside, start) = (widest <= MAX_LABEL_BESIDE, x.low);
    let row_height = if beside { ROW } else { ROW + FONT };
    let middle_of = |index: usize| ROW / 2.0 - row_height * (index + 1) as f64;
    let names = rows.iter().enumerate().filter(|_| beside).map(|(index, row)| (middle_of(index), row.label.clone()));
    let height = row_height * rows.len() as f64;
    let y = Axis::between("", -height, 0.0).ticked(names.collect());
    let keys = Vec::from_iter(rule.iter().map(|rule| Key::Line(Pen::RULE, rule.1.clone())));
    let mut chart = Chart::of_height(title, x, y, &keys, height);
    rule.iter().for_each(|rule| chart.upright(rule.0, Pen::RULE));
    for (index, (row, summary)) in rows.iter().zip(summaries).enumerate() {
        let (middle, sorted) = (middle_of(index), sorted(row.values.iter().copied()));
        if !beside {
            let ([x, y], text) = (chart.at([start, middle + ROW / 2.0]), shortened(&row.label, WIDTH - 34.0));
            chart.add(rectangle([x, y - FONT + 1.0], [x + text_width(&text), y + 3.0]).with("fill", "#fff").empty());
            chart.add(label([x, y], "start").text(&text));
        }
        // Steps of the golden ratio spread neighbouring values evenly across the strip.
        let jitter = |turn: usize| 12.0 * ((0.5 + 0.618 * turn as f64).fract() - 0.5);
        let dots: Vec<_> =
            thinned(&sorted, MAX_DOTS).enumerate().map(|(turn, &value)| [value, middle + jitter(turn)]).collect();
        chart.dots(&dots, row.colour, if dots.len() > 10 { 2.6 } else { 3.4 }, 0.7);
        if let Some(Summary { mean, ci95: Some([low, high]), .. }) = summary {
            let interval = chart.path(&[[low, middle], [high, middle]]);
            let tick = path([middle - 8.0, middle + 8.0].map(|y| chart.at([mean, y])));
            chart.add(Pen::solid(INK).stroke(&(interval + &tick), 1.4).empty());
        }
    }
    Some(chart.finish(name))
}
