//! When a group's people come, and by which waypoints and exits they go.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::building::{Bounded, LATEST};
use super::goal::{ends, make_door};
use super::scene::{Group, Scene};
use super::shape::{Figure, Shape};
use super::spec::GroupSpec;
use crate::body::Crowd;
use crate::error::{Error, Result};
use crate::geometry::{Segment, Walls};
use crate::random::{Rng, derive_seed};
use crate::settings::{at_most, within};

/// The most exits of a group, and the most waypoints.
const MAX_STOPS: usize = 1_000;

/// What a file gives as a group's `goal`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Goal {
    One(Box<Shape>),
    /// Exits, of which any will do.
    Any(Vec<Shape>),
}

/// How people choose among several exits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ExitChoice {
    /// The nearest along the route.
    Distance,
    /// The one by which they expect to be out soonest, given the way there and the people ahead of them.
    Queue,
}

/// People who enter one after another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Inflow {
    /// People per second.
    pub rate: f64,
    /// The second at which the first enters. Default: 0.
    #[serde(default)]
    pub from: f64,
}

/// The places that a group's people go to.
pub(crate) struct Itinerary {
    /// The waypoints in their order, and then the exits.
    pub stops: Vec<Stop>,
    /// How many of them are waypoints.
    pub waypoints: usize,
}

/// A waypoint or an exit.
pub(crate) struct Stop {
    pub place: Bounded,
    /// Set if it is a line.
    pub line: Option<Segment>,
    /// Whether that line lies on a wall, and is reached by touching it.
    pub is_in_wall: bool,
    /// Its key within the group's table.
    pub(super) key: Vec<String>,
}

impl Goal {
    pub(super) fn shapes(&self) -> &[Shape] {
        match self {
            Self::One(shape) => std::slice::from_ref(shape),
            Self::Any(shapes) => shapes,
        }
    }

    pub(super) fn shapes_mut(&mut self) -> &mut [Shape] {
        match self {
            Self::One(shape) => std::slice::from_mut(shape),
            Self::Any(shapes) => shapes,
        }
    }
}

// Written out because an untagged enum would hide which key is wrong.
impl<'de> Deserialize<'de> for Goal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ShapeOrList;

        impl<'de> Visitor<'de> for ShapeOrList {
            type Value = Goal;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a shape such as { line = [[0, 1], [0, 2]] }, or a list of shapes")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Goal, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(map)).map(Goal::One)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Goal, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(Goal::Any)
            }
        }

        deserializer.deserialize_any(ShapeOrList)
    }
}

impl JsonSchema for Goal {
    fn schema_name() -> Cow<'static, str> {
        "Goal".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let shape = generator.subschema_for::<Shape>();
        json_schema!({
            "description": "A shape, or a list of exits of which any will do.",
            "anyOf": [shape, { "type": "array", "items": shape, "minItems": 1 }],
        })
    }
}

impl GroupSpec {
    /// Whether its own keys ask for an [`Itinerary`].
    pub(super) fn has_itinerary(&self) -> bool {
        matches!(self.goal, Some(Goal::Any(_))) || !self.waypoints.is_empty() || self.exit_choice.is_some()
    }

    pub(super) fn check_itinerary(&self, replayed: bool) -> Result<()> {
        self.premovement.iter().try_for_each(|times| times.check("premovement", [0.0, LATEST]))?;
        if let Some(Inflow { rate, from }) = self.inflow {
            within("rate", rate, 0.001, 1e4).and(within("from", from, 0.0, LATEST)).map_err(|it| it.under("inflow"))?;
        }
        let exits = self.goal.as_ref().map_or(0, |goal| goal.shapes().len());
        at_most("goal", exits, MAX_STOPS, "exits")?;
        at_most("waypoints", self.waypoints.len(), MAX_STOPS, "waypoints")?;
        let (flows_in, has_waypoints) = (self.inflow.is_some(), !self.waypoints.is_empty());
        let faults = [
            ("goal", self.goal.is_some() && exits == 0, "the list is empty", "give one or more exits"),
            ("inflow", flows_in && replayed, "the recording says when its people enter", "remove it"),
            (
                "inflow",
                flows_in && self.formation.is_some(),
                "a formation is there from the start",
                "give one of the two",
            ),
            ("inflow", flows_in && self.companions.is_some(), "its people enter one by one", "remove `companions`"),
            ("jitter", flows_in && self.jitter > 0.0, "it does not move an `inflow`", "give the start a `radius`"),
            ("waypoints", has_waypoints && exits == 0, "they lead to no `goal`", "give the group one"),
            (
                "exit_choice",
                self.exit_choice.is_some() && exits == 0,
                "the group has no `goal`",
                "list its exits there",
            ),
            ("body", self.has_itinerary() && self.body.flies(), "a ship takes no route", "give it one shape as `goal`"),
        ];
        let fault = faults.into_iter().find(|fault| fault.1);
        fault.map_or(Ok(()), |(key, _, reason, remedy)| Err(Error::setting(key, reason).remedy(remedy)))
    }
}

impl Scene {
    /// The pre-movement time of each agent whose group gives one, in the episode `seed`. Companions share theirs.
    pub(crate) fn premovement(&self, crowd: &Crowd, seed: u64) -> Vec<Option<f32>> {
        let mut times = vec![None; crowd.len];
        for group in &self.groups {
            let Some(distribution) = &group.spec.premovement else { continue };
            let mut rng = Rng::new(derive_seed(seed, &["premovement", &group.name], 0));
            times[group.agents.clone()].fill_with(|| Some(distribution.draw(&mut rng, [0.0, LATEST]) as f32));
        }
        for members in crowd.walking_groups(|agent| self.group_index(agent)) {
            let shared = times[members[0]];
            members.into_iter().for_each(|agent| times[agent] = shared);
        }
        times
    }
}

impl Itinerary {
    /// Of a group that has a `goal`. An error has a key within the group's table.
    pub(super) fn new(group: &Group, walls: &Walls) -> Result<Self> {
        let (spec, mut stops) = (&group.spec, Vec::new());
        let radius = spec.radius.most() as f32;
        let is_list = matches!(spec.goal, Some(Goal::Any(_)));
        let waypoints = spec.waypoints.iter().enumerate().map(|(index, shape)| ("waypoints", Some(index), shape));
        let exits = spec.goal.iter().flat_map(Goal::shapes).enumerate();
        for (table, index, shape) in waypoints.chain(exits.map(|(at, shape)| ("goal", is_list.then_some(at), shape))) {
            let key = Vec::from_iter([table.to_owned()].into_iter().chain(index.map(|index| index.to_string())));
            let figures = shape.figure().and_then(|figure| parts(figure, table == "goal", spec));
            for mut figure in figures.map_err(|error| key.iter().rev().fold(error, Error::under))? {
                let is_in_wall = make_door(&mut figure, walls, radius).is_some();
                let [a, b] = ends(&figure, 0);
                let line = matches!(figure, Figure::Lines(_)).then(|| Segment::new(a.xy(), b.xy()));
                stops.push(Stop { place: Bounded::new(figure), line, is_in_wall, key: key.clone() });
            }
        }
        at_most("goal", stops.len() - spec.waypoints.len(), MAX_STOPS, "exits")?;
        Ok(Self { stops, waypoints: spec.waypoints.len() })
    }

    pub(crate) fn exits(&self) -> &[Stop] {
        &self.stops[self.waypoints..]
    }
}

impl Stop {
    /// Puts an error under its key in the scenario.
    pub(super) fn locate(&self, group: &Group, error: Error) -> Error {
        self.key.iter().rev().fold(error, Error::under).under(&group.name).under("group")
    }
}

/// The exits that a figure stands for, or the waypoint.
fn parts(figure: Figure, is_exit: bool, spec: &GroupSpec) -> Result<Vec<Figure>> {
    let refuse = |reason: &str, remedy: &str| Err(Error::input(reason).remedy(remedy));
    let [low, high] = figure.bounds()[2];
    match figure {
        _ if low > 0.0 || high < 0.0 => refuse("routes stay at z = 0", "leave z out"),
        Figure::Lines(ref lines) if lines.len() > 1 || lines[0].len() > 2 => {
            refuse("this line has more than two points", "give its two ends")
        }
        Figure::Lines(_) => Ok(vec![figure]),
        _ if is_exit && spec.exit_choice == Some(ExitChoice::Queue) => {
            refuse("a choice by queue needs the width of each exit", "give a `line` across the door")
        }
        Figure::Points { .. } => refuse(
            "a point for each agent does not go with several exits, waypoints or doors",
            "give a line, an area, or a `center`",
        ),
        Figure::Ball { radius: 0.0, .. } if !is_exit => {
            refuse("a crowd cannot pass through one point", "give it a `radius`, such as 1, or give a line")
        }
        Figure::Ball { center, radius: 0.0 } => Ok(vec![Figure::Ball { center, radius: spec.radius.mean() as f32 }]),
        Figure::Area { ref polygons, .. } if !is_exit && polygons.len() > 1 => {
            refuse("a waypoint is one place", "list each polygon by itself")
        }
        Figure::Area { polygons, z } => {
            Ok(polygons.into_iter().map(|polygon| Figure::Area { polygons: vec![polygon], z }).collect())
        }
        Figure::Ball { .. } => Ok(vec![figure]),
    }
}
