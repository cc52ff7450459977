//! NEAT (Stanley and Miikkulainen 2002): networks that grow, in species that shelter new structure.

mod graph;
mod settings;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::erased::IdleSetting;
use super::{Encoding, Optimizer, rank, setting};
use crate::error::Result;
use crate::genome::{Genome, Names, Score, Shape, Space};
use crate::random::Rng;
use graph::Difference;
pub(super) use graph::Graph;
pub(super) use settings::Settings;
use settings::{Inherit, Offspring};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    graphs: Vec<Graph>,
    /// The genes of the free parameters.
    units: Vec<f64>,
}

impl Member {
    /// The compatibility distance over all networks together. Parameters count as shared links.
    fn distance(&self, other: &Self, settings: &Settings) -> f64 {
        let mut difference = Difference::default();
        self.graphs.iter().zip(&other.graphs).for_each(|(own, theirs)| own.compare(theirs, &mut difference));
        let Difference { sizes, matched, gap } = difference;
        let gap = gap + self.units.iter().zip(&other.units).map(|(own, theirs)| (own - theirs).abs()).sum::<f64>();
        let size = if settings.normalize_distance { sizes.0.max(sizes.1).max(1) } else { 1 };
        settings.unmatched_coefficient * (sizes.0 + sizes.1 - 2 * matched) as f64 / size as f64
            + settings.weight_coefficient * gap / (matched + self.units.len()).max(1) as f64
    }

    fn cross(&self, worse: &Self, settings: &Settings, rng: &mut Rng) -> Self {
        let graphs = self.graphs.iter().zip(&worse.graphs);
        let graphs = graphs.map(|(own, theirs)| own.cross(theirs, settings.stay_disabled_rate, rng)).collect();
        let units = self.units.iter().zip(&worse.units);
        Self { graphs, units: units.map(|(&own, &theirs)| if rng.chance(0.5) { theirs } else { own }).collect() }
    }

    fn mutate(&mut self, settings: &Settings, encoding: &Encoding, rng: &mut Rng) {
        self.graphs
            .iter_mut()
            .zip(&encoding.space.networks)
            .for_each(|(graph, shape)| graph.mutate(shape, settings, rng));
        if !self.units.is_empty() && rng.chance(settings.weight_mutation_rate) {
            self.units.iter_mut().for_each(|unit| *unit += settings.parameter_sigma * rng.normal());
            encoding.confine(0, &mut self.units);
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Species {
    representative: Member,
    best: f64,
    /// Generations since `best` fell.
    stale: u32,
    /// Its members in the generation that is being told, best first.
    #[serde(skip)]
    members: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    settings: Settings,
    /// The survivors, then the children that wait for their scores.
    members: Vec<Member>,
    /// The costs of the survivors.
    costs: Vec<f64>,
    species: Vec<Species>,
    #[serde(skip)]
    names: OnceLock<Vec<Arc<Names>>>,
}

impl State {
    /// The genes of the networks of each genome that waits.
    pub(super) fn waiting_graphs(&self) -> impl Iterator<Item = &[Graph]> {
        self.members[self.costs.len()..].iter().map(|member| &member.graphs[..])
    }

    fn speciate(&mut self) {
        self.species.iter_mut().for_each(|species| species.members.clear());
        for (index, member) in self.members.iter().enumerate() {
            let threshold = self.settings.compatibility_threshold;
            let fits = |species: &&mut Species| member.distance(&species.representative, &self.settings) <= threshold;
            match self.species.iter_mut().find(fits) {
                Some(species) => species.members.push(index),
                None => {
                    let representative = member.clone();
                    self.species.push(Species { representative, best: rank::FAILED, stale: 0, members: vec![index] });
                }
            }
        }
        self.species.retain(|species| !species.members.is_empty());
        for species in &mut self.species {
            species.members.sort_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b]));
            let best = self.costs[species.members[0]];
            species.stale = if best < species.best { 0 } else { species.stale.saturating_add(1) };
            species.best = species.best.min(best);
        }
    }

    /// The species that may breed. That of the `champion` always may, so the population never dies out.
    fn thriving(&self, champion: usize) -> Vec<&Species> {
        let limit = self.settings.stagnation;
        self.species
            .iter()
            .filter(|species| limit == 0 || species.stale < limit || species.members[0] == champion)
            .collect()
    }

    /// The members that go on unchanged, best first.
    fn survivors(&self, order: &[usize], thriving: &[&Species]) -> Vec<usize> {
        let mut survives = vec![false; order.len()];
        order[..rank::elites(self.settings.elite_share, order.len())].iter().for_each(|&elite| survives[elite] = true);
        let size = self.settings.champion_species_size;
        for species in thriving.iter().filter(|species| size > 0 && species.members.len() >= size) {
            survives[species.members[0]] = true;
        }
        order.iter().copied().filter(|&member| survives[member]).take(order.len() - 1).collect()
    }

    /// Each species' claim to children.
    fn shares(&self, thriving: &[&Species]) -> Vec<f64> {
        let mean = |species: &&Species| rank::mean(species.members.iter().map(|&member| self.costs[member]));
        let means: Vec<f64> = thriving.iter().map(mean).collect();
        let mut shares = vec![0.0; means.len()];
        match self.settings.offspring {
            Offspring::Rank => {
                for (rank, species) in rank::order(&means).into_iter().enumerate() {
                    shares[species] = (means.len() - rank) as f64;
                }
            }
            Offspring::Fitness => {
                let worst = self.costs.iter().copied().filter(|&cost| cost < rank::FAILED).fold(f64::MIN, f64::max);
                // Halved, so that no difference overflows.
                shares.iter_mut().zip(means).for_each(|(share, mean)| *share = (worst / 2.0 - mean / 2.0).max(0.0));
            }
        }
        shares
    }

    fn child(&self, species: &Species, order: &[usize], encoding: &Encoding, rng: &mut Rng) -> Member {
        let settings = &self.settings;
        let parents = rank::share_of(settings.parent_share, species.members.len()).max(1);
        let (first, second) = rank::pick_two(parents, rng);
        let (first, mut second) = (species.members[first], species.members[second]);
        if !rng.chance(settings.crossover_rate) {
            second = first;
        } else if rng.chance(settings.interspecies_rate) {
            second = order[rank::pick(order.len(), rng)];
        }
        let (better, worse) = if self.costs[second] < self.costs[first] { (second, first) } else { (first, second) };
        let mut child = if better != worse && settings.inherit == Inherit::Either {
            self.members[better].cross(&self.members[worse], settings, rng)
        } else {
            self.members[better].clone()
        };
        child.mutate(settings, encoding, rng);
        child
    }
}

/// Splits `total` in proportion to `shares`, by largest remainder. If all are zero they count as equal.
fn apportion(total: usize, shares: &[f64]) -> Vec<usize> {
    let largest = shares.iter().copied().fold(0.0, f64::max);
    let scaled = shares.iter().map(|share| if largest > 0.0 { share / largest } else { 1.0 });
    let sum: f64 = scaled.clone().sum();
    let exact: Vec<f64> = scaled.map(|share| share / sum * total as f64).collect();
    let mut counts: Vec<usize> = exact.iter().map(|&count| count as usize).collect();
    let shortfalls: Vec<f64> = exact.iter().map(|count| -count.fract()).collect();
    let left = total - counts.iter().sum::<usize>();
    rank::order(&shortfalls).into_iter().take(left).for_each(|index| counts[index] += 1);
    counts
}

impl Optimizer for State {
    const NAME: &'static str = "neat";
    const DESCRIPTION: &'static str = "evolves the structure of networks with their weights";
    const GROWS_NETWORKS: bool = true;
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        settings.check()
    }

    fn supports(space: &Space) -> Result<(), String> {
        if space.networks.is_empty() { Err("`neat` needs a network to evolve".into()) } else { Ok(()) }
    }

    fn idle_settings(settings: &Settings, space: &Space) -> Vec<IdleSetting> {
        let (no_mutation, no_crossover) = (settings.weight_mutation_rate == 0.0, settings.crossover_rate == 0.0);
        setting::idle([
            setting::idle_without_parameters("parameter_sigma", space),
            ("stay_disabled_rate", settings.inherit != Inherit::Either, "it needs `inherit = \"either\"`"),
            ("mutation_sigma", no_mutation, "`weight_mutation_rate` is 0"),
            ("weight_reset_rate", no_mutation, "`weight_mutation_rate` is 0"),
            ("inherit", no_crossover, "`crossover_rate` is 0"),
            ("interspecies_rate", no_crossover, "`crossover_rate` is 0"),
        ])
    }

    fn new(settings: &Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self> {
        let shapes = &encoding.space.networks;
        let graphs: Vec<Graph> = match &encoding.start {
            Some(start) if encoding.has_trained_weights => start.networks.iter().map(Graph::of).collect(),
            _ => shapes.iter().map(Graph::minimal).collect(),
        };
        setting::generation_fits(
            settings.population,
            graphs.iter().map(Graph::size).sum::<usize>() + encoding.dimension(),
        )?;
        let range = encoding.initial_range(settings.initial_range);
        let mut members = vec![Member { graphs, units: encoding.origin.clone() }; settings.population];
        for member in &mut members[usize::from(encoding.start.is_some())..] {
            for (graph, shape) in member.graphs.iter_mut().zip(shapes) {
                graph.change_weights(shape, |weight| weight + rng.between(-range, range));
            }
            member.units = encoding.sample(0..encoding.dimension(), range, rng);
        }
        Ok(Self { settings: settings.clone(), members, costs: Vec::new(), species: Vec::new(), names: OnceLock::new() })
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        let names = self.names.get_or_init(|| encoding.space.networks.iter().map(Shape::names).collect());
        let decode = |member: &Member| Genome {
            networks: member.graphs.iter().zip(names).map(|(graph, names)| graph.network(names)).collect(),
            ..encoding.decode(&member.units)
        };
        Ok(self.members[self.costs.len()..].iter().map(decode).collect())
    }

    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()> {
        self.costs.extend(scores.iter().map(rank::cost));
        self.speciate();
        let order = rank::order(&self.costs);
        let thriving = self.thriving(order[0]);
        let survivors = self.survivors(&order, &thriving);
        let mut next = Vec::with_capacity(order.len());
        next.extend(survivors.iter().map(|&survivor| self.members[survivor].clone()));
        for (species, children) in thriving.iter().zip(apportion(order.len() - next.len(), &self.shares(&thriving))) {
            next.extend((0..children).map(|_| self.child(species, &order, encoding, rng)));
        }
        for species in &mut self.species {
            species.representative = self.members[species.members[rng.below(species.members.len())]].clone();
        }
        self.costs = survivors.iter().map(|&survivor| self.costs[survivor]).collect();
        self.members = next;
        Ok(())
    }

    fn forget_scores(&mut self, _: &mut Rng) {
        self.costs.clear();
    }

    fn asks_for_start(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests;
