//! JuPedSim's SQLite: `trajectory_data(frame, id, pos_x, pos_y, ...)` in metres, the rate in `metadata`, and WKT in
//! `geometry`. Versions 1 and 2 are read, and version 2 is written.
//!
//! JuPedSim's visualiser counts frames from 0, and both it and PedPy need one polygon as the plan. What has to change
//! for them is kept in `metadata` as it was, so that evocrowd reads back what it wrote.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension, params};

use super::frames::Frames;
use super::limits::MAX_ROWS;
use super::samples::{Clock, Length, Samples};
use super::{Format, Unit, walkable};
use crate::error::{Error, Result};
use crate::geometry::Geometry;
use crate::text;

/// No stored row is smaller. Pages that point to each other could yield more rows than that allows.
const MIN_ROW_BYTES: usize = 6;
/// The most rows that are looked at in `metadata`.
const MAX_KEYS: usize = 1000;
/// What a writer that is running, or was killed, keeps beside a database.
const JOURNALS: [&str; 2] = ["-wal", "-journal"];
/// The key of the number that frame 0 had in the tracks.
const FIRST_FRAME: &str = "evocrowd_first_frame";
/// The key of the tracks' own floor plan, which is empty if they had none.
const OWN_PLAN: &str = "evocrowd_geometry";

fn unreadable(cause: impl ToString) -> Error {
    Error::input(format!("cannot read it as JuPedSim's SQLite: {}", text::excerpt(&cause.to_string())))
        .remedy("it needs a plain table `trajectory_data` with the columns frame, id, pos_x and pos_y")
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Works on a copy, because SQLite writes beside a database even to read it.
pub(super) fn parse(bytes: Vec<u8>, path: Option<&Path>) -> Result<Samples> {
    let scratch = tempfile::tempdir().map_err(|cause| Error::writing(&std::env::temp_dir(), &cause))?;
    let copy = scratch.path().join("tracks");
    let mut size = 0;
    let mut save = |suffix: &str, bytes: Vec<u8>| {
        size += bytes.len();
        std::fs::write(beside(&copy, suffix), bytes).map_err(|cause| Error::writing(&copy, &cause))
    };
    save("", bytes)?;
    for suffix in JOURNALS {
        if let Some(journal) = path.map(|path| beside(path, suffix)).filter(|journal| journal.is_file()) {
            save(suffix, text::read_bytes(&journal)?)?;
        }
    }
    let database = Connection::open(&copy).map_err(unreadable)?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true).map_err(unreadable)?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false).map_err(unreadable)?;
    database.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON").map_err(unreadable)?;

    let mut samples = Samples::new(Format::JupedsimSqlite, Clock::Frames);
    samples.length = Some(Length::Ground(Unit::M));
    if !has_table(&database, "trajectory_data")? {
        return Err(unreadable("there is no table `trajectory_data`"));
    }
    let (mut first_frame, mut own_plan) = (0.0, None);
    if has_table(&database, "metadata")? {
        samples.fps = read_number(&database, "fps")?;
        first_frame = read_number(&database, FIRST_FRAME)?.unwrap_or(0.0);
        own_plan = read_value(&database, OWN_PLAN)?;
    }
    if let Some(wkt) = own_plan {
        if !wkt.is_empty() {
            samples.set_geometry(&wkt);
        }
    } else if has_table(&database, "geometry")? {
        let plans = read_plans(&database).map_err(unreadable)?;
        plans.first().inspect(|wkt| samples.set_geometry(wkt));
        if plans.len() > 1 {
            samples.warnings.push("its floor plan changes over time: only the first is used".to_owned());
        }
    }
    let query = "SELECT id, frame, pos_x, pos_y FROM trajectory_data NOT INDEXED";
    let mut query = database.prepare(query).map_err(unreadable)?;
    let fields = |row: &rusqlite::Row| <(i64, f64, Option<f64>, Option<f64>)>::try_from(row);
    for row in query.query_map([], fields).map_err(unreadable)? {
        let (id, frame, x, y) = row.map_err(unreadable)?;
        if samples.rows > size / MIN_ROW_BYTES {
            return Err(unreadable("it yields more rows than it has room for"));
        }
        let agent = samples.agent(&id.to_string(), None)?;
        samples.row(agent, first_frame + frame, [x.unwrap_or(f64::NAN), y.unwrap_or(f64::NAN), 0.0], 0)?;
    }
    Ok(samples)
}

/// Whether a table exists. Views, virtual tables and generated columns are refused: they run the file's own code.
fn has_table(database: &Connection, name: &str) -> Result<bool> {
    let ask = |query| database.query_row(query, [name], |row| row.get::<_, bool>(0)).optional().map_err(unreadable);
    let stored = "SELECT type = 'table' AND rootpage > 0 AND sql LIKE 'CREATE TABLE %'
        FROM sqlite_schema WHERE lower(name) = ?1 AND type != 'trigger'";
    match ask(stored)? {
        None => Ok(false),
        Some(true) if ask("SELECT max(hidden) = 0 FROM pragma_table_xinfo(?1)")? == Some(true) => Ok(true),
        Some(_) => Err(unreadable(format!("`{name}` is computed, not stored"))),
    }
}

fn read_value(database: &Connection, key: &str) -> Result<Option<String>> {
    let query = format!(
        "SELECT CAST(value AS TEXT) FROM (SELECT key, value FROM metadata NOT INDEXED LIMIT {MAX_KEYS}) WHERE key = ?1"
    );
    database.query_row(&query, [key], |row| row.get(0)).optional().map_err(unreadable)
}

fn read_number(database: &Connection, key: &str) -> Result<Option<f64>> {
    let parse = |value: String| value.trim().parse().map_err(|_| unreadable(format!("its {key} is `{value}`")));
    read_value(database, key)?.map(parse).transpose()
}

/// The first two floor plans.
fn read_plans(database: &Connection) -> rusqlite::Result<Vec<String>> {
    database.prepare("SELECT wkt FROM geometry NOT INDEXED LIMIT 2")?.query_map([], |row| row.get(0))?.collect()
}

pub(super) fn write(
    frames: &Frames,
    geometry: Option<&Geometry>,
    notes: &mut Vec<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let draft = scratch.path().join("tracks");
    fill(&draft, frames, geometry, notes).map_err(io::Error::other)?;
    io::copy(&mut std::fs::File::open(draft)?, out).map(drop)
}

fn fill(path: &Path, frames: &Frames, geometry: Option<&Geometry>, notes: &mut Vec<String>) -> rusqlite::Result<()> {
    let database = Connection::open(path)?;
    database.execute_batch(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
         CREATE TABLE trajectory_data (frame INTEGER NOT NULL, id INTEGER NOT NULL,
             pos_x REAL NOT NULL, pos_y REAL NOT NULL, ori_x REAL NOT NULL, ori_y REAL NOT NULL);
         CREATE TABLE metadata (key TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
         CREATE TABLE geometry (hash INTEGER NOT NULL UNIQUE, wkt TEXT NOT NULL);
         CREATE TABLE frame_data (frame INTEGER NOT NULL, geometry_hash INTEGER NOT NULL);",
    )?;
    let plan = walkable::area(geometry, frames, notes);
    let [low, high] = plan.bounds().unwrap_or_else(|| frames.bounds());
    let keys = ["version", "fps", "xmin", "xmax", "ymin", "ymax"];
    for (key, value) in keys.into_iter().zip([2.0, frames.fps, low[0], high[0], low[1], high[1]]) {
        database.execute("INSERT INTO metadata VALUES (?1, ?2)", [key, &value.to_string()])?;
    }
    if geometry != Some(&plan) {
        let own = geometry.map(Geometry::to_wkt).unwrap_or_default();
        database.execute("INSERT INTO metadata VALUES (?1, ?2)", [OWN_PLAN, &own])?;
    }
    if !frames.companions.is_empty() {
        database.execute("INSERT INTO metadata VALUES ('companions', ?1)", [&frames.companions])?;
    }
    let [first, last] = frames.span();
    if first != 0 {
        database.execute("INSERT INTO metadata VALUES (?1, ?2)", [FIRST_FRAME, &first.to_string()])?;
        notes.push(format!("JuPedSim counts frames from 0, so frame {first} is stored as frame 0"));
    }
    let mut insert = database.prepare("INSERT INTO trajectory_data VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?;
    for track in frames.rows.chunk_by(|a, b| a.id == b.id) {
        // An agent faces where it goes next, and keeps that direction while it stands.
        let mut facing = [1.0, 0.0];
        for (index, row) in track.iter().enumerate() {
            let [x, y, _] = row.position;
            let [dx, dy] = track.get(index + 1).map_or([0.0; 2], |next| [next.position[0] - x, next.position[1] - y]);
            let length = libm::hypot(dx, dy);
            if length > 0.0 {
                facing = [dx / length, dy / length];
            }
            insert.execute(params![row.frame - first, row.id, x, y, facing[0], facing[1]])?;
        }
    }
    database.execute("CREATE INDEX frame_id_idx ON trajectory_data (frame, id)", [])?;
    database.execute("INSERT INTO geometry VALUES (1, ?1)", [plan.to_wkt()])?;
    // The visualiser plays as many frames as this table has rows, so frames without anybody need one too.
    if last - first < MAX_ROWS as i64 {
        let mut insert = database.prepare("INSERT INTO frame_data VALUES (?1, 1)")?;
        (0..=last - first).try_for_each(|frame| insert.execute([frame]).map(drop))?;
    } else {
        database.execute("INSERT INTO frame_data SELECT DISTINCT frame, 1 FROM trajectory_data ORDER BY frame", [])?;
        notes.push("there are too many frames for JuPedSim's visualiser; `--out-fps` lowers the rate".to_owned());
    }
    database.execute_batch("COMMIT")
}
