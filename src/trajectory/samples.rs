//! What a file says, in its own units, and the one way from there to checked tracks.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::homography::Homography;
use super::limits::{self, MAX_AGENTS, MAX_CLOCK, MAX_ID_BYTES, MAX_ROWS};
use super::midnight::{self, DAY_S, Midnight};
use super::storeys::Storeys;
use super::{Format, ReadOptions, Reading, Track, Tracks, Unit, count, gaps, median};
use crate::error::{Error, Result};
use crate::geometry::Geometry;
use crate::text::excerpt;

/// The most notes, and the most warnings, that the files of a folder add.
const MAX_REMARKS: usize = 5;
/// Rates closer than this share agree, such as 29.97 and 30000/1001.
const FPS_TOLERANCE: f64 = 5e-4;

/// What the file's clock counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clock {
    Frames,
    Time { per_second: f64 },
}

/// What the file says of its coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Length {
    Ground(Unit),
    Pixels,
}

struct Sample {
    clock: f64,
    position: [f64; 3],
    /// 0 in a file without lines.
    line: u32,
}

#[derive(Default)]
struct Agent {
    group: usize,
    samples: Vec<Sample>,
}

pub(super) struct Samples {
    pub format: Format,
    pub clock: Clock,
    /// The rate that the file states.
    pub fps: Option<f64>,
    pub length: Option<Length>,
    /// Whether z is a coordinate, and not a person's height.
    pub uses_z: bool,
    /// The option that would name a column of ids, if nothing tells agents apart.
    pub ids_option: Option<String>,
    /// Whether times are written as `23:59:59`, without a date.
    pub on_dial: bool,
    pub storeys: Storeys,
    geometry: Option<Geometry>,
    /// Data rows, which are not always samples.
    pub rows: usize,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// Rows without a position.
    missing: usize,
    /// Rows that were dropped as exact repeats.
    repeats: usize,
    agents: IndexMap<String, Agent>,
    groups: IndexSet<String>,
    latest_agent: usize,
}

impl Samples {
    pub(super) fn new(format: Format, clock: Clock) -> Self {
        Self {
            format,
            clock,
            fps: None,
            length: None,
            uses_z: false,
            on_dial: false,
            storeys: Storeys::default(),
            geometry: None,
            rows: 0,
            notes: Vec::new(),
            warnings: Vec::new(),
            missing: 0,
            repeats: 0,
            ids_option: None,
            agents: IndexMap::new(),
            groups: IndexSet::new(),
            latest_agent: 0,
        }
    }

    /// The index of an agent, who is added if new.
    pub(super) fn agent(&mut self, id: &str, group: Option<&str>) -> Result<usize> {
        if self.agents.get_index(self.latest_agent).is_some_and(|(latest, _)| latest == id) {
            return Ok(self.latest_agent);
        }
        self.latest_agent = match self.agents.get_index_of(id) {
            Some(index) => index,
            None if self.agents.len() == MAX_AGENTS => return Err(limits::too_many("agents", MAX_AGENTS)),
            None if id.len().max(group.map_or(0, str::len)) > MAX_ID_BYTES => {
                return Err(limits::too_many("bytes in an id or a group's name", MAX_ID_BYTES));
            }
            None => {
                let group = group.map_or(0, |name| self.groups.insert_full(name.to_owned()).0);
                self.agents.insert_full(id.to_owned(), Agent { group, samples: Vec::new() }).0
            }
        };
        Ok(self.latest_agent)
    }

    /// Adds a data row. A position that is not a number is missing. `line` is 0 in a file without lines.
    pub(super) fn row(&mut self, agent: usize, clock: f64, position: [f64; 3], line: usize) -> Result<()> {
        if self.rows == MAX_ROWS {
            return Err(limits::too_many("rows", MAX_ROWS));
        }
        self.rows += 1;
        self.sample(agent, clock, position, line)
    }

    /// Adds a sample that is no row of its own.
    pub(super) fn sample(&mut self, agent: usize, clock: f64, position: [f64; 3], line: usize) -> Result<()> {
        let most = match self.clock {
            Clock::Frames => MAX_CLOCK,
            Clock::Time { per_second } => MAX_CLOCK * per_second,
        };
        if clock.is_nan() || clock.abs() > most {
            return Err(Error::input(format!("the frame or time {clock:e} is not within the limit of ±{most:e}")));
        }
        if position.iter().any(|value| value.is_nan()) {
            self.missing += 1;
        } else {
            // Adding 0 turns -0 into 0, so that both sort as one time.
            self.agents[agent].samples.push(Sample { clock: clock + 0.0, position, line: line as u32 });
        }
        Ok(())
    }

    /// Takes the floor plan inside a file. The tracks are of use without it, so a faulty one is only a warning.
    pub(super) fn set_geometry(&mut self, wkt: &str) {
        match Geometry::from_wkt(wkt) {
            Ok(geometry) => self.geometry = Some(geometry),
            Err(fault) => self.warnings.push(format!("its floor plan is not used: {fault}")),
        }
    }

    /// An agent's clock readings and positions so far.
    pub(super) fn of_agent(&self, agent: usize) -> impl Iterator<Item = (f64, [f64; 3])> {
        self.agents[agent].samples.iter().map(|sample| (sample.clock, sample.position))
    }

    /// The median step of the clock between an agent's samples.
    pub(super) fn median_step(&self) -> Option<f64> {
        let mut steps = Vec::new();
        for agent in self.agents.values() {
            let mut clocks: Vec<f64> = agent.samples.iter().map(|sample| sample.clock).collect();
            clocks.sort_unstable_by(f64::total_cmp);
            steps.extend(clocks.windows(2).map(|two| two[1] - two[0]).filter(|&step| step > 0.0));
        }
        median(&mut steps)
    }

    /// The same format and units, with nothing in it.
    pub(super) fn emptied(&self) -> Self {
        Self { fps: self.fps, length: self.length, uses_z: self.uses_z, ..Self::new(self.format, self.clock) }
    }

    /// Adds a file that holds one agent.
    pub(super) fn add_agent(&mut self, mut file: Self) -> Result<()> {
        let one_recording = "name one file, or a folder that holds one recording with a file per agent";
        if file.agents.len() > 1 {
            return Err(Error::input(format!("it holds {} agents", file.agents.len())).remedy(one_recording));
        }
        if (file.clock, file.length, file.uses_z) != (self.clock, self.length, self.uses_z)
            || (self.clock == Clock::Frames && file.fps != self.fps)
        {
            return Err(Error::input("its units or frame rate differ from the files before it").remedy(one_recording));
        }
        file.sort()?;
        if let Some((id, Agent { group, samples })) = file.agents.pop() {
            if self.agents.contains_key(&id) {
                return Err(
                    Error::input(format!("agent `{}` is in another file too", excerpt(&id))).remedy(one_recording)
                );
            }
            let index = self.agent(&id, Some(file.groups.get_index(group).map_or("", String::as_str)))?;
            self.agents[index].samples = samples;
        }
        self.rows += file.rows;
        if self.rows > MAX_ROWS {
            return Err(limits::too_many("rows in its folder", MAX_ROWS));
        }
        self.fps = self.fps.or(file.fps);
        self.on_dial |= file.on_dial;
        self.storeys.join(file.storeys);
        self.missing += file.missing;
        self.repeats += file.repeats;
        for (ours, theirs) in [(&mut self.notes, file.notes), (&mut self.warnings, file.warnings)] {
            for remark in theirs {
                if ours.len() < MAX_REMARKS && !ours.contains(&remark) {
                    ours.push(remark);
                }
            }
        }
        Ok(())
    }

    fn sort(&mut self) -> Result<()> {
        for (id, agent) in &mut self.agents {
            self.repeats += sort_and_drop_repeats(id, &mut agent.samples, self.clock)?;
        }
        Ok(())
    }

    /// Moves the times after midnight to the next day.
    fn pass_midnight(&mut self) {
        let Clock::Time { per_second } = self.clock else { return };
        let times = self.agents.values().map(|agent| agent.samples.iter().map(|sample| sample.clock / per_second));
        match midnight::find(times, self.on_dial) {
            Midnight::NotPassed => {}
            Midnight::Passed { start } => {
                let all = self.agents.values_mut().flat_map(|agent| &mut agent.samples);
                all.filter(|sample| sample.clock / per_second < start)
                    .for_each(|sample| sample.clock += DAY_S * per_second);
                self.notes.push("the clock passes midnight: the times after it are read as the next day's".to_owned());
            }
            Midnight::Unclear => self.warnings.push(
                "the times of day go round the clock, and are read as one day; if they pass midnight, add the dates"
                    .to_owned(),
            ),
        }
    }

    /// Ids that look like slips of typing for each other, such as `Ann` and `ann.`.
    fn twin_ids(&self) -> Option<String> {
        let mut seen = HashMap::new();
        let mut names = self.agents.keys().filter(|id| id.contains(char::is_alphabetic) && id.chars().nth(1).is_some());
        names.find_map(|id| {
            let twin = seen.insert(id.trim_end_matches(['.', ',', ';']).to_lowercase(), id)?;
            Some(format!("the ids `{}` and `{}` are read as two agents", excerpt(twin), excerpt(id)))
        })
    }

    /// Converts to metres and seconds, sorts, and splits tracks at gaps.
    pub(super) fn finish(mut self, options: &ReadOptions) -> Result<Reading> {
        self.agents.retain(|_, agent| !agent.samples.is_empty());
        if self.agents.is_empty() {
            return Err(Error::input(format!("there are no positions in its {}", count(self.rows, "row"))));
        }
        let (per_second, per_metre) = self.scales(options)?;
        self.pass_midnight();
        self.warnings.extend(self.storeys.warning(options.homography.is_none().then_some(per_metre)));
        self.warnings.extend(self.twin_ids());
        if let Some(option) = self.ids_option.take() {
            self.sort().map_err(|error| error.remedy(format!("name the column of ids, as in {option}")))?;
            self.warnings.push("there is no column of ids: all rows are read as one agent".to_owned());
        } else {
            self.sort()?;
        }
        let homography = options.homography.as_deref().map(Homography::read).transpose()?;
        // The order of rows must not matter, so agents are sorted: numbers by value, then names.
        self.agents.sort_by_cached_key(|id, _| (id.parse::<i64>().map_err(|_| ()), id.clone()));

        let mut tracks = Vec::with_capacity(self.agents.len());
        let mut groups = IndexSet::new();

        for (id, agent) in std::mem::take(&mut self.agents) {
            let place = |sample: &Sample| {
                let ground = homography.as_ref().map_or(sample.position, |matrix| matrix.apply(sample.position));
                ground.map(|value| value / per_metre)
            };
            let times = agent.samples.iter().map(|sample| sample.clock / per_second).collect();
            let positions = agent.samples.iter().map(place).collect();
            tracks.push(Track { id, group: groups.insert_full(agent.group).0, times, positions });
        }
        let agents = tracks.len();
        let three_d = self.uses_z && tracks.iter().flat_map(|track| &track.positions).any(|p| p[2] != 0.0);
        if !matches!(self.format, Format::UcyVsp | Format::VadereTraj) {
            self.warnings.extend(gaps::doubt(&tracks));
            tracks = gaps::split(tracks)?;
        }
        let gaps = tracks.len() - agents;
        let mut groups: Vec<String> = groups.iter().filter_map(|&old| self.groups.get_index(old).cloned()).collect();
        if groups.iter().all(String::is_empty) {
            groups.clear();
        }
        for (number, noun, consequence) in [
            (self.missing, "row", "without a position: skipped"),
            (self.repeats, "repeated row", "dropped"),
            (gaps, "gap", "in time: a track is split there"),
        ] {
            if number > 0 {
                self.warnings.push(format!("{} {consequence}", count(number, noun)));
            }
        }
        let tracks = Tracks { companions: Vec::new(), tracks, groups, fps: self.fps, three_d, geometry: self.geometry };
        tracks.check()?;
        let Self { format, rows, notes, warnings, .. } = self;
        Ok(Reading { tracks, format, rows, agents, gaps, notes, warnings })
    }

    /// Clock ticks per second and file units per metre. Whatever is missing is asked for in one message.
    fn scales(&mut self, options: &ReadOptions) -> Result<(f64, f64)> {
        let (per_second, unit) = (self.per_second(options)?, self.unit(options)?);
        let mut lacking = IndexMap::new();
        if per_second.is_none() {
            lacking.insert("its frame rate", options.spell("fps", "N"));
        }
        if unit.is_none() && self.length == Some(Length::Pixels) {
            lacking.insert("where its pixels are on the ground", options.spell("homography", "FILE"));
        } else if unit.is_none() {
            lacking.insert("its unit of length", options.spell("unit", "m|cm|mm"));
        }
        per_second.zip(unit.map(Unit::per_metre)).ok_or_else(|| {
            let (what, how): (Vec<_>, Vec<_>) = lacking.into_iter().unzip();
            Error::input(format!("the file does not state {}", what.join(" or ")))
                .remedy(format!("give {}", how.join(" and ")))
        })
    }

    fn per_second(&mut self, options: &ReadOptions) -> Result<Option<f64>> {
        if let Some(given) = options.fps {
            let option = options.spell("fps", &given.to_string());
            limits::check_fps(given).map_err(|error| error.remedy(format!("correct {option}")))?;
            match self.fps {
                Some(stated) if (stated - given).abs() > FPS_TOLERANCE * given => {
                    return Err(Error::input(format!("the file has {stated} frames per second, not {given}"))
                        .remedy(format!("leave out {option}, or correct the file")));
                }
                None if self.clock == Clock::Frames => self.fps = Some(given),
                None => self.warnings.push(format!("the file has times, not frames: {option} is not used")),
                Some(_) => {}
            }
        }
        self.fps.map(limits::check_fps).transpose()?;
        Ok(match self.clock {
            Clock::Frames => self.fps,
            Clock::Time { per_second } => Some(per_second),
        })
    }

    fn unit(&self, options: &ReadOptions) -> Result<Option<Unit>> {
        match (self.length, options.unit, &options.homography) {
            (Some(Length::Ground(stated)), _, Some(_)) => {
                Err(Error::input(format!("the file is in {stated} already, and a homography is for pixels"))
                    .remedy(format!("leave out {}", options.spell("homography", "FILE"))))
            }
            (Some(Length::Ground(stated)), Some(given), None) if stated != given => {
                Err(Error::input(format!("the file is in {stated}, not in {given}"))
                    .remedy(format!("leave out {}, or correct the file", options.spell("unit", &given.to_string()))))
            }
            (Some(Length::Ground(stated)), _, None) => Ok(Some(stated)),
            (_, given, Some(_)) => Ok(Some(given.unwrap_or(Unit::M))),
            (Some(Length::Pixels), _, None) => Ok(None),
            (None, given, None) => Ok(given),
        }
    }
}

/// Sorts by time, and counts the samples dropped as exact repeats. Two places at one time are an error.
fn sort_and_drop_repeats(id: &str, samples: &mut Vec<Sample>, clock: Clock) -> Result<usize> {
    samples.sort_unstable_by(|a, b| a.clock.total_cmp(&b.clock).then(a.line.cmp(&b.line)));
    if let Some([a, b]) =
        samples.windows(2).find(|two| two[0].clock == two[1].clock && two[0].position != two[1].position)
    {
        let when = if clock == Clock::Frames { "frame" } else { "time" };
        let message = format!("agent `{}` is in two places at {when} {}", excerpt(id), a.clock);
        let error = match a.line {
            0 => Error::input(message),
            first => Error::input(format!("{message}, here and on line {first}")).at_line(b.line as usize),
        };
        let shared = samples.windows(2).filter(|two| two[0].clock == two[1].clock).count();
        return Err(error.remedy(match (shared, clock) {
            (1, _) => "remove one of the rows, or give each agent an id of its own".to_owned(),
            (_, Clock::Frames) => format!("{shared} of its rows repeat a frame: give each agent an id of its own"),
            _ => format!(
                "{shared} of its rows repeat a time: if the times are rounded, write them with more decimals or add a \
                 column `frame`; otherwise give each agent an id of its own"
            ),
        }));
    }
    let before = samples.len();
    samples.dedup_by_key(|sample| sample.clock);
    Ok(before - samples.len())
}
