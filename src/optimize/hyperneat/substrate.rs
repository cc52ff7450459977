//! Where the nodes of a network lie, in the body's own frame. It is read from the names of its inputs and outputs.
//!
//! Each sense and each layer is a sheet of its own, and the links between two sheets have their own output of the
//! CPPN (Pugh and Stanley 2013). So a sense that has no direction needs no made-up place beside the rays.

use std::f64::consts::{PI, TAU};

use indexmap::IndexSet;

use crate::genome::{Network, Shape, Source};

/// Ahead, left and up. It is a unit vector, or the centre for what has no direction.
pub(super) type Place = [f64; 3];

const CENTER: Place = [0.0; 3];
/// The words that stand for each axis: alone or after a `_` in any name, and as the name of a control.
const AXES: [(&str, &str, Place); 3] =
    [("ahead", "throttle", [1.0, 0.0, 0.0]), ("left", "turn", [0.0, 1.0, 0.0]), ("up", "pitch", [0.0, 0.0, 1.0])];

/// One weight or bias of the network.
#[derive(Debug, PartialEq)]
pub(super) struct Link {
    pub from: Place,
    pub to: Place,
    /// The output of the CPPN that gives it.
    pub output: usize,
}

#[derive(Debug)]
pub(super) struct Substrate {
    /// In the order of the genes.
    pub links: Vec<Link>,
    /// How many outputs its CPPN has.
    pub outputs: usize,
}

/// What the links into one layer come from.
#[derive(PartialEq, Eq, Hash)]
enum Sheet<'a> {
    Sense(&'a str),
    LayerBelow,
    Memory,
    Bias,
}

impl Substrate {
    /// `network` is any that has the layers of `shape`.
    pub(super) fn new(shape: &Shape, network: &Network) -> Self {
        let inputs = Vec::from_iter(shape.inputs.iter().map(|name| sense(name)));
        let controls: Option<Vec<Place>> = shape.outputs.iter().map(|name| control(name)).collect();
        let controls = controls.unwrap_or_else(|| ring(shape.outputs.len()));
        let is_flat = inputs.iter().map(|input| &input.1).chain(&controls).all(|place| place[2] == 0.0);
        let hidden = shape.hidden.iter().map(|&size| if is_flat { ring(size) } else { sphere(size) });
        let layers = hidden.chain([controls]).enumerate();
        let nodes = Vec::from_iter(layers.flat_map(|(layer, own)| own.into_iter().map(move |place| (layer, place))));

        let (mut links, mut outputs) = (Vec::new(), IndexSet::new());
        for (node, &(layer, to)) in network.nodes().iter().zip(&nodes) {
            let sources = node.links.iter().map(|link| match link.0 {
                Source::Input(input) => (Sheet::Sense(inputs[input].0), inputs[input].1),
                Source::Node(node) => (Sheet::LayerBelow, nodes[node].1),
                Source::Previous(node) => (Sheet::Memory, nodes[node].1),
            });
            for (sheet, from) in sources.chain(shape.bias.then_some((Sheet::Bias, CENTER))) {
                links.push(Link { from, to, output: outputs.insert_full((sheet, layer)).0 });
            }
        }
        Self { links, outputs: outputs.len() }
    }
}

/// The sense that an input belongs to, and its place there.
fn sense(name: &str) -> (&str, Place) {
    ray(name).or_else(|| along_axis(name)).unwrap_or((name, CENTER))
}

/// `ray(45)` points 45 degrees to the left, and `ray(45,10)` also 10 degrees up.
fn ray(name: &str) -> Option<(&str, Place)> {
    let (sense, angles) = name.strip_suffix(')')?.split_once('(').filter(|pair| ["ray", "side"].contains(&pair.0))?;
    let radians = |angle: &str| angle.parse().ok().filter(|angle: &f64| angle.is_finite()).map(f64::to_radians);
    let place = match angles.split(',').map(radians).collect::<Option<Vec<_>>>()?[..] {
        [left] => [libm::cos(left), libm::sin(left), 0.0],
        [left, up] => {
            let (left, up) = (libm::tan(left), libm::tan(up));
            [1.0, left, up].map(|part| part / (1.0 + left * left + up * up).sqrt())
        }
        _ => return None,
    };
    Some((sense, place))
}

fn along_axis(name: &str) -> Option<(&str, Place)> {
    let (sense, word) = name.rsplit_once('_').unwrap_or(("", name));
    AXES.iter().find(|axis| axis.0 == word).map(|axis| (sense, axis.2))
}

fn control(name: &str) -> Option<Place> {
    AXES.iter().find(|axis| axis.1 == name).map(|axis| axis.2).or_else(|| Some(along_axis(name)?.1))
}

/// Evenly around the body, alike on both sides.
fn ring(count: usize) -> Vec<Place> {
    let angles = (0..count).map(|index| TAU * (index as f64 + 0.5) / count as f64);
    angles.map(|angle| [libm::cos(angle), libm::sin(angle), 0.0]).collect()
}

/// Evenly over a sphere, in a spiral from the front to the back that turns by the golden angle.
fn sphere(count: usize) -> Vec<Place> {
    let place = |index: usize| {
        let ahead = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (radius, angle) = ((1.0 - ahead * ahead).sqrt(), PI * (3.0 - 5_f64.sqrt()) * index as f64);
        [ahead, radius * libm::cos(angle), radius * libm::sin(angle)]
    };
    (0..count).map(place).collect()
}
