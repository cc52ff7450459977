//! Finding a scenario by name, and stacking the files and tables that say something about it.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use toml::{Table, Value};

use super::{builtin, distribution};
use crate::error::{Error, Result, unknown_name};
use crate::settings::{Document, chain, decode, lookup};

/// The top-level tables of an experiment that hold for each of its scenarios.
pub(super) const COMMON: [&str; 4] = ["reference", "objectives", "objective", "detector"];
/// Keys whose value is a shape.
const SHAPES: [&str; 7] = ["arena", "area", "start", "goal", "region", "to", "from"];
/// Keys whose value may be a distribution.
const PER_AGENT: [&str; 3] = ["radius", "preferred_speed", "premovement"];
/// Keys of which a `[replay]` or `[reference]` has just one.
const ORIGINS: [&str; 3] = ["file", "dataset", "simulate"];

/// The key of a scenario file that is for running the file itself, and no part of the scenario.
pub(crate) const ALGORITHMS: &str = "algorithms";

/// One file's or table's keys for a scenario.
#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// The keys, with their paths made absolute.
    pub table: Table,
    /// Whether they are the experiment's, for all its scenarios.
    pub common: bool,
    /// Whether they stand beside `combine`, for all its parts. They count as `common` too.
    shared: bool,
    document: Document,
    /// Where the keys stand in the document.
    place: Vec<String>,
}

/// A scenario's keys before they are checked. Later layers win.
#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    pub name: String,
    pub(super) layers: Vec<Layer>,
}

impl Draft {
    /// The scenario that an experiment means by `entry`: a built-in, a file, or a `[scenario.NAME]` table.
    ///
    /// Lowest first come its bases, its own file, the experiment's common tables, its table in the experiment, and
    /// what `--set` gives to the common tables.
    /// An unknown name gives an error without a file, for the caller to place.
    pub(crate) fn open(experiment: &Document, entry: &str) -> Result<Self> {
        let (name, top) = Link::of(experiment, entry)?;
        let links = chain(top, |link| link.below(experiment), |link, error| link.layer.locate(error))?;
        let mut layers: Vec<Layer> = links.into_iter().map(|link| link.layer).collect();
        let first_table = layers.iter().position(|layer| !layer.place.is_empty()).unwrap_or(layers.len());
        let has = |key: &str| layers.iter().any(|layer| layer.table.contains_key(key));
        let has_reference = has("replay") || has("reference");
        let mut common = experiment.table.clone();
        common.retain(|key, _| COMMON.contains(&key) && !(key == "reference" && has_reference));
        layers.insert(first_table, Layer { common: true, ..Layer::new(common, experiment, Vec::new()) });
        let mut assigned = experiment.assigned();
        assigned.retain(|key, _| COMMON.contains(&key) && key != "reference");
        layers.push(Layer { common: true, ..Layer::new(assigned, experiment, Vec::new()) });
        Ok(Self { name, layers })
    }

    /// One of the scenarios that this one combines. The tables that stand beside `combine` hold for it too.
    pub(crate) fn part(&self, experiment: &Document, index: usize, entry: &str) -> Result<Self> {
        let place = |error: Error| self.locate(error.under(index).under("combine"));
        let mut part = Self::open(experiment, entry).map_err(place)?;
        let above_common = part.layers.iter().position(|layer| layer.common).map_or(0, |common| common + 1);
        let shared = self.layers.iter().filter(|layer| !layer.common).cloned().map(|mut layer| {
            layer.table.retain(|key, _| COMMON.contains(&key));
            Layer { common: true, shared: true, ..layer }
        });
        part.layers.splice(above_common..above_common, shared);
        Ok(part)
    }

    /// Where its `command` runs: in `folder`, or beside the last scenario file that gives a command, or else beside
    /// the experiment. So a table or `--set` that changes an argument does not move the program.
    pub(super) fn command_folder(&self) -> Option<Value> {
        let commands = self.layers.iter().filter(|layer| layer.table.contains_key("command"));
        let beside = absolute(&commands.max_by_key(|layer| layer.place.is_empty())?.document.folder().join("file"));
        let given = self.layers.iter().rev().find_map(|layer| layer.table.get("folder")).cloned();
        given.or(beside.parent().map(|folder| folder.to_string_lossy().as_ref().into()))
    }

    /// The names of the experiment's `[scenario.NAME]` tables that it reads.
    pub(crate) fn table_names(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().filter_map(|layer| layer.place.last().map(String::as_str))
    }

    /// Whether it takes the table `key` from the top of the experiment.
    pub(crate) fn takes_common(&self, key: &str) -> bool {
        self.layers.iter().any(|layer| layer.common && !layer.shared && layer.table.contains_key(key))
    }

    /// Whether one of the scenario's own files or tables gives the key at `path`.
    pub(crate) fn gives(&self, path: &[&str]) -> bool {
        self.layers.iter().any(|layer| (!layer.common || layer.shared) && lookup(&layer.table, path).is_some())
    }

    /// The dotted keys at the top of the experiment to which a later table gives another value.
    pub(crate) fn shadowed(&self) -> IndexSet<String> {
        fn collect(below: &Table, above: &Table, prefix: &str, keys: &mut IndexSet<String>) {
            let number = |value: &Value| decode::<f64>(value.clone()).ok();
            for (key, value) in below {
                match (value, above.get(key)) {
                    (Value::Table(below), Some(Value::Table(above))) => {
                        collect(below, above, &format!("{prefix}{key}."), keys)
                    }
                    (_, Some(other))
                        if other != value && (number(value).is_none() || number(value) != number(other)) =>
                    {
                        keys.insert(format!("{prefix}{key}"));
                    }
                    _ => {}
                }
            }
        }
        let mut from_common = self.layers.iter().skip_while(|layer| !layer.common);
        let (common, mut above, mut keys) = (from_common.next(), Table::new(), IndexSet::new());
        from_common.for_each(|layer| overlay(&mut above, &layer.table));
        common.into_iter().for_each(|common| collect(&common.table, &above, "", &mut keys));
        keys
    }

    /// Gives an error about one of the scenario's keys the file and line of the layer that set it.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let key = error.key();
        let depth = |layer: &&Layer| (1..=key.len()).take_while(|&n| lookup(&layer.table, &key[..n]).is_some()).count();
        match self.layers.iter().max_by_key(|layer| (depth(layer), depth(layer) > 0 || !layer.common)) {
            Some(layer) => layer.locate(error),
            None => error,
        }
    }
}

impl Layer {
    fn new(mut table: Table, document: &Document, place: Vec<String>) -> Self {
        anchor_paths(&mut table, document.folder());
        super::measures::flatten_target(&mut table);
        Self { table, common: false, shared: false, document: document.clone(), place }
    }

    fn locate(&self, error: Error) -> Error {
        self.document.locate(self.place.iter().rev().fold(error, Error::under))
    }

    fn base(&self) -> Result<Option<String>> {
        let base = self.table.get("base").map(|base| decode(base.clone()));
        base.transpose().map_err(|error| self.locate(error.under("base")))
    }
}

fn is_file_name(entry: &str) -> bool {
    entry.to_lowercase().ends_with(".toml") || entry.contains(['/', '\\'])
}

/// A layer in a chain of bases.
struct Link {
    layer: Layer,
    base: Option<Base>,
}

/// What a layer stands on.
enum Base {
    /// Whatever the experiment means by this name.
    Entry(String),
    /// A built-in scenario or a file, even if the experiment has a table of that name.
    File(String),
}

impl Link {
    /// The name and the top layer of what an experiment means by `entry`.
    fn of(experiment: &Document, entry: &str) -> Result<(String, Self)> {
        let table_of = |name: &str| lookup(&experiment.table, &["scenario", name]);
        let is_file = table_of(entry).is_none() && is_file_name(entry);
        let name = match Path::new(entry).file_stem() {
            Some(stem) if is_file => stem.to_string_lossy().into_owned(),
            _ => entry.to_owned(),
        };
        let Some(table) = table_of(&name) else { return Ok((name, Self::of_file(experiment, entry)?)) };
        let table = decode(table.clone()).map_err(|error| experiment.locate(error.under(&name).under("scenario")))?;
        let layer = Layer::new(table, experiment, vec!["scenario".to_owned(), name.clone()]);
        let base = match layer.base()? {
            None => (is_file || builtin::text(entry).is_some()).then(|| Base::File(entry.to_owned())),
            Some(_) if is_file => {
                let error = Error::setting("base", format!("`{name}` is also the file {entry}"));
                return Err(layer.locate(error.remedy("remove `base`, or name the table differently")));
            }
            Some(base) if base.is_empty() => None,
            // A table may stand on the built-in or file of its own name.
            Some(base) if base == name || is_file_name(&base) => Some(Base::File(base)),
            Some(base) => Some(Base::Entry(base)),
        };
        Ok((name, Self { layer, base }))
    }

    /// A built-in scenario or a file, which `naming` names.
    fn of_file(naming: &Document, entry: &str) -> Result<Self> {
        let document = match builtin::text(entry) {
            Some(text) => Document::parse(text, Path::new(&format!("built-in scenario {entry}")))?,
            None if is_file_name(entry) => Document::read(&naming.folder().join(entry))?,
            None => {
                let tables = naming.table.get("scenario").and_then(Value::as_table).into_iter().flat_map(Table::keys);
                let known = builtin::names().map(str::to_owned).chain(tables.cloned());
                return Err(unknown_name("scenario", entry, known));
            }
        };
        let mut layer = Layer::new(document.table.clone(), &document, Vec::new());
        layer.table.remove(ALGORITHMS);
        if layer.table.contains_key("scenarios") {
            let error = Error::setting("scenarios", "this is an experiment file, and a scenario is needed here");
            return Err(layer.locate(error.remedy("start an experiment with `evocrowd run`")));
        }
        Ok(Self { base: layer.base()?.filter(|base| !base.is_empty()).map(Base::File), layer })
    }

    fn below(&self, experiment: &Document) -> Result<Option<Self>> {
        let open = |base: &Base| match base {
            Base::Entry(entry) => Self::of(experiment, entry).map(|(_, link)| link),
            Base::File(entry) => Self::of_file(&self.layer.document, entry),
        };
        self.base.as_ref().map(open).transpose()
    }
}

/// An experiment's keys, with the paths of its scenarios made absolute.
pub(crate) fn anchored(experiment: &Document) -> Table {
    let (mut table, folder) = (experiment.table.clone(), experiment.folder());
    let anchor_entry = |entry: &mut Value| {
        let is_file = |name: &&str| is_file_name(name) && lookup(&experiment.table, &["scenario", name]).is_none();
        if let Some(name) = entry.as_str().filter(is_file) {
            *entry = absolute(&folder.join(name)).to_string_lossy().as_ref().into();
        }
    };
    anchor_paths(&mut table, folder);
    for (key, value) in table.iter_mut() {
        match (key.as_str(), value) {
            ("scenarios" | "validate", Value::Array(entries)) => entries.iter_mut().for_each(anchor_entry),
            ("scenario", Value::Table(named)) => {
                for scenario in named.iter_mut().filter_map(|(_, scenario)| scenario.as_table_mut()) {
                    anchor_paths(scenario, folder);
                    scenario.get_mut("base").into_iter().for_each(anchor_entry);
                }
            }
            _ => {}
        }
    }
    pin_command_folders(experiment, &mut table);
    table
}

/// Writes out the folder of each `[scenario.NAME]` table that gives a command.
fn pin_command_folders(experiment: &Document, table: &mut Table) {
    let Some(Value::Table(named)) = table.get_mut("scenario") else { return };
    let lists = ["scenarios", "validate"].into_iter().filter_map(|key| experiment.table.get(key)?.as_array());
    let listed = lists.flatten().filter_map(Value::as_str).map(str::to_owned);
    // A listed file comes last, since the table of its name only adds to it.
    let entries: Vec<String> = named.keys().cloned().chain(listed).collect();
    for draft in entries.iter().filter_map(|entry| Draft::open(experiment, entry).ok()) {
        if let Some(Value::Table(keys)) = named.get_mut(&draft.name).filter(|keys| keys.get("command").is_some()) {
            keys.extend(draft.command_folder().map(|folder| ("folder".to_owned(), folder)));
        }
    }
}

/// Makes the paths among a layer's keys absolute, since they are relative to the file that names them.
fn anchor_paths(table: &mut Table, folder: &Path) {
    let anchor = |value: Option<&mut Value>, is_path: fn(&str) -> bool| {
        if let Some(Value::String(text)) = value.filter(|value| value.as_str().is_some_and(is_path)) {
            *text = absolute(&folder.join(&*text)).to_string_lossy().into_owned();
        }
    };
    for (key, value) in table.iter_mut() {
        match (key.as_str(), value) {
            ("replay" | "reference" | "world", Value::Table(keys)) => {
                anchor(keys.get_mut("file"), |_| true);
                anchor(keys.get_mut("homography"), |_| true);
                anchor(keys.get_mut("geometry"), |text| !crate::trajectory::is_wkt(text));
            }
            ("group", Value::Table(groups)) => {
                for (_, group) in groups.iter_mut() {
                    anchor(group.get_mut("frozen"), |_| true);
                    anchor(group.get_mut("companions").and_then(|keys| keys.get_mut("file")), |_| true);
                }
            }
            ("folder", path) => anchor(Some(path), |_| true),
            ("inputs", Value::Array(paths)) => paths.iter_mut().for_each(|path| anchor(Some(path), |_| true)),
            ("combine", Value::Array(entries)) => {
                entries.iter_mut().for_each(|entry| anchor(Some(entry), is_file_name))
            }
            _ => {}
        }
    }
}

/// The same path for a file however it is reached. Its own name is kept, since that may say what it holds.
fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.parent().and_then(|folder| folder.canonicalize().ok()).zip(path.file_name());
    real.map_or_else(|| path.clone(), |(folder, name)| folder.join(name))
}

/// Lays `top` over `base` key by key, except that a shape of another kind, or tracks of another origin, start afresh.
pub(super) fn overlay(base: &mut Table, top: &Table) {
    for (key, value) in top {
        match (base.get_mut(key), value) {
            (Some(Value::Table(below)), Value::Table(above)) => {
                let kinds = ["x", "y", "polygon", "line", "center", "points", "wkt"];
                let brings =
                    |keys: &[&str]| keys.iter().any(|&key| above.contains_key(key) && !below.contains_key(key));
                let is_tracks = key == "replay" || key == "reference";
                if (SHAPES.contains(&key.as_str()) && brings(&kinds))
                    || (is_tracks && brings(&ORIGINS))
                    || (PER_AGENT.contains(&key.as_str()) && brings(&distribution::KINDS))
                    || key == "companions"
                {
                    below.clear();
                }
                overlay(below, above);
            }
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}
