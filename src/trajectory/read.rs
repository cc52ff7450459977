//! From a path to tracks: recognises the format by content, and calls its parser.

use std::path::Path;

use super::samples::Samples;
use super::{
    Format, ReadOptions, Tracks, binary, folder, hdf5, limits, other_files, pathfinder, sqlite, summary, table,
    trajnet, vsp,
};
use crate::error::{Error, Result};
use crate::text;

/// Tracks, with what was learnt in reading them.
#[derive(Debug)]
pub(crate) struct Reading {
    pub tracks: Tracks,
    pub format: Format,
    /// Data rows in the file.
    pub rows: usize,
    pub agents: usize,
    /// Places where a track was split.
    pub gaps: usize,
    /// What was decided.
    pub notes: Vec<String>,
    /// What was dropped, or looks wrong.
    pub warnings: Vec<String>,
}

impl Tracks {
    /// Reads a file in any [`Format`], gzipped or not, or a folder with one table per agent. What was decided or
    /// looks wrong is logged through `tracing`.
    ///
    /// # Errors
    ///
    /// If the file is damaged or beyond a limit, or if its frame rate or unit is unknown or contradicts `options`.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let reading = Reading::of(path.as_ref(), options)?;
        reading.log(path.as_ref(), options);
        Ok(reading.tracks)
    }

    /// Like [`Tracks::read`], from the content of a file. Logs nothing.
    ///
    /// ```
    /// use evocrowd::{ReadOptions, Tracks, Unit};
    ///
    /// let mut options = ReadOptions::default();
    /// options.fps = Some(2.0);
    /// options.unit = Some(Unit::Cm);
    /// let tracks = Tracks::from_bytes("id,frame,x,y\nann,0,0,0\nann,1,70,0\n", &options)?;
    /// assert_eq!(tracks.tracks[0].times, [0.0, 0.5]);
    /// assert_eq!(tracks.tracks[0].positions[1], [0.7, 0.0, 0.0]);
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Tracks::read`].
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Self> {
        Ok(Reading::from_bytes(bytes.into(), None, options)?.tracks)
    }

    /// Like [`Tracks::from_bytes`], but logs what [`Tracks::read`] would. Messages call the content `name`.
    ///
    /// # Errors
    ///
    /// As for [`Tracks::read`].
    pub fn from_named_bytes(name: &str, bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Self> {
        let name = Path::new(name);
        let reading = Reading::from_bytes(bytes.into(), None, options).map_err(|error| error.in_file(name))?;
        reading.log(name, options);
        Ok(reading.tracks)
    }
}

impl Reading {
    /// Like [`Tracks::read`], but logs nothing.
    pub(crate) fn of(path: &Path, options: &ReadOptions) -> Result<Self> {
        let reading = if path.is_dir() {
            let reading = folder::read(path, options).and_then(|samples| samples.finish(options));
            reading.map_err(|error| other_files::refusal_of_folder(path).unwrap_or(error))
        } else {
            text::read_bytes(path).and_then(|bytes| Self::from_bytes(bytes, Some(path), options))
        };
        reading.map_err(|error| error.in_file(path))
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>, path: Option<&Path>, options: &ReadOptions) -> Result<Self> {
        parse(text::unpack(bytes)?, path, options)?.finish(options)
    }

    pub(super) fn log(&self, path: &Path, options: &ReadOptions) {
        // Where the file left nothing open, an unusual speed is that of a car or a ship.
        let told = options.fps.is_some() || options.unit.is_some() || options.homography.is_some();
        let odd_speed = (told || !self.notes.is_empty()).then(|| summary::odd_speed(&self.tracks)).flatten();
        self.notes.iter().for_each(|note| tracing::info!("{}: {note}", path.display()));
        self.warnings.iter().chain(&odd_speed).for_each(|warning| tracing::warn!("{}: {warning}", path.display()));
    }
}

/// A file's name without `.gz`, split into its stem and its extension in lower case.
pub(super) fn split_name(path: &Path) -> (String, String) {
    let gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let name = Path::new(if gzipped { path.file_stem() } else { path.file_name() }.unwrap_or_default());
    let [stem, extension] = [name.file_stem(), name.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
    (stem.into_owned(), extension.to_lowercase())
}

fn parse(bytes: Vec<u8>, path: Option<&Path>, options: &ReadOptions) -> Result<Samples> {
    let (stem, extension) = path.map(split_name).unwrap_or_default();
    let signature = |start: &[u8], format| bytes.starts_with(start).then_some(format);
    let format = (options.format)
        .or_else(|| signature(b"SQLite format 3\0", Format::JupedsimSqlite))
        .or_else(|| signature(b"\x89HDF\r\n\x1a\n", Format::JuelichHdf5))
        .or_else(|| binary::fits(&bytes).then_some(Format::Binary))
        // A damaged file has no sure sign. Its name only chooses the message.
        .or_else(|| (extension == "bin" && bytes.contains(&0)).then_some(Format::Binary));
    let mut samples = match format {
        Some(Format::JupedsimSqlite) => sqlite::parse(bytes, path)?,
        Some(Format::JuelichHdf5) => hdf5::parse(bytes)?,
        Some(Format::Binary) => binary::parse(&bytes, &stem, options)?,
        _ if bytes.starts_with(b"PK\x03\x04") => {
            return Err(Error::input("this is a zip archive or a spreadsheet").remedy("unpack it, or save it as CSV"));
        }
        _ => {
            let text = text::decode(&bytes)?;
            limits::check_lines(&text)?;
            other_files::refusal(&text).map_or(Ok(()), Err)?;
            let by_content = || {
                let json = trajnet::fits(&text).then_some(Format::TrajnetppNdjson);
                json.or_else(|| pathfinder::fits(&text).then_some(Format::PathfinderJson))
                    .or_else(|| vsp::fits(&text).then_some(Format::UcyVsp))
            };
            match format.or_else(by_content) {
                Some(Format::TrajnetppNdjson) => trajnet::parse(&text)?,
                Some(Format::UcyVsp) => vsp::parse(&text)?,
                Some(Format::PathfinderJson) => pathfinder::parse(&text)?,
                None if other_files::is_json(&text) => return Err(other_files::unknown_json()),
                _ => return table::parse(&text, &bytes, &stem, options),
            }
        }
    };
    if let Some(columns) = &options.columns {
        let option = options.spell("columns", &columns.0);
        samples.warnings.push(format!("{} has fixed columns: {option} is not used", samples.format));
    }
    Ok(samples)
}
