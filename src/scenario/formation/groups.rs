//! Who belongs together in a recording: from a file of groups, or from the tracks alone.
//!
//! Both give lists of at least two ids. No id is in two lists, and lists and ids are in the order of the tracks.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::geometry::point::distance;
use crate::text::{self, excerpt, from_csv_text};
use crate::trajectory::{Track, Tracks};

/// Seconds from one look at the tracks to the next.
const INTERVAL: f64 = 0.4;
/// Two people are together while they are nearer than this, in metres, ...
const NEAR: f64 = 1.5;
/// ... and their velocities differ by less than this, in metres per second.
const IN_STEP: f64 = 0.5;
/// Companions are together at this many looks or more, and for half the time that the shorter track lasts.
const MIN_LOOKS: u32 = 5;
/// The most pairs of people that are ever together.
const MAX_PAIRS: usize = 5_000_000;
/// The most distances that one detection measures.
const MAX_COMPARISONS: usize = 2_000_000_000;
/// A detected group with more members is more likely a queue or a stream.
const LARGEST_LIKELY_GROUP: usize = 8;

/// The people of a recording, as sets that can be joined.
struct People<'a> {
    ids: IndexSet<&'a str>,
    parents: Vec<usize>,
}

impl<'a> People<'a> {
    fn of(tracks: &'a Tracks) -> Self {
        let ids: IndexSet<&str> = tracks.tracks.iter().map(|track| track.id.as_str()).collect();
        Self { parents: (0..ids.len()).collect(), ids }
    }

    /// The person that a cell names. Numeric tools write 7 as `7.0`, `07` or `7.0e+00`.
    fn named(&self, cell: &str) -> Option<usize> {
        let as_number = || self.ids.get_index_of(cell.parse::<f64>().ok()?.to_string().as_str());
        self.ids.get_index_of(cell).or_else(|| self.ids.get_index_of(from_csv_text(cell))).or_else(as_number)
    }

    fn root(&mut self, mut person: usize) -> usize {
        while self.parents[person] != person {
            self.parents[person] = self.parents[self.parents[person]];
            person = self.parents[person];
        }
        person
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    fn groups(mut self) -> Vec<Vec<String>> {
        let mut groups: IndexMap<usize, Vec<String>> = IndexMap::new();
        for person in 0..self.ids.len() {
            groups.entry(self.root(person)).or_default().push(self.ids[person].to_owned());
        }
        groups.into_values().filter(|group| group.len() > 1).collect()
    }
}

/// Reads the groups of `tracks` from a file with the ids of one group on each line. Lines that share an id are one
/// group. Ids that the recording lacks are left out with a warning, since it may be a part of the annotated one.
pub(crate) fn read_groups(path: &Path, tracks: &Tracks) -> Result<Vec<Vec<String>>> {
    let (groups, unknown) = parse_groups(&text::read(path)?, tracks).map_err(|error| error.in_file(path))?;
    if let Some(Unknown { line, id, count }) = unknown {
        tracing::warn!("{}:{line}: the recording has no id `{id}`; ids left out: {count}", path.display());
    }
    Ok(groups)
}

/// The first id of a file that the recording lacks, and how many there are.
#[derive(Debug, PartialEq)]
pub(crate) struct Unknown {
    pub line: usize,
    pub id: String,
    pub count: usize,
}

pub(crate) fn parse_groups(text: &str, tracks: &Tracks) -> Result<(Vec<Vec<String>>, Option<Unknown>)> {
    const FORM: &str = "write the ids of one group on each line, as `4 5 6`";
    let mut people = People::of(tracks);
    let (mut unknown, mut started) = (None::<Unknown>, false);
    for (line, row) in (1..).zip(text.lines()) {
        let cells: Vec<&str> = cells(row).take_while(|cell| !is_comment(cell)).collect();
        let is_id = |cell: &&&str| {
            people.named(cell).is_some() || cell.parse::<f64>().is_ok() || cell.chars().all(char::is_numeric)
        };
        if !started && 2 * cells.iter().filter(is_id).count() < cells.len() {
            // A title or a header. Under one that names a group's number, rows would be misread as lists of people.
            let labels = ["group", "group_id", "groupid", "companions"];
            let is_label = |cell: &&str| labels.iter().any(|label| cell.eq_ignore_ascii_case(label));
            let is_person = |cell: &&str| {
                let names = ["id", "person", "pedestrian", "agent"];
                !is_label(cell) && names.iter().any(|name| cell.to_lowercase().contains(name))
            };
            if cells.iter().any(is_label) && cells.iter().any(is_person) {
                return Err(Error::input("this table has a column of groups").at_line(line).remedy(FORM));
            }
            continue;
        }
        started |= !cells.is_empty();
        let mut first = None;
        for cell in cells {
            match people.named(cell) {
                Some(person) => people.join(*first.get_or_insert(person), person),
                None => unknown.get_or_insert_with(|| Unknown { line, id: excerpt(cell), count: 0 }).count += 1,
            }
        }
    }
    match (people.groups(), unknown) {
        (groups, Some(Unknown { line, id, .. })) if groups.is_empty() => {
            Err(Error::input(format!("the recording has no id `{id}`, and no line names two of its people"))
                .at_line(line)
                .remedy("check that the groups belong to this recording"))
        }
        (groups, None) if groups.is_empty() => {
            Err(Error::input("no line names two people of the recording").remedy(FORM))
        }
        found => Ok(found),
    }
}

/// Whether a comment begins with this cell. A spreadsheet's `#N/A` or `#REF!` stands for an id.
fn is_comment(cell: &str) -> bool {
    cell.starts_with('#') && cell != "#N/A" && !cell.ends_with(['!', '?'])
}

/// The cells of a row. Only within quotes can a cell hold a space or a separator.
fn cells(row: &str) -> impl Iterator<Item = &str> {
    let separates = |letter: char| letter.is_whitespace() || ",;|".contains(letter);
    let parts = row.split('"').enumerate();
    let cells = parts.flat_map(move |(index, part)| part.split(move |letter| index % 2 == 0 && separates(letter)));
    cells.map(str::trim).filter(|cell| !cell.is_empty())
}

/// Finds the people who walk together. More than a few who move alike are a stream of strangers.
pub(crate) fn detect_groups(tracks: &Tracks) -> Result<Vec<Vec<String>>> {
    let (groups, streams): (Vec<_>, Vec<_>) =
        moving_alike(tracks)?.into_iter().partition(|ids| ids.len() <= LARGEST_LIKELY_GROUP);
    tracing::info!("groups detected in the whole recording: {}", groups.len());
    if let Some(size) = streams.iter().map(Vec::len).max() {
        tracing::warn!("as many as {size} people move alike, and are taken as strangers; a groups file says otherwise");
    }
    Ok(groups)
}

/// The people who stay near each other and move alike. In a dense stream that is everybody.
fn moving_alike(tracks: &Tracks) -> Result<Vec<Vec<String>>> {
    let mut people = People::of(tracks);
    let start = tracks.time_span().0;
    let mut seen = vec![0_u32; people.ids.len()];
    let mut looks: Vec<(u32, usize, Point, Point)> = Vec::new();
    for track in &tracks.tracks {
        let Some(person) = people.ids.get_index_of(track.id.as_str()) else { continue };
        let [first, last] = [0, track.times.len() - 1].map(|end| (track.times[end] - start) / INTERVAL);
        for look in (first - 1e-6).ceil() as u32..=(last + 1e-6) as u32 {
            let time = start + f64::from(look) * INTERVAL;
            looks.push((look, person, track.position_at(time), velocity_at(track, time)));
            seen[person] += 1;
        }
    }
    looks.sort_by(|a, b| a.0.cmp(&b.0).then(a.2[0].total_cmp(&b.2[0])));
    let mut together: BTreeMap<(usize, usize), u32> = BTreeMap::new();
    let mut comparisons = 0;
    for (index, &(look, a, here, velocity)) in looks.iter().enumerate() {
        let beside = looks[index + 1..].iter().take_while(|other| other.0 == look && other.2[0] - here[0] < NEAR);
        for &(_, b, there, other_velocity) in beside {
            comparisons += 1;
            if distance(here, there) < NEAR && distance(velocity, other_velocity) < IN_STEP {
                *together.entry((a.min(b), a.max(b))).or_default() += 1;
            }
        }
        if together.len() > MAX_PAIRS || comparisons > MAX_COMPARISONS {
            return Err(Error::input("the crowd is too large and dense to detect groups in it")
                .remedy("give the groups in a file, or use a part of the recording"));
        }
    }
    for ((a, b), count) in together {
        if count >= MIN_LOOKS && 2 * count >= seen[a].min(seen[b]) {
            people.join(a, b);
        }
    }
    Ok(people.groups())
}

/// The mean velocity from one look before `time` to one after it, which evens out the sway of a head.
pub(super) fn velocity_at(track: &Track, time: f64) -> Point {
    let (from, to) = ((time - INTERVAL).max(track.times[0]), (time + INTERVAL).min(track.times[track.times.len() - 1]));
    let (a, b) = (track.position_at(from), track.position_at(to));
    [0, 1].map(|axis| if to > from { (b[axis] - a[axis]) / (to - from) } else { 0.0 })
}
