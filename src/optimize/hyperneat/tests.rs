use super::*;
use crate::genome::{Network, Shape};
use crate::optimize::{Algorithm, Search};

fn substrate(shape: Shape) -> Substrate {
    Substrate::new(&shape, &Space::new().network(shape.clone()).default_genome().networks[0])
}

fn rounded(place: [f64; 3]) -> [i64; 3] {
    place.map(|part| (100.0 * part).round() as i64)
}

#[test]
fn inputs_and_controls_lie_where_they_point_and_each_sense_has_an_output() {
    let inputs = ["ray(0)", "ray(90)", "side(225)", "x", "speed", "route_left", "route_ahead", "ray(45,-45)", "ray(x)"];
    let Substrate { links, outputs } = substrate(Shape::new("all", inputs, ["turn", "throttle", "wish_up"]));
    let expected = [
        ([100, 0, 0], 0),
        ([0, 100, 0], 0),
        ([-71, -71, 0], 1),
        ([0, 0, 0], 2),
        ([0, 0, 0], 3),
        ([0, 100, 0], 4),
        ([100, 0, 0], 4),
        ([58, 58, -58], 0),
        ([0, 0, 0], 5),
        // The bias.
        ([0, 0, 0], 6),
    ];
    assert_eq!((outputs, links.len()), (7, 3 * expected.len()));
    for (own, to) in links.chunks(expected.len()).zip([[0, 100, 0], [100, 0, 0], [0, 0, 100]]) {
        assert_eq!(Vec::from_iter(own.iter().map(|link| (rounded(link.from), link.output))), expected);
        assert!(own.iter().all(|link| rounded(link.to) == to));
    }
}

#[test]
fn every_weight_of_any_layers_has_a_link_of_its_own() {
    let plain = Shape::new("all", ["a", "b"], ["c", "d"]);
    let ship = Shape::new("all", ["ray(0,10)", "z"], ["pitch", "turn"]).hidden([5]);
    for shape in [plain.clone().recurrent(true), plain.hidden([3, 2]).recurrent(true).bias(false), ship] {
        let links = substrate(shape.clone()).links;
        assert_eq!(links.len(), shape.weights());
        assert!(links.iter().enumerate().all(|(index, link)| !links[..index].contains(link)));
    }
}

/// What the encoding is for: more rays are the same pattern, seen at more angles.
#[test]
fn a_search_gives_a_ray_the_same_weights_however_many_there_are() {
    let last = |step: usize| -> Network {
        let rays = (0..360).step_by(step).map(|angle| format!("ray({angle})"));
        let space = Space::new().network(Shape::new("all", rays, ["turn", "throttle"]));
        let algorithm = Algorithm::new(State::NAME).and_then(|it| it.set("add_node_rate", 1)).unwrap();
        let mut search = Search::new(&algorithm, &space, 1).unwrap();
        for _ in 0..6 {
            let scores = Vec::from_iter((0..search.ask().len()).map(|index| Score::new(-(index as f64))));
            search.tell(&scores).unwrap();
        }
        search.ask().pop().unwrap().networks.remove(0)
    };
    let weights = |network: &Network, every: usize| {
        let nodes = network.nodes().into_iter();
        Vec::from_iter(nodes.flat_map(|node| node.links.into_iter().step_by(every)).map(|link| link.1))
    };
    let (few, many) = (weights(&last(90), 1), weights(&last(15), 6));
    assert!(few == many && few.iter().filter(|&&weight| weight != 0.0).count() > 2, "{few:?} {many:?}");
}
