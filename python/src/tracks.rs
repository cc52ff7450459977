//! Tracks: reading, writing and measuring them.

use std::path::PathBuf;
use std::sync::Arc;

use evocrowd::measure::Ends;
use evocrowd::{Error, Measurement};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::arguments::{Corners, Reading, Source, parse, with};
use crate::job::{here, work};
use crate::outcome::{Said, said};

#[pyclass(frozen, module = "evocrowd._core")]
pub struct Tracks(pub Arc<evocrowd::Tracks>);

impl From<evocrowd::Tracks> for Tracks {
    fn from(tracks: evocrowd::Tracks) -> Self {
        Self(Arc::new(tracks))
    }
}

#[derive(Deserialize)]
struct Measuring {
    line: Option<Corners>,
    area: Option<Corners>,
    cut_off: Option<f64>,
    speed_window: Option<f64>,
    speed_ends: Option<Ends>,
    every: Option<f64>,
    grid: Option<f64>,
    flow_interval: Option<f64>,
    out: Option<PathBuf>,
    title: String,
}

#[pymethods]
impl Tracks {
    #[staticmethod]
    fn read(py: Python<'_>, source: &str) -> PyResult<Self> {
        work(py, || parse::<Source>(source)?.recording()?.read().map(Self::from))
    }

    #[staticmethod]
    fn from_csv(py: Python<'_>, name: &str, text: String, reading: &str) -> PyResult<Self> {
        work(py, || {
            evocrowd::Tracks::from_named_bytes(name, text, &parse::<Reading>(reading)?.options()?).map(Self::from)
        })
    }

    #[staticmethod]
    fn from_array(py: Python<'_>, table: PyReadonlyArray2<'_, f64>) -> PyResult<Self> {
        let table = table.as_array().to_owned();
        here(py, || evocrowd::Tracks::from_array(table.view()).map(Self::from))
    }

    fn with_geometry(&self, py: Python<'_>, wkt: &str) -> PyResult<Self> {
        work(py, || (*self.0).clone().with_geometry(wkt).map(Self::from))
    }

    fn to_array<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        self.0.to_array().into_pyarray(py)
    }

    fn to_frames<'py>(&self, py: Python<'py>, fps: Option<f64>) -> PyResult<(f64, Bound<'py, PyArray2<f64>>)> {
        here(py, || self.0.to_frames(fps)).map(|(fps, rows)| (fps, rows.into_pyarray(py)))
    }

    /// Of each track.
    fn ids(&self) -> Vec<&str> {
        self.0.tracks.iter().map(|track| track.id.as_str()).collect()
    }

    /// Of each track.
    fn groups(&self) -> Vec<&str> {
        self.0.tracks.iter().map(|track| self.0.groups.get(track.group).map_or("", String::as_str)).collect()
    }

    fn fps(&self) -> Option<f64> {
        self.0.fps
    }

    fn floor_plan(&self) -> Option<String> {
        self.0.floor_plan()
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        work(py, || self.0.write(path))
    }

    fn measure(&self, py: Python<'_>, arguments: &str) -> PyResult<Said> {
        work(py, || {
            let given: Measuring = parse(arguments)?;
            if given.out.is_none() && (given.grid.is_some() || given.flow_interval.is_some()) {
                return Err(Error::input("`grid` and `flow_interval` are for the files").remedy("give `out` too"));
            }
            let mut job = with(Measurement::new(), given.line, Measurement::line);
            job = with(job, given.area, Measurement::area);
            job = with(job, given.cut_off, Measurement::cut_off);
            job = with(job, given.speed_window, Measurement::speed_window);
            job = with(job, given.speed_ends, Measurement::speed_ends);
            job = with(job, given.every, Measurement::every);
            job = with(job, given.grid, Measurement::grid);
            job = with(job, given.flow_interval, Measurement::flow_interval);
            said(with(job, given.out, |job, out| job.out(out, &given.title)).run(&self.0)?)
        })
    }
}

#[pyfunction]
pub fn inspect(py: Python<'_>, source: &str) -> PyResult<Said> {
    work(py, || said(parse::<Source>(source)?.recording()?.inspect()?))
}

#[pyfunction]
pub fn convert(py: Python<'_>, source: &str, out: PathBuf, fps: Option<f64>) -> PyResult<Said> {
    work(py, || said(parse::<Source>(source)?.recording()?.convert(out, fps)?))
}
