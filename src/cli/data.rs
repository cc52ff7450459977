//! `evocrowd data`: the public recordings that can be used by name.

use std::path::Path;

use clap::Subcommand;
use serde_json::{Value, json};

use super::output::{Output, table};
use crate::error::Result;
use crate::trajectory::datasets::{ARCHIVE, DATASETS, Dataset, Presence, Store, TERMS};

const ENVIRONMENT: &str = "Environment:
  EVOCROWD_DATA      A local copy, which is used before the cache
  EVOCROWD_CACHE     The cache folder
  EVOCROWD_DATA_URL  A mirror that serves such a folder";

#[derive(clap::Args)]
#[command(after_help = ENVIRONMENT)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show the recordings, and which of them are on this machine
    List,
    /// Download recordings into the cache, and print whom to credit
    #[command(after_help = ENVIRONMENT)]
    Fetch {
        /// Names from `data list`
        #[arg(value_name = "NAME", required_unless_present = "all")]
        names: Vec<String>,
        /// Fetch every recording
        #[arg(long, conflicts_with = "names")]
        all: bool,
    },
}

pub(super) fn execute(args: Args, output: &Output) -> Result<()> {
    let store = Store::from_environment();
    match args.action {
        Action::List => list(&store, output),
        Action::Fetch { all: true, .. } => fetch(&store, DATASETS.iter().collect(), output),
        Action::Fetch { names, .. } => {
            fetch(&store, names.iter().map(|name| Dataset::named(name)).collect::<Result<_>>()?, output)
        }
    }
}

fn describe(dataset: &Dataset, status: &str, path: Option<&Path>) -> Value {
    let Dataset { name, about, file, bytes, sha256, fps, unit, credit, .. } = dataset;
    json!({
        "name": name, "about": about, "status": status, "path": path.map(Path::to_string_lossy), "file": file,
        "bytes": bytes, "sha256": sha256, "fps": fps, "unit": unit, "credit": credit,
    })
}

fn list(store: &Store, output: &Output) -> Result<()> {
    let (mut rows, mut datasets) = (Vec::new(), Vec::new());
    for dataset in &DATASETS {
        let (status, path) = match store.presence(dataset) {
            Presence::Ready(path) => ("ready", Some(path)),
            Presence::Altered(path) | Presence::Damaged(path) => ("damaged", Some(path)),
            Presence::Absent => ("not fetched", None),
        };
        let size = format!("{:.1} MB", dataset.bytes as f64 / 1e6);
        rows.push([dataset.name, &size, status, dataset.about].map(str::to_owned).to_vec());
        datasets.push(describe(dataset, status, path.as_deref()));
    }
    let cache = store.cache.as_deref().map(Path::to_string_lossy);
    output.result(&json!({ "datasets": datasets, "archive": ARCHIVE, "terms": TERMS, "cache": cache }), || {
        format!(
            "{}\nFrom the {ARCHIVE}\n`evocrowd data fetch NAME` downloads one into {}.\n\
             Then use `dataset:NAME` in a command, or `dataset = \"NAME\"` in a file.",
            table(&["name", "size", "status", "recording"], &rows),
            cache.as_deref().unwrap_or("the folder that EVOCROWD_CACHE names"),
        )
    })
}

fn fetch(store: &Store, wanted: Vec<&Dataset>, output: &Output) -> Result<()> {
    let (mut text, mut datasets) = (String::new(), Vec::new());
    for dataset in wanted {
        let (path, downloaded) = store.fetch(dataset)?;
        let (status, words) = if downloaded { ("fetched", "fetched to") } else { ("ready", "already at") };
        text += &format!("{}: {words} {}\nCredit: {}\n\n", dataset.name, path.display(), dataset.credit);
        datasets.push(describe(dataset, status, Some(&path)));
    }
    let value = json!({ "datasets": datasets, "archive": ARCHIVE, "terms": TERMS });
    output.result(&value, || format!("{text}Source: {ARCHIVE}\nTerms: {TERMS}"))
}
