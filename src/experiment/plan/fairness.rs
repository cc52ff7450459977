//! Notices of what would make a comparison of algorithms unfair: unlike networks, and a budget that is too small.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use crate::experiment::store::manifest::Cell;
use crate::genome::{Genome, Network, Score, Space};
use crate::optimize::{Algorithm, Search};

/// A budget of this many first generations is taken to hold a second one, which saves trying.
const AMPLE: u64 = 10;

/// How the search of a cell begins.
pub(crate) struct Outset {
    /// The hidden nodes of its first genomes' largest network. `None` without networks.
    pub hidden_nodes: Option<usize>,
    /// The evaluations of two generations, if the budget is less and the algorithm learns from its scores.
    wanted: Option<u64>,
}

impl Outset {
    /// `search` has just been made for `cell`, with the seed 0.
    pub(super) fn of(mut search: Search, algorithm: &Algorithm, space: &Space, cell: &Cell) -> Self {
        let first = search.ask();
        let largest = |genome: &Genome| genome.networks.iter().map(Network::hidden_nodes).max();
        let (hidden_nodes, size) = (first.iter().filter_map(largest).min(), first.len());
        drop(first);
        let second = |mut search: Search, sign: f64| {
            let score = |rank: usize| Score::from_objectives(vec![sign * rank as f64; space.objectives.len().max(1)]);
            search.tell(&Vec::from_iter((0..size).map(score))).ok()?;
            if cell.resample {
                search.forget_scores();
            }
            Some(search.ask())
        };
        let wanted = || {
            let generation = second(search, 1.0)?;
            let wanted = Some((size + generation.len()) as u64).filter(|&wanted| cell.evaluations < wanted)?;
            (second(Search::new(algorithm, space, 0).ok()?, -1.0)? != generation).then_some(wanted)
        };
        // One evaluation is no search, but a trial of the file.
        Self { hidden_nodes, wanted: (2..AMPLE * size as u64).contains(&cell.evaluations).then(wanted).flatten() }
    }
}

/// For `cells`, each with the outset of its search if it has one. A notice that holds in several scenarios stands once.
pub(super) fn notices(cells: &[Cell], outsets: &[Option<Outset>]) -> Vec<String> {
    let searches = Vec::from_iter(cells.iter().zip(outsets).filter_map(|(cell, it)| Some((cell, it.as_ref()?))));
    let mut places: IndexMap<String, IndexSet<&str>> = IndexMap::new();
    for searches in searches.chunk_by(|a, b| a.0.scenario == b.0.scenario) {
        let budgets = searches.iter().filter_map(|(cell, outset)| Some(small_budget(cell, outset.wanted?)));
        for notice in unlike_networks(searches).into_iter().chain(budgets) {
            places.entry(notice).or_default().insert(&searches[0].0.scenario);
        }
    }
    places.into_iter().map(|(notice, names)| format!("{}: {notice}", Vec::from_iter(names).join(", "))).collect()
}

fn small_budget(cell: &Cell, wanted: u64) -> String {
    let Cell { controller, algorithm, evaluations, .. } = cell;
    format!(
        "{controller} {algorithm} needs {wanted} evaluations for two generations and has {evaluations}, so it does \
         little more than sample its start; raise `evaluations`, or lower its population"
    )
}

/// A notice if two algorithms of one scenario share no size of network. Where they share one, that pair is a fair match.
fn unlike_networks(searches: &[(&Cell, &Outset)]) -> Option<String> {
    let mut sizes: IndexMap<&str, BTreeSet<usize>> = IndexMap::new();
    let mut layered = IndexSet::new();
    for (cell, nodes) in searches.iter().filter_map(|(cell, outset)| Some((cell, outset.hidden_nodes?))) {
        sizes.entry(&cell.algorithm).or_default().insert(nodes);
        layered.extend((nodes > 0).then_some(&cell.controller));
    }
    sizes.values().find(|own| sizes.values().any(|other| own.is_disjoint(other)))?;
    let mut alike: IndexMap<&BTreeSet<usize>, Vec<&str>> = IndexMap::new();
    sizes.iter().for_each(|(algorithm, nodes)| alike.entry(nodes).or_default().push(algorithm));
    let starts = alike.iter().map(|(nodes, algorithms)| {
        format!("{} for {}", Vec::from_iter(nodes.iter().map(usize::to_string)).join(" or "), algorithms.join(", "))
    });
    Some(format!(
        "the cells differ in architecture (hidden nodes at the start: {}), so a win may be the network's and not the \
         algorithm's. Add a matched baseline with `hidden = []`: under [controller.{}], or beside the present layers \
         in a [sweep] of that key",
        Vec::from_iter(starts).join("; "),
        layered.first()?,
    ))
}
