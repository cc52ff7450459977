//! The arguments that several calls share, read from JSON.

use std::path::PathBuf;

use evocrowd::{Columns, Error, ReadOptions, Recording, Result, Simulation, SimulationBuilder, Unit};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Two points: the ends of a line, or opposite corners.
pub type Corners = [[f64; 2]; 2];

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    // By way of a value, so that a message names no place in a text that the user never saw.
    let value: Value = serde_json::from_str(json).map_err(|cause| Error::input(cause.to_string()))?;
    serde_path_to_error::deserialize(value).map_err(|cause| {
        let message = cause.inner().to_string();
        let message = match message.rsplit_once("expected ") {
            Some((found, "u16" | "u32" | "u64" | "usize")) => format!("{found}expected a whole number from 0"),
            _ => message,
        };
        Error::setting(&cause.path().to_string(), message)
    })
}

/// Calls a builder's `method` if its value is given.
pub fn with<B, T>(builder: B, value: Option<T>, method: impl FnMut(B, T) -> B) -> B {
    value.into_iter().fold(builder, method)
}

/// For the names that the registry keeps as long as the process lives.
pub fn kept(text: String) -> &'static str {
    text.leak()
}

/// Dotted keys with their values, as `--set` gives them.
#[derive(Default, Deserialize)]
pub struct Changes(Map<String, Value>);

impl Changes {
    /// Each key with its value in TOML.
    pub fn pairs(&self) -> Result<Vec<(&str, String)>> {
        let written = self.0.iter().map(|(key, value)| {
            let unfit = |cause: toml::ser::Error| Error::setting(key, cause.to_string());
            Ok((key.as_str(), toml::Value::try_from(value).map_err(unfit)?.to_string()))
        });
        written.collect()
    }

    pub fn assignments(&self) -> Result<Vec<String>> {
        Ok(self.pairs()?.into_iter().map(|(key, value)| format!("{key}={value}")).collect())
    }
}

/// How to read tracks, with the keys of a scenario's `[reference]`.
#[derive(Default, Deserialize)]
pub struct Reading {
    fps: Option<f64>,
    unit: Option<String>,
    format: Option<String>,
    columns: Option<Columns>,
    homography: Option<PathBuf>,
    pub geometry: Option<String>,
    geometry_unit: Option<String>,
}

impl Reading {
    pub fn options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        options.unit = self.unit.as_deref().map(str::parse).transpose()?;
        options.format = self.format.as_deref().map(str::parse).transpose()?;
        (options.fps, options.columns, options.homography) = (self.fps, self.columns.clone(), self.homography.clone());
        Ok(options)
    }

    pub fn geometry_unit(&self) -> Result<Option<Unit>> {
        self.geometry_unit.as_deref().map(str::parse).transpose()
    }
}

/// A file of tracks, or `dataset:NAME`.
#[derive(Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub reading: Reading,
}

impl Source {
    pub fn recording(&self) -> Result<Recording> {
        let recording = Recording::new(&self.path, self.reading.options()?);
        let recording = with(recording, self.reading.geometry.as_ref(), Recording::floor_plan);
        Ok(with(recording, self.reading.geometry_unit()?, Recording::floor_plan_unit))
    }
}

/// A scenario by its name or its file, or else a name and its `keys`.
#[derive(Deserialize)]
pub struct Scenario {
    name: String,
    keys: Option<Value>,
    set: Changes,
}

impl Scenario {
    pub fn builder(&self) -> Result<SimulationBuilder> {
        let builder = match &self.keys {
            Some(keys) => Simulation::from_settings(&self.name, keys)?,
            None => Simulation::builder(&self.name),
        };
        Ok(self.set.assignments()?.into_iter().fold(builder, SimulationBuilder::set))
    }
}
