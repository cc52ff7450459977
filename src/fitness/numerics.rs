//! Whether what an earlier release scored still holds.
//!
//! Numerics 2 differs from numerics 1 only where it corrects a fault, so most of what was stored is as good as new.

use super::{Champion, Problem};

/// The version of all that decides a run's numbers: the simulation, the detector, the algorithms and their defaults.
/// It rises with any release that changes one bit of them, so that unlike runs are never mixed in silence.
pub(crate) const NUMERICS: u32 = 2;

/// Whether two scores of the same episodes agree. The last digits of a mean depend on the way it is summed.
pub(crate) fn agree(stored: f64, now: f64) -> bool {
    (now - stored).abs() <= 1e-9 * stored.abs()
}

/// Does `work` without logging: it builds again what the user has been told about already.
pub(crate) fn quietly<T>(work: impl FnOnce() -> T) -> T {
    tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), work)
}

impl Problem {
    /// False if a correction since numerics 1 applies to one of its scenes, for any genome.
    pub(crate) fn is_as_in_numerics_1(&self) -> bool {
        self.stages().filter_map(|stage| stage.scene).all(|scene| scene.is_as_in_numerics_1())
    }

    /// Whether a champion of this problem scores what it says. A user's program is not run to find out.
    pub(crate) fn confirms(&self, champion: &Champion) -> bool {
        let now = || self.evaluate(&self.genome_of(champion)?, &champion.seeds);
        self.is_command() || now().is_ok_and(|now| agree(champion.fitness, now.fitness))
    }
}

impl Champion {
    /// Warns if this release would not have found or scored it as the one that wrote it did.
    pub(crate) fn warn_of_other_numerics(&self) {
        // Without its recordings there is no telling, and no score to compare with the stored one either.
        let is_corrected =
            || Problem::new(&self.setup).is_ok_and(|own| !own.is_as_in_numerics_1() || !own.confirms(self));
        if self.numerics > NUMERICS {
            tracing::warn!("this champion comes from a later release with other numerics, so it may score differently");
        } else if self.numerics < NUMERICS && quietly(is_corrected) {
            tracing::warn!(
                "this champion was found with numerics {}, and `{}` has been corrected or changed since, so its stored \
                 fitness of {:.3} may not hold",
                self.numerics,
                self.setup.scenario_name,
                self.fitness
            );
        }
    }
}
