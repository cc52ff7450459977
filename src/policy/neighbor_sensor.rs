//! The weighted sums over each agent's neighbours, from which its sense of them is made.

use crate::body::{Crowd, Locator};
use crate::geometry::{Vec2, Vec3};

/// Along the world's axes.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    /// Of the weights.
    pub total: f32,
    /// Of the directions to the neighbours.
    pub side: Vec2,
    /// Of their velocities relative to the agent's.
    pub flow: Vec2,
    /// The nearest one's term of `side`.
    pub nearest: Vec2,
}

#[derive(Default)]
pub(super) struct NeighborSensor {
    /// For each agent, the distance at which neighbours fade from its senses; 0 if it does not sense them.
    scales: Vec<f32>,
    sums: Vec<Sums>,
    locator: Locator,
    /// The position, level velocity and scale of each agent that the locator lists.
    listed: Vec<(Vec3, Vec2, f32)>,
    /// Places in that list.
    near: Vec<usize>,
}

impl NeighborSensor {
    pub(super) fn new(scales: Vec<f32>) -> Self {
        Self { sums: vec![Sums::default(); scales.len()], scales, ..Self::default() }
    }

    pub(super) fn round(&self, agent: usize) -> Sums {
        self.sums[agent]
    }

    /// Agents take their turns in the order of their places, so that a large crowd finds its neighbours in the cache.
    pub(super) fn refresh(&mut self, crowd: &Crowd) {
        self.locator.rebuild(crowd, crowd.present());
        self.listed.clear();
        let listing = |agent: usize| (crowd.position(agent), crowd.velocity(agent).xy(), self.scales[agent]);
        self.listed.extend(crowd.present().map(listing));
        for index in self.locator.grid.order().iter().map(|&index| index as usize) {
            let (position, own, scale) = self.listed[index];
            if scale == 0.0 {
                continue;
            }
            self.near.clear();
            let point = [position.x, position.y, position.z];
            self.locator.grid.for_each_within(point, scale, |other, _| self.near.push(other));
            let (mut sums, mut heaviest) = (Sums::default(), 0.0);
            for &other in &self.near {
                let (offset, velocity) = (self.listed[other].0 - position, self.listed[other].1);
                let distance = offset.length();
                if distance > 1e-6 {
                    let (closeness, towards) = (1.0 - distance / scale, offset.xy() / distance);
                    let weight = closeness * closeness;
                    sums.total += weight;
                    sums.side += towards * weight;
                    sums.flow += (velocity - own) * weight;
                    if weight > heaviest {
                        (heaviest, sums.nearest) = (weight, towards * weight);
                    }
                }
            }
            self.sums[self.locator.agents[index]] = sums;
        }
    }
}
