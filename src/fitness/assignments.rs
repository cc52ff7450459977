//! The changes to one simulation, as `--set` gives them. They hold above all that a champion brings.

use std::path::Path;

use toml::{Table, Value};

use super::champion::Champion;
use super::idle::no_effect;
use super::precedence::beyond_reach;
use super::setup::Setup;
use crate::control::{Kind, Settings, Stated};
use crate::error::Result;
use crate::settings::{Document, encode, lookup, merge, split_key};

pub(super) struct Assignments<'a> {
    assignments: &'a [String],
    /// The name of the scenario.
    scenario: &'a str,
    /// The keys that they give, as in an experiment.
    typed: Table,
}

impl<'a> Assignments<'a> {
    pub(super) fn new(assignments: &'a [String], scenario: &'a str) -> Result<Self> {
        let mut this = Self { assignments, scenario, typed: Table::new() };
        for assignment in assignments {
            // One by one, since a key may lead into a list that another of them, or a champion, gives.
            let mut alone = Document::default();
            this.assign(&mut alone, assignment)?;
            merge(&mut this.typed, alone.table);
        }
        Ok(this)
    }

    fn assign(&self, document: &mut Document, assignment: &str) -> Result<()> {
        let key = split_key(assignment.split('=').next().unwrap_or_default()).unwrap_or_default();
        let is_whole = key.len() > 1 && (key[0] == "controller" || key[0] == "scenario");
        document.assign_under(&["scenario", self.scenario][..if is_whole { 0 } else { 2 }], assignment)
    }

    /// The controller that they choose for the scenario.
    pub(super) fn controller(&self) -> Option<&str> {
        lookup(&self.typed, &["scenario", self.scenario, "controller"])?.as_str()
    }

    pub(super) fn has_seed(&self) -> bool {
        lookup(&self.typed, &["scenario", self.scenario, "seed"]).is_some()
    }

    fn table_of(&self, controller: &str) -> Option<&Table> {
        lookup(&self.typed, &["controller", controller])?.as_table()
    }

    /// The keys that a champion's variant `name` inherits from the built-in controller, unless it has that one too.
    fn inherited(&self, champion: &Champion, name: &str) -> Table {
        let controllers = &champion.setup.controllers;
        let base = controllers.get(name).map(|own| own.base.name()).filter(|&base| !controllers.contains_key(base));
        base.and_then(|base| self.table_of(base)).cloned().unwrap_or_default()
    }

    /// All their keys for a champion's controller `name`.
    fn for_controller(&self, champion: &Champion, name: &str) -> Table {
        let mut table = self.inherited(champion, name);
        merge(&mut table, self.table_of(name).cloned().unwrap_or_default());
        table
    }

    /// The experiment that they make of a `saved` champion's settings, or else of those `given`. It knows the controllers
    /// of a champion that is `brought` by their names.
    pub(super) fn over(
        &self,
        given: Document,
        saved: Option<(&Champion, &Path)>,
        brought: Option<&Champion>,
    ) -> Result<Document> {
        let mut document = saved.map_or(given, |(saved, path)| Document::from_table(saved.setup.tables(), path));
        let mut controllers = Table::new();
        for (name, settings) in brought.iter().flat_map(|champion| &champion.setup.controllers) {
            if self.table_of(name).is_some() || Kind::named(name) != Some(settings.base) {
                let mut keys = encode(settings)?;
                keys.retain(|key, _| key == "base" || key == "profiles");
                controllers.insert(name.clone(), keys.into());
            }
        }
        if let Some((saved, _)) = saved {
            for (name, _) in saved.setup.evolving() {
                controllers.entry(name).or_insert(self.inherited(saved, name).into());
            }
        }
        merge(&mut document.table, Table::from_iter([("controller".to_owned(), controllers.into())]));
        self.assignments.iter().try_for_each(|assignment| self.assign(&mut document, assignment))?;
        for name in document.table.get("controller").and_then(Value::as_table).into_iter().flat_map(Table::keys) {
            Settings::named(&document, name)?;
        }
        Ok(document)
    }

    /// The values that they give to the parameters of `saved`, which `setup` plays again.
    pub(super) fn stated(&self, setup: &Setup, saved: &Champion) -> Stated {
        if setup.is_command() {
            return setup.stated_beyond(saved);
        }
        setup.stated_as(|name, settings| settings.stated_in(&self.for_controller(saved, name)))
    }

    /// `setup` with the controllers of `champion`, under the values that they give. `document` is from [`Self::over`].
    pub(super) fn bring(&self, champion: &Champion, setup: Setup, document: &Document) -> Result<Setup> {
        if setup.is_command() {
            let mut champion = champion.clone();
            let is_typed = |key: &str| lookup(&self.typed, &["scenario", self.scenario, "parameters", key]).is_some();
            champion
                .parameters
                .extend(setup.stated_as(|_, _| Stated::new()).into_iter().filter(|(key, _)| is_typed(key)));
            return setup.with_champion(&champion);
        }
        let mut driven = setup.clone().with_champion(champion)?;
        for (scenario, spec) in setup.specs() {
            for (name, group) in spec.group.iter().filter(|(_, group)| group.evolves()) {
                let controller = champion.setup.controller_of(champion.origin(name, group)?.trained[0].1);
                let stated =
                    Settings::named(document, controller)?.stated_in(&self.for_controller(champion, controller));
                driven.impose_on(scenario, name, group.body, &stated);
            }
        }
        driven.controller_name.clone_from(&champion.setup.controller_name);
        for (name, settings) in &champion.setup.controllers {
            driven.controllers.entry(name.clone()).or_insert_with(|| settings.clone());
        }
        Ok(driven)
    }

    /// Of those that cannot take effect on `setup`, which `champion` drives if there is one.
    pub(super) fn notices(&self, setup: &Setup, document: &Document, champion: Option<&Champion>) -> Vec<String> {
        let (mut notices, mut heard) = (Vec::new(), setup.clone());
        if let Some(champion) = champion {
            let is_saved = |name: &String| champion.setup.evolving().any(|(own, _)| own == name);
            heard.controllers.retain(|name, _| is_saved(name) || setup.drives(name));
            for (name, _) in champion.setup.evolving() {
                notices.extend(beyond_reach(name, &self.for_controller(champion, name)));
            }
        }
        // Only the typed tables can be unused, but those of the document say what stands on them.
        let mut typed = document.clone();
        if let Some(Value::Table(controllers)) = typed.table.get_mut("controller") {
            controllers.retain(|name, _| self.table_of(name).is_some() || heard.controllers.contains_key(name));
        }
        if !self.assignments.is_empty() {
            notices.extend(Setup::unused_tables(&typed, &[heard]));
        }
        let is_overruled = self.controller().is_some_and(|name| name != setup.controller_name);
        notices.extend(no_effect(is_overruled.then_some("controller"), &format!("`{}` drives", setup.controller_name)));
        notices.extend(setup.idle_seeds(false));
        notices
    }
}
