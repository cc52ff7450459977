//! `evocrowd report`: the page, plots and tables of a folder, written again.

use std::path::PathBuf;

use serde_json::json;

use super::detect_folder::Recipe;
use super::output::Output;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::experiment::Results;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder that `run`, `tune` or `detect --out` wrote; its runs may still be under way
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the report there, and leave DIR as it is
    #[arg(long, value_name = "OTHER")]
    out: Option<PathBuf>,
}

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    let out = args.out.as_ref().unwrap_or(&args.folder);
    let page = match Recipe::read(&args.folder)? {
        Some(recipe) => {
            crate::disk::release(&args.folder.join("detection.json"));
            recipe.repeat(out)?
        }
        None => {
            let results = Results::open(&args.folder)?.noting_corrections();
            let analysis = Analysis::of(&results);
            if args.out.is_none() {
                // The page and the tables beside it show the same runs.
                analysis.write_tables()?;
            }
            crate::report::write_results(&analysis, out)?
        }
    };
    output.result(&json!({ "report": page.to_string_lossy() }), || format!("The report is {}", page.display()))
}
