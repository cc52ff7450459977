//! A group's goal, as each of its agents has it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::routes::{Field, Routes, Target};
use super::scene::{Group, Scene};
use super::shape::Figure;
use crate::body::Crowd;
use crate::error::Result;
use crate::geometry::{Point, Segment, Vec2, Vec3, Walls};
use crate::settings::at_most;

/// The most goals times corners in a group: each goal stores its distance from every corner.
const MAX_FIELD_ENTRIES: usize = 50_000_000;

/// The routes to each of a group's [`Group::destinations`].
pub(super) struct Ways {
    pub routes: Arc<Routes>,
    pub fields: Vec<Arc<Field>>,
}

/// The routes round one set of walls. Groups of one body size share them.
pub(super) struct Atlas<'a> {
    walls: &'a Walls,
    edition: u8,
    /// By the bits of the radius.
    routes: BTreeMap<u32, Arc<Routes>>,
    /// By those of the radius and of the target's ends.
    fields: BTreeMap<[u32; 5], Arc<Field>>,
}

impl<'a> Atlas<'a> {
    /// Atlases that serve in the same episode differ in their `edition`.
    pub(super) fn new(walls: &'a Walls, edition: usize) -> Self {
        Self { walls, edition: edition as u8, routes: BTreeMap::new(), fields: BTreeMap::new() }
    }

    pub(super) fn ways(&mut self, group: &Group, destinations: &[Figure]) -> Result<Ways> {
        let (walls, radius) = (self.walls, group.spec.radius.most() as f32);
        let routes = match self.routes.entry(radius.to_bits()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(Routes::new(walls, radius).map_err(|error| error.under("world"))?.into()).clone()
            }
        };
        at_most("world", destinations.len() * routes.corner_count(), MAX_FIELD_ENTRIES, "goals times corners")?;
        let field = |goal: &Figure| {
            let target = target(goal, walls, radius);
            let (Target::Line(a, b) | Target::Point(a @ b)) = target;
            let new = || {
                let mut field = routes.towards(walls, target);
                field.edition = self.edition;
                Arc::new(field)
            };
            self.fields.entry([radius, a.x, a.y, b.x, b.y].map(f32::to_bits)).or_insert_with(new).clone()
        };
        Ok(Ways { fields: destinations.iter().map(field).collect(), routes })
    }
}

/// The several areas of a group's goal, among which each of its agents chooses.
pub(super) struct Choice {
    /// Each with its centre.
    areas: Vec<(Figure, Vec3)>,
    /// Among too many corners they choose as the crow flies, and a controller that needs routes says so.
    pub ways: Option<Arc<Ways>>,
}

impl Choice {
    pub(super) fn new(group: &Group, atlas: &mut Atlas<'_>) -> Self {
        let with_center = |area: Figure| {
            let [center, _] = ends(&area, 0);
            (area, center)
        };
        let areas = group.destinations();
        let ways = if group.spec.body.flies() { None } else { atlas.ways(group, &areas).ok().map(Arc::new) };
        Self { areas: areas.into_iter().map(with_center).collect(), ways }
    }
}

impl Group {
    /// The places that its agents go to, each of them to one: the goal, its separate polygons, the point of each
    /// agent, or the exits of the formation.
    pub(super) fn destinations(&self) -> Vec<Figure> {
        match &self.goal {
            _ if self.itinerary.is_some() => self.exits.clone(),
            Some(Figure::Area { polygons, z }) => {
                polygons.iter().map(|polygon| Figure::Area { polygons: vec![polygon.clone()], z: *z }).collect()
            }
            Some(Figure::Points { centers, radius }) => {
                centers.iter().take(self.agents.len()).map(|&center| Figure::Ball { center, radius: *radius }).collect()
            }
            _ => self.goals().to_vec(),
        }
    }

    /// Whether its goal is several areas, of which any will do.
    pub(super) fn has_choice(&self) -> bool {
        matches!(&self.goal, Some(Figure::Area { polygons, .. }) if polygons.len() > 1)
    }
}

impl Scene {
    /// The places at which people leave, each once, in the order of the file.
    pub(crate) fn exits(&self) -> Vec<Figure> {
        let mut exits = indexmap::IndexMap::new();
        for group in self.groups.iter().filter(|group| !group.agents.is_empty()) {
            let has_points = matches!(group.goal, Some(Figure::Points { .. }));
            for exit in if has_points { group.goals().to_vec() } else { group.destinations() } {
                let mut key = ends(&exit, 0).map(|end| [end.x, end.y].map(f32::to_bits));
                key.sort_unstable();
                exits.entry(key).or_insert(exit);
            }
        }
        exits.into_values().collect()
    }

    /// Sends each agent that has a choice to the area that is nearest along its route, or else as the crow flies.
    pub(super) fn choose_goals(&self, crowd: &mut Crowd) {
        for group in &self.groups {
            let Some(Choice { areas, ways }) = &group.choice else { continue };
            for agent in group.agents.clone() {
                let here = crowd.position(agent);
                let cost = |(index, (area, center)): (usize, &(Figure, Vec3))| {
                    let route = ways
                        .as_deref()
                        .and_then(|Ways { routes, fields }| routes.length(self.limits(), &fields[index], here.xy()));
                    // A route leads to the middle of an area, and its edge is enough.
                    let straight = area.distance(here);
                    let inside = (*center - here).length() - straight;
                    (index, route.map_or(f32::INFINITY, |route| route - inside), straight)
                };
                let costs = areas.iter().enumerate().map(cost);
                let nearest = costs.min_by(|a, b| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2)));
                let (area, center) = &areas[nearest.map_or(0, |nearest| nearest.0)];
                aim_at(crowd, agent, area, [*center; 2]);
            }
        }
    }
}

impl Figure {
    /// The point that stands for it as a goal.
    pub(crate) fn middle(&self) -> Vec3 {
        let [a, b] = ends(self, 0);
        (a + b) * 0.5
    }
}

/// The two ends of a line, or twice the centre of any other goal, for the `rank`-th agent of its group.
pub(super) fn ends(goal: &Figure, rank: usize) -> [Vec3; 2] {
    match goal {
        Figure::Ball { center, .. } => [*center; 2],
        Figure::Points { centers, .. } => [centers[rank]; 2],
        Figure::Lines(lines) => [0, 1].map(|end| Vec2::from(lines[0][end]).with_z(0.0)),
        Figure::Area { polygons, .. } => {
            let [x, y, z] = goal.bounds().map(|[low, high]| ((low + high) / 2.0) as f32);
            let middle = Vec3::new(x, y, z);
            let corners =
                polygons.iter().flat_map(|polygon| &polygon.outer).map(|&corner| Vec2::from(corner).with_z(z));
            let nearest = corners.min_by(|a, b| (*a - middle).length().total_cmp(&(*b - middle).length()));
            [if goal.contains(middle) { middle } else { nearest.unwrap_or(middle) }; 2]
        }
    }
}

/// Where the routes to a goal end. If its centre is solid, as in a fountain, that is the nearest free place in it.
fn target(goal: &Figure, walls: &Walls, radius: f32) -> Target {
    let [a, b] = ends(goal, 0);
    if a != b {
        return Target::Line(a.xy(), b.xy());
    }
    let within = |place: Vec2| goal.contains(place.with_z(a.z));
    let free = (!walls.is_free(a.xy())).then(|| walls.nearest_free_where(a.xy(), radius, within)).flatten();
    Target::Point(free.unwrap_or(a.xy()))
}

pub(super) fn set_goal(crowd: &mut Crowd, agent: usize, ends: [Vec3; 2]) {
    crowd.set_vector(agent, |pack| &mut pack.goal[0], ends[0]);
    crowd.set_vector(agent, |pack| &mut pack.goal[1], ends[1]);
}

/// Gives the `rank`-th agent of a group its goal.
pub(super) fn aim(crowd: &mut Crowd, agent: usize, goal: &Figure, rank: usize) {
    aim_at(crowd, agent, goal, ends(goal, rank));
}

fn aim_at(crowd: &mut Crowd, agent: usize, goal: &Figure, ends: [Vec3; 2]) {
    let (pack, lane) = crowd.slot_mut(agent);
    for kind in [&mut pack.line_goal, &mut pack.ball_goal, &mut pack.other_goal] {
        *kind &= !(1 << lane);
    }
    match *goal {
        Figure::Ball { radius, .. } | Figure::Points { radius, .. } => {
            pack.ball_goal |= 1 << lane;
            pack.goal_radius.0[lane] = if radius > 0.0 { radius } else { pack.radius.0[lane] };
        }
        Figure::Lines(_) => pack.line_goal |= 1 << lane,
        Figure::Area { .. } => pack.other_goal |= 1 << lane,
    }
    set_goal(crowd, agent, ends);
}

/// If `goal` is a line that lies along a wall, too near for a body of `radius` to cross it, it is a door in that wall.
/// It is then moved onto the wall, and returned. A line across a real gap is no door, however far it reaches.
pub(super) fn make_door(goal: &mut Figure, walls: &Walls, radius: f32) -> Option<Segment> {
    let Figure::Lines(lines) = goal else { return None };
    let line = Segment::from([lines[0][0], lines[0][1]]);
    let beside = walls.tree().stretches_along(line, radius);
    let (first, last) = (beside.first()?.a, beside.last()?.b);
    let is_gap = |(index, part): (usize, Segment)| {
        // At either end, the line may stick out past the wall a little.
        let least = if index == 0 || index == beside.len() { 2.0 * radius } else { 0.0 };
        let pieces = walls.tree().divide(part);
        pieces.iter().any(|piece| piece.length() > least && walls.is_free(piece.at(0.5)))
    };
    if line.without(&beside).enumerate().any(is_gap) {
        return None;
    }
    let mut faces = Vec::new();
    walls.tree().for_each_along(line, radius, |_, face| faces.extend(line.alongside(face, radius).map(|_| face)));
    let on_wall = |end: Vec2| {
        faces.iter().min_by(|a, b| a.distance(end).total_cmp(&b.distance(end))).map(|face| face.nearest(end))
    };
    let door = Segment::new(on_wall(first)?, on_wall(last)?);
    (door.length() > radius / 2.0).then(|| {
        lines[0] = [door.a, door.b].map(Point::from).into();
        door
    })
}
