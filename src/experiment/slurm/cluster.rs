//! The three programs of Slurm that are called: `scontrol`, `squeue` and `sbatch`.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};

/// Slurm's own default.
pub(super) const USUAL_ARRAY_SIZE: usize = 1001;

/// A job, or a task of an array, that waits or runs.
pub(super) struct Queued {
    pub name: String,
    /// That of the whole array.
    pub job: u64,
    /// `None` for a job that is no array.
    pub index: Option<usize>,
    pub running: bool,
}

/// The most tasks in one array.
pub(super) fn array_size() -> Result<usize> {
    let config = output(Command::new("scontrol").args(["show", "config"]))?;
    let size =
        config.lines().find_map(|line| line.strip_prefix("MaxArraySize")?.split('=').nth(1)?.trim().parse().ok());
    let tasks = config.split([' ', ',', '\n']).find_map(|word| word.strip_prefix("max_array_tasks=")?.parse().ok());
    match size.unwrap_or(USUAL_ARRAY_SIZE).min(tasks.unwrap_or(usize::MAX)) {
        0 => Err(Error::failed("this cluster has no job arrays").remedy("start `evocrowd run` in jobs of your own")),
        size => Ok(size),
    }
}

/// The jobs with these names. One that is being cancelled is not among them.
pub(super) fn queue(names: &[String]) -> Result<Vec<Queued>> {
    let mut squeue = Command::new("squeue");
    squeue.args(["--noheader", "--all", "--array", "--format=%j %F %K %T", &format!("--name={}", names.join(","))]);
    // The user's own filters would hide jobs.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SQUEUE_")) {
        squeue.env_remove(name);
    }
    let queued = |line: &str| {
        let [name, job, index, state] = line.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
        let (name, job, index) = (name.to_owned(), job.parse().ok()?, index.parse().ok());
        (state != "COMPLETING").then_some(Queued { name, job, index, running: state == "RUNNING" })
    };
    Ok(output(&mut squeue)?.lines().filter_map(queued).collect())
}

/// Submits a script and returns the job's number. Its output goes to the pattern `log`, beside the script.
pub(super) fn submit(script: &Path, log: &str, options: &[String]) -> Result<u64> {
    // Slurm expands `%` anywhere in the path, that of the working folder included, unless it holds a backslash.
    let folder = script.parent().unwrap_or(script).to_string_lossy();
    let folder = if folder.contains('\\') { folder.replace('\\', r"\\") } else { folder.replace('%', "%%") };
    let mut sbatch = Command::new("sbatch");
    let answer = output(sbatch.args(["--parsable", &format!("--output={folder}/{log}")]).args(options).arg(script))?;
    let job = answer.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
    job.ok_or_else(|| Error::failed(format!("`sbatch` named no job: {}", crate::text::excerpt(&answer))))
}

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|cause| {
        Error::failed(format!("cannot start `{name}`: {cause}"))
            .remedy("submit on the login node of a Slurm cluster; `evocrowd run` works on this machine")
    })?;
    if !output.status.success() {
        return Err(Error::failed(format!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
            .remedy("check the [slurm] table and submit again: what is queued already is not sent twice"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
