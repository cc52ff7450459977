//! `evocrowd list`: the names that files and flags can use.

use indexmap::IndexMap;
use serde::Serialize;

use super::output::{Output, table};
use crate::control::Kind;
use crate::error::Result;
use crate::optimize::Algorithm;
use crate::registry::Registry;
use crate::scenario::{Draft, builtin};
use crate::settings::Document;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this kind of name
    kind: Option<Topic>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Topic {
    Scenarios,
    Controllers,
    Algorithms,
    Objectives,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    description: String,
}

fn entry(name: &str, description: &str) -> Entry {
    Entry { name: name.to_owned(), description: description.to_owned() }
}

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    let scenario =
        |&(name, _): &(&str, &str)| Ok(entry(name, &Draft::open(&Document::default(), name)?.resolve()?.description));
    let algorithm = |&name: &&str| Ok(entry(name, Algorithm::new(name)?.description()));
    let measured = builtin::OBJECTIVES
        .iter()
        .map(|(name, keys)| entry(name, keys.get("description").and_then(toml::Value::as_str).unwrap_or_default()));
    let compared =
        Registry::global().quantities().into_iter().map(|quantity| entry(quantity.name(), quantity.description()));
    let topics: [(Topic, &str, Vec<Entry>); 4] = [
        (Topic::Scenarios, "scenarios", builtin::SCENARIOS.iter().map(scenario).collect::<Result<_>>()?),
        (Topic::Controllers, "controllers", Kind::all().map(|kind| entry(kind.name(), kind.description())).collect()),
        (
            Topic::Algorithms,
            "algorithms",
            Registry::global().algorithms().iter().map(algorithm).collect::<Result<_>>()?,
        ),
        (Topic::Objectives, "objectives", measured.chain(compared).collect()),
    ];
    let wanted = topics.into_iter().filter(|topic| args.kind.is_none_or(|kind| kind == topic.0));
    let lists: IndexMap<&str, Vec<Entry>> = wanted.map(|(_, title, entries)| (title, entries)).collect();
    output.result(&lists, || {
        let section = |(title, entries): (&&str, &Vec<Entry>)| {
            let rows: Vec<_> =
                entries.iter().map(|entry| vec![format!("  {}", entry.name), entry.description.clone()]).collect();
            table(&[title, ""], &rows)
        };
        lists.iter().map(section).collect::<Vec<_>>().join("\n")
    })
}
