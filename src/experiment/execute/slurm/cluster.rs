//! The three programs of Slurm that are called: `scontrol`, `squeue` and `sbatch`.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::script::DIRECTIVE;
use crate::error::{Error, Result};

/// Slurm's own default.
pub(super) const USUAL_ARRAY_SIZE: usize = 1001;

/// What `sbatch` says when there is no room for a job: under the `MaxSubmitJobs` of an association or a QOS, and under
/// the cluster's `MaxJobCount`. In the last case it would go on trying for two minutes.
const NO_ROOM: [&str; 3] = ["MaxSubmitJob", "job submit limit", RETRYING];
const RETRYING: &str = "sleeping and retrying";
/// These would make the last job an array, send jobs where `squeue` does not look, or wait for the jobs' end.
const UNWANTED_VARIABLES: [&str; 3] = ["SBATCH_ARRAY_INX", "SBATCH_CLUSTERS", "SBATCH_WAIT"];

/// What became of a script.
pub(super) enum Answer {
    Job(u64),
    /// With Slurm's own words.
    NoRoom(String),
}

/// A job, or a task of an array, that waits or runs.
pub(super) struct Queued {
    pub name: String,
    /// That of the whole array.
    pub job: u64,
    /// `None` for a job that is no array.
    pub index: Option<usize>,
    pub running: bool,
    /// Slurm shows a job that is being requeued like one that has ended for good, until its node is cleaned up.
    pub completing: bool,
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

/// The jobs with these names.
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
        Some(Queued { name, job, index, running: state == "RUNNING", completing: state == "COMPLETING" })
    };
    Ok(output(&mut squeue)?.lines().filter_map(queued).collect())
}

/// Submits the file `script`, which holds `text`. Its output goes to the pattern `log`, beside the script.
pub(super) fn submit(script: &Path, text: &str, log: &str, options: &[String]) -> Result<Answer> {
    // Slurm expands `%` anywhere in the path, that of the working folder included, unless it holds a backslash.
    let folder = script.parent().unwrap_or(script).to_string_lossy();
    let folder = if folder.contains('\\') { folder.replace('\\', r"\\") } else { folder.replace('%', "%%") };
    let mut sbatch = Command::new("sbatch");
    for name in UNWANTED_VARIABLES.into_iter().filter(|name| std::env::var_os(name).is_some()) {
        tracing::warn!("{name} is ignored, since `submit` could not follow its jobs with it");
        sbatch.env_remove(name);
    }
    // Variables such as SBATCH_PARTITION beat the lines of a script, and only the command line beats them.
    sbatch.args(text.lines().filter_map(|line| line.strip_prefix(DIRECTIVE)));
    sbatch.args(["--parsable", &format!("--output={folder}/{log}")]).args(options).arg(script);
    let (output, complaints) = without_retries(&mut sbatch).map_err(|cause| cannot_start("sbatch", &cause))?;
    let answer = String::from_utf8_lossy(&output.stdout);
    match answer.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok()) {
        Some(job) => Ok(Answer::Job(job)),
        None if NO_ROOM.iter().any(|words| complaints.contains(words)) => Ok(Answer::NoRoom(complaints)),
        None if !output.status.success() => Err(failed("sbatch", &complaints)),
        None => Err(Error::failed(format!("`sbatch` named no job: {}", crate::text::excerpt(&answer)))),
    }
}

/// Runs `sbatch`, and ends it when it goes to sleep after a refusal. Its standard error is returned as one line.
fn without_retries(sbatch: &mut Command) -> io::Result<(Output, String)> {
    let mut child = sbatch.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut complaints = Vec::new();
    for line in BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        let sleeps = line.contains(RETRYING);
        complaints.push(line);
        if sleeps {
            child.kill()?;
            break;
        }
    }
    Ok((child.wait_with_output()?, complaints.join("; ")))
}

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|cause| cannot_start(&name, &cause))?;
    if !output.status.success() {
        return Err(failed(&name, String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn cannot_start(name: &str, cause: &io::Error) -> Error {
    Error::failed(format!("cannot start `{name}`: {cause}"))
        .remedy("submit on the login node of a Slurm cluster; `evocrowd run` works on this machine")
}

fn failed(name: &str, complaints: &str) -> Error {
    Error::failed(format!("`{name}` failed: {complaints}"))
        .remedy("check the [slurm] table and submit again: what is queued already is not sent twice")
}
