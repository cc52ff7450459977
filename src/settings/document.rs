//! One TOML file, with the changes made to it on the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize, de};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use crate::error::{Error, Result};

/// The largest settings file, in bytes.
const MAX_BYTES: usize = 16 << 20;
/// The most values, keys and decimal points in a file.
const MAX_VALUES: usize = 1_000_000;
/// How deep tables and lists may nest in a file.
const MAX_NESTING: usize = 64;
/// The most tables that a key given on the command line or in a sweep may pass through.
const MAX_KEY_DEPTH: usize = 32;

/// The settings of a file, which remember where they came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    pub table: Table,
    path: PathBuf,
    text: Arc<str>,
    /// Keys that were changed after reading, each with the words that name the change in an error.
    changes: Vec<(Vec<String>, String)>,
    /// Those of them that `--set` gave.
    assigned: Vec<Vec<String>>,
}

impl Document {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let document = Self::parse(&crate::text::read(path)?, path)?;
        if document.table.to_string().contains(char::REPLACEMENT_CHARACTER) {
            tracing::warn!("{}: some letters of its names or texts cannot be read; save it as UTF-8", path.display());
        }
        Ok(document)
    }

    /// Parses `text`, whose relative paths and errors refer to `path`.
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        if text.len() > MAX_BYTES {
            let error = Error::input(format!("the file is past the limit of {} MiB for settings", MAX_BYTES >> 20));
            return Err(error.in_file(path).remedy("check that it is a TOML file; keep walls in a WKT file"));
        }
        crate::text::check_values(text, b",=.[", MAX_VALUES).map_err(|error| error.in_file(path))?;
        let table = DeTable::parse(text).and_then(shallow).map_err(|cause| {
            let line = line_at(text, cause.span().map_or(0, |span| span.start));
            Error::input(format!("this is not valid TOML: {}", cause.message()))
                .in_file(path)
                .at_line(line)
                .remedy(syntax_remedy(text.lines().nth(line - 1).unwrap_or_default()))
        })?;
        Ok(Self { table, path: path.to_owned(), text: text.into(), ..Self::default() })
    }

    /// Settings that were stored in another form, in the file `path`.
    pub(crate) fn from_table(table: Table, path: &Path) -> Self {
        Self { table, path: path.to_owned(), ..Self::default() }
    }

    /// Settings that a program gives. Their relative paths start from the working folder.
    pub(crate) fn of(settings: &impl Serialize) -> Result<Self> {
        let text = toml::to_string(settings).map_err(|cause| {
            Error::input(format!("these settings have no form in TOML: {cause}"))
                .remedy("give a table of keys, whose values are numbers, text, lists or tables")
        })?;
        Ok(Self::from_table(Self::parse(&text, Path::new("settings"))?.table, Path::new("")))
    }

    /// A scenario's keys as the table `[scenario.NAME]`. Like a file, it stands on no built-in one unless it says so.
    pub(crate) fn into_scenario(mut self, name: &str) -> Self {
        self.table.entry("base").or_insert("".into());
        let named = Table::from_iter([(name.to_owned(), self.table.into())]);
        Self::from_table(Table::from_iter([("scenario".to_owned(), named.into())]), &self.path)
    }

    /// The folder that the file's relative paths start from.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The file as it was read.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Applies `KEY=VALUE` from the command line. A value that is not TOML is taken as text.
    pub(crate) fn assign(&mut self, assignment: &str) -> Result<()> {
        self.assign_under(&[], assignment)
    }

    /// Like [`Self::assign`], for a key within `tables`.
    pub(crate) fn assign_under(&mut self, tables: &[&str], assignment: &str) -> Result<()> {
        let origin = format!("--set {assignment}");
        let Some((key, text)) = assignment.split_once('=') else {
            return Err(Error::input("there is no `=`").in_file(Path::new(&origin)).remedy("write --set KEY=VALUE"));
        };
        let text = text.trim();
        let value = text.parse::<Value>().unwrap_or_else(|_| {
            // A shell takes the quotes out of `[cne,"neat"]`, so bare words in a list are text too.
            let word = |word: &str| word.trim().parse().unwrap_or_else(|_| Value::from(word.trim()));
            match text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
                Some(words) => Value::Array(words.split(',').map(word).collect()),
                None => Value::from(text),
            }
        });
        let key = split_key(key).map_err(|error| error.in_file(Path::new(&origin)))?;
        let path: Vec<String> = tables.iter().map(|&table| table.to_owned()).chain(key).collect();
        self.assigned.push(path.clone());
        self.set_path(path, value, &origin)
    }

    /// Only the keys that were assigned. A list counts whole.
    pub(crate) fn assigned(&self) -> Table {
        fn only(table: &Table, path: &[String]) -> Table {
            let kept = path.first().and_then(|key| table.get_key_value(key)).map(|(key, value)| match value {
                Value::Table(inner) if path.len() > 1 => (key.clone(), only(inner, &path[1..]).into()),
                _ => (key.clone(), value.clone()),
            });
            kept.into_iter().collect()
        }
        let mut table = Table::new();
        self.assigned.iter().for_each(|path| super::merge(&mut table, only(&self.table, path)));
        table
    }

    /// Sets a dotted key, making the tables on its way. Errors about it will name `origin` in place of a line.
    pub(crate) fn set(&mut self, key: &str, value: Value, origin: &str) -> Result<()> {
        self.set_path(split_key(key).map_err(|error| error.in_file(Path::new(origin)))?, value, origin)
    }

    fn set_path(&mut self, path: Vec<String>, value: Value, origin: &str) -> Result<()> {
        let blame = |error: Error| error.in_file(Path::new(origin));
        let mut root = Value::Table(self.table.clone());
        let mut place = &mut root;
        for (depth, step) in path.iter().enumerate() {
            let next = match place {
                Value::Table(table) => Some(table.entry(step).or_insert_with(|| Table::new().into())),
                Value::Array(items) => step.parse::<usize>().ok().and_then(|index| items.get_mut(index)),
                _ => None,
            };
            place = next.ok_or_else(|| {
                let parent = path[..depth].join(".");
                blame(Error::input(format!("`{parent}` has no part `{step}`")).remedy(format!("set all of `{parent}`")))
            })?;
        }
        *place = value;
        if let Value::Table(table) = root {
            self.table = table;
        }
        self.changes.push((path, origin.to_owned()));
        Ok(())
    }

    /// Gives an error about a setting its file and line: those of its key, or of the nearest table around it.
    pub(crate) fn locate(&self, error: Error) -> Error {
        if error.file().is_some() {
            return error;
        }
        let key = error.key();
        let (depth, line) = self.find(key);
        // A change is to blame if it set the key or a table around it, or made a table that the file lacks.
        let changed = |path: &[String]| key.starts_with(path) || (depth < key.len() && path.starts_with(key));
        match (self.changes.iter().rev().find(|(path, _)| changed(path)), line) {
            (Some((_, origin)), _) => error.in_file(Path::new(origin)),
            (None, Some(line)) => error.in_file(&self.path).at_line(line),
            (None, None) if self.path.as_os_str().is_empty() => error,
            (None, None) => error.in_file(&self.path),
        }
    }

    /// How many steps of `key` the file has, and the line of the last of them.
    fn find(&self, key: &[String]) -> (usize, Option<usize>) {
        let Ok(root) = DeTable::parse(&self.text) else { return (0, None) };
        let root = DeValue::Table(root.into_inner());
        let (mut value, mut found) = (&root, (0, None));
        for (depth, step) in key.iter().enumerate() {
            let next = match value {
                DeValue::Array(items) => step.parse::<usize>().ok().and_then(|index| items.get(index)),
                other => other.get(step.as_str()),
            };
            let Some(next) = next else { break };
            found = (depth + 1, Some(line_at(&self.text, next.span().start)));
            value = next.get_ref();
        }
        found
    }
}

/// The parser bounds the depth of each key and each inline table, but not of all together.
fn shallow(root: Spanned<DeTable<'_>>) -> Result<Table, toml::de::Error> {
    let mut level: Vec<&Spanned<DeValue<'_>>> = root.get_ref().values().collect();
    for _ in 0..MAX_NESTING {
        let tables = level.iter().filter_map(|value| value.get_ref().as_table()).flat_map(DeTable::values);
        let lists = level.iter().filter_map(|value| value.get_ref().as_array()).flat_map(|items| items.iter());
        level = tables.chain(lists).collect();
    }
    if !level.is_empty() {
        return Err(de::Error::custom(format!("its tables and lists nest past the limit of {MAX_NESTING}")));
    }
    Table::deserialize(toml::de::Deserializer::from(root))
}

/// The steps of a dotted key. A step in double quotes may hold dots.
pub(crate) fn split_key(key: &str) -> Result<Vec<String>> {
    let mut quoted = false;
    let steps = key.split(|letter| {
        quoted ^= letter == '"';
        letter == '.' && !quoted
    });
    let steps: Vec<String> = steps.map(|step| step.trim().trim_matches('"').to_owned()).collect();
    if steps.len() > MAX_KEY_DEPTH || steps.iter().any(String::is_empty) {
        return Err(Error::input(format!("`{key}` is not a key"))
            .remedy(format!("join at most {MAX_KEY_DEPTH} names with dots, as in algorithm.cmaes.sigma")));
    }
    Ok(steps)
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The likely cause of a syntax error in `line`.
fn syntax_remedy(line: &str) -> &'static str {
    let decimal_comma =
        line.as_bytes().windows(3).any(|at| at[0].is_ascii_digit() && at[1] == b',' && at[2].is_ascii_digit());
    if line.contains(['“', '”', '‘', '’', '„']) {
        "replace the curly quotes with straight ones"
    } else if line.contains('\u{a0}') {
        "replace the no-break space with a plain one"
    } else if line.contains('\\') {
        "write paths with forward slashes, or in single quotes"
    } else if line.contains(';') {
        "TOML has no semicolons: put commas between the items of a list, and # before a comment"
    } else if decimal_comma && !line.contains('[') {
        "write numbers with a decimal point and no thousands commas: 0.5, 20_000"
    } else if !line.contains('=') && !line.trim_start().starts_with('[') {
        "write a setting as `key = value`, and start a title or comment with #"
    } else {
        "write each key once, text in double quotes, lists in square brackets, and true or false in lower case"
    }
}
