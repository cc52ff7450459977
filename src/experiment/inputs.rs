//! Hashes of the files that an experiment reads, by which a change is noticed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest::{sha256, sha256_of_stream};
use crate::error::{Error, Result};

/// How deep the folders inside an input folder may nest. It also ends a cycle of links.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub path: PathBuf,
    pub sha256: String,
}

impl Input {
    /// Hashes a file, or the names and contents of a folder's files.
    pub(super) fn of(path: &Path) -> Result<Self> {
        let sha256 = hash(path, 0).map_err(|cause| Error::reading(path, &cause))?;
        Ok(Self { path: path.to_owned(), sha256 })
    }
}

fn hash(path: &Path, depth: usize) -> io::Result<String> {
    let kind = fs::metadata(path)?;
    if kind.is_file() {
        crate::disk::protect(path);
        sha256_of_stream(fs::File::open(path)?)
    } else if !kind.is_dir() {
        Err(io::Error::other("an experiment reads its inputs more than once, so it needs ordinary files"))
    } else if depth == MAX_DEPTH {
        Err(io::Error::other(format!("its folders nest past the limit of {MAX_DEPTH}")))
    } else {
        let mut names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        names.sort();
        let mut listing = String::new();
        for name in names.iter().filter(|name| !name.to_string_lossy().starts_with('.') && *name != "__pycache__") {
            listing += &format!("{}/{}", name.to_string_lossy(), hash(&path.join(name), depth + 1)?);
        }
        Ok(sha256(listing))
    }
}
