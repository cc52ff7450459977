//! `evocrowd report`: the page, plots and tables of a folder, written again.

use std::path::PathBuf;

use serde_json::json;

use super::output::Output;
use crate::{Result, Results, rewrite_report};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder that `run`, `tune` or `detect --out` wrote; its runs may still be under way
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the report there, and leave DIR as it is
    #[arg(long, value_name = "OTHER")]
    out: Option<PathBuf>,
    /// In place of a report, write the searches' progress into this folder, for IOHinspector
    #[arg(long, value_name = "OTHER", conflicts_with = "out")]
    ioh: Option<PathBuf>,
}

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    if let Some(folder) = &args.ioh {
        return output.answer(&Results::open(&args.folder)?.export_ioh(folder)?);
    }
    let page = rewrite_report(&args.folder, args.out.as_ref().unwrap_or(&args.folder))?;
    output.result(&json!({ "report": page.to_string_lossy() }), || format!("The report is {}", page.display()))
}
