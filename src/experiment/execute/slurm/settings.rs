//! The `[slurm]` table of an experiment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::experiment::MAX_THREADS;
use crate::experiment::plan::file::MAX_RUNS;
use crate::settings::within;

/// The options that `submit` sets itself, and relies on.
const OURS: [&str; 6] = ["--array", "--output", "--job-name", "--dependency", "--wrap", "--clusters"];

/// What each task asks of the cluster. A key that is left out has the cluster's default.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Slurm")]
pub(crate) struct Settings {
    /// The partition, or several with commas between them.
    pub partition: Option<String>,
    /// The account that is charged.
    pub account: Option<String>,
    /// The time limit of a task, such as "30" (minutes), "4:00:00" or "2-12" (days and hours).
    pub time: Option<String>,
    /// The memory of a task, such as "500M" or "4G".
    pub memory: Option<String>,
    /// How many runs a task does. Default: 1.
    pub runs_per_task: Option<u32>,
    /// The processors of a task. Default: 1.
    pub threads: Option<usize>,
    /// The most tasks of an array that run at once.
    pub max_running: Option<u32>,
    /// Further options of `sbatch`, such as "--qos=long".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        within("runs_per_task", self.runs_per_task.unwrap_or(1), 1, MAX_RUNS)?;
        within("max_running", self.max_running.unwrap_or(1), 1, MAX_RUNS)?;
        within("threads", self.threads.unwrap_or(1), 1, MAX_THREADS)?;
        check_text("partition", self.partition.as_ref(), is_word, "one word, as `sinfo` shows it")?;
        check_text("account", self.account.as_ref(), is_word, "one word")?;
        check_text("time", self.time.as_ref(), is_time, "minutes, \"hours:minutes:seconds\" or \"days-hours\"")?;
        check_text("memory", self.memory.as_ref(), is_memory, "a whole number with K, M, G or T, such as \"4G\"")?;
        let form = format!("\"--name=value\" without spaces or quotes, and none of {}", OURS.join(", "));
        self.options.iter().try_for_each(|option| check_text("options", Some(option), is_option, &form))
    }

    /// The options of every job.
    pub(super) fn directives(&self) -> impl Iterator<Item = String> {
        let named =
            [("partition", &self.partition), ("account", &self.account), ("time", &self.time), ("mem", &self.memory)];
        let given = named.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        given.chain(self.options.iter().cloned())
    }
}

fn check_text(key: &str, text: Option<&String>, is_valid: fn(&str) -> bool, form: &str) -> Result<()> {
    text.filter(|text| !is_valid(text)).map_or(Ok(()), |text| {
        Err(Error::setting(key, format!("{text:?} does not fit here")).remedy(format!("give {form}")))
    })
}

/// Whether `sbatch` reads it as one value on a `#SBATCH` line, which the shell skips.
fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_graphic() && !"\"'\\#".contains(letter))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_time(text: &str) -> bool {
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    is_number(days) && clock.split(':').all(is_number) && clock.split(':').count() <= 3
}

fn is_memory(text: &str) -> bool {
    let text = text.to_ascii_uppercase();
    is_number(text.strip_suffix('B').unwrap_or(&text).strip_suffix(['K', 'M', 'G', 'T']).unwrap_or(&text))
}

fn is_option(text: &str) -> bool {
    // `sbatch` takes any unambiguous beginning of a name.
    let name = text.split('=').next().unwrap_or_default();
    is_word(text) && name.starts_with("--") && !OURS.iter().any(|ours| ours.starts_with(name))
}
