//! The best genome of each cell, and the thresholds by which CMA-MAE tires of the cells that it has visited.

use serde::{Deserialize, Serialize};

use super::grid::{Grid, fitted};
use crate::optimize::rank;

/// The ranges hold at least this many of the best genomes, even if fewer are under the ceiling.
const FEWEST_FITTED: usize = 8;

/// A scored genome.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Elite {
    pub genes: Vec<f64>,
    pub cost: f64,
    /// Its two descriptors.
    pub point: [f64; 2],
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Archive {
    pub grid: Grid,
    elites: Vec<Option<Elite>>,
    /// For each cell, the cost under which a candidate is an improvement. It begins at the ceiling.
    thresholds: Vec<Option<f64>>,
}

impl Archive {
    pub(super) fn new(grid: Grid) -> Self {
        Self { elites: vec![None; grid.cells()], thresholds: vec![None; grid.cells()], grid }
    }

    pub(super) fn elites(&self) -> impl Iterator<Item = &Elite> {
        self.elites.iter().flatten()
    }

    /// Empties the cells. Their thresholds stay.
    pub(super) fn clear(&mut self) {
        self.elites.fill(None);
    }

    pub(super) fn threshold(&self, point: [f64; 2], ceiling: f64) -> f64 {
        self.thresholds[self.grid.cell_of(point)].map_or(ceiling, |own| own.min(ceiling))
    }

    /// Lowers the threshold of a candidate's cell by `rate` of the way to its cost, if it is an improvement.
    pub(super) fn anneal(&mut self, candidate: &Elite, ceiling: f64, rate: f64) {
        let threshold = self.threshold(candidate.point, ceiling);
        if candidate.cost < threshold {
            let lowered = ((1.0 - rate) * threshold + rate * candidate.cost).clamp(candidate.cost, threshold);
            self.thresholds[self.grid.cell_of(candidate.point)] = Some(lowered);
        }
    }

    /// Keeps a candidate if it is the best of its cell.
    pub(super) fn insert(&mut self, candidate: Elite) {
        let place = &mut self.elites[self.grid.cell_of(candidate.point)];
        if place.as_ref().is_none_or(|elite| candidate.cost < elite.cost) {
            *place = Some(candidate);
        }
    }

    /// Fits the ranges that are `free` to the elites and the `candidates` that are under the ceiling.
    pub(super) fn refit(&mut self, candidates: &[&Elite], ceiling: f64, free: [bool; 2]) {
        let pool = Vec::from_iter(self.elites().chain(candidates.iter().copied()));
        let order = rank::order(&Vec::from_iter(pool.iter().map(|member| member.cost)));
        let ranked = order.into_iter().map(|index| pool[index]).enumerate();
        let good = ranked.take_while(|(rank, member)| *rank < FEWEST_FITTED || member.cost <= ceiling);
        let points = Vec::from_iter(good.map(|(_, member)| member.point));
        let ranges = [0, 1].map(|axis| {
            let values = || points.iter().map(|point| point[axis]);
            match values().reduce(f64::min).zip(values().reduce(f64::max)) {
                Some(ends) if free[axis] => fitted(self.grid.ranges[axis], ends.into()),
                _ => self.grid.ranges[axis],
            }
        });
        if ranges != self.grid.ranges {
            let old = std::mem::replace(self, Self::new(Grid { ranges, ..self.grid.clone() }));
            for (cell, threshold) in self.thresholds.iter_mut().enumerate() {
                let middle = Some(self.grid.within(cell, 0.5)).filter(|&middle| old.grid.covers(middle));
                *threshold = middle.and_then(|middle| old.thresholds[old.grid.cell_of(middle)]);
            }
            old.elites.into_iter().flatten().for_each(|elite| self.insert(elite));
        }
    }
}
