//! An optimizer that is written in Python.
//!
//! A checkpoint holds no Python object, but the seed and every score that the optimizer was told. To go on, a new one is
//! told them again. So any optimizer can be resumed, and reading a result folder never runs code that it holds.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use evocrowd::ndarray::Array2;
use evocrowd::rand::RngExt;
use evocrowd::{Encoding, Error, Genome, Optimizer, Registry, Result, Rng, Score};
use numpy::{PyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::arguments::{kept, parse};
use crate::job::{call_back, here, locked};

/// The setting that tells which of the [`FACTORIES`] makes the optimizer.
const FACTORY: &str = "python";

static FACTORIES: Mutex<BTreeMap<String, Arc<Py<PyAny>>>> = Mutex::new(BTreeMap::new());

/// `factory` takes the origin, the number of weights, a seed and the settings as JSON. What it returns has `ask` and `tell`.
#[pyfunction]
pub fn add_algorithm(
    py: Python<'_>,
    name: String,
    description: String,
    settings: &str,
    factory: Py<PyAny>,
) -> PyResult<()> {
    here(py, || {
        let mut defaults: Map<String, Value> = parse(settings)?;
        if defaults.insert(FACTORY.into(), json!(name)).is_some() {
            return Err(Error::setting(FACTORY, "this key is kept for evocrowd").remedy("rename that setting"));
        }
        Registry::global().add_algorithm_as::<Scripted>(kept(name.clone()), kept(description), &defaults)?;
        locked(&FACTORIES).insert(name, Arc::new(factory));
        Ok(())
    })
}

#[derive(Serialize, Deserialize)]
struct Scripted {
    settings: Map<String, Value>,
    seed: u32,
    /// The fitnesses of each generation so far.
    told: Vec<Vec<f64>>,
    /// The genes of the generation that waits.
    waiting: Array2<f64>,
    /// `None` after a checkpoint was read.
    #[serde(skip)]
    object: Option<Py<PyAny>>,
}

impl Scripted {
    /// A new Python object that has been told all scores so far, and the generation that it then asks for.
    fn replay(&self, encoding: &Encoding) -> Result<(Py<PyAny>, Array2<f64>)> {
        let mut settings = self.settings.clone();
        let name = settings.shift_remove(FACTORY).unwrap_or_default();
        let factory = name.as_str().and_then(|name| locked(&FACTORIES).get(name).cloned()).ok_or_else(|| {
            Error::setting(FACTORY, format!("no Python optimizer is registered as {name}")).remedy("leave this key out")
        })?;
        let settings = Value::from(settings).to_string();
        let object = call_back(|py| {
            factory.call1(py, (encoding.origin().to_pyarray(py), encoding.weights(), self.seed, settings))
        })?;
        let mut waiting = ask(&object)?;
        for fitnesses in &self.told {
            if waiting.nrows() != fitnesses.len() {
                return Err(unrepeatable());
            }
            waiting = tell_and_ask(&object, fitnesses)?;
        }
        Ok((object, waiting))
    }
}

impl Optimizer for Scripted {
    const NAME: &'static str = "python";
    const DESCRIPTION: &'static str = "an optimizer that is written in Python";

    type Settings = Map<String, Value>;

    fn new(settings: &Self::Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self> {
        // Every library takes 31 bits, and some take 0 for "by the clock".
        let seed = rng.random_range(1..1 << 31);
        let blank =
            Self { settings: settings.clone(), seed, told: Vec::new(), waiting: Array2::zeros((0, 0)), object: None };
        let (object, waiting) = blank.replay(encoding)?;
        Ok(Self { object: Some(object), waiting, ..blank })
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        encoding.genomes(self.waiting.view())
    }

    fn tell(&mut self, scores: &[Score], encoding: &Encoding, _: &mut Rng) -> Result<()> {
        let object = match self.object.take() {
            Some(object) => object,
            None => match self.replay(encoding)? {
                (object, waiting) if waiting == self.waiting => object,
                _ => return Err(unrepeatable()),
            },
        };
        let fitnesses = Vec::from_iter(scores.iter().map(|score| score.fitness));
        self.waiting = tell_and_ask(&object, &fitnesses)?;
        self.told.push(fitnesses);
        self.object = Some(object);
        Ok(())
    }
}

fn ask(object: &Py<PyAny>) -> Result<Array2<f64>> {
    call_back(|py| Ok(object.call_method0(py, "ask")?.extract::<PyReadonlyArray2<f64>>(py)?.as_array().to_owned()))
}

fn tell_and_ask(object: &Py<PyAny>, fitnesses: &[f64]) -> Result<Array2<f64>> {
    call_back(|py| object.call_method1(py, "tell", (PyArray1::from_slice(py, fitnesses),)))?;
    ask(object)
}

fn unrepeatable() -> Error {
    Error::input("the Python optimizer cannot be resumed: with the same seed and scores, it now asks for other genomes")
        .remedy("let it take all its random numbers from `seed`, and run into a new folder")
}
