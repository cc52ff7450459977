use super::*;
use crate::random::Rng;
use crate::simd::{Floats, SimdBase, same_on_every_level, vectorize};

/// Even, clustered, queueing, tied, nearly tied, and with strays and broken points.
fn crowds<const D: usize>(count: usize) -> Vec<Vec<[f32; D]>> {
    let mut rng = Rng::new(count as u64);
    let odd = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e9];
    let mut coordinate = |shape: usize, index: usize, axis: usize| match shape {
        0 => rng.between(-20.0, 20.0) as f32,
        1 => (index % 3 * 900) as f32 + rng.normal() as f32,
        2 => rng.between(0.0, if axis == 0 { 900.0 } else { 1.0 }) as f32,
        3 => rng.below(4) as f32,
        4 => rng.below(12) as f32 + rng.between(0.0, 1e-5) as f32,
        _ if rng.chance(0.02) => odd[rng.below(odd.len())],
        _ => rng.between(-20.0, 20.0) as f32,
    };
    let mut crowd =
        |shape| (0..count).map(|index| std::array::from_fn(|axis| coordinate(shape, index, axis))).collect();
    (0..6).map(&mut crowd).collect()
}

fn rebuild<const D: usize>(grid: &mut Grid<D>, points: &[[f32; D]]) {
    let axes: [Vec<f32>; D] = std::array::from_fn(|axis| points.iter().map(|point| point[axis]).collect());
    grid.rebuild(std::array::from_fn(|axis| &axes[axis][..]));
}

fn scan<const D: usize>(points: &[[f32; D]], from: [f32; D], range: f32) -> Vec<Neighbor> {
    let squared = |point: &[f32; D]| (0..D).map(|axis| point[axis] - from[axis]).map(|offset| offset * offset).sum();
    let all = points.iter().enumerate().map(|(index, point)| Neighbor { distance_squared: squared(point), index });
    let mut within: Vec<Neighbor> = all.filter(|neighbor| neighbor.distance_squared < range * range).collect();
    within.sort_by(|a, b| a.partial_cmp(b).unwrap());
    within
}

fn agrees_with_a_scan<const D: usize>() {
    let mut grid = Grid::<D>::default();
    for points in [5000, 0, 1, 16, 17, 300].into_iter().flat_map(crowds::<D>) {
        rebuild(&mut grid, &points);
        let mut order = grid.order().to_vec();
        order.sort_unstable();
        assert!(order.into_iter().eq(0..points.len() as u32));
        for slot in (0..points.len()).step_by(1 + points.len() / 30) {
            let (index, range) = (grid.order()[slot] as usize, if slot % 2 == 0 { 3.0 } else { 1e4 });
            let expected = scan(&points, points[index], range);
            let (nearest, mut within, ranked) = same_on_every_level(|| {
                let (mut nearest, mut within, mut ranks) = (Vec::new(), Vec::new(), [Rank::default(); 10]);
                grid.nearest(points[index], 10, range, &mut nearest);
                grid.for_each_within(points[index], range, |index, distance_squared| {
                    within.push(Neighbor { distance_squared, index });
                });
                vectorize!(simd => grid.nearest_of_block(simd, slot / LANES, Floats::splat(simd, range * range), &mut ranks));
                let lane = slot % LANES;
                let of_lane = |rank: Rank| (rank.found >> lane & 1 == 1).then_some(rank.slot[lane] as usize);
                let quickly = ranks.map(of_lane);
                vectorize!(simd => grid.nearest_exactly(simd, slot / LANES, Floats::splat(simd, range * range), &mut ranks));
                assert_eq!(quickly, ranks.map(of_lane), "both sorts break ties alike");
                (nearest, within, quickly)
            });
            within.sort_by(|a, b| a.partial_cmp(b).unwrap());
            assert_eq!(within, expected);
            assert_eq!(nearest, expected[..expected.len().min(10)]);
            let mut others = expected.iter().filter(|neighbor| neighbor.index != index);
            for found in ranked.map(|slot| Some(grid.order()[slot?] as usize)) {
                assert_ne!(found, Some(index));
                let found = found.map(|index| expected.iter().find(|other| other.index == index).unwrap());
                assert_eq!(found.map(|it| it.distance_squared), others.next().map(|it| it.distance_squared));
            }
        }
    }
}

#[test]
fn queries_in_the_plane_agree_with_a_scan() {
    agrees_with_a_scan::<2>();
}

#[test]
fn queries_in_space_agree_with_a_scan() {
    agrees_with_a_scan::<3>();
}

#[test]
fn a_stray_point_leaves_the_blocks_of_a_crowd_compact() {
    let mut points = crowds::<2>(6400).swap_remove(0);
    points.push([1e30, -1e30]);
    let mut grid = Grid::default();
    rebuild(&mut grid, &points);
    let width = |[low, high]: [[f32; 2]; 2]| (high[0] - low[0]).max(high[1] - low[1]);
    // 16 of these points fill a square of 2 m.
    assert!((0..400).filter(|&block| width(grid.bounds_of_block(block)) > 5.0).count() <= 2);
}
