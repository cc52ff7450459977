//! Descriptors: objectives and measures that tell how a crowd behaves, whatever they weigh in its fitness.

use indexmap::IndexSet;

use super::setup::Setup;
use super::terms::{Term, compared};
use crate::comparison;
use crate::error::{Result, unknown_name};
use crate::scenario::Spec;
use crate::scenario::builtin::OBJECTIVES;

/// Any crowd has them, and no built-in task prescribes them.
const USUAL: [&str; 2] = ["mean_speed", "mean_spacing"];

impl Setup {
    /// The descriptors of these `names`, or the usual two if there are none. An error is under the name's index.
    pub(crate) fn choose_descriptors(&self, names: &[String]) -> Result<Vec<String>> {
        let offered: IndexSet<String> = self.specs().flat_map(|(part, spec)| self.offered(part, spec)).collect();
        if let Some((index, name)) = names.iter().enumerate().find(|(_, name)| !offered.contains(*name)) {
            return Err(
                unknown_name(&format!("objective or measure of `{}`:", self.scenario_name), name, offered).under(index)
            );
        }
        Ok(if names.is_empty() { offered.into_iter().take(USUAL.len()).collect() } else { names.to_vec() })
    }

    fn answered_in(&self, part: &str) -> &[String] {
        self.answered.get(part).map_or(&[], Vec::as_slice)
    }

    /// All that one of its scenarios can measure, the usual descriptors first.
    fn offered(&self, part: &str, spec: &Spec) -> IndexSet<String> {
        let answered = self.answered_in(part);
        let mut names: IndexSet<String> = answered.iter().cloned().collect();
        if !spec.is_command() {
            names.extend(USUAL.map(str::to_owned));
            names.extend(spec.objective.keys().chain(OBJECTIVES.keys()).cloned());
        }
        names.extend(readings(spec));
        // An error of the measures needs real values, which only its weight makes sure of.
        let is_weighted = |name: &str| spec.objectives.get(name).is_some_and(|&weight| weight != 0.0);
        let quantities = comparison::quantities().filter_map(|quantity| compared(spec, answered, quantity.name()));
        let quantities = quantities.filter(|quantity| quantity.of_measures.is_none() || is_weighted(quantity.name()));
        names.extend(quantities.map(|quantity| quantity.name().to_owned()));
        names
    }

    /// Makes each of its descriptors that a scenario offers one of that scenario's `terms`, if need be without weight.
    pub(super) fn describe(&self, part: &str, spec: &Spec, mut terms: Vec<Term>) -> Vec<Term> {
        let answered = self.answered_in(part);
        for name in self.descriptors.iter().filter(|name| self.offered(part, spec).contains(*name)) {
            if let Some(term) = terms.iter_mut().find(|term| term.name == *name) {
                (term.shown, term.describes) = (true, true);
                continue;
            }
            let is_reading =
                !spec.objective.contains_key(name) && !answered.contains(name) && readings(spec).contains(name);
            terms.push(Term {
                name: name.clone(),
                weight: 0.0,
                task_weight: 0.0,
                shown: true,
                compared: is_reading || compared(spec, answered, name).is_some(),
                error_of: None,
                describes: true,
                is_reading,
            });
        }
        terms
    }
}

/// The keys of a scenario's measures, such as "door.flow".
fn readings(spec: &Spec) -> Vec<String> {
    let sites = spec.sites().unwrap_or_default();
    sites.iter().flat_map(|site| site.quantities().map(|quantity| quantity.key(&site.name))).collect()
}
