//! `evocrowd explore`: the detector, on a local page.

use serde_json::json;

use super::detect::DetectorArgs;
use super::output::Output;
use super::subjects::Inputs;
use crate::error::Result;
use crate::explore::{Explorer, Server};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The port on this machine; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    detector: DetectorArgs,
}

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    let (settings, body) = args.detector.unresolved()?;
    let (tracks, reference) = args.inputs.sources()?.load()?;
    let server = Server::bind(args.port)?;
    let address = server.address();
    output
        .result(&json!({ "address": address }), || format!("Open {address} in a browser. Ctrl-C ends the explorer."))?;
    server.serve(&Explorer::new(&tracks, reference.as_ref(), settings, body))
}
