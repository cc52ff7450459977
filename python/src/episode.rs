//! An episode that Python plays one decision at a time.

use std::sync::{Arc, Mutex};

use evocrowd::{Error, Result, Simulation};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::job::{here, locked, work};
use crate::simulation::Simulated;

/// `None` once it is finished.
type UnderWay<'a> = Option<evocrowd::Episode<'a>>;

self_cell::self_cell!(
    struct Owned {
        owner: Arc<Simulation>,
        #[not_covariant]
        dependent: UnderWay,
    }
);

#[pyclass(frozen, module = "evocrowd._core")]
pub struct Episode(Mutex<Owned>);

impl Episode {
    pub fn begin(simulation: Arc<Simulation>, seed: u64) -> Result<Self> {
        Owned::try_new(simulation, |simulation| simulation.episode(seed).map(Some)).map(|owned| Self(owned.into()))
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        act: impl FnOnce(&mut evocrowd::Episode) -> Result<T> + Send,
    ) -> PyResult<T> {
        here(py, || locked(&self.0).with_dependent_mut(|_, episode| act(episode.as_mut().ok_or_else(finished)?)))
    }
}

fn finished() -> Error {
    Error::input("the episode is finished").remedy("begin another")
}

#[pymethods]
impl Episode {
    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |episode| Ok(episode.time()))
    }

    fn is_over(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |episode| Ok(episode.is_over()))
    }

    fn groups(&self, py: Python<'_>) -> PyResult<Vec<(String, usize, usize)>> {
        self.with(py, |episode| {
            Ok(episode.groups().map(|(name, agents)| (name.into(), agents.start, agents.end)).collect())
        })
    }

    fn controls(&self, py: Python<'_>) -> PyResult<Vec<(String, Vec<&'static str>)>> {
        self.with(py, |episode| Ok(episode.controls().map(|(group, names)| (group.into(), names)).collect()))
    }

    fn present<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        Ok(self.with(py, |episode| Ok(episode.present()))?.into_pyarray(py))
    }

    fn steerable<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        Ok(self.with(py, |episode| Ok(episode.steerable()))?.into_pyarray(py))
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        Ok(self.with(py, |episode| Ok(episode.positions()))?.into_pyarray(py))
    }

    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        Ok(self.with(py, |episode| Ok(episode.velocities()))?.into_pyarray(py))
    }

    fn observations<'py>(&self, py: Python<'py>, group: &str) -> PyResult<(Vec<String>, Bound<'py, PyArray2<f64>>)> {
        self.with(py, |episode| episode.observations(group)).map(|seen| (seen.names, seen.values.into_pyarray(py)))
    }

    fn set_controls(&self, py: Python<'_>, agents: Vec<usize>, rows: PyReadonlyArray2<'_, f64>) -> PyResult<()> {
        let rows = rows.as_array().to_owned();
        self.with(py, |episode| episode.set_controls(&agents, rows.view()))
    }

    fn set_preferred_velocities(
        &self,
        py: Python<'_>,
        agents: Vec<usize>,
        rows: PyReadonlyArray2<'_, f64>,
    ) -> PyResult<()> {
        let rows = rows.as_array().to_owned();
        self.with(py, |episode| episode.set_preferred_velocities(&agents, rows.view()))
    }

    fn step(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |episode| episode.step())
    }

    fn finish(&self, py: Python<'_>) -> PyResult<Simulated> {
        work(py, || {
            locked(&self.0).with_dependent_mut(|simulation, episode| {
                Simulated::new(simulation, episode.take().ok_or_else(finished)?.finish()?)
            })
        })
    }
}
