//! The keys of a scenario that a user's own program simulates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spec::{Options, Spec, World};
use crate::error::{Error, Result};
use crate::genome::Parameter;
use crate::settings::{at_most, within};
use crate::trajectory::{Columns, Format, Unit};

/// What results call the controller of such a scenario.
pub(crate) const COMMAND: &str = "command";
const TIMEOUT_SECONDS: f64 = 600.0;
const MAX_TIMEOUT_SECONDS: f64 = 1e7;
const MAX_PARAMETERS: usize = 10_000;

/// How to read the tracks that the program writes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TrackKeys {
    /// Their format, if it is not to be recognised by content.
    pub format: Option<Format>,
    /// Frames per second, if the file does not say.
    pub fps: Option<f64>,
    /// The unit of the coordinates, if the file does not say.
    pub unit: Option<Unit>,
    /// Which column holds what, such as "frame,id,x,y".
    pub columns: Option<Columns>,
}

impl Spec {
    pub(crate) fn is_command(&self) -> bool {
        self.command.is_some()
    }

    /// The parameters of its program.
    pub(crate) fn command_parameters(&self) -> Result<Vec<Parameter>> {
        let parameters = self.parameters.iter().map(|(name, spec)| Parameter::from_spec(name, spec));
        parameters.collect::<Result<_>>().map_err(|error| error.under("parameters"))
    }

    pub(super) fn refuse_command_keys(&self) -> Result<()> {
        let given = [
            ("parameters", !self.parameters.is_empty()),
            ("inputs", !self.inputs.is_empty()),
            ("folder", self.folder.is_some()),
            ("timeout", self.timeout.is_some()),
            ("tracks", self.tracks.is_some()),
        ];
        given.into_iter().find(|key| key.1).map_or(Ok(()), |(key, _)| {
            Err(Error::setting(key, "only a scenario with a `command` has it").remedy(match key {
                _ if !self.combine.is_empty() => "set it in each part",
                "parameters" => "a controller's parameters go under [controller.NAME.parameters] in the experiment",
                _ => "remove it, or add `command = [\"program\", \"argument\"]`",
            }))
        })
    }

    pub(super) fn settle_command(&mut self) -> Result<()> {
        if self.command.iter().flatten().next().is_none_or(String::is_empty) {
            return Err(Error::setting("command", "it names no program").remedy("write `[\"python3\", \"sim.py\"]`"));
        }
        let ours = [
            ("combine", !self.combine.is_empty(), "give the command in each part"),
            ("replay", self.replay.is_some(), "name the recording under [reference]"),
            ("group", !self.group.is_empty(), "remove it"),
            ("world", self.world != World::default(), "remove it"),
            ("duration", self.duration.is_some(), "pass it to the program as a fixed parameter"),
            ("options", self.options != Options::default(), "remove it"),
            ("objective", !self.objective.is_empty(), "let the program measure and answer it"),
            ("controller", self.controller != COMMAND, "remove it"),
        ];
        if let Some((key, _, remedy)) = ours.into_iter().find(|key| key.1) {
            return Err(Error::setting(key, "a scenario with a `command` has no use for it").remedy(remedy));
        }
        if self.reference.as_ref().is_some_and(|reference| reference.simulate.is_some()) {
            let error = Error::setting("simulate", "no controller can play a scenario with a `command`");
            return Err(error.under("reference").remedy("give a `file` or a `dataset`"));
        }
        within("timeout", *self.timeout.get_or_insert(TIMEOUT_SECONDS), 0.001, MAX_TIMEOUT_SECONDS)?;
        at_most("parameters", self.parameters.len(), MAX_PARAMETERS, "parameters")?;
        self.command_parameters().map(drop)
    }
}
