//! The comments above Jülich and PeTrack text, and the writer of that format. Its rows are read as a table.

use std::io::{self, Write};

use super::frames::Frames;
use super::samples::Length;
use super::write::Micrometres;
use crate::error::{Error, Result};
use crate::text::excerpt;

/// Marks our own files in which z is a coordinate. In all others it is a person's height.
const THREE_D: &str = "z is a coordinate";

/// What the comments and titles of a table state.
#[derive(Default)]
pub(super) struct Stated {
    pub fps: Option<f64>,
    pub length: Option<Length>,
    pub three_d: bool,
}

impl Stated {
    /// Takes in one line that is not data.
    pub(super) fn note(&mut self, line: &str) -> Result<()> {
        let line = line.chars().take(500).collect::<String>().to_lowercase();
        let line = line.trim_start_matches(['#', '%', '/', '"', ' ', '\t']);
        self.three_d |= line.starts_with(THREE_D);
        if let Some(fps) = frame_rate(line)?
            && let Some(earlier) = self.fps.replace(fps).filter(|&earlier| earlier != fps)
        {
            return Err(Error::input(format!("the file states two frame rates, {earlier} and {fps}"))
                .remedy("keep one recording per file"));
        }
        length(line).map_or(Ok(()), |length| self.set_length(length))
    }

    pub(super) fn set_length(&mut self, length: Length) -> Result<()> {
        match self.length.replace(length) {
            Some(earlier) if earlier != length => {
                Err(Error::input("the file states two units of length").remedy("give all coordinates one unit"))
            }
            _ => Ok(()),
        }
    }
}

/// The rate in `framerate: 25 fps`, `frame rate = 29,97` or `fps 30000/1001`. Prose about another rate, such as
/// `camera framerate: 50`, does not start that way.
fn frame_rate(line: &str) -> Result<Option<f64>> {
    let keys = ["framerate", "frame rate", "frame_rate", "frame-rate", "frames per second", "fps"];
    let Some(rest) = keys.iter().find_map(|key| line.strip_prefix(key)) else { return Ok(None) };
    let rest =
        ["(fps)", "[fps]", "(hz)", "[hz]"].iter().fold(rest.trim_start(), |rest, unit| rest.trim_start_matches(unit));
    let rest = rest.trim_start_matches([':', '=', ' ', '\t', ',', ';', '"']);
    let value = rest.split(|c: char| !c.is_ascii_digit() && !".,/-+e".contains(c)).next().unwrap_or("");
    if !value.contains(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    let number = |text: &str| text.trim_end_matches([',', '.']).replace(',', ".").parse::<f64>().ok();
    let (frames, seconds) = value.trim_end_matches('/').split_once('/').unwrap_or((value.trim_end_matches('/'), "1"));
    match number(frames).zip(number(seconds)) {
        Some((frames, seconds)) => super::limits::check_fps(frames / seconds).map(Some),
        None => Err(Error::input(format!("`{}` is not a frame rate", excerpt(value)))),
    }
}

/// The unit in `x/cm y/cm`, `unit: m` or `the agents' coordinates (in metres)`. A remark on anything else, such as
/// `camera position in m` or PeTrack's comment on a person, has other words before its unit.
fn length(line: &str) -> Option<Length> {
    const POSITIONS: [&str; 7] = ["x", "xy", "xyz", "coordinates", "coordinate", "positions", "position"];
    const BESIDE: &str = "y z id ids persid frame frames fr t time s seconds columns column format data the all and of \
        are is in given measured stored expressed agent agents person persons people pedestrian pedestrians head heads \
        trajectory trajectories track tracks world real ground floor spatial cartesian 2d 3d note";
    let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric() && c != '/').filter(|w| !w.is_empty()).collect();
    if let ["unit" | "units", unit, ..] = words[..] {
        return Length::named(unit);
    }
    let is_plain =
        |word: &&str| word.split('/').all(|part| POSITIONS.contains(&part) || BESIDE.split(' ').any(|w| w == part));
    let plain = words.iter().take_while(|word| is_plain(word)).count();
    let in_header = words.iter().enumerate().find_map(|(index, word)| {
        let has_y = words.get(index + 1).is_some_and(|next| next.starts_with("y/"));
        word.strip_prefix("x/").filter(|_| has_y || index == plain).and_then(Length::named)
    });
    in_header.or_else(|| match &words[..plain] {
        [subject @ .., "in"] if subject.iter().any(|word| POSITIONS.contains(word)) => Length::named(words.get(plain)?),
        _ => None,
    })
}

impl Length {
    pub(super) fn named(word: &str) -> Option<Self> {
        match word {
            "px" | "pixel" | "pixels" => Some(Self::Pixels),
            _ => word.parse().ok().map(Self::Ground),
        }
    }
}

pub(super) fn write(frames: &Frames, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# framerate: {} fps", frames.fps)?;
    if frames.three_d {
        writeln!(out, "# {THREE_D}")?;
    }
    if !frames.companions.is_empty() {
        writeln!(out, "# companions: {}", frames.companions)?;
    }
    writeln!(out, "# id frame x/m y/m z/m")?;
    for row in &frames.rows {
        let [x, y, z] = row.position.map(Micrometres);
        writeln!(out, "{}\t{}\t{x}\t{y}\t{z}", row.id, row.frame)?;
    }
    Ok(())
}
