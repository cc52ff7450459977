//! What there is to start from: built-in things, datasets, new scenario files and formations.

use std::path::PathBuf;

use evocrowd::{Dataset, PlaceOptions, Registry};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::arguments::{Changes, Source, parse};
use crate::job::work;
use crate::outcome::{Said, said};

#[pyfunction]
pub fn names(py: Python<'_>, kind: Option<&str>) -> PyResult<Said> {
    work(py, || said(Registry::global().list(kind)?))
}

#[pyfunction]
pub fn schema(py: Python<'_>, kind: Option<&str>) -> PyResult<Said> {
    work(py, || said(Registry::global().schema(kind)?))
}

#[pyfunction]
pub fn datasets(py: Python<'_>) -> PyResult<Said> {
    work(py, || said(Dataset::list()))
}

#[pyfunction]
pub fn fetch(py: Python<'_>, names: Vec<String>) -> PyResult<Said> {
    work(py, || said(Dataset::fetch_each(names)?))
}

#[pyfunction]
pub fn new_scenario(py: Python<'_>, name: PathBuf, base: &str) -> PyResult<Said> {
    work(py, || said(evocrowd::new_scenario(name, base)?))
}

#[derive(Deserialize)]
struct Placing {
    target: Source,
    condition: Option<String>,
    seed: Option<u64>,
    set: Changes,
    out: Vec<PathBuf>,
    time: Option<f64>,
    groups: Option<PathBuf>,
    no_groups: bool,
    cell: Option<f64>,
}

#[pyfunction]
pub fn place(py: Python<'_>, arguments: &str) -> PyResult<Said> {
    work(py, || {
        let (given, mut options): (Placing, _) = (parse(arguments)?, PlaceOptions::default());
        let Source { path, reading } = given.target;
        (options.condition, options.seed, options.out) = (given.condition, given.seed, given.out);
        (options.time, options.cell) = (given.time, given.cell);
        (options.groups, options.no_groups) = (given.groups, given.no_groups);
        (options.assignments, options.reading) = (given.set.assignments()?, reading.options()?);
        (options.floor_plan_unit, options.floor_plan) = (reading.geometry_unit()?, reading.geometry);
        said(evocrowd::place(path, &options)?)
    })
}
