//! Writes a report into a folder, and never over a file that no report wrote.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::page::{Page, SIGNATURE};
use crate::error::{Error, Result};
use crate::trajectory::replace;

const PAGE: &str = "report.html";
/// Lists the plots and tables of the last report: those may be replaced, or removed when they are out of date.
const INDEX: &str = ".report-files";

pub(super) fn write(page: &Page, folder: &Path) -> Result<PathBuf> {
    let path = folder.join(PAGE);
    if path.symlink_metadata().is_ok() && !begins_with(&path, SIGNATURE) {
        return Err(would_be_lost(&path));
    }
    let names: Vec<&str> = page.files.iter().map(|(name, _)| name.as_str()).collect();
    // Another process lists its files before it writes them, so the index is read after looking.
    let present: Vec<&str> =
        names.iter().copied().filter(|name| folder.join(name).symlink_metadata().is_ok()).collect();
    let index = fs::read_to_string(folder.join(INDEX)).unwrap_or_default();
    let earlier: HashSet<&str> = index.lines().filter(|name| is_plot_or_table(name)).collect();
    if let Some(name) = present.iter().find(|name| !earlier.contains(*name)) {
        return Err(would_be_lost(&folder.join(name)));
    }
    for stale in earlier.iter().filter(|name| !names.contains(name)) {
        // A failure only leaves clutter.
        fs::remove_file(folder.join(stale)).ok();
    }
    replace(&folder.join(INDEX), |mut file| file.write_all(names.join("\n").as_bytes()))?;
    for (name, content) in &page.files {
        let path = folder.join(name);
        write_small(&path, content).map_err(|cause| Error::writing(&path, &cause))?;
    }
    write_page(page, &path).map(|()| path)
}

pub(super) fn write_page(page: &Page, path: &Path) -> Result<()> {
    replace(path, |mut file| file.write_all(page.html().as_bytes()))
}

/// There are hundreds of these, and all can be made again, so none waits for the disk.
fn write_small(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    if path.is_symlink() {
        fs::remove_file(path)?;
    }
    fs::write(path, content)
}

/// Whether `path` is a file with this start, by which those that we wrote are recognised.
pub(crate) fn begins_with(path: &Path, expected: &str) -> bool {
    let mut start = vec![0; expected.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == expected.as_bytes()
}

/// The index may come from someone else's folder, so it can name nothing outside these two.
fn is_plot_or_table(name: &str) -> bool {
    let file = name.strip_prefix("plots/").or_else(|| name.strip_prefix("tables/"));
    file.is_some_and(|file| file.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter)))
}

fn would_be_lost(path: &Path) -> Error {
    Error::input("this was not written by a report of evocrowd, and would be lost")
        .in_file(path)
        .remedy("move it, or name another folder with --out")
}
