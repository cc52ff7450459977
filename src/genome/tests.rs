use serde_json::{Value, json};

use super::*;
use crate::error::Result;
use crate::random::Rng;
use crate::settings::decode;

fn spec(text: &str) -> Result<ParameterSpec> {
    decode(text.parse::<toml::Value>().unwrap())
}

fn radius(text: &str) -> Result<Parameter> {
    Parameter::new("radius", 0.1, 0.5, 0.3).with(&spec(text)?)
}

fn car() -> Shape {
    Shape::new("car", (0..17).map(|i| format!("in{i}")), ["turn", "throttle"]).hidden([6])
}

#[test]
fn a_spec_overrides_only_what_it_states() {
    assert_eq!(radius("2").unwrap(), Parameter::fixed("radius", 2.0));
    assert_eq!(radius("{ max = 1, log = true }").unwrap(), Parameter::new("radius", 0.1, 1.0, 0.3).log());
    assert_eq!(radius("{ min = 0.4 }").unwrap().start, 0.4);
    assert_eq!(radius("{ min = 0, max = 3, integer = true }").unwrap().start, 0.0);
    let tuned = Parameter::new("radius", 1.0, 9.0, 2.0).log().integer();
    assert_eq!(radius("2").unwrap().with(&tuned.to_spec()).unwrap(), tuned);
}

#[test]
fn a_bad_spec_is_named() {
    for (text, expected) in [
        ("{ start = 0.6 }", "`radius`: start = 0.6 is outside the range 0.1 to 0.5"),
        ("{ min = 0.7 }", "min = 0.7 is above max = 0.5"),
        ("{ min = 0, log = true }", "cannot begin at 0"),
        ("{ integer = true }", "whole numbers, not 0.1"),
        ("{ min = -1e308, max = 1e308 }", "must be finite"),
        ("{ mni = 0 }", "`mni`"),
        ("[0.1, 0.5]", "a number, or a range"),
    ] {
        let error = radius(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn a_parameter_without_a_default_starts_in_the_middle_of_its_scale() {
    let start = |text| Parameter::from_spec("x", &spec(text)?).map(|parameter| parameter.start);
    assert_eq!(start("{ min = 1, max = 100 }").unwrap(), 50.5);
    assert_eq!(start("{ min = 1, max = 100, log = true }").unwrap(), 10.0);
    assert_eq!(start("{ min = 1, max = 100, integer = true }").unwrap(), 51.0);
    assert!(start("{ min = 1 }").unwrap_err().to_string().contains("both `min` and `max`"));
}

#[test]
fn every_integer_gets_an_equal_share_of_the_unit_range() {
    let (parameter, mut counts) = (Parameter::new("n", 1.0, 4.0, 1.0).integer(), [0; 4]);
    (0..400).for_each(|i| counts[parameter.value_at((f64::from(i) + 0.5) / 400.0) as usize - 1] += 1);
    assert_eq!(counts, [100; 4]);
    assert_eq!([0.0, 1.0].map(|unit| parameter.value_at(unit)), [1.0, 4.0]);
}

#[test]
fn shapes_have_the_published_numbers_of_weights() {
    assert_eq!(car().weights(), 122);
    assert_eq!(car().bias(false).weights(), 114);
    assert_eq!(car().recurrent(true).weights(), 122 + 36);
    assert_eq!(car().hidden([]).recurrent(true).weights(), 36 + 4);
}

#[test]
fn numbers_fill_the_networks_and_then_the_free_parameters() {
    let small = Shape::new("small", ["a"], ["b"]);
    let space = Space::new().network(small.clone()).network(small.bias(false));
    let space = space.parameter(Parameter::fixed("speed", 1.4)).parameter(Parameter::new("radius", 0.1, 0.5, 0.3));
    let genome = space.genome_from_weights(&[1.0, 2.0, 3.0, 0.2]).unwrap();
    assert_eq!([0, 1].map(|i| genome.networks[i].program().2), [[1.0, 2.0], [3.0, 0.0]]);
    assert_eq!(genome.parameters, [1.4, 0.2]);
    assert_eq!(space.genome_from_weights(&[0.0, 0.0, 0.0, 0.3]).unwrap(), space.default_genome());

    let refusal = |numbers: &[f64]| space.genome_from_weights(numbers).unwrap_err().to_string();
    assert!(refusal(&[1.0]).contains("4 numbers are needed, not 1"));
    assert!(refusal(&[1.0, 2.0, 3.0, 0.7]).contains("`radius` is 0.7, outside its range 0.1 to 0.5"));
    assert!(refusal(&[f64::NAN, 2.0, 3.0, 0.2]).contains("weight NaN"));
}

#[test]
fn a_genome_for_other_senses_is_refused() {
    let genome = Space::new().network(Shape::new("car", ["ray"], ["turn", "throttle"])).default_genome();
    let refusal = |space: Space| space.check(&genome).unwrap_err().to_string();
    assert!(refusal(Space::new().network(car())).contains("has the inputs [ray], but needs [in0, "));
    assert!(refusal(Space::new()).contains("number of networks is 1, but must be 0"));
}

#[test]
fn a_network_survives_json_bit_for_bit() {
    let (space, mut rng) = (Space::new().network(car().hidden([7, 4]).recurrent(true)), Rng::new(1));
    for _ in 0..20 {
        let weights: Vec<f64> =
            (0..space.dimension()).map(|_| rng.normal() * libm::exp(rng.between(-99.0, 20.0))).collect();
        let genome = space.genome_from_weights(&weights).unwrap();
        let value = serde_json::to_value(&genome).unwrap();
        for text in [serde_json::to_string(&genome).unwrap(), value.to_string()] {
            assert_eq!(serde_json::from_str::<Genome>(&text).unwrap(), genome);
            assert_eq!(serde_json::from_value::<Genome>(text.parse().unwrap()).unwrap(), genome);
        }
    }
}

#[test]
fn a_faulty_stored_network_is_refused() {
    let genome = Space::new().network(Shape::new("net", ["a"], ["b"]).hidden([1])).default_genome();
    let faults: [(&str, Value, &str); 9] = [
        ("/nodes/0/links/0", json!({ "input": 1, "weight": 1 }), "number 1 of 1 inputs"),
        ("/nodes/0/links/0", json!({ "node": 0, "weight": 1 }), "number 0 of 0 earlier nodes"),
        ("/nodes/0/links/0", json!({ "previous": 2, "weight": 1 }), "number 2 of 2 nodes"),
        ("/nodes/0/links/0", json!({ "weight": 1 }), "needs one of"),
        ("/nodes/0/bias", json!(1e30), "beyond the limit"),
        ("/nodes/1/activation", json!("relu"), "must have the activation"),
        ("/outputs/0/node", json!(0), "must be node 1"),
        ("/nodes", json!([]), "more outputs than nodes"),
        ("/outputs", json!([]), "at least one"),
    ];
    for (place, value, expected) in faults {
        let mut stored = serde_json::to_value(&genome.networks[0]).unwrap();
        *stored.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<Network>(stored).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
