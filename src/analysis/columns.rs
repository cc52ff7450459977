//! A table as a list of named columns, written as CSV or JSON from the same definition.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::error::Result;
use crate::experiment::store::folder;
use crate::experiment::store::manifest::Cell;
use crate::text::csv_text;

type Getter<'a, Row> = Box<dyn Fn(&Row) -> Value + 'a>;

pub(crate) struct Columns<'a, Row>(Vec<(String, Getter<'a, Row>)>);

impl<'a, Row> Columns<'a, Row> {
    pub(crate) fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds a column. `None` leaves a field empty.
    pub(crate) fn add<T: Serialize>(&mut self, name: impl Into<String>, get: impl Fn(&Row) -> T + 'a) -> &mut Self {
        self.0.push((name.into(), Box::new(move |row| serde_json::to_value(get(row)).unwrap_or_default())));
        self
    }

    /// Adds the columns that say which cell a row is of, each with `suffix`.
    pub(crate) fn add_cell(&mut self, swept: &'a [String], suffix: &str, cell: impl Fn(&Row) -> &Cell + Copy + 'a) {
        self.add(format!("controller{suffix}"), move |row| cell(row).controller.clone());
        self.add(format!("algorithm{suffix}"), move |row| cell(row).algorithm.clone());
        for key in swept {
            // Two tables have a column `evaluations` of their own.
            let name = if key == "evaluations" { "sweep.evaluations" } else { key };
            self.add(format!("{name}{suffix}"), move |row| cell(row).shown(key));
        }
    }

    pub(crate) fn header(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| csv_text(name).into_owned()).collect()
    }

    pub(crate) fn fields(&self, row: &Row) -> Vec<String> {
        let field = |value: Value| match value {
            Value::Null => String::new(),
            Value::String(text) => csv_text(&text).into_owned(),
            other => other.to_string(),
        };
        self.0.iter().map(|(_, get)| field(get(row))).collect()
    }

    pub(crate) fn write(&self, path: &Path, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        folder::write_with(path, |file| {
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(self.header())?;
            rows.into_iter().try_for_each(|row| writer.write_record(self.fields(&row)))?;
            writer.flush()
        })
    }

    pub(crate) fn json(&self, rows: impl IntoIterator<Item = Row>) -> Value {
        let object = |row: Row| Value::Object(self.0.iter().map(|(name, get)| (name.clone(), get(&row))).collect());
        rows.into_iter().map(object).collect()
    }
}

/// Fields as CSV, without the end of the line.
pub(crate) fn joined(fields: Vec<String>) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(fields)?;
    let mut line = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
    line.pop();
    Ok(line)
}
