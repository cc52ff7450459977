//! The list of algorithms, and their settings by name.

use std::fmt::Display;

use schemars::{Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::{Coding, Optimizer, cmaes, cmaes_eigen, cne, esp, neat, nsga2, random};
use crate::error::{Error, Result, unknown_name};
use crate::genome::Space;
use crate::random::Rng;
use crate::settings::decode;

/// Ties each name to a module that has `Settings` with `check`, and a `State` with `new` that is an [`Optimizer`].
macro_rules! algorithms {
    ($($name:literal, $variant:ident, $module:ident, $description:literal;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        enum Settings {
            $($variant($module::Settings),)*
        }

        #[derive(Debug, Serialize, Deserialize)]
        pub(super) enum State {
            $(#[serde(rename = $name)] $variant(Box<$module::State>),)*
        }

        impl State {
            pub(super) fn optimizer(&mut self) -> &mut dyn Optimizer {
                match self {
                    $(Self::$variant(state) => &mut **state,)*
                }
            }
        }

        impl Algorithm {
            /// The names that [`Algorithm::new`] takes.
            pub const NAMES: &[&str] = &[$($name),*];

            /// The algorithm `base` with the settings of `table`. The key of an error is relative to the table.
            pub(crate) fn from_table(base: &str, table: toml::Table) -> Result<Self> {
                match base {
                    $($name => {
                        let settings: $module::Settings = decode(toml::Value::Table(table))?;
                        settings.check()?;
                        Ok(Self(Settings::$variant(settings)))
                    })*
                    _ => Err(unknown_name("algorithm", base, Self::NAMES)),
                }
            }

            /// Its name, one of [`Algorithm::NAMES`].
            pub fn name(&self) -> &'static str {
                match self.0 {
                    $(Settings::$variant(_) => $name,)*
                }
            }

            /// What it is, in one line.
            pub fn description(&self) -> &'static str {
                match self.0 {
                    $(Settings::$variant(_) => $description,)*
                }
            }

            /// The JSON Schema of its table. What it refers to is added to `generator`.
            pub(crate) fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
                match self.0 {
                    $(Settings::$variant(_) => <$module::Settings as schemars::JsonSchema>::json_schema(generator),)*
                }
            }

            pub(super) fn begin(&self, coding: &Coding, rng: &mut Rng) -> Result<State> {
                Ok(match &self.0 {
                    $(Settings::$variant(settings) => {
                        State::$variant(Box::new($module::State::new(settings, coding, rng)?))
                    })*
                })
            }
        }
    };
}

algorithms! {
    "cne", Cne, cne, "a genetic algorithm on the whole vector (conventional neuro-evolution)";
    "cmaes", Cmaes, cmaes, "the covariance matrix adaptation evolution strategy";
    "cmaes-eigen", CmaesEigen, cmaes_eigen, "the textbook CMA-ES of the `cmaes` crate, as an independent check";
    "neat", Neat, neat, "evolves the structure of networks with their weights";
    "esp", Esp, esp, "enforced sub-populations: one for each node or parameter";
    "nsga2", Nsga2, nsga2, "keeps objectives apart, and finds their Pareto front";
    "random", Random, random, "uniform random search, as a baseline";
}

/// A search algorithm with its settings, which `docs/algorithms.md` lists.
///
/// ```
/// let algorithm = evocrowd::Algorithm::new("cne")?.set("population", 400)?.set("mutation_sigma", 0.1)?;
/// # Ok::<(), evocrowd::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Algorithm(Settings);

impl Algorithm {
    /// The algorithm of this name, at its defaults.
    pub fn new(name: &str) -> Result<Self> {
        Self::from_table(name, toml::Table::new())
    }

    /// Changes a setting. `value` is a number, a truth value, a word, or text as in an experiment file.
    pub fn set(self, key: &str, value: impl Display) -> Result<Self> {
        let text = value.to_string();
        let value = text.parse().or_else(|_| text.parse().map(toml::Value::Float)).unwrap_or(toml::Value::String(text));
        let mut table = self.to_table();
        table.insert(key.to_owned(), value);
        Self::from_table(self.name(), table)
    }

    /// Decides the settings that were left open: as the `stored` settings of a search mean them, or for a new search.
    pub(crate) fn settled(&self, stored: Option<&toml::Table>) -> Self {
        let mut settled = self.clone();
        if let Settings::Cmaes(settings) = &mut settled.0 {
            settings.settle(stored);
        }
        settled
    }

    /// Every setting but the open ones, the defaults included. One whose default depends on the genome is `"auto"`.
    pub(crate) fn to_table(&self) -> toml::Table {
        toml::Table::try_from(&self.0).expect("checked settings are a table of plain values")
    }

    /// Why this algorithm cannot search such a space whatever its settings, if so. A sweep skips that cell.
    /// [`Search::new`](super::Search::new) checks all the rest.
    pub(crate) fn supports(&self, space: &Space) -> Result<(), String> {
        if self.grows_networks() && space.networks.is_empty() {
            return Err("`neat` needs a network to evolve".into());
        }
        Ok(())
    }

    fn grows_networks(&self) -> bool {
        self.name() == "neat"
    }

    pub(super) fn coding(&self, space: &Space) -> Result<Coding> {
        space.validate()?;
        self.supports(space).map_err(|reason| Error::input(reason).remedy("use `cmaes` to tune parameters"))?;
        if space.dimension() == 0 {
            return Err(Error::input("there is nothing to search: no network, and no parameter that is not fixed")
                .remedy("give a parameter a range, as in `{ min = 0.1, max = 0.5 }`"));
        }
        if self.grows_networks() { Ok(Coding::of_parameters(space)) } else { Coding::new(space) }
    }
}
