//! Every format that is a table of text: Jülich, ETH/UCY, obsmat, CSV, Pathfinder, crowd:it, Vadere, Viswalk and
//! UMANS. They share one reader, so each copes with whatever a spreadsheet does to any of them.

mod cells;
mod columns;
mod date;
mod dialect;
mod layout;
mod order;
mod reader;
mod spelling;

pub(super) use cells::{comment, number};
pub(super) use dialect::umans_id;

use super::samples::{Clock, Samples};
use super::{ReadOptions, count};
use crate::error::{Error, Result};
use crate::text::excerpt;
use cells::filled;
use columns::Requests;
use layout::{Layout, Row};
use reader::RowReader;
use spelling::Spelling;

/// Reads a table that was decoded from `bytes`. `stem` is its file's name without extensions, which names the agent if
/// no column does.
pub(super) fn parse(text: &str, bytes: &[u8], stem: &str, options: &ReadOptions) -> Result<Samples> {
    match read(text, bytes, stem, false, options)? {
        Some(samples) => Ok(samples),
        None => Ok(read(text, bytes, stem, true, options)?.expect("no times are read")),
    }
}

/// `None` if the times are too coarse to tell the frames apart. `by_frames` leaves them unread.
fn read(text: &str, bytes: &[u8], stem: &str, by_frames: bool, options: &ReadOptions) -> Result<Option<Samples>> {
    let requests = options.columns.as_ref().map(Requests::parse).transpose()?.unwrap_or_default();
    let mut layout = Layout::find(text, &requests)?.ok_or_else(|| {
        Error::input(
            "there are no tracks in it: it has no rows of numbers near its top, and is in no other known format",
        )
        .remedy("a table needs a row per agent and moment, with id, frame or time, x and y")
    })?;
    let (roles, mut samples) = dialect::decide(&mut layout, stem, &requests, by_frames, options)?;
    if let Some(title) = layout.titles.first() {
        let lines = count(layout.titles.len(), "line");
        samples.notes.push(format!("skipped {lines} above the table, from `{}`", excerpt(title)));
    }
    let sole_id = umans_id(stem).unwrap_or(stem);
    let mut reader = RowReader::new(&layout, &roles, &mut samples, sole_id, Spelling::new(text, bytes), options);
    let (mut rows, mut hidden_rows, mut warnings) = (layout.rows(), 0, Vec::new());
    while let Some((line, row)) = rows.advance()? {
        match row {
            Row::Cells if rows.cells[..filled(&rows.cells)] == layout.names => Ok(()),
            Row::Cells if cells::is_total(rows.cells[0]) && rows.is_at_end() => {
                warnings.push(format!("skipped the last row, `{}`", rows.cells[0]));
                Ok(())
            }
            Row::Cells => reader.read(&rows.cells, line),
            Row::Comment(text) => {
                hidden_rows += usize::from(layout::numbers_in(&layout.separator.cells(text)) + 1 >= roles.width());
                layout.stated.note(text)
            }
        }
        .map_err(|error| error.at_line(line))?;
        if reader.times_are_coarse && !requests.has(columns::Role::Time) {
            return Ok(None);
        }
    }
    let implied_fps = reader.finish()?;
    if hidden_rows > 0 {
        warnings.push(format!("skipped {} marked as a comment", count(hidden_rows, "row")));
    }
    samples.warnings.extend(warnings);
    samples.fps = if samples.clock == Clock::Frames { layout.stated.fps } else { implied_fps };
    samples.length = layout.stated.length.or(samples.length);
    Ok(Some(samples))
}
