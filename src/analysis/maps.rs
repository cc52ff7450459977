//! `maps.csv`: the elites of every run of `map-elites`.

use std::path::Path;
use std::rc::Rc;

use super::Analysis;
use super::tables::objective;
use crate::error::Result;
use crate::experiment::store::manifest::Cell;
use crate::experiment::store::map::{Elite, Map};
use crate::experiment::store::run::{FRESH, Run};

struct Row<'a> {
    cell: &'a Cell,
    run: &'a Run,
    map: Rc<Map>,
    index: usize,
}

impl Row<'_> {
    fn elite(&self) -> &Elite {
        &self.map.elites[self.index]
    }
}

impl Analysis<'_> {
    pub(super) fn write_maps(&self, path: &Path) -> Result<()> {
        let mut columns = self.cell_columns(|row: &Row| row.cell);
        columns.add("run", |row| row.run.run);
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            columns.add(format!("map.{name}_axis"), move |row| row.map.grid.axes[axis].clone());
            columns.add(format!("map.{name}_bin"), move |row| row.map.grid.place(row.elite().cell)[axis] + 1);
            for (end, share) in [("low", 0.0), ("high", 1.0)] {
                columns.add(format!("map.{name}_{end}"), move |row| row.map.grid.within(row.elite().cell, share)[axis]);
            }
        }
        for name in ["fitness", "task_fitness"] {
            columns.add(name, move |row| row.elite().trained.get(name));
            columns.add(format!("{FRESH}{name}"), move |row| row.elite().fresh.as_ref()?.get(name));
        }
        columns.add("fresh_share_under_threshold", |row| row.elite().fresh.as_ref()?.share_under_threshold);
        for (column, name) in self.trained_objectives() {
            columns.add(&column, move |row| objective(Some(&row.elite().trained), name));
            columns.add(format!("{FRESH}{column}"), move |row| objective(row.elite().fresh.as_ref(), name));
        }
        columns.add("best_file", |row| row.run.elite_file(&row.map, row.elite().cell));
        columns.add("cell", |row| row.cell.id.clone());
        let runs = self.results.cells_and_runs();
        let maps =
            runs.filter_map(|(cell, run)| Some((cell, run, Rc::<Map>::from(self.results.in_full(cell, run).map?))));
        let rows = maps.flat_map(|(cell, run, map)| {
            (0..map.elites.len()).map(move |index| Row { cell, run, map: map.clone(), index })
        });
        columns.write(path, rows)
    }
}
