use super::*;
use crate::genome::{Activation, Network, Space};
use crate::network::Runner;

fn shape() -> Shape {
    Shape::new("net", ["a", "b"], ["out"])
}

fn grow(graph: &mut Graph, shape: &Shape, add_node_rate: f64, add_link_rate: f64, rng: &mut Rng) {
    let settings = Settings { add_node_rate, add_link_rate, weight_mutation_rate: 0.0, ..Settings::default() };
    graph.mutate(shape, &settings, rng);
}

fn member(weights: &[f64]) -> Member {
    let genome = Space::new().network(shape()).genome_from_weights(weights).unwrap();
    Member { graphs: vec![Graph::of(&genome.networks[0])], units: Vec::new() }
}

#[test]
fn children_are_shared_by_largest_remainder() {
    assert_eq!(apportion(95, &[3.0, 2.0, 1.0]), [47, 32, 16]);
    assert_eq!(apportion(4, &[0.0, 0.0]), [2, 2]);
    assert_eq!(apportion(2, &[1.0, f64::MAX, f64::MAX]), [0, 1, 1]);
}

#[test]
fn distance_is_the_share_of_unmatched_links_plus_the_mean_weight_difference() {
    let (a, mut b) = (member(&[1.0, 2.0, 0.0]), member(&[1.5, 0.5, 9.0]));
    assert_eq!(a.distance(&b, &Settings::default()), 0.4);
    grow(&mut b.graphs[0], &shape(), 1.0, 0.0, &mut Rng::new(1));
    assert_eq!(a.distance(&b, &Settings::default()), 2.0 / 4.0 + 0.4);
    assert_eq!(a.distance(&b, &Settings { normalize_distance: false, ..Settings::default() }), 2.4);
}

#[test]
fn splitting_the_same_link_is_the_same_innovation_in_every_genome() {
    let shape = Shape::new("net", ["a"], ["out"]);
    let [a, b] = [1, 2].map(|seed| {
        let mut graph = Graph::minimal(&shape);
        grow(&mut graph, &shape, 1.0, 0.0, &mut Rng::new(seed));
        Member { graphs: vec![graph], units: Vec::new() }
    });
    assert_eq!(a.distance(&b, &Settings::default()), 0.0);
}

#[test]
fn new_linear_nodes_leave_the_outputs_as_they_were() {
    let shape = shape().hidden([3]).activation(Activation::Linear).recurrent(true);
    let (space, mut rng) = (Space::new().network(shape.clone()), Rng::new(3));
    let weights: Vec<f64> = (0..space.dimension()).map(|_| rng.between(-0.5, 0.5)).collect();
    let before = space.genome_from_weights(&weights).unwrap().networks.remove(0);
    let mut graph = Graph::of(&before);
    (0..40).for_each(|_| grow(&mut graph, &shape, 1.0, 0.0, &mut rng));
    let after = graph.network(&shape.names());
    assert_eq!(after.hidden_nodes(), 43);
    let (mut before, mut after) = (Runner::new(&before), Runner::new(&after));
    for _ in 0..10 {
        let inputs = [rng.normal() as f32, rng.normal() as f32];
        assert!((before.step(&inputs)[0] - after.step(&inputs)[0]).abs() < 1e-6);
    }
}

#[test]
fn grown_networks_are_valid_and_have_cycles_only_if_recurrent() {
    for recurrent in [false, true] {
        let (shape, mut rng) = (Shape::new("net", ["a", "b"], ["x", "y"]).recurrent(recurrent), Rng::new(4));
        let (mut graph, mut mate) = (Graph::minimal(&shape), Graph::minimal(&shape));
        for _ in 0..100 {
            grow(&mut graph, &shape, 0.3, 0.9, &mut rng);
            (graph, mate) = (mate.cross(&graph, 0.75, &mut rng), graph);
            let network = graph.network(&shape.names());
            assert_eq!(serde_json::from_str::<Network>(&serde_json::to_string(&network).unwrap()).unwrap(), network);
        }
        let text = serde_json::to_string(&graph.network(&shape.names())).unwrap();
        assert_eq!(text.contains("previous"), recurrent);
    }
}

#[test]
fn twenty_genomes_on_flat_fitness_with_a_tiny_threshold_stay_twenty_and_keep_their_champion() {
    for (offspring, stagnation, champion_species_size) in [(Offspring::Rank, 0, 0), (Offspring::Fitness, 2, 1)] {
        let settings = Settings {
            population: 20,
            compatibility_threshold: 1e-9,
            offspring,
            stagnation,
            champion_species_size,
            ..Settings::default()
        };
        let (encoding, mut rng) = (Encoding::of_parameters(&Space::new().network(shape())), Rng::new(5));
        let mut state = State::new(&settings, &encoding, &mut rng).unwrap();
        let champion = state.ask(&encoding).unwrap().remove(0).networks;
        for _ in 0..100 {
            state.tell(&vec![Score::new(1.0); state.members.len() - state.costs.len()], &encoding, &mut rng).unwrap();
            assert_eq!(state.members.len(), 20);
            assert!(state.members.len() > state.costs.len());
            assert_eq!(state.members[0].graphs[0].network(&shape().names()), champion[0]);
        }
    }
}
