//! Sobol indices, posteriors and predictions.

use std::path::PathBuf;
use std::sync::Arc;

use evocrowd::Uncertainty;
use pyo3::prelude::*;
use serde::Deserialize;

use crate::arguments::{Scenario, parse, with};
use crate::job::follow;
use crate::outcome::{Said, said};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    /// A sensitivity.
    Span(f64),
    /// A posterior.
    ModelError(f64),
    /// A prediction.
    Scenario(Scenario),
}

#[derive(Deserialize)]
struct Arguments {
    source: PathBuf,
    out: Option<PathBuf>,
    vary: Vec<String>,
    evaluations: Option<usize>,
    seed: u64,
    threads: Option<usize>,
}

#[pyfunction]
pub fn uncertainty(py: Python<'_>, question: &str, arguments: &str, show: Py<PyAny>) -> PyResult<Said> {
    follow(py, Some(show), |job| {
        let Arguments { source, out, vary, evaluations, seed, threads } = parse(arguments)?;
        let study = Uncertainty::of(source).allow_commands().vary(vary).seed(seed).threads(threads.unwrap_or(0));
        let study = Arc::new(with(with(study, out, Uncertainty::out), evaluations, Uncertainty::evaluations));
        job.cancels_with(study.canceller());
        let watched = study.clone();
        job.reports(move || {
            let (done, all) = watched.progress();
            (done as f64 / all.max(1) as f64, format!("{done} of {all} evaluations"))
        });
        said(match parse(question)? {
            Question::Span(span) => study.sensitivity(span),
            Question::ModelError(share) => study.posterior(share),
            Question::Scenario(scenario) => study.predict(scenario.builder()?),
        }?)
    })
}
