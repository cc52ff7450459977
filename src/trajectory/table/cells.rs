//! Lines into cells, and cells into numbers. The `csv` crate knows neither runs of spaces nor a change of separator
//! between a header and its rows, and copies every cell.

use std::borrow::Cow;

use super::super::limits::MAX_COLUMNS;
use crate::error::{Error, Result};
use crate::text::{excerpt, from_csv_text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
    /// Any run of spaces and tabs.
    Blanks,
    Byte(u8),
}

/// Cells that start like a comment.
const SPREADSHEET_ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
/// No number is longer, so longer cells are never copied.
const MAX_NUMBER_BYTES: usize = 400;

/// In order of preference, where several fit.
pub(super) const SEPARATORS: [Separator; 5] =
    [Separator::Byte(b'\t'), Separator::Byte(b';'), Separator::Byte(b','), Separator::Byte(b'|'), Separator::Blanks];

impl Separator {
    /// Splits the row that `text` starts with into `cells`, trimmed and without their quotes. Returns its length with
    /// the line end, or `None` if a quote is never closed. Cells beyond the limit are dropped but for one.
    pub(super) fn split<'a>(self, text: &'a str, cells: &mut Vec<&'a str>) -> Option<usize> {
        let bytes = text.as_bytes();
        let ends_cell = |byte: u8| match self {
            Self::Blanks => matches!(byte, b' ' | b'\t' | b'\n'),
            Self::Byte(separator) => byte == separator || byte == b'\n',
        };
        let is_padding = |byte: u8| matches!(byte, b' ' | b'\t') && self != Self::Byte(byte);
        let until =
            |from: usize, stop: &dyn Fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&b| !stop(b)).count();
        cells.clear();
        let mut at = 0;
        loop {
            while at < bytes.len() && is_padding(bytes[at]) {
                at += 1;
            }
            // Where blanks separate cells, a remark may follow them.
            if self == Self::Blanks && bytes.get(at) == Some(&b'#') && comment(&text[at..]).is_some() {
                at = until(at, &|byte| byte == b'\n');
            }
            let start = at;
            let mut quoted = None;
            if bytes.get(at) == Some(&b'"') {
                // A doubled quote closes and opens again.
                while bytes.get(at) == Some(&b'"') {
                    at = until(at + 1, &|byte| byte == b'"') + 1;
                }
                quoted = Some(text.get(start + 1..at - 1).filter(|_| at <= bytes.len())?);
            }
            let tail = at;
            while at < bytes.len() && !ends_cell(bytes[at]) {
                at += 1;
            }
            let cell = quoted.filter(|_| text[tail..at].trim().is_empty()).unwrap_or(&text[start..at]);
            if cells.len() <= MAX_COLUMNS && (at > start || self != Self::Blanks) {
                cells.push(cell.trim());
            }
            if bytes.get(at).is_none_or(|&byte| byte == b'\n') {
                return Some(bytes.len().min(at + 1));
            }
            at += 1;
        }
    }

    /// The cells of one line, without the empty ones at its end.
    pub(super) fn cells(self, line: &str) -> Vec<&str> {
        let mut cells = Vec::new();
        self.split(line, &mut cells);
        cells.truncate(filled(&cells));
        cells
    }
}

/// How many cells there are up to the last that is not empty.
pub(super) fn filled(cells: &[&str]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// What follows the mark, if the line is a comment.
pub(in crate::trajectory) fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '"']);
    let starts = |word: &&str| line.starts_with(word);
    // Viswalk's mark is a star that stands alone.
    let starred = || line.strip_prefix('*').filter(|rest| rest.is_empty() || rest.starts_with([' ', '\n']));
    let rest = ["#", "%", "//", "```"].iter().find_map(|mark| line.strip_prefix(mark)).or_else(starred);
    rest.filter(|_| !SPREADSHEET_ERRORS.iter().any(starts)).map(|rest| rest.trim_start_matches(['#', '%']))
}

/// A finite number, with a decimal point or comma.
pub(in crate::trajectory) fn number(cell: &str) -> Option<f64> {
    if cell.len() > MAX_NUMBER_BYTES {
        return None;
    }
    let unusual = || cell.replace(',', ".").replace('\u{2212}', "-").parse().ok();
    cell.parse().ok().or_else(unusual).filter(|value: &f64| value.is_finite())
}

pub(super) fn is_missing(cell: &str) -> bool {
    ["", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell starts a row that sums up the others.
pub(super) fn is_total(cell: &str) -> bool {
    let words = ["total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt"];
    words.iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
}

/// A cell as a name. `7.0` and `7.000e+00` are agent 7, because numeric tools write every column that way.
pub(super) fn name(cell: &str) -> Cow<'_, str> {
    match cell.contains(['.', ',']).then(|| number(cell)).flatten() {
        Some(value) if value.fract() == 0.0 && value.abs() < 1e15 && !could_be_grouped(cell) => {
            (value as i64).to_string().into()
        }
        _ if cell.contains('"') => from_csv_text(cell).replace("\"\"", "\"").into(),
        _ => from_csv_text(cell).into(),
    }
}

/// Whether a number reads like `1,234`.
fn could_be_grouped(cell: &str) -> bool {
    let groups = cell.trim_start_matches(['-', '+']).split_once(',');
    groups.is_some_and(|(head, tail)| (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3)
}

/// Reads a table's numbers, and watches that a comma in them always means the same.
#[derive(Default)]
pub(super) struct Numbers {
    point: bool,
    /// The first number with a comma, and its line.
    comma: Option<(String, usize)>,
    /// Whether some comma cannot be one between thousands.
    decimal_comma: bool,
}

impl Numbers {
    pub(super) fn read(&mut self, cell: &str, what: &str, line: usize) -> Result<f64> {
        let value = number(cell).ok_or_else(|| {
            Error::input(format!("{what} is `{}`, which is not a number", excerpt(cell)))
                .remedy("write plain numbers, and start a line that is not data with #")
        })?;
        self.point = self.point || cell.contains('.');
        if cell.as_bytes().contains(&b',') {
            self.comma.get_or_insert_with(|| (excerpt(cell), line));
            self.decimal_comma |= !could_be_grouped(cell);
        }
        Ok(value)
    }

    pub(super) fn check(&self) -> Result<()> {
        let Some((cell, line)) = &self.comma else { return Ok(()) };
        let doubt = match (self.point, self.decimal_comma) {
            (true, _) => "other numbers have a point",
            (false, false) => "it may stand between thousands",
            (false, true) => return Ok(()),
        };
        Err(Error::input(format!("the comma in `{cell}` is ambiguous: {doubt}"))
            .at_line(*line)
            .remedy("save the file with decimal points, and no separator between thousands"))
    }
}
