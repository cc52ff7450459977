//! A scenario from a recording: the real formation at one moment, and the flow grid and exits of all its tracks.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use toml::Value;

use super::compass::{self, Directions, POINTS};
use super::grid::{ARROWS, Frame, OUT_OF_BOUNDS, PLAIN};
use super::groups::velocity_at;
use super::settings::{Condition, Person};
use crate::error::{Error, Result};
use crate::geometry::point::{distance, length};
use crate::geometry::{Floor, Geometry, Origin, Point};
use crate::trajectory::{Track, Tracks};

/// Seconds between the points of a track that mark cells.
const STEP: f64 = 0.1;
/// Slower motion, in metres per second, has no direction.
const MOVING: f64 = 0.2;
/// A group stands if its members' mean speed is below [`MOVING`], from this many seconds before the moment to as many
/// after it.
const WINDOW: f64 = 2.0;
/// Someone who is still faces along their last step of this many metres, or else their next.
const STRIDE: f64 = 0.5;
/// A direction belongs to a cell's flow if it has at least this share of the crossings of the commonest one.
const FLOW_SHARE: f64 = 0.25;
/// The radius of an exit, in metres. The ends of tracks are gathered in squares of twice that.
const EXIT_RADIUS: f64 = 1.0;
/// An exit has at least this share of the ends, which also bounds their number.
const EXIT_SHARE: f64 = 0.02;
/// People are moved this many metres clear of the walls, and exits twice as far.
const CLEARANCE: f32 = 0.2;
/// The least distance between strangers whom the rules place, in metres.
const SPACING: f64 = 0.5;
/// The episode lasts as long as it takes to cross the grid at this speed, and [`GRACE`] seconds more.
const SLOW_WALK: f64 = 0.7;
const GRACE: f64 = 20.0;
/// The scenario's walkers start no faster than this, which is below a pedestrian's top speed.
const MAX_START_SPEED: f64 = 2.0;

/// What a recording says about a formation.
pub(crate) struct Survey {
    /// The moment of the formation, on the recording's clock.
    pub time: f64,
    /// How many people were moved off a wall.
    pub moved: usize,
    people: Vec<Person>,
    /// The walkers' mean speed.
    speed: f64,
    frame: Frame,
    /// For each cell that anyone entered, its flow: empty if nobody moved there.
    flows: Vec<Option<Directions>>,
    exits: Vec<Point>,
    /// The keys of `[world]`.
    world: String,
}

impl Survey {
    /// Without a `time`, it takes the first moment with the most people in view. `cell` is in metres.
    pub(crate) fn new(tracks: &Tracks, groups: &[Vec<String>], time: Option<f64>, cell: f64) -> Result<Self> {
        let time = time.unwrap_or_else(|| busiest(tracks));
        let origin = tracks.origin();
        let floor = tracks.geometry.as_ref().map(|plan| tracks.floor(plan, origin)).unwrap_or_default();
        // The nearest place with that much room, unless it is the point itself.
        let off_walls = |point: Point, clearance: f32| {
            let local = origin.to_local(point).into();
            floor.limits.nearest_free(local, clearance).filter(|&free| free != local).map(|free| origin.to_user(free))
        };
        let frame = frame(tracks, cell)?;
        let present: Vec<&Track> = tracks.tracks.iter().filter(|track| covers(track, time)).collect();
        if present.is_empty() {
            let (first, last) = tracks.time_span();
            return Err(Error::input(format!("nobody is in view at {time} s")).remedy(format!(
                "the recording runs from {first} to {last} s, and is busiest at --time {}",
                busiest(tracks)
            )));
        }
        let mut people = people(&present, groups, time);
        let mut moved = 0;
        for person in &mut people {
            let free = off_walls(person.at, CLEARANCE);
            moved += usize::from(free.is_some());
            person.at = free.unwrap_or(person.at);
        }
        let walkers = present.iter().zip(&people).filter(|(_, person)| !person.standing);
        let speeds: Vec<f64> = walkers.map(|(track, _)| length(velocity_at(track, time))).collect();
        Ok(Self {
            time,
            moved,
            people,
            speed: (speeds.iter().fold(0.0, |sum, speed| sum + speed) / speeds.len().max(1) as f64)
                .min(MAX_START_SPEED),
            frame,
            flows: flows(tracks, frame),
            exits: exits(tracks, |point| off_walls(point, 2.0 * CLEARANCE)),
            world: tracks.geometry.as_ref().map(|plan| world(plan, &floor, origin)).unwrap_or_default(),
        })
    }

    /// The text of a scenario file that stands alone.
    pub(crate) fn scenario(&self, description: &str, condition: Condition) -> String {
        let Self { frame, speed, world, .. } = self;
        let crossing = distance(frame.origin, frame.point(frame.columns as f64, frame.rows as f64)) / SLOW_WALK;
        let (rows, legend) = self.rows();
        let exits = self.exits.iter().map(|&at| format!("{{ center = {}, radius = {EXIT_RADIUS} }}", pair(at)));
        format!(
            "description = {}\nduration = {}\n\n{world}\
             [objectives]\nunfinished = 100\nescape_time = 1\ncollisions = 1\n\n\
             [group.people]\nbody = \"pedestrian\"\nspacing = {SPACING}\nspeed = {speed:.2}\n\n\
             [group.people.formation]\ncondition = {}\npeople = {}\nexits = {}\ncell = {}\norigin = {}\nrows = {}\n\n\
             [group.people.formation.legend]\n{legend}",
            Value::from(description),
            (crossing + GRACE).ceil(),
            Value::from(condition.name()),
            list(self.people.iter().map(entry)),
            list(exits),
            frame.side,
            pair(frame.origin),
            list(rows.iter().map(|row| format!("'{row}'"))),
        )
    }

    /// The grid as characters, and the lines of their legend.
    fn rows(&self) -> (Vec<String>, String) {
        let mut symbols: HashMap<Directions, char> = ARROWS.iter().map(|&(symbol, flow)| (flow, symbol)).collect();
        symbols.insert(Directions(0), PLAIN);
        // Accented letters follow the plain ones, so that there is one for each of the 256 sets.
        let mut spare =
            ('a'..='z').chain('A'..='Z').chain('0'..='9').chain('\u{100}'..).filter(|&letter| letter != 'v');
        let mut legend = String::new();
        let mut symbol = |flow: Directions| {
            *symbols.entry(flow).or_insert_with(|| {
                let letter = spare.next().unwrap_or(PLAIN);
                legend += &format!("\"{letter}\" = {:?}\n", flow.to_degrees());
                letter
            })
        };
        let rows = self.flows.chunks(self.frame.columns).rev();
        let rows = rows.map(|row| row.iter().map(|flow| flow.map_or(OUT_OF_BOUNDS, &mut symbol)).collect()).collect();
        (rows, legend)
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[\n{}]", items.map(|item| format!("    {item},\n")).collect::<String>())
}

fn pair(point: Point) -> String {
    format!("{:?}", point.map(|value| (value * 1e3).round() / 1e3 + 0.0))
}

fn entry(Person { id, at, heading, companions, standing }: &Person) -> String {
    let id = Value::from(id.as_deref().unwrap_or_default());
    let companions = companions.map(|number| format!(", companions = {number}")).unwrap_or_default();
    let standing = if *standing { ", standing = true" } else { "" };
    format!("{{ id = {id}, at = {}, heading = {heading:.1}{companions}{standing} }}", pair(*at))
}

fn span(track: &Track) -> [f64; 2] {
    [track.times[0], track.times[track.times.len() - 1]]
}

fn covers(track: &Track, time: f64) -> bool {
    let [first, last] = span(track);
    (first - 1e-6..=last + 1e-6).contains(&time)
}

fn busiest(tracks: &Tracks) -> f64 {
    let mut changes: Vec<(f64, i64)> =
        tracks.tracks.iter().flat_map(|track| span(track).into_iter().zip([1, -1])).collect();
    changes.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    let (mut count, mut most, mut moment) = (0, 0, 0.0);
    for (time, change) in changes {
        count += change;
        if count > most {
            (most, moment) = (count, time);
        }
    }
    moment
}

/// The cells, on multiples of their side, that cover all tracks.
fn frame(tracks: &Tracks, side: f64) -> Result<Frame> {
    let [x, y] = [0, 1].map(|axis| {
        let values = tracks.tracks.iter().flat_map(|track| &track.positions).map(|position| position[axis]);
        [values.clone().fold(f64::INFINITY, f64::min), values.fold(f64::NEG_INFINITY, f64::max)]
    });
    let [x, y] = [x, y].map(|ends| ends.map(|value| (value / side).floor()));
    Frame::new([x[0] * side, y[0] * side], side, [x[1] - x[0] + 1.0, y[1] - y[0] + 1.0])
}

/// Those who are `present`. A group counts only its members who are in view.
fn people(present: &[&Track], groups: &[Vec<String>], time: f64) -> Vec<Person> {
    let group_of: HashMap<&str, usize> =
        groups.iter().enumerate().flat_map(|(group, ids)| ids.iter().map(move |id| (id.as_str(), group))).collect();
    let mut blocs: IndexMap<usize, Vec<usize>> = IndexMap::new();
    for (index, track) in present.iter().enumerate() {
        blocs.entry(group_of.get(track.id.as_str()).copied().unwrap_or(groups.len() + index)).or_default().push(index);
    }
    let person = |track: &&Track| {
        let (at, heading) = (track.position_at(time), compass::degrees(facing(track, time)));
        Person { id: Some(track.id.clone()), at, heading, companions: None, standing: false }
    };
    let mut people: Vec<Person> = present.iter().map(person).collect();
    let mut number = 0;
    for members in blocs.values() {
        number += u32::from(members.len() > 1);
        let standing =
            members.iter().map(|&index| pace(present[index], time)).sum::<f64>() < MOVING * members.len() as f64;
        for &index in members {
            (people[index].companions, people[index].standing) = ((members.len() > 1).then_some(number), standing);
        }
    }
    people
}

/// The speed as the crow flies, over the window around `time`.
fn pace(track: &Track, time: f64) -> f64 {
    let [first, last] = span(track);
    let (from, to) = ((time - WINDOW).max(first), (time + WINDOW).min(last));
    if to > from { distance(track.position_at(from), track.position_at(to)) / (to - from) } else { 0.0 }
}

/// A vector along which someone faces, as far as their motion tells.
fn facing(track: &Track, time: f64) -> Point {
    let (here, velocity) = (track.position_at(time), velocity_at(track, time));
    if length(velocity) >= MOVING {
        return velocity;
    }
    let (past, future) = track.positions.split_at(track.times.partition_point(|&sample| sample < time));
    let arrivals = past.iter().rev().map(|&[x, y, _]| [here[0] - x, here[1] - y]);
    let departures = future.iter().map(|&[x, y, _]| [x - here[0], y - here[1]]);
    arrivals.chain(departures).find(|&step| length(step) >= STRIDE).unwrap_or(velocity)
}

fn flows(tracks: &Tracks, frame: Frame) -> Vec<Option<Directions>> {
    let mut crossings: BTreeMap<usize, [u32; POINTS as usize]> = BTreeMap::new();
    for track in &tracks.tracks {
        let [first, last] = span(track);
        // A slow walker counts no more than a fast one: once for each direction in each visit.
        let (mut latest, mut counted) = (None, Directions(0));
        for step in 0..=((last - first) / STEP).ceil() as usize {
            let time = (first + step as f64 * STEP).min(last);
            let Some(cell) = frame.index_at(track.position_at(time)) else { continue };
            if latest.replace(cell) != Some(cell) {
                counted = Directions(0);
            }
            let (counts, velocity) = (crossings.entry(cell).or_default(), velocity_at(track, time));
            let point = compass::nearest(velocity);
            if length(velocity) >= MOVING && !counted.has(point) {
                counts[point as usize] += 1;
                counted.0 |= 1 << point;
            }
        }
    }
    let mut flows = vec![None; frame.count()];
    for (cell, counts) in crossings {
        let least = (FLOW_SHARE * f64::from(counts.into_iter().max().unwrap_or(0))).max(1.0);
        flows[cell] = Some(Directions::such_that(|point| f64::from(counts[point as usize]) >= least));
    }
    flows
}

/// The places where tracks end. A track that the recording's end cuts off counts only if all are cut off.
fn exits(tracks: &Tracks, off_walls: impl Fn(Point) -> Option<Point>) -> Vec<Point> {
    let end_of = |track: &Track| track.position_at(span(track)[1]);
    let last_of_each: IndexMap<&str, &Track> = tracks.tracks.iter().map(|track| (track.id.as_str(), track)).collect();
    let has_moved = |track: &&Track| distance(track.position_at(track.times[0]), end_of(track)) > EXIT_RADIUS;
    let stop = tracks.time_span().1;
    let (left, cut): (Vec<&Track>, _) =
        last_of_each.into_values().filter(has_moved).partition(|track| !covers(track, stop));
    let leavers = if left.is_empty() { cut } else { left };
    let mut squares: BTreeMap<[i64; 2], Vec<Point>> = BTreeMap::new();
    for end in leavers.iter().map(|track| end_of(track)) {
        squares.entry(end.map(|value| (value / (2.0 * EXIT_RADIUS)).floor() as i64)).or_default().push(end);
    }
    let mut squares: Vec<Vec<Point>> = squares.into_values().collect();
    squares.sort_by_key(|ends| std::cmp::Reverse(ends.len()));
    let mut exits: Vec<Point> = Vec::new();
    for ends in squares {
        if !exits.is_empty() && (ends.len() as f64) < EXIT_SHARE * leavers.len() as f64 {
            break;
        }
        let mean = [0, 1].map(|axis| ends.iter().map(|end| end[axis]).sum::<f64>() / ends.len() as f64);
        let exit = off_walls(mean).unwrap_or(mean);
        if exits.iter().all(|&other| distance(other, exit) > EXIT_RADIUS) {
            exits.push(exit);
        }
    }
    exits
}

/// The `[world]` table. If people come and go through the plan's outline, the floor includes the porches there.
fn world(plan: &Geometry, floor: &Floor, origin: Origin) -> String {
    if floor.openings.is_empty() {
        return format!("[world]\ngeometry = {}\n\n", Value::from(plan.to_wkt()));
    }
    let shape = |key: &str, points: &[Point]| format!("{{ {key} = {points:?} }}");
    let holes = plan.areas.iter().flat_map(|area| &area.holes).map(|hole| shape("polygon", hole));
    let lines =
        floor.limits.thin_chains().map(|chain| Vec::from_iter(chain.into_iter().map(|at| origin.to_user_rounded(at))));
    let lines = lines.filter(|line| line.iter().any(|&point| point != line[0])).map(|line| shape("line", &line));
    format!("[world]\nobstacles = {}\n\n", list(lines.chain(holes)))
}
