//! What `auto` adds to CMA-ES, and the step size from a trained start.

use super::*;
use crate::genome::Activation;
use crate::random::Rng;

const INPUTS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, -1.0], [-1.0, -1.0], [0.5, 1.0]];

/// The outputs of the first generation for `INPUTS`, which the networks read as `mean + spread * input`.
fn first_outputs(shape: &Shape, scales: [(f64, f64); 2]) -> Vec<f32> {
    let space = Space::new().network(shape.clone().input_scales(scales));
    let genomes = Search::new(&algorithm("auto", ""), &space, 1).unwrap().ask();
    let outputs = |genome: &Genome| {
        let raw = |input: [f32; 2]| [0, 1].map(|i| scales[i].0 as f32 + scales[i].1 as f32 * input[i]);
        INPUTS.map(|input| Runner::new(&genome.networks[0]).step(&raw(input))[0])
    };
    genomes.iter().flat_map(outputs).collect()
}

#[test]
fn the_networks_that_it_tries_do_not_depend_on_the_units_of_their_inputs() {
    for activation in [Activation::Sigmoid, Activation::Tanh, Activation::Relu] {
        for hidden in [vec![], vec![3], vec![3, 2]] {
            let shape = Shape::new("n", ["a", "b"], ["y"]).hidden(hidden).activation(activation);
            let (plain, scaled) =
                (first_outputs(&shape, [(0.0, 1.0); 2]), first_outputs(&shape, [(40.0, 15.0), (-1.0, 0.1)]));
            assert!(plain.iter().zip(&scaled).all(|(a, b)| (a - b).abs() < 1e-4), "{shape:?}");
            assert!(plain.chunks(4).any(|outputs| (outputs[0] - outputs[1]).abs() > 0.1), "{shape:?}");
        }
    }
}

#[test]
fn scales_that_do_not_fit_are_refused() {
    for scales in [vec![(0.0, 1.0)], vec![(0.0, 0.0); 2], vec![(f64::NAN, 1.0); 2]] {
        let space = Space::new().network(Shape::new("n", ["a", "b"], ["y"]).input_scales(scales));
        assert!(Search::new(&algorithm("auto", ""), &space, 1).unwrap_err().to_string().contains("input scales"));
    }
}

#[test]
fn the_model_needs_under_half_the_evaluations_of_cmaes_on_a_smooth_fitness() {
    let space = cube(4, -1.0, 1.0, 0.8);
    let fitness = |genome: &Genome| sphere(genome) + (genome.parameters[0] + genome.parameters[1] - 0.1).abs();
    let total = |name: &str, budget| {
        let best = |seed| minimize(&algorithm(name, ""), &space, seed, Stop::after(budget), fitness).unwrap();
        (0..6).map(|seed| best(seed).score.fitness).sum::<f64>()
    };
    assert!(total("auto", 60) < total("cmaes", 120), "{} against {}", total("auto", 60), total("cmaes", 120));
}

#[test]
fn the_model_resumes_and_survives_failures_huge_values_and_terms_that_come_and_go() {
    let (space, values) = (cube(2, -1.0, 1.0, 0.5), [f64::NAN, f64::MAX, f64::MIN, 0.0, 1e308, 5e-324]);
    let score = |genome: &Genome| match (genome.parameters[0].abs() * 1e6) as usize % 9 {
        6 => Score::from_objectives(vec![1.0, genome.parameters[1]]),
        7 => Score::from_objectives(vec![sphere(genome); 20]),
        8 => Score::from_objectives(vec![1e300, -1e300]),
        index => Score::new(values[index]),
    };
    let (auto, mut count) = (algorithm("auto", ""), 0);
    let (mut straight, mut resumed) = (Search::new(&auto, &space, 1).unwrap(), Search::new(&auto, &space, 1).unwrap());
    while count < 100 {
        let genomes = straight.ask();
        assert!(genomes == resumed.ask() && genomes.iter().all(|genome| space.check(genome).is_ok()));
        let scores = Vec::from_iter(genomes.iter().map(score));
        count += scores.len();
        straight.tell(&scores).and_then(|()| resumed.tell(&scores)).unwrap();
        resumed = Search::restore(&auto, &space, &resumed.save()).unwrap();
    }
}

#[test]
fn a_stalled_run_restarts_with_twice_the_population_but_noise_only_grows_it() {
    let sizes = |settings: &str| {
        let mut search = Search::new(&algorithm("auto", settings), &cube(2, -1.0, 1.0, 0.5), 1).unwrap();
        let mut sizes = Vec::from_iter((0..200).map(|_| advance(&mut search, 1, |_| 1.0).len()).skip(1));
        sizes.dedup();
        sizes
    };
    assert_eq!(sizes("modelled = 0"), [6, 12, 24, 48, 96, 192, 384]);
    assert_eq!(sizes("modelled = 0\nnoisy = true"), [12, 24, 48, 96]);
}

#[test]
fn in_noise_its_center_comes_nearer_the_optimum_than_that_of_cmaes() {
    let miss = |name: &str, seed: u64| {
        let mut search = Search::new(&algorithm(name, ""), &cube(20, -1.0, 1.0, 0.5), seed).unwrap();
        let (mut rng, mut count) = (Rng::new(seed), 0);
        while count < 6000 {
            let scores = Vec::from_iter(search.ask().iter().map(|genome| (sphere(genome) + rng.normal()).into()));
            count += scores.len();
            search.tell(&scores).unwrap();
            search.forget_scores();
        }
        sphere(&search.center().unwrap())
    };
    let [auto, cmaes] = ["auto", "cmaes"].map(|name| (0..3).map(|seed| miss(name, seed)).sum::<f64>());
    assert!(auto < 0.5 * cmaes, "{auto} against {cmaes}");
}

#[test]
fn a_warm_start_finds_a_step_size_that_improves_on_it() {
    let cold = Space::new().network(Shape::new("n", ["a", "b", "c"], ["y"]).hidden([6]));
    let space = cold.clone().start(cold.genome_from_weights(&vec![1.0; cold.weights()]).unwrap());
    let fitness = |genome: &Genome| genome.networks[0].program().2.iter().map(|w| f64::from(w - 1.005).abs()).sum();
    let start: f64 = fitness(space.start.as_ref().unwrap());
    let best = |name, settings| minimize(&algorithm(name, settings), &space, 1, Stop::after(400), fitness).unwrap();
    assert_eq!(best("cmaes", "sigma = 0.2").score.fitness, start);
    for name in ["cmaes", "auto"] {
        assert!(best(name, "").score.fitness < 0.7 * start, "{name}");
    }
}

#[test]
fn a_saved_search_with_a_fixed_step_size_goes_on_with_it_when_none_is_given() {
    let space = cube(3, -1.0, 1.0, 0.5).start(cube(3, -1.0, 1.0, 0.1).default_genome());
    let restores = |settings: &str| {
        let saved = Search::new(&algorithm("cmaes", settings), &space, 1).unwrap().save();
        Search::restore(&algorithm("cmaes", ""), &space, &saved).is_ok()
    };
    assert_eq!(["", "sigma = 0.2", "sigma = 0.3"].map(restores), [true, true, false]);
}
