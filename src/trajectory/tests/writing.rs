use super::*;

fn round_trip(tracks: &Tracks, name: &str) -> Tracks {
    let unit = name.contains(".bin").then_some(Unit::M);
    read(written(tracks, name), &ReadOptions { unit, ..ReadOptions::default() }).tracks
}

#[test]
fn what_is_written_reads_back_the_same_gaps_included() {
    let mut tracks = crowd_tracks();
    tracks.tracks.push(Track::new("3", vec![5.0, 5.1], &[[0.0, 0.0], [0.125, 0.0]]));
    for name in ["a.txt", "a.CSV", "a.tsv", "a.sqlite", "a.bin", "a.txt.gz", "a.sqlite.gz", "a.bin.gz"] {
        assert_eq!(round_trip(&tracks, name).tracks, tracks.tracks, "{name}");
    }
}

#[test]
fn juelich_text_has_its_header_and_keeps_the_frames_of_a_recording() {
    let tracks =
        read("id,frame,x,y\n7,1,150,-0.00001\n7,11,200,25\n", &ReadOptions { unit: Some(Unit::Cm), ..stated() }).tracks;
    let text = String::from_utf8(written(&tracks, "a.txt")).unwrap();
    assert_eq!(text, "# framerate: 10 fps\n# id frame x/m y/m z/m\n7\t1\t1.5\t0\t0\n7\t11\t2\t0.25\t0\n");
}

#[test]
fn csv_keeps_names_groups_and_z_and_holds_no_formula() {
    let mut tracks = crowd_tracks();
    for (track, id) in tracks.tracks.iter_mut().zip(["#1", "=1+1", "a \"b\", c\nd"]) {
        (track.id, track.group) = (id.to_owned(), usize::from(id != "#1"));
        track.positions[0][2] = 2.5;
    }
    (tracks.groups, tracks.three_d, tracks.fps) = (vec!["@cars".into(), "ships".into()], true, Some(10.0));
    assert_eq!(round_trip(&tracks, "a.csv"), tracks);
    let text = String::from_utf8(written(&tracks, "a.csv")).unwrap();
    assert!(text.contains(",'=1+1,") && text.contains(",'@cars,"), "{text}");

    let renumbered = round_trip(&tracks, "a.txt");
    assert_eq!(renumbered.tracks.iter().map(|track| &*track.id).collect::<Vec<_>>(), ["1", "2", "3"]);
    assert_eq!(renumbered.tracks[0].positions, tracks.tracks[0].positions);
}

#[test]
fn uneven_tracks_are_resampled_and_every_change_is_told() {
    let uneven = Track::new("ann", vec![0.1, 0.4, 1.6], &[[0.0, 0.0], [0.3, 0.0], [0.3, 2.4]]);
    let tracks = Tracks::new(vec![uneven, Track::new("bo", vec![0.7], &[[0.0, 0.0]])]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.txt");
    let notes = tracks.write_at(&path, Some(4.0)).unwrap().notes.join("\n");
    for word in ["resampled linearly to 4", "left out 1 track", "renumbered 1 to 1"] {
        assert!(notes.contains(word), "{notes}");
    }
    let positions = [[0.15, 0.0], [0.3, 0.2], [0.3, 0.7], [0.3, 1.2], [0.3, 1.7], [0.3, 2.2]];
    let expected = Track::new("1", vec![0.25, 0.5, 0.75, 1.0, 1.25, 1.5], &positions);
    assert_eq!(Tracks::read(&path, &ReadOptions::default()).unwrap().tracks, [expected]);
}

#[test]
fn a_long_step_within_a_track_is_filled_so_that_it_does_not_read_as_a_gap() {
    let paused = Track::new("1", vec![0.0, 0.2, 0.4, 0.6, 4.0], &[[0.0, 0.0]; 5]);
    let tracks = round_trip(&Tracks::new(vec![paused]).unwrap(), "a.txt").tracks;
    assert_eq!((tracks.len(), tracks[0].times.len()), (1, 101));
}

#[test]
fn sqlite_keeps_the_floor_plan() {
    let geometry = Some(Geometry::from_wkt("POLYGON ((0 -3, 9 -3, 9 1, 0 1, 0 -3))").unwrap());
    let tracks = Tracks { geometry, fps: Some(10.0), ..crowd_tracks() };
    assert_eq!(round_trip(&tracks, "a.sqlite"), tracks);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.txt");
    std::fs::write(&path, "old").unwrap();
    assert!(crate::disk::replace(&path, |_| Err(std::io::Error::other("disk full"))).is_err());
    assert_says(crowd_tracks().write_at(&path, Some(0.0)), &["frame rate"]);
    assert_says(Tracks::default().write(&path), &["no tracks"]);
    assert_says(crowd_tracks().write(folder.path().join("a.xlsx")), &[".sqlite"]);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
