//! The comparisons of one scenario, ready to score its episodes.

use indexmap::IndexMap;

use super::known::{KNOWN, Owner};
use super::{Candidate, Comparison, Quantity, Reference, Values};
use crate::error::{Error, Result};

/// A prepared [`Comparison`] of any type.
pub(super) trait Scorer: Send + Sync {
    fn quantities(&self) -> &[Quantity];
    fn compare(&self, candidate: &Candidate) -> Result<Values>;
    fn floor(&self) -> Values;
    fn notes(&self) -> Vec<String>;
}

impl<C: Comparison> Scorer for C {
    fn quantities(&self) -> &[Quantity] {
        C::QUANTITIES
    }

    fn compare(&self, candidate: &Candidate) -> Result<Values> {
        Comparison::compare(self, candidate)
    }

    fn floor(&self) -> Values {
        Comparison::floor(self)
    }

    fn notes(&self) -> Vec<String> {
        Comparison::notes(self)
    }
}

/// Comparisons that were prepared on one reference.
pub(crate) struct Prepared {
    /// Each with the names of those of its quantities that are in use.
    scorers: IndexMap<Owner, (Box<dyn Scorer>, Vec<&'static str>)>,
}

impl Prepared {
    /// Prepares only the comparisons with a quantity that `is_used` or always shown, so that the others cost nothing.
    pub(crate) fn new(reference: &Reference, is_used: impl Fn(&str) -> bool) -> Result<Self> {
        let mut scorers = IndexMap::new();
        for (name, entry) in KNOWN.all() {
            if entry.quantity.is_always_shown || is_used(name) {
                if !scorers.contains_key(&entry.comparison) {
                    let scorer = (entry.prepare)(reference).map_err(|error| error.under(name).under("objectives"))?;
                    scorers.insert(entry.comparison, (scorer, Vec::new()));
                }
                scorers[&entry.comparison].1.push(name);
            }
        }
        Ok(Self { scorers })
    }

    /// The values that the candidate wants. A comparison of which it wants none is not run.
    pub(crate) fn compare(&self, candidate: &Candidate) -> Result<Values> {
        let mut all = Values::new();
        for (scorer, names) in self.scorers.values() {
            let wanted = || names.iter().copied().filter(|name| candidate.wants(name));
            if wanted().next().is_some() {
                let values = scorer.compare(candidate)?;
                if let Some(name) = undeclared(scorer.as_ref(), &values) {
                    return Err(Error::failed(format!("a comparison gave `{name}`, which is none of its quantities")));
                }
                for name in wanted() {
                    let lacking =
                        || Error::failed(format!("the comparison that measures `{name}` gave no value for it"));
                    all = all.with(name, values.get(name).ok_or_else(lacking)?);
                }
            }
        }
        Ok(all)
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        self.scorers.values().flat_map(|(scorer, _)| scorer.notes())
    }

    /// The floors of the quantities in use that have one.
    pub(crate) fn floors(&self) -> Vec<(&'static str, f64)> {
        let mut all = Vec::new();
        for (scorer, names) in self.scorers.values() {
            let floors = scorer.floor();
            if let Some(name) = undeclared(scorer.as_ref(), &floors) {
                tracing::warn!("a comparison gave a floor for `{name}`, which is none of its quantities");
            }
            // JSON cannot store a floor that is not finite.
            all.extend(names.iter().filter_map(|&name| Some((name, floors.get(name).filter(|it| it.is_finite())?))));
        }
        all
    }
}

fn undeclared(scorer: &dyn Scorer, values: &Values) -> Option<&'static str> {
    values.0.keys().copied().find(|&name| scorer.quantities().iter().all(|quantity| quantity.name != name))
}
