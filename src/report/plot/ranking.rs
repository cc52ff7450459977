//! The critical-difference diagram of Demšar (2006).

use super::{Axis, FONT, Figure, GREY, INK, Pen, WIDTH, dot, label, path, shortened, text_width};
use crate::report::markup::Markup;

const RULER: f64 = 42.0;
const AXIS: f64 = 72.0;
const BAR_ROW: f64 = 7.0;
const ROW: f64 = 18.0;
/// Labels up to this wide stand on both sides. Wider ones all stand on the left.
const MAX_LABEL_ON_BOTH_SIDES: f64 = 105.0;
const MAX_NAME: f64 = 210.0;

/// `ranked` has names and mean ranks, the best first, of `count` in all. A bar joins those within `reach` of each other.
pub(in crate::report) fn critical_difference(
    title: &str,
    ranked: &[(String, f64)],
    count: usize,
    critical: f64,
    reach: f64,
) -> Figure {
    let name = |(name, rank): &(String, f64)| shortened(name, MAX_NAME) + &format!(" ({rank:.2})");
    let names = Vec::from_iter(ranked.iter().map(name));
    let widest = names.iter().map(|name| text_width(name)).fold(0.0, f64::max);
    let on_left = if widest <= MAX_LABEL_ON_BOTH_SIDES { ranked.len().div_ceil(2) } else { ranked.len() };
    let left = widest + 16.0;
    let right = WIDTH - if on_left < ranked.len() { left } else { 16.0 };
    let axis = Axis::between("", 1.0, count as f64);
    let x = |rank: f64| left + axis.share(rank) * (right - left);

    let (mut marks, mut frame) = (Markup::default(), path([[left, AXIS], [right, AXIS]]));
    let ticks = axis.ticks(((right - left) / 40.0).min(count as f64 - 1.0));
    for (rank, text) in ticks {
        frame += &path([[x(rank), AXIS - 4.0], [x(rank), AXIS]]);
        marks.push(label([x(rank), AXIS - 8.0], "middle").text(&text));
    }
    let legend = format!("critical difference {critical:.2}");
    if 1.0 + critical <= count as f64 {
        let ends = [left, x(1.0 + critical)];
        frame += &path(ends.map(|end| [end, RULER]));
        frame.extend(ends.map(|end| path([[end, RULER - 3.0], [end, RULER + 3.0]])));
        marks.push(label([left.min(WIDTH - text_width(&legend)), RULER - 7.0], "start").text(&legend));
    } else {
        marks.push(label([4.0, RULER - 7.0], "start").text(&format!("{legend}, which is more than the whole axis")));
    }

    let bars = groups(&Vec::from_iter(ranked.iter().map(|entry| entry.1)), reach);
    let top = AXIS + BAR_ROW * bars.len() as f64 + ROW;
    for (index, (name, &(_, rank))) in names.iter().zip(ranked).enumerate() {
        let (row, end, side, anchor) =
            if index < on_left { (index, left, -1.0, "end") } else { (ranked.len() - 1 - index, right, 1.0, "start") };
        let y = top + ROW * row as f64;
        frame += &path([[x(rank), AXIS], [x(rank), y], [end + 8.0 * side, y]]);
        marks.push(dot([x(rank), AXIS], 2.5).empty());
        marks.push(label([end + 12.0 * side, y + FONT / 3.0], anchor).text(name));
    }
    for (index, [low, high]) in bars.into_iter().enumerate() {
        let y = AXIS + 3.0 + BAR_ROW * (index + 1) as f64;
        marks.push(Pen::solid(INK).stroke(&path([[x(low) - 3.0, y], [x(high) + 3.0, y]]), 3.5).empty());
    }
    let content = [Pen::solid(GREY).stroke(&frame, 1.0).empty(), marks].into_iter().collect();
    Figure::new(&["critical-difference"], title, top + ROW * on_left as f64, content)
}

/// The ends of each longest stretch of two or more of the ascending `ranks` that spans less than `reach`.
fn groups(ranks: &[f64], reach: f64) -> Vec<[f64; 2]> {
    let (mut groups, mut covered) = (Vec::new(), 0);
    for (first, &low) in ranks.iter().enumerate() {
        let last = ranks.partition_point(|rank| rank - low < reach).saturating_sub(1);
        if last > first.max(covered) {
            groups.push([low, ranks[last]]);
            covered = last;
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::groups;

    #[test]
    fn bars_join_what_is_not_told_apart_and_none_lies_within_another() {
        assert_eq!(groups(&[1.0, 1.5, 2.25, 2.25, 5.0], 1.0), [[1.0, 1.5], [1.5, 2.25]]);
        assert_eq!(groups(&[1.0, 2.0, 3.0], f64::INFINITY), [[1.0, 3.0]]);
        assert!(groups(&[1.0, 2.0], 1.0).is_empty());
    }
}
