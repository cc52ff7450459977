//! A comparison of one quantity that is a closure.

use super::prepared::Scorer;
use super::{Candidate, Quantity, Values};
use crate::error::Result;

pub(super) struct Function<F> {
    pub quantity: Quantity,
    pub measure: F,
}

impl<F: Fn(&Candidate) -> Result<f64> + Send + Sync> Scorer for Function<F> {
    fn quantities(&self) -> &[Quantity] {
        std::slice::from_ref(&self.quantity)
    }

    fn compare(&self, candidate: &Candidate) -> Result<Values> {
        Ok(Values::new().with(self.quantity.name, (self.measure)(candidate)?))
    }

    fn floor(&self) -> Values {
        Values::new()
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}
