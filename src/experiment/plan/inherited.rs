//! Settings that an experiment leaves open, and that its stored searches decide.

use toml::Table;

use super::cells::Cells;
use crate::experiment::Experiment;
use crate::experiment::store::manifest::Manifest;
use crate::settings::Document;

/// How the `experiment.toml` of a result folder begins.
const STORED: &str = "# Written by evocrowd ";
const CMAES: &str = "cmaes";

impl Experiment {
    /// Its settings for a folder that has the manifest `earlier`, if it has begun.
    pub(super) fn document_after(&self, earlier: Option<&Manifest>) -> Document {
        let (mut document, assigned) = (self.document.clone(), self.document.assigned());
        let cells = earlier.map(|manifest| &manifest.cells).filter(|_| self.follows_folder);
        if let Some(cells) =
            cells.filter(|cells| !assigned.contains_key("resample") && cells.iter().all(|cell| !cell.resample))
        {
            document.table.remove("resample");
            if !assigned.contains_key("cross_validate") && cells.iter().all(|cell| cell.folds == 0) {
                document.table.remove("cross_validate");
            }
        }
        if self.follows_folder && cells.is_none_or(|cells| cells.iter().all(|cell| cell.base.as_deref() != Some(CMAES)))
        {
            prefer_auto(&mut document.table, &assigned);
        }
        document
    }
}

/// Replaces a calibration's CMA-ES by `auto`, unless what was `assigned` chooses the algorithms or speaks of CMA-ES.
fn prefer_auto(table: &mut Table, assigned: &Table) {
    let speaks_of = |key: &str, word: &str| assigned.get(key).is_some_and(|value| value.to_string().contains(word));
    if speaks_of("algorithms", CMAES) || speaks_of("algorithm", CMAES) || speaks_of("sweep", CMAES) {
        return;
    }
    match assigned.get("algorithm") {
        Some(own) => table.insert("algorithm".into(), own.clone()),
        None => table.remove("algorithm"),
    };
    if !assigned.contains_key("algorithms") {
        table.insert("algorithms".into(), vec!["auto"].into());
    }
}

impl Cells {
    /// Gives each algorithm the open settings that it had in the folder's `earlier` runs.
    pub(crate) fn settle_algorithms(&mut self, earlier: Option<&Manifest>, document: &Document) {
        // A stored experiment spells out its algorithms, so a key that it lacks did not exist when it was written.
        let (is_stored, no_keys) = (document.text().starts_with(STORED), Table::new());
        for settings in self.cells.iter_mut().map(|cell| &mut cell.settings) {
            let Some((name, algorithm)) = &mut settings.algorithm else { continue };
            let mut cells = earlier.iter().flat_map(|manifest| &manifest.cells);
            let cell = cells.find(|cell| cell.algorithm == *name && cell.base.as_deref() == Some(algorithm.name()));
            let unstated = (is_stored && self.file.algorithm.contains_key(name)).then_some(&no_keys);
            *algorithm = algorithm.settled(cell.map(|cell| &cell.settings).or(unstated), settings.start.is_some());
        }
    }
}
