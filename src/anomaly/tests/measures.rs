//! Each measure and operator, on motion whose answer is known.

use super::{crowd, track, with_metrics};
use crate::anomaly::metric::{Measure, Operator};
use crate::anomaly::segments::Segments;
use crate::anomaly::{Scale, Settings};
use crate::geometry::Geometry;
use crate::simd::same_on_every_level;
use crate::trajectory::{Track, Tracks};

fn measure(tracks: &Tracks, metrics: &[&str], settings: Settings) -> Segments {
    Segments::measure(std::slice::from_ref(tracks), &with_metrics(metrics, settings), None).unwrap()
}

/// Checks the metrics of the first track's third segment, from 2.0 to 3.9 s, with no filter.
#[track_caller]
fn assert_metrics(tracks: &Tracks, expected: &[(&str, f64)]) {
    for &(metric, expected) in expected {
        let actual = measure(tracks, &[metric], Settings { cutoff: 0.0, ..Settings::default() }).points.row(2)[0];
        assert!((actual - expected).abs() < 2e-3 * expected.max(0.1), "{metric} is {actual}, not {expected}");
    }
}

fn tracks(tracks: impl Into<Vec<Track>>) -> Tracks {
    Tracks::new(tracks.into()).unwrap()
}

#[test]
fn a_circle_has_its_speed_acceleration_and_curvature_in_any_plane() {
    for (flat, upright) in [(1.0, 0.0), (0.6, 0.8)] {
        let circle = |t: f64| {
            let (sin, cos) = libm::sincos(0.5 * t);
            [4.0 * cos, 4.0 * sin * flat, 4.0 * sin * upright]
        };
        let chord = 8.0 * libm::sin(0.25 * 1.9);
        assert_metrics(
            &tracks([track("a", 0.0, 10, circle)]),
            &[
                ("speed.mean", 2.0),
                ("speed.sum", 4.0),
                ("speed.sd", 0.0),
                ("acceleration.mean", 1.0),
                ("curvature.mean", 0.25),
                ("turn_rate.max", 0.5),
                ("displacement.max", chord),
                ("nearest_distance.min", 3.0),
                ("neighbors.max", 0.0),
            ],
        );
    }
}

#[test]
fn operators_reduce_a_steady_acceleration() {
    let sd = 0.1 * (399.0_f64 / 12.0).sqrt();
    assert_metrics(
        &tracks([track("a", 0.0, 10, |t| [0.5 * t * t, 0.0, 0.0])]),
        &[("speed.min", 2.0), ("speed.max", 3.9), ("speed.mean", 2.95), ("speed.sd", sd), ("curvature.max", 0.0)],
    );
}

#[test]
fn shuffling_on_the_spot_is_not_a_sharp_curve() {
    let shuffle = track("a", 0.0, 10, |t| [0.1 * libm::cos(0.3 * t), 0.1 * libm::sin(0.3 * t), 0.0]);
    assert_metrics(&tracks([shuffle]), &[("curvature.mean", 0.03 * 0.009 / 0.027), ("turn_rate.mean", 0.003)]);
}

#[test]
fn neighbours_are_those_who_are_there_at_the_same_time() {
    let walker = |id, start, y: f64, z: f64| track(id, start, 10, move |t| [t, y, z]);
    let standing = track("stands", 0.0, 10, |_| [2.95, -1.5, 0.0]);
    let scene =
        tracks([walker("a", 0.0, 0.0, 0.0), walker("above", 0.0, 0.6, 0.8), standing, walker("late", 20.0, 0.0, 0.0)]);
    assert_metrics(
        &scene,
        &[
            ("nearest_distance.mean", 1.0),
            ("nearest_speed_difference.max", 0.0),
            ("neighbors.mean", 2.0),
            ("neighborhood_speed.mean", 2.0 / 3.0),
            ("neighborhood_velocity_difference.mean", 0.5),
        ],
    );
    let brief = track("shorter than a segment", 2.5, 1, |_| [3.0, 0.4, 0.0]);
    assert_metrics(
        &tracks([walker("a", 0.0, 0.0, 0.0), brief]),
        &[("nearest_distance.min", 0.4), ("nearest_speed_difference.max", 1.0)],
    );
}

#[test]
fn the_sweep_and_the_tree_find_the_same_nearest_agents() {
    let metrics = ["nearest_distance.mean", "nearest_speed_difference.mean"];
    let small = crowd(60, 1.3, 1);
    let mut large = small.clone();
    large.tracks.extend((0..5000).map(|n| track(format!("far {n}"), 3.0, 1, |_| [f64::from(n), 50.0, 0.0])));
    let [small, large] =
        [small, large].map(|tracks| same_on_every_level(|| measure(&tracks, &metrics, Settings::default()).points));
    assert_eq!(large.of(|person| person < 60), small);
}

#[test]
fn the_way_out_is_no_wall_and_tracks_without_a_plan_get_the_references() {
    let mut corridor = tracks([track("a", 0.0, 4, |t| [0.5 + t, 1.5, 0.0])]);
    let settings = with_metrics(&["wall_distance.min"], Settings::default());
    let bare = [corridor.clone()];
    assert!(Segments::measure(&bare, &settings, None).err().unwrap().to_string().contains("needs walls"));
    let plan = Geometry::from_wkt("POLYGON ((0 0, 5 0, 5 4, 0 4, 0 0))").unwrap();
    corridor.geometry = Some(Geometry { openings: Some([0.0, 5.0].map(|x| [[x, 0.0], [x, 4.0]]).into()), ..plan });
    assert_metrics(&corridor, &[("wall_distance.min", 1.5)]);
    let reference = Segments::measure(&[corridor], &settings, None).unwrap();
    assert_eq!(Segments::measure(&bare, &settings, Some(&reference)).unwrap().points, reference.points);
}

#[test]
fn segments_overlap_by_half_on_one_clock_whatever_the_frame_rate() {
    let times = vec![100.04, 101.0, 104.52];
    let uneven = tracks([Track::new("a", times.clone(), &Vec::from_iter(times.iter().map(|&t| [1.5 * t, 0.0])))]);
    let spans =
        |settings| Vec::from_iter(measure(&uneven, &["speed.mean"], settings).spans.iter().map(|s| (s.start, s.end)));
    assert_eq!(spans(Settings::default()), [(100.1, 102.0), (101.1, 103.0), (102.1, 104.0)]);
    assert_eq!(spans(Settings { overlap: 0.0, ..Settings::default() }), [(100.1, 102.0), (102.1, 104.0)]);
    assert_eq!(spans(Settings { whole_tracks: true, ..Settings::default() }), [(100.1, 104.5)]);
    assert_metrics(&uneven, &[("speed.mean", 1.5), ("speed.sd", 0.0)]);
}

#[test]
fn the_filter_takes_out_the_sway_of_a_head() {
    let sway = tracks([track("a", 0.0, 20, |t| [1.3 * t, 0.05 * libm::sin(std::f64::consts::TAU * 0.8 * t), 0.0])]);
    let acceleration =
        |cutoff| measure(&sway, &["acceleration.mean"], Settings { cutoff, ..Settings::default() }).points.row(8)[0];
    assert!(acceleration(0.0) > 0.7 && acceleration(0.4) < 0.05);
}

#[test]
fn every_default_of_a_larger_body_scales_with_its_measure() {
    let names = Measure::ALL.map(|measure| format!("{}.{}", measure.name(), Operator::Mean.name()));
    let person = Settings { metrics: names.into(), ..Settings::default() }.resolved(Scale::PEDESTRIAN);
    assert_eq!((person.distance_cap, person.speed_floor, person.k), (Some(3.0), Some(0.3), Some(10)));
    assert!(person.least_spread.values().all(|&spread| spread == 0.02));
    assert_eq!(person.resolved(Scale::new(1.0, 15.0)), person);

    // The same scene, four times as large and twice as fast, is the same in units of the least spreads.
    let pace =
        Settings { metrics: person.metrics.clone(), rate: 5.0, cutoff: 0.2, segment: 4.0, ..Settings::default() };
    let giant = pace.resolved(Scale::new(1.2, 2.8));
    let in_spreads = |size: f64, slowness: f64, settings: &Settings| {
        let mut scene = crowd(20, 0.3, 1);
        for track in &mut scene.tracks {
            track.times.iter_mut().for_each(|time| *time *= slowness);
            track.positions.as_flattened_mut().iter_mut().for_each(|value| *value *= size);
        }
        scene.geometry = Some(Geometry { lines: vec![vec![[0.0, 0.0], [9.0 * size, 0.0]]], ..Geometry::default() });
        let segments = Segments::measure(&[scene], settings, None).unwrap();
        Vec::from_iter(
            segments
                .columns()
                .map(|(metric, values)| values.iter().sum::<f64>() / settings.least_spread(metric.measure)),
        )
    };
    for (small, large) in in_spreads(1.0, 1.0, &person).into_iter().zip(in_spreads(4.0, 2.0, &giant)) {
        assert!((large / small - 1.0).abs() < 1e-6, "{small} and {large}");
    }
}
