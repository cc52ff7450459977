//! `[verify.NAME]`: a figure that the runs must give, or are only to report.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, unknown_name};
use crate::experiment::store::manifest::Manifest;
use crate::experiment::store::run::score_columns;

/// A test of each controller. Without `within` and `rising`, its figures are only reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Verify {
    /// What it tests.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Some of the experiment's scenarios.
    pub scenarios: Vec<String>,
    /// An objective, or a measure such as "door.flow".
    pub value: String,
    /// The least and the greatest value that any run may have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<[f64; 2]>,
    /// Whether the mean must rise from each of the scenarios to the next.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rising: bool,
}

impl Verify {
    /// An error has a key of its table.
    pub(super) fn check(&self, manifest: &Manifest) -> Result<()> {
        if self.scenarios.len() <= usize::from(self.rising) {
            let remedy = if self.rising { "`rising` needs two or more" } else { "list one or more" };
            return Err(Error::setting("scenarios", "there are too few").remedy(remedy));
        }
        if let Some([low, high]) = self.within.filter(|[low, high]| low > high) {
            return Err(Error::setting("within", format!("{low} is above {high}")).remedy("give the lower end first"));
        }
        let known: IndexSet<&String> = manifest.cells.iter().map(|cell| &cell.scenario).collect();
        if let Some(index) = self.scenarios.iter().position(|name| !known.contains(name)) {
            return Err(unknown_name("scenario", &self.scenarios[index], known).under(index).under("scenarios"));
        }
        for cell in manifest.cells.iter().filter(|cell| self.scenarios.contains(&cell.scenario)) {
            let (problem, mut values) = (manifest.problem(cell), score_columns(manifest.problem(cell)));
            for (name, place) in problem.setup["scenario"]["measure"].as_object().into_iter().flatten() {
                let quantities = [("line", "flow"), ("area", "density"), ("area", "speed")];
                let given = quantities.into_iter().filter(|(key, _)| !place[key].is_null());
                values.extend(given.map(|(_, quantity)| format!("{name}.{quantity}")));
            }
            if !values.contains(&self.value) {
                return Err(unknown_name(&format!("value of `{}`:", cell.scenario), &self.value, values).under("value"));
            }
        }
        Ok(())
    }
}
