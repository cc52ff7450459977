//! XOR. It needs no library, so the benchmarks give others the same code.

const CASES: [([f64; 2], f64); 4] = [([0.0, 0.0], 0.0), ([0.0, 1.0], 1.0), ([1.0, 0.0], 1.0), ([1.0, 1.0], 0.0)];
pub const INPUTS: [&str; 2] = ["a", "b"];
/// Below any other fitness, so the search stops at the first solution.
pub const SOLVED: f64 = -17.0;

/// The published fitness, negated because a search minimises.
pub fn fitness(mut network: impl FnMut([f64; 2]) -> f64) -> f64 {
    let errors = CASES.map(|(inputs, wanted)| (network(inputs) - wanted).abs());
    let closeness = 4.0 - errors.iter().sum::<f64>();
    if errors.iter().all(|&error| error < 0.5) { SOLVED } else { -closeness * closeness }
}
