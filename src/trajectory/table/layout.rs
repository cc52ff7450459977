//! The top of a table: titles, comments, the header, a line of units, and the separator.

use std::collections::HashSet;

use super::super::juelich::Stated;
use super::super::limits::{self, MAX_COLUMNS};
use super::super::samples::Length;
use super::cells::{SEPARATORS, Separator, comment, filled, number};
use super::columns::{self, Requests};
use crate::error::{Error, Result};

/// The most lines with text above a table's first row.
const MAX_TOP_LINES: usize = 10_000;
const MAX_TOP_BYTES: usize = 1 << 20;
/// This many rows must start with different names to show that the first column only names them.
const ROW_NAME_EVIDENCE: usize = 100_000;

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    offset: usize,
    text: &'a str,
}

pub(super) struct Layout<'a> {
    /// The header's cells; none without a header.
    pub names: Vec<String>,
    pub names_in_comment: bool,
    pub units: Vec<&'a str>,
    pub separator: Separator,
    /// The first row's cells.
    pub first: Vec<&'a str>,
    /// Lines above the table that are neither comments nor its header.
    pub titles: Vec<&'a str>,
    pub stated: Stated,
    body: &'a str,
    first_line: usize,
}

/// What blank rows consist of.
fn is_filler(byte: u8) -> bool {
    b" \t\n,;|\"".contains(&byte)
}

pub(super) fn numbers_in(cells: &[&str]) -> usize {
    cells.iter().filter(|cell| number(cell).is_some()).count()
}

/// The separator that finds the most numbers in a line, and the cells.
fn as_row(line: &str) -> (Separator, Vec<&str>) {
    let splits = SEPARATORS.into_iter().map(|separator| (separator, separator.cells(line)));
    splits.max_by_key(|(_, cells)| numbers_in(cells)).expect("there are separators")
}

/// The separator and names, if the line is a header. A unit in brackets stays with the word before it.
fn as_header(line: &str, requests: &Requests) -> Option<(Separator, Vec<String>)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let mut names: Vec<String> = Vec::new();
        for cell in separator.cells(line) {
            match names.last_mut() {
                Some(name) if separator == Separator::Blanks && cell.starts_with(['(', '[']) => {
                    *name += &format!(" {cell}")
                }
                _ => names.push(cell.to_owned()),
            }
        }
        let borrowed: Vec<&str> = names.iter().map(String::as_str).collect();
        (names.len() >= 3 && columns::is_header(&borrowed, requests)).then_some((separator, names))
    })
}

/// The names in a comment such as `# id frame x/cm y/cm` or `# columns: id, frame, x, y`. Prose that mentions x and y
/// does not start with three names of columns.
fn as_commented_header(line: &str, requests: &Requests) -> Option<Vec<String>> {
    let text = comment(line)?;
    let (separator, names) = as_header(text.rsplit(':').next().unwrap_or(text), requests)?;
    let known = |name: &&String| columns::is_known(name);
    let fits = match separator {
        Separator::Blanks => names.iter().take_while(known).count() >= names.iter().filter(known).count().clamp(3, 4),
        Separator::Byte(_) => names.iter().filter(known).count() >= 3,
    };
    let has_clock = || columns::has_clock(&names);
    (fits && has_clock()).then_some(names)
}

impl<'a> Layout<'a> {
    /// `None` if the text has no row of numbers.
    pub(super) fn find(text: &'a str, requests: &Requests) -> Result<Option<Self>> {
        let mut top: Vec<Line> = Vec::new();
        let mut header: Option<(usize, Separator, Vec<String>)> = None;
        // Without a header, the first line that is mostly numbers. It may yet turn out to be a title.
        let mut first_row = None;
        let (mut offset, mut bytes) = (0, 0);
        for (index, text) in text.split_inclusive('\n').enumerate() {
            let line = Line { number: index + 1, offset, text: text.trim_end_matches('\n') };
            offset += text.len();
            if text.bytes().all(is_filler) {
                continue;
            }
            bytes += text.len();
            if top.len() == MAX_TOP_LINES || bytes > MAX_TOP_BYTES {
                break;
            }
            top.push(line);
            if comment(line.text).is_some() {
                continue;
            }
            let cells = as_row(line.text).1;
            let numbers = numbers_in(&cells);
            if header.is_some() && numbers >= 2 {
                first_row = Some(top.len() - 1);
                break;
            } else if let Some((separator, names)) = as_header(line.text, requests).filter(|_| numbers < 3) {
                (header, first_row) = (Some((top.len() - 1, separator, names)), None);
            } else if numbers >= 3 || (cells.len() >= 3 && numbers + 1 == cells.len()) {
                // Two such lines are data: a header further down must not hide them.
                if *first_row.get_or_insert(top.len() - 1) < top.len() - 1 || numbers == cells.len() {
                    break;
                }
            }
        }
        first_row.map(|first_row| Self::new(text, &top[..=first_row], header, requests)).transpose()
    }

    /// `top` ends with the first row.
    fn new(
        text: &'a str,
        top: &[Line<'a>],
        header: Option<(usize, Separator, Vec<String>)>,
        requests: &Requests,
    ) -> Result<Self> {
        let (&row, above) = top.split_last().expect("the first row is there");
        let mut layout = Self {
            names: Vec::new(),
            names_in_comment: header.is_none(),
            units: Vec::new(),
            separator: as_row(row.text).0,
            first: Vec::new(),
            titles: Vec::new(),
            stated: Stated::default(),
            body: &text[row.offset..],
            first_line: row.number,
        };
        let header_at = header.as_ref().map(|(index, ..)| *index);
        if let Some((_, separator, names)) = header {
            layout.names = names;
            if numbers_in(&separator.cells(row.text)) >= 2 {
                layout.separator = separator;
            }
        }
        for (index, line) in above.iter().enumerate().filter(|&(index, _)| Some(index) != header_at) {
            let cells = layout.separator.cells(line.text);
            let is_unit = |unit: String| Length::named(&unit).is_some() || columns::per_second(&unit).is_some();
            if comment(line.text).is_some() {
                if let Some(names) = as_commented_header(line.text, requests).filter(|_| header_at.is_none()) {
                    layout.names = names;
                }
            } else if header_at.is_none_or(|header_at| index < header_at) {
                layout.titles.extend(Some(line.text).filter(|&title| title != "$VISION"));
            } else if cells.iter().any(|cell| is_unit(columns::plain_unit(cell))) {
                layout.units = cells;
            } else if line.text.contains(char::is_alphanumeric) {
                // Under the header, all but units and rules is a row, and has to read as one.
                (layout.body, layout.first_line) = (&text[line.offset..], line.number);
                break;
            }
            layout.stated.note(line.text).map_err(|error| error.at_line(line.number))?;
        }
        layout.first = layout.separator.cells(row.text);
        if layout.has_row_names()? {
            layout.names.insert(0, String::new());
        }
        if layout.first.len().max(layout.names.len()) > MAX_COLUMNS {
            return Err(limits::too_many("columns", MAX_COLUMNS).at_line(row.number));
        }
        Ok(layout)
    }

    /// Whether each row starts with a name of its own that the header has no cell for, as R's `write.table` has it.
    /// A header that lacks its last name does not pass: the first column then repeats ids or times.
    fn has_row_names(&self) -> Result<bool> {
        let is_quoted = self.body.starts_with('"');
        if self.names_in_comment || !(is_quoted || columns::has_id(&self.names)) {
            return Ok(false);
        }
        let (mut rows, mut seen) = (self.rows(), HashSet::new());
        while let Some((_, row)) = rows.advance()?.filter(|_| seen.len() < ROW_NAME_EVIDENCE) {
            if let Row::Cells = row {
                let is_name = is_quoted || rows.cells[0].parse::<u64>().is_ok();
                if filled(&rows.cells) != self.names.len() + 1 || !is_name || !seen.insert(rows.cells[0]) {
                    return Ok(false);
                }
            }
        }
        Ok(seen.len() > 1)
    }

    pub(super) fn rows(&self) -> Rows<'a> {
        Rows { rest: self.body, separator: self.separator, next_line: self.first_line, cells: Vec::new() }
    }
}

/// Walks through a table's body.
pub(super) struct Rows<'a> {
    rest: &'a str,
    separator: Separator,
    next_line: usize,
    /// The cells of the latest row.
    pub cells: Vec<&'a str>,
}

pub(super) enum Row<'a> {
    /// See [`Rows::cells`].
    Cells,
    Comment(&'a str),
}

impl<'a> Rows<'a> {
    pub(super) fn is_at_end(&self) -> bool {
        self.rest.bytes().all(is_filler)
    }

    /// The next line that is not blank, with its number.
    pub(super) fn advance(&mut self) -> Result<Option<(usize, Row<'a>)>> {
        while !self.rest.is_empty() {
            let line = self.next_line;
            if !self.rest.as_bytes()[0].is_ascii_digit() && comment(self.rest).is_some() {
                let (text, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                (self.rest, self.next_line) = (rest, line + 1);
                return Ok(Some((line, Row::Comment(text))));
            }
            let length = (self.separator.split(self.rest, &mut self.cells))
                .ok_or_else(|| Error::input("a quote is opened and never closed").at_line(line))?;
            let (row, rest) = self.rest.split_at(length);
            self.next_line += row.bytes().filter(|&byte| byte == b'\n').count();
            self.rest = rest;
            if filled(&self.cells) > 0 {
                return Ok(Some((line, Row::Cells)));
            }
        }
        Ok(None)
    }
}
