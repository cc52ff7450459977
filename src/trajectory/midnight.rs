//! A clock that shows the time of day, and so starts again at midnight.

pub(super) const DAY_S: f64 = 86_400.0;
/// An agent that is seen this shortly before and after midnight has walked through it.
const WALK_S: f64 = 60.0;
/// Without such an agent, the rows before and after midnight must be closer than this.
const PAUSE_S: f64 = 6.0 * 3600.0;
/// A recording that never rests for this long fills the whole dial, which then does not show where it starts.
const REST_S: f64 = 600.0;

#[derive(Debug, PartialEq)]
pub(super) enum Midnight {
    NotPassed,
    /// The recording starts at this second of the day, and earlier times are those of the next day.
    Passed {
        start: f64,
    },
    Unclear,
}

/// Judges each agent's times, in seconds and in any order. `on_dial` says that they were written as `23:59:59`: plain
/// numbers may well count from the start of a recording, so they need more evidence.
pub(super) fn find<T: Iterator<Item = f64>>(agents: impl Iterator<Item = T> + Clone, on_dial: bool) -> Midnight {
    let ends = |times: T| times.fold([f64::INFINITY, f64::NEG_INFINITY], |[a, b], time| [a.min(time), b.max(time)]);
    let spans: Vec<[f64; 2]> = agents.clone().map(ends).collect();
    let first = spans.iter().map(|span| span[0]).fold(f64::INFINITY, f64::min);
    let last = spans.iter().map(|span| span[1]).fold(f64::NEG_INFINITY, f64::max);
    if first < 0.0 || last >= DAY_S || first + DAY_S - last >= PAUSE_S {
        return Midnight::NotPassed;
    }
    let walked_through = spans.iter().any(|[first, last]| first + DAY_S - last <= WALK_S);
    let mut times: Vec<f64> = agents.flatten().collect();
    times.sort_unstable_by(f64::total_cmp);
    let rests = times.windows(2).map(|two| (two[1] - two[0], two[1]));
    let (rest, start) = rests.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    match (on_dial, walked_through, rest > DAY_S / 2.0) {
        (true, _, true) | (false, true, true) => Midnight::Passed { start },
        (true, true, false) if rest > REST_S => Midnight::Passed { start },
        (true, true, false) => Midnight::Unclear,
        _ => Midnight::NotPassed,
    }
}
