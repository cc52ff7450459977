//! Tables as people and spreadsheets save them.

use super::*;
use crate::random::Rng;

fn csv() -> String {
    text("id,frame,x,y\n", |id, frame, x, y| format!("{id},{frame},{x},{y}"))
}

fn bare() -> String {
    text("", |id, frame, x, y| format!("{id} {frame} {x} {y}"))
}

fn frames(frames: &[i32]) -> String {
    frames.iter().fold("id,frame,x,y\n".to_owned(), |text, frame| text + &format!("1,{frame},{frame},0\n"))
}

#[test]
fn ordinary_variants_read_like_the_clean_table() {
    let (csv, bare) = (csv(), bare());
    let mut shuffled: Vec<&str> = bare.lines().collect();
    Rng::new(1).shuffle(&mut shuffled);
    for variant in [
        csv.replace(',', ";").replace('.', ","),
        csv.replace(',', "\t").replace('\n', "\t\r\n"),
        csv.replace(',', " | "),
        csv.replace(',', "   "),
        csv.to_uppercase().replace('\n', "\n\n,,,\n"),
        csv.replace('-', "\u{2212}"),
        format!("\u{feff}Run 3 of 12, in 2024,,,\nsep=,\n\n{csv}"),
        format!("{csv}id,frame,x,y\n# the end\n"),
        format!("{csv}Total,324,147,-24\n"),
        text(",id,frame,note,x,y\n", |id, frame, x, y| format!("0,{id}.0,{frame},\"a,\"\"b\"\"\nc\",{x},\"{y}\"")),
        text("id,frame,x,y\n", |id, frame, x, y| format!("{id},{frame},\"{x}\",\"{y}\"").replace('.', ",")),
        bare.replace('.', ","),
        bare.replace(' ', ", "),
        bare.replace('\n', " # a remark\n"),
        format!("Bottleneck, second run\n{bare}"),
        format!("# x and y of each id, per frame\n{bare}"),
        shuffled.join("\n"),
    ] {
        assert_crowd(&variant, &stated());
    }
}

#[test]
fn usual_spellings_of_columns_carry_their_units() {
    let in_cm = |header: &str, per_second: f64| {
        text(header, |id, f, x, y| format!("{}\t{id}\t{}\t{}", f64::from(f) * per_second / 10.0, y * 100.0, x * 100.0))
    };
    for (header, per_second) in [
        ("Time (ms)\tPerson ID\tY [cm]\tX [cm]\n", 1000.0),
        ("t\ttrack_id\tpos_y_cm\tpos_x_cm\n", 1.0),
        ("timestamp\tagent\tyCenter\txCenter\n[s]\t\t[cm]\t[cm]\n", 1.0),
        ("# Frame rate = 10\n# unit: centimeters\nFrameNo\tpedId\ty\tx\n", 10.0),
        ("#framerate: 10.00\n#X,Y: the coordinates (in cm)\n\n#FR\tID\tY\tX\n", 10.0),
    ] {
        assert_crowd(&in_cm(header, per_second), &ReadOptions::default());
    }
    assert_crowd(
        &text("time,id,x/m,y/m\n", |id, f, x, y| format!("00:00:0{},{id},{x},{y}", f64::from(f) / 10.0)),
        &stated(),
    );
    refused(in_cm("t\tid\ty (ft)\tx (ft)\n", 1.0), &stated(), &["`ft`"]);
    refused(in_cm("t\tid\ty (m)\tx (cm)\n", 1.0), &stated(), &["two units"]);
}

#[test]
fn columns_can_be_given_in_order_by_name_or_by_number() {
    let odd = text("Wer;Bild;Höhe;Ost;Nord\n", |id, frame, x, y| format!("{id};{frame};1.8;{x};{y}"));
    refused(&*odd, &stated(), &["Wer;Bild", "--columns"]);
    for columns in ["id,frame,_,x,y", "x=ost, y=Nord, id=Wer, frame=Bild", "id=1,frame=2,x=4,y=5"] {
        assert_crowd(&odd, &with_columns(columns));
    }
    assert_crowd(&csv(), &with_columns("frame,id,y,x"));
    refused(csv(), &with_columns("x=east"), &["unknown column `east`"]);
    refused(bare(), &with_columns("id,frame,x"), &["no column for y"]);
    refused(bare(), &with_columns("id,frame,x,_,y"), &["no column 5"]);
    let two_ids = text("id,ped_id,frame,x,y\n", |id, frame, x, y| format!("{frame}{id},{id},{frame},{x},{y}"));
    refused(&*two_ids, &stated(), &["both `id` and `ped_id`"]);
    assert_crowd(&two_ids, &with_columns("id=ped_id"));
}

#[test]
fn the_order_of_bare_columns_is_decided_by_evidence_or_not_at_all() {
    let reading = assert_crowd(&bare(), &stated());
    assert_eq!(reading.format, Format::JuelichTxt);
    assert!(reading.notes[0].contains("`id frame x y`"));
    let reading = assert_crowd(&text("", |id, frame, x, y| format!("{frame}.0\t{id}.0\t{x}\t{y}")), &stated());
    assert_eq!(reading.format, Format::FrameIdXY);
    assert!(reading.notes[0].contains("`frame id x y`"));

    let lattice = text("", |id, frame, _, _| format!("{id} {frame} {id} {frame}"));
    refused(&*lattice, &stated(), &["`id frame x y` or `frame id x y`", "--columns"]);
    assert_eq!(read(lattice, &ReadOptions { format: Some(Format::FrameIdXY), ..stated() }).agents, 8);
    assert_eq!(read("7 1 0 0\n7 2 1 0\n7 3 2 0\n7 4 3 0\n", &stated()).agents, 1);
    refused(text("", |id, f, x, y| format!("{} {id} {x} {y}", f64::from(f) / 10.0)), &stated(), &["cannot tell"]);
}

#[test]
fn a_gap_splits_a_track_and_a_regular_stride_does_not() {
    let reading = read(frames(&[0, 1, 2, 50, 51]), &stated());
    let times: Vec<_> = reading.tracks.tracks.iter().map(|track| (&*track.id, &track.times[..])).collect();
    assert_eq!(times, [("1", &[0.0, 0.1, 0.2][..]), ("1", &[5.0, 5.1])]);
    assert_eq!((reading.agents, reading.gaps), (1, 1));
    assert!(reading.warnings[0].starts_with("1 gap"));
    for whole in [&[0, 10, 20][..], &[0, 1, 2, 4, 5], &[0, 30, 65, 97, 135, 171, 500]] {
        assert_eq!(read(frames(whole), &stated()).gaps, 0, "{whole:?}");
    }
    assert_eq!(read(frames(&[0, 1, 2, 3, 4]) + "2,0,0,0\n2,10,1,0\n2,20,2,0\n", &stated()).gaps, 0);
}

#[test]
fn a_repeated_row_is_dropped_and_a_contradicting_one_is_refused_with_its_line() {
    assert_eq!(assert_crowd(&(csv() + "1,10,3.25,0.5\n"), &stated()).warnings, ["1 repeated row dropped"]);
    refused(csv() + "\n1,10,9,9\n", &stated(), &["line 27", "line 2", "agent `1`", "frame 10"]);
    refused(csv().replace("id,", "wer,"), &stated(), &["two places", "--columns id=NAME"]);
}

#[test]
fn a_missing_or_contradicting_rate_or_unit_names_the_flag_and_the_key() {
    let nothing = ReadOptions::default();
    refused(bare(), &nothing, &["--fps", "`fps = ", "--unit", "`unit = "]);
    refused(bare(), &ReadOptions { reference: true, ..nothing }, &["--reference-fps", "--reference-unit"]);
    refused(format!("# framerate: 25 fps\n{}", bare()), &stated(), &["25 frames per second, not 10", "--fps 10"]);
    refused(format!("# id frame x/cm y/cm\n{}", bare()), &stated(), &["in cm, not in m", "--unit m"]);
    refused(format!("# framerate: 10\n{}# framerate: 16\n", bare()), &stated(), &["two frame rates"]);
    for fps in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        refused(bare(), &ReadOptions { fps: Some(fps), ..stated() }, &["--fps"]);
    }
}

#[test]
fn a_damaged_row_is_refused_with_its_line() {
    for (row, cause) in [
        ("4,1,abc,0", "x is `abc`"),
        ("4,1,inf,0", "x is `inf`"),
        ("4,1,0", "3 columns"),
        ("4,1,0,5,2,5", "6 columns"),
        ("4,1.5,0,0", "not a whole number"),
        (",1,0,0", "id is empty"),
        ("4,\"1,000\",0,0", "ambiguous"),
        ("4,1,\"0,0", "never closed"),
    ] {
        refused(format!("{}{row}\n", csv()), &stated(), &["line 26", cause]);
    }
    refused(format!("1 9 abc 0\n{}", bare()), &stated(), &["line 1", "`abc`"]);
    refused("frame,id,x,y\n#N/A,1,0,0\n2,1,0,0\n", &stated(), &["line 2", "#N/A"]);
    refused("id;frame;x;y\n1;1;999;0\n1;2;1,001;0\n", &stated(), &["between thousands"]);
}

#[test]
fn rows_that_are_skipped_are_counted() {
    let reading = assert_crowd(&(csv() + "4,1,NaN,0\n4,2,,\n#4,3,0,0\n"), &stated());
    assert_eq!(reading.warnings, ["skipped 1 row marked as a comment", "2 rows without a position: skipped"]);
}

#[test]
fn z_is_a_height_unless_it_is_asked_for() {
    let table = text("id,frame,x,y,z\n", |id, frame, x, y| format!("{id},{frame},{x},{y},1.{frame}"));
    assert!(assert_crowd(&table, &stated()).warnings[0].contains("z varies"));
    let tracks = read(table, &with_columns("z=z")).tracks;
    assert!(tracks.three_d);
    assert_eq!(tracks.tracks[0].positions[1][2], 1.11);
}

#[test]
fn a_summary_warns_of_odd_speeds_and_jumps() {
    let warnings = |reading| Summary::of(reading).warnings.join("\n");
    assert_eq!(warnings(read(csv(), &stated())), "");
    assert!(warnings(read(csv(), &ReadOptions { fps: Some(560.0), ..stated() })).contains("70.0 m/s is faster"));
    assert!(warnings(read(csv(), &ReadOptions { unit: Some(Unit::Cm), ..stated() })).contains("slower"));
    assert!(warnings(read(csv() + "1,18,6.125,0.5\n", &stated())).contains("agent `1` moves 2.00 m at 20.0 m/s"));
}
