use serde_json::Value;

use super::*;
use crate::genome::{Activation, Shape, Space};
use crate::random::Rng;

const ACTIVATIONS: [Activation; 5] =
    [Activation::Sigmoid, Activation::SteepSigmoid, Activation::Tanh, Activation::Relu, Activation::Linear];

fn exact(activation: &Value, sum: f64) -> f64 {
    match activation.as_str().unwrap() {
        "sigmoid" => 1.0 / (1.0 + libm::exp(-sum)),
        "steep-sigmoid" => 1.0 / (1.0 + libm::exp(-4.9 * sum)),
        "tanh" => libm::tanh(sum),
        "relu" => sum.max(0.0),
        "linear" => sum,
        other => panic!("undocumented activation {other}"),
    }
}

/// One step of a stored network, from `docs/networks.md` alone. `nodes` holds the previous step's values.
fn step_as_documented(network: &Value, inputs: &[f32], nodes: &mut Vec<f64>) -> Vec<f64> {
    let (previous, list) = (std::mem::take(nodes), |value: &Value| value.as_array().unwrap().clone());
    for node in list(&network["nodes"]) {
        let mut sum = node["bias"].as_f64().unwrap();
        for link in list(&node["links"]) {
            let index = |key: &str| link[key].as_u64().map(|index| index as usize);
            let value = (index("input").map(|i| f64::from(inputs[i])))
                .or(index("node").map(|i| nodes[i]))
                .or(index("previous").map(|i| previous.get(i).copied().unwrap_or(0.0)));
            sum += link["weight"].as_f64().unwrap() * value.unwrap();
        }
        nodes.push(exact(&node["activation"], sum));
    }
    list(&network["outputs"]).iter().map(|output| nodes[output["node"].as_u64().unwrap() as usize]).collect()
}

fn shape(activation: Activation) -> Shape {
    Shape::new("net", ["a", "b", "c"], ["x", "y"]).hidden([5, 4]).activation(activation).recurrent(true)
}

fn filled(shape: Shape, mut weight: impl FnMut() -> f64) -> Network {
    let space = Space::new().network(shape);
    let weights: Vec<f64> = (0..space.dimension()).map(|_| weight()).collect();
    space.genome_from_weights(&weights).unwrap().networks.remove(0)
}

fn activate(activation: Activation, sums: &[f32]) -> Vec<f32> {
    let mut blocks: Vec<Block> =
        sums.chunks(LANES).map(|sums| Block(std::array::from_fn(|i| sums[i % sums.len()]))).collect();
    vectorize!(simd => for block in &mut blocks {
        block.store(activation::apply(simd, activation, block.load(simd)));
    });
    blocks.iter().flat_map(|block| block.0).take(sums.len()).collect()
}

#[test]
fn activations_are_within_a_millionth_of_their_formulas() {
    let sums: Vec<f32> = (-40_000..40_000).map(|i| i as f32 / 2000.0).collect();
    for activation in ACTIVATIONS {
        let name = serde_json::to_value(activation).unwrap();
        for (&sum, value) in sums.iter().zip(same_on_every_level(|| activate(activation, &sums))) {
            assert!((f64::from(value) - exact(&name, sum.into())).abs() < 1e-6, "{name} of {sum}");
        }
    }
}

#[test]
fn no_sum_gives_nan_an_infinity_or_a_subnormal_and_outputs_stay_inside_zero_and_one() {
    let saturating = (6_f32.to_bits()..16_f32.to_bits()).step_by(16).map(f32::from_bits);
    let sizes = (0..=u32::MAX >> 1).step_by(99_991).map(f32::from_bits).chain(saturating).chain([f32::INFINITY]);
    let sums: Vec<f32> = sizes.flat_map(|size| [size, -size]).collect();
    for activation in ACTIVATIONS {
        let is_output = activation == activation.of_outputs();
        for value in activate(activation, &sums) {
            assert!(if is_output { value > 0.0 && value < 1.0 } else { value == 0.0 || value.is_normal() }, "{value}");
        }
    }
}

#[test]
fn zero_weights_give_exactly_one_half() {
    for activation in ACTIVATIONS {
        assert_eq!(Runner::new(&filled(shape(activation), || 0.0)).step(&[1.0, -2.0, 3.0]), [0.5, 0.5]);
    }
}

#[test]
fn weights_go_node_by_node_with_the_bias_last() {
    let mut weights = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.1, -0.2, 0.3].into_iter();
    let shape = Shape::new("net", ["a", "b"], ["x"]).hidden([2]).activation(Activation::Linear);
    let output = Runner::new(&filled(shape, || weights.next().unwrap())).step(&[1.0, -1.0])[0];
    // The hidden nodes are 2 and 5, so the output's sum is -0.5.
    assert!((output - 0.377_540_67).abs() < 1e-6);
}

#[test]
fn a_stored_network_runs_as_the_manual_says() {
    let mut rng = Rng::new(1);
    for activation in ACTIVATIONS {
        for shape in [shape(activation), shape(activation).hidden([]).bias(false), shape(activation).recurrent(false)] {
            let network = filled(shape, || rng.between(-0.5, 0.5));
            let (stored, mut runner, mut nodes) =
                (serde_json::to_value(&network).unwrap(), Runner::new(&network), vec![]);
            for _ in 0..8 {
                let inputs = [(); 3].map(|()| rng.normal() as f32);
                let expected = step_as_documented(&stored, &inputs, &mut nodes);
                assert!(
                    runner
                        .step(&inputs)
                        .iter()
                        .zip(expected)
                        .all(|(&ours, exact)| (f64::from(ours) - exact).abs() < 1e-5)
                );
            }
        }
    }
}

#[test]
fn the_manuals_example_opens_and_its_node_without_links_feeds_the_output() {
    let manual = include_str!("../../docs/networks.md");
    let example = manual.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let network: Network = serde_json::from_str(example).unwrap();
    let mut runner = Runner::new(&network);
    let outputs = [(); 2].map(|()| format!("{:.4}", runner.step(&[1.0, 0.5])[0]));
    assert_eq!(outputs, ["0.8176", "0.6643"]);
    assert!(outputs.iter().all(|output| manual.contains(output)));
}

#[test]
fn each_lane_has_its_own_memory_and_the_bits_of_a_runner() {
    let mut rng = Rng::new(2);
    let network = filled(shape(Activation::Tanh), || rng.normal());
    let episode: Vec<[Block; 3]> =
        (0..6).map(|_| [(); 3].map(|()| Block([(); LANES].map(|()| rng.normal() as f32)))).collect();
    let outputs = same_on_every_level(|| {
        let mut values = vec![Block::default(); network.slots()];
        let step = |inputs: &[Block; 3]| {
            values[..3].copy_from_slice(inputs);
            vectorize!(simd => run(simd, &network, &mut values));
            values[network.output_slot(1)]
        };
        episode.iter().map(step).collect::<Vec<_>>()
    });
    let mut runner = Runner::new(&network);
    for lane in (0..LANES).chain((0..LANES).rev()) {
        runner.reset();
        for (inputs, output) in episode.iter().zip(&outputs) {
            assert_eq!(runner.step(&inputs.map(|block| block.0[lane]))[1], output.0[lane]);
        }
    }
}

#[test]
fn an_exploding_memory_leaves_the_outputs_in_range() {
    let mut rng = Rng::new(3);
    let network = filled(shape(Activation::Linear), || rng.between(-1e12, 1e12));
    let mut runner = Runner::new(&network);
    for input in [1.0, 1e30, f32::INFINITY, f32::NAN, 0.0, 0.0] {
        assert!(runner.step(&[input; 3]).iter().all(|&output| output > 0.0 && output < 1.0));
    }
}
