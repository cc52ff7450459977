//! Moves starts that are fixed points, so that a seed changes them.

use super::scene::{Group, Scene};
use super::shape::{Figure, Shape};
use super::spec::GroupSpec;
use crate::body::Crowd;
use crate::error::{Error, Result};
use crate::geometry::Vec3;
use crate::random::{Rng, derive_seed};

/// How many places are drawn for one agent before it keeps its point.
const MAX_DRAWS: usize = 1_000;

impl GroupSpec {
    /// Whether `start` gives each agent one point, and no formation places them.
    pub(crate) fn has_points(&self) -> bool {
        let is_fixed =
            |start: &Shape| start.radius.unwrap_or(0.0) == 0.0 && (start.points.is_some() || start.center.is_some());
        self.formation.is_none() && self.start.as_ref().is_some_and(is_fixed)
    }
}

impl Group {
    fn jitters(&self) -> bool {
        self.spec.jitter > 0.0 && self.spec.has_points()
    }

    /// The point that `start` gives to one of its agents.
    fn point_of(&self, agent: usize) -> Option<Vec3> {
        match self.start.as_ref()? {
            Figure::Points { centers, .. } => Some(centers[agent - self.agents.start]),
            Figure::Ball { center, .. } => Some(*center),
            _ => None,
        }
    }
}

impl Scene {
    /// Moves the agents of groups with a `jitter`, one by one, in a crowd that is placed.
    ///
    /// Each keeps clear of all others, moved or not. So its own point stays free, and no seed leaves it without a place.
    pub(super) fn jitter(&self, crowd: &mut Crowd, seed: u64) -> Result<()> {
        if !self.groups.iter().any(Group::jitters) {
            return Ok(());
        }
        let radius = |agent: usize| self.group(agent).spec.radius.most() as f32;
        let reach = |group: &Group| group.spec.radius.most() + if group.jitters() { group.spec.jitter } else { 0.0 };
        let widest = self.groups.iter().map(reach).fold(0.0, f64::max);
        let placed = (0..crowd.len).filter(|&agent| self.entry(agent).is_none());
        let mut by_x: Vec<(f64, usize)> = placed.map(|agent| (crowd.position(agent).x.into(), agent)).collect();
        by_x.sort_by(|a, b| a.0.total_cmp(&b.0));
        for group in self.groups.iter().filter(|group| group.jitters()) {
            let mut rng = Rng::new(derive_seed(seed, &["jitter", &group.name], 0));
            for agent in group.agents.clone() {
                let point = crowd.position(agent);
                let [first, last] = [-1.001, 1.001].map(|side| {
                    by_x.partition_point(|other| other.0 < f64::from(point.x) + side * (reach(group) + widest))
                });
                let fits = |&place: &Vec3| {
                    let is_apart = |&(_, other): &(f64, usize)| {
                        other == agent || (crowd.position(other) - place).length() >= radius(agent) + radius(other)
                    };
                    self.may_start_at(place, point, radius(agent)) && by_x[first..last].iter().all(is_apart)
                };
                let draws = std::iter::repeat_with(|| point + offset(&mut rng, group)).take(MAX_DRAWS);
                let place = draws.chain([point]).find(fits).ok_or_else(|| self.without_place(group, point))?;
                crowd.set_vector(agent, |pack| &mut pack.position, place);
            }
        }
        Ok(())
    }

    /// Whether the world has room at `place`, on the same side of every wall as `point`, and of a loop's ends.
    fn may_start_at(&self, place: Vec3, point: Vec3, radius: f32) -> bool {
        let (x, margin) = (f64::from(place.x), f64::from(radius));
        let is_between_ends = self.looped.is_none_or(|looped| looped.x[0] + margin <= x && x <= looped.x[1] - margin);
        self.has_room(place, radius)
            && (place == point || (is_between_ends && !self.limits().blocks(point.xy(), place.xy())))
    }

    fn without_place(&self, group: &Group, point: Vec3) -> Error {
        let (jitter, point) = (group.spec.jitter, self.origin.describe(point.xy()));
        Error::setting("jitter", format!("within {jitter} m of {point}, a body overlaps a wall or another agent"))
            .remedy("move the points further from each other and from the walls, or raise `jitter`")
            .under(&group.name)
            .under("group")
    }

    /// A warning for each group in which `jitter` leaves agents on their points, in the scenario's own episode.
    pub(super) fn unmoved(&self) -> Vec<String> {
        let Some(Ok(crowd)) = self.groups.iter().any(Group::jitters).then(|| self.start(self.spec.seed)) else {
            return Vec::new();
        };
        let of_group = |group: &Group| {
            let kept = group.agents.clone().filter(|&agent| group.point_of(agent) == Some(crowd.position(agent)));
            let (kept, all, name) = (kept.count(), group.agents.len(), &group.name);
            (kept > 0).then(|| {
                format!(
                    "`group.{name}.jitter` leaves {kept} of {all} agents on their points, since they have no room to \
                     move; set the points further from each other and from the walls"
                )
            })
        };
        self.groups.iter().filter(|group| group.jitters()).filter_map(of_group).collect()
    }
}

/// Uniform in the disc whose radius is the group's `jitter`, or for ships in the ball.
fn offset(rng: &mut Rng, group: &Group) -> Vec3 {
    loop {
        let mut draw = || rng.between(-1.0, 1.0) as f32;
        let unit = Vec3::new(draw(), draw(), if group.spec.body.flies() { draw() } else { 0.0 });
        if unit.length() <= 1.0 {
            return unit * group.spec.jitter as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Draft;
    use crate::settings::Document;

    /// `car-race` under more keys.
    fn race(keys: &str) -> Result<Scene> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("s.toml");
        std::fs::write(&path, format!("base = 'car-race'\n{keys}")).unwrap();
        Scene::new(&Draft::open(&Document::default(), path.to_str().unwrap())?.resolve()?, None)
    }

    fn places(scene: &Scene, seed: u64) -> Vec<Vec3> {
        let crowd = scene.start(seed).unwrap();
        (0..crowd.len).map(|agent| crowd.position(agent)).collect()
    }

    #[test]
    fn bodies_stay_near_their_points_and_clear_of_each_other_and_of_walls() {
        let points = places(&race("").unwrap(), 0);
        for jitter in [0.3, 1.0, 12.0] {
            let scene = race(&format!("group.underdog.jitter = {jitter}\ngroup.rivals.jitter = {jitter}")).unwrap();
            for seed in 0..100 {
                let places = places(&scene, seed);
                for (agent, (&place, &point)) in places.iter().zip(&points).enumerate() {
                    assert!(place != point && (place - point).length() <= jitter + 1e-4 && place.z == 0.0);
                    assert!(place.x > 0.99 && place.y < 49.01 && (place.x < 28.01 || place.y < 25.0), "{place:?}");
                    assert!(places[..agent].iter().all(|&other| (other - place).length() >= 2.0));
                }
            }
            assert_eq!(places(&scene, 1), places(&scene, 1));
            assert_ne!(places(&scene, 1), places(&scene, 2));
            assert_eq!(scene.unmoved(), [""; 0]);
        }
    }

    #[test]
    fn a_free_agent_is_uniform_in_its_disc_and_the_others_stay() {
        let (scene, points) = (race("group.underdog.jitter = 1").unwrap(), places(&race("").unwrap(), 0));
        let starts: Vec<_> = (0..2_000).map(|seed| places(&scene, seed)).collect();
        assert!(starts.iter().all(|places| places[1..] == points[1..]));
        let share = |holds: fn(Vec3) -> bool| starts.iter().filter(|it| holds(it[0] - points[0])).count() as f64 / 2e3;
        assert!((share(|step| step.length() < 0.5) - 0.25).abs() < 0.03);
        assert!((share(|step| step.x > 0.0 && step.y > 0.0) - 0.25).abs() < 0.03);
    }

    #[test]
    fn nobody_is_moved_through_a_thin_wall() {
        let scene = race("world.obstacles = [{ line = [[7, 0], [7, 50]] }]\ngroup.underdog.jitter = 8").unwrap();
        assert!((0..100).all(|seed| places(&scene, seed)[0].x > 7.9));
    }

    #[test]
    fn no_room_to_move_is_a_warning_and_no_room_to_stand_an_error() {
        let cell = "world.obstacles = [{ line = [[7.5, 41], [9.5, 41], [9.5, 43], [7.5, 43], [7.5, 41]] }]";
        let scene = race(&format!("{cell}\ngroup.underdog.jitter = 1")).unwrap();
        assert!(scene.unmoved()[0].contains("`group.underdog.jitter` leaves 1 of 1 agents"));
        let error = race("group.underdog = { jitter = 1, start.points = [[11.5, 42]] }").err().unwrap();
        assert!(error.to_string().contains("overlaps a wall or another agent"), "{error}");
    }

    #[test]
    fn zero_is_stored_as_no_jitter() {
        let stored = |keys| serde_json::to_string(&race(keys).unwrap().spec).unwrap();
        assert_eq!(stored("group.rivals.jitter = 0"), stored(""));
        assert!(!stored("").contains("jitter"));
    }
}
