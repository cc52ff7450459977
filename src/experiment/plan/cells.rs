//! The cells of an experiment: its lists crossed, and each multiplied by the swept keys that it uses.
//!
//! A cell uses a key if another value would change its resolved settings. The one exception is `hidden` under NEAT.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use super::file::{File, MAX_RUNS};
use super::sweep::{Point, Sweep, plain};
use crate::error::{Error, Result};
use crate::experiment::store::manifest::Manifest;
use crate::fitness::Setup;
use crate::optimize::Algorithm;
use crate::settings::Document;

const MAX_CELLS: usize = 10_000;
/// What the `algorithm` column holds where there is no search.
pub(crate) const NO_SEARCH: &str = "none";

/// The settings of one cell. Numbers stand for entries of [`Cells::setups`].
#[derive(Clone, PartialEq)]
pub(crate) struct Settings {
    pub setup: usize,
    pub validate: Vec<usize>,
    /// With its name in the file. `None` if there are no evaluations.
    pub algorithm: Option<(String, Algorithm)>,
    pub evaluations: u64,
    pub repeats: usize,
    pub vary_seeds: bool,
    pub resample: bool,
    pub race: bool,
    pub sensitivity: bool,
    pub start: Option<PathBuf>,
}

#[derive(PartialEq)]
pub(crate) struct Resolved {
    pub settings: Settings,
    pub swept: IndexMap<String, serde_json::Value>,
    pub value_names: BTreeMap<String, String>,
}

pub(crate) struct Cells {
    pub document: Document,
    pub file: File,
    pub sweep: Sweep,
    pub cells: Vec<Resolved>,
    /// Each distinct setup once.
    pub setups: Vec<Setup>,
    /// Whether NEAT has a cell for each swept `hidden`, because the result folder has those.
    multiplies_neat: bool,
}

impl Cells {
    /// The cells of an experiment whose result folder has the manifest `earlier`, if it has begun.
    pub(crate) fn of(document: &Document, earlier: Option<&Manifest>) -> Result<Self> {
        let multiplies_neat = earlier.iter().flat_map(|manifest| &manifest.cells).any(|cell| {
            let grows = cell.base.iter().flat_map(|base| Algorithm::new(base)).any(|base| base.grows_networks());
            grows && cell.swept.keys().any(|key| key.starts_with("controller.") && key.ends_with(".hidden"))
        });
        Self::crossed(document, multiplies_neat)
    }

    /// The cells of another file, for the same result folder.
    pub(crate) fn again(&self, document: &Document) -> Result<Self> {
        Self::crossed(document, self.multiplies_neat)
    }

    fn crossed(document: &Document, multiplies_neat: bool) -> Result<Self> {
        let file = File::of(document)?;
        let sweep = Sweep::of(&file.sweep).map_err(|error| document.locate(error))?;
        let mut grid = Grid {
            document,
            file: &file,
            sweep: &sweep,
            cells: Vec::new(),
            setups: Vec::new(),
            texts: IndexSet::new(),
            known: BTreeMap::new(),
            multiplies_neat,
        };
        grid.fill().map_err(|error| document.locate(error))?;
        let Grid { cells, setups, .. } = grid;
        Ok(Self { document: document.clone(), file, sweep, cells, setups, multiplies_neat })
    }
}

/// One entry of each of the file's lists.
#[derive(Clone, Copy)]
struct Entries<'a> {
    scenario: &'a str,
    controller: Option<&'a str>,
    algorithm: Option<&'a str>,
}

struct Grid<'a> {
    document: &'a Document,
    file: &'a File,
    sweep: &'a Sweep,
    cells: Vec<Resolved>,
    setups: Vec<Setup>,
    /// The JSON of each of `setups`.
    texts: IndexSet<String>,
    /// The setup of each scenario, controller and point that has been resolved.
    known: BTreeMap<(&'a str, Option<&'a str>, Point), usize>,
    multiplies_neat: bool,
}

impl<'a> Grid<'a> {
    fn fill(&mut self) -> Result<()> {
        let or_default = |names: &'a [String]| -> Vec<Option<&'a str>> {
            if names.is_empty() { vec![None] } else { names.iter().map(|name| Some(name.as_str())).collect() }
        };
        let (controllers, algorithms) = (or_default(&self.file.controllers), or_default(&self.file.algorithms));
        self.check_size(self.file.scenarios.len() * controllers.len() * algorithms.len())?;
        self.check_unused()?;
        for &controller in &controllers {
            self.check_names("scenarios", &self.file.scenarios, controller)?;
            self.check_names("validate", &self.file.validate, controller)?;
        }
        for scenario in &self.file.scenarios {
            for &controller in &controllers {
                let first = self.cells.len();
                for &algorithm in &algorithms {
                    let entries = Entries { scenario, controller, algorithm };
                    self.expand(entries, self.sweep.first_point(), &mut Vec::new(), first)?;
                }
            }
        }
        Ok(())
    }

    /// Finds mistakes in the tables and swept values that no cell reads.
    fn check_unused(&self) -> Result<()> {
        let first = self.sweep.first_point();
        Setup::check_unused(&self.sweep.apply(self.document, &first)?)?;
        for (axis, definition) in self.sweep.axes.iter().enumerate() {
            for index in 1..definition.values.len() {
                let document = self.sweep.apply(self.document, &moved(&first, axis, Some(index)))?;
                File::of(&document)?;
                Setup::check_unused(&document)?;
            }
        }
        Ok(())
    }

    /// Results tell scenarios apart by name, and two files may share a stem.
    fn check_names(&mut self, key: &str, entries: &'a [String], controller: Option<&'a str>) -> Result<()> {
        let point = self.sweep.first_point();
        let document = self.sweep.apply(self.document, &point)?;
        let mut names = IndexSet::new();
        for (index, entry) in entries.iter().enumerate() {
            // An unknown name comes without a place.
            let setup = self.setup(&document, entry, controller, &point).map_err(|error| {
                let is_known = Setup::resolve(&document, entry, None).is_ok();
                if is_known { error.under("controllers") } else { error.under(index).under(key) }
            })?;
            let name = &self.setups[setup].scenario_name;
            if !names.insert(name.clone()) {
                let error = Error::input(format!("two scenarios are named `{name}`")).remedy("rename one of the files");
                return Err(error.under(index).under(key));
            }
        }
        Ok(())
    }

    /// Branches on the first axis that matters at `point` and is not yet `used`; adds a cell when there is none.
    fn expand(&mut self, entries: Entries<'a>, point: Point, used: &mut Vec<usize>, siblings: usize) -> Result<()> {
        let (axes, settings) = (&self.sweep.axes, self.resolve(entries, &point)?);
        for (axis, definition) in axes.iter().enumerate() {
            if !used.contains(&axis) && self.matters(entries, &point, axis, &settings)? {
                used.push(axis);
                self.check_size(used.iter().map(|&axis| axes[axis].values.len()).product())?;
                for index in 0..definition.values.len() {
                    self.expand(entries, moved(&point, axis, Some(index)), used, siblings)?;
                }
                used.pop();
                return Ok(());
            }
        }
        let chosen = axes.iter().zip(point).enumerate().filter(|(axis, _)| used.contains(axis));
        let chosen = Vec::from_iter(chosen.filter_map(|(_, (axis, index))| Some((axis, index?))));
        let swept = chosen.iter().map(|&(axis, index)| (axis.key.clone(), plain(&axis.values[index])));
        let names = chosen.iter().filter_map(|&(axis, index)| Some((axis.key.clone(), axis.names[index].clone()?)));
        let cell = Resolved { settings, swept: swept.collect(), value_names: names.collect() };
        // Without a search, every algorithm gives the same cell.
        if cell.settings.algorithm.is_some() || !self.cells[siblings..].contains(&cell) {
            self.cells.push(cell);
        }
        self.check_size(self.cells.len())
    }

    fn matters(&mut self, entries: Entries<'a>, point: &Point, axis: usize, settings: &Settings) -> Result<bool> {
        let (path, count) = (&self.sweep.axes[axis].path, self.sweep.axes[axis].values.len());
        let is_hidden = matches!(&path[..], [table, _, key] if table == "controller" && key == "hidden");
        if is_hidden && !self.multiplies_neat && settings.algorithm.as_ref().is_some_and(|own| own.1.grows_networks()) {
            return Ok(false);
        }
        if count == 1 {
            return Ok(self.resolve(entries, &moved(point, axis, None)).ok().as_ref() != Some(settings));
        }
        for index in 1..count {
            if self.resolve(entries, &moved(point, axis, Some(index)))? != *settings {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn resolve(&mut self, entries: Entries<'a>, point: &Point) -> Result<Settings> {
        let document = self.sweep.apply(self.document, point)?;
        let file = File::of(&document)?;
        let setup = self.setup(&document, entries.scenario, entries.controller, point)?;
        let validate = self.file.validate.iter().map(|entry| self.setup(&document, entry, entries.controller, point));
        let validate = validate.collect::<Result<_>>()?;
        let searched = entries.algorithm.filter(|_| file.evaluations > 0);
        let algorithm = searched.map(|name| Ok::<_, Error>((name.to_owned(), file.algorithm(name)?))).transpose()?;
        let start = file.start.map(|start| document.folder().join(start));
        Ok(Settings {
            setup,
            validate,
            evaluations: file.evaluations,
            repeats: file.repeats,
            vary_seeds: file.vary_seeds || file.resample || algorithm.is_none(),
            resample: file.resample && algorithm.is_some(),
            race: file.race && file.resample && file.repeats > 1 && algorithm.is_some(),
            sensitivity: file.sensitivity && algorithm.is_some(),
            start: start.map(|start| std::path::absolute(&start).unwrap_or(start)),
            algorithm,
        })
    }

    fn setup(&mut self, document: &Document, entry: &'a str, controller: Option<&'a str>, at: &Point) -> Result<usize> {
        let relevant =
            self.sweep.axes.iter().zip(at).map(|(axis, index)| index.filter(|_| axis.path[0] != "algorithm"));
        let key = (entry, controller, relevant.collect());
        if let Some(&index) = self.known.get(&key) {
            return Ok(index);
        }
        let setup = Setup::resolve(document, entry, controller)?;
        let text = serde_json::to_string(&setup)
            .map_err(|cause| Error::input(format!("the settings of `{entry}` cannot be stored: {cause}")))?;
        let (index, new) = self.texts.insert_full(text);
        if new {
            self.setups.push(setup);
        }
        self.known.insert(key, index);
        Ok(index)
    }

    fn check_size(&self, cells: usize) -> Result<()> {
        let runs = cells * self.file.runs as usize;
        if cells > MAX_CELLS {
            let key = if self.sweep.axes.is_empty() { "scenarios" } else { "sweep" };
            let message = format!("the experiment has at least {cells} cells; the limit is {MAX_CELLS}");
            Err(Error::setting(key, message).remedy("list fewer values, or split it into several files"))
        } else if runs > MAX_RUNS as usize {
            let message = format!("the experiment has at least {runs} runs in all; the limit is {MAX_RUNS}");
            Err(Error::setting("runs", message).remedy("lower `runs`, or split it into several files"))
        } else {
            Ok(())
        }
    }
}

fn moved(point: &Point, axis: usize, index: Option<usize>) -> Point {
    let mut point = point.clone();
    point[axis] = index;
    point
}
