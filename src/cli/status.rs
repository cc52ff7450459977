//! `evocrowd status`.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Output, table};
use super::progress::duration;
use crate::error::Result;
use crate::experiment::{Results, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A result folder, finished or under way
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn execute(args: Args, output: &Output) -> Result<()> {
    let results = Results::open(&args.folder)?;
    let Status { total, cells, progress } = Status::of(&results);
    let left = progress.seconds_left(total.running);
    let cells = || results.manifest.cells.iter().zip(&cells);

    let listed = cells().map(|(cell, counts)| {
        let mut row = json!(counts);
        for (key, name) in
            [("scenario", &cell.scenario), ("controller", &cell.controller), ("algorithm", &cell.algorithm)]
        {
            row[key] = json!(name);
        }
        (row["swept"], row["cell"]) = (json!(cell.swept), json!(cell.id));
        row
    });
    let mut answer = json!(total);
    (answer["share_done"], answer["seconds_left"]) = (json!(progress.share()), json!(left));
    answer["cells"] = listed.collect();

    output.result(&answer, || {
        let rows = cells().map(|(cell, counts)| {
            let counts = [counts.done, counts.running, counts.failed, counts.waiting].map(|count| count.to_string());
            [cell.scenario.clone(), cell.label()].into_iter().chain(counts).collect()
        });
        let rows = table(&["scenario", "cell", "done", "running", "failed", "waiting"], &rows.collect::<Vec<_>>());
        let outlook = match (total.running, total.waiting, left.map(duration)) {
            (0, 0, _) => String::new(),
            (0, _, Some(left)) => {
                format!(" Nothing is working on the rest, about {left} on one thread: `run` goes on.")
            }
            (0, _, None) => " Nothing is working on the rest: `run` goes on.".into(),
            (_, _, Some(left)) => format!(" About {left} left."),
            (_, _, None) => " The time left is known after the first checkpoint.".into(),
        };
        let (done, runs, running, failed) = (total.done, total.runs, total.running, total.failed);
        format!("{rows}\n{done} of {runs} runs done, {running} running, {failed} failed.{outlook}")
    })
}
