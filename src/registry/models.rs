//! Registering a model.

use super::Registry;
use crate::control::{Kind, check_declarations};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::model::solver::{Entry, MODELS};

impl Registry {
    /// Makes a model a controller, under its [`NAME`](Model::NAME).
    ///
    /// # Errors
    ///
    /// If a controller has that name already, or the model declares a parameter twice or with an impossible range.
    pub fn add_model<M: Model>(&self) -> Result<()> {
        if Kind::named(M::NAME).is_some() {
            return Err(
                Error::input(format!("the controller `{}` exists already", M::NAME)).remedy("choose another name")
            );
        }
        check_declarations(Entry::of::<M>()).map_err(|error| error.under(M::NAME))?;
        MODELS.add(M::NAME, Entry::of::<M>())
    }

    /// The names of the models: the built-in ones, and then those that were added.
    pub fn models(&self) -> impl Iterator<Item = &'static str> + use<> {
        MODELS.all().into_keys()
    }
}
