use super::*;
use crate::settings::Document;
use crate::simd::same_on_every_level;

fn problem(scenario: &str) -> Problem {
    Problem::new(&Setup::resolve(&Document::default(), scenario, None).unwrap()).unwrap()
}

#[test]
fn the_scenarios_agree_with_the_prototype_on_every_vector_level() {
    #[derive(serde::Deserialize)]
    struct Case {
        scenario: String,
        fitness: f64,
        objectives: indexmap::IndexMap<String, f64>,
        weights: Vec<f64>,
    }
    let cases: Vec<Case> = serde_json::from_str(include_str!("../../tests/oracles/scenarios.json")).unwrap();
    assert_eq!(cases.len(), 24);
    let close = |ours: f64, theirs: f64| (ours - theirs).abs() <= f64::max(0.02 * theirs.abs(), 3.0);
    for case in cases {
        let problem = problem(&case.scenario);
        let genome = problem.space().genome_from_weights(&case.weights).unwrap();
        let outcome = same_on_every_level(|| problem.evaluate(&genome, &[120]).unwrap());
        println!("{} {outcome:?} {} {:?}", case.scenario, case.fitness, case.objectives);
        assert!(close(outcome.fitness, case.fitness), "{}: {outcome:?}, not {}", case.scenario, case.fitness);
        for ((name, _), &value) in problem.objectives().iter().zip(&outcome.objectives) {
            assert!(
                close(value, case.objectives[name]),
                "{}: {name} is {value}, not {}",
                case.scenario,
                case.objectives[name]
            );
        }
    }
}
