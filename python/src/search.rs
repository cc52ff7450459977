//! Our algorithms on a user's own parameters.

use std::sync::Mutex;

use evocrowd::{Algorithm, Parameter, Result, Score, Space, Stop};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::arguments::{Changes, parse};
use crate::job::{call_back, here, locked};

#[derive(Deserialize)]
struct Arguments {
    algorithm: String,
    settings: Changes,
    parameters: Map<String, Value>,
    seed: u64,
}

impl Arguments {
    fn algorithm(&self) -> Result<Algorithm> {
        let pairs = self.settings.pairs()?;
        pairs
            .into_iter()
            .try_fold(Algorithm::new(&self.algorithm)?, |algorithm, (key, value)| algorithm.set(key, value))
    }

    fn space(&self) -> Result<Space> {
        let add = |space: Space, (name, range): (&String, &Value)| {
            Ok(space.parameter(Parameter::from_settings(name, range)?))
        };
        self.parameters.iter().try_fold(Space::new(), add)
    }
}

#[pyclass(frozen, module = "evocrowd._core")]
pub struct Search(Mutex<evocrowd::Search>);

#[pymethods]
impl Search {
    #[new]
    fn new(py: Python<'_>, arguments: &str) -> PyResult<Self> {
        here(py, || {
            let arguments: Arguments = parse(arguments)?;
            Ok(Self(evocrowd::Search::new(&arguments.algorithm()?, &arguments.space()?, arguments.seed)?.into()))
        })
    }

    fn ask(&self, py: Python<'_>) -> PyResult<Vec<Vec<f64>>> {
        here(py, || Ok(locked(&self.0).ask().into_iter().map(|genome| genome.parameters).collect()))
    }

    fn tell(&self, py: Python<'_>, values: Vec<f64>) -> PyResult<()> {
        here(py, || locked(&self.0).tell(&Vec::from_iter(values.into_iter().map(Score::new))))
    }
}

/// `function` takes the parameters' values in their order. The answer is JSON.
#[pyfunction]
pub fn minimize(py: Python<'_>, function: Py<PyAny>, arguments: &str, stop: &str) -> PyResult<String> {
    #[derive(Deserialize)]
    struct Budget {
        evaluations: u64,
        target: Option<f64>,
    }

    here(py, || {
        let (arguments, Budget { evaluations, target }): (Arguments, _) = (parse(arguments)?, parse(stop)?);
        // An exception ends the search by reaching any target.
        let stop = Stop::after(evaluations).or_at(target.unwrap_or(f64::MIN));
        let best = evocrowd::minimize(&arguments.algorithm()?, &arguments.space()?, arguments.seed, stop, |genome| {
            call_back(|py| function.call1(py, (&genome.parameters,))?.extract(py)).unwrap_or(f64::MIN)
        })?;
        let (values, fitness) = (best.genome.parameters, best.score.fitness);
        Ok(json!({ "values": values, "fitness": fitness, "evaluations": best.evaluations, "failures": best.failures })
            .to_string())
    })
}
