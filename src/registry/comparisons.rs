//! The registry's comparisons with a reference.

use super::Registry;
use crate::comparison::{self, Candidate, Comparison, Quantity, Reference};
use crate::error::{Error, Result};
use crate::scenario::builtin::OBJECTIVES;

impl Registry {
    /// Makes each quantity of `C` an objective that a scenario with a reference can weigh.
    ///
    /// One that is named like `flow_error`, `density_error`, `speed_error`, `entropy` or `progressive_difference` takes
    /// the place of that built-in objective:
    ///
    /// ```
    /// # use evocrowd::comparison::{Candidate, Comparison, Quantity, Reference, Values};
    /// # use evocrowd::{Registry, Result, Simulation};
    /// # struct Mine;
    /// impl Comparison for Mine {
    ///     const QUANTITIES: &[Quantity] = &[Quantity::new("speed_error", "Mine"), Quantity::new("entropy", "Mine too")];
    /// #   fn prepare(_: &Reference) -> Result<Self> { Ok(Self) }
    ///     fn compare(&self, _: &Candidate) -> Result<Values> {
    ///         Ok(Values::new().with("speed_error", 7.0).with("entropy", 8.0))
    ///     }
    /// }
    ///
    /// Registry::global().add_comparison::<Mine>()?;
    /// let corridor = Simulation::builder("corridor").set("reference.simulate=orca");
    /// let episode = corridor.set("objectives={ speed_error = 1, entropy = 1 }").build()?.run(1)?;
    /// assert!([("speed_error", 7.0), ("entropy", 8.0)].iter().all(|mine| episode.objectives().any(|it| it == *mine)));
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `C` has no quantity, or if the name of one is taken or has other signs than letters, digits, `-` and `_`.
    /// None of them is added, then.
    pub fn add_comparison<C: Comparison>(&self) -> Result<()> {
        if C::QUANTITIES.is_empty() {
            return Err(Error::input("the comparison measures nothing").remedy("declare its `QUANTITIES`"));
        }
        C::QUANTITIES.iter().map(Quantity::name).try_for_each(check_name)?;
        comparison::add::<C>()
    }

    /// Like [`add_comparison`](Self::add_comparison) for one quantity, with closures in place of a type: `prepare` gets
    /// a scenario's reference, and returns what measures an episode. It takes the place of an earlier one of that name.
    ///
    /// ```
    /// use evocrowd::comparison::{Candidate, Quantity};
    /// use evocrowd::{Registry, Simulation};
    ///
    /// Registry::global().add_objective(Quantity::new("crowd_ratio", "Simulated over real people"), |reference| {
    ///     let real = reference.episodes()[0].tracks.len() as f64;
    ///     Ok(move |candidate: &Candidate| Ok(candidate.tracks().tracks.len() as f64 / real))
    /// })?;
    /// let corridor = Simulation::builder("corridor").set("reference.simulate=orca").set("objectives.crowd_ratio=1");
    /// assert!(corridor.build()?.run(1)?.objectives().any(|objective| objective == ("crowd_ratio", 1.0)));
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the name is taken by another kind of objective, or has other signs than letters, digits, `-` and `_`.
    pub fn add_objective<F: Fn(&Candidate) -> Result<f64> + Send + Sync + 'static>(
        &self,
        quantity: Quantity,
        prepare: impl Fn(&Reference) -> Result<F> + Send + Sync + 'static,
    ) -> Result<()> {
        check_name(quantity.name())?;
        comparison::add_function(quantity, prepare)
    }

    /// What the comparisons measure: the built-in ones, and then yours.
    pub fn quantities(&self) -> Vec<Quantity> {
        comparison::quantities().collect()
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_score = matches!(name, "fitness" | "task_fitness") || name.starts_with("fresh_");
    if is_score || OBJECTIVES.contains_key(name) {
        let owner = if is_score { "a column of the results" } else { "a built-in objective" };
        return Err(Error::input(format!("the name `{name}` belongs to {owner}")).remedy("choose another name"));
    }
    Ok(())
}
