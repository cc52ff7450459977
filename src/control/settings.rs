//! The `[controller.NAME]` tables.

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::kind::{Kind, not_registered};
use super::parameters;
use crate::behavior::{Cast, ProfileTable};
use crate::error::{Error, Result, unknown_name};
use crate::genome::{Activation, Parameter, ParameterSpec, Shape};
use crate::scenario::{GroupSpec, Teams};
use crate::settings::{Document, chain, decode, lookup, merge};

/// The settings of a controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Controller")]
pub(crate) struct Settings {
    /// The controller of which this is a variant: a built-in one, or another table.
    #[schemars(schema_with = "base_schema")]
    pub base: Kind,
    /// Who shares a network or a set of parameters. Default: as the scenario says.
    pub teams: Option<Teams>,
    /// The sizes of a network's hidden layers. Default: [6], or none for a hybrid.
    pub hidden: Option<Vec<usize>>,
    /// The activation of a network's hidden nodes. Default: "sigmoid", or "tanh" for a hybrid.
    pub activation: Option<Activation>,
    /// Whether a network's nodes have a bias. Default: true.
    pub bias: Option<bool>,
    /// Whether a network remembers its previous decision. Default: false.
    pub recurrent: Option<bool>,
    /// The table from which a controller takes its profiles. Default: "intuitive". `self-conscious` always has
    /// profiles, and any model but `orca` and `social-force` has them if this, `mix` or `ratings` is given.
    pub profiles: Option<ProfileTable>,
    /// The share of the agents that has each profile; the rest are default agents. Default: a quarter each.
    pub mix: Option<IndexMap<String, f64>>,
    /// For a profile, ratings of its qualities from 1 to 5 in place of the table's values. 3 is the default agent.
    pub ratings: Option<IndexMap<String, IndexMap<String, f64>>>,
    /// A number fixes a parameter, and a table changes its range. `"TEAM.NAME"` does so for one team.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, ParameterSpec>,
}

impl Settings {
    /// The controller that an experiment means by `name`: a built-in one or a `[controller.NAME]` table.
    ///
    /// An unknown name gives an error without a file, for the caller to place.
    pub(crate) fn named(experiment: &Document, name: &str) -> Result<Self> {
        let table = Self::stacked(experiment, name)?;
        let settled = decode::<Self>(table).and_then(|mut settings| settings.settle().map(|()| settings));
        settled.map_err(|error| experiment.locate(error.under(name).under("controller")))
    }

    /// A built-in controller at its defaults.
    pub(crate) fn of(kind: Kind) -> Self {
        let defaults = decode::<Self>(Table::from_iter([("base".to_owned(), kind.name().into())]));
        defaults.and_then(|mut own| own.settle().map(|()| own)).expect("every controller's defaults are valid")
    }

    /// The controller `name` after those that it stands on. The first is a built-in one.
    pub(crate) fn bases(experiment: &Document, name: &str) -> Result<Vec<String>> {
        let place = |name: &String, error: Error| experiment.locate(error.under(name).under("controller"));
        let base_of =
            |name: &String| link(experiment, name)?.map(|base| link(experiment, &base).map(|_| base)).transpose();
        link(experiment, name)?;
        chain(name.to_owned(), base_of, place)
    }

    /// The keys that `experiment` gives to `name` and its bases, with `base` naming the built-in controller.
    pub(crate) fn stacked(experiment: &Document, name: &str) -> Result<Table> {
        let (bases, mut table) = (Self::bases(experiment, name)?, Table::new());
        for own in bases.iter().filter_map(|name| lookup(&experiment.table, &["controller", name])?.as_table()) {
            merge(&mut table, own.clone());
        }
        table.insert("base".to_owned(), bases[0].as_str().into());
        Ok(table)
    }

    /// Fills in the defaults, and checks all that does not depend on a scenario.
    pub(crate) fn settle(&mut self) -> Result<()> {
        let kind = self.base;
        if kind.has_network() {
            // A hybrid's search starts at zero weights, where no single weight of a hidden layer has any effect.
            self.hidden.get_or_insert_with(|| if kind == Kind::Hybrid { Vec::new() } else { vec![6] });
            self.activation.get_or_insert(if kind == Kind::Hybrid { Activation::Tanh } else { Activation::Sigmoid });
            self.bias.get_or_insert(true);
            self.recurrent.get_or_insert(false);
            self.shape("any", vec!["input".to_owned()], vec!["output".to_owned()]).validate()?;
        } else {
            let given =
                [self.hidden.is_some(), self.activation.is_some(), self.bias.is_some(), self.recurrent.is_some()];
            if let Some((key, _)) = ["hidden", "activation", "bias", "recurrent"].iter().zip(given).find(|key| key.1) {
                return Err(Error::setting(key, format!("`{}` has no network", kind.name())).remedy("remove it"));
            }
        }
        let given = [self.profiles.is_some(), self.mix.is_some(), self.ratings.is_some()];
        let given = ["profiles", "mix", "ratings"].into_iter().zip(given).find(|key| key.1);
        if let Some((key, _)) = given.filter(|_| !kind.takes_profiles() && kind.model().is_ok()) {
            return Err(Error::setting(key, format!("`{}` has no profiles", kind.name()))
                .remedy("remove it, or use `self-conscious` or `calibrated`"));
        }
        if kind == Kind::SelfConscious || given.is_some() {
            self.profiles.get_or_insert_default();
        }
        self.cast().iter().try_for_each(Cast::check)?;
        let Some(known) = parameters::names(kind, self.cast()) else { return Ok(()) };
        for key in self.parameters.keys() {
            let name = key.rsplit('.').next().unwrap_or(key);
            if !known.iter().any(|known| known == name) {
                return Err(unknown_name("parameter", name, known).under(key).under("parameters"));
            }
        }
        Ok(())
    }

    /// Its profiles, if it has any.
    pub(super) fn cast(&self) -> Option<Cast<'_>> {
        Some(Cast { mix: self.mix.as_ref(), ratings: self.ratings.as_ref(), ..self.base.cast(self.profiles)? })
    }

    /// Writes out the range of each parameter that the bodies of all `groups` agree on.
    ///
    /// A range that is wrong stays as it was given, for the error that comes when the genome is laid out.
    pub(crate) fn spell_out(&mut self, groups: &[&GroupSpec]) {
        let of = |group: &&GroupSpec| parameters::of_body(self.base, group);
        let defaults: Vec<Vec<Parameter>> = groups.iter().map(of).collect();
        let agreed = defaults.iter().take(1).flatten().filter(|one| defaults.iter().all(|all| all.contains(one)));
        let spelled = agreed.filter_map(|default| {
            let parameter = self.parameters.get(&default.name).map_or(Ok(default.clone()), |spec| default.with(spec));
            Some((default.name.clone(), parameter.ok()?.to_spec()))
        });
        let mut all: IndexMap<_, _> = spelled.collect();
        for (name, spec) in std::mem::take(&mut self.parameters) {
            all.entry(name).or_insert(spec);
        }
        self.parameters = all;
    }

    pub(super) fn shape(&self, name: &str, inputs: Vec<String>, outputs: Vec<String>) -> Shape {
        Shape::new(name, inputs, outputs)
            .hidden(self.hidden.iter().flatten().copied())
            .activation(self.activation.unwrap_or(Activation::Sigmoid))
            .bias(self.bias.unwrap_or(true))
            .recurrent(self.recurrent.unwrap_or(false))
    }
}

/// Any name, of which an editor offers those that are built in or registered.
fn base_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "examples": Vec::from_iter(Kind::all().map(Kind::name)) })
}

/// The base of the controller `name`, or `None` for a built-in one.
fn link(experiment: &Document, name: &str) -> Result<Option<String>> {
    let here = |error: Error| experiment.locate(error.under(name).under("controller"));
    let own = lookup(&experiment.table, &["controller", name]).map(|own| decode::<Table>(own.clone()));
    let own = own.transpose().map_err(here)?;
    let base = own.as_ref().and_then(|own| own.get("base")).map(|base| decode::<String>(base.clone()));
    let base = base.transpose().map_err(|error| here(error.under("base")))?;
    // This is how a result folder and a champion write a model's own table.
    if base.as_deref() == Some(name) && Kind::named(name).is_none() {
        return Err(here(not_registered(name)));
    }
    let base = base.filter(|base| base != name);
    match (Kind::named(name), base) {
        (Some(kind), Some(_)) if !kind.yields_its_name() => {
            Err(here(Error::setting("base", "a built-in controller has none").remedy("name your variant differently")))
        }
        (None, None) => {
            let tables = experiment.table.get("controller").and_then(Value::as_table).into_iter().flat_map(Table::keys);
            let variants = tables.map(String::as_str).filter(|&table| table != name && Kind::named(table).is_none());
            let error =
                unknown_name("controller", name, Kind::all().map(|kind| -> &str { kind.name() }).chain(variants));
            let remedy = "correct the name, or make a variant by adding a base, such as `base = \"network\"`";
            Err(if own.is_some() { here(error.remedy(remedy)) } else { error })
        }
        (_, base) => Ok(base),
    }
}
