//! The registered algorithms, and their settings by name.

use std::fmt::{self, Display};

use schemars::{Schema, SchemaGenerator};
use toml::{Table, Value};

use super::erased::{Entry, IdleSetting, State};
use super::{Encoding, Optimizer, auto, cmaes, cmaes_eigen, cne, esp, hyperneat, map_elites, neat, nsga2, random};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::genome::Space;
use crate::random::Rng;
use crate::settings::encode;

macro_rules! built_in {
    ($($module:ident),*) => {
        const BUILT_IN: &[&str] = &[$($module::State::NAME),*];
        static CATALOG: Catalog<Entry> =
            Catalog::new("algorithm", || vec![$(($module::State::NAME, Entry::of::<$module::State>())),*]);
    };
}

built_in!(cne, cmaes, cmaes_eigen, neat, esp, nsga2, random, hyperneat, map_elites, auto);

/// A file could give its variants these names before they were built in.
const YIELDED_NAMES: [&str; 3] = ["auto", "hyperneat", "map-elites"];

/// A search algorithm with its settings, which `docs/algorithms.md` lists.
///
/// ```
/// let algorithm = evocrowd::Algorithm::new("cne")?.set("population", 400)?.set("mutation_sigma", 0.1)?;
/// # Ok::<(), evocrowd::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Algorithm {
    entry: Entry,
    /// Checked, and with the defaults.
    settings: Table,
}

impl Algorithm {
    /// The names of the built-in algorithms. [`Registry::algorithms`](crate::Registry::algorithms) has yours too.
    pub const NAMES: &[&str] = BUILT_IN;

    /// The registered algorithm of this name, at its defaults.
    pub fn new(name: &str) -> Result<Self> {
        Self::from_table(name, Table::new())
    }

    /// Changes a setting. `value` is a number, a truth value, a word, or text as in an experiment file.
    pub fn set(mut self, key: &str, value: impl Display) -> Result<Self> {
        let text = value.to_string();
        let value = text.parse().or_else(|_| text.parse().map(Value::Float)).unwrap_or(Value::String(text));
        self.settings.insert(key.to_owned(), value);
        Self::of(self.entry, self.settings)
    }

    /// Its name, which [`Algorithm::new`] takes.
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    /// What it is, in one line.
    pub fn description(&self) -> &'static str {
        self.entry.description
    }

    /// See [`Registry::add_algorithm`](crate::Registry::add_algorithm).
    pub(crate) fn register<O: Optimizer>() -> Result<()> {
        let entry = Entry::of::<O>();
        Self::check_defaults(&entry)?;
        let is_known = || CATALOG.get(O::NAME).is_ok_and(|known| known.id == entry.id);
        CATALOG.add(O::NAME, entry).or_else(|error| if is_known() { Ok(()) } else { Err(error) })
    }

    /// See [`Registry::add_algorithm_as`](crate::Registry::add_algorithm_as).
    pub(crate) fn register_as<O: Optimizer>(
        name: &'static str,
        description: &'static str,
        defaults: &O::Settings,
    ) -> Result<()> {
        let mut entry = Entry::of::<O>();
        (entry.name, entry.description) = (name, description);
        entry.defaults = Some(Box::leak(Box::new(encode(defaults)?)));
        Self::check_defaults(&entry)?;
        CATALOG.add_over(name, entry, |taken| taken.id == entry.id && taken.defaults.is_some())
    }

    fn check_defaults(entry: &Entry) -> Result<()> {
        let unfit = |fault: &str| Error::input(format!("the default settings of `{}` are unfit: {fault}", entry.name));
        let defaults = entry.filled(Table::new()).map_err(|error| {
            unfit(&error.fault()).remedy("use a struct with named fields, whose defaults are valid")
        })?;
        if defaults.contains_key("base") {
            return Err(unfit("the key `base` is kept for variants").remedy("rename that setting"));
        }
        Ok(())
    }

    /// The names of all that are registered, the built-in ones first.
    pub(crate) fn registered() -> Vec<&'static str> {
        CATALOG.all().into_keys().collect()
    }

    /// Whether a user's variant may have the name of this built-in algorithm, and then takes its place in that file.
    pub(crate) fn yields_its_name(name: &str) -> bool {
        YIELDED_NAMES.contains(&name)
    }

    /// The algorithm `base` with the settings of `table`. The key of an error is relative to the table.
    pub(crate) fn from_table(base: &str, table: Table) -> Result<Self> {
        Self::of(CATALOG.get(base)?, table)
    }

    /// The same algorithm with other settings.
    pub(super) fn with(&self, table: Table) -> Result<Self> {
        Self::of(self.entry, table)
    }

    pub(super) fn of(entry: Entry, table: Table) -> Result<Self> {
        Ok(Self { entry, settings: entry.filled(table)? })
    }

    /// Every setting but the open ones, the defaults included. One whose default depends on the genome is `"auto"`.
    pub(crate) fn to_table(&self) -> Table {
        self.settings.clone()
    }

    /// The JSON Schema of its table, in which no key is required. What it refers to is added to `generator`.
    pub(crate) fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let mut schema = (self.entry.schema)(generator);
        schema.ensure_object().shift_remove("required");
        schema
    }

    /// See [`Optimizer::settle`].
    pub(crate) fn settled(&self, stored: Option<&Table>, has_start: bool) -> Self {
        let settings = (self.entry.settle)(&self.settings, stored, has_start).unwrap_or_else(|_| self.to_table());
        Self { entry: self.entry, settings }
    }

    /// See [`Optimizer::supports`]. [`Search::new`](super::Search::new) checks all the rest.
    pub(crate) fn supports(&self, space: &Space) -> Result<(), String> {
        (self.entry.supports)(space)
    }

    /// See [`Optimizer::GROWS_NETWORKS`].
    pub(crate) fn grows_networks(&self) -> bool {
        self.entry.grows_networks
    }

    /// See [`Optimizer::axes`].
    pub(crate) fn axes(&self) -> Option<Vec<String>> {
        (self.entry.axes)(&self.settings)
    }

    /// The keys that differ from their defaults but can have no effect in `space`, each with the reason.
    pub(crate) fn idle_settings(&self, space: &Space) -> Vec<IdleSetting> {
        let defaults = self.entry.filled(Table::new()).unwrap_or_default();
        let mut idle = (self.entry.idle_settings)(&self.settings, space).unwrap_or_default();
        idle.retain(|(key, _)| defaults.get(*key) != self.settings.get(*key));
        idle
    }

    pub(super) fn encoding(&self, space: &Space) -> Result<Encoding> {
        space.validate()?;
        self.supports(space).map_err(|reason| Error::input(reason).remedy("use `cmaes`, which takes any genome"))?;
        if space.dimension() == 0 {
            return Err(Error::input("there is nothing to search: no network, and no parameter that is not fixed")
                .remedy("give a parameter a range, as in `{ min = 0.1, max = 0.5 }`"));
        }
        if self.grows_networks() { Ok(Encoding::of_parameters(space)) } else { Encoding::new(space) }
    }

    pub(super) fn begin(&self, encoding: &Encoding, rng: &mut Rng) -> Result<Box<dyn State>> {
        (self.entry.begin)(&self.settings, encoding, rng)
    }

    pub(super) fn restore(&self, text: &str) -> serde_json::Result<Box<dyn State>> {
        (self.entry.restore)(text)
    }
}

impl PartialEq for Algorithm {
    fn eq(&self, other: &Self) -> bool {
        (self.name(), &self.settings) == (other.name(), &other.settings)
    }
}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Algorithm").field("name", &self.name()).field("settings", &self.settings).finish()
    }
}
