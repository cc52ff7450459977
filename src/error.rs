//! The crate's one error type: what went wrong, where, and what to do about it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose move it is after an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, flag or setting is wrong. The command exits with status 2.
    Input,
    /// The input was fine, but the work could not be done. The command exits with status 1.
    Failed,
}

/// An error that prints as `file:line: key: message`, with a remedy on the next line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    remedy: Option<String>,
    file: Option<PathBuf>,
    line: Option<usize>,
    key: Vec<String>,
    io: Option<io::ErrorKind>,
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, remedy: None, file: None, line: None, key: Vec::new(), io: None }))
    }

    /// Whether the input or the work was at fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the system said, if a file could not be read or written.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io
    }

    fn caused_by(mut self, cause: &io::Error) -> Self {
        self.0.io = Some(cause.kind());
        self
    }

    /// A file, flag or setting is wrong.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message.into())
    }

    /// The input was fine, but the work could not be done.
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message.into())
    }

    /// A bad value of the setting `key`. The file and the line that gave it are added later.
    pub fn setting(key: &str, message: impl Into<String>) -> Self {
        Self::input(message).under(key)
    }

    /// A file that the user named cannot be read.
    pub(crate) fn reading(path: &Path, cause: &io::Error) -> Self {
        Self::input(format!("cannot read it: {cause}"))
            .caused_by(cause)
            .in_file(path)
            .remedy("check the path and its permissions")
    }

    /// A file or folder cannot be written.
    pub fn writing(path: &Path, cause: &io::Error) -> Self {
        Self::failed(format!("cannot write it: {cause}"))
            .caused_by(cause)
            .in_file(path)
            .remedy("check that its folder exists, is writable and has free space")
    }

    /// Says what to do about it.
    #[must_use]
    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = Some(remedy.into());
        self
    }

    /// Names the file, unless an inner step has named one.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.file.get_or_insert_with(|| path.to_owned());
        self
    }

    /// Names the line (the first is 1), unless an inner step has named one.
    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Puts one more table name or array index in front of the key. An error that has its file is left alone.
    pub(crate) fn under(mut self, table: impl ToString) -> Self {
        if self.0.file.is_none() {
            self.0.key.insert(0, table.to_string());
        }
        self
    }

    /// The path of the setting at fault, outermost table first.
    pub(crate) fn key(&self) -> &[String] {
        &self.0.key
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// Where and what, without the remedy.
    pub(crate) fn fault(&self) -> String {
        Self(Box::new(Details { remedy: None, ..(*self.0).clone() })).to_string()
    }

    pub(crate) fn help(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, remedy, file, line, key, .. } = &*self.0;
        match (file, line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        if !key.is_empty() {
            write!(f, "`{}`: ", key.join("."))?;
        }
        f.write_str(message)?;
        remedy.as_ref().map_or(Ok(()), |remedy| write!(f, "\n  help: {remedy}"))
    }
}

impl std::error::Error for Error {}

/// An error for a `name` that is not among the `known` names of its kind (`what`), with the nearest one.
pub(crate) fn unknown_name<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Error {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let lower = name.to_lowercase();
    let likeness = |other: &String| strsim::jaro_winkler(&lower, &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let all = known.join(", ");
    Error::input(format!("unknown {what} `{name}`")).remedy(match nearest {
        Some(nearest) if likeness(nearest) > 0.7 => format!("did you mean `{nearest}`? Valid here: {all}"),
        Some(_) => format!("valid here: {all}"),
        None => format!("remove it: no {what} is valid here"),
    })
}
