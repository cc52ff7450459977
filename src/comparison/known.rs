//! The comparisons that this process knows, by the names of their quantities.

use std::any::TypeId;
use std::sync::Arc;

use super::function::Function;
use super::prepared::Scorer;
use super::rates::Rates;
use super::stepwise::{Entropy, ProgressiveDifference};
use super::travel_time::TravelTime;
use super::{Candidate, Comparison, Quantity, Reference};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::measure;

const KIND: &str = "objective";

pub(super) static KNOWN: Catalog<Entry> = Catalog::new(KIND, || {
    entries::<Rates>()
        .chain(entries::<TravelTime>())
        .chain(entries::<Entropy>())
        .chain(entries::<ProgressiveDifference>())
        .collect()
});

const ERRORS: [Quantity; 3] = [
    error_of(measure::Quantity::Flow, "The mean |ln(simulated / real flow)| over the lines of [measure]"),
    error_of(measure::Quantity::Density, "The mean |ln(simulated / real density)| over the areas of [measure]"),
    error_of(measure::Quantity::Speed, "The mean |ln(simulated / real speed)| over the areas of [measure]"),
];

const fn error_of(measured: measure::Quantity, description: &'static str) -> Quantity {
    Quantity { of_measures: Some(measured), ..Quantity::new(measured.objective(), description).giving_way() }
}

/// Tells which quantities are measured together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Type(TypeId),
    Function(&'static str),
}

type Prepare = Arc<dyn Fn(&Reference) -> Result<Box<dyn Scorer>> + Send + Sync>;

/// A quantity, and the comparison that measures it.
#[derive(Clone)]
pub(super) struct Entry {
    pub quantity: Quantity,
    pub comparison: Owner,
    pub prepare: Prepare,
}

fn entries<C: Comparison>() -> impl Iterator<Item = (&'static str, Entry)> {
    C::QUANTITIES.iter().map(|&quantity| {
        let prepare: Prepare = Arc::new(|reference| Ok(Box::new(C::prepare(reference)?)));
        (quantity.name, Entry { quantity, comparison: Owner::Type(TypeId::of::<C>()), prepare })
    })
}

/// Adds all quantities of a comparison, or none if one of their names is refused.
pub(crate) fn add<C: Comparison>() -> Result<()> {
    let trial = Catalog::new(KIND, || KNOWN.all().into_iter().collect());
    for catalog in [&trial, &KNOWN] {
        entries::<C>().try_for_each(|(name, entry)| catalog.add_over(name, entry, |taken| taken.quantity.gives_way))?;
    }
    Ok(())
}

/// Adds a quantity that a closure measures, perhaps in the place of an earlier closure.
pub(crate) fn add_function<F: Fn(&Candidate) -> Result<f64> + Send + Sync + 'static>(
    quantity: Quantity,
    prepare: impl Fn(&Reference) -> Result<F> + Send + Sync + 'static,
) -> Result<()> {
    let prepare: Prepare = Arc::new(move |reference| Ok(Box::new(Function { quantity, measure: prepare(reference)? })));
    let comparison = Owner::Function(quantity.name);
    let gives_way = |taken: &Entry| taken.quantity.gives_way || taken.comparison == comparison;
    KNOWN.add_over(quantity.name, Entry { quantity, comparison, prepare }, gives_way)
}

/// The errors of measures, and then the quantities of all comparisons in the order of registration.
pub(crate) fn quantities() -> impl Iterator<Item = Quantity> {
    let known = KNOWN.all();
    let errors = Vec::from_iter(ERRORS.into_iter().filter(|error| !known.contains_key(error.name)));
    errors.into_iter().chain(known.into_values().map(|entry| entry.quantity))
}

pub(crate) fn quantity(name: &str) -> Option<Quantity> {
    quantities().find(|quantity| quantity.name == name)
}
