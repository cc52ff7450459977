//! An egress study as CSV files, and as JSON with the same columns.

use std::path::Path;

use serde_json::{Value, json};

use super::{Design, Estimate, Exit, Saving, Study, TIMES};
use crate::analysis::columns::Columns;
use crate::error::Result;
use crate::geometry::Point;

impl Study<'_> {
    pub(in crate::analysis) fn write_tables(&self, folder: &Path) -> Result<()> {
        design_columns().write(&folder.join("egress.csv"), &self.designs)?;
        self.saving_columns().write(&folder.join("egress-savings.csv"), &self.savings)?;
        exit_columns().write(&folder.join("egress-exits.csv"), self.exit_rows())?;

        let mut inside = Columns::<(&str, usize, [f64; 3])>::new();
        inside.add("design", |row| row.0).add("time_s", |row| row.1);
        inside.add("min", |row| row.2[0]).add("median", |row| row.2[1]).add("max", |row| row.2[2]);
        let rows = self.designs.iter().flat_map(|design| {
            design.inside().into_iter().enumerate().map(|(second, counts)| (design.name.as_str(), second, counts))
        });
        inside.write(&folder.join("egress-inside.csv"), rows)?;

        let mut crowding = Columns::<(&Design, Point, f64)>::new();
        crowding.add("design", |row| row.0.name.clone()).add("x_m", |row| row.1[0]).add("y_m", |row| row.1[1]);
        crowding.add("above_per_m2", |row| row.0.density_limit()).add("mean_seconds", |row| row.2);
        let rows = self
            .designs
            .iter()
            .flat_map(|design| design.crowding().into_iter().map(move |(place, seconds)| (design, place, seconds)));
        crowding.write(&folder.join("egress-crowding.csv"), rows)
    }

    pub(in crate::analysis) fn to_json(&self) -> Value {
        json!({
            "verdict": self.verdict(),
            "designs": design_columns().json(&self.designs),
            "savings": self.saving_columns().json(&self.savings),
            "exits": exit_columns().json(self.exit_rows()),
            "posterior": self.has_posterior(),
            "precision": self.precision(),
            "runs_needed": self.runs_needed(),
        })
    }

    fn exit_rows(&self) -> impl Iterator<Item = (&str, Exit)> {
        self.designs.iter().flat_map(|design| design.exits().into_iter().map(|exit| (design.name.as_str(), exit)))
    }

    fn saving_columns(&self) -> Columns<'_, &Saving> {
        let mut columns = Columns::<&Saving>::new();
        columns.add("design", |row| self.designs[row.design].name.clone());
        columns.add("baseline", |row| self.designs[row.baseline].name.clone()).add("pairs", |row| row.pairs);
        add_times(&mut columns, |row| row.times);
        columns
    }
}

fn design_columns<'r, 'a: 'r>() -> Columns<'r, &'r Design<'a>> {
    let mut columns = Columns::<&Design>::new();
    columns.add("design", |row| row.name.clone()).add("cell", |row| row.cell.id.clone());
    columns.add("runs", |row| row.runs.len()).add("unfinished_runs", |row| row.unfinished());
    add_times(&mut columns, |row| row.times);
    columns.add("median", |row| row.median()).add("worst", |row| row.worst());
    columns
}

fn add_times<'r, Row>(columns: &mut Columns<'r, Row>, times: impl Fn(&Row) -> [Option<Estimate>; 2] + Copy + 'r) {
    for (which, name) in TIMES.into_iter().enumerate() {
        columns.add(name, move |row| Some(times(row)[which]?.summary.mean));
        for (end, suffix) in ["low", "high"].into_iter().enumerate() {
            columns.add(format!("{name}_{suffix}"), move |row| Some(times(row)[which]?.interval()?[end]));
        }
        columns.add(format!("{name}_sd"), move |row| times(row)[which]?.summary.sd);
    }
}

fn exit_columns<'r>() -> Columns<'r, (&'r str, Exit)> {
    let mut columns = Columns::<(&str, Exit)>::new();
    columns.add("design", |row| row.0).add("exit", |row| row.1.number);
    columns.add("x_m", |row| row.1.at[0]).add("y_m", |row| row.1.at[1]);
    columns.add("people", |row| Some(row.1.people?.mean)).add("flow", |row| Some(row.1.flow?.mean));
    columns.add("runs_with_flow", |row| row.1.flow.map_or(0, |flow| flow.count));
    columns.add("last_s", |row| Some(row.1.last?.mean));
    columns
}
