//! Groups, flow and formations from tracks.

use std::collections::HashSet;
use std::path::Path;

use super::scene_of;
use crate::geometry::{Geometry, Point};
use crate::scenario::formation::groups::{Unknown, parse_groups};
use crate::scenario::formation::{Condition, Snapshot, Survey, detect_groups, read_groups};
use crate::trajectory::{Source, Track, Tracks};

/// Ten seconds at a constant velocity.
fn walk(id: &str, [x, y]: Point, [vx, vy]: Point) -> Track {
    let times: Vec<f64> = (0..=10).map(f64::from).collect();
    let positions: Vec<Point> = times.iter().map(|time| [x + vx * time, y + vy * time]).collect();
    Track::new(id, times, &positions)
}

/// A pair walks east, 3 passes close by them going west, a pair stands, and 6 walks east far from all.
fn street() -> Tracks {
    let tracks = vec![
        walk("1", [0.0, 0.5], [1.0, 0.0]),
        walk("2", [0.0, 1.2], [1.0, 0.0]),
        walk("3", [10.0, 2.2], [-1.0, 0.0]),
        walk("4", [5.2, 4.5], [0.0, 0.0]),
        walk("5", [6.2, 4.5], [0.0, 0.0]),
        walk("6", [0.0, 6.5], [1.0, 0.0]),
    ];
    Tracks::new(tracks).unwrap()
}

#[test]
fn companions_are_those_who_stay_near_and_move_alike() {
    assert_eq!(detect_groups(&street()).unwrap(), [["1", "2"], ["4", "5"]]);
}

#[test]
fn a_file_of_groups_reads_alike_however_it_is_written() {
    let forms = [
        "1 2\n3 4 5\n",
        " 2 1\n \n4 3 3\n5 4",
        "1,2,\n3,4,5\n,,",
        "\"1\";\"2\"\n3\t4|5",
        "# by hand\n1.0 2.0e+00 # a couple\n03 4 5\n6",
        "Groups of street 1, take 2\n\nfirst,second,third\n1,2\n3,4,5",
    ];
    for text in forms {
        let (groups, unknown) = parse_groups(text, &street()).unwrap();
        assert_eq!(groups, [&["1", "2"][..], &["3", "4", "5"]], "{text}");
        assert_eq!(unknown, None, "{text}");
    }
}

#[test]
fn unknown_ids_are_reported_and_a_file_that_names_no_group_is_refused() {
    let (groups, unknown) = parse_groups("1 2\n3 77 78\n", &street()).unwrap();
    assert_eq!((groups.len(), unknown), (1, Some(Unknown { line: 2, id: "77".into(), count: 2 })));
    for damaged in ["n/a,2\n3,4", "#N/A,2\n3,4", "\u{ff11},\u{ff12}\n3,4"] {
        assert_eq!(parse_groups(damaged, &street()).unwrap().1.map(|unknown| unknown.line), Some(1), "{damaged}");
    }
    for (text, expected) in [
        ("", "no line names two"),
        ("\n8 9", "line 2: the recording has no id `8`"),
        ("id,group\n2,1\n3,1", "a column of groups"),
    ] {
        assert!(parse_groups(text, &street()).unwrap_err().to_string().contains(expected), "{text}");
    }
}

#[test]
fn a_recording_gives_a_scenario_with_its_people_groups_flow_and_open_ends() {
    let mut tracks = street();
    tracks.geometry = Some(Geometry::from_wkt("POLYGON ((0 0, 10 0, 10 8, 0 8, 0 0))").unwrap());
    let survey = Survey::new(&tracks, &detect_groups(&tracks).unwrap(), Some(2.5), 1.0).unwrap();
    let text = survey.scenario("a \"street\"", Condition::Real);
    let rows = ["'>>>>>>>>>>>'", "'###########'", "'#####..####'", "'###########'", "'<<<<<<<<<<<'", "'>>>>>>>>>>>'"];
    assert!(text.contains(&rows.join(",\n    ")), "{text}");
    let scene = scene_of(&text).unwrap();
    let expected = [
        "1,people,1,false,2.5,0.5,0,0",
        "2,people,1,false,2.5,1.2,0,0",
        "3,people,,false,7.5,2.2,0,180",
        "4,people,2,true,5.2,4.5,0,0",
        "5,people,2,true,6.2,4.5,0,0",
        "6,people,,false,2.5,6.5,0,0",
    ];
    assert_eq!(Snapshot::new(&scene, 0).unwrap().rows().map(|row| row.join(",")).collect::<Vec<_>>(), expected);
    let leaves = |to: Point| !scene.world.walls.blocks([5.0, to[1]].into(), to.into());
    assert_eq!([[-0.2, 2.2], [10.2, 0.5], [-1.0, 2.2], [10.2, 4.5]].map(leaves), [true, true, false, false]);
    let crowd = scene.start(0).unwrap();
    assert_eq!([0, 2, 5].map(|agent| crowd.goal(agent).x.round()), [10.0, 0.0, 10.0]);
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn detected_groups_agree_with_the_annotated_ones() {
    let data = std::env::var("EVOCROWD_DATA").unwrap();
    let pairs = |groups: Vec<Vec<String>>| -> HashSet<[String; 2]> {
        let all =
            groups.iter().flat_map(|ids| ids.iter().flat_map(move |a| ids.iter().map(move |b| [a.clone(), b.clone()])));
        all.filter(|[a, b]| a < b).collect()
    };
    for (name, fps, least) in [("zara01", 25.0, 0.9), ("eth", 15.0, 0.75)] {
        let folder = Path::new(&data).join(name);
        let tracks =
            Source { file: Some(folder.join("obsmat.txt")), fps: Some(fps), ..Source::default() }.load().unwrap();
        let annotated = pairs(read_groups(&folder.join("groups.txt"), &tracks).unwrap());
        let detected = pairs(detect_groups(&tracks).unwrap());
        let both = detected.intersection(&annotated).count() as f64;
        let (precision, recall) = (both / detected.len() as f64, both / annotated.len() as f64);
        println!("{name}: precision {precision:.2}, recall {recall:.2}");
        assert!(precision > least && recall > least);
    }
}
