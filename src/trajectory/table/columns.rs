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

impl Role {
    pub(super) fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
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

/// How usual a name is. It gives way to a more usual one for the same column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Usual,
    Other,
    /// That of one simulator.
    Rare,
}

/// What a word of lower-case letters and digits names.
fn role_of(word: &str) -> Option<(Role, Rank)> {
    use Rank::{Other, Rare, Usual};
    let joined = |core: &str, others: &[&str]| {
        [word.strip_prefix(core), word.strip_suffix(core)].iter().flatten().any(|rest| others.contains(rest))
    };
    let axis = |(letter, role): (&str, Role)| {
        let rare = joined(letter, &WALKERS) || joined(letter, &["coordcent"]);
        let ranks = [(word == letter, Usual), (joined(letter, &PLACES), Other), (rare, Rare)];
        ranks.into_iter().find_map(|(fits, rank)| fits.then_some((role, rank)))
    };
    let numbered =
        |others: &[&str]| ["id", "no", "nr", "num", "number", "index", "idx"].iter().any(|n| joined(n, others));
    Some(match word {
        "id" | "pid" => (Role::Id, Usual),
        "frame" | "fr" => (Role::Frame, Usual),
        "f" | "frames" | "step" | "timestep" | "tick" => (Role::Frame, Other),
        "time" | "t" | "simtime" | "simulationtime" => (Role::Time, Usual),
        "timestamp" | "seconds" | "sec" | "secs" | "elapsed" | "elapsedtime" | "zeit" => (Role::Time, Other),
        "simsec" | "timesteptime" => (Role::Time, Rare),
        "group" | "groupid" => (Role::Group, Usual),
        "endtime" => (Role::EndTime, Usual),
        "endx" => (Role::EndX, Usual),
        "endy" => (Role::EndY, Usual),
        _ if numbered(&["frame"]) => (Role::Frame, Usual),
        _ if numbered(&WALKERS) => (Role::Id, Usual),
        _ if word == "name" || WALKERS.contains(&word) => (Role::Id, Other),
        _ => return [("x", Role::X), ("y", Role::Y), ("z", Role::Z)].into_iter().find_map(axis),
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
        "days" => 1.0 / 86_400.0,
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
    rank: Rank,
    unit: Option<String>,
}

impl Meaning {
    fn of(name: &str) -> Option<Self> {
        if name.len() > 80 {
            return None;
        }
        // A micro sign that was not saved as UTF-8 must not leave seconds behind.
        let name = without_table(name).to_lowercase().replace("\u{fffd}s", "µs");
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
        role_of(&stem.concat()).map(|(role, rank)| Self { role, rank, unit })
    }
}

/// A name without the table that Viswalk puts before the first, as in `$PEDESTRIAN:NO`.
pub(super) fn without_table(name: &str) -> &str {
    name.strip_prefix('$').and_then(|rest| rest.split_once(':')).map_or(name, |(_, name)| name)
}

pub(super) fn is_known(name: &str) -> bool {
    Meaning::of(name).is_some()
}

/// Whether these names are a table's header: they have both coordinates, are all known, or include all that the
/// user named.
pub(super) fn is_header(names: &[&str], requests: &Requests) -> bool {
    let has = |role| names.iter().any(|name| Meaning::of(name).is_some_and(|meaning| meaning.role == role));
    let mut named =
        requests.0.iter().filter_map(|request| request.name.as_deref().filter(|_| request.index.is_none())).peekable();
    (has(Role::X) && has(Role::Y))
        || names.first().is_some_and(|name| name.starts_with("$PEDESTRIAN:"))
        || names.iter().all(|name| is_known(name))
        || (named.peek().is_some() && named.all(|name| find(names, name).is_some()))
}

/// The column with this name, in another case if none has it exactly. A letter that was not saved as UTF-8 fits any.
fn find(names: &[&str], name: &str) -> Option<usize> {
    let lower = name.to_lowercase();
    let like = |other: &&str| {
        let other = without_table(other).to_lowercase();
        let fits = |(a, b): (char, char)| a == b || (a == char::REPLACEMENT_CHARACTER && !b.is_ascii());
        other.chars().count() == lower.chars().count() && other.chars().zip(lower.chars()).all(fits)
    };
    names.iter().position(|other| *other == name).or_else(|| names.iter().position(like))
}

/// How `--columns` can name a column: by its name if a shell leaves that alone and no other has it, or by its number.
pub(super) fn handle(names: &[&str], index: usize) -> String {
    let is_plain = |name: &&&str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
            && find(names, name) == Some(index)
    };
    names.get(index).filter(is_plain).map_or_else(|| (index + 1).to_string(), |name| (*name).to_owned())
}

/// One entry of [`Columns`]. In a list it has both a name and an index.
struct Request {
    meaning: Meaning,
    name: Option<String>,
    index: Option<usize>,
}

/// What the user says about the columns.
#[derive(Default)]
pub(super) struct Requests(Vec<Request>);

impl Requests {
    pub(super) fn parse(Columns(text): &Columns) -> Result<Self> {
        let entries: Vec<&str> = if text.contains([',', '=']) {
            text.split(',').map(str::trim).collect()
        } else {
            text.split_whitespace().collect()
        };
        let mut requests: Vec<Request> = Vec::new();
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
            if requests.iter().any(|request| request.meaning.role == meaning.role) {
                return Err(Error::input(format!("the columns `{text}` name `{role}` twice")));
            }
            requests.push(Request { meaning, name: name.map(str::to_owned), index });
        }
        if requests.is_empty() {
            return Err(Error::input(format!("the columns `{text}` name none of id, frame, time, x and y")));
        }
        Ok(Self(requests))
    }

    /// Whether a column is asked for whose name starts like this.
    pub(super) fn names_one_like(&self, start: &str) -> bool {
        self.0.iter().any(|request| request.name.as_ref().is_some_and(|name| name.starts_with(start)))
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.0.iter().any(|request| request.meaning.role == role)
    }
}

/// Which column holds what.
#[derive(Default)]
pub(super) struct Roles {
    columns: [Option<Column>; ROLES.len()],
    /// What the user said, as pairs such as `x_cm=3`.
    requested: Vec<(Role, String)>,
}

impl Roles {
    /// The user's requests, and for the rest what the header's `names` mean. `read_as` has them as they are to be understood.
    pub(super) fn assign(names: &[&str], read_as: &[&str], requests: &Requests, options: &ReadOptions) -> Result<Self> {
        let meanings: Vec<Option<Meaning>> = read_as.iter().map(|name| Meaning::of(name)).collect();
        let mut roles = Self::default();
        // A list of words that are all in the header picks columns by name, in whatever order it has them.
        let by_name =
            requests.0.iter().all(|request| request.name.as_ref().is_none_or(|name| find(names, name).is_some()));
        for Request { meaning, name, index } in &requests.0 {
            let named = name.as_ref().filter(|_| by_name || index.is_none()).and_then(|name| find(names, name));
            let index = named.or(*index).ok_or_else(|| {
                crate::error::unknown_name("column", name.as_deref().unwrap_or(""), names.iter().map(|n| excerpt(n)))
            })?;
            if roles.columns.iter().flatten().any(|column| column.index == index) {
                return Err(Error::input(format!("column {} is given two meanings", index + 1)));
            }
            let unit = meaning.unit.as_ref().map(|unit| format!("_{unit}")).unwrap_or_default();
            roles.requested.push((meaning.role, format!("{}{unit}={}", meaning.role.word(), handle(names, index))));
            let stated = names.get(index).and_then(|name| unit_in(name, meaning.role));
            roles.columns[meaning.role as usize] = Some(Column { index, unit: meaning.unit.clone().or(stated) });
        }
        let (mut doubt, mut choices) = (None, Vec::new());
        for role in ROLES {
            let is_clock = matches!(role, Role::Frame | Role::Time);
            if requests.has(role) || (is_clock && (requests.has(Role::Frame) || requests.has(Role::Time))) {
                continue;
            }
            let free = |index: usize| roles.columns.iter().flatten().all(|column| column.index != index);
            let mut fitting: Vec<(usize, &Meaning)> = (meanings.iter().enumerate())
                .filter_map(|(index, meaning)| {
                    Some((index, meaning.as_ref().filter(|m| m.role == role && free(index))?))
                })
                .collect();
            fitting.sort_by_key(|(_, meaning)| meaning.rank);
            if let [(a, first), (b, second), ..] = fitting[..]
                && first.rank == second.rank
            {
                doubt.get_or_insert(format!(
                    "both `{}` and `{}` could be the column for {}",
                    names[a],
                    names[b],
                    role.word()
                ));
                choices.push((role, format!("{}={}", role.word(), handle(names, b))));
            }
            roles.columns[role as usize] = fitting.first().map(|&(index, m)| Column { index, unit: m.unit.clone() });
        }
        match doubt {
            Some(doubt) => {
                Err(Error::input(doubt).remedy(format!("choose, as in {}", roles.option(&choices, options))))
            }
            None => Ok(roles),
        }
    }

    /// The option that says what the user said already, and these pairs.
    pub(super) fn option(&self, pairs: &[(Role, String)], options: &ReadOptions) -> String {
        let kept = self.requested.iter().filter(|(role, _)| pairs.iter().all(|(other, _)| other != role));
        options.spell("columns", &kept.chain(pairs).map(|(_, pair)| pair.as_str()).collect::<Vec<_>>().join(","))
    }

    /// Leaves a column unread.
    pub(super) fn remove(&mut self, role: Role) {
        self.columns[role as usize] = None;
        self.requested.retain(|(other, _)| *other != role);
    }

    pub(super) fn get(&self, role: Role) -> Option<&Column> {
        self.columns[role as usize].as_ref()
    }

    pub(super) fn index(&self, role: Role) -> Option<usize> {
        self.get(role).map(|column| column.index)
    }

    /// How many cells a row needs.
    pub(super) fn width(&self) -> usize {
        self.columns.iter().flatten().map(|column| column.index + 1).max().unwrap_or(0)
    }

    /// Takes in a line of units under the header.
    pub(super) fn set_units(&mut self, units: &[&str]) {
        for column in self.columns.iter_mut().flatten().filter(|column| column.unit.is_none()) {
            column.unit = units.get(column.index).map(|unit| plain_unit(unit)).filter(|unit| !unit.is_empty());
        }
    }
}

/// `[M]` as `m`.
pub(super) fn plain_unit(cell: &str) -> String {
    cell.trim_matches(['(', ')', '[', ']']).to_lowercase().replace("\u{fffd}s", "µs")
}

/// The unit that ends any name, such as `East (cm)`, if it suits the role.
fn unit_in(name: &str, role: Role) -> Option<String> {
    let name = name.to_lowercase().replace("\u{fffd}s", "µs");
    let (_, unit) = name.trim_end_matches([')', ']']).rsplit_once(|c: char| !c.is_alphanumeric())?;
    let suits = if role == Role::Time { per_second(unit).is_some() } else { Length::named(unit).is_some() };
    suits.then(|| unit.to_owned())
}

pub(super) fn has_clock(names: &[String]) -> bool {
    names.iter().filter_map(|name| Meaning::of(name)).any(|meaning| matches!(meaning.role, Role::Frame | Role::Time))
}

pub(super) fn has_id(names: &[String]) -> bool {
    names.iter().filter_map(|name| Meaning::of(name)).any(|meaning| meaning.role == Role::Id)
}
