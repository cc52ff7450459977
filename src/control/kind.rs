//! The controllers by name: one for each model in the catalog, and three that have a network or personalities.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::behavior::{Cast, ProfileTable};
use crate::error::{Error, Result};
use crate::model::solver::{Entry, MODELS, ORCA, SOCIAL_FORCE};

/// A controller that is no variant of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Network,
    /// ORCA, with personalities.
    SelfConscious,
    /// ORCA, with a policy that changes the preferred velocity.
    Hybrid,
    /// The model of this name, by itself. A stored file can name one that this program has not registered.
    Model(&'static str),
}

impl Kind {
    /// In the order of lists.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let first = [Self::Network, Self::Model(ORCA), Self::SelfConscious, Self::Model(SOCIAL_FORCE), Self::Hybrid];
        IndexSet::<Self>::from_iter(first.into_iter().chain(MODELS.all().into_keys().map(Self::Model))).into_iter()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|kind| kind.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::SelfConscious => "self-conscious",
            Self::Hybrid => "hybrid",
            Self::Model(name) => name,
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Network => "A neural network from the agent's senses to its controls",
            Self::SelfConscious => "ORCA for a mix of personalities, who hesitate at an alarm and follow each other",
            Self::Hybrid => "A neural network changes the preferred velocity, and ORCA makes it safe",
            Self::Model(name) => MODELS.get(name).map_or("A model that is not registered", |entry| entry.description),
        }
    }

    pub(super) fn model_name(self) -> Option<&'static str> {
        match self {
            Self::Network => None,
            Self::SelfConscious | Self::Hybrid => Some(ORCA),
            Self::Model(name) => Some(name),
        }
    }

    /// The model that steers its agents, if one does.
    pub(super) fn model(self) -> Result<Option<Entry>> {
        self.model_name().map(|name| MODELS.get(name).map_err(|_| not_registered(name))).transpose()
    }

    /// Whether its table may give it profiles. A self-conscious controller has them in any case.
    pub(super) fn takes_profiles(self) -> bool {
        self == Self::SelfConscious || self.is_plain_model()
    }

    /// Its profiles at their defaults, from `table` or else from the one that it has in any case.
    pub(super) fn cast(self, table: Option<ProfileTable>) -> Option<Cast<'static>> {
        let is_orca = self == Self::SelfConscious;
        Some(Cast { table: table.or(is_orca.then(ProfileTable::default))?, mix: None, ratings: None, is_orca })
    }

    /// Whether a user's variant may have its name. Any file could take the name of a model before that was added.
    pub(super) fn yields_its_name(self) -> bool {
        self.is_plain_model()
    }

    fn is_plain_model(self) -> bool {
        matches!(self.model(), Ok(Some(model)) if model.is_plain)
    }

    pub(super) fn has_network(self) -> bool {
        matches!(self, Self::Network | Self::Hybrid)
    }

    pub(crate) fn has_parameters(self) -> bool {
        self.model_name().is_some()
    }
}

pub(super) fn not_registered(name: &str) -> Error {
    let known = Vec::from_iter(MODELS.all().into_keys()).join(", ");
    Error::input(format!("the model `{name}` is not registered in this program"))
        .remedy(format!("use the program or the release that has it. Registered here: {known}"))
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Kind {
    /// Takes any name, so that what another program stored can be read. Only playing it needs the model.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// Each name that is not registered is kept once, for as long as the process lives.
        static UNREGISTERED: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let name = String::deserialize(deserializer)?;
        Ok(Self::named(&name).unwrap_or_else(|| {
            let mut names = UNREGISTERED.lock().unwrap_or_else(PoisonError::into_inner);
            let kept = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
            names.insert(kept);
            Self::Model(kept)
        }))
    }
}
