//! Settings by name, and limits.

use super::*;

fn refusal(name: &str, settings: &str) -> String {
    Algorithm::from_table(name, settings.parse().unwrap()).unwrap_err().to_string()
}

#[test]
fn a_filled_table_gives_the_same_algorithm() {
    for algorithm in all() {
        assert_eq!(Algorithm::from_table(algorithm.name(), algorithm.to_table()).unwrap(), algorithm);
    }
}

#[test]
fn every_setting_is_in_the_schema_and_in_the_manual() {
    let manual = include_str!("../../../docs/algorithms.md");
    for algorithm in all() {
        let schema = algorithm.schema(&mut schemars::SchemaGenerator::default()).to_value();
        for key in algorithm.to_table().keys() {
            assert!(schema["properties"][key]["description"].is_string(), "{key}");
            assert!(manual.contains(&format!("| `{key}` |")) || !Algorithm::NAMES.contains(&algorithm.name()), "{key}");
        }
    }
}

#[test]
fn errors_name_the_key() {
    assert!(refusal("cma-es", "").contains("did you mean `cmaes`"));
    assert!(refusal("cne", "populaton = 5").contains("did you mean `population`"));
    assert!(refusal("cne", "population = 1").contains("`population`: it must be from 2 to 100000, not 1"));
    assert!(refusal("neat", "inherit = 'eithre'").contains("did you mean `either`"));
    for bad in ["population = -3", "population = 2.5", "population = 'many'", "sigma = 0", "sigma = nan"] {
        let key = bad.split(' ').next().unwrap();
        assert!(refusal("cmaes", bad).starts_with(&format!("`{key}`: ")), "{bad}");
    }
}

#[test]
fn set_takes_numbers_words_and_lists() {
    let set = |name, key, value: &dyn std::fmt::Display| Algorithm::new(name).unwrap().set(key, value).unwrap();
    assert_eq!(set("cmaes", "sigma", &1.0), algorithm("cmaes", "sigma = 1.0"));
    assert_eq!(set("cmaes", "active", &true), algorithm("cmaes", "active = true"));
    assert_eq!(set("neat", "inherit", &"either"), algorithm("neat", "inherit = 'either'"));
    assert_eq!(set("nsga2", "objectives", &"['a + b']"), algorithm("nsga2", "objectives = ['a + b']"));
}

#[test]
fn the_defaults_give_the_generations_of_the_crowd_paper() {
    let space =
        Space::new().network(Shape::new("car", (0..17).map(|i| i.to_string()), ["turn", "throttle"]).hidden([6]));
    let sizes = [("cne", 100, 95), ("neat", 100, 95), ("esp", 250, 235), ("cmaes", 18, 18), ("cmaes-eigen", 18, 18)];
    for (name, first, later) in sizes {
        let mut search = Search::new(&algorithm(name, ""), &space, 1).unwrap();
        assert_eq!((advance(&mut search, 1, |_| 0.0).len(), search.ask().len()), (first, later), "{name}");
    }
}

#[test]
fn sizes_that_would_not_fit_in_memory_are_refused_with_their_limit() {
    let space = |hidden| Space::new().network(Shape::new("big", ["a"], ["b"]).hidden([hidden, hidden]));
    let refusal =
        |name, settings, hidden| Search::new(&algorithm(name, settings), &space(hidden), 1).unwrap_err().to_string();
    assert!(refusal("cmaes", "", 50).contains("limit of 2000 for a full covariance matrix"));
    assert!(refusal("cmaes-eigen", "", 50).contains("`diagonal = true`"));
    assert!(refusal("esp", "population = 100000", 50).contains("limit of 50000000"));
    assert!(refusal("cne", "", usize::MAX).contains("the limit is 1000000"));
    assert_eq!(Search::new(&algorithm("cmaes", "diagonal = true"), &space(50), 1).unwrap().ask().len(), 27);
}

#[test]
fn neat_needs_a_network() {
    let error = Search::new(&algorithm("neat", ""), &cube(2, 0.0, 1.0, 0.5), 1).unwrap_err();
    assert!(error.to_string().contains("`neat` needs a network"));
}

#[test]
fn the_schema_of_experiments_has_every_registered_algorithm() {
    let names = registered();
    let schema = crate::experiment::schema(&mut schemars::SchemaGenerator::default()).to_value();
    assert_eq!(Vec::from_iter(schema["properties"]["algorithm"]["properties"].as_object().unwrap().keys()), names);
}

#[test]
fn algorithms_and_searches_cross_threads_and_unwinding() {
    fn crosses<T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    crosses::<(Algorithm, Search)>();
}
