//! What a column's name means, and which column holds what.

use super::super::samples::Length;
use super::super::{Columns, ReadOptions};
use crate::error::{Error, Result};
use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Id,
    Frame,
    Time,
    X,
    Y,
    Z,
    Group,
    EndTime,
    EndX,
    EndY,
}

const ROLES: [Role; 10] =
    [Role::Id, Role::Frame, Role::Time, Role::X, Role::Y, Role::Z, Role::Group, Role::EndTime, Role::EndX, Role::EndY];

const WALKERS: [&str; 17] = [
    "ped",
    "pedestrian",
    "pers",
    "person",
    "agent",
    "track",
    "tracking",
    "traj",
    "trajectory",
    "object",
    "obj",
    "particle",
    "subject",
    "participant",
    "individual",
    "walker",
    "vehicle",
];
const PLACES: [&str; 13] = [
    "pos",
    "position",
    "coord",
    "coordinate",
    "loc",
    "location",
    "center",
    "centre",
    "centroid",
    "world",
    "start",
    "p",
    "est",
];

/// What a word of lower-case letters and digits names, and whether it gives way to a more usual name for the same.
fn role_of(word: &str) -> Option<(Role, bool)> {
    let joined = |core: &str, others: &[&str]| {
        [word.strip_prefix(core), word.strip_suffix(core)].iter().flatten().any(|rest| others.contains(rest))
    };
    let axis = |letter: &str| word == letter || joined(letter, &PLACES);
    let numbered =
        |others: &[&str]| ["id", "no", "nr", "num", "number", "index", "idx"].iter().any(|n| joined(n, others));
    Some(match word {
        "id" | "pid" => (Role::Id, false),
        "frame" | "fr" => (Role::Frame, false),
        "f" | "frames" | "step" | "timestep" | "tick" => (Role::Frame, true),
        "time" | "t" | "simtime" | "simulationtime" => (Role::Time, false),
        "timestamp" | "seconds" | "sec" | "secs" | "elapsed" | "elapsedtime" | "zeit" => (Role::Time, true),
        "group" | "groupid" => (Role::Group, false),
        "endtime" => (Role::EndTime, false),
        "endx" => (Role::EndX, false),
        "endy" => (Role::EndY, false),
        _ if numbered(&["frame"]) => (Role::Frame, false),
        _ if numbered(&WALKERS) => (Role::Id, false),
        _ if word == "name" || WALKERS.contains(&word) => (Role::Id, true),
        _ if axis("x") => (Role::X, word != "x"),
        _ if axis("y") => (Role::Y, word != "y"),
        _ if axis("z") => (Role::Z, word != "z"),
        _ => return None,
    })
}

/// Clock ticks per second, in a unit of time.
pub(super) fn per_second(unit: &str) -> Option<f64> {
    Some(match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "ms" | "msec" | "millis" | "milliseconds" => 1e3,
        "us" | "µs" | "microseconds" => 1e6,
        "ns" | "nanoseconds" => 1e9,
        "min" | "minutes" => 1.0 / 60.0,
        _ => return None,
    })
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub index: usize,
    /// As the name gives it, in lower case; it may be one that we do not know.
    pub unit: Option<String>,
}

/// The meaning of a name such as `PosX`, `x/cm`, `Time (ms)` or `startX-PID1`.
struct Meaning {
    role: Role,
    weak: bool,
    unit: Option<String>,
}

impl Meaning {
    fn of(name: &str) -> Option<Self> {
        if name.len() > 80 {
            return None;
        }
        let name = name.to_lowercase();
        // Vadere adds the number of the processor that wrote the column.
        let name = name.split_once("-pid").map_or(&*name, |(stem, _)| stem);
        let (stem, bracketed) = name.split_once(['(', '[', '/']).unwrap_or((name, ""));
        let words = |text: &str| -> Vec<String> {
            text.split(|c: char| !c.is_alphanumeric()).filter(|w| !["", "in"].contains(w)).map(str::to_owned).collect()
        };
        let (mut stem, mut unit) = (words(stem), Some(words(bracketed).join("/")).filter(|unit| !unit.is_empty()));
        if unit.is_none() && stem.len() > 1 {
            let foreign = ["ft", "feet", "km", "inch", "inches"];
            unit = stem.pop_if(|w| Length::named(w).is_some() || per_second(w).is_some() || foreign.contains(&&**w));
        }
        role_of(&stem.concat()).map(|(role, weak)| Self { role, weak, unit })
    }
}

pub(super) fn is_known(name: &str) -> bool {
    Meaning::of(name).is_some()
}

/// Whether these names are a table's header: they have both coordinates, are all known, or include all that the
/// user named.
pub(super) fn is_header(names: &[&str], wishes: &Wishes) -> bool {
    let has = |role| names.iter().any(|name| Meaning::of(name).is_some_and(|meaning| meaning.role == role));
    let mut named = wishes.0.iter().filter_map(|wish| wish.name.as_deref().filter(|_| wish.index.is_none())).peekable();
    (has(Role::X) && has(Role::Y))
        || names.iter().all(|name| is_known(name))
        || (named.peek().is_some() && named.all(|name| find(names, name).is_some()))
}

fn find(names: &[&str], name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    names.iter().position(|other| other.to_lowercase() == name)
}

/// One entry of [`Columns`]. In a list it has both a name and an index.
struct Wish {
    meaning: Meaning,
    name: Option<String>,
    index: Option<usize>,
}

/// What the user says about the columns.
#[derive(Default)]
pub(super) struct Wishes(Vec<Wish>);

impl Wishes {
    pub(super) fn parse(Columns(text): &Columns) -> Result<Self> {
        let entries: Vec<&str> = if text.contains([',', '=']) {
            text.split(',').map(str::trim).collect()
        } else {
            text.split_whitespace().collect()
        };
        let mut wishes: Vec<Wish> = Vec::new();
        for (place, entry) in entries.into_iter().enumerate() {
            let (role, name, index) = match entry.split_once('=').map(|(role, column)| (role.trim(), column.trim())) {
                None if !is_known(entry) => continue,
                None => (entry, Some(entry), Some(place)),
                Some((role, column)) => match column.parse::<usize>() {
                    Ok(0) => return Err(Error::input(format!("`{entry}`: columns are counted from 1"))),
                    Ok(number) => (role, None, Some(number - 1)),
                    Err(_) => (role, Some(column), None),
                },
            };
            let known = ["id", "frame", "time", "x", "y", "z", "group"];
            let meaning = Meaning::of(role).ok_or_else(|| crate::error::unknown_name("kind of column", role, known))?;
            if wishes.iter().any(|wish| wish.meaning.role == meaning.role) {
                return Err(Error::input(format!("the columns `{text}` name `{role}` twice")));
            }
            wishes.push(Wish { meaning, name: name.map(str::to_owned), index });
        }
        if wishes.is_empty() {
            return Err(Error::input(format!("the columns `{text}` name none of id, frame, time, x and y")));
        }
        Ok(Self(wishes))
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.0.iter().any(|wish| wish.meaning.role == role)
    }
}

/// Which column holds what.
#[derive(Default)]
pub(super) struct Roles([Option<Column>; ROLES.len()]);

impl Roles {
    /// The user's wishes, and for the rest what the header's `names` mean.
    pub(super) fn assign(names: &[&str], wishes: &Wishes, options: &ReadOptions) -> Result<Self> {
        let meanings: Vec<Option<Meaning>> = names.iter().map(|name| Meaning::of(name)).collect();
        let mut roles = Self::default();
        // A list of words that are all in the header picks columns by name, in whatever order it has them.
        let by_name = wishes.0.iter().all(|wish| wish.name.as_ref().is_none_or(|name| find(names, name).is_some()));
        for Wish { meaning, name, index } in &wishes.0 {
            let named = name.as_ref().filter(|_| by_name || index.is_none()).and_then(|name| find(names, name));
            let index = named.or(*index).ok_or_else(|| {
                crate::error::unknown_name("column", name.as_deref().unwrap_or(""), names.iter().map(|n| excerpt(n)))
            })?;
            if roles.0.iter().flatten().any(|column| column.index == index) {
                return Err(Error::input(format!("column {} is given two meanings", index + 1)));
            }
            let stated = names.get(index).and_then(|name| unit_in(name, meaning.role));
            roles.0[meaning.role as usize] = Some(Column { index, unit: meaning.unit.clone().or(stated) });
        }
        for role in ROLES {
            let is_clock = matches!(role, Role::Frame | Role::Time);
            if wishes.has(role) || (is_clock && (wishes.has(Role::Frame) || wishes.has(Role::Time))) {
                continue;
            }
            let free = |index: usize| roles.0.iter().flatten().all(|column| column.index != index);
            let mut fitting: Vec<(usize, &Meaning)> = (meanings.iter().enumerate())
                .filter_map(|(index, meaning)| {
                    Some((index, meaning.as_ref().filter(|m| m.role == role && free(index))?))
                })
                .collect();
            fitting.sort_by_key(|(_, meaning)| meaning.weak);
            if let [(a, first), (b, second), ..] = fitting[..]
                && first.weak == second.weak
            {
                let (role, a, b) = (format!("{role:?}").to_lowercase(), names[a], names[b]);
                return Err(Error::input(format!("both `{a}` and `{b}` could be the column for {role}"))
                    .remedy(format!("choose with {}", options.spell("columns", &format!("{role}={b}")))));
            }
            roles.0[role as usize] = fitting.first().map(|&(index, m)| Column { index, unit: m.unit.clone() });
        }
        Ok(roles)
    }

    pub(super) fn get(&self, role: Role) -> Option<&Column> {
        self.0[role as usize].as_ref()
    }

    pub(super) fn index(&self, role: Role) -> Option<usize> {
        self.get(role).map(|column| column.index)
    }

    /// How many cells a row needs.
    pub(super) fn width(&self) -> usize {
        self.0.iter().flatten().map(|column| column.index + 1).max().unwrap_or(0)
    }

    /// Takes in a line of units under the header.
    pub(super) fn set_units(&mut self, units: &[&str]) {
        for column in self.0.iter_mut().flatten().filter(|column| column.unit.is_none()) {
            column.unit = units.get(column.index).map(|unit| plain_unit(unit)).filter(|unit| !unit.is_empty());
        }
    }
}

/// `[M]` as `m`.
pub(super) fn plain_unit(cell: &str) -> String {
    cell.trim_matches(['(', ')', '[', ']']).to_lowercase()
}

/// The unit that ends any name, such as `East (cm)`, if it suits the role.
fn unit_in(name: &str, role: Role) -> Option<String> {
    let name = name.to_lowercase();
    let (_, unit) = name.trim_end_matches([')', ']']).rsplit_once(|c: char| !c.is_alphanumeric())?;
    let suits = if role == Role::Time { per_second(unit).is_some() } else { Length::named(unit).is_some() };
    suits.then(|| unit.to_owned())
}

pub(super) fn has_clock(names: &[String]) -> bool {
    names.iter().filter_map(|name| Meaning::of(name)).any(|meaning| matches!(meaning.role, Role::Frame | Role::Time))
}
