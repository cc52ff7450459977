//! The batch scripts.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::Settings;
use crate::error::{Error, Result};

/// How a line begins that holds an option of `sbatch`.
pub(super) const DIRECTIVE: &str = "#SBATCH ";

/// What all scripts of a submission share.
pub(super) struct Scripts<'a> {
    pub settings: &'a Settings,
    pub root: &'a Path,
    /// The words that start evocrowd.
    pub program: Vec<OsString>,
}

impl Scripts<'_> {
    /// An array of `tasks`. Each is told the name of its array, and its index.
    pub(super) fn array(&self, name: &str, key: &str, tasks: usize, checkpoint: f64) -> Result<String> {
        let threads = self.settings.threads.unwrap_or(1);
        let at_once = self.settings.max_running.map(|count| format!("%{count}")).unwrap_or_default();
        let own = [format!("--array=0-{}{at_once}", tasks - 1), format!("--cpus-per-task={threads}")];
        let task =
            format!(" --array {key} --index \"$SLURM_ARRAY_TASK_ID\" --threads {threads} --checkpoint {checkpoint}");
        self.text(name, &own, &task)
    }

    /// The job that writes the tables and the report.
    pub(super) fn last(&self, name: &str) -> Result<String> {
        self.text(name, &[], "")
    }

    fn text(&self, name: &str, own: &[String], arguments: &str) -> Result<String> {
        let common = [&format!("--job-name={name}"), "--ntasks=1", "--requeue", "--open-mode=append", "--export=ALL"]
            .map(str::to_owned);
        let options = common.into_iter().chain(own.iter().cloned()).chain(self.settings.directives());
        let header: String = options.map(|option| format!("{DIRECTIVE}{option}\n")).collect();
        let program = self.program.iter().map(quoted).collect::<Result<Vec<_>>>()?.join(" ");
        let root = quoted(self.root)?;
        // Through `exec`, the signal of a cancellation reaches evocrowd, which then saves.
        Ok(format!("#!/bin/sh\n{header}exec {program} task {root}{arguments}\n"))
    }
}

/// One word for the shell, whatever it holds.
fn quoted(path: impl AsRef<OsStr>) -> Result<String> {
    let text = path.as_ref().to_str().ok_or_else(|| {
        Error::input("a batch script needs paths in UTF-8").in_file(Path::new(&path)).remedy("use another folder")
    })?;
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
