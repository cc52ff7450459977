//! Numbers and words as people read them, in pages and in the terminal.

use serde::Serialize;

use crate::comparison;
use crate::experiment::ProblemInfo;

/// With three or four significant digits.
pub(crate) fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        ..1e-4 | 1e7.. => format!("{value:.2e}"),
        ..0.01 => format!("{value:.5}"),
        ..10.0 => format!("{value:.3}"),
        ..100.0 => format!("{value:.2}"),
        ..1000.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

pub(crate) fn percent(share: f64) -> String {
    // An outside simulator's penalty may stand where a share should.
    if share.abs() < 1e5 { format!("{:.1}%", 100.0 * share) } else { number(share) }
}

/// What follows a mean of `count` values, if there are more `runs` than that.
pub(crate) fn if_fewer(count: usize, runs: usize) -> String {
    if count < runs { format!(" ({count} of {runs})") } else { String::new() }
}

/// Whether the objective in this column is shown in percent.
pub(super) fn is_share(column: &str) -> bool {
    let name = column.strip_prefix("fresh_").unwrap_or(column);
    name == "unfinished" || comparison::quantity(name).is_some_and(|quantity| quantity.is_share)
}

/// A value of the column `name`.
pub(crate) fn score(name: &str, value: Option<f64>) -> String {
    value.map(if is_share(name) { percent } else { number }).unwrap_or_default()
}

/// What a problem's rates are measured against.
pub(crate) fn reference(problem: &ProblemInfo) -> &'static str {
    if problem.synthetic { "a synthetic reference" } else { "the recording" }
}

/// The word that the tables have for `value`.
pub(crate) fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|word| word.as_str().map(str::to_owned)).unwrap_or_default()
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c", or the first three and a count.
pub(super) fn listed(names: &[&str]) -> String {
    match names {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [first @ .., last] if names.len() <= 4 => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", names[..3].join(", "), names.len() - 3),
    }
}

/// To `places` decimals, for data in a page, where digits cost space.
pub(super) fn rounded(value: f64, places: i32) -> f64 {
    let factor = libm::exp10(places.into());
    (value * factor).round() / factor + 0.0
}
