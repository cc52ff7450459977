//! Where a champion meets other settings: what they state holds above its values, and its values above the defaults.

use indexmap::IndexSet;
use toml::{Table, Value};

use super::champion::{Champion, Origin};
use super::idle::no_effect;
use super::problem::Problem;
use super::setup::Setup;
use crate::body::Body;
use crate::control::{Policy, Settings, Stated, stated_by};
use crate::error::Result;
use crate::genome::{Genome, Space};
use crate::scenario::{GroupSpec, Spec};
use crate::settings::{encode, lookup};

/// The keys of a controller that shape a network.
const SHAPE: [&str; 4] = ["hidden", "activation", "bias", "recurrent"];

/// The genome from which the runs of a cell begin.
pub(crate) struct Start {
    pub genome: Genome,
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
}

impl Problem {
    /// A champion as a genome of this problem, under the values that its settings state.
    ///
    /// A search has moved on from the values at which it began, so those that the champion's own settings state too
    /// do not replace what it found.
    pub(crate) fn start_from(&self, champion: &Champion) -> Result<Start> {
        let (setup, space) = (&self.setup, self.space());
        let (stated, new) = (setup.stated(), setup.stated_beyond(champion));
        let mut genome = self.saved_genome(champion)?;
        impose(space, &mut genome, &new);
        space.check(&genome)?;

        let (mut replaced, mut kept, mut lost) = (Vec::new(), Vec::new(), Vec::new());
        for (parameter, &value) in space.parameters.iter().zip(&genome.parameters) {
            let Some(&saved) = champion.parameters.get(&parameter.name) else { continue };
            let name = format!("`{}`", parameter.name);
            match value_for(&stated, &parameter.name) {
                Some(_) if value != saved => replaced.push(name),
                Some(stated) if value != stated => kept.push(name),
                None if value != saved => lost.push(format!("{name} was {saved} and is {value}")),
                _ => {}
            }
        }
        let listed = |names: Vec<String>| Some(names.join(", ")).filter(|names| !names.is_empty());
        let mut notices = Vec::new();
        notices.extend(listed(replaced).map(|names| format!("the settings replace the values in `start` of {names}")));
        notices.extend(listed(kept).map(|names| {
            format!(
                "`start` keeps its tuned {names}, since its own search began at the values given here; \
                 a number under `parameters` replaces one"
            )
        }));
        for (name, settings) in setup.evolving().filter(|_| !champion.networks.is_empty()) {
            let default = Settings::of(settings.base);
            let changed = differing(&SHAPE, settings, champion.settings_like(name).unwrap_or(settings))
                .into_iter()
                .map(|(key, ..)| key);
            let typed = changed.filter(|key| !differing(&[key], settings, &default).is_empty());
            let keys = typed.map(|key| format!("controller.{name}.{key}"));
            notices.extend(no_effect(keys, "the network in `start` keeps its shape"));
        }

        let mut warnings = Vec::from_iter(listed(lost).map(|list| trained_otherwise("the champion in `start`", &list)));
        for (_, spec) in setup.specs() {
            for (name, group) in spec.group.iter().filter(|(_, group)| group.evolves()) {
                warnings.extend(champion.origin(name, group).ok().and_then(|origin| origin.warning(name, group, spec)));
            }
        }
        Ok(Start { genome, notices, warnings })
    }
}

/// The value stated for a parameter of a genome: for its team, or else for all teams.
fn value_for(stated: &Stated, name: &str) -> Option<f64> {
    stated.get(name).or_else(|| stated.get(name.rsplit('.').next()?)).copied()
}

/// Gives the free parameters of `genome` their stated values.
pub(super) fn impose(space: &Space, genome: &mut Genome, stated: &Stated) {
    for (parameter, value) in space.parameters.iter().zip(&mut genome.parameters) {
        if !parameter.is_fixed() {
            *value = value_for(stated, &parameter.name).unwrap_or(*value);
        }
    }
}

/// A notice of those keys in the table `typed` of a saved controller that only a search could use.
pub(super) fn beyond_reach(name: &str, typed: &Table) -> Option<String> {
    let shape = SHAPE.into_iter().chain(["teams"]).filter(|&key| typed.contains_key(key)).map(str::to_owned);
    let specs = typed.get("parameters").and_then(Value::as_table).into_iter().flatten();
    let ranges = specs.filter(|(_, spec)| spec.as_table().is_some_and(|range| !range.contains_key("start")));
    let keys = shape.chain(ranges.map(|(key, _)| format!("parameters.{key}")));
    let reason = "a saved controller keeps its networks and teams, and only a search uses a range";
    no_effect(keys.map(|key| format!("controller.{name}.{key}")), reason)
}

impl Setup {
    /// The controllers that have a part in the genome.
    pub(crate) fn evolving(&self) -> impl Iterator<Item = (&String, &Settings)> {
        self.controllers.iter().filter(|(name, _)| {
            let groups = self.specs().flat_map(|(_, spec)| spec.group.values());
            groups.filter(|group| group.evolves()).any(|group| self.controller_of(group) == *name)
        })
    }

    /// What its controllers or commands state of the genome's parameters.
    fn stated(&self) -> Stated {
        self.stated_as(|name, settings| settings.stated(&self.driven_by(name)))
    }

    /// Those of [`Self::stated`] that the champion's own settings do not state too.
    pub(super) fn stated_beyond(&self, champion: &Champion) -> Stated {
        let trained = champion.setup.stated_as(|_, settings| settings.stated(&[]));
        self.stated().into_iter().filter(|(key, value)| trained.get(key) != Some(value)).collect()
    }

    /// What `of` says of each evolving controller, by the genome's names, and what its commands state.
    pub(super) fn stated_as(&self, of: impl Fn(&str, &Settings) -> Stated) -> Stated {
        let mut all: Stated = self.specs().flat_map(|(_, spec)| stated_by(&spec.parameters)).collect();
        let has_several = self.evolving().count() > 1;
        for (name, settings) in self.evolving() {
            let groups = self.specs().flat_map(|(_, spec)| &spec.group);
            let groups = groups.filter(|(_, group)| self.controller_of(group) == name);
            let mut teams = IndexSet::from([name.clone()]);
            for (team, group) in groups.filter(|_| has_several) {
                teams.extend([team.clone(), format!("{name}.{}", group.body.name())]);
            }
            for (key, value) in of(name, settings) {
                if has_several && !key.contains('.') {
                    all.extend(teams.iter().map(|team| (format!("{team}.{key}"), value)));
                } else {
                    all.insert(key, value);
                }
            }
        }
        all
    }

    /// Gives the saved controller of a group the `stated` values.
    pub(super) fn impose_on(&mut self, scenario: &str, name: &str, body: Body, stated: &Stated) {
        let Some(Policy { teams, .. }) = self.frozen.get_mut(scenario).and_then(|groups| groups.get_mut(name)) else {
            return;
        };
        stated.keys().for_each(|key| _ = self.imposed.entry(key.clone()).or_default());
        for (number, member) in teams.iter_mut().enumerate() {
            for prefix in [String::new(), format!("{}.", body.name()), format!("{name}."), format!("{name}.{number}.")]
            {
                for (key, &value) in stated {
                    if let Some(own) = key.strip_prefix(&prefix).filter(|own| !own.contains('.')) {
                        member.parameters.insert(own.to_owned(), value);
                        self.imposed[key] = true;
                    }
                }
            }
        }
    }
}

impl Origin<'_> {
    /// Lists the settings of `group` and its scenario that this controller depends on, and was not trained with.
    pub(super) fn warning(&self, name: &str, group: &GroupSpec, spec: &Spec) -> Option<String> {
        let networks = || self.policy.teams.iter().filter_map(|member| member.network.as_ref());
        let reads = |starts: &[&str]| {
            networks().flat_map(|network| network.inputs()).any(|name| starts.iter().any(|&it| name.starts_with(it)))
        };
        let (has_network, steered) = (networks().next().is_some(), group.body != Body::Pedestrian);
        let chosen = |keys: &[(&'static str, bool)]| Vec::from_iter(keys.iter().filter(|key| key.1).map(|key| key.0));
        let of_group = chosen(&[
            ("radius", true),
            ("max_speed", true),
            ("solid", true),
            ("weapon", true),
            ("max_turn_rate", steered),
            ("turn_gain", steered),
            ("throttle_gain", steered || !self.policy.controller.has_parameters()),
            ("senses", has_network),
            ("sense_scale", has_network),
            ("rays", reads(&["ray(", "side("])),
            ("ray_range", reads(&["ray(", "side("])),
        ]);
        let of_scenario = chosen(&[
            ("rate", true),
            ("decide_every", true),
            ("options.wall_reflex", steered && !group.body.flies()),
            ("duration", reads(&["time"])),
        ]);
        let against = |&(its_spec, its_group): &(&Spec, &GroupSpec)| {
            [differing(&of_group, group, its_group), differing(&of_scenario, spec, its_spec)].concat()
        };
        // Of the parts of a combination, the most alike counts.
        let fewest = self.trained.iter().map(against).min_by_key(Vec::len).filter(|changes| !changes.is_empty())?;
        let list: Vec<_> = fewest.iter().map(|(key, now, then)| format!("`{key}` was {then} and is {now}")).collect();
        Some(trained_otherwise(&format!("the saved controller of `{name}`"), &list.join(", ")))
    }
}

fn trained_otherwise(who: &str, list: &str) -> String {
    format!("{who} was trained with other settings: {list}; give them as they were, unless the change is meant")
}

/// Each of the dotted `keys` that differs, with its two values.
fn differing<'a, T: serde::Serialize>(keys: &[&'a str], one: &T, other: &T) -> Vec<(&'a str, String, String)> {
    let tables = [one, other].map(|settings| encode(settings).unwrap_or_default());
    let values = |&key: &&'a str| {
        let [one, other] = tables.each_ref().map(|table| match lookup(table, &Vec::from_iter(key.split('.'))) {
            Some(Value::Float(number)) => number.to_string(),
            Some(value) => value.to_string(),
            None => "not set".to_owned(),
        });
        (one != other).then_some((key, one, other))
    };
    keys.iter().filter_map(values).collect()
}
