//! The searches in the format of IOHprofiler, which IOHinspector loads.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::attainment::searches_by_scale;
use super::comparison::has_one_controller_each;
use super::{Analysis, CellSummary};
use crate::disk;
use crate::error::{Error, Result};
use crate::experiment::store::manifest::{Cell, VERSION};

/// The version of IOHexperimenter whose layout this is.
const FORMAT: &str = "0.3.3";

/// What was written of one cell.
pub(crate) struct Exported<'a> {
    pub cell: &'a Cell,
    pub function_id: usize,
    pub function: String,
    pub algorithm: String,
    pub runs: usize,
}

impl<'a> Analysis<'a> {
    /// Writes two files into `folder` for each searched cell that has a champion.
    pub(crate) fn export_ioh(&self, folder: &Path) -> Result<Vec<Exported<'a>>> {
        let has_champion = |cell: &CellSummary| cell.cell.searches() && cell.failed() < cell.runs.len();
        if !self.cells.iter().any(has_champion) {
            let error = Error::input("no search has finished with a champion, so there is nothing to export");
            return Err(error
                .in_file(self.results.folder.root())
                .remedy("run an experiment with `evaluations` above 0"));
        }
        self.refuse_other_files(folder)?;
        let scenarios = Vec::from_iter(self.scenarios());
        let without_controller = has_one_controller_each(&scenarios);
        let (mut exported, mut function_id) = (Vec::new(), 0);
        for groups in scenarios.into_iter().map(searches_by_scale) {
            for (index, group) in groups.iter().enumerate() {
                function_id += 1;
                let scale = if groups.len() > 1 { format!(", weights {}", index + 1) } else { String::new() };
                for summary in group.iter().filter(|cell| has_champion(cell)) {
                    let cell = summary.cell;
                    let controller = if without_controller { String::new() } else { cell.controller.clone() };
                    let algorithm = Cell { controller, ..cell.clone() }.label().trim().to_owned();
                    let function = format!("{}{scale}", cell.scenario);
                    let mut entry = Exported { cell, function_id, function, algorithm, runs: 0 };
                    entry.runs = self.write_cell(summary, &entry, folder)?;
                    exported.push(entry);
                }
            }
        }
        self.warn_of_losses(&exported);
        Ok(exported)
    }

    /// IOHinspector loads all that a folder holds, so files of another experiment would join these.
    fn refuse_other_files(&self, folder: &Path) -> Result<()> {
        let ours: HashSet<String> = self.cells.iter().flat_map(|cell| file_names(cell.cell)).collect();
        let names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut names = names.map(|name| name.to_string_lossy().into_owned());
        names.find(|name| !name.starts_with('.') && !ours.contains(name)).map_or(Ok(()), |name| {
            let error = Error::input(format!("it holds `{name}`, which is no part of this export"));
            Err(error.in_file(folder).remedy("name a new or empty folder"))
        })
    }

    /// Returns the number of runs.
    fn write_cell(&self, summary: &CellSummary, entry: &Exported, folder: &Path) -> Result<usize> {
        let ([description, data], mut runs) = (file_names(summary.cell), Vec::<Value>::new());
        disk::replace_lightly(&folder.join(&data), |file| {
            let mut file = std::io::BufWriter::new(file);
            for run in summary.runs {
                let steps = self.steps(summary.cell, run);
                let Some(&(evaluations, fitness)) = steps.last() else { continue };
                let best = json!({ "evals": evaluations, "y": fitness, "x": [] });
                runs.push(json!({ "instance": 1, "evals": run.evaluations, "best": best }));
                writeln!(file, "evaluations raw_y")?;
                // A run begins at a row for its first evaluation, whose fitness no curve holds.
                if steps[0].0 > 1 {
                    writeln!(file, "1 None")?;
                }
                steps.iter().try_for_each(|(evaluations, fitness)| writeln!(file, "{evaluations} {fitness:?}"))?;
            }
            file.flush()
        })?;
        let (cell, count) = (summary.cell, runs.len());
        let info = format!("training fitness, {}; repeats = {}", cell.curve_kind(), cell.repeats);
        let content = json!({
            "version": FORMAT,
            "suite": format!("evocrowd {VERSION}"),
            "function_id": entry.function_id,
            "function_name": entry.function,
            "maximization": false,
            "algorithm": { "name": entry.algorithm, "info": info },
            "attributes": ["evaluations", "raw_y"],
            // The tools compare only within a dimension, and a scenario's cells may search genomes of any size.
            "scenarios": [{ "dimension": 1, "path": data, "runs": runs }],
        });
        disk::replace_lightly(&folder.join(description), |mut file| writeln!(file, "{content:#}"))?;
        Ok(count)
    }

    /// Says what IOHinspector cannot know of these runs.
    fn warn_of_losses(&self, exported: &[Exported]) {
        let searched = self.cells.iter().filter(|cell| cell.cell.searches());
        let failed: usize = searched.map(CellSummary::failed).sum();
        if failed > 0 {
            tracing::warn!("runs that failed are left out, {failed} in all, so running times will look too short");
        }
        if !self.results.is_complete() {
            tracing::warn!(
                "only {} of {} runs are finished",
                self.results.runs().len(),
                self.results.manifest.total_runs()
            );
        }
        if exported.iter().any(|entry| entry.cell.resample) {
            tracing::warn!(
                "with `resample`, a run's value is the fitness that the best of every later generation reaches too, \
                 and not the best so far"
            );
        }
        if exported.iter().any(|entry| entry.cell.episodes(1.0) != exported[0].cell.episodes(1.0)) {
            tracing::warn!("the cells differ in `repeats` or `race`, so their evaluations do not cost the same");
        }
    }
}

fn file_names(cell: &Cell) -> [String; 2] {
    ["json", "dat"].map(|extension| format!("IOHprofiler_{}.{extension}", cell.id))
}
