//! Which of the formats a table is in, and so what its columns, units and clock are.

use super::super::samples::{Clock, Length, Samples};
use super::super::{Format, ReadOptions, Unit};
use super::cells::number;
use super::columns::{self, Requests, Role, Roles};
use super::layout::{Layout, Row};
use super::order;
use crate::error::{Error, Result};
use crate::text::excerpt;

/// The order of bare columns is judged on this many rows, and on the larger number if they leave a doubt.
const EVIDENCE_ROWS: [usize; 2] = [20_000, 1_000_000];

const OR_FRAME: &str = "; write `frame` for `time` if that column counts frames";

/// The columns of a format whose files have no header.
fn fixed_columns(format: Format) -> Option<&'static str> {
    match format {
        Format::JuelichTxt => Some("id,frame,x,y"),
        Format::FrameIdXY => Some("frame,id,x,y"),
        Format::Obsmat => Some("frame,id,x,_,y"),
        Format::Umans => Some("time,x,y"),
        _ => None,
    }
}

/// The agent's id, if this is the name that UMANS gives its files.
pub(in crate::trajectory) fn umans_id(stem: &str) -> Option<&str> {
    stem.strip_prefix("output_").filter(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Decides what a table holds. Returns its columns, and samples that are ready for its rows. `by_frames` leaves
/// the column of times unread.
pub(super) fn decide(
    layout: &mut Layout,
    stem: &str,
    requests: &Requests,
    by_frames: bool,
    options: &ReadOptions,
) -> Result<(Roles, Samples)> {
    let mut notes = Vec::new();
    let names: Vec<&str> = layout.names.iter().map(String::as_str).collect();
    let (format, mut roles) = if names.is_empty() && options.columns.is_none() {
        let format = options.format.map_or_else(|| bare_format(layout, stem, options, &mut notes), Ok)?;
        let columns = fixed_columns(format).ok_or_else(|| unnamed(layout, options))?;
        (format, Roles::assign(&[], &[], &Requests::parse(&columns.into())?, options)?)
    } else {
        let roles = Roles::assign(&names, &read_as(&names, requests, &mut notes), requests, options)?;
        (options.format.unwrap_or_else(|| named_format(layout, &roles)), roles)
    };
    roles.set_units(&layout.units);
    if by_frames {
        roles.remove(Role::Time);
        notes.push("the times are too coarse to tell the frames apart, so the frames are read".to_owned());
    }
    let has = |role| roles.get(role).is_some();
    check_complete(&names, &roles, options)?;

    let clock = match roles.get(Role::Time).map(|column| column.unit.as_deref()) {
        None => Clock::Frames,
        Some(None) => {
            if format == Format::Csv {
                notes.push("times are taken as seconds".to_owned());
            }
            Clock::Time { per_second: 1.0 }
        }
        Some(Some(unit)) => Clock::Time {
            per_second: columns::per_second(unit).ok_or_else(|| foreign_unit(unit, "s, ms, us, ns, min or days"))?,
        },
    };
    let own = ["time_s", "group", "x_m", "y_m", "z_m"].iter().all(|name| names.contains(name));
    let uses_z = has(Role::Z) && (own || layout.stated.three_d || requests.has(Role::Z));
    for role in [Role::X, Role::Y].into_iter().chain(uses_z.then_some(Role::Z)) {
        if let Some(unit) = roles.get(role).and_then(|column| column.unit.as_deref()) {
            layout.stated.set_length(Length::named(unit).ok_or_else(|| foreign_unit(unit, "m, cm or mm"))?)?;
        }
    }
    let mut samples = Samples::new(format, clock);
    let metric = matches!(format, Format::Obsmat | Format::CrowditCsv | Format::VadereTraj | Format::Umans);
    samples.length = metric.then_some(Length::Ground(Unit::M));
    (samples.uses_z, samples.notes) = (uses_z, notes);
    if !has(Role::Id) && format != Format::Umans {
        samples.ids_option = Some(roles.option(&[(Role::Id, "id=NAME".to_owned())], options));
    }
    Ok((roles, samples))
}

/// The names as their simulator means them.
fn read_as<'a>(names: &[&'a str], requests: &Requests, notes: &mut Vec<String>) -> Vec<&'a str> {
    // SUMO gives people and vehicles columns of their own, and leaves those of the other kind empty.
    let unread = ["timestep_time", "person_id", "vehicle_id"].iter().all(|name| names.contains(name)).then(|| {
        if requests.names_one_like("vehicle_") {
            return "person_";
        }
        notes.push("the people are read; for the vehicles, give the columns as `id=vehicle_id`".to_owned());
        "vehicle_"
    });
    let is_viswalk = is_viswalk(names);
    let meant = |&name: &&'a str| match name {
        _ if is_viswalk && columns::without_table(name).eq_ignore_ascii_case("no") => "id",
        _ if unread.is_some_and(|start| name.starts_with(start)) => "",
        _ => name,
    };
    names.iter().map(meant).collect()
}

fn is_viswalk(names: &[impl AsRef<str>]) -> bool {
    names.iter().map(AsRef::as_ref).any(|name| name.starts_with("$PEDESTRIAN:") || name.eq_ignore_ascii_case("simsec"))
}

/// Refuses a table without a column for x, y or the clock.
fn check_complete(names: &[&str], roles: &Roles, options: &ReadOptions) -> Result<()> {
    let lacks = |role: &Role| roles.get(*role).is_none() && (*role != Role::Time || roles.get(Role::Frame).is_none());
    let lacking: Vec<Role> = [Role::X, Role::Y, Role::Time].into_iter().filter(lacks).collect();
    let Some(&first) = lacking.first() else { return Ok(()) };
    let what = if first == Role::Time { "time or frame".to_owned() } else { first.word() };
    let among = if names.is_empty() { String::new() } else { format!(" among `{}`", excerpt(&names.join(", "))) };
    let error = Error::input(format!("there is no column for {what}{among}"));
    if is_viswalk(names) {
        return Err(error.remedy("record the attributes SimSec, No, CoordCentX and CoordCentY in Viswalk"));
    }
    let roles_to_name = Some(Role::Id).filter(lacks).into_iter().chain(lacking.iter().copied());
    let pairs: Vec<_> = roles_to_name.map(|role| (role, format!("{}=N", role.word()))).collect();
    Err(error.remedy(format!(
        "give {}, where each N is a column's name or number{}",
        roles.option(&pairs, options),
        if lacking.contains(&Role::Time) { OR_FRAME } else { "" }
    )))
}

fn foreign_unit(unit: &str, known: &str) -> Error {
    Error::input(format!("a column is in `{}`, which is not a unit that can be read", excerpt(unit)))
        .remedy(format!("convert it to {known}"))
}

fn named_format(layout: &Layout, roles: &Roles) -> Format {
    let has = |name: &str| layout.names.iter().any(|other| other.eq_ignore_ascii_case(name));
    let order = [Role::Id, Role::Frame, Role::X, Role::Y].map(|role| roles.index(role));
    if [Role::EndTime, Role::EndX, Role::EndY].iter().all(|&role| roles.get(role).is_some()) && has("simTime") {
        Format::VadereTraj
    } else if is_viswalk(&layout.names) {
        Format::ViswalkPp
    } else if ["time", "pedID", "posX", "posY"].into_iter().all(has) {
        Format::CrowditCsv
    } else if ["t", "id", "name", "active"].into_iter().all(has) && !layout.units.is_empty() {
        Format::PathfinderCsv
    } else if layout.names_in_comment && order == [0, 1, 2, 3].map(Some) {
        Format::JuelichTxt
    } else if layout.names_in_comment && order == [1, 0, 2, 3].map(Some) {
        Format::FrameIdXY
    } else {
        Format::Csv
    }
}

/// The format of a table whose columns have no names.
fn bare_format(layout: &Layout, stem: &str, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Format> {
    let width = layout.first.len();
    // A header that we do not understand may give any order.
    let is_header = |title: &&str| {
        layout.separator != super::cells::Separator::Blanks && layout.separator.cells(title).len() == width
    };
    if layout.titles.last().is_some_and(is_header) {
        return Err(unnamed(layout, options));
    }
    if umans_id(stem).is_some() && matches!(width, 3 | 5) {
        return Ok(Format::Umans);
    }
    let has_juelich_header = layout.stated.fps.is_some();
    if width == 8 && leading_rows::<8>(layout, EVIDENCE_ROWS[0])?.iter().all(|row| row[3] == 0.0 && row[6] == 0.0) {
        return Ok(Format::Obsmat);
    }
    if width < 4 || (width > 5 && !has_juelich_header) {
        return Err(unnamed(layout, options));
    }
    for most in EVIDENCE_ROWS {
        let mut rows = leading_rows::<4>(layout, most)?;
        if rows.iter().any(|row| row[0].fract() != 0.0 || row[1].fract() != 0.0) {
            return Err(unnamed(layout, options));
        }
        if let Some(id) = order::id_column(&mut rows) {
            let (format, order) = [(Format::JuelichTxt, "id frame x y"), (Format::FrameIdXY, "frame id x y")][id];
            notes.push(format!("the columns have no names; read as `{order}`, the order that gives smooth paths"));
            return Ok(format);
        }
    }
    if has_juelich_header {
        notes.push("the columns have no names; read as `id frame x y`, as usual under a `framerate` line".to_owned());
        return Ok(Format::JuelichTxt);
    }
    Err(Error::input("the columns could be `id frame x y` or `frame id x y`, and the rows do not show which").remedy(
        format!("give {} or {}", options.spell("columns", "id,frame,x,y"), options.spell("columns", "frame,id,x,y")),
    ))
}

/// The first `N` numbers of up to `most` rows. Faulty rows are left for the real reading to report.
fn leading_rows<const N: usize>(layout: &Layout, most: usize) -> Result<Vec<[f64; N]>> {
    let (mut rows, mut found) = (layout.rows(), Vec::new());
    while let Some((_, row)) = rows.advance()?.filter(|_| found.len() < most) {
        if let (Row::Cells, Some(cells)) = (row, rows.cells.first_chunk::<N>()) {
            let values = cells.map(|cell| number(cell).unwrap_or(f64::NAN));
            found.extend(Some(values).filter(|values| values.iter().all(|value| value.is_finite())));
        }
    }
    Ok(found)
}

fn unnamed(layout: &Layout, options: &ReadOptions) -> Error {
    let header = layout.titles.last().map(|title| format!(" under `{}`", excerpt(title))).unwrap_or_default();
    Error::input(format!("cannot tell what the {} columns{header} hold", layout.first.len())).remedy(format!(
        "give {}, where each N is a column's number, counted from 1{OR_FRAME}",
        options.spell("columns", "id=N,time=N,x=N,y=N")
    ))
}
