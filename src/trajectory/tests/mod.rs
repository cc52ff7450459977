//! Tests of the readers and writers together, on a small made-up crowd.

mod formats;
mod hostile;
mod tables;
mod writing;

use super::*;

/// Three people for eight frames at 10 per second: id, frame, x and y in metres.
fn crowd() -> impl Iterator<Item = (i32, i32, f64, f64)> {
    let row = |id: i32, frame: i32| (id, frame, f64::from(16 * id + frame) / 8.0, f64::from(32 - 24 * id) / 16.0);
    (1..=3).flat_map(move |id| (10..18).map(move |frame| row(id, frame)))
}

/// The crowd as text, with a line per row.
fn text(header: &str, line: impl Fn(i32, i32, f64, f64) -> String) -> String {
    crowd().fold(header.to_owned(), |text, (id, frame, x, y)| text + &line(id, frame, x, y) + "\n")
}

fn crowd_tracks() -> Tracks {
    let track = |id: i32| {
        let rows = crowd().filter(|row| row.0 == id).map(|(_, frame, x, y)| (f64::from(frame) / 10.0, [x, y]));
        let (times, positions): (Vec<_>, Vec<_>) = rows.unzip();
        Track::new(id.to_string(), times, &positions)
    };
    Tracks::new((1..=3).map(track).collect()).unwrap()
}

/// Options that state the crowd's rate and unit.
fn stated() -> ReadOptions {
    ReadOptions { fps: Some(10.0), unit: Some(Unit::M), ..ReadOptions::default() }
}

fn with_columns(columns: &str) -> ReadOptions {
    ReadOptions { columns: Some(columns.into()), ..stated() }
}

#[track_caller]
fn read(content: impl Into<Vec<u8>>, options: &ReadOptions) -> Reading {
    let bytes = content.into();
    Reading::from_bytes(bytes.clone(), None, options)
        .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(&bytes[..bytes.len().min(300)])))
}

#[track_caller]
fn assert_crowd(content: &str, options: &ReadOptions) -> Reading {
    let reading = read(content, options);
    assert_eq!(reading.tracks.tracks, crowd_tracks().tracks, "{content}");
    reading
}

#[track_caller]
fn assert_says(result: Result<impl Sized>, words: &[&str]) {
    let Err(error) = result else { panic!("not refused with {words:?}") };
    assert_eq!(error.kind(), crate::ErrorKind::Input, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no {word:?} in: {error}");
    }
}

#[track_caller]
fn refused(content: impl Into<Vec<u8>>, options: &ReadOptions, words: &[&str]) {
    assert_says(Tracks::from_bytes(content, options), words);
}

/// What `tracks` look like in a file of this name.
fn written(tracks: &Tracks, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    tracks.write(folder.path().join(name)).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn tracks_from_arrays_are_checked() {
    let tracks = |times: &[f64], x: f64| Tracks::new(vec![Track::new("a", times.to_vec(), &[[0.0, 0.0], [x, 0.0]])]);
    assert!(!tracks(&[0.0, 1.0], 1.0).unwrap().three_d);
    assert_says(tracks(&[0.0], 1.0), &["`a`", "as many positions as times"]);
    assert_says(tracks(&[1.0, 1.0], 1.0), &["do not increase"]);
    assert_says(tracks(&[0.0, 1.0], f64::NAN), &["not finite"]);
    assert_says(tracks(&[0.0, 1e9], 1.0), &["limit"]);
}

#[test]
fn a_source_takes_its_floor_plan_from_a_file_or_inline_and_lists_its_inputs() {
    const PLAN: &str = "POLYGON ((0 -3, 9 -3, 9 1, 0 1, 0 -3))";
    let folder = tempfile::tempdir().unwrap();
    let (file, plan) = (folder.path().join("a.txt"), folder.path().join("polygon (1).wkt"));
    crowd_tracks().write(&file).unwrap();
    std::fs::write(&plan, PLAN).unwrap();
    let source = Source::named(&file, ReadOptions::default());
    for (geometry, files) in [(PLAN, vec![file.clone()]), (plan.to_str().unwrap(), vec![file.clone(), plan.clone()])] {
        let source = Source { geometry: Some(geometry.to_owned()), ..source.clone() };
        assert_eq!(source.load().unwrap().geometry.unwrap().to_wkt(), PLAN);
        assert_eq!(source.files().unwrap(), files);
    }
    assert_says(Source { dataset: Some("corridor_bi".into()), ..source }.load(), &["not both"]);
    refused(PLAN, &stated(), &["floor plan", "--geometry"]);
    assert_says(Source::default().load(), &["`file` or `dataset`"]);
}
