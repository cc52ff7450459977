//! A network, drawn from its inputs on the left to its outputs on the right.

use super::format::{counted, number};
use super::markup::Markup;
use super::plot::{Figure, GREY, INK, PALETTE, Pen, WIDTH, dot, label, path, px, shortened, text_width};
use crate::genome::{Network, Source};

/// A larger network is not drawn.
const MAX_NODES: usize = 300;
/// Of more links, the strongest are drawn.
const MAX_LINKS: usize = 600;
const ROW: f64 = 15.0;
const TOP: f64 = 58.0;
/// The most room for the names of the inputs, and for those of the outputs.
const NAME_ROOM: [f64; 2] = [140.0, 70.0];

pub(super) fn draw(name: &[&str], title: &str, network: &Network) -> Option<Figure> {
    let (inputs, outputs, hidden) = (network.inputs(), network.outputs(), network.hidden_nodes());
    if inputs.len() + hidden + outputs.len() > MAX_NODES {
        return None;
    }
    let nodes = network.nodes();
    let slot = |source: Source| match source {
        Source::Input(input) => input,
        Source::Node(node) | Source::Previous(node) => inputs.len() + node,
    };
    // A hidden node stands one column behind the last that it reads in the same step, and the outputs behind all.
    let mut columns = vec![0; inputs.len()];
    for node in &nodes[..hidden] {
        let read = node.links.iter().filter(|link| !matches!(link.0, Source::Previous(_)));
        columns.push(1 + read.filter_map(|link| columns.get(slot(link.0)).copied()).max().unwrap_or(0));
    }
    let last = 1 + columns.iter().copied().max().unwrap_or(0);
    columns.resize(inputs.len() + nodes.len(), last);

    let members = |column: usize, among: &[usize]| among.iter().filter(|&&other| other == column).count() as f64;
    let height = ROW * (0..=last).map(|column| members(column, &columns)).fold(6.0, f64::max);
    let room =
        |names: &[String], most: f64| names.iter().map(|name| text_width(name)).fold(0.0, f64::max).min(most) + 12.0;
    let (left, right) = (room(inputs, NAME_ROOM[0]), WIDTH - room(outputs, NAME_ROOM[1]));
    let place = |(slot, &column): (usize, &usize)| {
        let share = (members(column, &columns[..slot]) + 0.5) / members(column, &columns);
        [left + (right - left) * column as f64 / last as f64, TOP + share * height]
    };
    let places: Vec<[f64; 2]> = columns.iter().enumerate().map(place).collect();

    let links = nodes
        .iter()
        .zip(inputs.len()..)
        .flat_map(|(node, to)| node.links.iter().map(move |&(from, weight)| (from, to, weight)));
    let mut links: Vec<_> = links.collect();
    links.sort_by(|a, b| a.2.abs().total_cmp(&b.2.abs()));
    let strongest = links.last().map_or(0.0, |link| f64::from(link.2.abs()));
    let link = |&(from, to, weight): &(Source, usize, f32)| {
        let (a, b, strength) = (places[slot(from)], places[to], f64::from(weight.abs()) / strongest.max(1e-9));
        let recurrent = matches!(from, Source::Previous(_));
        let [[ax, ay], [bx, by]] = [a, b].map(|end| end.map(px));
        let course = match recurrent {
            true => {
                format!("M{ax} {ay}C{} {} {} {} {bx} {by}", px(ax + 22.0), px(ay - 20.0), px(bx - 22.0), px(by - 20.0))
            }
            false => path([a, b]),
        };
        let pen = Pen { colour: PALETTE[usize::from(weight < 0.0)], dashes: recurrent.then_some("3 2") };
        pen.stroke(&course, px(0.4 + 2.0 * strength)).with("stroke-opacity", px(0.2 + 0.7 * strength)).empty()
    };
    let mut content: Markup = links[links.len().saturating_sub(MAX_LINKS)..].iter().map(link).collect();

    for &at in &places {
        content.push(dot(at, 4.0).with("fill", "#fff").with("stroke", INK).empty());
    }
    for (name, [x, y]) in inputs.iter().zip(&places) {
        content.push(label([x - 8.0, y + 4.0], "end").text(&shortened(name, NAME_ROOM[0])));
    }
    for (name, [x, y]) in outputs.iter().zip(&places[inputs.len() + hidden..]) {
        content.push(label([x + 8.0, y + 4.0], "start").text(&shortened(name, NAME_ROOM[1])));
    }
    let drawn = if links.len() > MAX_LINKS { format!("{MAX_LINKS} strongest of ") } else { String::new() };
    let size = format!("{}, {drawn}{}", counted(hidden, "hidden node"), counted(links.len(), "link"));
    content.push(label([4.0, 32.0], "start").with("fill", GREY).text(&size));
    for (x, colour, text) in [(4.0, PALETTE[0], "positive"), (86.0, PALETTE[1], "negative")] {
        content.push(Pen::solid(colour).stroke(&path([[x, 45.0], [x + 22.0, 45.0]]), 2.4).empty());
        content.push(label([x + 27.0, 49.0], "start").text(text));
    }
    content.push(label([174.0, 49.0], "start").text(&format!("widest: {}", number(strongest))));
    Some(Figure::new(name, title, TOP + height + 6.0, content))
}
