//! Files that are given in place of tracks by mistake: what each is, and where the tracks are.

use std::path::Path;

use super::source::is_wkt;
use crate::error::Error;
use crate::text;

/// Every kind of file shows what it is within this many characters.
const TOP: usize = 400;
/// A longer text is not tried as TOML.
const MAX_TOML_BYTES: usize = 1 << 18;

const FROM_CHAMPION: &str = "`evocrowd simulate best.json --out tracks.csv` writes the tracks of a champion";
const FROM_RUN: &str =
    "each run has a best.json under `runs`, and `evocrowd simulate best.json --out tracks.csv` writes its tracks";
const FROM_DETECTION: &str = "give the recording that was judged, which detection.json names under `sources`";

/// How a file starts, in lower case and without blanks; what it is; and the remedy.
const STARTS: [(&str, &str, &str); 12] = [
    (r#"{"program":"evocrowd""#, "the manifest of a result folder", FROM_RUN),
    ("scenario,controller,algorithm,", "a table of results", FROM_RUN),
    ("scenario,controller_a,", "a table of results", FROM_RUN),
    ("controller,algorithm,mean_rank,", "a table of results", FROM_RUN),
    ("id,group,start_s,end_s,", "a detection's table of segments", FROM_DETECTION),
    ("<!doctypehtml", "a web page", "give the file of tracks that it was made from"),
    ("<html", "a web page", "give the file of tracks that it was made from"),
    ("<svg", "a picture", "give the file of tracks that it was made from"),
    ("<?xml", "XML", SAVE_AS_TABLE),
    ("<fcd-export", "XML", SAVE_AS_TABLE),
    ("#!/", "a script", "give the file of tracks that it writes"),
    ("versionhttps://git-lfs", "a pointer of Git LFS", "fetch the file itself with `git lfs pull`"),
];
const SAVE_AS_TABLE: &str =
    "export a table with id, time, x and y. SUMO writes one with `--fcd-output NAME.csv`, or through its xml2csv.py";

/// The refusal of a text that is known to be something else than tracks.
pub(super) fn refusal(text: &str) -> Option<Error> {
    let (what, remedy) = kind(text)?;
    Some(Error::input(format!("this is {what}, not tracks that can be read")).remedy(remedy))
}

fn kind(text: &str) -> Option<(&'static str, &'static str)> {
    let top = text.chars().take(TOP).filter(|c| !c.is_whitespace()).collect::<String>().to_lowercase();
    let has_keys = |keys: &[&str]| top.starts_with('{') && keys.iter().all(|key| top.contains(&format!("\"{key}\"")));
    Some(if is_wkt(text) {
        ("a floor plan", "give it with `--geometry`")
    } else if has_keys(&["evocrowd-champion"]) {
        ("a champion (best.json)", FROM_CHAMPION)
    } else if has_keys(&["evocrowd-detection"]) {
        ("the record of a detection", FROM_DETECTION)
    } else if has_keys(&["numerics", "cell"]) {
        ("the result of a run", FROM_RUN)
    } else if has_keys(&["seed", "failed_evaluations"]) {
        ("the checkpoint of a run", FROM_RUN)
    } else if is_toml(text) {
        (
            "a file of settings, such as a scenario or an experiment",
            "give the recording itself. `evocrowd simulate SCENARIO --out tracks.csv` writes the tracks of a scenario",
        )
    } else {
        let (_, what, remedy) = STARTS.iter().find(|(start, ..)| top.starts_with(start))?;
        (what, remedy)
    })
}

fn is_toml(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    text.len() <= MAX_TOML_BYTES
        && first.is_some_and(|line| line.starts_with('[') || line.contains('='))
        && text.parse::<toml::Table>().is_ok()
}

/// The refusal of a folder that evocrowd wrote.
pub(super) fn refusal_of_folder(folder: &Path) -> Option<Error> {
    let kinds = [
        ("manifest.json", "a result folder", FROM_RUN),
        ("best.json", "the folder of a run", FROM_CHAMPION),
        ("detection.json", "the folder of a detection", FROM_DETECTION),
    ];
    let is_ours = |name: &str| text::read(&folder.join(name)).is_ok_and(|text| kind(&text).is_some());
    let (_, what, remedy) = kinds.into_iter().find(|(name, ..)| is_ours(name))?;
    Some(Error::input(format!("this is {what}, not tracks")).remedy(remedy))
}

/// Whether a text starts and ends as JSON does. A table may have a title in brackets, but ends with a row.
pub(super) fn is_json(text: &str) -> bool {
    let text = text.trim();
    text.starts_with('{') || (text.starts_with('[') && text.ends_with(']'))
}

pub(super) fn unknown_json() -> Error {
    Error::input("this is JSON, but neither TrajNet++ nor Pathfinder's")
        .remedy("save the tracks as a table with the columns id, time, x and y")
}
