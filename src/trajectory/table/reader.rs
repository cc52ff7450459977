//! From a table's rows to samples.

use std::collections::BTreeMap;

use super::super::limits::{self, MAX_TIME_S};
use super::super::samples::{Clock, Samples};
use super::super::{Format, ReadOptions, count, tidy};
use super::cells::{self, Numbers, Separator, filled, is_missing};
use super::columns::{self, Role, Roles};
use super::date;
use super::layout::Layout;
use super::spelling::Spelling;
use crate::error::{Error, Result};

/// The names of a column that says which storey somebody is on.
const FLOORS: [&str; 8] = ["floor", "floorid", "level", "levelno", "levelid", "storey", "story", "etage"];
/// Where Jülich text has z.
const JUELICH_Z: usize = 4;

/// Turns rows into samples.
pub(super) struct RowReader<'a> {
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
    /// Each agent's latest time, frame and position, in a table that has both clocks.
    latest: Vec<(f64, f64, [f64; 3])>,
    /// Whether an agent has moved from one frame to another while the time stood still.
    pub times_are_coarse: bool,
    /// The columns of z and of floors, where z is not used.
    unused: [Option<usize>; 2],
    /// Each agent's first z there.
    heights: BTreeMap<usize, f64>,
    names: Vec<String>,
    spelling: Spelling<'a>,
    options: &'a ReadOptions,
}

impl<'a> RowReader<'a> {
    pub(super) fn new(
        layout: &Layout,
        roles: &'a Roles,
        samples: &'a mut Samples,
        sole_id: &'a str,
        spelling: Spelling<'a>,
        options: &'a ReadOptions,
    ) -> Self {
        let (first, named) = (layout.first.len(), layout.names.len());
        let widths = match (layout.names_in_comment, layout.separator) {
            (true, _) => (first, first),
            (false, Separator::Blanks) => (first.min(named).max(roles.width()), named),
            (false, Separator::Byte(_)) => (roles.width(), named),
        };
        let is_juelich =
            named == 0 && first > JUELICH_Z && roles.width() == JUELICH_Z && roles.index(Role::Y) == Some(3);
        let z = roles.index(Role::Z).or((is_juelich && roles.index(Role::Id) == Some(0)).then_some(JUELICH_Z));
        let is_floor = |name: &String| {
            FLOORS.contains(&&*columns::without_table(name).to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
        };
        let unused = if samples.uses_z { [None; 2] } else { [z, layout.names.iter().position(is_floor)] };
        let (numbers, last_steps, ends, latest, heights) = Default::default();
        let (names, times_are_coarse) = (layout.names.clone(), false);
        Self {
            roles,
            samples,
            sole_id,
            widths,
            numbers,
            last_steps,
            ends,
            latest,
            times_are_coarse,
            unused,
            heights,
            names,
            spelling,
            options,
        }
    }

    /// The option that gives the column at `index` the meaning `word`, besides what the user said.
    fn option(&self, role: Role, word: &str, index: usize) -> String {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        self.roles.option(&[(role, format!("{word}={}", columns::handle(&names, index)))], self.options)
    }

    /// Refuses a frame that is not whole, and a time that is too large for the seconds that it is taken as.
    fn check_clock(&self, clock: f64) -> Result<()> {
        match (self.roles.get(Role::Time), self.roles.get(Role::Frame)) {
            (None, Some(frame)) if clock.fract() != 0.0 => {
                let option = self.option(Role::Frame, "time", frame.index);
                Err(Error::input(format!("the frame {clock} is not a whole number"))
                    .remedy(format!("if this column holds seconds, give {option}")))
            }
            (Some(time), _) if time.unit.is_none() && clock.abs() > MAX_TIME_S => {
                let units = [(1e3, "ms", "milliseconds"), (1e6, "us", "microseconds"), (1e9, "ns", "nanoseconds")];
                let fitting = units.into_iter().find(|(per_second, ..)| clock.abs() <= MAX_TIME_S * per_second);
                let Some((_, unit, name)) = fitting else { return Ok(()) };
                let option = self.option(Role::Time, &format!("time_{unit}"), time.index);
                Err(Error::input(format!("the time {clock} is too large to be seconds, and its column states no unit"))
                    .remedy(format!("if it counts {name}, as it would since 1970, give {option}")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn read(&mut self, cells: &[&str], line: usize) -> Result<()> {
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
        // SUMO has a row for a moment without people too.
        if [Role::Id, Role::X, Role::Y].iter().all(|&role| cell(role).is_ok_and(|cell| cell == Some(""))) {
            return Ok(());
        }
        let mut on_dial = false;
        let ticks = if let Clock::Time { per_second } = self.samples.clock { per_second } else { 1.0 };
        let mut read = |role: Role, what: &str, optional: bool| match cell(role)? {
            Some(cell) if optional && !cell.ends_with(|c: char| c.is_ascii_digit()) && is_missing(cell) => Ok(f64::NAN),
            Some(cell) if role == Role::Time && cell.contains(':') => date::seconds(cell).map(|(time, has_date)| {
                on_dial = !has_date;
                time * ticks
            }),
            Some(cell) => self.numbers.read(cell, what, line),
            None => Ok(0.0),
        };
        let clock = match self.samples.clock {
            Clock::Frames => read(Role::Frame, "the frame", false)?,
            Clock::Time { .. } => read(Role::Time, "the time", false)?,
        };
        let z = if self.samples.uses_z { read(Role::Z, "z", true)? } else { 0.0 };
        let position = [read(Role::X, "x", true)?, read(Role::Y, "y", true)?, z];
        let step_end = match self.samples.format {
            Format::VadereTraj if roles.get(Role::EndTime).is_some() => Some((
                read(Role::EndTime, "the end time", false)?,
                [read(Role::EndX, "the end's x", false)?, read(Role::EndY, "the end's y", false)?, 0.0],
            )),
            _ => None,
        };

        self.check_clock(clock)?;
        self.samples.on_dial |= on_dial;

        let mut spelt = |role| Ok::<_, Error>(cell(role)?.map(|cell| self.spelling.of(cell)));
        let (id, group) = if roles.index(Role::Id) < roles.index(Role::Group) {
            (spelt(Role::Id)?, spelt(Role::Group)?)
        } else {
            let group = spelt(Role::Group)?;
            (spelt(Role::Id)?, group)
        };
        let id = id.as_deref().map_or(self.sole_id.into(), cells::name);
        if id.is_empty() && roles.get(Role::Id).is_some() {
            return Err(Error::input("the id is empty").remedy("give every row its agent's id"));
        }
        let agent = self.samples.agent(&id, group.as_deref().map(cells::name).as_deref())?;
        self.samples.row(agent, clock, position, line)?;

        if let Some((time, position)) = step_end
            && self.last_steps.get(&agent).is_none_or(|last| last.0 <= time)
        {
            self.last_steps.insert(agent, (time, position, line));
        }
        if self.samples.clock != Clock::Frames
            && let Some(frame) = cell(Role::Frame)?.and_then(cells::number)
        {
            self.latest.resize(self.latest.len().max(agent + 1), (f64::NAN, frame, position));
            let before = std::mem::replace(&mut self.latest[agent], (clock, frame, position));
            let has_moved = before.2.iter().zip(position).any(|(from, to)| (to - from).abs() > 0.0);
            self.times_are_coarse |= before.0 == clock && before.1 != frame && has_moved;
            let [first, last] = self.ends.get_or_insert([(clock, frame); 2]);
            if clock < first.0 {
                *first = (clock, frame);
            } else if clock > last.0 {
                *last = (clock, frame);
            }
        }
        let [z, floor] = self.unused.map(|index| cells.get(index?).copied());
        let (z, storeys) = (z.and_then(cells::number), &mut self.samples.storeys);
        storeys.add_height(z);
        storeys.add_floor(floor.unwrap_or(""));
        if let Some(z) = z.filter(|_| self.samples.format == Format::Csv && roles.get(Role::Z).is_some()) {
            storeys.height_varies |= *self.heights.entry(agent).or_insert(z) != z;
        }
        Ok(())
    }

    /// Adds what only the whole table shows. Returns the frame rate that its times and frames imply.
    pub(super) fn finish(self) -> Result<Option<f64>> {
        self.numbers.check()?;
        self.samples.storeys.option = self.unused[0].map(|z| self.option(Role::Z, "z", z));
        self.samples.storeys.unit = self.roles.get(Role::Z).and_then(|z| z.unit.as_ref()?.parse().ok());
        for (agent, (time, position, line)) in self.last_steps {
            self.samples.sample(agent, time, position, line).map_err(|error| error.at_line(line))?;
        }
        let Clock::Time { per_second } = self.samples.clock else { return Ok(None) };
        let rate = self.ends.map(|[first, last]| {
            let (frames, seconds) = (last.1 - first.1, (last.0 - first.0) / per_second);
            // Times are often rounded to hundredths, and rates are mostly whole.
            let whole = (frames / seconds).round();
            let is_whole = (frames / whole - seconds).abs() < (0.01 * seconds).min(0.01);
            if is_whole { whole } else { tidy(frames / seconds) }
        });
        Ok(rate.filter(|&rate| limits::check_fps(rate).is_ok()))
    }
}
