//! A comparison of your own: the Kolmogorov-Smirnov distance between the speeds of two crowds.
//!
//! This program is the whole `evocrowd` command, with the objective `speed_ks` added:
//!
//! ```text
//! cargo run --release --example comparison -- run examples/comparison.toml
//! ```

use std::process::ExitCode;

use evocrowd::comparison::{Candidate, Comparison, Quantity, Reference, Values};
use evocrowd::{Error, Registry, Result, Track};

const SPEED_KS: &str = "speed_ks";
/// Speeds are measured over at least this many seconds, so that a camera's jitter and frame rate matter little.
const INTERVAL: f64 = 0.4;

/// The speeds of the reference. Each list is sorted.
pub struct SpeedDistribution {
    all: Vec<f64>,
    /// Those of every second track, and those of the others.
    halves: [Vec<f64>; 2],
}

impl Comparison for SpeedDistribution {
    const QUANTITIES: &[Quantity] =
        &[Quantity::new(SPEED_KS, "The Kolmogorov-Smirnov distance between simulated and reference speeds")];

    fn prepare(reference: &Reference) -> Result<Self> {
        let tracks = || reference.episodes().iter().flat_map(|episode| &episode.tracks);
        let halves = [0, 1].map(|first| speeds(tracks().skip(first).step_by(2)));
        if halves.iter().any(Vec::is_empty) {
            return Err(Error::input(format!("too few tracks of the reference last {INTERVAL} s"))
                .remedy("give a longer recording, or check its frame rate"));
        }
        Ok(Self { all: speeds(tracks()), halves })
    }

    fn compare(&self, candidate: &Candidate) -> Result<Values> {
        let simulated = speeds(candidate.tracks().tracks.iter());
        Ok(Values::new().with(SPEED_KS, distance(&simulated, &self.all)))
    }

    fn floor(&self) -> Values {
        Values::new().with(SPEED_KS, distance(&self.halves[0], &self.halves[1]))
    }
}

/// The speed over each interval of each track, in m/s, from the lowest.
fn speeds<'a>(tracks: impl Iterator<Item = &'a Track>) -> Vec<f64> {
    let mut speeds = Vec::new();
    for track in tracks {
        let mut from = 0;
        for to in 1..track.times.len() {
            let seconds = track.times[to] - track.times[from];
            // The margin keeps a rounded time from making an interval a frame longer.
            if seconds >= INTERVAL - 1e-6 {
                let step = [0, 1, 2].map(|axis| track.positions[to][axis] - track.positions[from][axis]);
                speeds.push(step.iter().map(|metres| metres * metres).sum::<f64>().sqrt() / seconds);
                from = to;
            }
        }
    }
    speeds.sort_by(f64::total_cmp);
    speeds
}

/// The largest gap between the cumulative distributions of two sorted samples, from 0 to 1.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    if a.is_empty() || b.is_empty() {
        // The worst value, so that a search gains nothing by leaving no tracks.
        return 1.0;
    }
    let share_up_to = |sample: &[f64], limit: f64| {
        let count = sample.partition_point(|&speed| speed <= limit);
        count as f64 / sample.len() as f64
    };
    a.iter().chain(b).map(|&speed| (share_up_to(a, speed) - share_up_to(b, speed)).abs()).fold(0.0, f64::max)
}

fn main() -> Result<ExitCode> {
    Registry::global().add_comparison::<SpeedDistribution>()?;
    Ok(evocrowd::cli_main())
}
