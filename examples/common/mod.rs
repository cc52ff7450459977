//! What the examples share: runs over many seeds, and the original settings of NEAT.

use std::fmt;

use evocrowd::{Algorithm, Genome, Result, Space, Stop, minimize};

/// A run that has not solved its task by then has failed.
const MAX_EVALUATIONS: u64 = 200_000;

/// NEAT as Stanley and Miikkulainen (2002) set it. The last two settings are our own choice.
pub fn stanley_neat() -> Result<Algorithm> {
    Algorithm::new("neat")?
        .set("population", 150)?
        .set("compatibility_threshold", 3)?
        .set("normalize_distance", false)?
        .set("offspring", "fitness")?
        .set("stagnation", 15)?
        .set("elite_share", 0)?
        .set("champion_species_size", 6)?
        .set("crossover_rate", 0.75)?
        .set("interspecies_rate", 0.001)?
        .set("inherit", "either")?
        .set("weight_reset_rate", 0.1)?
        .set("mutation_sigma", 1)?
        .set("parent_share", 0.2)
}

/// The `N` of `--seeds N`, or 5.
pub fn seeds() -> u64 {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let seeds = match &arguments[..] {
        [] => Some(5),
        [flag, count] if flag == "--seeds" => count.parse().ok().filter(|&count| count > 0),
        _ => None,
    };
    seeds.unwrap_or_else(|| {
        eprintln!("the only option is `--seeds N`, with N at least 1");
        std::process::exit(2)
    })
}

/// How an algorithm did over several seeds.
pub struct Outcome {
    pub runs: u64,
    pub solved: u64,
    /// A run that failed counts with all the evaluations that it was allowed.
    pub mean_evaluations: f64,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} solved, in a mean of {:.0} evaluations", self.solved, self.runs, self.mean_evaluations)
    }
}

/// Searches from each of the seeds `0..runs` until the fitness is down to `target`.
pub fn trials(
    algorithm: &Algorithm,
    space: &Space,
    runs: u64,
    target: f64,
    fitness: impl Fn(&Genome) -> f64,
) -> Result<Outcome> {
    let (mut solved, mut evaluations) = (0, 0);
    for seed in 0..runs {
        let best = minimize(algorithm, space, seed, Stop::after(MAX_EVALUATIONS).or_at(target), &fitness)?;
        solved += u64::from(best.score.fitness <= target);
        evaluations += best.evaluations;
    }
    Ok(Outcome { runs, solved, mean_evaluations: evaluations as f64 / runs as f64 })
}
