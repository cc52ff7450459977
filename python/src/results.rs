//! A result folder.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::job::work;
use crate::outcome::{Said, said};

#[pyclass(frozen, module = "evocrowd._core")]
pub struct Results(evocrowd::Results);

#[pymethods]
impl Results {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        work(py, || evocrowd::Results::open(folder).map(Self))
    }

    fn is_complete(&self) -> bool {
        self.0.is_complete()
    }

    fn status(&self, py: Python<'_>) -> PyResult<Said> {
        work(py, || said(self.0.status()))
    }

    fn write_tables(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        work(py, || self.0.write_tables(folder))
    }

    fn write_report(&self, py: Python<'_>, folder: PathBuf) -> PyResult<PathBuf> {
        work(py, || self.0.write_report(folder))
    }

    fn export_ioh(&self, py: Python<'_>, folder: PathBuf) -> PyResult<Said> {
        work(py, || said(self.0.export_ioh(folder)?))
    }
}

#[pyfunction]
pub fn report(py: Python<'_>, folder: PathBuf, out: PathBuf) -> PyResult<PathBuf> {
    work(py, || evocrowd::rewrite_report(folder, out))
}
