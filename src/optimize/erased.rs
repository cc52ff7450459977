//! An [`Optimizer`] without its type, so that algorithms can be chosen by name.

use std::any::TypeId;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::search::Frame;
use super::{Encoding, Grid, Optimizer};
use crate::error::{Result, unknown_name};
use crate::genome::{Genome, Score, Space};
use crate::random::Rng;
use crate::settings::{decode, encode};

/// A key that can have no effect, and why.
pub(super) type IdleSetting = (&'static str, &'static str);

/// What an algorithm declares, with tables in place of its settings.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub id: TypeId,
    pub name: &'static str,
    pub description: &'static str,
    pub grows_networks: bool,
    /// If it was registered under a name of the caller's: the defaults, which are then its only keys.
    pub defaults: Option<&'static Table>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    fill: fn(Table) -> Result<Table>,
    pub settle: fn(&Table, Option<&Table>, bool) -> Result<Table>,
    pub supports: fn(&Space) -> Result<(), String>,
    pub idle_settings: fn(&Table, &Space) -> Result<Vec<IdleSetting>>,
    pub axes: fn(&Table) -> Option<Vec<String>>,
    pub begin: fn(&Table, &Encoding, &mut Rng) -> Result<Box<dyn State>>,
    /// Reads the state in the text of [`State::save`].
    pub restore: fn(&str) -> serde_json::Result<Box<dyn State>>,
}

impl Entry {
    pub(super) fn of<O: Optimizer>() -> Self {
        Self {
            id: TypeId::of::<O>(),
            name: O::NAME,
            description: O::DESCRIPTION,
            grows_networks: O::GROWS_NETWORKS,
            defaults: None,
            schema: O::Settings::json_schema,
            fill: fill::<O>,
            settle: |table, stored, has_start| {
                let mut settings = read::<O>(table)?;
                O::settle(
                    &mut settings,
                    stored.map(|stored| read::<O>(stored).unwrap_or_default()).as_ref(),
                    has_start,
                );
                encode(&settings)
            },
            supports: O::supports,
            idle_settings: |table, space| Ok(O::idle_settings(&read::<O>(table)?, space)),
            axes: |table| O::axes(&read::<O>(table).ok()?),
            begin: |table, encoding, rng| Ok(Box::new(O::new(&read::<O>(table)?, encoding, rng)?)),
            restore: restore::<O>,
        }
    }

    /// Checks the given keys, and adds the defaults of the others.
    pub(super) fn filled(&self, given: Table) -> Result<Table> {
        let Some(defaults) = self.defaults else { return (self.fill)(given) };
        refuse_other_keys(&given, defaults)?;
        (self.fill)(defaults.clone().into_iter().chain(given).collect())
    }
}

fn read<O: Optimizer>(given: &Table) -> Result<O::Settings> {
    let mut table = encode(&O::Settings::default())?;
    table.extend(given.clone());
    decode(table)
}

fn fill<O: Optimizer>(given: Table) -> Result<Table> {
    let settings = read::<O>(&given)?;
    let filled = encode(&settings)?;
    // Serde passes over a misspelt key unless the struct says otherwise.
    refuse_other_keys(&given, &filled)?;
    O::check(&settings).map(|()| filled)
}

fn refuse_other_keys(given: &Table, known: &Table) -> Result<()> {
    let other = given.keys().find(|key| !known.contains_key(*key));
    other.map_or(Ok(()), |key| Err(unknown_name("key", key, known.keys()).under(key)))
}

fn restore<O: Optimizer>(text: &str) -> serde_json::Result<Box<dyn State>> {
    #[derive(Deserialize)]
    struct Saved<O> {
        state: BTreeMap<String, O>,
    }

    let state = serde_json::from_str::<Saved<O>>(text)?.state.remove(O::NAME);
    Ok(Box::new(state.ok_or_else(|| <serde_json::Error as serde::de::Error>::missing_field(O::NAME))?))
}

/// The methods of a running [`Optimizer`].
pub(super) trait State: Send + Sync {
    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>>;
    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()>;
    fn forget_scores(&mut self, rng: &mut Rng);
    fn center(&self, encoding: &Encoding) -> Option<Genome>;
    fn asks_for_start(&self) -> bool;
    fn front(&self, encoding: &Encoding) -> Option<Vec<(Genome, Score)>>;
    fn displaces(&self, champion: &Score, member: &Score) -> bool;
    fn grid(&self) -> Option<Grid>;
    /// The keys of `frame`, and then the state under the algorithm's name.
    fn save(&self, frame: &Frame) -> serde_json::Result<String>;
}

impl<O: Optimizer> State for O {
    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        Optimizer::ask(self, encoding)
    }

    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()> {
        Optimizer::tell(self, scores, encoding, rng)
    }

    fn forget_scores(&mut self, rng: &mut Rng) {
        Optimizer::forget_scores(self, rng);
    }

    fn center(&self, encoding: &Encoding) -> Option<Genome> {
        Optimizer::center(self, encoding)
    }

    fn asks_for_start(&self) -> bool {
        Optimizer::asks_for_start(self)
    }

    fn front(&self, encoding: &Encoding) -> Option<Vec<(Genome, Score)>> {
        Optimizer::front(self, encoding)
    }

    fn displaces(&self, champion: &Score, member: &Score) -> bool {
        Optimizer::displaces(self, champion, member)
    }

    fn grid(&self) -> Option<Grid> {
        Optimizer::grid(self)
    }

    fn save(&self, frame: &Frame) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Saved<'a, O> {
            #[serde(flatten)]
            frame: &'a Frame,
            state: BTreeMap<&'a str, &'a O>,
        }

        serde_json::to_string(&Saved { frame, state: BTreeMap::from([(O::NAME, self)]) })
    }
}
