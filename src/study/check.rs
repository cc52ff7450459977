//! Checking an experiment without running it.

use std::path::Path;

use serde_json::json;

use super::Answer;
use super::terminal::{duration, table};
use crate::error::Result;
use crate::experiment::{Experiment, Runner};
use crate::report::format::counted;

impl Experiment {
    /// Checks it, lists its cells and estimates its time from a few evaluations, as `evocrowd check` does. It writes
    /// nothing, and notes what [`run`](Self::run) would make of `folder`.
    ///
    /// # Errors
    ///
    /// If a file or a setting is wrong, or every evaluation of a cell fails.
    pub fn check(&self, folder: impl AsRef<Path>) -> Result<Answer> {
        let (runner, folder) = (Runner::new(self.threads)?, folder.as_ref());
        let mut plan = runner.plan(self, Some(folder))?;
        let estimates = plan.estimate()?;
        plan.try_seeds(true)?;
        let manifest = &plan.manifest;
        let threads = runner.threads();
        let seconds = estimates.iter().map(|estimate| estimate.seconds).sum::<f64>() / threads as f64;

        let mut notes = manifest.notices_before_runs();
        let own =
            manifest.problems.iter().flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}", it.scenario)));
        notes.extend(own.collect::<indexmap::IndexSet<_>>());
        // The file itself is sound, so a folder that would refuse it is only a note.
        match plan.check_folder(folder) {
            Ok(Some(_)) => notes.push(format!("`run` goes on with {}; the estimate is for all runs", folder.display())),
            Ok(None) => {}
            Err(refusal) => notes.push(format!("`run` would refuse the folder: {refusal}")),
        }
        let hidden_nodes = || plan.outsets.iter().map(|outset| outset.as_ref()?.hidden_nodes);
        let cells = || manifest.cells.iter().zip(&estimates);
        let listed = cells().zip(hidden_nodes()).map(|((cell, estimate), hidden_nodes)| {
            json!({
                "scenario": cell.scenario,
                "controller": cell.controller,
                "algorithm": cell.algorithm,
                "swept": cell.swept,
                "dimension": estimate.dimension,
                "hidden_nodes": hidden_nodes,
                "seed_matters": cell.seed_matters,
                "evaluations": cell.evaluations,
                "seconds_per_evaluation": estimate.seconds_per_evaluation,
                "cell": cell.id,
            })
        });
        let answer = json!({
            "cells": listed.collect::<Vec<_>>(),
            "runs": manifest.total_runs(),
            "compare": manifest.compare,
            "threads": threads,
            "estimated_seconds": seconds,
            "notes": notes,
        });
        let rows = cells().map(|(cell, estimate)| {
            let numbers =
                [estimate.dimension as u64, manifest.runs.into(), cell.evaluations].map(|count| count.to_string());
            let times = [estimate.seconds_per_evaluation, estimate.seconds / threads as f64].map(duration);
            [cell.scenario.clone(), cell.label()].into_iter().chain(numbers).chain(times).collect()
        });
        let header = ["scenario", "cell", "genome", "runs", "evaluations", "each", "in all"];
        let text = format!(
            "{}\n{}{}, {}, roughly {} on {}.",
            table(&header, &rows.collect::<Vec<_>>()),
            notes.iter().map(|note| format!("note: {note}\n")).collect::<String>(),
            counted(manifest.cells.len(), "cell"),
            counted(manifest.total_runs(), "run"),
            duration(seconds),
            counted(threads, "thread"),
        );
        Ok(Answer::new(answer, text))
    }
}
