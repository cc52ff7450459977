use serde_json::Value;

use super::ranks::{MannWhitney, Statistic};
use super::*;

fn cases(name: &str) -> Vec<Value> {
    let oracle: Value = serde_json::from_str(include_str!("../../tests/oracles/stats.json")).unwrap();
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
