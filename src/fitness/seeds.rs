//! Finds out whether a seed changes an episode, by playing several side by side.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::part::Part;
use super::problem::Problem;
use crate::error::Result;
use crate::genome::Genome;
use crate::sim::Episode;

impl Problem {
    /// Whether any part plays differently on two of `seeds`, of which there must be two or more. It stops at the first
    /// difference, which for scattered starts is before the first step. Only the answers of a user's program count.
    pub(crate) fn seed_matters(&self, genome: &Genome, seeds: &[u64]) -> Result<bool> {
        for part in &self.parts {
            let (mut first, mut second) = (Vec::new(), trace(part, genome, seeds[1])?);
            for state in trace(part, genome, seeds[0])? {
                first.push(state?);
                if second.next().transpose()? != first.last().copied() {
                    return Ok(true);
                }
            }
            for &seed in &seeds[2..] {
                if trace(part, genome, seed)?.collect::<Result<Vec<_>>>()? != first {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// A hash of every position before each decision, and then one of the objectives. Nothing is played until it is asked for.
fn trace<'a>(part: &'a Part, genome: &'a Genome, seed: u64) -> Result<Box<dyn Iterator<Item = Result<u64>> + 'a>> {
    let Some((scene, plan, meters)) = part.simulated() else {
        return Ok(Box::new(std::iter::once(part.play(genome, seed, true, None, None).map(|it| hash(it.values)))));
    };
    let (mut running, mut has_begun) = (Some(Episode::new(scene, plan, genome, seed, meters, None)?), false);
    let mut next = move || {
        let Some(episode) = running.as_mut().filter(|episode| !episode.is_over()) else {
            return running.take().map(|episode| Ok(hash(episode.finish()?.values))).transpose();
        };
        if std::mem::replace(&mut has_begun, true) {
            episode.advance()?;
        }
        let places = (0..episode.crowd.len).map(|agent| episode.crowd.position(agent));
        Ok(Some(hash(places.flat_map(|place| [place.x, place.y, place.z]).map(f64::from))))
    };
    Ok(Box::new(std::iter::from_fn(move || next().transpose())))
}

fn hash(values: impl IntoIterator<Item = f64>) -> u64 {
    let mut hasher = DefaultHasher::new();
    values.into_iter().for_each(|value| value.to_bits().hash(&mut hasher));
    hasher.finish()
}
