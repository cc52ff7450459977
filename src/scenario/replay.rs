//! A recording as a scenario: each track becomes an agent that enters and leaves where its twin did.

use super::routes::{Field, Routes, Target};
use crate::error::{Error, Result};
use crate::geometry::{Geometry, MAX_COORDINATE, Point, Vec2, Walls, sides};
use crate::text::excerpt;
use crate::trajectory::{Track, Tracks};

/// Half of a shoulder width of 0.46 m. Nobody is routed through a narrower gap.
const BODY_RADIUS: f32 = 0.23;
/// Entries and goals keep this many metres from walls.
const WALL_MARGIN: f32 = 0.15;
/// A track that ends no further than this beyond a wall is a head that leans over it.
const MAX_LEAN: f32 = 0.5;
/// The velocity at entry is the mean over this many seconds.
const ENTRY_SPAN_S: f64 = 0.5;
const ARRIVAL_RADIUS: f32 = 0.1;
/// The scale of an exit, in metres: the stretch that gives its direction, and how far to the side it may be passed.
const EXIT_SIZE: f32 = 1.0;
/// An agent that slides along a wall towards its goal comes ever nearer to the exit line, and never crosses it.
const EXIT_SLACK: f32 = 0.01;
/// Tracks times corners: each goal stores its distance from every corner.
const MAX_ROUTE_TABLE: usize = 20_000_000;

/// A recording, prepared for simulation. Time 0 is its start.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    pub walls: Walls,
    pub routes: Routes,
    pub duration: f32,
    /// One per track, in order of time.
    pub entries: Vec<Entry>,
    /// What the user should know about how the recording was taken.
    pub notes: Vec<String>,
}

/// One agent of a replay.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub id: String,
    pub time: f32,
    pub position: Vec2,
    pub velocity: Vec2,
    pub goal: Vec2,
    /// The way to `goal` along [`Replay::routes`].
    pub field: Field,
    /// The unit direction of the twin's last metre; zero if it never moved.
    pub exit_direction: Vec2,
    /// When the twin left, if it ended within a metre of its start.
    pub leaves_at: Option<f32>,
}

impl Entry {
    /// Whether `position` is at the goal, or near it and past the line there. Never, if it [`Self::leaves_at`] a time.
    pub(crate) fn has_arrived(&self, position: Vec2) -> bool {
        let past = position - self.goal;
        let reach = if past.dot(self.exit_direction) >= -EXIT_SLACK { EXIT_SIZE } else { ARRIVAL_RADIUS };
        self.leaves_at.is_none() && past.length_squared() <= reach * reach
    }
}

impl Replay {
    /// Takes the floor plan from `tracks.geometry`; without one there are no walls.
    pub(crate) fn new(tracks: &Tracks) -> Result<Self> {
        check(tracks)?;
        let no_plan = Geometry::default();
        let plan = tracks.geometry.as_ref().unwrap_or(&no_plan);
        let walls = tracks.walls(plan);
        let routes = Routes::new(&walls, BODY_RADIUS)?;
        let (people, corners) = (tracks.tracks.len(), routes.corner_count());
        if people * corners > MAX_ROUTE_TABLE {
            return Err(Error::input(format!(
                "{people} tracks times {corners} corners of walls is more than the limit of {MAX_ROUTE_TABLE}"
            ))
            .remedy("replay a part of the recording, or simplify the floor plan"));
        }

        let (start, end) = tracks.time_span();
        let mut findings = Findings::default();
        let entries = tracks.tracks.iter().map(|track| entry(track, start, &walls, &routes, &mut findings));
        let mut entries = entries.collect::<Result<Vec<Entry>>>()?;
        entries.sort_by(|a, b| a.time.total_cmp(&b.time));
        let notes = findings.notes(tracks, plan, &walls, &entries);
        let duration = (end - start) as f32;
        Ok(Self { walls, routes, duration, entries, notes })
    }
}

fn check(tracks: &Tracks) -> Result<()> {
    tracks.check()?;
    if tracks.tracks.iter().all(|track| track.times.len() < 2) {
        return Err(Error::input("there is nothing to replay: no track has two samples")
            .remedy("check which columns hold the id and the frame"));
    }
    let is_far = |track: &&Track| track.positions.iter().any(|&[x, y, _]| x.abs().max(y.abs()) > MAX_COORDINATE);
    match tracks.tracks.iter().find(is_far) {
        Some(track) => Err(Error::input(format!(
            "agent `{}` is more than {MAX_COORDINATE} m from the origin, too far to simulate precisely",
            excerpt(&track.id)
        ))
        .remedy("check the unit, and move the origin into the scene")),
        None => Ok(()),
    }
}

fn entry(track: &Track, start: f64, walls: &Walls, routes: &Routes, findings: &mut Findings) -> Result<Entry> {
    let path: Vec<Vec2> = track.positions.iter().map(|&[x, y, _]| [x, y].into()).collect();
    let (times, last) = (&track.times, path.len() - 1);
    let (Some(position), Some(goal)) = (place(walls, path.iter().copied()), place(walls, path.iter().rev().copied()))
    else {
        return Err(Error::input(format!("the floor plan has no room near agent `{}`", excerpt(&track.id)))
            .remedy("check that the plan is in metres, with the origin and axes of the tracks"));
    };
    let field = routes.towards(walls, Target::Point(goal));
    let stays = (path[last] - path[0]).length() <= EXIT_SIZE;

    let shifts = [position - path[0], goal - path[last]].map(Vec2::length);
    findings.shifts.extend(shifts.into_iter().filter(|&shift| shift > 0.0));
    findings.crossing += usize::from(path.windows(2).any(|step| walls.blocks(step[0], step[1])));
    findings.without_route += usize::from(!routes.reachable(walls, &field, position));

    let soon = times.partition_point(|&time| time < times[0] + ENTRY_SPAN_S).min(last);
    let before_exit = path.iter().rev().find(|&&point| (path[last] - point).length() >= EXIT_SIZE).unwrap_or(&path[0]);
    Ok(Entry {
        id: track.id.clone(),
        time: (times[0] - start) as f32,
        position,
        velocity: if soon == 0 { Vec2::ZERO } else { (path[soon] - path[0]) / (times[soon] - times[0]) as f32 },
        goal,
        field,
        exit_direction: (path[last] - *before_exit).unit_or_zero(),
        leaves_at: stays.then(|| (times[last] - start) as f32),
    })
}

/// The free point nearest to one end of a track, on the side of the walls where the track is. `path` starts there.
fn place(walls: &Walls, path: impl Iterator<Item = Vec2> + Clone) -> Option<Vec2> {
    let end = path.clone().next()?;
    let is_clear = |point: Vec2| walls.is_free(point) && walls.distance(point) >= WALL_MARGIN;
    // From a clear point well inside the track, follow it out for as long as no wall comes between.
    let anchor = path.clone().position(|point| (point - end).length() >= EXIT_SIZE && is_clear(point));
    let stretch: Vec<Vec2> = path.take(anchor.map_or(0, |anchor| anchor + 1)).collect();
    let follow = |last, next| if walls.is_free(next) && !walls.blocks(last, next) { next } else { last };
    let on_its_side = stretch
        .into_iter()
        .rev()
        .reduce(follow)
        .and_then(|last| walls.nearest_free_where(end, WALL_MARGIN, |place| !walls.blocks(last, place)));
    on_its_side
        .filter(|&place| (place - end).length() <= MAX_LEAN + WALL_MARGIN)
        .or_else(|| walls.nearest_free(end, WALL_MARGIN))
}

#[derive(Default)]
struct Findings {
    /// How far each moved entry or goal went.
    shifts: Vec<f32>,
    crossing: usize,
    without_route: usize,
}

impl Findings {
    fn notes(&self, tracks: &Tracks, plan: &Geometry, walls: &Walls, entries: &[Entry]) -> Vec<String> {
        let (start, end) = tracks.time_span();
        let seen_at = |time: f64| tracks.tracks.iter().filter(|track| track.times.contains(&time)).count();
        // Somebody is always first and last.
        let crowd_at = |time: f64| Some(seen_at(time)).filter(|&count| count > 1).unwrap_or(0);
        let is_open = |&(a, b): &(Point, Point)| {
            let ends = [Vec2::from(a), Vec2::from(b)];
            let middle = (ends[0] + ends[1]) * 0.5;
            walls.distance(middle) > 1e-3 + 1e-6 * middle.length()
        };
        let opened = plan.areas.iter().flat_map(|area| sides(&area.outer)).filter(is_open).count();
        let staying = entries.iter().filter(|entry| entry.leaves_at.is_some()).count();
        let furthest = self.shifts.iter().copied().fold(0.0, f32::max);
        let counts = [
            ("sides of the floor plan opened, since people come or go there", opened, String::new()),
            ("entries and goals moved off walls", self.shifts.len(), format!(", by at most {furthest:.2} m")),
            ("people already there in the first frame", crowd_at(start), "; their agents start in place".into()),
            ("people still there in the last frame", crowd_at(end), "; their goal is where they were then".into()),
            ("tracks that end within 1 m of their start", staying, "; their agents stay as long as they did".into()),
            ("tracks that cross a wall", self.crossing, "; their agents keep to the free side or walk round".into()),
            ("goals with no route", self.without_route, "; their agents head straight, so check the floor plan".into()),
        ];
        let counted =
            counts.into_iter().filter(|note| note.1 > 0).map(|(what, count, more)| format!("{what}: {count}{more}"));
        counted.chain(tracks.three_d.then(|| "heights are ignored: a replay runs on one floor".into())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Straight between `points`, a second from each to the next, at 10 frames a second.
    fn track(id: &str, start: f64, points: &[Point]) -> Track {
        let frames = 0..=10 * (points.len() - 1);
        let at = |frame: usize| {
            let (a, b, share) = (points[frame / 10], points[frame.div_ceil(10)], (frame % 10) as f64 / 10.0);
            [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share]
        };
        let positions: Vec<Point> = frames.clone().map(at).collect();
        Track::new(id, frames.map(|frame| start + frame as f64 / 10.0).collect(), &positions)
    }

    fn replay(tracks: Vec<Track>, plan: Option<&str>) -> Result<Replay> {
        Replay::new(&Tracks { tracks, geometry: plan.map(|wkt| Geometry::from_wkt(wkt).unwrap()), ..Tracks::default() })
    }

    #[test]
    fn an_agent_enters_and_leaves_like_its_twin() {
        let mut walker = track("walker", 102.0, &[[0.0, 0.0], [1.0, 0.0], [3.0, 0.0], [3.0, 2.0]]);
        walker.positions[1][1] = 0.4;
        let replay = replay(vec![walker, track("idler", 100.0, &[[5.0, 5.0], [5.5, 5.0]])], None).unwrap();
        assert_eq!((replay.duration, replay.walls.edges().len()), (5.0, 0));
        let [idler, walker] = &replay.entries[..] else { panic!("two entries") };
        assert_eq!((idler.id.as_str(), idler.leaves_at, idler.has_arrived(idler.goal)), ("idler", Some(1.0), false));
        assert_eq!((walker.time, walker.leaves_at), (2.0, None));
        assert_eq!((walker.velocity, walker.exit_direction), (Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0)));
        let places = [[3.0, 1.95], [3.0, 1.8], [3.9, 2.1], [3.9, 1.9], [4.1, 2.1]];
        assert_eq!(places.map(|place| walker.has_arrived(place.into())), [true, false, true, false, false]);
    }

    #[test]
    fn a_head_that_leans_over_a_thin_wall_stays_on_its_side() {
        let leaning = track("1", 0.0, &[[0.0, 0.05], [2.0, 1.0], [4.0, -0.2]]);
        let replay = replay(vec![leaning], Some("LINESTRING (-9 0, 9 0)")).unwrap();
        let Entry { position, goal, .. } = replay.entries[0];
        assert!((position - Vec2::new(0.0, 0.15)).length() < 1e-3 && (goal - Vec2::new(4.0, 0.15)).length() < 1e-3);
        assert_eq!(replay.notes[0], "entries and goals moved off walls: 2, by at most 0.35 m");
        assert!(replay.notes[1].starts_with("tracks that cross a wall: 1") && replay.notes.len() == 2);
    }

    #[test]
    fn the_notes_count_openings_and_goals_without_a_route() {
        let tracks = [1.0, 2.0].map(|y| track("1", 0.0, &[[0.5, y], [8.0, y]])).to_vec();
        let plan = "POLYGON ((0 0, 10 0, 10 4, 0 4)) LINESTRING (5 0, 5 4)";
        let notes = replay(tracks, Some(plan)).unwrap().notes.join("\n");
        for expected in ["come or go there: 1", "first frame: 2", "last frame: 2", "cross a wall: 2", "no route: 2"] {
            assert!(notes.contains(expected), "{notes}");
        }
    }

    #[test]
    fn what_cannot_be_replayed_is_refused() {
        let refusal = |points: &[Point], plan| replay(vec![track("1", 0.0, points)], plan).unwrap_err().to_string();
        assert!(refusal(&[[0.0, 0.0]], None).contains("nothing to replay"));
        assert!(refusal(&[[5e6, 0.0], [5e6, 3.0]], None).contains("from the origin"));
        assert!(refusal(&[[2.0, 2.0], [5.0, 2.0]], Some("POLYGON ((0 0, 0.1 0, 0 0.1))")).contains("no room"));
    }
}
