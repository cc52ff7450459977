//! The terms of a fitness: which objectives count, and how much.

use indexmap::{IndexMap, IndexSet};

use crate::comparison::Quantity;
use crate::measure;
use crate::scenario::Spec;

/// One number about an episode.
pub(super) struct Term {
    pub name: String,
    pub weight: f64,
    /// Its weight in the fitness that the threshold is judged on.
    pub task_weight: f64,
    /// Whether results show it. The outlier rates are shown even when they weigh nothing.
    pub shown: bool,
    /// Whether a comparison of tracks gives its value: with the reference, or at the scenario's measures.
    pub compared: bool,
    /// The quantity of the measures whose error it is.
    pub error_of: Option<measure::Quantity>,
    /// Whether it is a descriptor, which a search needs even if it weighs nothing.
    pub describes: bool,
    /// Whether it is the simulated value of the measure that it is named after, such as "door.flow".
    pub is_reading: bool,
}

/// What a value adds to a fitness. One that weighs nothing adds nothing, even if it was not computed and is NaN.
pub(crate) fn weighted(weight: f64, value: f64) -> f64 {
    if weight == 0.0 { 0.0 } else { weight * value }
}

/// [`Spec::compared`], unless that gives way to an objective which the scenario's program has `answered`.
pub(super) fn compared(spec: &Spec, answered: &[String], name: &str) -> Option<Quantity> {
    spec.compared(name).filter(|quantity| !(quantity.gives_way && answered.iter().any(|own| own == name)))
}

/// The terms of a scenario, in the order of its weights. Those that its program has `answered` weigh 1 by default.
pub(super) fn terms(spec: &Spec, answered: &[String]) -> Vec<Term> {
    let term = |name: &String| {
        let unlisted = if answered.contains(name) { 1.0 } else { 0.0 };
        let weight_in = |weights: &IndexMap<String, f64>| weights.get(name).copied().unwrap_or(unlisted);
        let (weight, quantity) = (weight_in(&spec.objectives), compared(spec, answered, name));
        let task_weight = match spec.threshold {
            _ if quantity.is_some() => 0.0,
            Some(_) => weight_in(&spec.threshold_weights),
            None => weight,
        };
        let (shown, compared) = (weight != 0.0 || quantity.is_some_and(|it| it.is_always_shown), quantity.is_some());
        let error_of = quantity.and_then(|quantity| quantity.of_measures);
        (shown || task_weight != 0.0).then(|| Term {
            name: name.clone(),
            weight,
            task_weight,
            shown,
            compared,
            error_of,
            describes: false,
            is_reading: false,
        })
    };
    let names: IndexSet<&String> =
        spec.objectives.keys().chain(answered).chain(spec.threshold_weights.keys()).collect();
    names.into_iter().filter_map(term).collect()
}
