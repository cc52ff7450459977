//! `experiment.toml`: the experiment with every default filled in, which runs from anywhere.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use toml::{Table, Value};

use super::cells::Cells;
use super::manifest::{Manifest, VERSION};
use crate::error::{Error, Result};
use crate::settings::{Document, encode, merge};

/// The tables at the top of a file that each scenario takes in.
const SHARED: [&str; 4] = ["reference", "objectives", "objective", "detector"];

pub(super) fn text(document: &Document, cells: &Cells, manifest: &Manifest) -> Result<String> {
    let write = |table: &Table| toml::to_string(table).map_err(|cause| Error::failed(cause.to_string()));
    let filled = format!(
        "# Written by evocrowd {VERSION}, with every default filled in. A setting that differs between cells is\n\
         # left out here, and stands in manifest.json.\n\n{}",
        write(&fill(document, cells)?)?
    );
    if Document::parse(&filled, Path::new(""))
        .and_then(|again| Cells::of(&again))
        .is_ok_and(|again| alike(cells, &again))
    {
        return Ok(filled);
    }
    tracing::debug!("one file cannot hold the filled-in settings of every cell of {}", manifest.name);
    let origin = std::path::absolute(document.folder().join(".")).unwrap_or_default();
    Ok(format!(
        "# Written by evocrowd {VERSION}. Its cells inherit settings in ways that one filled-in file cannot hold, so\n\
         # this is the experiment as it was given. Their full settings stand in manifest.json.\n\
         # Its paths start from {origin:?}.\n\n{}",
        write(&document.table)?
    ))
}

fn fill(document: &Document, cells: &Cells) -> Result<Table> {
    let settings = || cells.cells.iter().map(|cell| &cell.settings);
    let names = |setups: &mut dyn Iterator<Item = usize>| -> Value {
        Vec::from_iter(setups.map(|index| cells.setups[index].scenario_name.clone()).collect::<IndexSet<_>>()).into()
    };
    let used = cells.sweep.axes.iter().filter(|axis| cells.cells.iter().any(|cell| cell.swept.contains_key(&axis.key)));
    let used: Vec<_> = used.collect();

    let mut table = encode(&cells.file)?;
    table.retain(|key, value| {
        !value.is_table() || (SHARED.contains(&key) && used.iter().any(|axis| axis.path[0] == key))
    });
    table.insert("scenarios".into(), names(&mut settings().map(|cell| cell.setup)));
    table.insert("validate".into(), names(&mut settings().flat_map(|cell| cell.validate.clone())));
    if let Some(start) =
        cells.file.start.as_ref().and_then(|start| std::path::absolute(document.folder().join(start)).ok())
    {
        table.insert("start".into(), start.to_string_lossy().as_ref().into());
    }
    if !used.is_empty() {
        let axes = used.iter().map(|axis| (axis.key.clone(), Value::from(axis.values.clone())));
        table.insert("sweep".into(), Table::from_iter(axes).into());
    }

    // What all the cells that use a named table agree on.
    let mut agreed: IndexMap<(String, String), Table> = IndexMap::new();
    let mut add = |kind: &str, name: &str, own: &Table| {
        keep_common(agreed.entry((kind.into(), name.into())).or_insert_with(|| own.clone()), own);
    };
    for (name, algorithm) in settings().filter_map(|cell| cell.algorithm.as_ref()) {
        add("algorithm", name, &algorithm.to_table());
    }
    let setups = settings().flat_map(|cell| cell.validate.iter().chain([&cell.setup]));
    for &index in setups.collect::<IndexSet<_>>() {
        for (kind, named) in cells.setups[index].tables() {
            for (name, own) in named.as_table().into_iter().flatten() {
                own.as_table().into_iter().for_each(|own| add(&kind, name, own));
            }
        }
    }
    table.extend(document.table.get("algorithm").map(|variants| ("algorithm".to_owned(), variants.clone())));
    for ((kind, name), own) in agreed {
        merge(&mut table, Table::from_iter([(kind, Table::from_iter([(name, own.into())]).into())]));
    }
    Ok(table)
}

fn keep_common(table: &mut Table, other: &Table) {
    table.retain(|key, value| match (value, other.get(key)) {
        (Value::Table(inner), Some(Value::Table(other))) => {
            keep_common(inner, other);
            true
        }
        (value, other) => Some(&*value) == other,
    });
}

/// Whether two experiments have the same cells.
fn alike(a: &Cells, b: &Cells) -> bool {
    let describe = |cells: &Cells| -> Vec<_> {
        let texts: Vec<String> = cells.setups.iter().map(|setup| setup.tables().to_string()).collect();
        let hashes: Vec<String> = texts.iter().map(|text| super::inputs::sha256(text.as_bytes())).collect();
        let each = cells.cells.iter().map(|cell| {
            let settings = &cell.settings;
            let setups = settings.validate.iter().chain([&settings.setup]).map(|&index| hashes[index].clone());
            (setups.collect::<Vec<_>>(), settings.algorithm.clone(), settings.start.clone(), cell.swept.clone())
        });
        each.collect()
    };
    describe(a) == describe(b)
}
