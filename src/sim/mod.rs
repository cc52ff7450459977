//! The step loop: sense, decide, move, score.

mod animation;
mod contacts;
mod goals;
mod meter;
mod motion;
mod obstacles;
mod openings;
mod playback;
mod reflex;
mod run_out;
#[cfg(test)]
mod tests;
mod weapons;

pub(crate) use meter::Meter;
pub(crate) use playback::{Detail, Playback};

use crate::body::{Crowd, Sight, spans};
use crate::control::{Pilot, Plan};
use crate::error::Result;
use crate::genome::Genome;
use crate::scenario::{Measure, Scene};
use crate::simd::vectorize;
use goals::Progress;
use meter::{Gauges, Moment};
use motion::Motion;
use playback::Recorder;
use weapons::Weapons;

/// What one episode gives.
pub(crate) struct Episode {
    /// The value of each meter.
    pub values: Vec<f64>,
    pub playback: Option<Playback>,
}

/// Plays one episode. `genome` must fit the space for which `plan` was made.
pub(crate) fn run(
    scene: &Scene,
    plan: &Plan,
    genome: &Genome,
    seed: u64,
    meters: &[Meter],
    record: Option<Detail>,
) -> Result<Episode> {
    let mut crowd = scene.start(seed)?;
    let mut pilot = Pilot::new(scene, plan, genome, &crowd, seed);
    let mut sight = Sight::new(&plan.fans, &crowd, &scene.world);
    let mut weapons = Weapons::new(scene);
    let mut progress = Progress::new(scene);
    let mut gauges = Gauges::new(meters);
    let mut recorder = record.map(|detail| Recorder::new(scene, detail));
    let counts_contacts = meters.iter().any(|meter| meter.measure() == Measure::Contacts);
    let mut motion = Motion::new(&crowd, counts_contacts);

    let mut until_decision = 0;
    for step in 0..scene.steps {
        progress.admit(scene, &mut crowd, step);
        if let Some(recorder) = &mut recorder {
            recorder.note(&crowd)?;
        }
        if until_decision == 0 {
            until_decision = scene.spec.decide_every;
            sight.look(&crowd, &scene.world);
            gauges.sample(&Moment { scene, plan, crowd: &crowd, progress: &progress, sight: Some(&sight), step });
            crowd.packs.iter_mut().for_each(|pack| pack.touched = 0);
            pilot.decide(&mut crowd, &sight, step);
            actuate(scene, plan, &mut crowd, &sight);
            let shots = weapons.fire(scene, plan, &mut crowd, &sight, step);
            if let Some(recorder) = &mut recorder {
                recorder.note_shots(&crowd, shots, step);
            }
        } else if gauges.is_due(step) {
            gauges.sample(&Moment { scene, plan, crowd: &crowd, progress: &progress, sight: None, step });
        }
        until_decision -= 1;
        motion.advance(scene, &mut crowd, &mut progress.reached);
        openings::keep_to_their_own(scene, &mut crowd);
        progress.settle(scene, &mut crowd, step + 1);
    }
    gauges.sample(&Moment { scene, plan, crowd: &crowd, progress: &progress, sight: None, step: scene.steps });
    let playback = recorder.map(|recorder| recorder.finish(&crowd, &progress, &pilot)).transpose()?;
    Ok(Episode { values: gauges.values(), playback })
}

/// Turns every agent's controls into its speed and turn rate.
fn actuate(scene: &Scene, plan: &Plan, crowd: &mut Crowd, sight: &Sight<'_>) {
    for (party, optics) in scene.parties.iter().zip(&plan.optics) {
        for (index, mut lanes) in spans(party.agents.clone()) {
            lanes &= crowd.packs[index].present & !crowd.packs[index].standing;
            if scene.spec.options.wall_reflex {
                lanes &= !reflex::override_near_walls(scene, party, crowd, index, lanes);
            }
            if lanes != 0 {
                let ahead = optics.and_then(|optics| Some(&sight.distances(optics.fan, index)[optics.ahead?]));
                let pack = &mut crowd.packs[index];
                vectorize!(simd => party.actuators.apply(simd, pack, lanes, ahead));
            }
        }
    }
}
