//! The ranges and limits of a scenario's keys.

use super::resolve::REPLAYED;
use super::spec::{GroupSpec, Reference, Spec, World};
use crate::anomaly::Scale;
use crate::body::Body;
use crate::comparison;
use crate::error::{Error, Result};
use crate::geometry::Geometry;
use crate::settings::{at_most, within};
use crate::trajectory::{Source, is_wkt};

/// The most agents in a scenario.
pub(super) const MAX_AGENTS: usize = 1_000_000;
/// The most agents of a group that need not keep apart at the start. A pile costs the square of its size.
const MAX_PILE: usize = 2_000;
/// The most groups, objectives, or parts of a combination.
const MAX_NAMES: usize = 1_000;
/// The most rays of one agent.
const MAX_RAYS: usize = 1_024;
/// The most episodes in a simulated reference.
const MAX_STARTS: usize = 1_000;
/// The largest length or speed of a body, which keeps their squares far inside `f32`.
const MAX_SIZE: f64 = 100_000.0;
/// The least and the greatest radius of a body.
pub(super) const RADII: [f64; 2] = [0.001, MAX_SIZE];
/// The largest turn in one step, in radians, for which the step loop's sine and cosine are accurate.
const MAX_TURN_PER_STEP: f64 = 1.0;

impl Spec {
    /// Checks all that needs no recording, and fills in the defaults that depend on other keys.
    ///
    /// A spec that was stored has been through this, and goes through it again in case it was edited.
    pub(crate) fn settle(&mut self) -> Result<()> {
        self.check_measures()?;
        self.stepwise.unwrap_or_default().check().map_err(|error| error.under("stepwise"))?;
        self.check_building()?;
        let has_building = !self.door.is_empty() || !self.zone.is_empty();
        if has_building && (self.is_command() || !self.combine.is_empty()) {
            let key = if self.door.is_empty() { "zone" } else { "door" };
            return Err(Error::setting(key, "this scenario has no floor of its own")
                .remedy("set it in a scenario that has a [world] and groups"));
        }
        if self.is_command() {
            self.settle_command()?;
            self.reference.as_ref().map_or(Ok(()), Reference::check).map_err(|error| error.under("reference"))?;
            return self.settle_detector();
        }
        self.refuse_command_keys()?;
        if !self.combine.is_empty() {
            let has_own = !self.group.is_empty() || self.replay.is_some() || self.world != World::default();
            if has_own || self.duration.is_some() || self.alarm.is_some() {
                return Err(Error::setting("combine", "a combination has no world, agents or duration of its own")
                    .remedy("set those in each part"));
            }
            return at_most("combine", self.combine.len(), MAX_NAMES, "parts");
        }
        within("rate", self.rate, 0.1, 10_000.0)?;
        within("decide_every", self.decide_every, 1, 100_000)?;
        if self.group.is_empty() {
            return Err(Error::input("the scenario has no agents")
                .remedy("add a [group.NAME] table or a [replay]; `evocrowd new` writes an example"));
        }
        at_most("group", self.group.len(), MAX_NAMES, "groups")?;
        at_most("objectives", self.objectives.len(), MAX_NAMES, "objectives")?;
        for (name, group) in &mut self.group {
            let replayed = self.replay.is_some() && name == REPLAYED;
            group.settle(replayed, self.rate).map_err(|error| error.under(name).under("group"))?;
        }
        for (name, objective) in &mut self.objective {
            objective.settle().map_err(|error| error.under(name).under("objective"))?;
        }
        if self.replay.is_some() && self.world != World::default() {
            return Err(Error::setting("world", "a replay has the walls of its recording")
                .remedy("give them as `geometry` under [replay]"));
        }
        self.check_loop()?;
        if let Some(path) = self.world.geometry.as_ref().filter(|text| !is_wkt(text)) {
            self.world.geometry = Some(Geometry::read(path.as_ref())?.to_wkt());
        }
        self.reference.as_ref().map_or(Ok(()), Reference::check).map_err(|error| error.under("reference"))?;
        self.settle_detector()
    }

    fn settle_detector(&mut self) -> Result<()> {
        let detector = self.detector.take().unwrap_or_default();
        detector.check().map_err(|error| error.under("detector"))?;
        if self.replay.is_some() || self.reference.is_some() {
            self.detector = Some(detector.resolved(self.scale()));
            return Ok(());
        }
        let weighs = |name: &&str| self.objectives.get(*name).is_some_and(|&weight| weight != 0.0);
        let compared = comparison::quantities().filter(|it| it.of_measures.is_none()).map(|quantity| quantity.name());
        match compared.filter(weighs).find(|&name| !self.objective.contains_key(name)) {
            Some(name) if !self.is_command() && comparison::is_stepwise(name) => {
                self.schedule().map(drop).map_err(|error| error.under(name).under("objectives"))
            }
            Some(name) if !self.is_command() => Err(Error::setting(name, "there is no reference to compare with")
                .under("objectives")
                .remedy("add a [reference] table with `simulate = \"orca\"`, a `file` or a `dataset`")),
            _ => Ok(()),
        }
    }

    /// The size and speed of the largest group's body.
    fn scale(&self) -> Scale {
        match self.group.values().rev().max_by_key(|group| group.count.unwrap_or(usize::MAX)) {
            Some(group) if group.body != Body::Pedestrian => Scale::new(group.radius.mean(), group.max_speed),
            _ => Scale::PEDESTRIAN,
        }
    }

    /// The recordings that it reads.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source> {
        let recorded = self.reference.iter().filter(|reference| reference.simulate.is_none());
        self.replay.iter().cloned().chain(recorded.map(Reference::source))
    }
}

impl Reference {
    fn check(&self) -> Result<()> {
        within("starts", self.starts.unwrap_or(1), 1, MAX_STARTS)?;
        match (&self.simulate, self.starts) {
            (Some(_), _) if self.source() != Source::default() => {
                Err(Error::setting("simulate", "a simulated reference has no keys of a recording")
                    .remedy("give either `simulate`, or a `file` or `dataset` with its keys"))
            }
            (None, _) if self.file.is_none() && self.dataset.is_none() => {
                Err(Error::input("it names no tracks").remedy("give one of `simulate`, `file` and `dataset`"))
            }
            (None, Some(_)) => {
                Err(Error::setting("starts", "only a simulated reference has starts").remedy("remove it"))
            }
            _ => Ok(()),
        }
    }
}

impl GroupSpec {
    fn settle(&mut self, replayed: bool, rate: f64) -> Result<()> {
        if replayed {
            let given = [
                ("count", self.count.is_some()),
                ("start", self.start.is_some()),
                ("goal", self.goal.is_some()),
                ("formation", self.formation.is_some()),
            ];
            if let Some((key, _)) = given.into_iter().find(|key| key.1) {
                return Err(Error::setting(key, "the recording gives it").remedy("remove it"));
            }
        } else if self.formation.is_none() {
            let Some(start) = &self.start else {
                return Err(Error::input("the key `start` is missing")
                    .remedy("add `start = { x = [0, 10], y = [0, 10] }`, or a `formation`"));
            };
            self.count.get_or_insert(start.points.as_ref().map_or(1, Vec::len));
        }
        let is_point =
            self.start.as_ref().is_some_and(|start| start.center.is_some() && start.radius.unwrap_or(0.0) == 0.0);
        let is_scattered = self.start.as_ref().is_some_and(|start| start.points.is_none());
        self.check_itinerary(replayed)?;
        if self.inflow.is_none() && (is_point || (is_scattered && self.spacing < self.radius.mean())) {
            at_most("count", self.count.unwrap_or(0), MAX_PILE, "agents that may start on top of each other")
                .map_err(|error| error.remedy("give them a start area, and a `spacing` of at least their radius"))?;
        }
        if let Some(companions) = &self.companions {
            if self.formation.is_some() {
                return Err(Error::setting("companions", "a formation has its own groups")
                    .remedy("give their sizes as the formation's `walking`"));
            }
            companions.check(replayed).map_err(|error| error.under("companions"))?;
        }
        self.radius.check("radius", RADII)?;
        let sizes = [
            ("max_speed", self.max_speed),
            ("turn_gain", self.turn_gain),
            ("throttle_gain", self.throttle_gain),
            ("ray_range", self.ray_range),
            ("sense_scale", self.sense_scale),
        ];
        sizes.into_iter().try_for_each(|(key, value)| within(key, value, 0.001, MAX_SIZE))?;
        self.preferred_speed.iter().try_for_each(|speed| speed.check("preferred_speed", self.speed_limits()))?;
        within("spacing", self.spacing, 0.0, MAX_SIZE)?;
        within("jitter", self.jitter, 0.0, MAX_SIZE)?;
        let gap = self.gap();
        if let Some(formation) = &mut self.formation {
            formation.settle(&mut self.count, gap)?;
        }
        at_most("count", self.count.unwrap_or(0), MAX_AGENTS, "agents")?;
        within("speed", self.speed, 0.0, self.max_speed)?;
        within("heading", self.heading, -360.0, 360.0)?;
        if self.body != Body::Pedestrian {
            within("max_turn_rate", self.max_turn_rate, 0.0, MAX_TURN_PER_STEP * rate)?;
        }
        if let Some(weapon) = self.weapon {
            let checks =
                within("range", weapon.range, 0.0, self.ray_range).and(within("reload", weapon.reload, 0.0, 1e6));
            checks.map_err(|error| error.under("weapon"))?;
        }
        let (widest, most) = if self.body.flies() { (89.0, MAX_RAYS.isqrt()) } else { (360.0, MAX_RAYS) };
        at_most("rays", self.rays.len(), most, "angles")?;
        self.rays.iter().try_for_each(|&angle| within("rays", angle, -widest, widest))?;
        if self.frozen.is_some() && self.controller.is_some() {
            return Err(
                Error::setting("controller", "a frozen group has the controller of its file").remedy("remove it")
            );
        }
        if self.frozen_group.is_some() && self.frozen.is_none() {
            return Err(
                Error::setting("frozen_group", "there is no `frozen` file").remedy("add `frozen = \"best.json\"`")
            );
        }
        Ok(())
    }
}
