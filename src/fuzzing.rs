//! What the targets of `fuzz/` call: every parser, on any bytes. None of it simulates or runs a command.

use std::path::Path;

use crate::fitness::{Champion, Setup, command::answer};
use crate::geometry::Geometry;
use crate::settings::Document;
use crate::trajectory::{Homography, Reading, Summary};
use crate::{Format, ReadOptions, Track, Tracks, Unit, text};

/// Tracks in any format. The first line is `--columns`, or empty; its first letter may name a format by its number.
pub fn tracks(bytes: &[u8]) {
    let Some(end) = bytes.iter().position(|&byte| byte == b'\n') else { return };
    let first = String::from_utf8_lossy(&bytes[..end]);
    let format = first.bytes().next().and_then(|letter| Format::NAMED.get(usize::from(letter.checked_sub(b'A')?)));
    let columns = Some(&first[usize::from(format.is_some())..]).filter(|columns| !columns.is_empty());
    for (fps, unit) in [(None, None), (Some(10.0), Some(Unit::M))] {
        let (format, columns) = (format.map(|named| named.0), columns.map(Into::into));
        let options = ReadOptions { fps, unit, format, columns, ..ReadOptions::default() };
        if let Ok(reading) = Reading::from_bytes(bytes[end + 1..].to_vec(), None, &options) {
            reading.tracks.check().expect("tracks that were read are valid");
            Summary::of(reading);
        }
    }
}

/// A TOML file, as an experiment and as the table of a scenario.
pub fn settings(bytes: &[u8]) {
    let parse = |text: std::borrow::Cow<str>| Document::parse(&text, Path::new("absent/fuzz.toml"));
    let Ok(document) = text::decode(bytes).and_then(parse) else { return };
    crate::experiment::check_settings(&document).ok();
    let scenarios = toml::Table::from_iter([("fuzz".to_owned(), document.table.into())]);
    let experiment = toml::Table::from_iter([("scenario".to_owned(), scenarios.into())]);
    Setup::resolve(&Document::from_table(experiment, Path::new("absent/fuzz.toml")), "fuzz", None).ok();
}

/// A `best.json`.
pub fn champion(bytes: &[u8]) {
    if let Ok(champion) = text::decode(bytes).and_then(|text| Champion::parse(&text)) {
        champion.setup.tables();
        champion.setup.clone().with_champion(&champion).ok();
    }
}

/// The small formats: WKT, a homography, a list of groups, `--set`, and a program's output.
pub fn lines(bytes: &[u8]) {
    let (mut output, mut line) = (bytes, Vec::new());
    while answer::next_line(&mut output, &mut line).unwrap_or(false) {
        answer::parse(&line);
    }
    let Ok(text) = text::decode(bytes) else { return };
    if let Ok(geometry) = Geometry::from_wkt(&text) {
        Geometry::from_wkt(&geometry.to_wkt()).expect("WKT that was written can be read");
    }
    Homography::parse(&text).ok();
    Document::default().assign(&text).ok();
    let people = ["1", "2", "3", "ann"].map(|id| Track::new(id, vec![0.0], &[[0.0, 0.0]]));
    crate::scenario::formation::parse_groups(&text, &Tracks { tracks: people.into(), ..Tracks::default() }).ok();
}
