//! Shots: one kills, and an agent that is shot at a decision still fires at it.

use crate::body::{Crowd, Sight};
use crate::control::Plan;
use crate::scenario::Scene;
use crate::simd::*;

pub(super) struct Weapons {
    /// The first step at which each agent may fire again. Empty if nobody is armed.
    ready_at: Vec<usize>,
    shots: Vec<(usize, usize)>,
}

impl Weapons {
    pub(super) fn new(scene: &Scene, crowd: &Crowd) -> Self {
        let armed = scene.groups.iter().any(|group| group.spec.weapon.is_some());
        Self { ready_at: vec![0; if armed { crowd.len } else { 0 }], shots: Vec::new() }
    }

    /// Fires every loaded weapon that has an enemy straight ahead and in range. Returns each shooter and victim.
    pub(super) fn fire(
        &mut self,
        scene: &Scene,
        plan: &Plan,
        crowd: &mut Crowd,
        sight: &Sight<'_>,
        step: usize,
    ) -> &[(usize, usize)] {
        self.shots.clear();
        for (group, optics) in scene.groups.iter().zip(&plan.optics) {
            let weapon = group.spec.weapon.filter(|weapon| weapon.range > 0.0);
            let (Some(weapon), Some((fan, Some(ray)))) = (weapon, optics.map(|optics| (optics.fan, optics.ahead)))
            else {
                continue;
            };
            for (index, lanes) in crowd.spans(group.agents.clone()) {
                let (distances, met) = (&sight.distances(fan, index)[ray], sight.met(fan, index, ray));
                let aimed = vectorize!(simd => {
                    (distances.load(simd).simd_lt(weapon.range as f32) & met.load(simd).simd_ge(0.0)).to_bitmask()
                });
                for lane in lanes_of(lanes & aimed & crowd.packs[index].present) {
                    let (agent, victim) = (index * LANES + lane, met.0[lane] as usize);
                    if scene.group(victim).side != group.side && step >= self.ready_at[agent] {
                        self.shots.push((agent, crowd.place_of(victim, lane)));
                        self.ready_at[agent] = step + scene.step_at(weapon.reload);
                    }
                }
            }
        }
        for &(_, victim) in &self.shots {
            let (pack, lane) = crowd.slot_mut(victim);
            pack.dead |= 1 << lane;
            pack.present &= !pack.dead;
            pack.travelling &= !pack.dead;
        }
        &self.shots
    }
}
