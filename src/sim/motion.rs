//! One step of motion: turn, advance, resolve contacts, and see who has reached a goal.

use super::contacts::Contacts;
use super::ensemble_contacts::EnsembleContacts;
use super::goals;
use super::obstacles::{self, Nearby};
use crate::body::{Crowd, Lanes, Pack, Vectors};
use crate::scenario::Scene;
use crate::simd::*;

/// What moving a crowd keeps from step to step.
pub(super) struct Motion {
    /// `None` if agents neither push each other nor count their contacts.
    contacts: Option<Contacts>,
    /// Takes its place in an ensemble.
    ensemble: Option<EnsembleContacts>,
    /// One for each pack.
    nearby: Vec<Nearby>,
}

impl Motion {
    pub(super) fn new(crowd: &Crowd, counts_contacts: bool) -> Self {
        let contacts = (counts_contacts || crowd.count(|pack| pack.solid) > 0).then(|| Contacts::new(crowd));
        let ensemble = crowd.is_ensemble.then(|| EnsembleContacts::new(crowd));
        Self { contacts, ensemble, nearby: vec![Nearby::default(); crowd.packs.len()] }
    }

    /// For when a door has moved.
    pub(super) fn forget_walls(&mut self) {
        self.nearby.fill(Nearby::default());
    }

    /// Moves every agent in the world, and lists each pack's lanes that have `reached` a line or ball goal.
    #[inline(always)]
    pub(super) fn advance(&mut self, scene: &Scene, crowd: &mut Crowd, reached: &mut Vec<(usize, Lanes)>) {
        if scene.world.three_d {
            vectorize!(simd => self.advance_in::<_, true>(simd, scene, crowd, reached));
        } else {
            vectorize!(simd => self.advance_in::<_, false>(simd, scene, crowd, reached));
        }
    }

    /// The lanes, of any pack, in which [`Nearby::pushed_far`] was ever set.
    pub(super) fn pushed_far(&self) -> Lanes {
        self.nearby.iter().fold(0, |lanes, nearby| lanes | nearby.pushed_far)
    }

    #[inline(always)]
    fn advance_in<S: Simd, const THREE_D: bool>(
        &mut self,
        simd: S,
        scene: &Scene,
        crowd: &mut Crowd,
        reached: &mut Vec<(usize, Lanes)>,
    ) {
        for pack in &mut crowd.packs {
            if pack.present != 0 {
                turn_and_move::<S, THREE_D>(simd, pack, scene.dt);
            }
        }
        if let Some(contacts) = self.ensemble.as_mut().filter(|_| !THREE_D) {
            contacts.resolve(simd, &mut crowd.packs);
        } else if let Some(contacts) = &mut self.contacts {
            contacts.resolve::<S, THREE_D>(simd, crowd);
        }
        let limits = scene.limits_of(crowd);
        for (index, (pack, near)) in crowd.packs.iter_mut().zip(&mut self.nearby).enumerate() {
            if pack.present != 0 {
                obstacles::keep_out::<S, THREE_D>(simd, pack, &scene.world.balls, limits, near);
                let lanes = goals::reached::<S, THREE_D>(simd, pack);
                if lanes != 0 {
                    reached.push((index, lanes));
                }
            }
        }
    }
}

/// Turns the body's frame by its spin, by Rodrigues' formula, and advances along the new heading.
#[inline(always)]
fn turn_and_move<S: Simd, const THREE_D: bool>(simd: S, pack: &mut Pack, dt: f32) {
    let present = Mask::from_bitmask(simd, pack.present);
    let (forward, left) = (Vectors::<S, THREE_D>::load(simd, &pack.forward), Vectors::load(simd, &pack.left));
    let (turn, pitch) = (pack.spin[0].load(simd) * dt, pack.spin[1].load(simd) * dt);
    let square = if THREE_D { turn * turn + pitch * pitch } else { turn * turn };
    // sin(h) / h and (1 - cos h) / h^2, as series in h^2 that are exact to f32 for an angle h up to 1.
    let sine = series(simd, square, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let versine = series(simd, square, [0.5, -1.0 / 24.0, 1.0 / 720.0, -1.0 / 40_320.0, 1.0 / 3_628_800.0]);
    let mut heading = forward + left * (sine * turn) - forward * (versine * square);
    let side = if THREE_D {
        let up = forward.cross(left);
        heading = heading - up * (sine * pitch);
        left - forward * (sine * turn) + (up * pitch - left * turn) * (versine * turn)
    } else {
        left
    };
    // One step of Newton's method keeps the frame orthonormal over any number of steps.
    heading = heading * (heading.dot(heading) * -0.5 + 1.5);
    let side = if THREE_D {
        let side = side - heading * side.dot(heading);
        side * (side.dot(side) * -0.5 + 1.5)
    } else {
        Vectors { x: -heading.y, y: heading.x, z: side.z }
    };
    heading.store_where(present, &mut pack.forward);
    side.store_where(present, &mut pack.left);

    let position = Vectors::load(simd, &pack.position);
    pack.before[0].store(position.x);
    pack.before[1].store(position.y);
    (position + heading * (pack.speed.load(simd) * dt)).store_where(present, &mut pack.position);
}

#[inline(always)]
fn series<S: Simd>(simd: S, x: Floats<S>, terms: [f32; 5]) -> Floats<S> {
    let square = x * x;
    let high = x * terms[3] + terms[2] + square * Floats::splat(simd, terms[4]);
    x * terms[1] + terms[0] + square * high
}
