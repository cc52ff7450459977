//! A simulated crowd beside its reference: tracks, the metrics' distributions, and speed against density.

use std::f64::consts::PI;

use super::format::rounded;
use super::maps::Map;
use super::page::Page;
use super::plot::{Axis, Chart, Figure, INK, Key, PALETTE, Pen, nice_step};
use super::view::{CrowdView, Staged};
use crate::anomaly::{Detector, Metric, Segments, Settings};
use crate::stats::{quantile, sorted};

const BINS: usize = 24;
/// The share of each sample, at either end, that may lie outside a plot.
const TAIL: f64 = 0.01;
/// A bin of densities with fewer segments is left out.
const FEWEST_SEGMENTS: usize = 5;

/// The first of the crowds is the reference, and the last the champion.
pub(super) fn compare(page: &mut Page, staged: &Staged, detector: &Detector) {
    let (name, crowds) = (staged.name.as_str(), &staged.crowds);
    let pen = |index: usize| match index {
        0 => Pen::solid(INK),
        _ if index + 1 == crowds.len() => Pen::solid(PALETTE[0]),
        _ => Pen::nth(1),
    };
    let map = |(index, crowd): (usize, &CrowdView)| {
        let map = Map { scenery: staged.scenery_of(crowd), bounds: staged.bounds_of(crowd), tracks: crowd.tracks };
        map.paths(&["tracks", name, crowd.title], crowd.title, pen(index).colour)
    };
    let caption = format!("The tracks of {name} from above. Simulations show the best run's training episode.");
    page.figures(&caption, crowds.iter().enumerate().map(map));

    let mut measured = vec![Vec::from_iter(detector.reference().columns())];
    let simulated = crowds[1..].iter().map(|crowd| detector.measure(crowd.tracks));
    measured
        .extend(simulated.map(|segments| segments.map(|segments| segments.columns().collect()).unwrap_or_default()));
    let series = |values: &dyn Fn(usize) -> Vec<f64>| {
        Vec::from_iter(crowds.iter().enumerate().map(|(index, crowd)| (crowd.title, pen(index), values(index))))
    };
    let distribution = |(at, (metric, _)): (usize, &(Metric, _))| {
        let samples = series(&|crowd| measured[crowd].get(at).map(|column| column.1.clone()).unwrap_or_default());
        distributions(&["metric", name, &metric.name()], &metric.name(), metric.unit(), samples)
    };
    let caption = format!("The detector's metrics over the segments of {name}. A plot may leave out 1% at either end.");
    page.figures(&caption, measured[0].iter().enumerate().map(distribution));

    let radius = detector.settings().neighbor_radius.unwrap_or(2.0) / 2.0;
    let samples = crowds.iter().enumerate().filter(|(_, crowd)| !crowd.tracks.three_d);
    let samples =
        samples.map(|(index, crowd)| (crowd.title, pen(index), densities(crowd, detector.settings(), radius)));
    let caption = format!(
        "Speed against density in {name}: the median of the segments' mean speeds, with their middle half shaded. Density \
         is the number of others within {} m, over the area of that circle, walls included.",
        rounded(radius, 2)
    );
    page.figures(&caption, diagram(name, samples.collect()));
}

/// The share of each sample in each bin, as an outline.
fn distributions(name: &[&str], metric: &str, unit: &str, mut samples: Vec<(&str, Pen, Vec<f64>)>) -> Figure {
    samples.retain(|sample| !sample.2.is_empty());
    samples.iter_mut().for_each(|sample| sample.2.sort_by(f64::total_cmp));
    let ends: Vec<f64> =
        samples.iter().flat_map(|sample| [TAIL, 1.0 - TAIL].map(|share| quantile(&sample.2, share))).collect();
    let mut x = Axis::around(&format!("{metric} ({unit})"), &ends);
    // No metric is negative, and a bin that reached below 0 would look too empty.
    x.low = x.low.max(0.0);
    let edge = |bin: usize| x.low + (x.high - x.low) * bin as f64 / BINS as f64;
    let outline = |sorted: &[f64]| {
        let below = |bin: usize| sorted.partition_point(|&value| value < edge(bin));
        let share = |bin: usize| 100.0 * (below(bin + 1) - below(bin)) as f64 / sorted.len() as f64;
        Vec::from_iter((0..BINS).flat_map(|bin| [[edge(bin), share(bin)], [edge(bin + 1), share(bin)]]))
    };
    let outlines: Vec<_> = samples.iter().map(|sample| outline(&sample.2)).collect();
    let top = outlines.iter().flatten().map(|point| point[1]).fold(1.0, f64::max);
    let keys: Vec<Key> = samples.iter().map(|sample| Key::Line(sample.1, sample.0.to_owned())).collect();
    let mut chart = Chart::new(metric, x, Axis::between("share of segments (%)", 0.0, 1.05 * top), &keys);
    for (index, (sample, outline)) in samples.iter().zip(&outlines).enumerate() {
        if index == 0 {
            chart.band(&Vec::from_iter(outline.iter().map(|&[x, share]| (x, [0.0, share]))), sample.1);
        }
        chart.line(outline, sample.1);
    }
    chart.finish(name)
}

/// The density around each segment, and its speed.
fn densities(crowd: &CrowdView, settings: &Settings, radius: f64) -> Vec<[f64; 2]> {
    let settings = Settings {
        metrics: vec!["neighbors.mean".into(), "speed.mean".into()],
        neighbor_radius: Some(radius),
        pca_components: None,
        ..settings.clone()
    };
    let measured = Segments::measure(std::slice::from_ref(crowd.tracks), &settings, None);
    let columns: Vec<Vec<f64>> =
        measured.iter().flat_map(|segments| segments.columns().map(|column| column.1)).collect();
    let [neighbors, speeds] = &columns[..] else { return Vec::new() };
    neighbors.iter().zip(speeds).map(|(count, &speed)| [count / (PI * radius * radius), speed]).collect()
}

fn diagram(name: &str, samples: Vec<(&str, Pen, Vec<[f64; 2]>)>) -> Option<Figure> {
    let densest = samples.iter().flat_map(|sample| &sample.2).map(|point| point[0]).fold(0.0, f64::max);
    let width = nice_step(densest.max(1e-6) / 14.0);
    let binned = |points: &[[f64; 2]]| {
        let mut points = points.to_vec();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let bins = points.chunk_by(|a, b| (a[0] / width).floor() == (b[0] / width).floor());
        let summary = |bin: &[[f64; 2]]| {
            let speeds = sorted(bin.iter().map(|point| point[1]));
            (bin[bin.len() / 2][0], [0.25, 0.5, 0.75].map(|share| quantile(&speeds, share)))
        };
        Vec::from_iter(bins.filter(|bin| bin.len() >= FEWEST_SEGMENTS).map(summary))
    };
    let curves: Vec<_> = samples.iter().map(|sample| binned(&sample.2)).collect();
    let fastest = curves.iter().flatten().map(|bin| bin.1[2]).reduce(f64::max)?;
    let densities = Vec::from_iter(curves.iter().flatten().map(|bin| bin.0).chain([0.0]));
    let keys: Vec<Key> = samples.iter().map(|sample| Key::Line(sample.1, sample.0.to_owned())).collect();
    let (x, y) =
        (Axis::around("density (1/m²)", &densities), Axis::between("speed (m/s)", 0.0, (1.08 * fastest).max(0.1)));
    let mut chart = Chart::new("Speed against density", x, y, &keys);
    for (sample, curve) in samples.iter().zip(&curves) {
        let medians = Vec::from_iter(curve.iter().map(|&(density, speeds)| [density, speeds[1]]));
        chart.band(&Vec::from_iter(curve.iter().map(|&(density, speeds)| (density, [speeds[0], speeds[2]]))), sample.1);
        chart.line(&medians, sample.1);
        chart.dots(&medians, sample.1.colour, 2.4, 1.0);
    }
    Some(chart.finish(&["speed-density", name]))
}
