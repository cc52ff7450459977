//! Runs a [`Network`] for 16 agents at once, or for one.

mod activation;

use crate::genome::{Batch, Network};
use crate::simd::*;

/// Computes one step of `network` in every lane.
///
/// `values` has `network.slots()` blocks, and the caller has filled the first with the inputs. The rest is the
/// agents' memory: zero it when an episode begins. Output `k` is left in `values[network.output_slot(k)]`.
#[inline(always)]
pub(crate) fn run<S: Simd>(simd: S, network: &Network, values: &mut [Block]) {
    run_with(simd, network, network.program().2, values);
}

/// A weight for all lanes, or one for each.
pub(crate) trait Weight {
    fn in_lanes<S: Simd>(&self, simd: S) -> Floats<S>;
}

impl Weight for f32 {
    #[inline(always)]
    fn in_lanes<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::splat(simd, *self)
    }
}

impl Weight for Block {
    #[inline(always)]
    fn in_lanes<S: Simd>(&self, simd: S) -> Floats<S> {
        self.load(simd)
    }
}

/// The weights of up to 16 networks that are wired alike, a lane for each.
pub(crate) fn side_by_side<'a>(networks: impl Iterator<Item = &'a Network>) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (lane, network) in (0..LANES).zip(networks) {
        let weights = network.program().2;
        blocks.resize(weights.len(), Block::default());
        blocks.iter_mut().zip(weights).for_each(|(block, &weight)| block.0[lane] = weight);
    }
    blocks
}

/// [`run`] with other `weights` than the network's own.
#[inline(always)]
pub(crate) fn run_with<S: Simd, W: Weight>(simd: S, network: &Network, mut weights: &[W], values: &mut [Block]) {
    let mut slot = network.inputs().len();
    let previous = network.previous_slot();
    for node in 0..network.slots() - previous {
        values[previous + node] = values[slot + node];
    }
    let (batches, mut sources, _) = network.program();
    for batch in batches {
        let (read, rows);
        (read, sources) = sources.split_at(batch.links);
        (rows, weights) = weights.split_at(batch.nodes * (batch.links + 1));
        match batch.nodes {
            1 => run_batch::<S, W, 1>(simd, batch, read, rows, values, slot),
            2 => run_batch::<S, W, 2>(simd, batch, read, rows, values, slot),
            _ => run_batch::<S, W, 3>(simd, batch, read, rows, values, slot),
        }
        slot += batch.nodes;
    }
}

/// Each sum begins with its bias and takes its links in order, so batching never changes a bit.
#[inline(always)]
fn run_batch<S: Simd, W: Weight, const NODES: usize>(
    simd: S,
    batch: &Batch,
    sources: &[u32],
    weights: &[W],
    values: &mut [Block],
    first_slot: usize,
) {
    let links = sources.len();
    let mut rows = [&weights[..links]; NODES];
    let mut sums = [Floats::splat(simd, 0.0); NODES];
    for node in 0..NODES {
        let row = &weights[node * (links + 1)..];
        (rows[node], sums[node]) = (&row[..links], row[links].in_lanes(simd));
    }
    for link in 0..links {
        let value = values[sources[link] as usize].load(simd);
        for node in 0..NODES {
            sums[node] += value * rows[node][link].in_lanes(simd);
        }
    }
    for node in 0..NODES {
        values[first_slot + node].store(activation::apply(simd, batch.activation, sums[node]));
    }
}

/// Runs a [`Network`] step by step, with the same bits as in a simulation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Runner<'a> {
    network: &'a Network,
    values: Vec<Block>,
    outputs: Vec<f32>,
}

impl<'a> Runner<'a> {
    /// A runner with an empty memory.
    pub fn new(network: &'a Network) -> Self {
        Self { network, values: vec![Block::default(); network.slots()], outputs: vec![0.0; network.outputs().len()] }
    }

    /// The outputs for these inputs, each between 0 and 1.
    ///
    /// # Panics
    /// If the number of inputs is not the network's.
    pub fn step(&mut self, inputs: &[f32]) -> &[f32] {
        let Self { network, values, outputs } = self;
        assert_eq!(inputs.len(), network.inputs().len(), "the number of inputs of network `{}`", network.name());
        vectorize!(simd => {
            for (block, &input) in values.iter_mut().zip(inputs) {
                block.store(Floats::splat(simd, input));
            }
            run(simd, network, values);
        });
        for (output, block) in outputs.iter_mut().zip(&values[network.output_slot(0)..]) {
            *output = block.0[0];
        }
        outputs
    }

    /// Clears the memory of a recurrent network, for a new episode.
    pub fn reset(&mut self) {
        self.values.fill(Block::default());
    }
}

#[cfg(test)]
mod tests;
