//! The detector as fitness and `detect` use it, on made-up crowds.

use super::{METHODS, crowd, track, using, with_metrics};
use crate::anomaly::{Detector, Method, Rates, Settings};
use crate::random::Rng;
use crate::settings::decode;
use crate::simd::same_on_every_level;
use crate::trajectory::{Track, Tracks};

fn both(rates: Rates) -> [f64; 2] {
    [rates.outlier_rate, rates.missing_rate]
}

fn mean_rates(detector: &Detector, tests: impl ExactSizeIterator<Item = Tracks>) -> [f64; 2] {
    let count = tests.len() as f64;
    tests.map(|test| both(detector.rates(&test))).fold([0.0; 2], |mean, one| [0, 1].map(|i| mean[i] + one[i] / count))
}

#[test]
fn every_method_passes_its_own_kind_and_flags_runners() {
    for method in METHODS {
        let detector = Detector::fit(&[crowd(100, 1.3, 0)], &using(method)).unwrap();
        let own = mean_rates(&detector, (1..4_u32).map(|seed| crowd(100, 1.3, seed.into())));
        assert!(own.iter().all(|rate| (0.02..0.11).contains(rate)), "{method:?}: {own:?}");
        let runners = both(detector.rates(&crowd(100, 4.0, 1)));
        assert!(runners.iter().all(|&rate| rate > 0.8), "{method:?}: {runners:?}");
    }
}

#[test]
fn one_episode_against_twenty_of_its_kind_is_near_the_floor() {
    let episodes = Vec::from_iter((0..20).map(|seed| crowd(10, 1.3, seed)));
    for method in METHODS {
        let detector = Detector::fit(&episodes, &using(method)).unwrap();
        let own = mean_rates(&detector, (20..36_u32).map(|seed| crowd(10, 1.3, seed.into())));
        println!("{method:?}: {own:.3?}");
        assert!(own.iter().all(|rate| (0.02..0.10).contains(rate)), "{method:?}: {own:?}");
        let runners = both(detector.rates(&crowd(10, 4.0, 20)));
        // Among 90 segments, PDA's neighbours in one metric are far off in the others, even for its own kind.
        let least = if method == Method::Pda { 0.4 } else { 0.9 };
        assert!(runners[0] > 0.9 && runners[1] > least, "{method:?}: {runners:?}");
    }
}

#[test]
fn episodes_do_not_see_each_other() {
    let alone = Vec::from_iter((0..30).map(|_| Tracks::new(vec![track("same", 0.0, 5, |t| [t, 0.0, 0.0])]).unwrap()));
    let detector = Detector::fit(&alone, &with_metrics(&["nearest_distance.min"], Settings::default())).unwrap();
    let found = detector.own_outliers();
    assert!(found.segments.iter().all(|segment| segment.metrics == [3.0] && !segment.outlier));
    assert_eq!(found.segments.last().unwrap().episode, 29);
}

#[test]
fn with_as_many_persons_the_references_own_threshold_holds_in_both_directions() {
    let detector = Detector::fit(&[crowd(60, 1.3, 0)], &Settings::default()).unwrap();
    let mut brief = crowd(60, 1.3, 1);
    for track in &mut brief.tracks {
        track.times.truncate(40);
        track.positions.truncate(40);
    }
    for test in [brief, crowd(60, 2.0, 2)] {
        let found = detector.detect(&test).unwrap();
        let mut all = found.segments.iter().chain(&found.reference_segments);
        assert!(all.all(|segment| segment.outlier == (segment.raw_score > found.fits[0].threshold)));
    }
}

#[test]
fn a_uniform_crowd_has_no_outliers_but_misses_most_of_the_reference() {
    let settings = with_metrics(&["speed.mean"], Settings::default());
    let detector = Detector::fit(&[crowd(60, 1.3, 0)], &settings).unwrap();
    let robots = Tracks::new(Vec::from_iter((0..60).map(|id| track(id, 0.0, 10, |t| [1.3 * t, 0.0, 0.0])))).unwrap();
    let rates = detector.rates(&robots);
    assert!(rates.outlier_rate == 0.0 && rates.missing_rate > 0.7, "{rates:?}");
}

#[test]
fn the_quick_rates_are_those_of_the_full_detection_on_every_vector_level() {
    let (reference, test) = ([crowd(40, 1.3, 0)], crowd(25, 1.5, 1));
    for (method, pca_components) in METHODS.into_iter().zip([None, Some(3), None, Some(2)]) {
        let (rates, found) = same_on_every_level(|| {
            let detector = Detector::fit(&reference, &Settings { pca_components, ..using(method) }).unwrap();
            (detector.rates_with_distance(&test), detector.detect(&test).unwrap())
        });
        assert_eq!(both(rates), [found.outlier_rate, found.missing_rate.unwrap()]);
        assert_eq!(found.fits[0].dimensions, pca_components.unwrap_or(6));
        let mut all = found.segments.iter().chain(&found.reference_segments);
        assert!(all.all(|segment| segment.outlier == (segment.score >= 0.95 - 1e-12)), "{method:?}");
    }
}

#[test]
fn the_outlier_distance_keeps_growing_after_the_rates_are_full() {
    let detector = Detector::fit(&[crowd(40, 1.3, 0)], &Settings::default()).unwrap();
    let distances = [1.3, 4.0, 8.0].map(|pace| detector.rates_with_distance(&crowd(40, pace, 1)).outlier_distance);
    let nothing = detector.rates_with_distance(&Tracks::default()).outlier_distance;
    assert!(distances[0] < distances[1] && distances[1] < distances[2] && distances[2] < nothing);
    assert_eq!(detector.rates(&crowd(40, 1.3, 1)).outlier_distance, None);
}

#[test]
fn groups_that_swap_their_manners_pass_only_when_pooled() {
    let mixed = |names: [&str; 2], seed: u64| {
        let mut all = crowd(40, 0.8, seed);
        all.tracks.extend(crowd(40, 2.0, seed + 1).tracks.into_iter().map(|track| Track { group: 1, ..track }));
        Tracks { groups: names.map(str::to_owned).into(), ..all }
    };
    let reference = [mixed(["slow", "fast"], 0)];
    let detector = Detector::fit(&reference, &Settings::default()).unwrap();
    let swapped = mixed(["fast", "slow"], 2);
    assert!(both(detector.rates(&swapped)).iter().all(|&rate| rate > 0.95));
    assert!(both(detector.floor()).iter().all(|&rate| rate < 0.12));

    let mut reordered = swapped.clone();
    reordered.tracks.iter_mut().for_each(|track| track.group = 1 - track.group);
    let groups = detector.rates_by_group(&reordered);
    assert_eq!(Vec::from_iter(groups.iter().map(|group| group.0.as_str())), ["slow", "fast"]);
    assert_eq!(detector.detect(&reordered).unwrap().groups, groups);
    let pooled = groups[0].1.outlier_rate.midpoint(groups[1].1.outlier_rate);
    assert!((detector.rates(&reordered).outlier_rate - pooled).abs() < 1e-12 && pooled < 0.15);

    let blind = Detector::fit(&reference, &Settings { by_group: false, ..Settings::default() }).unwrap();
    assert!(blind.rates(&swapped).outlier_rate < 0.15);
    let renamed = mixed(["red", "blue"], 2);
    assert_eq!((detector.rates(&renamed), detector.rates_by_group(&renamed)), (blind.rates(&swapped), Vec::new()));
}

#[test]
fn tracks_that_cannot_be_judged_get_the_worst_rates() {
    let faults: [fn(&mut Tracks); 8] = [
        |all| all.tracks.clear(),
        |all| all.tracks = vec![track("brief", 0.0, 2, |t| [t, 0.0, 0.0]), Track::default()],
        |all| all.tracks[0].positions[3][0] = f64::NAN,
        |all| all.tracks[0].positions[3][1] = 1e300,
        |all| all.tracks[0].times[100] = f64::INFINITY,
        |all| all.tracks[0].times[100] = 1e11,
        |all| all.tracks[0].times.reverse(),
        |all| all.tracks[0].positions.truncate(5),
    ];
    for method in METHODS {
        let detector = Detector::fit(&[crowd(30, 1.3, 0)], &using(method)).unwrap();
        for fault in faults {
            let mut broken = crowd(30, 1.3, 1);
            fault(&mut broken);
            assert_eq!(both(detector.rates(&broken)), [1.0; 2]);
        }
        let mut wild = crowd(30, 1.3, 1);
        wild.tracks[0].positions[50] = [1e12, -1e12, 0.0];
        wild.tracks[1].group = 7;
        wild.tracks.push(track("once", 3.0, 0, |_| [0.0; 3]));
        assert!(both(detector.rates(&wild)).iter().all(|rate| (0.0..0.5).contains(rate)), "{method:?}");
    }
}

#[test]
fn a_crowd_in_which_all_stand_on_one_spot_is_a_reference_too() {
    let still = Tracks::new(Vec::from_iter((0..30).map(|id| track(id, 0.0, 10, |_| [0.0; 3])))).unwrap();
    for method in METHODS {
        let settings = Settings { pca_variance: Some(0.9), ..using(method) };
        assert_eq!(both(Detector::fit(std::slice::from_ref(&still), &settings).unwrap().rates(&still)), [0.0; 2]);
        let detector = Detector::fit(std::slice::from_ref(&still), &using(method)).unwrap();
        assert_eq!(both(detector.rates(&crowd(30, 1.3, 0))), [1.0; 2], "{method:?}");
    }
}

#[test]
fn a_small_reference_is_refused_with_the_size_that_would_do() {
    let refusal = |reference: &[Tracks], settings| Detector::fit(reference, settings).err().unwrap().to_string();
    let (segments, whole) = (Settings::default(), Settings { whole_tracks: true, ..Settings::default() });
    assert!(refusal(&[], &segments).contains("has 0 segments"));
    let message = refusal(&[crowd(5, 1.3, 0)], &segments);
    assert!(message.contains("45 segments of 2 s from 5 agents") && message.contains("54 from 6 agents"), "{message}");
    assert!(refusal(&[crowd(21, 1.3, 0)], &whole).contains("needs 22 from 22 agents"));
    for method in METHODS {
        for (people, settings) in [(6, &segments), (22, &whole)] {
            let floor =
                Detector::fit(&[crowd(people, 1.3, 0)], &Settings { method, ..settings.clone() }).unwrap().floor();
            assert!(both(floor).iter().all(|&rate| rate < 0.5), "{method:?}, {people}: {floor:?}");
        }
    }
}

#[test]
fn bad_settings_name_their_key() {
    for (line, words) in [
        ("alpha = 5", "`alpha`: 5 is out of range"),
        ("k = 0", "`k`: 0 is out of range"),
        ("cutoff = 5", "`cutoff`: 5 Hz"),
        ("segment = 0.1", "`segment`: 0.1 s is under 3 samples"),
        ("metrics = []", "`metrics`: the list is empty"),
        ("metrics = ['sped.mean']", "did you mean `speed`"),
        ("metrics = ['speed']", "write `speed.mean`"),
        ("metrics = ['speed.avg']", "unknown operator `avg`"),
        ("metrics = ['speed.sd', 'speed.sd']", "listed twice"),
        ("pca_components = 7", "from 1 to 6"),
        ("pca_components = 2\npca_variance = 0.9", "keep one"),
        ("least_spread.speed = 0", "`least_spread.speed`: 0 is out of range"),
        ("method = 'lpe'", "klpe"),
    ] {
        let checked = decode::<Settings>(line.parse::<toml::Table>().unwrap()).and_then(|settings| settings.check());
        let message = checked.unwrap_err().to_string();
        assert!(message.contains(words), "{line}: {message}");
    }
}

/// People stop to talk, and people walk alone, but only one stands alone.
#[test]
fn pda_finds_who_is_both_still_and_alone_where_neither_metric_does() {
    const BOTH: [&str; 2] = ["speed.mean", "nearest_distance.mean"];
    let mut found = [0; 3];
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let mut street = vec![track("loiterer", 0.0, 10, |t| [0.1 * t, -100.0, 0.0])];
        for pair in 0..75 {
            let (speed, gap) = match pair % 3 {
                0 => (rng.between(0.0, 0.2), rng.between(0.5, 1.0)),
                1 => (rng.between(1.0, 1.6), rng.between(0.5, 1.0)),
                _ => (rng.between(1.0, 1.6), 10.0),
            };
            for side in [0.0, 1.0] {
                let (speed, y) = (speed + rng.between(0.0, 0.02), 30.0 * f64::from(pair) + side * gap);
                street.push(track(format!("{pair} {side}"), 0.0, 10, |t| [speed * t, y, 0.0]));
            }
        }
        let street = [Tracks::new(street).unwrap()];
        let flagged = |metrics: &[&str]| {
            let settings =
                with_metrics(metrics, Settings { method: Method::Pda, whole_tracks: true, ..Settings::default() });
            Detector::fit(&street, &settings).unwrap().own_outliers().segments[0].outlier
        };
        for (count, metrics) in found.iter_mut().zip([&BOTH[..], &BOTH[..1], &BOTH[1..]]) {
            *count += usize::from(flagged(metrics));
        }
    }
    println!("of 20 streets: {found:?} by both metrics, by speed, by distance");
    // Either metric alone may raise a false alarm, one time in twenty.
    assert!(found[0] == 20 && found[1] <= 2 && found[2] <= 2, "{found:?}");
}
