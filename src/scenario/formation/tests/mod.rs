mod recordings;
mod rules;
mod scenarios;

use std::path::Path;

use crate::error::Result;
use crate::scenario::{Draft, Scene};
use crate::settings::Document;

/// The scene of a scenario's text. Errors name `site.toml`, and count its lines from 1.
fn scene_of(text: &str) -> Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("site.toml"), text).unwrap();
    let experiment = Document::parse("", &folder.path().join(Path::new("experiment.toml")))?;
    let draft = Draft::open(&experiment, "site.toml")?;
    Scene::new(&draft.resolve()?, None).map_err(|error| draft.locate(error))
}
