//! Python functions as objectives and as simulators.

use std::sync::Arc;

use evocrowd::comparison::{Candidate, Quantity};
use evocrowd::{Registry, SimulatorOutput};
use pyo3::prelude::*;
use serde_json::json;

use crate::arguments::{kept, with};
use crate::job::{call_back, here};
use crate::tracks::Tracks;

/// `prepare` takes the reference's episodes, and returns a function from tracks to a number.
#[pyfunction]
pub fn add_objective(py: Python<'_>, name: String, description: String, prepare: Py<PyAny>) -> PyResult<()> {
    here(py, || {
        Registry::global().add_objective(Quantity::new(kept(name), kept(description)), move |reference| {
            let episodes = Vec::from_iter(reference.episodes().iter().cloned().map(Tracks::from));
            let measure = call_back(|py| prepare.call1(py, (episodes,)))?;
            Ok(move |candidate: &Candidate| {
                let tracks = Tracks::from(candidate.tracks().clone());
                call_back(|py| measure.call1(py, (tracks,))?.extract(py))
            })
        })
    })
}

/// `simulate` takes the parameters as JSON and the seed, and returns its objectives and perhaps tracks.
#[pyfunction]
pub fn add_simulator(py: Python<'_>, name: String, simulate: Py<PyAny>) -> PyResult<()> {
    type Output = (Vec<(String, f64)>, Option<Py<Tracks>>);
    here(py, || {
        Registry::global().add_simulator(kept(name), move |parameters, seed| {
            let (objectives, tracks) = call_back(|py| {
                let output = simulate.call1(py, (json!(parameters).to_string(), seed))?;
                let (objectives, tracks): Output = output.extract(py)?;
                Ok((objectives, tracks.map(|tracks| tracks.get().0.clone())))
            })?;
            let output = with(SimulatorOutput::new(), tracks.map(Arc::unwrap_or_clone), SimulatorOutput::tracks);
            Ok(objectives.into_iter().fold(output, |output, (name, value)| output.objective(name, value)))
        })
    })
}
