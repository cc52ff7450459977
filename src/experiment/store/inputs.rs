//! Hashes of the files that an experiment reads, by which a change is noticed.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::digest::{sha256, sha256_of_stream};
use crate::error::{Error, Result};
use crate::experiment::execute::runner::locked;

/// How deep the folders inside an input folder may nest. It also ends a cycle of links.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub path: PathBuf,
    pub sha256: String,
}

impl Input {
    /// Hashes a file, or the names and contents of a folder's files.
    pub(crate) fn of(path: &Path) -> Result<Self> {
        Watch::default().add(path)
    }
}

/// The files of each input, as they were when it was hashed.
#[derive(Default)]
pub(crate) struct Watch(BTreeMap<PathBuf, Vec<Watched>>);

struct Watched {
    file: Input,
    /// While this stays the same, the file is not read again.
    stamp: Mutex<Stamp>,
}

/// A size, and a time of the last change.
type Stamp = (u64, Option<SystemTime>);

fn stamp(file: &fs::Metadata) -> Stamp {
    (file.len(), file.modified().ok())
}

impl Watch {
    pub(crate) fn add(&mut self, path: &Path) -> Result<Input> {
        let mut files = Vec::new();
        let sha256 = hash(path, 0, &mut files).map_err(|cause| Error::reading(path, &cause))?;
        self.0.insert(path.to_owned(), files);
        Ok(Input { path: path.to_owned(), sha256 })
    }

    /// Refuses to go on if a file of one of `inputs` has another content by now, or is gone.
    pub(crate) fn check(&self, inputs: &[Input]) -> Result<()> {
        let mut files = inputs.iter().filter_map(|input| self.0.get(&input.path)).flatten();
        files.find(|watched| !watched.is_unchanged().unwrap_or(false)).map_or(Ok(()), |watched| {
            Err(Error::failed("this input file has changed during the run, so what was scored since is not kept")
                .in_file(&watched.file.path)
                .remedy("restore it and run the same command to go on, or run into a new folder with --out"))
        })
    }
}

impl Watched {
    fn is_unchanged(&self) -> io::Result<bool> {
        let now = stamp(&fs::metadata(&self.file.path)?);
        let mut known = locked(&self.stamp);
        if *known != now && sha256_of_stream(fs::File::open(&self.file.path)?)? == self.file.sha256 {
            *known = now;
        }
        Ok(*known == now)
    }
}

fn hash(path: &Path, depth: usize, files: &mut Vec<Watched>) -> io::Result<String> {
    let kind = fs::metadata(path)?;
    if kind.is_file() {
        crate::disk::protect(path);
        let sha256 = sha256_of_stream(fs::File::open(path)?)?;
        files.push(Watched {
            file: Input { path: path.to_owned(), sha256: sha256.clone() },
            stamp: stamp(&kind).into(),
        });
        Ok(sha256)
    } else if !kind.is_dir() {
        Err(io::Error::other("an experiment reads its inputs more than once, so it needs ordinary files"))
    } else if depth == MAX_DEPTH {
        Err(io::Error::other(format!("its folders nest past the limit of {MAX_DEPTH}")))
    } else {
        let mut names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        names.sort();
        let mut listing = String::new();
        for name in names.iter().filter(|name| !name.to_string_lossy().starts_with('.') && *name != "__pycache__") {
            listing += &format!("{}/{}", name.to_string_lossy(), hash(&path.join(name), depth + 1, files)?);
        }
        Ok(sha256(listing))
    }
}
