//! Users' text files, however they were saved.

use std::path::Path;

use crate::error::{Error, Result};

/// Reads a text file.
pub(crate) fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|cause| Error::reading(path, &cause))
}
