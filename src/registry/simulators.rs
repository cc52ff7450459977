//! The registry's simulators.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Registry;
use crate::error::Result;
use crate::fitness::{SimulatorOutput, add_simulator};

impl Registry {
    /// Lets `simulate` stand in for the program of a scenario with `command = ["function:NAME"]`, so that no process is
    /// started. It takes the place of an earlier one of that name.
    ///
    /// It gets the parameters and the seed that a program would, and is called on many threads at once. An error makes
    /// the evaluation count as failed. The scenario's `timeout` does not apply.
    ///
    /// ```
    /// use evocrowd::{Registry, Simulation, SimulatorOutput};
    ///
    /// Registry::global().add_simulator("bowl", |parameters, _seed| {
    ///     let x = parameters["x"].as_f64().unwrap_or(f64::NAN);
    ///     Ok(SimulatorOutput::new().objective("height", x * x))
    /// })?;
    /// let scenario = serde_json::json!({ "command": ["function:bowl"], "parameters": { "x": 3 } });
    /// let simulation = Simulation::from_settings("bowl", &scenario)?.allow_commands().build()?;
    /// assert_eq!(simulation.run(1)?.fitness(), 9.0);
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the name has other signs than letters, digits, `-` and `_`.
    pub fn add_simulator(
        &self,
        name: &'static str,
        simulate: impl Fn(&Map<String, Value>, u64) -> Result<SimulatorOutput> + Send + Sync + 'static,
    ) -> Result<()> {
        add_simulator(name, Arc::new(simulate))
    }
}
