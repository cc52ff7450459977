//! HyperNEAT (Stanley, D'Ambrosio and Gauci 2009): NEAT evolves a pattern in space, which gives the weights of layers.

mod cppn;
mod substrate;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::erased::IdleSetting;
use super::neat::{self, Graph, Settings};
use super::{Encoding, Optimizer, setting};
use crate::error::Result;
use crate::genome::{Genome, Score, Space};
use crate::random::Rng;
use cppn::Cppn;
use substrate::Substrate;

/// What follows from the space alone.
#[derive(Debug)]
struct Layout {
    /// One for each network.
    substrates: Vec<Substrate>,
    /// What NEAT searches: a CPPN for each substrate, and the parameters.
    patterns: Encoding,
}

impl Layout {
    fn of(encoding: &Encoding) -> Self {
        let (shapes, parameters) = (&encoding.space.networks, encoding.space.parameters.clone());
        let blank = encoding.space.default_genome().networks;
        let substrates = Vec::from_iter(shapes.iter().zip(&blank).map(|(shape, blank)| Substrate::new(shape, blank)));
        let networks = shapes.iter().zip(&substrates).map(|(shape, own)| cppn::shape(&shape.name, own)).collect();
        let mut space = Space { parameters, networks, ..Space::new() };
        // A pattern is added to the start's weights, so the start is the CPPN that gives 0 everywhere.
        let start = |start: &Genome| Genome { parameters: start.parameters.clone(), ..space.default_genome() };
        space.start = encoding.start.as_ref().map(start);
        let mut patterns = Encoding::of_parameters(&space);
        patterns.has_trained_weights = encoding.has_trained_weights;
        Self { substrates, patterns }
    }

    /// The genome whose networks the CPPNs of `patterns` paint. `graphs` are their genes.
    fn express(&self, patterns: Genome, graphs: &[Graph], encoding: &Encoding) -> Genome {
        let mut genes = encoding.origin.clone();
        let mut weights = genes.iter_mut();
        for ((substrate, network), graph) in self.substrates.iter().zip(&patterns.networks).zip(graphs) {
            let mut cppn = Cppn::new(network, graph.node_ids());
            substrate.links.iter().zip(&mut weights).for_each(|(link, weight)| *weight += cppn.weight(link));
        }
        Genome { parameters: patterns.parameters, ..encoding.decode(&genes) }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    neat: neat::State,
    #[serde(skip)]
    layout: OnceLock<Layout>,
}

impl Optimizer for State {
    const NAME: &'static str = "hyperneat";
    const DESCRIPTION: &'static str = "evolves a pattern that gives the weights from the rays' angles";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        settings.check()
    }

    fn supports(space: &Space) -> Result<(), String> {
        if space.networks.is_empty() { Err("`hyperneat` needs a network to evolve".into()) } else { Ok(()) }
    }

    fn idle_settings(settings: &Settings, space: &Space) -> Vec<IdleSetting> {
        neat::State::idle_settings(settings, space)
    }

    fn new(settings: &Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self> {
        setting::generation_fits(settings.population, encoding.dimension())?;
        let layout = Layout::of(encoding);
        Ok(Self { neat: neat::State::new(settings, &layout.patterns, rng)?, layout: layout.into() })
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        let layout = self.layout.get_or_init(|| Layout::of(encoding));
        let waiting = self.neat.ask(&layout.patterns)?.into_iter().zip(self.neat.waiting_graphs());
        Ok(waiting.map(|(patterns, graphs)| layout.express(patterns, graphs, encoding)).collect())
    }

    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()> {
        self.neat.tell(scores, &self.layout.get_or_init(|| Layout::of(encoding)).patterns, rng)
    }

    fn forget_scores(&mut self, rng: &mut Rng) {
        self.neat.forget_scores(rng);
    }

    fn asks_for_start(&self) -> bool {
        self.neat.asks_for_start()
    }
}

#[cfg(test)]
mod tests;
