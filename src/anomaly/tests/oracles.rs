//! Agreement with SciPy, scikit-learn and moocore, and with plain definitions where the fast code differs most.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::anomaly::baseline::Calibration;
use crate::anomaly::filter::Butterworth;
use crate::anomaly::method::{Model, Persons};
use crate::anomaly::pareto::Fronts;
use crate::anomaly::pda;
use crate::anomaly::points::{NOBODY, Points};
use crate::anomaly::space::Pca;
use crate::anomaly::svm::Svm;
use crate::anomaly::tree::Tree;
use crate::anomaly::{Method, Settings};
use crate::random::Rng;
use crate::simd::same_on_every_level;
use crate::stats::sorted;

fn get<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn outliers(key: &str) -> Vec<Value> {
    get(&serde_json::from_str::<Value>(include_str!("../../../tests/oracles/outliers.json")).unwrap()[key])
}

/// Each row is a person of its own.
fn points_of(rows: &[Vec<f64>]) -> Points {
    let mut points = Points::new(rows[0].len());
    rows.iter().zip(0..).for_each(|(row, person)| points.push(row.iter().copied(), person));
    points
}

fn points(rows: &Value) -> Points {
    points_of(&get::<Vec<_>>(rows))
}

#[track_caller]
fn assert_close(actual: impl IntoIterator<Item = f64>, expected: &Value, tolerance: f64) {
    let (actual, expected) = (Vec::from_iter(actual), get::<Vec<f64>>(expected));
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
    }
}

#[test]
fn the_filter_agrees_with_scipy() {
    let oracle: Value = serde_json::from_str(include_str!("../../../tests/oracles/filter.json")).unwrap();
    for case in oracle["cases"].as_array().unwrap() {
        let mut track: Vec<_> = get::<Vec<[f64; 2]>>(&case["track"]).iter().map(|&[x, y]| [x, y, 0.0]).collect();
        let filter = Butterworth::new(get(&case["cutoff"]), get(&case["sample_rate"]));
        filter.smooth(&mut track, get(&oracle["padlen"]), &mut Vec::new());
        let expected = get::<Vec<Vec<f64>>>(&case["filtered"]).concat();
        assert_close(track.iter().flat_map(|&[x, y, _]| [x, y]), &expected.into(), 1e-9);
    }
}

#[test]
fn neighbour_distances_and_p_values_agree_with_scikit_learn() {
    for set in outliers("sets") {
        let (train, test) = (points(&set["train"]), points(&set["test"]));
        for case in set["knn"].as_array().unwrap() {
            let scorer = Model::Klpe { k: get(&case["k"]) }.scorer(&train);
            let (own, scores) = (scorer.scores(&train, Persons::Shared), scorer.scores(&test, Persons::Different));
            assert_close(own.clone(), &case["train_distance"], 1e-9);
            assert_close(scores.clone(), &case["test_distance"], 1e-9);
            let calibration = Calibration::new(own, 0.05).unwrap();
            assert_close(scores.iter().map(|&score| calibration.p_value(score)), &case["test_p"], 1e-9);
            let anomalous = get::<Vec<f64>>(&case["test_p"]).into_iter().filter(|&p| p <= 0.05).count();
            assert_eq!(scorer.count_above(&test, calibration.threshold), anomalous);
        }
    }
}

#[test]
fn the_svm_agrees_with_scikit_learn_on_every_vector_level() {
    for set in outliers("sets") {
        let train = points(&set["train"]);
        for case in set["svm"].as_array().unwrap() {
            for (queries, key) in [(&train, "train_decision"), (&points(&set["test"]), "test_decision")] {
                let (rho, decisions) = same_on_every_level(|| {
                    let svm = Svm::train(&train, get(&case["nu"]), get(&case["gamma"]));
                    (svm.rho, Vec::from_iter(queries.rows().map(|query| svm.support_at(query) - svm.rho)))
                });
                assert!((rho - get::<f64>(&case["rho"])).abs() < 2e-3);
                assert_close(decisions, &case[key], 2e-3);
            }
        }
    }
}

#[test]
fn principal_components_agree_with_scikit_learn() {
    for set in outliers("sets") {
        let (train, expected) = (points(&set["train"]), &set["pca"]);
        let pca = Pca::fit(&train);
        assert_close(pca.mean.clone(), &expected["mean"], 1e-8);
        assert_close(pca.variances.clone(), &expected["explained_variance"], 1e-8);
        for (index, component) in pca.components.iter().enumerate() {
            let expected = &expected["components"][index];
            let sign = (component[0] * get::<f64>(&expected[0])).signum();
            assert_close(component.iter().map(|entry| sign * entry), expected, 1e-8);
        }
        let first: f64 = get(&expected["explained_variance_ratio"][0]);
        let kept = |share| Pca::reduction(&train, &Settings { pca_variance: Some(share), ..Settings::default() });
        assert_eq!([first - 1e-6, first + 1e-6].map(|share| kept(share).unwrap().project(&train).dims), [1, 2]);
    }
}

#[test]
fn pareto_ranks_agree_with_moocore_on_every_vector_level() {
    for case in outliers("pareto") {
        let train = points(&case["train"]);
        let dyads = pda::dyads(&train, pda::pairs(train.len()) as usize, 0);
        let found = same_on_every_level(|| {
            let (fronts, ranks) = Fronts::new(&dyads, train.dims);
            (fronts.count(), ranks)
        });
        assert_eq!(found, (get(&case["fronts"]), get(&case["ranks"])));
    }
}

#[test]
fn a_new_dyad_belongs_to_the_first_front_with_nothing_that_dominates_it() {
    let mut rng = Rng::new(1);
    for dims in [1, 2, 3, 6] {
        let mut draw = |rows: usize| Vec::from_iter((0..rows * dims).map(|_| rng.below(30) as f32));
        let (dyads, queries) = (draw(5000), draw(100));
        let (fronts, ranks) = Fronts::new(&dyads, dims);
        let first_free_front = |query: &[f32]| {
            let dominates = |dyad: &[f32]| dyad != query && dyad.iter().zip(query).all(|(a, b)| a <= b);
            let taken = Vec::from_iter(dyads.chunks(dims).zip(&ranks).filter(|row| dominates(row.0)).map(|row| *row.1));
            (1..).find(|rank| !taken.contains(rank)).unwrap()
        };
        for query in queries.chunks(dims) {
            assert_eq!(fronts.depth(query, &mut Vec::new()), first_free_front(query));
        }
        assert!(dyads.chunks(dims).zip(&ranks).take(100).all(|(dyad, &rank)| rank == first_free_front(dyad)));
    }
}

#[test]
fn sampled_dyads_are_distinct_pairs() {
    // Every difference of two powers of two is another number.
    let train = points_of(&Vec::from_iter((0..20).map(|power| vec![f64::from(1 << power)])));
    let all = pda::dyads(&train, 190, 0);
    let mut some = pda::dyads(&train, 77, 1);
    assert_ne!(some, pda::dyads(&train, 77, 2));
    some.sort_by(f32::total_cmp);
    some.dedup();
    assert_eq!(some.iter().filter(|dyad| all.contains(dyad)).count(), 77);
}

#[test]
fn the_tree_agrees_with_a_full_scan_at_every_size_and_with_ties() {
    let mut rng = Rng::new(2);
    for (count, dims) in [(1, 1), (31, 2), (33, 6), (256, 3), (257, 1), (2049, 6), (3000, 2)] {
        let mut train = Points::new(dims);
        (0..count).for_each(|row| train.push((0..dims).map(|_| (rng.normal() * 8.0).round()), row / 5));
        let queries = train.of(|person| person < 8);
        let scan = |query: &[f64], person: u32| {
            let squared = |row: &[f64]| row.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
            sorted(train.iter().filter(|other| other.1 != person).map(|other| squared(other.0)))
        };
        let tree = Tree::new(&train);
        let mut searcher = tree.searcher();
        for (query, person) in queries.iter() {
            let all = scan(query, person);
            let nearest = same_on_every_level(|| searcher.nearest(query, 7, person).to_vec());
            assert!(nearest.iter().map(|one| one.squared_distance).eq(all.iter().copied().take(7)));
            let padded = all.iter().copied().chain([f64::INFINITY; 19]).take(19);
            assert_eq!(
                same_on_every_level(|| searcher.squared_distances(query, 19, person).to_vec()),
                Vec::from_iter(padded)
            );
            assert_eq!(searcher.within(query, 5.0, person).len(), all.partition_point(|&squared| squared <= 25.0));
        }
        for radius in [0.0, 2.0_f64, 13.0, 150.0].map(f64::sqrt) {
            let isolated = |query: &&[f64]| scan(query, NOBODY).get(6).is_none_or(|squared| squared.sqrt() > radius);
            assert_eq!(searcher.count_isolated(&queries, 7, radius), queries.rows().filter(isolated).count());
        }
    }
}

#[test]
fn k_grows_until_the_clusters_connect() {
    let line = |x: i32| vec![f64::from(x % 8) + 100.0 * f64::from(x / 8)];
    let clusters = points_of(&Vec::from_iter((0..48).map(line)));
    for method in [Method::Knn, Method::Pda] {
        let k = |max_k| Model::fit(&clusters, &Settings { method, max_k, ..Settings::default() }).ks().to_vec();
        assert_eq!([k(20), k(5)], [[8], [5]]);
    }
}
