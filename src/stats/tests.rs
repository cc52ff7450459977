use serde_json::Value;

use super::ranks::{MannWhitney, Statistic};
use super::*;

fn cases(name: &str) -> Vec<Value> {
    cases_in(include_str!("../../tests/oracles/stats.json"), name)
}

fn cases_in(oracle: &str, name: &str) -> Vec<Value> {
    let oracle: Value = serde_json::from_str(oracle).unwrap();
    let cases = oracle[name].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: &Value, tolerance: f64) {
    let expected = expected.as_f64().unwrap();
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{found} is not {expected}");
}

#[track_caller]
fn assert_tails(found: MannWhitney, expected: &Value) {
    assert_close(found.p_less, &expected["less"], 1e-6);
    assert_close(found.p_greater, &expected["greater"], 1e-6);
    assert_close(found.p_two_sided, &expected["two_sided"], 1e-6);
}

#[test]
fn mann_whitney_agrees_with_scipy() {
    for case in cases("mann_whitney") {
        let (x, y) = (numbers(&case["x"]), numbers(&case["y"]));
        let statistic = Statistic::of(&x, &y);
        assert_close(statistic.u, &case["u"], 1e-9);
        assert_tails(statistic.test(Statistic::normal_tail), &case["asymptotic"]);
        let untied = case["ties"] == false;
        if untied {
            assert_tails(statistic.test(Statistic::exact_tail), &case["exact"]);
        }
        let test = mann_whitney(&x, &y).unwrap();
        assert_close(test.a12, &case["a12"], 1e-9);
        assert_tails(test, &case[if untied && x.len().min(y.len()) <= 8 { "exact" } else { "asymptotic" }]);
    }
}

#[test]
fn holm_agrees_with_statsmodels() {
    for case in cases("holm") {
        let p = numbers(&case["p"]);
        for (index, adjusted) in holm(&p, p.len()).into_iter().enumerate() {
            assert_close(adjusted, &case["adjusted"][index], 1e-9);
        }
    }
    assert_eq!(holm(&[0.125, 0.0625], 4), [0.375, 0.25]);
}

#[test]
fn friedman_agrees_with_scipy() {
    for case in cases("friedman") {
        let blocks: Vec<Vec<f64>> = case["blocks"].as_array().unwrap().iter().map(numbers).collect();
        let test = friedman(&blocks).unwrap();
        assert_close(test.statistic, &case["statistic"], 1e-9);
        assert_close(test.p, &case["p"], 1e-6);
        for (index, &rank) in test.mean_ranks.iter().enumerate() {
            assert_close(rank, &case["mean_ranks"][index], 1e-9);
        }
    }
}

#[test]
fn the_interval_of_the_mean_agrees_with_scipy() {
    for case in cases("mean_ci95") {
        let summary = Summary::of(numbers(&case["x"])).unwrap();
        assert_close(summary.mean, &case["mean"], 1e-9);
        assert_close(summary.sd.unwrap(), &case["sd"], if summary.mean > 1e7 { 1e-6 } else { 1e-9 });
        assert_close(summary.ci95.unwrap()[0], &case["low"], 1e-9);
        assert_close(summary.ci95.unwrap()[1], &case["high"], 1e-9);
    }
}

#[test]
fn the_interval_of_a_large_sample_tends_to_the_normal_one() {
    let summary = Summary::of((0..100_000).map(|index| f64::from(index % 2))).unwrap();
    let t = (summary.ci95.unwrap()[1] - summary.mean) / summary.sd.unwrap() * 100_000_f64.sqrt();
    assert!((t - 1.959_987_7).abs() < 1e-5, "{t}");
}

#[test]
fn tiny_and_flat_samples_give_no_false_certainty() {
    assert_eq!(Summary::of([]), None);
    assert_eq!(Summary::of([2.0]).unwrap().ci95, None);
    assert_eq!(Summary::of([0.1; 3]).unwrap().ci95, Some([0.1, 0.1]));
    assert_eq!(Summary::of([4.0, 1.0, 2.0, 9.0]).unwrap().median, 3.0);
    assert_eq!(mann_whitney(&[], &[1.0]), None);
    assert_eq!(smallest_p(3, 3), 0.05);
    assert_eq!(friedman(&[vec![1.0, 1.0], vec![2.0, 2.0]]).unwrap().p, 1.0);
    assert_eq!(mann_whitney(&[f64::INFINITY; 2], &[1.0, f64::INFINITY]).unwrap().a12, 0.75);
}

/// The answers that `tests/oracles/make_inference.py` wrote.
fn inference(name: &str) -> Vec<Value> {
    cases_in(include_str!("../../tests/oracles/inference.json"), name)
}

#[test]
fn wilcoxon_agrees_with_scipy() {
    for case in inference("wilcoxon") {
        let pairs = Vec::from_iter(numbers(&case["x"]).into_iter().zip(numbers(&case["y"])).map(<[f64; 2]>::from));
        let test = wilcoxon(&pairs);
        assert_close(test.p_less, &case["less"], 1e-9);
        assert_close(test.p_greater, &case["greater"], 1e-9);
        assert_close(test.p_two_sided, &case["two_sided"], 1e-9);
    }
}

#[test]
fn a_failure_loses_its_pair_and_two_failures_tie() {
    let failed = f64::INFINITY;
    let test = wilcoxon(&[[1.0, failed], [failed, failed], [1.0, 2.0], [f64::MIN, f64::MAX]]);
    assert_eq!((test.p_less, test.p_greater, test.p_two_sided), (0.125, 1.0, smallest_paired_p(3)));
    assert_eq!(wilcoxon(&[[2.0, 2.0]; 60]).p_two_sided, 1.0);
}

#[test]
fn nemenyi_agrees_with_scipy_and_scikit_posthocs() {
    for case in inference("nemenyi") {
        let blocks: Vec<Vec<f64>> = case["blocks"].as_array().unwrap().iter().map(numbers).collect();
        let ranks = friedman(&blocks).unwrap().mean_ranks;
        let test = Nemenyi { treatments: ranks.len(), blocks: blocks.len() };
        assert_close(test.critical_difference(0.05), &case["critical_difference"], 1e-8);
        for (rank, expected) in ranks.iter().zip(numbers(&case["p_against_first"])) {
            // SciPy subtracts from 1, so its small values are not known better than this.
            assert!((test.p(rank - ranks[0]) - expected).abs() < 1e-10, "{rank} of {ranks:?}");
        }
    }
}

#[test]
fn the_interval_of_the_median_agrees_with_scipy() {
    for case in inference("median") {
        let values = numbers(&case["x"]);
        let ends = median_interval(values.clone(), 1).unwrap();
        for (end, bracket) in ends.into_iter().zip([&case["low"], &case["high"]].map(numbers)) {
            assert!((bracket[0] - 1e-9..=bracket[1] + 1e-9).contains(&end), "{end} is not in {bracket:?}");
        }
        assert_eq!(median_interval(values.into_iter().rev(), 1), Some(ends));
    }
    assert_eq!(median_interval([1.0], 1), None);
    assert_eq!(median_interval([f64::MAX, f64::MIN], 1), Some([f64::MIN, f64::MAX]));
}

#[test]
fn running_times_agree_with_iohinspector() {
    for case in inference("running_times") {
        let runs: Vec<Vec<(u64, f64)>> = serde_json::from_value(case["runs"].clone()).unwrap();
        let (range, budget) = (numbers(&case["range"]), case["budget"].as_u64().unwrap());
        let (targets, mut all) = (targets(range[0], range[1]), Vec::new());
        assert_eq!(targets.len(), numbers(&case["targets"]).len());
        for (index, &target) in targets.iter().enumerate() {
            assert_close(target, &case["targets"][index], 1e-9);
            let times = Vec::from_iter(runs.iter().map(|steps| running_time(steps, target)));
            match expected_running_time(times.iter().copied(), budget) {
                Some(ert) => assert_close(ert, &case["ert"][index], 1e-12),
                None => assert!(case["ert"][index].is_null()),
            }
            all.extend(times);
        }
        assert_close(Ecdf::of(&all).at(budget as f64), &case["share_reached"], 1e-12);
    }
    let ecdf = Ecdf::of(&[Some(20), None, Some(10), Some(20)]);
    assert_eq!([9.0, 10.0, 19.0, 20.0].map(|time| ecdf.at(time)), [0.0, 0.25, 0.25, 0.75]);
    assert_eq!(targets(3.0, 3.0), [3.0]);
    assert!(targets(f64::MAX, f64::MIN).iter().all(|target| target.is_finite()));
}

#[test]
fn a_lucky_value_that_is_lost_again_reaches_no_target() {
    let steps = kept([(10, 9.0), (20, 2.0), (30, 6.0), (40, 6.0), (50, 3.0), (60, 4.0)]);
    assert_eq!(steps, [(10, 9.0), (20, 6.0), (50, 4.0)]);
    assert_eq!([9.0, 6.0, 5.0, 3.0].map(|target| running_time(&steps, target)), [Some(10), Some(20), Some(50), None]);
}
