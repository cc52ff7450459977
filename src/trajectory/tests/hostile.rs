//! Small files that ask for too much, and damaged ones.

use super::formats::{HDF5, VSP, texts};
use super::*;
use crate::random::Rng;

#[test]
fn a_tiny_file_cannot_ask_for_a_huge_span() {
    let table = |rows: &str| format!("id,frame,x,y\n{rows}");
    refused(table("1,0,0,0\n1,1000000000000000,1,1\n"), &stated(), &["line 3", "limit"]);
    refused(table("1,0,0,0\n1,100000000,1,1\n"), &stated(), &["the recording lasts", "limit"]);
    let long_stays: String = (1..=3).map(|id| format!("{id},0,0,0\n{id},9000000,1,1\n")).collect();
    refused(table(&long_stays), &stated(), &["all tracks together", "limit"]);
    refused(table("1,0,1e300,0\n"), &stated(), &["coordinate", "limit"]);
    refused(table(&format!("{},0,0,0\n", "a".repeat(201))), &stated(), &["an id", "limit"]);
    refused("\n".repeat(25_000_001), &stated(), &["lines", "limit"]);
    refused("1 ".repeat(2000), &stated(), &["columns", "limit"]);
    refused("99999999999 - splines\n99999999999 - points\n0 0 0 0\n", &stated(), &["the file ends"]);

    let long = read(table("1,0,0,0\n1,9000000,1,1\n"), &stated()).tracks;
    let folder = tempfile::tempdir().unwrap();
    assert_says(long.write_at(&folder.path().join("a.txt"), Some(100.0)), &["limit", "--out-fps"]);
}

#[test]
fn a_count_in_a_binary_file_is_checked_against_its_length() {
    let bytes = [&[0; 32][..], &i32::MAX.to_le_bytes(), &[0; 20]].concat();
    refused(bytes, &ReadOptions { format: Some(Format::Binary), ..stated() }, &["do not add up"]);
}

#[test]
fn an_hdf5_header_cannot_claim_more_rows_than_the_file_holds() {
    let shape = [24_u64.to_le_bytes(); 2].concat();
    let at = HDF5[0].windows(16).position(|bytes| bytes == shape).unwrap();
    for (rows, cause) in [(1_u64 << 40, "more rows than the limit"), (9_000_000, "HDF5")] {
        let mut bytes = HDF5[0].to_vec();
        bytes[at..at + 16].copy_from_slice(&[rows.to_le_bytes(); 2].concat());
        refused(bytes, &stated(), &[cause]);
    }
}

#[test]
fn an_sqlite_file_cannot_run_its_own_queries() {
    const TABLE: &str = "CREATE TABLE trajectory_data (frame, id, pos_x, pos_y);";
    const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n)";
    for schema in [
        format!("CREATE VIEW trajectory_data AS {ENDLESS} SELECT i frame, 1 id, 0 pos_x, 0 pos_y FROM n WHERE i < 0"),
        format!("{TABLE} CREATE VIEW Metadata AS {ENDLESS} SELECT i key, i value FROM n WHERE i < 0"),
        format!("{TABLE} CREATE TABLE geometry (n, wkt AS (hex(zeroblob(n))))"),
        "CREATE VIRTUAL TABLE trajectory_data USING fts5(frame, id, pos_x, pos_y)".to_owned(),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        rusqlite::Connection::open(file.path()).unwrap().execute_batch(&schema).unwrap();
        assert_says(Tracks::read(file.path(), &stated()), &["computed, not stored"]);
    }
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const TOKENS: [&str; 16] =
        ["\"", "\n", ",", ";", " ", "#", "-", "é", "1e308", "NaN", "99999999999", "(", "=", ":", "\0", "# fps: "];
    // Padding is a waste of mutations.
    let at = (0..8).map(|_| rng.below(bytes.len())).find(|&at| bytes[at] != 0).unwrap_or(0);
    let end = (at + 1 + rng.below(16)).min(bytes.len());
    match rng.below(8) {
        0 => bytes.truncate(end),
        1 => drop(bytes.drain(at + 1..end)),
        2 => bytes[at..end].fill(0xff),
        3 | 4 => drop(bytes.splice(at..at, TOKENS[rng.below(TOKENS.len())].bytes())),
        _ => bytes[at] = rng.bits() as u8,
    }
}

#[test]
fn damaged_files_of_every_format_are_refused_or_give_valid_tracks() {
    let mut seeds: Vec<Vec<u8>> = texts().map(|(_, text)| text.into_bytes()).into();
    seeds.extend([VSP.as_bytes(), HDF5[0], HDF5[1]].map(<[u8]>::to_vec));
    seeds.extend(["a.csv", "a.sqlite", "a.bin", "a.txt.gz"].map(|name| written(&crowd_tracks(), name)));
    seeds.push(text("", |id, f, x, y| format!("{f}\t{id}\t{x}\t{y}")).into());
    seeds.push(text("time;id;x;y\n", |id, f, x, y| format!("2024-01-01 0:00:{f}+01;{id};{x};{y}")).into());
    let mut rng = Rng::new(4);
    let (mut accepted, mut rejected) = (0, 0);
    for seed in seeds {
        for _ in 0..400 {
            let mut bytes = seed.clone();
            (0..=rng.below(3)).for_each(|_| mutate(&mut bytes, &mut rng));
            let format = rng.chance(0.1).then(|| Format::NAMED[rng.below(Format::NAMED.len())].0);
            match Reading::from_bytes(bytes, None, &ReadOptions { format, ..stated() }) {
                Ok(reading) => {
                    assert!(reading.tracks.tracks.iter().map(|track| track.times.len()).sum::<usize>() < 100);
                    assert!(Summary::of(reading).duration_s.is_finite());
                    accepted += 1;
                }
                Err(error) => {
                    assert_eq!(error.kind(), crate::ErrorKind::Input, "{error}");
                    rejected += 1;
                }
            }
        }
    }
    // The damage must be mild enough to get past the headers.
    assert!(accepted > 200 && rejected > 200, "{accepted} accepted, {rejected} rejected");
}
