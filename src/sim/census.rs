//! How a building emptied in one episode: who was inside when, who took which exit, and where it was crowded.

use serde::{Deserialize, Serialize};

use super::crowding::{Crowding, Surveyor};
use super::{Episode, Measured};
use crate::error::Result;
use crate::geometry::Point;

/// The density is looked at about this often, in seconds.
const INTERVAL: f64 = 0.5;
/// An exit has a flow if at least so many took it.
const FEWEST_FOR_FLOW: usize = 10;

/// Times are seconds since the alarm, or else since the start. Only agents with a goal count as people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Egress {
    pub people: usize,
    /// Those who had not arrived at the end.
    pub left_inside: usize,
    /// Until all, and until 95%, had arrived. `None` if the episode ended first.
    pub time: Option<f64>,
    pub time_95: Option<f64>,
    /// When the episode ended.
    pub end: f64,
    /// How many had entered and not arrived at each whole second, until all were out or the episode ended.
    pub inside: Vec<u32>,
    /// In the order of [`Scene::exits`](crate::scenario::Scene::exits).
    pub exits: Vec<ExitUse>,
    pub crowding: Crowding,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ExitUse {
    /// Its middle, in the user's coordinates.
    pub at: Point,
    pub people: usize,
    /// People per second, without the first and the last tenth of them.
    pub flow: Option<f64>,
    /// When the last of them arrived.
    pub last: Option<f64>,
}

/// Plays an episode to its end, with the same result as [`Episode::finish`].
pub(crate) fn take_census(mut episode: Episode<'_>) -> Result<(Measured, Egress)> {
    let scene = episode.scene;
    let (rate, alarm) = (scene.spec.rate, scene.alarm_step());
    let period = scene.step_at(INTERVAL).max(1).next_multiple_of(scene.spec.decide_every);
    let mut surveyor = Surveyor::new(scene);
    while !episode.is_over() {
        if episode.step >= alarm && episode.step.is_multiple_of(period) {
            surveyor.note(&episode.crowd, period.min(scene.steps - episode.step) as f64 / rate);
        }
        episode.advance()?;
    }

    let Episode { crowd, progress, .. } = &episode;
    let seconds = |step: usize| step.saturating_sub(alarm) as f64 / rate;
    let people = Vec::from_iter((0..crowd.len).filter(|&agent| crowd.has_goal(agent)));
    let arrival = |agent: usize| progress.finished_at[agent].map(|step| seconds(step as usize));
    let [time, time_95] = [1.0, 0.95].map(|share| progress.egress_step(crowd, 0..crowd.len, share).map(seconds));
    let end = seconds(scene.steps);

    let mut changes = vec![0_i64; time.map_or(end.floor(), f64::ceil) as usize + 1];
    let figures = scene.exits();
    let mut arrivals = vec![Vec::new(); figures.len()];
    for &agent in people.iter().filter(|&&agent| crowd.is(agent, |pack| pack.present | pack.finished)) {
        let entry = seconds(progress.entered_at(scene, agent));
        for (time, change) in [(entry, 1)].into_iter().chain(arrival(agent).map(|time| (time, -1))) {
            changes.get_mut(time.ceil() as usize).into_iter().for_each(|sum| *sum += change);
        }
        // Its goal is the exit that it took, unless that is one of several areas, which any agent may enter.
        let (goal, here) = (crowd.goal(agent), crowd.position(agent));
        let place = if crowd.is(agent, |pack| pack.other_goal & pack.leaves) { here } else { goal };
        let away = |&exit: &usize| figures[exit].distance(place) + 1e-3 * (figures[exit].middle() - goal).length();
        let exit = (0..figures.len()).min_by(|a, b| away(a).total_cmp(&away(b)));
        if let Some((exit, time)) = exit.zip(arrival(agent)).filter(|_| scene.entry(agent).is_none()) {
            arrivals[exit].push(time);
        }
    }
    let running = |sum: &mut i64, change: i64| {
        *sum += change;
        Some(*sum as u32)
    };
    let exits = figures.iter().zip(arrivals).map(|(figure, times)| {
        let times = crate::stats::sorted(times);
        let at = scene.origin.to_user_rounded(figure.middle().xy());
        ExitUse { at, people: times.len(), flow: flow(&times), last: times.last().copied() }
    });
    let egress = Egress {
        people: people.len(),
        left_inside: people.iter().filter(|&&agent| arrival(agent).is_none()).count(),
        time,
        time_95,
        end,
        inside: changes.into_iter().scan(0, running).collect(),
        exits: exits.collect(),
        crowding: surveyor.finish(),
    };
    Ok((episode.finish()?, egress))
}

/// `times` are in order.
fn flow(times: &[f64]) -> Option<f64> {
    let middle = &times[times.len() / 10..times.len() - times.len() / 10];
    let span = middle.last()? - middle.first()?;
    (times.len() >= FEWEST_FOR_FLOW && span > 0.0).then(|| (middle.len() - 1) as f64 / span)
}
