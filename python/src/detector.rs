//! The detector: on tracks in memory, and on files with a report or the explorer.

use std::path::PathBuf;
use std::sync::mpsc;

use evocrowd::anomaly::{self, Scale, Settings};
use evocrowd::{Error, Result, Screening};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::arguments::{Source, parse, with};
use crate::job::work;
use crate::outcome::{Said, said};
use crate::tracks::Tracks;

/// Its answers are JSON.
#[pyclass(frozen, module = "evocrowd._core")]
pub struct Detector(anomaly::Detector);

#[pymethods]
impl Detector {
    #[new]
    fn new(py: Python<'_>, reference: Vec<Py<Tracks>>, settings: &str) -> PyResult<Self> {
        work(py, || {
            let episodes = Vec::from_iter(reference.iter().map(|tracks| (*tracks.get().0).clone()));
            anomaly::Detector::fit(&episodes, &Settings::from_settings(&parse::<Value>(settings)?)?).map(Self)
        })
    }

    fn rates(&self, py: Python<'_>, tracks: &Tracks, distance: bool) -> PyResult<String> {
        let rates = if distance { anomaly::Detector::rates_with_distance } else { anomaly::Detector::rates };
        work(py, || Ok(json!(rates(&self.0, &tracks.0)).to_string()))
    }

    fn floor(&self, py: Python<'_>) -> PyResult<String> {
        work(py, || Ok(json!(self.0.floor()).to_string()))
    }

    fn detect(&self, py: Python<'_>, tracks: &Tracks) -> PyResult<String> {
        work(py, || Ok(json!(self.0.detect(&tracks.0)?).to_string()))
    }
}

#[derive(Deserialize)]
struct Arguments {
    tracks: Source,
    reference: Option<Source>,
    settings: Map<String, Value>,
    body_radius: Option<f64>,
    body_speed: Option<f64>,
    #[serde(default)]
    worst: usize,
    out: Option<PathBuf>,
    #[serde(default)]
    port: u16,
}

impl Arguments {
    fn screening(&self) -> Result<Screening> {
        let usual = Scale::PEDESTRIAN;
        let body = Scale::new(self.body_radius.unwrap_or(usual.radius), self.body_speed.unwrap_or(usual.speed));
        let reference = self.reference.as_ref().map(Source::recording).transpose()?;
        let screening = with(Screening::new(self.tracks.recording()?).body(body), reference, Screening::reference);
        self.settings.iter().try_fold(screening, |screening, (key, value)| screening.set(key, value))
    }
}

#[pyfunction]
pub fn detect(py: Python<'_>, arguments: &str) -> PyResult<Said> {
    work(py, || {
        let arguments: Arguments = parse(arguments)?;
        said(arguments.screening()?.detect(arguments.worst, arguments.out.as_deref())?)
    })
}

/// The address of the page, which a thread of its own serves until the process ends.
#[pyfunction]
pub fn explore(py: Python<'_>, arguments: &str) -> PyResult<String> {
    work(py, || {
        let arguments: Arguments = parse(arguments)?;
        let (screening, (sender, started)) = (arguments.screening()?, mpsc::channel());
        std::thread::spawn(move || {
            let Err(error) = screening.explore(arguments.port, |address| {
                sender.send(Ok(address.to_owned())).ok();
                Ok(())
            });
            sender.send(Err(error)).ok();
        });
        started.recv().map_err(|_| Error::failed("the explorer did not start"))?
    })
}
