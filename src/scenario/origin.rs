//! A scenario's coordinates, measured from an origin within the scene.

use super::itinerary::Goal;
use super::shape::Shape;
use super::spec::{GroupSpec, Spec};
use crate::error::{Error, Result};
use crate::geometry::{Geometry, MAX_REACH, Origin, Point, bounds_of};

impl Spec {
    /// The origin that suits the places where the agents start, or else the floor plan.
    pub(super) fn origin(&self) -> Origin {
        let starts: Vec<Point> = self.group.values().flat_map(GroupSpec::start_points).collect();
        if !starts.is_empty() {
            return Origin::near(starts);
        }
        let plan = self.world.geometry.iter().flat_map(|text| wkt_corners(text));
        Origin::near(self.world.arena.iter().flat_map(Shape::corners).chain(plan))
    }

    /// The same scenario, measured from `origin`. It refuses places that are too far from there to simulate.
    pub(super) fn seen_from(&self, origin: Origin) -> Result<Self> {
        let mut spec = self.clone();
        let world = &mut spec.world;
        if let Some(text) = &mut world.geometry {
            check_reach(wkt_corners(text), origin).map_err(|error| error.under("geometry").under("world"))?;
            shift_wkt(text, origin);
        }
        shift_near(&mut world.arena, origin).map_err(|error| error.under("arena").under("world"))?;
        shift_near(&mut world.looped, origin).map_err(|error| error.under("loop").under("world"))?;
        for (index, shape) in world.obstacles.iter_mut().enumerate() {
            shift_near([shape], origin).map_err(|error| error.under(index).under("obstacles").under("world"))?;
        }
        for (name, group) in &mut spec.group {
            group.shift(origin).map_err(|error| error.under(name).under("group"))?;
        }
        for (name, door) in &mut spec.door {
            check_reach(door.line, origin).map_err(|error| error.under("line").under(name).under("door"))?;
            door.line = door.line.map(|end| origin.to_local(end));
        }
        for (name, zone) in &mut spec.zone {
            shift_near([&mut zone.area], origin).map_err(|error| error.under("area").under(name).under("zone"))?;
        }
        let measured = spec.objective.values_mut().flat_map(|objective| [&mut objective.to, &mut objective.region]);
        let smoke = spec.alarm.iter_mut().map(|alarm| &mut alarm.from);
        measured.chain(smoke).flatten().for_each(|shape| shape.shift(origin));
        Ok(spec)
    }
}

impl GroupSpec {
    fn start_points(&self) -> Vec<Point> {
        let mut points: Vec<Point> = self.start.iter().flat_map(Shape::corners).collect();
        if let Some(formation) = &self.formation {
            points.extend(formation.people.iter().map(|person| person.at));
            points.extend((!formation.rows.is_empty()).then(|| formation.origin.unwrap_or_default()));
        }
        points
    }

    fn shift(&mut self, origin: Origin) -> Result<()> {
        let key = if self.start.is_some() { "start" } else { "formation" };
        check_reach(self.start_points(), origin).map_err(|error| error.under(key))?;
        self.start.iter_mut().for_each(|shape| shape.shift(origin));
        shift_near(self.goal.iter_mut().flat_map(Goal::shapes_mut), origin).map_err(|error| error.under("goal"))?;
        shift_near(&mut self.waypoints, origin).map_err(|error| error.under("waypoints"))?;
        let Some(formation) = &mut self.formation else { return Ok(()) };
        formation.people.iter_mut().for_each(|person| person.at = origin.to_local(person.at));
        formation.areas.iter_mut().for_each(|area| area.region.shift(origin));
        if !formation.rows.is_empty() {
            formation.origin = Some(origin.to_local(formation.origin.unwrap_or_default()));
        }
        shift_near(formation.exits.iter_mut().flatten(), origin)
            .map_err(|error| error.under("exits").under("formation"))
    }
}

impl Shape {
    /// The corners of the box around it; none if it is no valid shape.
    fn corners(&self) -> Vec<Point> {
        if self.figure().is_err() {
            return Vec::new();
        }
        let of_box = self.x.zip(self.y).into_iter().flat_map(|(x, y)| [[x[0], y[0]], [x[1], y[1]]]);
        let listed = self.polygon.iter().chain(&self.line).flatten().copied();
        let centres = self.center.iter().chain(self.points.iter().flatten()).map(|point| [point[0], point[1]]);
        let points = of_box.chain(listed).chain(centres).chain(self.wkt.iter().flat_map(|text| wkt_corners(text)));
        bounds_of(points).into_iter().flatten().collect()
    }

    /// A shape that is not valid stays as it is, so that its error has the user's numbers.
    fn shift(&mut self, origin: Origin) {
        if !origin.is_moved() || self.figure().is_err() {
            return;
        }
        if let (Some(x), Some(y)) = (&mut self.x, &mut self.y) {
            (0..2).for_each(|end| [x[end], y[end]] = origin.to_local([x[end], y[end]]));
        }
        self.polygon.iter_mut().chain(&mut self.line).flatten().for_each(|point| *point = origin.to_local(*point));
        for point in self.center.iter_mut().chain(self.points.iter_mut().flatten()) {
            [point[0], point[1]] = origin.to_local([point[0], point[1]]);
        }
        self.wkt.iter_mut().for_each(|text| shift_wkt(text, origin));
    }
}

fn shift_near<'a>(shapes: impl IntoIterator<Item = &'a mut Shape>, origin: Origin) -> Result<()> {
    shapes.into_iter().try_for_each(|shape| check_reach(shape.corners(), origin).map(|()| shape.shift(origin)))
}

fn wkt_corners(text: &str) -> Vec<Point> {
    Geometry::from_wkt(text).ok().and_then(|plan| plan.bounds()).into_iter().flatten().collect()
}

fn shift_wkt(text: &mut String, origin: Origin) {
    if origin.is_moved()
        && let Ok(plan) = Geometry::from_wkt(text)
    {
        *text = plan.mapped(|point| origin.to_local(point)).to_wkt();
    }
}

/// Refuses a point that single precision cannot hold along with the rest of the scene.
pub(super) fn check_reach(points: impl IntoIterator<Item = Point>, origin: Origin) -> Result<()> {
    let is_far = |&point: &Point| origin.to_local(point).iter().any(|value| value.abs() > MAX_REACH);
    points.into_iter().find(is_far).map_or(Ok(()), |[x, y]| {
        let middle = origin.describe([0.0, 0.0]);
        Err(Error::input(format!("({x}, {y}) is past the limit of {MAX_REACH} m from the scene at {middle}"))
            .remedy("check that all coordinates are in metres, and have the same origin"))
    })
}
