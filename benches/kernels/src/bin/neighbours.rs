//! Our neighbour search: builds the grid of `points`, and finds the `k` nearest others of each.
//!
//! Prints the CPU seconds, and writes to `found` a row for each point: its index, then those of its neighbours.

#![allow(dead_code, unused_imports, reason = "the included modules serve more than this program")]

#[path = "../../../../src/error.rs"]
mod error;
#[path = "../../../../src/simd.rs"]
mod simd;
#[path = "../../../../src/spatial/mod.rs"]
mod spatial;

use kernels::{argument, mean_cpu_seconds, read, write};
use simd::{Floats, LANES, SimdBase, vectorize};
use spatial::{Grid, Rank};

fn main() -> kernels::Result {
    let (numbers, k) = (read("points", f32::from_le_bytes)?, argument("k")?);
    let points: &[[f32; 2]] = numbers.as_chunks().0;
    let [xs, ys] = [0, 1].map(|axis| Vec::from_iter(points.iter().map(|point| point[axis])));
    let (mut grid, mut ranks, mut found) = (Grid::default(), vec![Rank::default(); k], vec![0; points.len() * (k + 1)]);
    let seconds = mean_cpu_seconds(|| {
        grid.rebuild([&xs, &ys]);
        let order = grid.order();
        for (block, (members, rows)) in order.chunks(LANES).zip(found.chunks_mut(LANES * (k + 1))).enumerate() {
            vectorize!(simd => grid.nearest_of_block(simd, block, Floats::splat(simd, f32::INFINITY), &mut ranks));
            for (lane, (&index, row)) in (0..LANES).zip(members.iter().zip(rows.chunks_exact_mut(k + 1))) {
                row[0] = index;
                row[1..].iter_mut().zip(&ranks).for_each(|(other, rank)| *other = order[rank.slot[lane] as usize]);
            }
        }
    })?;
    println!("{seconds:e}");
    write("found", &found, u32::to_le_bytes)
}
