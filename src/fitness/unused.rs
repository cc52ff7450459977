//! Notices of whole tables that no setup reads, and of keys that this kind of run does not use.

use indexmap::{IndexMap, IndexSet};
use toml::{Table, Value};

use super::idle::no_effect;
use super::setup::Setup;
use crate::control::Settings;
use crate::genome::ParameterSpec;
use crate::scenario::Spec;
use crate::settings::Document;

impl Setup {
    /// For the tables of `experiment` that reach none of `setups`.
    pub(crate) fn unused_tables(experiment: &Document, setups: &[Self]) -> Vec<String> {
        let names = |kind: &str| experiment.table.get(kind).and_then(Value::as_table).into_iter().flat_map(Table::keys);
        let drafts = || setups.iter().flat_map(Self::drafts);
        let specs = || setups.iter().flat_map(Self::specs).map(|(_, spec)| spec);
        let mut notices = Vec::new();

        let named: IndexSet<&String> = setups.iter().flat_map(|setup| setup.controllers.keys()).collect();
        let used: IndexSet<String> =
            named.into_iter().flat_map(|name| Settings::bases(experiment, name)).flatten().collect();
        let unused = names("controller").filter(|&name| !used.contains(name));
        notices.extend(no_effect(unused.map(|name| format!("controller.{name}")), "no group has that controller"));

        let used: IndexSet<&str> = drafts().flat_map(|draft| draft.table_names()).collect();
        let unused = names("scenario").filter(|name| !used.contains(name.as_str()));
        notices.extend(no_effect(unused.map(|name| format!("scenario.{name}")), "no such scenario is played"));

        let has = |key: &str| experiment.table.contains_key(key);
        if has("reference") && !drafts().any(|draft| draft.takes_common("reference")) {
            notices.extend(no_effect(["reference"], "every scenario has a reference or a replay of its own"));
        }
        if has("detector") && specs().all(|spec| spec.detector.is_none()) {
            notices.extend(no_effect(["detector"], "no scenario has a reference"));
        }
        let shadowed = drafts().map(|draft| draft.shadowed()).reduce(|all, own| &all & &own);
        let reason = "each scenario's own table gives another value; set it under `scenario.NAME`";
        notices.extend(no_effect(shadowed.unwrap_or_default(), reason));
        notices
    }

    /// For the scenarios' own seeds. A simulated reference is drawn from its scenario's, whatever the episodes.
    pub(crate) fn idle_seeds(&self, runs_have_their_own: bool) -> Option<String> {
        let draws = |spec: &Spec| spec.reference.as_ref().is_some_and(|reference| reference.simulate.is_some());
        let is_idle = |spec: &Spec| spec.has_own_seed() && !draws(spec);
        let whole = (runs_have_their_own && is_idle(&self.scenario)).then_some(&self.scenario_name);
        let parts = self.parts.iter().filter(|(_, part)| is_idle(part) && part.seed != self.scenario.seed);
        let keys = whole.into_iter().chain(parts.map(|(name, _)| name)).map(|name| format!("scenario.{name}.seed"));
        let source = if runs_have_their_own { "the experiment's" } else { "the combination's" };
        no_effect(keys, &format!("the episodes come from {source} `seed`"))
    }

    /// For the ranges of its controllers that give no value, where nothing is searched.
    pub(crate) fn idle_ranges(&self) -> Option<String> {
        let own: IndexMap<_, _> =
            self.evolving().map(|(name, settings)| (name, settings.own_parameters(&self.driven_by(name)))).collect();
        let keys = own.iter().flat_map(|(name, specs)| {
            let ranges =
                specs.iter().filter(|(_, spec)| matches!(spec, ParameterSpec::Range(range) if range.start.is_none()));
            ranges.map(move |(key, _)| format!("`controller.{name}.parameters.{key}`"))
        });
        let keys = keys.reduce(|all, key| format!("{all}, {key}"))?;
        Some(format!("nothing is searched, so the range of {keys} only bounds its default; a number sets the value"))
    }
}
