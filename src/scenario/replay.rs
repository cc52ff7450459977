//! A recording as a scenario: each track becomes an agent that enters and leaves where its twin did.

use super::origin::check_reach;
use super::routes::{Field, Routes, Target};
use super::warnings::no_route;
use crate::body::{Lanes, Pack};
use crate::error::{Error, Result};
use crate::geometry::{Floor, Geometry, MAX_LEAN, Opening, Origin, Segment, Vec2, Walls};
use crate::simd::*;
use crate::text::excerpt;
use crate::trajectory::{Track, Tracks};

/// Half of a shoulder width of 0.46 m. Nobody is routed through a narrower gap.
const BODY_RADIUS: f32 = 0.23;
/// Entries and goals keep this many metres from walls.
const WALL_MARGIN: f32 = 0.15;
/// The velocity at entry is the mean over this many seconds.
const ENTRY_SPAN_S: f64 = 0.5;
const ARRIVAL_RADIUS: f32 = 0.1;
/// The scale of an exit, in metres: the stretch that gives its direction, and how far to the side it may be passed.
const EXIT_SIZE: f32 = 1.0;
/// An agent that slides along a wall towards its goal comes ever nearer to the exit line, and never crosses it.
const EXIT_SLACK: f32 = 0.01;
/// More entries and goals than this, in percent, far off the floor mean that the plan is wrong.
const MOVED_PERCENT: usize = 5;
/// Tracks times corners: each goal stores its distance from every corner.
const MAX_ROUTE_TABLE: usize = 20_000_000;

/// A recording, prepared for simulation. Time 0 is its start.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    pub floor: Floor,
    /// Within the floor's limits.
    pub routes: Routes,
    pub duration: f32,
    /// One per track, in order of time.
    pub entries: Vec<Entry>,
    /// What the user should know about how the recording was taken.
    pub notes: Vec<String>,
    /// Where the replay cannot do what the people did.
    pub warnings: Vec<String>,
    /// The pieces of the openings that have a porch, each with the index of its opening.
    ways_out: Vec<(usize, Segment)>,
}

/// One agent of a replay.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub id: String,
    /// The twin's index among the recording's tracks.
    pub track: usize,
    pub time: f32,
    pub position: Vec2,
    pub velocity: Vec2,
    pub goal: Vec2,
    /// The way to `goal` along [`Replay::routes`].
    pub field: Field,
    /// The unit direction of the twin's last metre; zero if it never moved.
    pub exit_direction: Vec2,
    /// When the twin left, if it ended within a metre of its start, with no wall between.
    pub leaves_at: Option<f32>,
    /// The indices of the openings through which the twin came and went.
    openings: Vec<usize>,
    /// If the twin's track ends at an opening: its pieces, moved as far out as the goal is.
    way_out: Vec<Segment>,
}

impl Entry {
    /// Whether `position` is at the goal, or near it and past the line there, with none of `walls` between. Never, if
    /// it [`Self::leaves_at`] a time.
    pub(crate) fn has_arrived(&self, position: Vec2, walls: &Walls) -> bool {
        let past = position - self.goal;
        let reach = if past.dot(self.exit_direction) >= -EXIT_SLACK { EXIT_SIZE } else { ARRIVAL_RADIUS };
        self.leaves_at.is_none() && past.length_squared() <= reach * reach && !walls.blocks(position, self.goal)
    }

    /// Whether `step` leaves by the opening at which the twin's track ends. Whoever misses the goal there is gone
    /// all the same, and does not turn back against the stream.
    #[inline]
    pub(crate) fn steps_out(&self, step: Segment) -> bool {
        self.way_out.iter().any(|&piece| leaves(step, piece))
    }
}

impl Replay {
    /// Takes the floor plan from `tracks.geometry`; without one there are no walls.
    pub(crate) fn new(tracks: &Tracks, origin: Origin) -> Result<Self> {
        check(tracks, origin)?;
        let floor = tracks.floor(tracks.geometry.as_ref().unwrap_or(&Geometry::default()), origin);
        let routes = Routes::new(&floor.limits, BODY_RADIUS)?;
        let (people, corners) = (tracks.tracks.len(), routes.corner_count());
        if people * corners > MAX_ROUTE_TABLE {
            return Err(Error::input(format!(
                "{people} tracks times {corners} corners of walls is more than the limit of {MAX_ROUTE_TABLE}"
            ))
            .remedy("replay a part of the recording, or simplify the floor plan"));
        }

        let (start, end) = tracks.time_span();
        let mut findings = Findings::default();
        let setting = Setting { origin, start, floor: &floor, routes: &routes };
        let entries = tracks.tracks.iter().enumerate().map(|(index, track)| setting.entry(index, track, &mut findings));
        let mut entries = entries.collect::<Result<Vec<Entry>>>()?;
        entries.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (notes, warnings) =
            (findings.notes(tracks, &setting, &entries), findings.warnings(&setting, entries.len()));
        let porched = floor.openings.iter().enumerate().filter(|(_, opening)| !opening.porch.is_empty());
        let ways_out =
            porched.flat_map(|(index, opening)| opening.pieces.iter().map(move |&piece| (index, piece))).collect();
        Ok(Self { floor, routes, duration: (end - start) as f32, entries, notes, warnings, ways_out })
    }

    pub(crate) fn has_porches(&self) -> bool {
        !self.ways_out.is_empty()
    }

    /// The lanes whose last step went outwards over the line of an opening. Only those can [trespass](Self::trespass).
    #[inline(always)]
    pub(crate) fn leaving<S: Simd>(&self, simd: S, pack: &Pack) -> Lanes {
        let mut lanes = 0;
        for &(_, piece) in &self.ways_out {
            let [x, y, _] = &pack.position;
            lanes |= outside(simd, piece, x, y) & !outside(simd, piece, &pack.before[0], &pack.before[1]);
        }
        lanes & pack.present
    }

    /// The piece of an opening through which `step` leaves the floor, if the twin of `entry` did not use that one.
    #[inline]
    pub(crate) fn trespass(&self, entry: &Entry, step: Segment) -> Option<Segment> {
        let mut ways_out = self.ways_out.iter();
        ways_out
            .find(|(opening, piece)| leaves(step, *piece) && !entry.openings.contains(opening))
            .map(|&(_, piece)| piece)
    }
}

/// Whether `step` crosses a piece of an opening to its left, which is outside.
#[inline]
fn leaves(step: Segment, piece: Segment) -> bool {
    let is_outside = |point: Vec2| (piece.b - piece.a).cross(point - piece.a) > 0.0;
    is_outside(step.b) && !is_outside(step.a) && step.crossing(piece).is_some()
}

/// The lanes that [`leaves`] takes to be outside, by the same arithmetic.
#[inline(always)]
fn outside<S: Simd>(simd: S, Segment { a, b }: Segment, x: &Block, y: &Block) -> Lanes {
    ((y.load(simd) - a.y) * (b.x - a.x) - (x.load(simd) - a.x) * (b.y - a.y)).simd_gt(0.0).to_bitmask()
}

/// The pieces of `opening`, moved as far out as `goal` is, if that is at the opening. Someone who also came in there
/// could be jostled out at once, so has to reach the goal itself.
fn way_out(opening: &Opening, start: Vec2, goal: Vec2) -> Vec<Segment> {
    let distance = |point: Vec2| opening.pieces.iter().map(|piece| piece.distance(point)).fold(f32::INFINITY, f32::min);
    let is_on_porch = |point: Vec2| opening.porch.iter().any(|porch| porch.contains(point.into()));
    if distance(goal) > MAX_LEAN || distance(start) <= EXIT_SIZE || is_on_porch(start) {
        return Vec::new();
    }
    let depth = if is_on_porch(goal) { distance(goal) } else { 0.0 };
    let moved = |&Segment { a, b }: &Segment| {
        let out = (b - a).unit_or_zero().perp() * depth;
        Segment::new(a + out, b + out)
    };
    opening.pieces.iter().map(moved).collect()
}

fn check(tracks: &Tracks, origin: Origin) -> Result<()> {
    tracks.check()?;
    if tracks.tracks.iter().all(|track| track.times.len() < 2) {
        return Err(Error::input("there is nothing to replay: no track has two samples")
            .remedy("check which columns hold the id and the frame"));
    }
    check_reach(tracks.tracks.iter().flat_map(|track| &track.positions).map(|&[x, y, _]| [x, y]), origin)?;
    let plan = tracks.geometry.as_ref().and_then(Geometry::bounds);
    check_reach(plan.into_iter().flatten(), origin).map_err(|error| error.under("geometry"))
}

/// What all entries are made in.
struct Setting<'a> {
    origin: Origin,
    /// The recording's first time.
    start: f64,
    floor: &'a Floor,
    routes: &'a Routes,
}

impl Setting<'_> {
    /// The agent for the `index`-th track.
    fn entry(&self, index: usize, track: &Track, findings: &mut Findings) -> Result<Entry> {
        let Self { origin, start, floor, routes } = *self;
        let path: Vec<Vec2> = track.positions.iter().map(|&[x, y, _]| origin.to_local([x, y]).into()).collect();
        let (walls, times, last) = (&floor.limits, &track.times, path.len() - 1);
        let (Some(position), Some(goal)) =
            (place(walls, path.iter().copied()), place(walls, path.iter().rev().copied()))
        else {
            return Err(Error::input(format!("the floor plan has no room near agent `{}`", excerpt(&track.id)))
                .remedy("check that the plan has the origin and axes of the tracks, and give its `geometry_unit`"));
        };
        let field = routes.towards(walls, Target::Point(goal));
        let stays = (path[last] - path[0]).length() <= EXIT_SIZE && !walls.blocks(position, goal);

        let shifts = [position - path[0], goal - path[last]].map(Vec2::length);
        findings.shifts.extend(shifts.into_iter().filter(|&shift| shift > 0.0));
        findings.crossing += usize::from(path.windows(2).any(|step| walls.blocks(step[0], step[1])));
        findings
            .without_route
            .extend(routes.length(walls, &field, position).is_none().then_some(Segment::new(position, goal)));

        let openings = floor.openings.iter().enumerate().filter(|(_, opening)| {
            let holds = |end: &Vec2| opening.porch.iter().any(|porch| porch.contains((*end).into()));
            opening.walks.binary_search(&index).is_ok() || [position, goal].iter().any(holds)
        });
        let exits = openings.clone().filter(|(_, opening)| !stays && !opening.porch.is_empty());
        let soon = times.partition_point(|&time| time < times[0] + ENTRY_SPAN_S).min(last);
        let before_exit =
            path.iter().rev().find(|&&point| (path[last] - point).length() >= EXIT_SIZE).unwrap_or(&path[0]);
        Ok(Entry {
            id: track.id.clone(),
            track: index,
            time: (times[0] - start) as f32,
            position,
            velocity: if soon == 0 { Vec2::ZERO } else { (path[soon] - path[0]) / (times[soon] - times[0]) as f32 },
            goal,
            field,
            exit_direction: (path[last] - *before_exit).unit_or_zero(),
            leaves_at: stays.then(|| (times[last] - start) as f32),
            way_out: exits.flat_map(|(_, opening)| way_out(opening, position, goal)).collect(),
            openings: openings.map(|(opening, _)| opening).collect(),
        })
    }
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
    /// From the entry to the goal of each agent that has no route.
    without_route: Vec<Segment>,
}

impl Findings {
    fn notes(&self, tracks: &Tracks, setting: &Setting<'_>, entries: &[Entry]) -> Vec<String> {
        let (start, end) = tracks.time_span();
        let seen_at = |time: f64| tracks.tracks.iter().filter(|track| track.times.contains(&time)).count();
        // Somebody is always first and last.
        let crowd_at = |time: f64| Some(seen_at(time)).filter(|&count| count > 1).unwrap_or(0);
        let staying = entries.iter().filter(|entry| entry.leaves_at.is_some()).count();
        let furthest = self.shifts.iter().copied().fold(0.0, f32::max);
        let counts = [
            ("entries and goals moved off walls", self.shifts.len(), format!(", by at most {furthest:.2} m")),
            ("people already there in the first frame", crowd_at(start), "; their agents start in place".into()),
            ("people still there in the last frame", crowd_at(end), "; their goal is where they were then".into()),
            ("tracks that end within 1 m of their start", staying, "; their agents stay as long as they did".into()),
            ("tracks that cross a wall", self.crossing, "; their agents keep to the free side or walk round".into()),
        ];
        let counted =
            counts.into_iter().filter(|note| note.1 > 0).map(|(what, count, more)| format!("{what}: {count}{more}"));
        let flattened = tracks.three_d.then(|| "heights are ignored: a replay runs on one floor".into());
        openings_note(setting).into_iter().chain(counted).chain(flattened).collect()
    }

    fn warnings(&self, &Setting { origin, floor, .. }: &Setting<'_>, people: usize) -> Vec<String> {
        let far = self.shifts.iter().filter(|&&shift| shift > MAX_LEAN + WALL_MARGIN).count();
        let moved = (far * 100 > 2 * people * MOVED_PERCENT).then(|| {
            format!(
                "{far} of {} entries and goals lie more than {MAX_LEAN} m off the floor, and were moved onto it: check \
                 the floor plan and its `openings`",
                2 * people
            )
        });
        let lost = self.without_route.first().map(|&way| {
            let cause = no_route(way, &floor.limits, origin, 2.0 * BODY_RADIUS);
            format!("{} of {people} recorded people have no route to their goal: {cause}", self.without_route.len())
        });
        moved.into_iter().chain(lost).collect()
    }
}

/// The openings, as the key that states them.
fn openings_note(&Setting { origin, floor, .. }: &Setting<'_>) -> Option<String> {
    let pieces = floor.openings.iter().flat_map(|opening| &opening.pieces);
    let ends: Vec<_> = pieces.map(|piece| [piece.a, piece.b].map(|end| origin.to_user_rounded(end))).collect();
    (!ends.is_empty()).then(|| {
        format!("people come and go through openings = {}", format!("{ends:?}").replace(".0,", ",").replace(".0]", "]"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Point;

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
        let tracks = Tracks { tracks, geometry: plan.map(|wkt| Geometry::from_wkt(wkt).unwrap()), ..Tracks::default() };
        Replay::new(&tracks, tracks.origin())
    }

    #[test]
    fn an_agent_enters_and_leaves_like_its_twin() {
        let mut walker = track("walker", 102.0, &[[0.0, 0.0], [1.0, 0.0], [3.0, 0.0], [3.0, 2.0]]);
        walker.positions[1][1] = 0.4;
        let replay = replay(vec![walker, track("idler", 100.0, &[[5.0, 5.0], [5.5, 5.0]])], None).unwrap();
        assert_eq!((replay.duration, replay.floor.walls.edges().len()), (5.0, 0));
        let [idler, walker] = &replay.entries[..] else { panic!("two entries") };
        let open = &Walls::default();
        assert_eq!(
            (idler.id.as_str(), idler.leaves_at, idler.has_arrived(idler.goal, open)),
            ("idler", Some(1.0), false)
        );
        assert_eq!((walker.time, walker.leaves_at), (2.0, None));
        assert_eq!((walker.velocity, walker.exit_direction), (Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0)));
        let places = [[3.0, 1.95], [3.0, 1.8], [3.9, 2.1], [3.9, 1.9], [4.1, 2.1]];
        assert_eq!(places.map(|place| walker.has_arrived(place.into(), open)), [true, false, true, false, false]);
        let between = Walls::new(&Geometry::from_wkt("LINESTRING (3.5 0, 3.5 4)").unwrap(), &[]);
        assert!(!walker.has_arrived(Vec2::new(3.9, 2.1), &between));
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
    fn the_notes_give_the_openings_and_a_warning_the_wall_that_leaves_no_route() {
        let tracks = [1.0, 1.5].map(|y| track("1", 0.0, &[[-1.0, y], [8.0, y]])).to_vec();
        let replay = replay(tracks, Some("POLYGON ((0 0, 10 0, 10 4, 0 4)) LINESTRING (5 0, 5 4)")).unwrap();
        let notes = replay.notes.join("\n");
        for expected in ["openings = [[[0, 0.7], [0, 1.8]]]", "first frame: 2", "last frame: 2", "cross a wall: 2"] {
            assert!(notes.contains(expected), "{notes}");
        }
        let [warning] = &replay.warnings[..] else { panic!("{:?}", replay.warnings) };
        assert!(warning.starts_with("2 of 2") && warning.contains("the wall from (5, "), "{warning}");
    }

    #[test]
    fn whoever_steps_out_where_the_twin_left_has_arrived_unless_that_is_the_way_in() {
        let through = [1.0, 1.8, 2.6].map(|y| track("through", 0.0, &[[0.2, y], [4.0, y], [7.8, y]]));
        let back = track("back", 0.0, &[[7.8, 1.0], [4.0, 2.0], [7.8, 2.6]]);
        let replay = replay([&through[..], &[back]].concat(), Some("POLYGON ((0 0, 8 0, 8 4, 0 4))")).unwrap();
        let steps = [[[7.9, 2.6], [8.1, 2.6]], [[8.1, 2.6], [7.9, 2.6]], [[0.1, 1.0], [-0.1, 1.0]]].map(Segment::from);
        assert_eq!(steps.map(|step| replay.entries[0].steps_out(step)), [true, false, false]);
        assert!(!replay.entries[3].steps_out(steps[0]));
    }

    #[test]
    fn what_cannot_be_replayed_is_refused() {
        let refusal = |points: &[Point], plan| replay(vec![track("1", 0.0, points)], plan).unwrap_err().to_string();
        assert!(refusal(&[[0.0, 0.0]], None).contains("nothing to replay"));
        assert!(refusal(&[[0.0, 0.0], [5e6, 3.0]], None).contains("past the limit"));
        assert!(refusal(&[[2.0, 2.0], [5.0, 2.0]], Some("POLYGON ((0 0, 0.1 0, 0 0.1))")).contains("no room"));
    }
}
