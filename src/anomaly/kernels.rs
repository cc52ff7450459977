//! The detectors' inner loops, for the benchmarks.

use super::pareto::Fronts;
use super::points::{NOBODY, Points};
use super::svm::Svm;
use super::tree::Tree;

/// Points, each of a person of its own.
pub struct Rows(Points);

impl Rows {
    /// From the rows' values, one row after the other.
    pub fn new(values: Vec<f64>, dims: usize) -> Self {
        Self(Points { dims, persons: (0..(values.len() / dims) as u32).collect(), values })
    }
}

/// The distance to the k-th nearest other point of the reference: for each of its points, then for each query.
pub fn klpe(Rows(reference): &Rows, Rows(queries): &Rows, k: usize, answers: &mut Vec<f64>) {
    answers.resize(reference.len() + queries.len(), 0.0);
    let (own, others) = answers.split_at_mut(reference.len());
    let tree = Tree::new(reference);
    let mut searcher = tree.searcher();
    for row in Tree::order(reference) {
        own[row] = searcher.squared_distances(reference.row(row), k, reference.persons[row])[k - 1].sqrt();
    }
    for row in Tree::order(queries) {
        others[row] = searcher.squared_distances(queries.row(row), k, NOBODY)[k - 1].sqrt();
    }
}

/// The decision value of each query, by a machine trained on the reference.
pub fn svm(Rows(reference): &Rows, Rows(queries): &Rows, nu: f64, gamma: f64) -> Vec<f64> {
    let svm = Svm::train(reference, nu, gamma);
    queries.rows().map(|query| svm.support_at(query) - svm.rho).collect()
}

/// The Pareto rank of each dyad, from 1.
pub fn pareto_ranks(values: &[f32], dims: usize) -> Vec<u32> {
    std::hint::black_box(Fronts::new(values, dims)).1
}
