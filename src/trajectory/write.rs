//! From tracks to a file, in the format that its extension names.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::frames::{self, Frames};
use super::read::split_name;
use super::{Format, Track, Tracks, binary, csv_text, juelich, sqlite};
use crate::disk::replace;
use crate::error::{Error, Result};

/// What [`Tracks::write_at`] made.
#[derive(serde::Serialize)]
pub(crate) struct Written {
    pub format: Format,
    pub fps: Option<f64>,
    pub rows: usize,
    /// What had to change to fit the format.
    pub notes: Vec<String>,
}

impl Tracks {
    /// Writes the tracks in metres, in the format of the extension: `.txt` (Jülich text), `.csv`, `.tsv`, `.sqlite`
    /// (JuPedSim) or `.bin`. A further `.gz` packs the file. It appears whole or not at all.
    ///
    /// All formats but CSV and TSV need numbers as ids and evenly spaced times. Other tracks are renumbered and
    /// resampled, which is logged through `tracing`.
    ///
    /// # Errors
    ///
    /// If the extension is unknown, the tracks are empty or not valid, or the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        for note in self.write_at(path.as_ref(), None)?.notes {
            tracing::info!("{}: {note}", path.as_ref().display());
        }
        Ok(())
    }

    /// Like [`Tracks::write`], resampled to `fps` if that is given. Logs nothing.
    pub(crate) fn write_at(&self, path: &Path, fps: Option<f64>) -> Result<Written> {
        let target = Target::of(path)?;
        self.check()?;
        if self.tracks.is_empty() {
            return Err(Error::input("there are no tracks to write").in_file(path));
        }
        let mut notes = Vec::new();
        let (fps, rows) = if target.format == Format::Csv {
            let resampled = fps.map(|fps| frames::resample(self, fps, &mut notes)).transpose()?;
            let (tracks, fps) = (resampled.as_ref().unwrap_or(&self.tracks), fps.or(self.fps));
            target.save(|out| write_table(tracks, self, fps, target.separator, out))?;
            (fps, tracks.iter().map(|track| track.times.len()).sum())
        } else {
            let frames = self.write_frames(&target, fps, &mut notes)?;
            (Some(frames.fps), frames.rows.len())
        };
        Ok(Written { format: target.format, fps, rows, notes })
    }

    fn write_frames(&self, target: &Target, fps: Option<f64>, notes: &mut Vec<String>) -> Result<Frames> {
        // The binary format cannot state a rate, so it gets the one that readers assume.
        let assumed = (target.format == Format::Binary).then(|| binary::usual_fps(&split_name(target.path).0));
        let mut frames = Frames::new(self, fps.or(assumed), notes)?;
        if self.three_d && target.format != Format::JuelichTxt {
            notes.push("this format has no z, which is left out".to_owned());
        }
        if !self.groups.is_empty() {
            notes.push("this format has no groups, which are left out".to_owned());
        }
        match target.format {
            Format::JupedsimSqlite => target.save(|out| sqlite::write(&frames, self.geometry.as_ref(), notes, out))?,
            Format::Binary => {
                notes.extend(
                    (!frames.companions.is_empty()).then(|| "this format cannot say who walks with whom".into()),
                );
                let first_step = binary::first_step(&frames)?;
                if first_step != 0 {
                    notes.push(format!("the first step is at {} s of the input", first_step as f64 / frames.fps));
                }
                let rate = if assumed == Some(frames.fps) { String::new() } else { format!(" --fps {}", frames.fps) };
                notes.push(format!("this format states no unit or rate: read it with `--unit m{rate}`"));
                frames.rows.sort_by_key(|row| row.frame);
                target.save(|out| binary::write(&frames, first_step, out))?;
            }
            _ => target.save(|out| juelich::write(&frames, out))?,
        }
        Ok(frames)
    }
}

/// A file to write, and what its name asks for.
pub(crate) struct Target<'a> {
    path: &'a Path,
    format: Format,
    separator: u8,
    gzip: bool,
}

impl<'a> Target<'a> {
    /// Refuses a name that asks for no format that we write.
    pub(crate) fn of(path: &'a Path) -> Result<Self> {
        let extension = split_name(path).1;
        let format = match extension.as_str() {
            "txt" => Format::JuelichTxt,
            "csv" | "tsv" => Format::Csv,
            "sqlite" | "sqlite3" | "db" => Format::JupedsimSqlite,
            "bin" => Format::Binary,
            _ => {
                return Err(Error::input("its extension names no format that can be written")
                    .in_file(path)
                    .remedy("end it in .txt (Jülich text), .csv, .tsv, .sqlite (JuPedSim) or .bin"));
            }
        };
        let separator = if extension == "tsv" { b'\t' } else { b',' };
        Ok(Self { path, format, separator, gzip: path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz")) })
    }

    fn save(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        replace(self.path, |file| {
            if self.gzip {
                let mut out = BufWriter::new(flate2::write::GzEncoder::new(file, flate2::Compression::default()));
                content(&mut out)?;
                out.into_inner()?.finish().map(drop)
            } else {
                let mut out = BufWriter::with_capacity(1 << 16, file);
                content(&mut out)?;
                out.flush()
            }
        })
    }
}

/// Prints metres to six decimals at most.
pub(super) struct Micrometres(pub f64);

impl fmt::Display for Micrometres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 1e6).round() / 1e6 + 0.0).fmt(f)
    }
}

fn write_table(
    tracks: &[Track],
    whole: &Tracks,
    fps: Option<f64>,
    separator: u8,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
    let (groups, companions) = (&whole.groups, whole.walking_group_numbers());
    let header = ["time_s", "frame", "id", "group", "x_m", "y_m", "z_m"].into_iter();
    let header = header.filter(|&name| name != "frame" || fps.is_some());
    table.write_record(header.chain((!companions.is_empty()).then_some("companions")))?;
    for track in tracks {
        let (id, group) = (csv_text(&track.id), csv_text(groups.get(track.group).map_or("", String::as_str)));
        for (time, position) in track.times.iter().zip(&track.positions) {
            table.write_field(time.to_string())?;
            if let Some(fps) = fps {
                table.write_field(((time * fps).round() as i64).to_string())?;
            }
            table.write_field(&*id)?;
            table.write_field(&*group)?;
            let number = companions.get(track.id.as_str()).map(usize::to_string).unwrap_or_default();
            let place = position.map(|value| Micrometres(value).to_string());
            table.write_record(place.into_iter().chain((!companions.is_empty()).then_some(number)))?;
        }
    }
    table.flush()
}
