//! A folder with one table per agent, as UMANS and many trackers write them.

use std::path::{Path, PathBuf};

use super::limits::{self, MAX_AGENTS};
use super::read::split_name;
use super::samples::Samples;
use super::{ReadOptions, count, table};
use crate::error::{Error, Result};
use crate::text;

const EXTENSIONS: [&str; 4] = ["txt", "dat", "tsv", "csv"];

/// The agents' files, sorted: UMANS's if there are any, and otherwise those with the commonest extension of a table.
/// Also returns how many other files there are.
pub(super) fn files(folder: &Path) -> Result<(Vec<PathBuf>, usize)> {
    let unreadable = |cause| Error::reading(folder, &cause);
    let mut all = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        if all.len() == MAX_AGENTS {
            return Err(limits::too_many("files", MAX_AGENTS).in_file(folder));
        }
        let (stem, extension) = split_name(&path);
        if !stem.starts_with(['.', '~']) && !path.is_dir() {
            let kind =
                if extension == "csv" && table::umans_id(&stem).is_some() { "umans".to_owned() } else { extension };
            all.push((path, kind));
        }
    }
    let number_of = |kind: &str| all.iter().filter(|(_, other)| other == kind).count();
    let commonest = EXTENSIONS.into_iter().max_by_key(|kind| number_of(kind)).filter(|kind| number_of(kind) > 0);
    let chosen = (number_of("umans") > 0).then_some("umans").or(commonest).ok_or_else(|| {
        Error::input("this folder has no .csv, .tsv, .txt or .dat files")
            .in_file(folder)
            .remedy("name a file of tracks, or a folder with one table per agent")
    })?;
    let others = all.len() - number_of(chosen);
    let mut files: Vec<PathBuf> = all.into_iter().filter(|(_, kind)| kind == chosen).map(|(path, _)| path).collect();
    files.sort();
    Ok((files, others))
}

pub(super) fn read(folder: &Path, options: &ReadOptions) -> Result<Samples> {
    let (files, others) = files(folder)?;
    let mut all: Option<Samples> = None;
    let mut empty = 0;
    for file in &files {
        let in_file = |error: Error| error.in_file(file);
        let bytes = text::read_bytes(file).and_then(text::unpack).map_err(in_file)?;
        let text = text::decode(&bytes).map_err(in_file)?;
        limits::check_lines(&text).map_err(in_file)?;
        // An agent that never appeared leaves an empty file, or a bare header.
        if !text.contains(|c: char| c.is_ascii_digit()) {
            empty += 1;
            continue;
        }
        table::parse(&text, &bytes, &split_name(file).0, options)
            .and_then(|samples| all.get_or_insert_with(|| samples.emptied()).add_agent(samples))
            .map_err(in_file)?;
    }
    let mut all = all.ok_or_else(|| Error::input("the files in this folder have no rows"))?;
    if empty > 0 {
        all.warnings.push(format!("skipped {} without rows", count(empty, "file")));
    }
    if others > 0 {
        all.notes.push(format!("skipped {} of another kind", count(others, "file")));
    }
    Ok(all)
}
