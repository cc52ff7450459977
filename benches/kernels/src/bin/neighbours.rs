//! Our neighbour search: builds the grid of `points`, and finds the `k` nearest others of each.
//!
//! Prints the CPU seconds, and writes to `found` a row for each point: its index, then those of its neighbours.

use evocrowd::kernels::{NeighborSearch, Neighbors};
use kernels::{argument, mean_cpu_seconds, read, write};

fn main() -> kernels::Result {
    let (numbers, k) = (read("points", f32::from_le_bytes)?, argument("k")?);
    let points: &[[f32; 2]] = numbers.as_chunks().0;
    let [xs, ys] = [0, 1].map(|axis| Vec::from_iter(points.iter().map(|point| point[axis])));
    let (mut search, mut found) = (NeighborSearch::default(), vec![0; points.len() * (k + 1)]);
    let seconds = mean_cpu_seconds(|| {
        let mut rows = found.chunks_exact_mut(k + 1);
        let note = |index: usize, neighbours: Neighbors<'_>| {
            let row = rows.next().expect("there is a row for each point");
            row[0] = index as u32;
            row[1..].iter_mut().zip(neighbours).for_each(|(place, other)| *place = other);
        };
        search.run([&xs, &ys], (k, f32::INFINITY), |_| true, note);
    })?;
    println!("{seconds:e}");
    write("found", &found, u32::to_le_bytes)
}
