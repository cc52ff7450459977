mod measures;
mod oracles;
mod rates;
mod recordings;

use super::{Method, Settings};
use crate::random::Rng;
use crate::trajectory::{Track, Tracks};

const METHODS: [Method; 4] = [Method::Klpe, Method::Knn, Method::Svm, Method::Pda];

/// Settings for `method`, with few dyads so that PDA is quick.
fn using(method: Method) -> Settings {
    Settings { method, max_dyads: 3000, ..Settings::default() }
}

fn with_metrics(names: &[&str], settings: Settings) -> Settings {
    Settings { metrics: names.iter().map(|&name| name.to_owned()).collect(), ..settings }
}

/// A track at 10 Hz from `start` for `seconds`, at the places that `path` gives for the time since its start.
fn track(id: impl ToString, start: f64, seconds: usize, path: impl Fn(f64) -> [f64; 3]) -> Track {
    let ages = || (0..=10 * seconds).map(|tick| tick as f64 / 10.0);
    Track::new_3d(id.to_string(), ages().map(|age| start + age).collect(), ages().map(path).collect())
}

/// People who weave along a street for 10 s each, at about `pace`.
fn crowd(people: usize, pace: f64, seed: u64) -> Tracks {
    let mut rng = Rng::new(seed);
    let walker = |id: usize| {
        let (speed, sway, phase) = (pace * rng.between(0.8, 1.2), rng.between(0.0, 0.4), rng.between(0.0, 6.0));
        let (x, y) = (rng.between(0.0, people as f64 / 4.0), rng.between(0.0, 6.0));
        track(id, 0.0, 10, |t| {
            [x + speed * t + 0.1 * libm::sin(t + 2.0 * phase), y + sway * libm::sin(0.7 * t + phase), 0.0]
        })
    };
    Tracks::new((0..people).map(walker).collect()).unwrap()
}
