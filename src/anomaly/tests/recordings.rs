//! The figures of docs/detector.md, on real recordings. `--nocapture` prints them.

use std::path::Path;

use super::{METHODS, with_metrics};
use crate::anomaly::{Detection, Detector, Method, Settings};
use crate::trajectory::{ReadOptions, Tracks, Unit};

fn recording(name: &str, fps: Option<f64>, unit: Option<Unit>) -> [Tracks; 1] {
    let folder = std::env::var("EVOCROWD_DATA").expect("set EVOCROWD_DATA to the folder of recordings");
    [Tracks::read(Path::new(&folder).join(name), &ReadOptions { fps, unit, ..ReadOptions::default() }).unwrap()]
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn half_the_people_against_the_other_half_are_about_alpha_for_every_method() {
    let centimetres = Some("cm".parse().unwrap());
    let mut floors = Vec::new();
    for (name, fps) in [
        ("bottleneck_250/b250.txt", 25.0),
        ("corridor_uni/uo-100-180-180.txt", 16.0),
        ("corridor_bi/bi_corr_400_b_03.txt", 25.0),
    ] {
        let people = recording(name, Some(fps), centimetres);
        for method in METHODS {
            let floor = Detector::fit(&people, &Settings { method, ..Settings::default() }).unwrap().floor();
            println!("{name} {method:?}: {:.3} outliers, {:.3} missing", floor.outlier_rate, floor.missing_rate);
            floors.extend([floor.outlier_rate, floor.missing_rate]);
        }
    }
    assert!(floors.iter().all(|floor| (0.03..=0.08).contains(floor)), "{floors:?}");
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn a_tenth_of_the_dyads_keeps_the_scores_of_zaras_tracks() {
    let zara = recording("zara01/obsmat.txt", Some(25.0), None);
    let six = Settings { method: Method::Pda, whole_tracks: true, ..Settings::default() };
    let four =
        with_metrics(&["speed.mean", "acceleration.mean", "curvature.mean", "nearest_distance.mean"], six.clone());
    for settings in [four, six] {
        let detect = |dyad_share, seed| {
            Detector::fit(&zara, &Settings { dyad_share, seed, ..settings.clone() }).unwrap().own_outliers()
        };
        let exact = detect(1.0, 0);
        assert_eq!(exact.fits[0].dyads, Some((10_878, 10_878)));
        let error = |sampled: Detection| {
            let gaps = sampled.segments.iter().zip(&exact.segments).map(|(a, b)| a.raw_score - b.raw_score);
            (gaps.map(|gap| gap * gap).sum::<f64>() / exact.segments.len() as f64).sqrt()
        };
        let errors = Vec::from_iter((0..20).map(|seed| error(detect(0.1, seed))));
        let (mean, worst) = (errors.iter().sum::<f64>() / 20.0, errors.iter().copied().fold(0.0, f64::max));
        println!("{} metrics: RMSE {mean:.3} on average, {worst:.3} at worst", settings.metrics.len());
        assert!(mean < 0.05);
    }
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn pda_on_zaras_segments_keeps_to_its_limit_of_dyads() {
    let settings = Settings { method: Method::Pda, ..Settings::default() };
    let found = Detector::fit(&recording("zara01/obsmat.txt", Some(25.0), None), &settings).unwrap().own_outliers();
    let (used, all) = found.fits[0].dyads.unwrap();
    assert!(used == settings.max_dyads && all > 1_000_000, "{used} of {all}");
    assert!((0.04..=0.05).contains(&found.outlier_rate));
}
