//! Answers and errors, as Python gets them.

use std::io;

use evocrowd::{Answer, Error, ErrorKind, Result};
use pyo3::PyErr;
use pyo3::exceptions::{PyRuntimeError, PyValueError};

/// An answer's JSON and its text.
pub type Said = (String, String);

/// It is an error if a part of the job has failed.
pub fn said(answer: Answer) -> Result<Said> {
    answer.outcome().map(|()| (answer.json().to_string(), answer.to_string()))
}

pub fn exception(error: Error) -> PyErr {
    match (error.io_kind(), error.kind()) {
        (Some(kind), _) => io::Error::new(kind, error.to_string()).into(),
        (None, ErrorKind::Input) => PyValueError::new_err(error.to_string()),
        (None, _) => PyRuntimeError::new_err(error.to_string()),
    }
}
