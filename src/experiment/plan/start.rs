//! The file that `start` names: a champion, or a posterior with a draw of its parameters for each run.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::fitness::{Champion, Problem};
use crate::genome::Genome;

const POSTERIOR: &str = "evocrowd-posterior";
/// The last version of a `posterior.json` whose draws can be read.
const VERSION: u32 = 1;
const MAX_VALUES: usize = 20_000_000;

/// What the runs of a cell begin from.
#[derive(Clone)]
pub(super) struct Start {
    pub genome: Arc<Genome>,
    /// Of a posterior: equally likely genomes, in random order. Empty for a champion.
    pub draws: Arc<[Genome]>,
}

/// What a study needs of a `posterior.json`.
#[derive(Deserialize)]
struct Draws {
    version: u32,
    parameters: Vec<Varied>,
    draws: Vec<Vec<f64>>,
    champion: serde_json::Value,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Varied {
    name: String,
}

impl Start {
    /// With its notices and its warnings. An error has no file.
    pub(super) fn read(path: &Path, problem: &Problem) -> Result<(Self, Vec<String>, Vec<String>)> {
        let text = crate::text::read(path)?;
        let posterior = Draws::parse(&text)?;
        let champion = Champion::parse(&posterior.as_ref().map_or(text, |it| it.champion.to_string()))?;
        let mut start = problem.start_from(&champion)?;
        let Some(Draws { parameters, draws, warnings, .. }) = posterior else {
            return Ok((Self { genome: start.genome.into(), draws: [].into() }, start.notices, start.warnings));
        };
        // A value that the settings state holds in every draw.
        let space = problem.space();
        let place = |Varied { name }: &Varied| {
            let at = space.parameters.iter().position(|it| it.name == *name && !it.is_fixed())?;
            (champion.parameters.get(name) == Some(&start.genome.parameters[at])).then_some(at)
        };
        let places = Vec::from_iter(parameters.iter().map(place));
        let held = parameters.iter().zip(&places).filter(|pair| pair.1.is_none());
        let held = Vec::from_iter(held.map(|(it, _)| format!("`{}`", it.name))).join(", ");
        start.warnings.extend((!held.is_empty()).then(|| {
            format!("the settings fix {held}, so the intervals leave out that part of the posterior's uncertainty")
        }));
        start.warnings.extend(warnings.iter().map(|warning| format!("of the posterior: {warning}")));
        let drawn = |draw: &Vec<f64>| {
            let mut genome = start.genome.clone();
            places.iter().zip(draw).for_each(|(at, &value)| at.iter().for_each(|&at| genome.parameters[at] = value));
            space.check(&genome).map(|()| genome)
        };
        let draws = draws.iter().map(drawn).collect::<Result<_>>()?;
        Ok((Self { genome: start.genome.into(), draws }, start.notices, start.warnings))
    }
}

impl Draws {
    /// `None` if the text is no posterior.
    fn parse(text: &str) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
        }
        crate::text::check_values(text, b",[{", MAX_VALUES)?;
        if !serde_json::from_str(text).is_ok_and(|Header { format }| format == POSTERIOR) {
            return Ok(None);
        }
        let refuse = |fault: String| Error::input(fault).remedy("give the file that `evocrowd posterior` wrote");
        let this: Self = serde_json::from_str(text).map_err(|cause| {
            refuse(format!("this is not a whole posterior.json: {cause}")).at_line(cause.line().max(1))
        })?;
        if this.version > VERSION {
            let message = format!("it has format version {}, and this release reads up to {VERSION}", this.version);
            return Err(Error::input(message).remedy("update evocrowd"));
        }
        if this.draws.is_empty() || this.draws.iter().any(|draw| draw.len() != this.parameters.len()) {
            return Err(refuse("`draws` is damaged".into()));
        }
        Ok(Some(this))
    }
}
