//! Notices of an experiment's own keys and tables that cannot take effect. A key at its default gets none.

use super::cells::{Cells, Resolved};
use super::file::File;
use crate::control::Settings;
use crate::fitness::{Setup, no_effect};
use crate::genome::{Activation, Space};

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
                ("resample", file.resample),
                ("cross_validate", file.cross_validate),
                ("sensitivity", !file.sensitivity),
            ];
            let keys = given.into_iter().filter(|key| key.1).map(|key| key.0);
            notices.extend(no_effect(keys, "with `evaluations = 0` there is no search"));
        } else if self.cells.iter().all(|cell| cell.settings.resample) {
            notices.extend(no_effect(
                file.vary_seeds.then_some("vary_seeds"),
                "`resample` gives each run its own episodes",
            ));
        }
        if file.race && !self.cells.iter().any(|cell| cell.settings.race) {
            notices.extend(no_effect(["race"], "it needs a search with `resample`, and `repeats` above 1"));
        }
        if file.selection_episodes != default.selection_episodes
            && !self.cells.iter().any(|cell| cell.settings.resample)
        {
            notices.extend(no_effect(["selection_episodes"], "no search has `resample`"));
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
        if self.file.cross_validate && setup.parts.len() < 2 {
            let notice = no_effect(["cross_validate"], "it needs a scenario that has two or more under `combine`");
            notices.extend(notice.map(|notice| format!("{}: {notice}", setup.scenario_name)));
        } else if self.file.cross_validate && settings.start.is_some() {
            notices.push(
                "the searches of `cross_validate` begin at `start` too; if that champion was fitted to a part, \
                the score of that part when it is left out is too good"
                    .into(),
            );
        }
        for other in settings.validate.iter().map(|&index| &self.setups[index]) {
            let seen = other.specs().filter(|(name, _)| setup.specs().any(|(trained, _)| trained == *name));
            notices.extend(seen.map(|(name, _)| {
                format!("{} is trained on `{name}`, so its validation there is no prediction", setup.scenario_name)
            }));
        }
        if algorithm.grows_networks() {
            let is_swept = |name: &str| self.sweep.axes.iter().any(|axis| axis.path == ["controller", name, "hidden"]);
            let own =
                setup.evolving().filter(|(name, own)| own.hidden != Settings::of(own.base).hidden || is_swept(name));
            let keys = own.map(|(name, _)| format!("controller.{name}.hidden"));
            let reason = format!("`{}` starts without hidden nodes, and grows its own", algorithm.name());
            notices.extend(no_effect(keys, &reason));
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
        for (key, reason) in algorithm.idle_settings(space) {
            let notice = no_effect([format!("algorithm.{name}.{key}")], reason);
            notices.extend(notice.map(|notice| format!("{}: {notice}", setup.controller_name)));
        }
        notices
    }
}
