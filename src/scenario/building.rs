//! What a building has besides its walls: doors that open and close, and zones that change the speed of walking.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::goal::make_door;
use super::scene::Scene;
use super::shape::{Figure, Shape};
use super::spec::Spec;
use crate::body::Body;
use crate::error::{Error, Result};
use crate::geometry::{Point, Segment, Vec2};
use crate::settings::{at_most, within};

/// The most doors, and the most zones.
const MAX_NAMES: usize = 1_000;
/// The latest second at which anything can be set to happen.
pub(super) const LATEST: f64 = 1e6;

/// A door that is a wall for part of the time. Give `opens`, `closes` or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Door")]
pub(crate) struct DoorSpec {
    /// Its two ends: across a gap in the walls, or on an exit.
    pub line: [Point; 2],
    /// The second of the episode at which it opens. It is shut until then, unless it `closes` earlier.
    pub opens: Option<f64>,
    /// The second at which it closes.
    pub closes: Option<f64>,
}

/// A part of the floor where people walk slower or faster, such as a stair or a ramp.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Zone")]
pub(crate) struct ZoneSpec {
    /// A box, polygon or disc.
    pub area: Shape,
    /// What each person's own speed is multiplied by there. Where zones overlap, the least holds.
    pub speed_factor: f64,
}

pub(crate) struct Door {
    pub name: String,
    pub line: Segment,
    /// Whether it lies on a wall, so that shutting it only takes an exit away.
    pub is_in_wall: bool,
    /// Steps.
    opens: Option<usize>,
    closes: Option<usize>,
}

pub(crate) struct Zone {
    pub name: String,
    pub area: Bounded,
    pub factor: f32,
}

/// A figure in the plane with the box around it, which settles most tests.
#[derive(Clone, Debug)]
pub(crate) struct Bounded {
    pub figure: Figure,
    low: Vec2,
    high: Vec2,
}

impl Bounded {
    pub(super) fn new(figure: Figure) -> Self {
        let [xs, ys, _] = figure.bounds();
        let [low, high] = [0, 1].map(|end| Vec2::from([xs[end], ys[end]]));
        Self { figure, low, high }
    }

    /// A lower bound of the distance to it.
    #[inline]
    pub(crate) fn gap(&self, point: Vec2) -> f32 {
        let (below, above) = (self.low - point, point - self.high);
        Vec2::new(below.x.max(above.x).max(0.0), below.y.max(above.y).max(0.0)).length()
    }

    /// Whether the point is within `margin` of its box along both axes.
    #[inline]
    pub(crate) fn is_near(&self, Vec2 { x, y }: Vec2, margin: f32) -> bool {
        (self.low.x - margin <= x)
            & (x <= self.high.x + margin)
            & (self.low.y - margin <= y)
            & (y <= self.high.y + margin)
    }
}

impl DoorSpec {
    pub(super) fn shape(&self) -> Shape {
        Shape { line: Some(self.line.into()), ..Shape::default() }
    }

    fn check(&self) -> Result<()> {
        self.shape().figure()?;
        within("opens", self.opens.unwrap_or(0.0), 0.0, LATEST)?;
        within("closes", self.closes.unwrap_or(0.0), 0.0, LATEST)?;
        match (self.opens, self.closes) {
            (None, None) => Err(Error::input("it neither opens nor closes")
                .remedy("add `closes = 30`, or `opens = 30`; a door that is always open is a gap in the plan")),
            (opens, closes) if opens == closes => {
                Err(Error::setting("closes", "it opens at the same second").remedy("give two different times"))
            }
            _ => Ok(()),
        }
    }
}

impl ZoneSpec {
    fn check(&self) -> Result<()> {
        within("speed_factor", self.speed_factor, 0.01, 2.0)?;
        match self.area.figure().map_err(|error| error.under("area"))? {
            Figure::Area { z: None, .. } => Ok(()),
            Figure::Ball { radius, .. } if radius > 0.0 => Ok(()),
            _ => {
                Err(Error::setting("area", "it is no part of the floor")
                    .remedy("give a box, polygon or disc, without z"))
            }
        }
    }
}

impl Spec {
    pub(super) fn check_building(&self) -> Result<()> {
        at_most("door", self.door.len(), MAX_NAMES, "doors")?;
        at_most("zone", self.zone.len(), MAX_NAMES, "zones")?;
        self.door.iter().try_for_each(|(name, door)| door.check().map_err(|error| error.under(name).under("door")))?;
        self.zone.iter().try_for_each(|(name, zone)| zone.check().map_err(|error| error.under(name).under("zone")))?;
        within("crowded_above", self.options.crowded_above.unwrap_or(1.0), 0.5, 20.0)
            .map_err(|error| error.under("options"))?;
        let is_mixed = self.group.values().any(|group| group.body != Body::Pedestrian);
        let (has_doors, has_zones) = (!self.door.is_empty(), !self.zone.is_empty());
        let faults = [
            ("door", has_doors && is_mixed, "only pedestrians heed doors"),
            ("zone", has_zones && is_mixed, "only pedestrians heed zones"),
            ("door", has_doors && self.replay.is_some(), "a replay has the walls of its recording"),
            ("door", has_doors && self.world.looped.is_some(), "a `loop` is the whole floor"),
        ];
        let fault = faults.into_iter().find(|fault| fault.1);
        fault.map_or(Ok(()), |(key, _, reason)| Err(Error::setting(key, reason).remedy("remove it")))
    }
}

impl Door {
    pub(crate) fn is_shut(&self, step: usize) -> bool {
        let has_come = |time: Option<usize>| time.is_some_and(|time| time <= step);
        match (self.opens, self.closes) {
            (Some(opens), Some(closes)) if closes < opens => (closes..opens).contains(&step),
            (opens, closes) => has_come(closes) || (opens.is_some() && !has_come(opens)),
        }
    }

    /// The steps at which it moves.
    pub(super) fn changes(&self) -> impl Iterator<Item = usize> {
        self.opens.into_iter().chain(self.closes)
    }
}

impl Scene {
    pub(super) fn bind_building(&mut self) -> Result<()> {
        let radius = self.groups.iter().map(|group| group.spec.radius.most()).fold(0.0, f64::max) as f32;
        for (name, door) in &self.spec.door {
            let on_wall = make_door(&mut door.shape().figure()?, self.limits(), radius);
            let [opens, closes] = [door.opens, door.closes].map(|time| time.map(|time| self.step_at(time)));
            let (line, is_in_wall) = (on_wall.unwrap_or(door.line.into()), on_wall.is_some());
            self.doors.push(Door { name: name.clone(), line, is_in_wall, opens, closes });
        }
        for (name, zone) in &self.spec.zone {
            let (area, factor) = (Bounded::new(zone.area.figure()?), zone.speed_factor as f32);
            self.zones.push(Zone { name: name.clone(), area, factor });
        }
        Ok(())
    }

    /// What the zones multiply the speed by at a place.
    pub(crate) fn speed_factor(&self, place: Vec2) -> f32 {
        let holds = |zone: &&Zone| zone.area.is_near(place, 0.0) && zone.area.figure.contains(place.with_z(0.0));
        self.zones.iter().filter(holds).map(|zone| zone.factor).reduce(f32::min).unwrap_or(1.0)
    }
}
