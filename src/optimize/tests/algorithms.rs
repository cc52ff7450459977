//! What sets each algorithm and option apart.

use std::f64::consts::{PI, TAU};

use super::*;
use crate::random::Rng;

/// Of condition 1e6 around (1, ..., 1). Rotated, it is the ellipsoid of `examples/functions.rs`.
fn ellipsoid(x: &[f64], rotated: bool) -> f64 {
    let n = x.len() as f64;
    let axis = |i: usize| {
        let along = |(j, x): (usize, &f64)| (x - 1.0) * libm::cos(PI / n * (i as f64 + 0.5) * (j as f64 + 0.5));
        let y = if rotated { (2.0 / n).sqrt() * x.iter().enumerate().map(along).sum::<f64>() } else { x[i] - 1.0 };
        libm::pow(1e6, i as f64 / (n - 1.0)) * y * y
    };
    (0..x.len()).map(axis).sum()
}

/// The median of five seeds' evaluations to reach 1e-8 in ten dimensions.
fn median_evaluations(name: &str, settings: &str, f: impl Fn(&[f64]) -> f64) -> u64 {
    let (algorithm, space) = (algorithm(name, settings).set("sigma", 0.005).unwrap(), cube(10, -50.0, 50.0, 0.0));
    let run =
        |seed| minimize(&algorithm, &space, seed, Stop::after(20_000).or_at(1e-8), |genome| f(&genome.parameters));
    let mut counts = [0, 1, 2, 3, 4].map(|seed| run(seed).unwrap().evaluations);
    counts.sort_unstable();
    counts[2]
}

#[test]
fn both_cmaes_need_at_most_a_fifth_more_evaluations_than_pycma() {
    // pycma's medians, from benches/progress.py.
    for (settings, pycma) in [("active = false", 5_405), ("active = true", 3_951)] {
        for name in ["cmaes", "cmaes-eigen"] {
            let evaluations = median_evaluations(name, settings, |x| ellipsoid(x, true));
            assert!(evaluations < pycma * 6 / 5, "{name}, {settings}: {evaluations}");
        }
    }
}

#[test]
fn diagonal_cmaes_is_faster_on_a_separable_function() {
    let evaluations = |settings| median_evaluations("cmaes", settings, |x| ellipsoid(x, false));
    assert!(evaluations("diagonal = true") < evaluations("") * 2 / 3);
}

#[test]
fn restarts_find_the_global_minimum_of_rastrigin() {
    let rastrigin =
        |genome: &Genome| genome.parameters.iter().map(|x| x * x + 10.0 - 10.0 * libm::cos(TAU * x)).sum::<f64>();
    let best = |settings| {
        let stop = Stop::after(60_000).or_at(1e-6);
        minimize(&algorithm("cmaes", settings), &cube(5, -5.0, 5.0, 3.0), 1, stop, rastrigin).unwrap().score.fitness
    };
    assert!(best("restarts = true") <= 1e-6 && best("") > 0.9);
}

#[test]
fn a_floor_on_sigma_keeps_the_steps_that_wide() {
    let spread = |settings| {
        let mut search = Search::new(&algorithm("cmaes", settings), &cube(3, -0.5, 0.5, 0.4), 1).unwrap();
        let late = advance(&mut search, 300, sphere).split_off(1500);
        (late.iter().map(sphere).sum::<f64>() / (3 * late.len()) as f64).sqrt()
    };
    assert!((0.01..0.04).contains(&spread("min_sigma = 0.01")) && spread("") < 1e-9);
}

#[test]
fn cmaes_outlives_convergence_divergence_and_noise() {
    let space =
        Space::new().network(Shape::new("net", ["a", "b"], ["out"])).parameter(Parameter::new("x", 0.0, 1.0, 0.5));
    let weights = |genome: &Genome| [0, 1, 2].map(|i| f64::from(genome.networks[0].program().2[i]));
    let functions: [fn([f64; 3]) -> f64; 4] = [
        |[a, b, c]| a * a + b * b + c * c,
        |[a, b, _]| a + b,
        |[a, b, _]| (a - b).abs(),
        |[a, ..]| libm::sin(1e15 * a),
    ];
    for algorithm in all().iter().filter(|algorithm| algorithm.name().starts_with("cmaes")) {
        for f in functions {
            let mut search = Search::new(algorithm, &space, 1).unwrap();
            let mut evaluations = 0;
            while evaluations < 30_000 {
                let asked = advance(&mut search, 1, |genome| f(weights(genome)));
                assert!(asked.iter().flat_map(weights).all(f64::is_finite), "{algorithm:?}");
                evaluations += asked.len();
            }
            Search::restore(algorithm, &space, &search.save()).unwrap();
        }
    }
}

#[test]
fn a_converged_cmaes_still_tries_neighbouring_integers() {
    let space = cube(2, -1.0, 1.0, 0.5).parameter(Parameter::new("count", 0.0, 9.0, 5.0).integer());
    let late = advance(&mut Search::new(&algorithm("cmaes", ""), &space, 1).unwrap(), 400, sphere).split_off(1000);
    let away = late.iter().filter(|genome| genome.parameters[2] != 0.0).count();
    assert!(away > 0 && away < late.len() / 4, "{away} of {}", late.len());
}

#[test]
fn linear_ranking_draws_rank_r_with_weight_n_minus_r() {
    let (mut rng, mut counts) = (Rng::new(1), [0.0_f64; 4]);
    (0..100_000).for_each(|_| counts[rank::pick(4, &mut rng)] += 1e-5);
    assert!(counts.iter().zip([0.4, 0.3, 0.2, 0.1]).all(|(share, expected)| (share - expected).abs() < 0.005));
    assert!((0..100).map(|_| rank::pick_two(2, &mut rng)).all(|(a, b)| a != b));
}

#[test]
fn failures_do_not_enter_a_mean() {
    assert_eq!(rank::mean([1.0, rank::FAILED, 3.0].into_iter()), 2.0);
    assert_eq!(rank::mean([rank::FAILED].into_iter()), rank::FAILED);
}

#[test]
fn esp_tries_each_neuron_five_times() {
    let space = Space::new().network(Shape::new("net", ["a"], ["out"]).hidden([2]));
    let trials = Search::new(&algorithm("esp", ""), &space, 1).unwrap().ask();
    let uses = |genes: std::ops::Range<usize>| {
        let neuron = |genome: &Genome| genome.networks[0].program().2[genes.clone()].to_vec();
        trials.iter().map(|one| trials.iter().filter(|other| neuron(other) == neuron(one)).count()).collect::<Vec<_>>()
    };
    assert!([0..2, 2..4, 4..7].into_iter().flat_map(uses).all(|count| count == 5));
    assert_eq!(uses(0..7).iter().max(), Some(&1));
}

/// ZDT1 of Zitzler, Deb and Thiele (2000), with its second objective split in two terms. The front is 1 - sqrt(x).
fn zdt1_front(settings: &str) -> Result<Vec<(Genome, Score)>> {
    let space = cube(6, 0.0, 1.0, 0.5).objectives(["task", "outlier_rate", "missing_rate"]);
    let mut search = Search::new(&algorithm("nsga2", settings).set("population", 40)?, &space, 1)?;
    let score = |genome: &Genome| {
        let (x, g) = (genome.parameters[0], 1.0 + 1.8 * genome.parameters[1..].iter().sum::<f64>());
        Score::from_objectives(vec![x, g, -(x * g).sqrt()])
    };
    for _ in 0..300 {
        let scores: Vec<Score> = search.ask().iter().map(score).collect();
        search.tell(&scores)?;
    }
    assert!(search.front().iter().all(|(genome, told)| score(genome) == *told));
    Ok(search.front())
}

#[test]
fn nsga2_spreads_along_the_known_front() {
    let front = zdt1_front("objectives = ['task', 'outlier_rate + missing_rate']").unwrap();
    let mut tasks: Vec<f64> = front.iter().map(|(_, score)| score.objectives[0]).chain([0.0, 1.0]).collect();
    tasks.sort_by(f64::total_cmp);
    assert!(tasks.windows(2).all(|pair| pair[1] - pair[0] < 0.1));
    for (_, Score { objectives, .. }) in &front {
        assert!(objectives[1] + objectives[2] - (1.0 - objectives[0].sqrt()) < 0.02, "{objectives:?}");
    }
    assert!(front.is_sorted_by_key(|(_, score)| score.fitness));
    assert_eq!(zdt1_front("objectives = ['task']").unwrap(), front);
}

#[test]
fn nsga2_refuses_objectives_that_it_cannot_place() {
    let refusal = |settings| zdt1_front(settings).unwrap_err().to_string();
    assert!(refusal("objectives = ['outlier']").starts_with("`objectives`: unknown objective `outlier`"));
    assert!(refusal("objectives = ['task', 'task + missing_rate']").contains("`task` is named twice"));
    let unnamed = |_: &Genome| Score::from_objectives(vec![1.0, 2.0]);
    let error = minimize(&algorithm("nsga2", ""), &cube(1, 0.0, 1.0, 0.5), 1, Stop::after(99), unnamed).unwrap_err();
    assert!(error.to_string().contains("a score has 2 objectives, but the space names 0"));
}

#[test]
fn nsga2_takes_plain_fitness_unless_it_is_mixed_with_objectives_or_they_are_grouped() {
    let space = cube(2, 0.0, 1.0, 0.5).objectives(["a", "b", "c"]);
    let mut search = Search::new(&algorithm("nsga2", ""), &space, 1).unwrap();
    let best = advance(&mut search, 5, sphere).iter().map(sphere).fold(f64::MAX, f64::min);
    assert_eq!(Vec::from_iter(search.front().into_iter().map(|(_, score)| score)), [Score::new(best)]);
    assert!(search.tell(&vec![Score::from_objectives(vec![0.0; 3]); 16]).is_err());
    let grouped = minimize(&algorithm("nsga2", "objectives = ['a']"), &space, 1, Stop::after(99), sphere);
    assert!(grouped.unwrap_err().to_string().contains("`Simulation::score`"));
}
