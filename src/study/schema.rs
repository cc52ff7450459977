//! The JSON Schema of experiment and scenario files, for editors.
//!
//! taplo marks every key and value within whatever an error is about. So no error may be about a whole table, as
//! those of `anyOf` and of `additionalProperties: false` are.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::Answer;
use crate::error::{Result, unknown_name};
use crate::registry::Registry;
use crate::scenario::builtin::OBJECTIVES;
use crate::scenario::{ALGORITHMS, Spec};
use crate::{control, experiment};

impl Registry {
    /// The JSON Schema of an `experiment` or a `scenario` file, or else one for both, as `evocrowd schema` prints it.
    ///
    /// # Errors
    ///
    /// If `kind` is another word.
    pub fn schema(&self, kind: Option<&str>) -> Result<Answer> {
        let schema = schema(kind)?;
        Ok(Answer::new(json!(schema), format!("{:#}", schema.as_value())))
    }
}

fn schema(kind: Option<&str>) -> Result<Schema> {
    let mut generator = generator();
    let scenario = json!({ "$ref": "#/definitions/Scenario" });
    let mut experiment = experiment::schema(&mut generator).to_value();
    let controller = generator.subschema_for::<control::Settings>();
    let mut spec = Spec::json_schema(&mut generator).to_value();
    spec["properties"]["objectives"]["properties"] = weights();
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
    let variants = &mut experiment["properties"]["algorithm"]["additionalProperties"];
    if let Some(Value::Array(algorithms)) = variants.as_object_mut().and_then(|table| table.shift_remove("anyOf")) {
        *variants = any_keys_of(&algorithms);
        variants["required"] = json!(["base"]);
    }
    definitions.insert("Experiment".to_owned(), experiment);
    let (experiment, scenario) = (&definitions["Experiment"], &mut definitions["Scenario"].clone());
    // A scenario has this key only as a file.
    scenario["properties"][ALGORITHMS] = experiment["properties"][ALGORITHMS].clone();
    scenario["properties"][ALGORITHMS]["description"] = "The search of `evocrowd run` on this file.".into();
    let mut schema = schemars::json_schema!({ "$schema": "http://json-schema.org/draft-07/schema#" });
    let (title, root) = match kind {
        Some("experiment") => ("evocrowd experiment", experiment.clone()),
        Some("scenario") => ("evocrowd scenario", scenario.clone()),
        Some(other) => return Err(unknown_name("kind of file", other, ["experiment", "scenario"])),
        None => ("evocrowd", either(experiment, scenario)),
    };
    schema.insert("title".into(), title.into());
    schema.ensure_object().extend(root.as_object().cloned().unwrap_or_default());
    schema.insert("definitions".into(), definitions.clone().into());
    let mut tidy = RecursiveTransform(|schema: &mut Schema| {
        if let Some(keywords) = schema.as_object_mut() {
            drop_null(keywords);
            join_types(keywords, &definitions);
            if let Some(others) = keywords.get_mut("additionalProperties").filter(|others| **others == false) {
                // Nothing fits this, and the error quotes the title.
                *others = json!({ "not": { "title": "an unknown key" } });
            }
        }
    });
    schemars::transform::Transform::transform(&mut tidy, &mut schema);
    Ok(schema)
}

/// The keys of `[objectives]` that need no definition.
fn weights() -> Value {
    let measured =
        OBJECTIVES.iter().map(|(name, keys)| (name.as_str(), keys.get("description").and_then(toml::Value::as_str)));
    let compared = Registry::global().quantities().into_iter().map(|it| (it.name(), Some(it.description())));
    let weight =
        |description: Option<&str>| json!({ "description": description.unwrap_or_default(), "type": "number" });
    measured.chain(compared).map(|(name, description)| (name, weight(description))).collect()
}

/// A table that may have the keys of all these. The first to have a key describes it.
fn any_keys_of(tables: &[Value]) -> Value {
    let mut properties = Map::new();
    for (key, schema) in tables.iter().filter_map(|table| table["properties"].as_object()).flatten() {
        properties.entry(key).or_insert_with(|| schema.clone());
    }
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

/// A file of either kind, of which an experiment is the one with `scenarios`.
fn either(experiment: &Value, scenario: &Value) -> Value {
    let mut either = any_keys_of(&[experiment.clone(), scenario.clone()]);
    // A scenario names its controller.
    either["properties"]["controller"]["type"] = json!(["object", "string"]);
    let without_keys_of = |other: &Value, own: &Value| {
        let keys = other["properties"].as_object().into_iter().flat_map(Map::keys);
        let foreign = keys.filter(|key| own["properties"].get(key).is_none());
        json!({ "properties": Map::from_iter(foreign.map(|key| (key.clone(), false.into()))) })
    };
    either["if"] = json!({ "required": ["scenarios"] });
    either["then"] = without_keys_of(scenario, experiment);
    either["else"] = without_keys_of(experiment, scenario);
    either
}

/// TOML has no null, so an editor should not offer it.
fn drop_null(keywords: &mut Map<String, Value>) {
    keywords.retain(|keyword, value| keyword != "default" || !value.is_null());
    if let Some(Value::Array(branches)) = keywords.get_mut("anyOf") {
        branches.retain(|branch| branch["type"] != "null");
        if branches.len() == 1 {
            let only = std::mem::take(branches);
            keywords.shift_remove("anyOf");
            keywords.insert("allOf".into(), only.into());
        }
    }
}

/// Turns branches that differ in their type into one schema of all those types. A keyword such as `properties` or
/// `minimum` applies to its own type alone.
fn join_types(keywords: &mut Map<String, Value>, definitions: &Map<String, Value>) {
    let Some(Value::Array(branches)) = keywords.get("anyOf") else { return };
    let (mut joined, mut types) = (Map::new(), Vec::new());
    for branch in branches {
        let defined = branch["$ref"].as_str().and_then(|path| definitions.get(path.rsplit('/').next()?));
        let branch = defined.unwrap_or(branch);
        let binds_all_types = ["enum", "const", "anyOf", "oneOf", "allOf"].iter().any(|key| branch.get(key).is_some());
        if binds_all_types || !branch["type"].is_string() || types.contains(&branch["type"]) {
            return;
        }
        types.push(branch["type"].clone());
        joined.extend(branch.as_object().cloned().unwrap_or_default());
    }
    keywords.shift_remove("anyOf");
    joined.insert("type".into(), types.into());
    joined.append(keywords);
    *keywords = joined;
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
