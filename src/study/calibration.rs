//! The experiment that fits one model to recordings, which `evocrowd tune` runs.

use std::collections::BTreeMap;
use std::path::Path;

use toml::{Table, Value};

use super::Recording;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, safe_name};
use crate::settings::{Document, encode};

/// That of folders which have it, and of users who set its keys. The others get `auto`.
const ALGORITHMS: [&str; 1] = ["cmaes"];
/// Several runs show which parameters are identifiable.
const RUNS: i64 = 4;
const EVALUATIONS: i64 = 500;
/// At a narrow door the default agents jam, and the fitness is flat all round them.
const INITIAL_SAMPLES: i64 = 100;
/// The scenario that combines several recordings.
const COMBINED: &str = "combined";

/// Fits one set of a model's parameters to recordings of real people.
///
/// ```no_run
/// use evocrowd::{Calibration, Dataset};
///
/// let bottleneck = Dataset::named("bottleneck_250")?.recording();
/// let results = Calibration::new([bottleneck]).experiment()?.set("evaluations", 200)?.run("results/bottleneck")?;
/// println!("{:#}", results.statistics()["parameters"]);
/// # Ok::<(), evocrowd::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[non_exhaustive]
pub struct Calibration {
    recordings: Vec<Recording>,
    controller: String,
    /// By the index of their recording.
    lines: BTreeMap<usize, [[f64; 2]; 2]>,
    areas: BTreeMap<usize, [[f64; 2]; 2]>,
    cross_validate: bool,
}

impl Calibration {
    /// The model that is fitted unless another is named.
    pub const CONTROLLER: &str = "orca";

    /// Of ORCA, against all of `recordings` at once.
    pub fn new(recordings: impl IntoIterator<Item = Recording>) -> Self {
        Self {
            recordings: recordings.into_iter().collect(),
            controller: Self::CONTROLLER.to_owned(),
            lines: BTreeMap::new(),
            areas: BTreeMap::new(),
            cross_validate: true,
        }
    }

    /// Fits this model in ORCA's place.
    pub fn controller(self, name: impl Into<String>) -> Self {
        Self { controller: name.into(), ..self }
    }

    /// Also fits the flow across the line between `ends`, in metres, in the recording with this index.
    pub fn line(mut self, recording: usize, ends: [[f64; 2]; 2]) -> Self {
        self.lines.insert(recording, ends);
        self
    }

    /// Also fits the density and the speed in the rectangle with these opposite `corners`, in metres.
    pub fn area(mut self, recording: usize, corners: [[f64; 2]; 2]) -> Self {
        self.areas.insert(recording, corners);
        self
    }

    /// Whether each of several recordings is also predicted by a fit to the others, as it is by default. With k
    /// recordings, that takes about k times as long.
    pub fn cross_validate(self, cross_validate: bool) -> Self {
        Self { cross_validate, ..self }
    }

    /// The experiment that does it, which can be changed like any other before it is run.
    ///
    /// It has `resample` and the algorithm `auto`, or `cmaes` if you set one of its keys. A result folder that was made
    /// otherwise goes on as it began, unless you set those keys.
    ///
    /// # Errors
    ///
    /// If there is no recording, or none with the index of a line or an area.
    pub fn experiment(&self) -> Result<Experiment> {
        let paths = self.recordings.iter().map(|Recording(source)| {
            source.file.as_deref().unwrap_or_else(|| Path::new(source.dataset.as_deref().unwrap_or_default()))
        });
        let names = scenario_names(&Vec::from_iter(paths));
        let mut name = names.iter().map(|name| safe_name(name)).take(3).collect::<Vec<_>>().join("+");
        if self.controller != Self::CONTROLLER {
            name = format!("{name}-{}", safe_name(&self.controller));
        }
        let mut experiment = Experiment::new(self.document(&names)?, name);
        experiment.follows_folder = true;
        Ok(experiment)
    }

    fn add_measures(&self, document: &mut Document, names: &[String]) -> Result<()> {
        let lines = self.lines.iter().map(|(index, ends)| ("line", index, Value::from(ends.map(Vec::from).to_vec())));
        let areas = self.areas.iter().map(|(index, &[[x0, y0], [x1, y1]])| {
            let spans = [("x", x0, x1), ("y", y0, y1)];
            let spans = spans.map(|(axis, a, b)| (axis.to_owned(), if b < a { vec![b, a] } else { vec![a, b] }.into()));
            ("area", index, Table::from_iter(spans).into())
        });
        lines.chain(areas).try_for_each(|(kind, &index, shape)| {
            let name = names.get(index).ok_or_else(|| {
                Error::input(format!("the {kind} is for recording {index}, and the last is {}", names.len() - 1))
                    .remedy("count the recordings from 0")
            })?;
            let measure = Table::from_iter([(kind.to_owned(), shape)]).into();
            document.set(&format!("scenario.\"{name}\".measure.{kind}"), measure, &format!("--{kind}"))
        })
    }

    fn document(&self, names: &[String]) -> Result<Document> {
        let mut scenarios = Table::new();
        for (Recording(source), name) in self.recordings.iter().zip(names) {
            // An empty base keeps a recording named like a built-in scenario apart from it.
            let scenario = [("base".to_owned(), Value::from("")), ("replay".to_owned(), encode(source)?.into())];
            scenarios.insert(name.clone(), Table::from_iter(scenario).into());
        }
        let trained = match names {
            [] => return Err(Error::input("there is nothing to calibrate against").remedy("give a recording")),
            [only] => only.as_str(),
            _ => {
                let combined = Table::from_iter([("combine".to_owned(), names.to_vec().into())]);
                scenarios.insert(COMBINED.into(), combined.into());
                COMBINED
            }
        };
        let mut document = Document::default();
        document.table = Table::from_iter([
            ("scenarios".to_owned(), vec![trained].into()),
            ("algorithms".to_owned(), ALGORITHMS.to_vec().into()),
            ("algorithm".to_owned(), toml::toml! { cmaes.scouts = INITIAL_SAMPLES }.into()),
            ("runs".to_owned(), RUNS.into()),
            ("evaluations".to_owned(), EVALUATIONS.into()),
            ("resample".to_owned(), true.into()),
            ("cross_validate".to_owned(), (self.cross_validate && names.len() > 1).into()),
            ("scenario".to_owned(), scenarios.into()),
        ]);
        document.set("controllers", vec![self.controller.as_str()].into(), "--controller")?;
        self.add_measures(&mut document, names)?;
        Ok(document)
    }
}

/// A distinct name for each recording: its stem, or its folder's name if the stems collide.
fn scenario_names(tracks: &[&Path]) -> Vec<String> {
    let stem = |path: &Path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Some(name.into_owned()).filter(|name| !name.is_empty()).unwrap_or("tracks".into())
    };
    let mut names: Vec<String> = Vec::new();
    for path in tracks {
        let shared = tracks.iter().filter(|other| stem(other) == stem(path)).count() > 1;
        let wanted = path.parent().filter(|_| shared).map_or_else(|| stem(path), stem).replace(['.', '"'], "-");
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let free = |name: &String| name != COMBINED && !names.contains(name);
        names.extend(std::iter::once(wanted.clone()).chain(numbered).find(free));
    }
    names
}
