//! Every format that is a table of text: Jülich, ETH/UCY, obsmat, CSV, Pathfinder, crowd:it, Vadere and UMANS.
//! They share one reader, so each copes with whatever a spreadsheet does to any of them.

mod cells;
mod columns;
mod date;
mod dialect;
mod layout;
mod order;

use std::collections::BTreeMap;

pub(super) use cells::{comment, number};
pub(super) use dialect::umans_id;

use super::samples::{Clock, Samples};
use super::{Format, ReadOptions, count, tidy};
use crate::error::{Error, Result};
use crate::text::excerpt;
use cells::{Numbers, Separator, filled, is_missing};
use columns::{Role, Roles, Wishes};
use layout::{Layout, Row};

/// Reads a table. `stem` is its file's name without extensions, which names the agent if no column does.
pub(super) fn parse(text: &str, stem: &str, options: &ReadOptions) -> Result<Samples> {
    let wishes = options.columns.as_ref().map(Wishes::parse).transpose()?.unwrap_or_default();
    let mut layout = Layout::find(text, &wishes)?.ok_or_else(|| {
        Error::input(
            "there are no tracks in it: it has no rows of numbers near its top, and is in no other known format",
        )
        .remedy("a table needs a row per agent and moment, with id, frame or time, x and y")
    })?;
    let (roles, mut samples) = dialect::decide(&mut layout, stem, &wishes, options)?;
    samples.has_ids = roles.get(Role::Id).is_some() || samples.format == Format::Umans;
    if let Some(title) = layout.titles.first() {
        let lines = count(layout.titles.len(), "line");
        samples.notes.push(format!("skipped {lines} above the table, from `{}`", excerpt(title)));
    }
    let mut reader = RowReader::new(&layout, &roles, &mut samples, umans_id(stem).unwrap_or(stem));
    let (mut rows, mut hidden_rows, mut warnings) = (layout.rows(), 0, Vec::new());
    while let Some((line, row)) = rows.advance()? {
        match row {
            Row::Cells if rows.cells[..filled(&rows.cells)] == layout.names => Ok(()),
            Row::Cells if cells::is_total(rows.cells[0]) && rows.is_at_end() => {
                warnings.push(format!("skipped the last row, `{}`", rows.cells[0]));
                Ok(())
            }
            Row::Cells => reader.read(&rows.cells, line),
            Row::Comment(text) => {
                hidden_rows += usize::from(layout::numbers_in(&layout.separator.cells(text)) + 1 >= roles.width());
                layout.stated.note(text)
            }
        }
        .map_err(|error| error.at_line(line))?;
    }
    let implied_fps = reader.finish()?;
    if hidden_rows > 0 {
        warnings.push(format!("skipped {} marked as a comment", count(hidden_rows, "row")));
    }
    samples.warnings.extend(warnings);
    samples.fps = if samples.clock == Clock::Frames { layout.stated.fps } else { implied_fps };
    samples.length = layout.stated.length.or(samples.length);
    Ok(samples)
}

/// Turns rows into samples.
struct RowReader<'a> {
    roles: &'a Roles,
    samples: &'a mut Samples,
    /// The id of all rows, if there is no column for it.
    sole_id: &'a str,
    /// How many cells a row may have. One that lost or gained a cell would have its columns shifted.
    widths: (usize, usize),
    numbers: Numbers,
    /// Where each agent's last footstep ends: time, position and line.
    last_steps: BTreeMap<usize, (f64, [f64; 3], usize)>,
    /// The earliest and the latest time with their frames, in a table that has both.
    ends: Option<[(f64, f64); 2]>,
    /// Each agent's first z, where z is not used.
    heights: BTreeMap<usize, f64>,
    height_varies: bool,
}

impl<'a> RowReader<'a> {
    fn new(layout: &Layout, roles: &'a Roles, samples: &'a mut Samples, sole_id: &'a str) -> Self {
        let (first, named) = (layout.first.len(), layout.names.len());
        let widths = match (layout.names_in_comment, layout.separator) {
            (true, _) => (first, first),
            (false, Separator::Blanks) => (first.min(named).max(roles.width()), named),
            (false, Separator::Byte(_)) => (roles.width(), named),
        };
        let (numbers, last_steps, heights) = Default::default();
        Self { roles, samples, sole_id, widths, numbers, last_steps, ends: None, heights, height_varies: false }
    }

    fn read(&mut self, cells: &[&str], line: usize) -> Result<()> {
        let (fewest, most) = self.widths;
        if cells.len() < fewest || filled(cells) > most {
            let found = if cells.len() < fewest { cells.len() } else { filled(cells) };
            return Err(Error::input(format!("this row has {}, where the table has {most}", count(found, "column")))
                .remedy("complete or remove the row, or start it with # if it is not data"));
        }
        let roles = self.roles;
        let cell = |role: Role| {
            let get = |index: usize| {
                cells.get(index).copied().ok_or_else(|| Error::input(format!("there is no column {}", index + 1)))
            };
            roles.index(role).map(get).transpose()
        };
        let ticks = if let Clock::Time { per_second } = self.samples.clock { per_second } else { 1.0 };
        let mut read = |role: Role, what: &str, optional: bool| match cell(role)? {
            Some(cell) if optional && !cell.ends_with(|c: char| c.is_ascii_digit()) && is_missing(cell) => Ok(f64::NAN),
            Some(cell) if role == Role::Time && cell.contains(':') => date::seconds(cell).map(|time| time * ticks),
            Some(cell) => self.numbers.read(cell, what, line),
            None => Ok(0.0),
        };
        let clock = match self.samples.clock {
            Clock::Frames => read(Role::Frame, "the frame", false)?,
            Clock::Time { .. } => read(Role::Time, "the time", false)?,
        };
        if self.samples.clock == Clock::Frames && clock.fract() != 0.0 {
            return Err(Error::input(format!("the frame {clock} is not a whole number"))
                .remedy("if this column holds seconds, call it `time`"));
        }
        let z = if self.samples.uses_z { read(Role::Z, "z", true)? } else { 0.0 };
        let position = [read(Role::X, "x", true)?, read(Role::Y, "y", true)?, z];
        let step_end = match self.samples.format {
            Format::VadereTraj if roles.get(Role::EndTime).is_some() => Some((
                read(Role::EndTime, "the end time", false)?,
                [read(Role::EndX, "the end's x", false)?, read(Role::EndY, "the end's y", false)?, 0.0],
            )),
            _ => None,
        };

        let id = cell(Role::Id)?.map_or(self.sole_id.into(), cells::name);
        if id.is_empty() && roles.get(Role::Id).is_some() {
            return Err(Error::input("the id is empty").remedy("give every row its agent's id"));
        }
        let agent = self.samples.agent(&id, cell(Role::Group)?.map(cells::name).as_deref())?;
        self.samples.row(agent, clock, position, line)?;

        if let Some((time, position)) = step_end
            && self.last_steps.get(&agent).is_none_or(|last| last.0 <= time)
        {
            self.last_steps.insert(agent, (time, position, line));
        }
        if self.samples.clock != Clock::Frames
            && let Some(frame) = cell(Role::Frame)?.and_then(cells::number)
        {
            let [first, last] = self.ends.get_or_insert([(clock, frame); 2]);
            if clock < first.0 {
                *first = (clock, frame);
            } else if clock > last.0 {
                *last = (clock, frame);
            }
        }
        if self.samples.format == Format::Csv
            && !self.samples.uses_z
            && let Some(z) = cell(Role::Z)?.and_then(cells::number)
        {
            self.height_varies |= *self.heights.entry(agent).or_insert(z) != z;
        }
        Ok(())
    }

    /// Adds what only the whole table shows. Returns the frame rate that its times and frames imply.
    fn finish(self) -> Result<Option<f64>> {
        self.numbers.check()?;
        for (agent, (time, position, line)) in self.last_steps {
            self.samples.sample(agent, time, position, line).map_err(|error| error.at_line(line))?;
        }
        if self.height_varies {
            self.samples
                .warnings
                .push("z varies but is not used; for motion in space, give the columns as `z=NAME`".into());
        }
        let Clock::Time { per_second } = self.samples.clock else { return Ok(None) };
        let rate = self.ends.map(|[first, last]| {
            let (frames, seconds) = (last.1 - first.1, (last.0 - first.0) / per_second);
            // Times are often rounded to hundredths, and rates are mostly whole.
            let whole = (frames / seconds).round();
            let is_whole = (frames / whole - seconds).abs() < (0.01 * seconds).min(0.01);
            if is_whole { whole } else { tidy(frames / seconds) }
        });
        Ok(rate.filter(|&rate| super::limits::check_fps(rate).is_ok()))
    }
}
