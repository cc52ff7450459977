//! `evocrowd place`: where the agents of a scenario, or the people of a recording, stand and which way they face.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::{Output, table};
use super::track_args::TrackArgs;
use crate::disk;
use crate::error::{Error, Result};
use crate::scenario::formation::{Condition, Snapshot, Survey, detect_groups, read_groups};
use crate::scenario::{Draft, Scene, builtin};
use crate::settings::Document;
use crate::trajectory::{Source, Tracks};

/// The side of a recording's cells, in metres.
const DEFAULT_CELL: f64 = 0.5;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in scenario's name, a scenario file (.toml), a file of tracks, or dataset:NAME
    target: PathBuf,
    /// Which rules hold [default: the scenario's own; for a recording, real]
    #[arg(long, value_name = "NAME")]
    condition: Option<Condition>,
    /// Draws another formation [default: that of the training episode]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Change a key of the scenario
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Write a .csv table, an .svg picture, or a recording's scenario as .toml; may be repeated
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// The moment, in seconds on the recording's clock [default: when most people are in view]
    #[arg(long, value_name = "S", allow_negative_numbers = true, help_heading = "From a recording")]
    time: Option<f64>,
    /// A file with the ids of one group on each line [default: detect the groups]
    #[arg(long, value_name = "FILE", help_heading = "From a recording")]
    groups: Option<PathBuf>,
    /// Everyone is alone
    #[arg(long, conflicts_with = "groups", help_heading = "From a recording")]
    no_groups: bool,
    /// The side of a cell, in metres [default: 0.5]
    #[arg(long, value_name = "M", help_heading = "From a recording")]
    cell: Option<f64>,
    /// The floor plan, as WKT in metres
    #[arg(long, value_name = "FILE", help_heading = "From a recording")]
    geometry: Option<String>,
    #[command(flatten)]
    tracks: TrackArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Table,
    Picture,
    Scenario,
}

fn kind(path: &Path) -> Option<Kind> {
    match path.extension()?.to_str()?.to_lowercase().as_str() {
        "csv" => Some(Kind::Table),
        "svg" => Some(Kind::Picture),
        "toml" => Some(Kind::Scenario),
        _ => None,
    }
}

/// What is placed.
struct Subject {
    /// Holds the scenario if it was made from a recording.
    document: Document,
    /// The name by which the document knows the scenario.
    entry: String,
    /// For a recording: the moment, and the scenario's text.
    recorded: Option<(f64, String)>,
}

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    let target = args.target.to_string_lossy();
    let is_path = args.target.exists() || target.contains(['.', '/', '\\', ':']);
    let is_recording = is_path && builtin::text(&target).is_none() && kind(&args.target) != Some(Kind::Scenario);
    args.check(is_recording)?;
    let Subject { mut document, entry, recorded } = if is_recording {
        args.survey()?
    } else {
        Subject { document: Document::default(), entry: target.into_owned(), recorded: None }
    };
    let name = Draft::open(&document, &entry)?.name;
    args.assignments.iter().try_for_each(|assignment| document.assign_under(&["scenario", &name], assignment))?;
    let draft = Draft::open(&document, &entry)?;
    let scene = scene(&draft, args.condition)?;
    let seed = args.seed.unwrap_or(scene.spec.seed);
    let snapshot = Snapshot::new(&scene, seed).map_err(|error| draft.locate(error))?;

    let formations = scene.spec.group.values().filter_map(|group| group.formation.as_ref());
    let conditions: indexmap::IndexSet<String> = formations.map(|formation| formation.describe()).collect();
    let condition = if conditions.is_empty() { "no formation".into() } else { Vec::from_iter(conditions).join("; ") };
    let time = recorded.as_ref().map(|(time, _)| *time);
    let moment = time.map(|time| format!(" at {time} s")).unwrap_or_default();
    let title = format!("{name}{moment}: {condition}, seed {seed}");
    args.out.iter().try_for_each(|path| disk::check(path))?;
    for path in &args.out {
        match (kind(path), &recorded) {
            (Some(Kind::Picture), _) => disk::write(path, snapshot.svg(&title))?,
            (Some(Kind::Scenario), Some((_, text))) => disk::write(path, disk::sealed(text))?,
            _ => snapshot.write_csv(path)?,
        }
        tracing::info!("wrote {}", path.display());
    }
    let answer =
        json!({ "scenario": name, "condition": condition, "seed": seed, "time_s": time, "agents": snapshot.agents });
    output.result(&answer, || text(&snapshot, &title, args.out.is_empty()))
}

impl Args {
    /// Refuses flags that would have no effect.
    fn check(&self, is_recording: bool) -> Result<()> {
        let reads_tracks = self.tracks.source(&self.target) != TrackArgs::default().source(&self.target);
        let for_recordings = [
            ("--time", self.time.is_some()),
            ("--groups", self.groups.is_some()),
            ("--no-groups", self.no_groups),
            ("--cell", self.cell.is_some()),
            ("--geometry", self.geometry.is_some()),
            ("a flag for reading tracks", reads_tracks),
            ("--out with a .toml file", self.out.iter().any(|path| kind(path) == Some(Kind::Scenario))),
        ];
        if let Some((flag, _)) = for_recordings.iter().find(|(_, given)| *given && !is_recording) {
            return Err(Error::input(format!("{flag} is for a recording, and this is a scenario"))
                .remedy("leave it out; --set changes a scenario's keys"));
        }
        if let Some(cell) = self.cell.filter(|cell| !(0.05..=100.0).contains(cell)) {
            return Err(Error::input(format!("--cell {cell} is out of range")).remedy("give 0.05 to 100 metres"));
        }
        for path in &self.out {
            let fault = match kind(path) {
                None => Error::input("the name does not say what to write").remedy("end it in .csv, .svg or .toml"),
                Some(Kind::Scenario) if !self.assignments.is_empty() => {
                    Error::input("it would lack the changes of --set").remedy("write it without them, then edit it")
                }
                _ => continue,
            };
            return Err(fault.in_file(path));
        }
        Ok(())
    }

    fn survey(&self) -> Result<Subject> {
        let tracks = Source { geometry: self.geometry.clone(), ..self.tracks.source(&self.target) }.load()?;
        let survey = Survey::new(&tracks, &self.groups_of(&tracks)?, self.time, self.cell.unwrap_or(DEFAULT_CELL));
        let survey = survey.map_err(|error| error.in_file(&self.target))?;
        if survey.moved > 0 {
            tracing::info!("people who were in or against a wall, and were moved off it: {}", survey.moved);
        }
        let entry = self.target.file_name().map_or("recording".into(), |name| name.to_string_lossy().into_owned());
        let description = format!("The people of {entry} at {} s", survey.time);
        let text = survey.scenario(&description, self.condition.unwrap_or(Condition::Real));
        let scenarios = toml::Table::from_iter([(entry.clone(), Document::parse(&text, &self.target)?.table.into())]);
        let document =
            Document::from_table(toml::Table::from_iter([("scenario".into(), scenarios.into())]), &self.target);
        Ok(Subject { document, entry, recorded: Some((survey.time, text)) })
    }

    fn groups_of(&self, tracks: &Tracks) -> Result<Vec<Vec<String>>> {
        match &self.groups {
            Some(path) => read_groups(path, tracks),
            None if self.no_groups => Ok(Vec::new()),
            None => detect_groups(tracks).map_err(|error| error.in_file(&self.target)),
        }
    }
}

/// The scene of a draft. A `condition` holds for its formations; if it has none, every group gets one.
fn scene(draft: &Draft, condition: Option<Condition>) -> Result<Scene> {
    let mut spec = draft.resolve()?;
    let refuse = |key, message, remedy| Err(draft.locate(Error::setting(key, message).remedy(remedy)));
    if !spec.combine.is_empty() {
        return refuse("combine", "a combination has no agents of its own", "name one of its parts");
    }
    if spec.replay.is_some() && spec.group.len() == 1 {
        return refuse("replay", "its people enter one by one", "name the recording itself, with --time");
    }
    if let Some(condition) = condition {
        let has_none = spec.group.values().all(|group| group.formation.is_none());
        for group in
            spec.group.values_mut().filter(|group| group.formation.is_some() || (has_none && group.start.is_some()))
        {
            group.formation.get_or_insert_default().choose(condition);
        }
        spec.settle().map_err(|error| draft.locate(error))?;
    }
    let recording = spec.replay.as_ref().map(Source::load).transpose();
    let recording = recording.map_err(|error| draft.locate(error.under("replay")))?;
    Scene::new(&spec, recording.as_ref()).map_err(|error| draft.locate(error))
}

fn text(snapshot: &Snapshot<'_>, title: &str, with_rows: bool) -> String {
    let agents = &snapshot.agents;
    let standing = agents.iter().filter(|agent| agent.standing).count();
    let groups = agents.iter().filter_map(|agent| agent.companions).max().unwrap_or(0);
    let summary = format!("{title}\nwalking: {}, standing: {standing}, groups: {groups}", agents.len() - standing);
    if with_rows {
        format!("{summary}\n\n{}", table(&Snapshot::COLUMNS, &snapshot.rows().collect::<Vec<_>>()))
    } else {
        summary
    }
}
