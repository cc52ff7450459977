//! Every rule on random grids, judged from the scenario's text alone.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::scene_of;
use crate::body::Crowd;
use crate::geometry::Point;
use crate::geometry::point::distance;
use crate::scenario::formation::compass::degrees;

const SPACING: f64 = 0.6;
const RADIUS: f64 = 0.2;
const LOOK_AHEAD: f64 = 1.2;
const POST: f64 = 0.25;
const ORIGIN: Point = [-3.0, 2.0];
/// Each character with its flow, in eighths of a turn.
const SYMBOLS: [(char, &[usize]); 12] = [
    ('#', &[0, 1, 2, 3, 4, 5, 6, 7]),
    ('.', &[0, 1, 2, 3, 4, 5, 6, 7]),
    ('>', &[0]),
    ('^', &[2]),
    ('<', &[4]),
    ('v', &[6]),
    ('-', &[0, 4]),
    ('|', &[2, 6]),
    ('/', &[1, 5]),
    ('\\', &[3, 7]),
    ('+', &[0, 2, 4, 6]),
    ('q', &[1, 7]),
];

/// A grid with lamp posts, a thin wall across it, and groups.
#[derive(Clone, Debug)]
struct Site {
    /// Indices into [`SYMBOLS`], top row first.
    rows: Vec<Vec<usize>>,
    cell: f64,
    posts: Vec<Point>,
    wall_x: f64,
    walking: Vec<usize>,
    standing: Vec<usize>,
    seed: u64,
}

fn sites() -> impl Strategy<Value = Site> {
    let symbol = || prop_oneof![1 => Just(0), 6 => 1..SYMBOLS.len()];
    let rows = (10..18_usize, 10..18_usize).prop_flat_map(move |(width, height)| vec(vec(symbol(), width), height));
    let posts = vec((-3.0..4.0, 2.0..9.0).prop_map(|(x, y)| [x, y]), 0..5);
    (rows, 0.6..1.3, posts, -2.0..3.0, vec(1..5_usize, 1..8), vec(1..5_usize, 0..3), any::<u64>()).prop_map(
        |(rows, cell, posts, wall_x, walking, standing, seed)| Site {
            rows,
            cell,
            posts,
            wall_x,
            walking,
            standing,
            seed,
        },
    )
}

fn unit(eighths: usize) -> Point {
    let (sine, cosine) = libm::sincos(eighths as f64 * std::f64::consts::FRAC_PI_4);
    [cosine, sine]
}

fn at(crowd: &Crowd, agent: usize) -> Point {
    crowd.position(agent).xy().into()
}

/// The agent's heading, which must be one of the eight.
fn eighths(crowd: &Crowd, agent: usize) -> usize {
    let turns = degrees(crowd.forward(agent).xy().into()) / 45.0;
    assert!((turns - turns.round()).abs() < 1e-5, "{turns} eighths");
    turns.round() as usize % 8
}

impl Site {
    /// The start of an episode. `keys` go into the formation's table.
    fn start(&self, keys: &str) -> Crowd {
        let Self { cell, wall_x, walking, standing, .. } = self;
        let rows: Vec<String> =
            self.rows.iter().map(|row| row.iter().map(|&index| SYMBOLS[index].0).collect()).collect();
        let posts: String =
            self.posts.iter().map(|post| format!("{{ center = {post:?}, radius = {POST} }}, ")).collect();
        let groups = if keys.contains("people") {
            String::new()
        } else {
            format!("walking = {walking:?}\nstanding = {standing:?}")
        };
        let text = format!(
            "duration = 1\n[world]\nobstacles = [{posts}{{ line = [[{wall_x:?}, -50], [{wall_x:?}, 50]] }}]\n\
             [group.people]\nbody = 'pedestrian'\n[group.people.formation]\ncell = {cell:?}\norigin = {ORIGIN:?}\n\
             rows = {rows:?}\nlegend = {{ q = [45, -45] }}\n\
             exits = [{{ line = [[-40, -900], [-40, 900]] }}, {{ line = [[40, -900], [40, 900]] }}]\n{groups}\n{keys}"
        );
        scene_of(&text).and_then(|scene| scene.start(self.seed)).unwrap()
    }

    /// The agents of each group, and whether it stands.
    fn groups(&self) -> Vec<(std::ops::Range<usize>, bool)> {
        let sizes =
            self.walking.iter().map(|&size| (size, false)).chain(self.standing.iter().map(|&size| (size, true)));
        let mut next = 0;
        let group = |(size, standing)| {
            next += size;
            (next - size..next, standing)
        };
        sizes.map(group).collect()
    }

    fn symbol_at(&self, point: Point) -> Option<(char, &'static [usize])> {
        let [column, row] = [0, 1].map(|axis| ((point[axis] - ORIGIN[axis]) / self.cell).floor() as isize);
        let row = self.rows.iter().rev().nth(row.try_into().ok()?)?;
        Some(SYMBOLS[*row.get(usize::try_from(column).ok()?)?])
    }

    /// The symbols at a point and a rounding error away from it: more than one on the border of a cell.
    fn symbols_near(&self, [x, y]: Point) -> Vec<Option<char>> {
        let nudged = [[x - 1e-4, y - 1e-4], [x + 1e-4, y - 1e-4], [x - 1e-4, y + 1e-4], [x + 1e-4, y + 1e-4]];
        nudged.map(|point| self.symbol_at(point).map(|symbol| symbol.0)).into()
    }

    fn clearance(&self, point: Point) -> f64 {
        self.posts.iter().map(|&post| distance(post, point) - POST).fold((point[0] - self.wall_x).abs(), f64::min)
    }

    /// Whether the way ahead is blocked beyond doubt (`Some(true)`), clear beyond doubt, or a near miss (`None`).
    fn is_blocked(&self, crowd: &Crowd, agent: usize, way: usize) -> Option<bool> {
        let (here, [dx, dy]) = (at(crowd, agent), unit(way));
        let ahead = |step: usize| LOOK_AHEAD * step as f64 / 240.0;
        let path: Vec<Point> = (0..=240).map(|step| [here[0] + dx * ahead(step), here[1] + dy * ahead(step)]).collect();
        let is_lawn = |point: &Point| self.symbol_at(*point).is_some_and(|symbol| symbol.0 == '#');
        let on_lawn = is_lawn(&here);
        let lawn_run = path.split(|point| !is_lawn(point)).map(<[_]>::len).max().unwrap_or(0) as f64 * ahead(1);
        let near_lawn = path.iter().any(|&point| self.symbols_near(point).contains(&Some('#')));
        let clearance = path.iter().map(|&point| self.clearance(point)).fold(f64::INFINITY, f64::min);
        let group = |agent: usize| crowd.companions.get(agent).copied().flatten();
        let strangers =
            (0..crowd.len).filter(|&other| other != agent && (group(agent).is_none() || group(other) != group(agent)));
        let meets = |slack: f64| {
            strangers.clone().map(|other| at(crowd, other)).any(|there| {
                let [x, y] = [there[0] - here[0], there[1] - here[1]];
                distance(here, there) < LOOK_AHEAD + slack
                    && x * dx + y * dy > 0.0
                    && (x * dy - y * dx).abs() < 2.0 * RADIUS + slack
            })
        };
        if (!on_lawn && lawn_run > 0.21) || clearance < 0.7 * RADIUS || meets(-1e-3) {
            return Some(true);
        }
        ((on_lawn || !near_lawn) && clearance > 0.91 * RADIUS && !meets(1e-3)).then_some(false)
    }

    /// The directions that the flow and adjacency rules may leave an agent, with the benefit of every doubt.
    fn allowed(&self, crowd: &Crowd, agent: usize) -> Vec<usize> {
        let flow = self.symbol_at(at(crowd, agent)).map_or(SYMBOLS[1].1, |symbol| symbol.1);
        let turn = |way: usize| flow.iter().map(|&with| way.abs_diff(with).min(8 - way.abs_diff(with))).min().unwrap();
        let blocked: Vec<Option<bool>> = (0..8).map(|way| self.is_blocked(crowd, agent, way)).collect();
        match (0..8).filter(|&way| blocked[way] == Some(false)).map(turn).min() {
            Some(least) => (0..8).filter(|&way| blocked[way] != Some(true) && turn(way) <= least).collect(),
            None => (0..8).filter(|&way| blocked[way] != Some(true) || turn(way) == 0).collect(),
        }
    }

    fn check_room(&self, crowd: &Crowd) {
        for agent in 0..crowd.len {
            let here = at(crowd, agent);
            assert!(self.symbols_near(here).iter().any(Option::is_some), "{agent} is off the grid");
            assert!(self.clearance(here) > RADIUS - 1e-3, "{agent} overlaps an obstacle");
        }
    }

    fn check_bounds(&self, crowd: &Crowd) {
        for agent in 0..crowd.len {
            let symbols = self.symbols_near(at(crowd, agent));
            assert!(symbols.iter().flatten().any(|&symbol| symbol != '#'), "{agent} is out of bounds");
        }
    }

    /// The group's direction is one that the earlier rules leave to a member, and none is forced on more of them.
    fn check_orientation(&self, crowd: &Crowd, members: std::ops::Range<usize>) {
        let way = eighths(crowd, members.start);
        assert!(members.clone().all(|agent| eighths(crowd, agent) == way), "{members:?} face different ways");
        let allowed: Vec<Vec<usize>> = members.clone().map(|agent| self.allowed(crowd, agent)).collect();
        let may = allowed.iter().filter(|ways| ways.contains(&way)).count();
        let must = (0..8).map(|other| allowed.iter().filter(|ways| **ways == [other]).count()).max().unwrap();
        assert!(may >= must.max(1), "{members:?} face {way}, and may face {allowed:?}");
    }
}

fn check_spacing(crowd: &Crowd) {
    for agent in 0..crowd.len {
        assert!((0..agent).all(|other| distance(at(crowd, agent), at(crowd, other)) > SPACING - 1e-4), "{agent}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(2008), failure_persistence: None, max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn context_positions_keep_to_the_bounds_and_keep_every_group(site in sites()) {
        let crowd = site.start("");
        site.check_room(&crowd);
        site.check_bounds(&crowd);
        check_spacing(&crowd);
        prop_assert_eq!(crowd.count(|pack| pack.present), site.walking.iter().chain(&site.standing).sum::<usize>());
        for (members, standing) in site.groups() {
            let number = crowd.companions.get(members.start).copied().flatten();
            let sharing: Vec<usize> = (0..crowd.len).filter(|&agent| number.is_some() && crowd.companions[agent] == number).collect();
            prop_assert_eq!(sharing, members.clone().filter(|_| members.len() > 1).collect::<Vec<_>>());
            for agent in members.clone() {
                let beside = |other| distance(at(&crowd, agent), at(&crowd, other)) < SPACING + 1e-4;
                prop_assert!(agent == members.start || (members.start..agent).any(beside));
                prop_assert_eq!(at(&crowd, agent)[0] < site.wall_x, at(&crowd, members.start)[0] < site.wall_x);
                prop_assert_eq!((crowd.is(agent, |pack| pack.standing), crowd.has_goal(agent)), (standing, !standing));
            }
        }
    }

    #[test]
    fn context_orientations_follow_flow_then_adjacency_then_the_group(site in sites()) {
        let crowd = site.start("condition = 'context-both'");
        for (members, standing) in site.groups() {
            site.check_orientation(&crowd, members.clone());
            for agent in members.clone().filter(|_| !standing) {
                prop_assert_eq!(crowd.goal(agent), crowd.goal(members.start));
                prop_assert!(crowd.goal(agent).x * crowd.forward(agent).x >= 0.0);
            }
        }
    }

    #[test]
    fn each_mixed_condition_takes_its_positions_from_one_pure_condition(site in sites()) {
        let [random, position, orientation, both] = ["random", "context-position", "context-orientation", "context-both"]
            .map(|name| site.start(&format!("condition = '{name}'")));
        site.check_room(&random);
        check_spacing(&random);
        prop_assert!(random.companions.is_empty());
        for agent in 0..both.len {
            prop_assert_eq!(at(&position, agent), at(&both, agent));
            prop_assert_eq!(at(&orientation, agent), at(&random, agent));
            prop_assert!(eighths(&random, agent) < 8 && eighths(&position, agent) < 8);
            site.check_orientation(&orientation, agent..agent + 1);
        }
    }

    #[test]
    fn real_people_stay_put_and_their_groups_move_as_a_whole(site in sites()) {
        let first = Site { seed: !site.seed, ..site.clone() }.start("");
        let person = |agent: usize| {
            let group = first.companions.get(agent).copied().flatten();
            let group = group.map(|number| format!(", companions = {number}")).unwrap_or_default();
            format!("{{ at = {:?}, heading = {}{group} }}, ", at(&first, agent), 7 * agent)
        };
        let people = format!("people = [{}]", (0..first.len).map(person).collect::<String>());
        let [real, turned, moved] = ["condition = 'real'", "position = 'real'", "condition = 'context-position'"]
            .map(|keys| site.start(&format!("{people}\n{keys}")));
        site.check_room(&moved);
        site.check_bounds(&moved);
        check_spacing(&moved);
        prop_assert_eq!(&moved.companions, &first.companions);
        for (members, _) in site.groups() {
            site.check_orientation(&turned, members.clone());
            for agent in members.clone() {
                prop_assert_eq!([at(&real, agent), at(&turned, agent)], [at(&first, agent); 2]);
                prop_assert!((degrees(real.forward(agent).xy().into()) - 7.0 * agent as f64).abs() < 1e-3);
                let offset = |crowd: &Crowd| crowd.position(agent) - crowd.position(members.start);
                prop_assert!((offset(&moved) - offset(&first)).length() < 1e-4);
            }
        }
    }
}
