//! `evocrowd schema`: the JSON Schema of experiment and scenario files, for editors.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::output::Output;
use crate::error::Result;
use crate::scenario::Spec;
use crate::{control, experiment};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The kind of file [default: either]
    kind: Option<FileKind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FileKind {
    Experiment,
    Scenario,
}

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    let mut generator = generator();
    let scenario = json!({ "$ref": "#/definitions/Scenario" });
    let mut experiment = experiment::schema(&mut generator).to_value();
    let controller = generator.subschema_for::<control::Settings>();
    let spec = Spec::json_schema(&mut generator).to_value();
    for (key, table) in [("scenario", scenario.clone()), ("controller", controller.to_value())] {
        experiment["properties"][key]["additionalProperties"] = table;
    }
    for key in ["reference", "objectives", "objective", "detector"] {
        experiment["properties"][key] = spec["properties"][key].clone();
    }
    let mut definitions = generator.take_definitions(false);
    definitions.insert("Scenario".to_owned(), spec);
    // Any key can come from a base or a default, so none is required.
    definitions.values_mut().filter_map(Value::as_object_mut).for_each(|table| drop(table.shift_remove("required")));
    definitions.insert("Experiment".to_owned(), experiment);
    let experiment = json!({ "$ref": "#/definitions/Experiment" });
    let kinds = match args.kind {
        Some(FileKind::Experiment) => vec![experiment],
        Some(FileKind::Scenario) => vec![scenario],
        None => vec![experiment, scenario],
    };
    let mut schema = schemars::json_schema!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "evocrowd",
        "anyOf": kinds,
        "definitions": definitions,
    });
    // TOML has no null, so an editor should not offer it.
    let mut tidy = RecursiveTransform(|schema: &mut Schema| {
        if schema.get("default") == Some(&Value::Null) {
            schema.remove("default");
        }
    });
    schemars::transform::Transform::transform(&mut tidy, &mut schema);
    output.result(&schema, || format!("{:#}", schema.as_value()))
}

/// Draft 7 is what the TOML editors read.
fn generator() -> SchemaGenerator {
    SchemaSettings::draft07().into_generator()
}

/// What the schema says of `key` in the table that the type named `table` reads.
pub(super) fn descriptions() -> impl Fn(&str, &str) -> Option<String> {
    let mut generator = generator();
    generator.subschema_for::<Spec>();
    let definitions = generator.take_definitions(false);
    move |table, key| Some(definitions.get(table)?["properties"][key]["description"].as_str()?.to_owned())
}
