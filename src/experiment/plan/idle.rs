//! Notices of an experiment's own keys and tables that cannot take effect. A key at its default gets none.

use toml::Value;

use super::cells::{Cells, Resolved};
use super::file::File;
use crate::control::Settings;
use crate::fitness::{Setup, no_effect};
use crate::genome::{Activation, Space};
use crate::optimize::Algorithm;

impl Cells {
    /// For the keys that no cell uses.
    pub(crate) fn notices(&self) -> Vec<String> {
        let (file, default) = (&self.file, File::default());
        let mut notices = Setup::unused_tables(&self.document, &self.setups);
        let is_used =
            |name: &str| file.algorithms.iter().flat_map(|top| file.bases(top)).flatten().any(|it| it == name);
        let unlisted = file.algorithm.keys().filter(|name| !is_used(name)).map(|name| format!("algorithm.{name}"));
        notices.extend(no_effect(unlisted, "`algorithms` does not list it"));
        if self.cells.iter().all(|cell| cell.settings.algorithm.is_none()) {
            let given = [
                ("algorithms", !file.algorithms.is_empty() && file.algorithms != default.algorithms),
                ("algorithm", !file.algorithm.is_empty()),
                ("vary_seeds", file.vary_seeds),
                ("sensitivity", !file.sensitivity),
            ];
            let keys = given.into_iter().filter(|key| key.1).map(|key| key.0);
            notices.extend(no_effect(keys, "with `evaluations = 0` there is no search"));
        }
        notices
    }

    /// For the keys that one cell does not use. `space` is that of its problem.
    pub(crate) fn notices_of(&self, cell: &Resolved, space: &Space) -> Vec<String> {
        let (settings, setup) = (&cell.settings, &self.setups[cell.settings.setup]);
        let mut notices = Vec::from_iter(setup.idle_seeds(settings.vary_seeds));
        let Some((name, algorithm)) = &settings.algorithm else {
            notices.extend(
                setup.idle_ranges().filter(|_| self.file.evaluations == 0 && !cell.swept.contains_key("evaluations")),
            );
            return notices;
        };
        if ignores_hidden(algorithm) {
            let is_swept = |name: &str| self.sweep.axes.iter().any(|axis| axis.path == ["controller", name, "hidden"]);
            let own =
                setup.evolving().filter(|(name, own)| own.hidden != Settings::of(own.base).hidden || is_swept(name));
            let keys = own.map(|(name, _)| format!("controller.{name}.hidden"));
            notices.extend(no_effect(keys, "`neat` starts without hidden nodes, and grows its own"));
        } else {
            let is_idle = |own: &Settings| {
                let default = Settings::of(own.base).activation;
                let [given, plain] = [own.activation, default].map(|it| it.map(Activation::of_outputs));
                own.hidden.as_ref().is_some_and(Vec::is_empty) && own.activation != default && given == plain
            };
            let keys = setup
                .evolving()
                .filter(|(_, own)| is_idle(own))
                .map(|(name, _)| format!("controller.{name}.activation"));
            notices.extend(no_effect(keys, "it is that of hidden nodes, and `hidden` is empty"));
        }
        let (own, default) = (algorithm.to_table(), Algorithm::new(algorithm.name()).map(|it| it.to_table()));
        let is_changed = |key: &str| default.as_ref().is_ok_and(|default| default.get(key) != own.get(key));
        let is_zero = |key: &str| own.get(key).is_some_and(|value| [Value::from(0), Value::from(0.0)].contains(value));
        let is_either = own.get("inherit").and_then(Value::as_str) == Some("either");
        let (no_parameters, no_crossover) = (space.free_parameters().next().is_none(), is_zero("crossover_rate"));
        let rules = [
            ("initial_range", space.networks.is_empty(), "it is for weights, and there is no network"),
            ("scouts", no_parameters, "it is for parameters, and none is tuned"),
            ("parameter_sigma", no_parameters, "it is for parameters, and none is tuned"),
            ("population", algorithm.name() == "random", "random draws do not depend on it"),
            ("stay_disabled_rate", !is_either, "it needs `inherit = \"either\"`"),
            ("burst_scale", is_zero("stagnation"), "`stagnation` is 0"),
            ("mutation_sigma", is_zero("mutation_rate"), "`mutation_rate` is 0"),
            ("mutation_sigma", is_zero("weight_mutation_rate"), "`weight_mutation_rate` is 0"),
            ("weight_reset_rate", is_zero("weight_mutation_rate"), "`weight_mutation_rate` is 0"),
            ("blend", no_crossover, "`crossover_rate` is 0"),
            ("inherit", no_crossover, "`crossover_rate` is 0"),
            ("interspecies_rate", no_crossover, "`crossover_rate` is 0"),
        ];
        for (key, _, reason) in rules.into_iter().filter(|&(key, is_idle, _)| is_idle && is_changed(key)) {
            let notice = no_effect([format!("algorithm.{name}.{key}")], reason);
            notices.extend(notice.map(|notice| format!("{}: {notice}", setup.controller_name)));
        }
        notices
    }
}

/// Whether the algorithm makes its own hidden nodes.
pub(crate) fn ignores_hidden(algorithm: &Algorithm) -> bool {
    algorithm.name() == "neat"
}
