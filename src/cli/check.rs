//! `evocrowd check`.

use std::path::PathBuf;

use super::output::Output;
use super::run::ExperimentArgs;
use crate::{Experiment, Result};

const OUT: &str =
    "The result folder that `run` would use; or a FILE.svg, to draw the walls, starts, exits and routes in";

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.help(OUT)))]
pub(super) struct Args {
    /// The experiment, a TOML file
    file: PathBuf,
    #[command(flatten)]
    experiment: ExperimentArgs,
}

pub(super) fn execute(mut args: Args, output: &Output) -> Result<()> {
    let experiment = args.experiment.change(Experiment::open(&args.file)?)?;
    if let Some(path) = args.experiment.take_drawing() {
        experiment.draw_plan(&path)?;
        tracing::info!("the plan is {}", path.display());
    }
    let answer = experiment.check(args.experiment.folder_of(&args.file))?;
    output.result(&answer, || {
        // Only the log knows of all warnings, so the verdict goes in front of the last line here.
        let verdict = match output.warnings.all().len() {
            0 => "is valid".to_owned(),
            1 => "can run, but has 1 warning".to_owned(),
            count => format!("can run, but has {count} warnings"),
        };
        let text = answer.to_string();
        let (cells, total) = text.rsplit_once('\n').unwrap_or(("", &text));
        format!("{cells}\n{} {verdict}: {total}", args.file.display())
    })
}
