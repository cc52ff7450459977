//! Whether an experiment only extends the one that made a result folder.
//!
//! The stored settings are parsed by today's code before they are compared. A key that did not exist when they were
//! stored thus gets its default, which always means the old behaviour. Input files are compared by content, not path.

use std::collections::BTreeMap;
use std::path::Path;

use toml::{Table, Value};

use super::manifest::{Cell, Manifest, ProblemInfo};
use crate::error::{Error, Result};
use crate::fitness::Setup;
use crate::optimize::Algorithm;
use crate::settings::{Document, lookup};

/// A setting that differs, and how.
struct Change {
    key: Vec<String>,
    what: String,
}

type Unchanged = Result<(), Change>;

fn changed(key: &str, what: String) -> Unchanged {
    Err(Change { key: vec![key.to_owned()], what })
}

fn same<T: PartialEq + std::fmt::Display>(key: &str, old: T, new: T) -> Unchanged {
    if old == new { Ok(()) } else { changed(key, format!("it was {old} and is now {new}")) }
}

fn no_less<T: PartialOrd + std::fmt::Display>(key: &str, old: T, new: T) -> Unchanged {
    if old <= new { Ok(()) } else { same(key, old, new) }
}

pub(super) fn check(old: &Manifest, new: &Manifest, root: &Path, document: &Document) -> Result<()> {
    if old.numerics != new.numerics {
        let (version, then, now) = (&old.version, old.numerics, new.numerics);
        let message =
            format!("its runs were made with numerics {then} (evocrowd {version}), and this version has {now}");
        return Err(Error::input(message).in_file(root).remedy(format!(
            "unlike runs are never mixed: go on with evocrowd {version}, or run into a new folder with --out"
        )));
    }
    Pair { old, new }.extends().map_err(|Change { mut key, what }| {
        // A scenario may have the setting from a table at the top of the file.
        let shared = key.len() > 2 && key[0] == "scenario" && lookup(&document.table, &key).is_none();
        if shared && lookup(&document.table, &key[2..]).is_some() {
            key.drain(..2);
        }
        let error = Error::input(format!("{what}, so the runs in {} cannot be continued", root.display())).remedy(
            "undo the change, or run into a new folder with --out; only more runs, cells, evaluations or validation \
             extend a folder",
        );
        document.locate(key.iter().rev().fold(error, Error::under))
    })
}

/// Keeps the scores of the controllers' defaults, which a user's simulator may take long to give, or give unevenly.
pub(super) fn carry_defaults(old: &Manifest, new: &mut Manifest) {
    let before: BTreeMap<&str, &Cell> = old.cells.iter().map(|cell| (cell.id.as_str(), cell)).collect();
    for (cell, before) in new.cells.iter().filter_map(|cell| Some((cell, *before.get(cell.id.as_str())?))) {
        new.problems[cell.problem].defaults = old.problem(before).defaults.clone();
        for &index in &cell.validation {
            let problem = &mut new.problems[index];
            let known = old.validation(before).find(|other| other.scenario == problem.scenario);
            problem.defaults = known.and_then(|known| known.defaults.clone());
        }
    }
}

struct Pair<'a> {
    old: &'a Manifest,
    new: &'a Manifest,
}

impl Pair<'_> {
    fn extends(&self) -> Unchanged {
        same("seed", self.old.seed, self.new.seed)?;
        no_less("runs", self.old.runs, self.new.runs)?;
        let cells: BTreeMap<&str, &Cell> = self.new.cells.iter().map(|cell| (cell.id.as_str(), cell)).collect();
        self.old.cells.iter().try_for_each(|old| match cells.get(old.id.as_str()) {
            Some(new) => self.same_cell(old, new),
            None => changed(self.key_that_drops(old), format!("the cell {} is gone", old.title())),
        })
    }

    fn key_that_drops(&self, old: &Cell) -> &'static str {
        let mut kin: Vec<&Cell> = self.new.cells.iter().filter(|new| new.scenario == old.scenario).collect();
        if kin.is_empty() {
            return "scenarios";
        }
        kin.retain(|new| new.controller == old.controller);
        if kin.is_empty() {
            "controllers"
        } else if kin.iter().all(|new| new.searches() != old.searches()) {
            "evaluations"
        } else if kin.iter().all(|new| new.algorithm != old.algorithm) {
            "algorithms"
        } else {
            "sweep"
        }
    }

    fn same_cell(&self, old: &Cell, new: &Cell) -> Unchanged {
        no_less("evaluations", old.evaluations, new.evaluations)?;
        same("repeats", old.repeats, new.repeats)?;
        same("vary_seeds", old.vary_seeds, new.vary_seeds)?;
        if old.start.as_ref().map(|path| hash(self.old, path)) != new.start.as_ref().map(|path| hash(self.new, path)) {
            return changed("start", "the champion that the searches start from has changed".into());
        }
        self.same_value(&mut vec!["algorithm".into(), old.algorithm.clone()], &algorithm(old), &algorithm(new))?;
        self.same_problem(self.old.problem(old), self.new.problem(new))?;
        self.old.validation(old).try_for_each(|before| {
            match self.new.validation(new).find(|now| now.scenario == before.scenario) {
                Some(now) => self.same_problem(before, now),
                None => changed("validate", format!("`{}` is gone", before.scenario)),
            }
        })
    }

    fn same_problem(&self, old: &ProblemInfo, new: &ProblemInfo) -> Unchanged {
        let key = vec!["scenario".to_owned(), old.scenario.clone()];
        let tables = |problem: &ProblemInfo| match serde_json::from_value::<Setup>(problem.setup.clone()) {
            Ok(setup) => Ok(Value::Table(setup.tables())),
            Err(cause) => {
                Err(Change { key: key.clone(), what: format!("its stored settings are unknown here ({cause})") })
            }
        };
        self.same_value(&mut Vec::new(), &tables(old)?, &tables(new)?)?;
        if old.objectives != new.objectives {
            return Err(Change { key, what: "its program answers other objectives".into() });
        }
        // Some inputs, such as a dataset's files, are not named by a path in the settings.
        let hashes: Vec<_> = old.files.iter().map(|path| hash(self.old, path)).collect();
        match new.files.iter().find(|path| !hashes.contains(&hash(self.new, path))) {
            Some(path) => Err(Change { key, what: file_changed(path) }),
            None => Ok(()),
        }
    }

    fn same_value(&self, key: &mut Vec<String>, old: &Value, new: &Value) -> Unchanged {
        let what = match (old, new) {
            (Value::Table(old), Value::Table(new)) => return self.same_table(key, old, new),
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                return old.iter().zip(new).enumerate().try_for_each(|(index, (old, new))| {
                    key.push(index.to_string());
                    self.same_value(key, old, new).map(|()| drop(key.pop()))
                });
            }
            (Value::String(before), Value::String(now)) if hash(self.new, Path::new(now)).is_some() => {
                let now = Path::new(now);
                (hash(self.old, Path::new(before)) != hash(self.new, now)).then(|| file_changed(now))
            }
            _ if old != new && brief(old) == brief(new) => Some("it has changed".to_owned()),
            _ => (old != new).then(|| format!("it was {} and is now {}", brief(old), brief(new))),
        };
        what.map_or(Ok(()), |what| Err(Change { key: key.clone(), what }))
    }

    /// Order counts within a scenario: that of groups numbers the agents, and that of objectives rounds their sum.
    fn same_table(&self, key: &mut Vec<String>, old: &Table, new: &Table) -> Unchanged {
        let is_setting = |name: &&String| key.len() != 2 || !["description", "folder"].contains(&name.as_str());
        let [before, now] = [old, new].map(|table| table.keys().filter(is_setting).collect::<Vec<_>>());
        for &name in before.iter().chain(now.iter().filter(|name| !old.contains_key(**name))) {
            key.push(name.clone());
            let what = match (old.get(name), new.get(name)) {
                (Some(old), Some(new)) => self.same_value(key, old, new).map(|()| None)?,
                (Some(old), None) => Some(format!("it was {} and is now gone", brief(old))),
                (None, new) => new.map(|new| format!("it was not set and is now {}", brief(new))),
            };
            if let Some(what) = what {
                return Err(Change { key: key.clone(), what });
            }
            key.pop();
        }
        let is_ordered = key.len() >= 2 && key[0] == "scenario";
        if before == now || !is_ordered {
            Ok(())
        } else {
            Err(Change { key: key.clone(), what: "its order has changed".into() })
        }
    }
}

fn hash<'a>(manifest: &'a Manifest, path: &Path) -> Option<&'a str> {
    manifest.inputs.iter().find(|input| input.path == path).map(|input| input.sha256.as_str())
}

fn file_changed(path: &Path) -> String {
    format!("the content of the input file {} has changed", path.display())
}

fn brief(value: &Value) -> String {
    crate::text::excerpt(&value.to_string())
}

/// A cell's algorithm, with today's defaults for the settings that it does not store.
fn algorithm(cell: &Cell) -> Value {
    let base = cell.base.clone().unwrap_or_default();
    let settings = Algorithm::from_table(&base, cell.settings.clone())
        .map(|algorithm| algorithm.settled(Some(&cell.settings)).to_table());
    let mut table = Table::from_iter([("base".to_owned(), base.into())]);
    table.extend(settings.unwrap_or_else(|_| cell.settings.clone()));
    table.into()
}
