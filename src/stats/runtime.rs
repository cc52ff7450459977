//! How long runs take to reach targets, as COCO and IOHprofiler count it. Lower values are better.

use super::sorted;

/// IOHinspector takes as many.
const TARGETS: usize = 50;

/// Targets from `easiest` down to `hardest`: evenly spaced on a logarithmic scale if both are positive, and else on a
/// linear one. None is listed twice.
pub(crate) fn targets(easiest: f64, hardest: f64) -> Vec<f64> {
    let between = |step: usize| {
        let mix = |from: f64, to: f64| {
            let share = step as f64 / (TARGETS - 1) as f64;
            from * (1.0 - share) + to * share
        };
        if hardest > 0.0 { libm::exp(mix(libm::log(easiest), libm::log(hardest))) } else { mix(easiest, hardest) }
    };
    let inner = (1..TARGETS - 1).map(between).filter(|&target| hardest < target && target < easiest);
    let mut targets = sorted(inner.chain([easiest, hardest]));
    targets.reverse();
    targets.dedup();
    targets
}

/// The falling steps of what a curve has reached and keeps: at each time, its highest value from then on. For the best
/// value so far, those are its improvements.
pub(crate) fn kept(curve: impl IntoIterator<Item = (u64, f64)>) -> Vec<(u64, f64)> {
    let mut steps: Vec<(u64, f64)> = Vec::new();
    for (mut since, value) in curve {
        while let Some((earlier, _)) = steps.pop_if(|step| step.1 <= value) {
            since = earlier;
        }
        steps.push((since, value));
    }
    steps
}

/// The first evaluation at which `steps`, whose values fall, are at or under `target`.
pub(crate) fn running_time(steps: &[(u64, f64)], target: f64) -> Option<u64> {
    steps.get(steps.partition_point(|step| step.1 > target)).map(|step| step.0)
}

/// The evaluations of all runs, over the number of runs that got there. One that did not counts with its `budget`.
pub(crate) fn expected_running_time(times: impl IntoIterator<Item = Option<u64>>, budget: u64) -> Option<f64> {
    let add =
        |(spent, reached), time: Option<u64>| (spent + time.unwrap_or(budget), reached + u64::from(time.is_some()));
    let (spent, reached) = times.into_iter().fold((0, 0), add);
    (reached > 0).then(|| spent as f64 / reached as f64)
}

/// The empirical distribution function of running times, of which some never came.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ecdf {
    /// Each distinct time, with the share of all that are no longer.
    pub steps: Vec<(f64, f64)>,
}

impl Ecdf {
    pub(crate) fn of(times: &[Option<u64>]) -> Self {
        let mut count = 0;
        let step = |equal: &[f64]| {
            count += equal.len();
            (equal[0], count as f64 / times.len() as f64)
        };
        let reached = sorted(times.iter().flatten().map(|&time| time as f64));
        Self { steps: reached.chunk_by(|a, b| a == b).map(step).collect() }
    }

    pub(crate) fn at(&self, time: f64) -> f64 {
        self.steps[..self.steps.partition_point(|step| step.0 <= time)].last().map_or(0.0, |step| step.1)
    }
}
