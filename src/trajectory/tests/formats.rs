//! Each format, recognised by its content.

use std::path::Path;

use super::*;

/// The crowd, as `tests/fixtures/make_hdf5.py` writes it.
pub(super) const HDF5: [&[u8]; 2] =
    [include_bytes!("../../../tests/fixtures/crowd.h5"), include_bytes!("../../../tests/fixtures/crowd-packed.h5")];

fn seconds(frame: i32) -> f64 {
    f64::from(frame) / 10.0
}

/// The crowd in every text format that states its unit.
pub(super) fn texts() -> [(Format, String); 6] {
    let vadere = "#IDXCOL=2\npedestrianId simTime endTime-PID7 startX-PID7 startY-PID7 endX-PID7 endY-PID7\n";
    let footstep = |id, f, x, y| format!("{id} {} {} {x} {y} {} {y}", seconds(f), seconds(f + 1), x + 0.125);
    [
        (
            Format::JuelichTxt,
            text("# framerate: 10 fps\n# id frame x/m y/m z/m\n", |id, f, x, y| format!("{id} {f} {x} {y} 1.7")),
        ),
        (
            Format::Obsmat,
            text("", |id, f, x, y| format!("   {f:.7e}   {id:.7e}   {x:.7e}   0.0   {y:.7e}   1.25   0.0   0.0")),
        ),
        (Format::CrowditCsv, text("time,pedID,posX,posY\n", |id, f, x, y| format!("{},{id},{x},{y}", seconds(f)))),
        (
            Format::PathfinderCsv,
            text(
                "\"t\",\"id\",\"name\",\"active\",\"x\",\"y\",\"z\"\n\"s\",\"\",\"\",\"\",\"m\",\"m\",\"m\"\n",
                |id, f, x, y| format!("{},{id},\"Ann, {id}\",1,{x},{y},0.02", seconds(f)),
            ),
        ),
        (Format::VadereTraj, text(vadere, |id, f, x, y| if f < 17 { footstep(id, f, x, y) } else { String::new() })),
        (
            Format::TrajnetppNdjson,
            text("{\"scene\": {\"id\": 0, \"fps\": 10}}\n", |id, f, x, y| {
                format!(r#"{{"track": {{"f": {f}, "p": {id}, "x": {x}, "y": {y}}}}}"#)
            }),
        ),
    ]
}

pub(super) const VSP: &str = "2 - the number of splines\r\n3 - points\r\n10 -20 0 90 - (2D point)\r\n20 -20 5 90\r\n\
    30 -20 400 90\r\n2 - points\r\n0 0 0 0\r\n0 10 5 0\r\n1 - obstacles\r\n";

#[test]
fn every_text_format_is_recognised_and_gives_the_same_crowd() {
    for (format, content) in texts() {
        let options = ReadOptions { fps: (format == Format::Obsmat).then_some(10.0), ..ReadOptions::default() };
        let reading = assert_crowd(&content, &options);
        assert_eq!((reading.format, &reading.warnings[..]), (format, &[][..]));
    }
}

#[test]
fn trajnet_counts_samples_per_second_and_not_frames() {
    let track = |f: i32| format!("{{\"track\": {{\"f\": {f}, \"p\": 1, \"x\": 0, \"y\": 0}}}}\n");
    let tracks = [0, 10, 10, 20].map(track).concat();
    assert_eq!(
        read(format!("{tracks}{{\"scene\": {{\"fps\": 2.5}}}}"), &ReadOptions::default()).tracks.fps,
        Some(25.0)
    );
    refused(&*tracks, &ReadOptions::default(), &["--fps"]);
    refused(tracks + "{\"track\": {\"f\": 1", &stated(), &["line 5", "TrajNet++"]);
}

#[test]
fn splines_need_a_homography_and_have_no_gaps() {
    refused(VSP, &stated(), &["pixels", "--homography"]);
    let folder = tempfile::tempdir().unwrap();
    let matrix = folder.path().join("H.txt");
    let options = ReadOptions { homography: Some(matrix.clone()), unit: None, ..stated() };
    std::fs::write(&matrix, "[[0, 1, 0],\n [1, 0, 10],\n [0, 0, 10]]").unwrap();
    let reading = read(VSP, &options);
    assert_eq!((reading.format, reading.rows, reading.gaps), (Format::UcyVsp, 5, 0));
    assert_eq!(
        reading.tracks.tracks[0],
        Track::new("1", vec![0.0, 0.5, 40.0], &[[-2.0, 2.0], [-2.0, 3.0], [-2.0, 4.0]])
    );
    refused(VSP.replace("3 - points", "4 - points"), &options, &["line 6", "control point"]);
    refused(&*texts()[0].1, &options, &["in m already"]);
    for (bad, cause) in
        [("1 0 0\n0 1 0\n", "3 x 3"), ("1 0 0\n2 0 0\n0 0 1", "singular"), ("1 0 0\n0 1 0\n1 0 -10", "finite")]
    {
        std::fs::write(&matrix, bad).unwrap();
        refused(VSP, &options, &[cause]);
    }
}

#[test]
fn hdf5_is_read_whatever_its_types_and_packing_with_its_floor_plan() {
    for bytes in HDF5 {
        let Reading { tracks, format, .. } = read(bytes, &ReadOptions::default());
        assert_eq!((format, tracks.tracks), (Format::JuelichHdf5, crowd_tracks().tracks));
        assert_eq!(tracks.geometry.unwrap().to_wkt(), "POLYGON ((0 -3, 9 -3, 9 1, 0 1, 0 -3))");
    }
}

#[test]
fn the_binary_format_is_read_in_either_byte_order_at_the_rate_that_its_name_implies() {
    let mut big_endian = vec![0; 32 + 10 * 4];
    for step in 10..18 {
        big_endian.extend(3_i32.to_be_bytes());
        for (id, _, x, y) in crowd().filter(|row| row.1 == step) {
            big_endian.extend([&id.to_be_bytes()[..], &x.to_be_bytes(), &y.to_be_bytes()].concat());
        }
    }
    let metres = ReadOptions { fps: None, ..stated() };
    assert_eq!(read(&*big_endian, &metres).tracks.tracks, crowd_tracks().tracks);
    refused(&*big_endian, &ReadOptions::default(), &["--unit"]);
    let combined = Reading::from_bytes(big_endian, Some(Path::new("ao_combine.dat")), &metres).unwrap();
    assert_eq!((combined.format, combined.tracks.fps), (Format::Binary, Some(16.0)));
}

#[test]
fn sqlite_of_version_1_is_read_with_rows_that_are_still_in_its_journal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("running.sqlite");
    let database = rusqlite::Connection::open(&path).unwrap();
    let schema = "PRAGMA journal_mode = WAL; CREATE TABLE trajectory_data (frame, id, pos_x, pos_y);
        CREATE TABLE metadata (key, value); INSERT INTO metadata VALUES ('version', '1'), ('fps', '10.0');
        CREATE TABLE geometry (wkt); INSERT INTO geometry VALUES ('LINESTRING (0 0, 1 0)');";
    let rows = text(schema, |id, f, x, y| format!("INSERT INTO trajectory_data VALUES ({f}, {id}, {x}, {y});"));
    database.execute_batch(&rows).unwrap();
    let tracks = Tracks::read(&path, &ReadOptions::default()).unwrap();
    assert_eq!(tracks.tracks, crowd_tracks().tracks);
    assert_eq!(tracks.geometry.unwrap().lines.len(), 1);
}

/// A folder with a file per agent, named `{prefix}{id}.csv`.
fn folder_of(prefix: &str, header: &str, line: impl Fn(i32, f64, f64) -> String) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for agent in 1..=3 {
        let content = text(header, |id, f, x, y| if id == agent { line(f, x, y) } else { String::new() });
        std::fs::write(folder.path().join(format!("{prefix}{agent}.csv")), content).unwrap();
    }
    std::fs::write(folder.path().join("README.txt"), "Recorded in 2024").unwrap();
    folder
}

#[test]
fn a_folder_has_one_file_per_agent() {
    for orientation in ["", ",1,0"] {
        let umans = folder_of("output_", "", |f, x, y| format!("{},{x},{y}{orientation}", seconds(f)));
        std::fs::write(umans.path().join("output_4.csv"), "").unwrap();
        let reading = Reading::of(umans.path(), &ReadOptions::default()).unwrap();
        assert_eq!((reading.format, reading.tracks.tracks), (Format::Umans, crowd_tracks().tracks));
        assert_eq!(reading.warnings, ["skipped 1 file without rows"]);
    }
    let named = folder_of("", "Frame;X;Y\n", |f, x, y| format!("{f};{x};{y}"));
    assert_eq!(Tracks::read(named.path(), &stated()).unwrap().tracks, crowd_tracks().tracks);
    assert_eq!(Source::named(named.path(), stated()).files().unwrap().len(), 3);
    for (content, cause) in [
        ("time,x,y\n0,0,0\n", "4.csv: its units or frame rate differ"),
        ("id,frame,x,y\n5,0,0,0\n6,0,1,1\n", "4.csv: it holds 2 agents"),
        ("id,frame,x,y\n3,0,0,0\n", "4.csv: agent `3` is in another file"),
        ("frame,x,y\n0,0,0\n0,1,1\n", "4.csv:3: agent `4` is in two places"),
    ] {
        std::fs::write(named.path().join("4.csv"), content).unwrap();
        assert_says(Tracks::read(named.path(), &stated()), &[cause]);
    }
}
