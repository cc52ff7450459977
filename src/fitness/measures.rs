//! A scenario's measures: their real values, each episode's, and the errors between the two.

use std::collections::HashSet;

use super::Problem;
use super::terms::Term;
use crate::error::{Error, Result};
use crate::genome::Genome;
use crate::geometry::{Geometry, Polygon};
use crate::measure::{Curves, Frames, Observation, Quantity, Reading, Settings, Sites};
use crate::scenario::{Scene, Spec};
use crate::stats::mean;
use crate::trajectory::{Track, Tracks};

/// A simulated value counts as at least this share of the real one, and so does a missing one.
const LEAST_RATIO: f64 = 0.01;
/// An episode has ended in a jam if nobody has crossed or left in its last seconds, this many.
const STALL_S: f64 = 5.0;

pub(super) struct Measures {
    /// On the simulation's floor.
    pub sites: Sites,
    /// With their real values, and each with the index of its site.
    blanks: Vec<(usize, Reading)>,
    /// What each site shows in the first episode of the reference. Empty without one.
    recorded: Vec<Curves>,
}

/// One measure of one episode, for plots.
pub(crate) struct Charted {
    pub scenario: String,
    pub measure: String,
    pub has_line: bool,
    pub simulated: Curves,
    pub recorded: Option<Curves>,
    /// Its flow, density and speed under `[target]`.
    pub target: [Option<f64>; 3],
}

impl Measures {
    /// `None` if the scenario has none. A scenario with a `command` has no `scene`, and the floor of its reference.
    pub(super) fn new(
        name: &str,
        spec: &Spec,
        scene: Option<&Scene>,
        reference: &[Tracks],
        terms: &[Term],
    ) -> Result<Option<Self>> {
        if spec.measure.is_empty() {
            return Ok(None);
        }
        let (places, settings) = (spec.sites()?, Settings::default());
        let on = |plan: Option<&Geometry>, solids: &[Polygon]| Sites::new(places.clone(), plan, solids, &settings);
        let recorded_plan = reference.first().and_then(|tracks| tracks.geometry.as_ref());
        let sites = match scene.map(Scene::measured_floor) {
            Some((plan, solids)) => on(Some(&plan), &solids),
            None => on(recorded_plan, &[]),
        };
        let has_own_floor = spec.reference.as_ref().is_some_and(|keys| keys.simulate.is_none());
        let own_sites = recorded_plan.filter(|_| has_own_floor).map(|plan| on(Some(plan), &[]));
        let (mut seen, mut recorded) = (Vec::new(), None);
        for tracks in reference {
            let frames = Frames::new(tracks, &settings)?;
            let observed = own_sites.as_ref().unwrap_or(&sites).observe(&frames);
            recorded.get_or_insert_with(|| curves(&observed, &frames));
            seen.push(observed);
        }

        let mut blanks = Vec::new();
        for (index, site) in places.iter().enumerate() {
            for quantity in site.quantities() {
                let (scenario, measure) = (name.to_owned(), site.name.clone());
                let mut blank = Reading { scenario, measure, quantity, simulated: None, real: None, error: None };
                let values = Vec::from_iter(seen.iter().filter_map(|episode| episode[index].get(quantity)));
                blank.real = spec.target.get(&blank.key()).copied().or(mean(&values).filter(|&real| real > 0.0));
                if blank.real.is_none() && !seen.is_empty() && weighs(terms, quantity) {
                    return Err(unseen(quantity, &seen[0][index]).under(&site.name).under("measure"));
                }
                blanks.push((index, blank));
            }
        }
        for quantity in Quantity::ALL.into_iter().filter(|&quantity| weighs(terms, quantity)) {
            if !blanks.iter().any(|(_, blank)| blank.quantity == quantity && blank.real.is_some()) {
                let (name, place) = (quantity.name(), quantity.place());
                let remedy =
                    format!("give a [measure.NAME] its `{place}`, and a reference or `\"NAME.{name}\"` under [target]");
                let error = Error::setting(quantity.objective(), format!("there is no real {name} to compare with"));
                return Err(error.remedy(remedy).under("objectives"));
            }
        }
        Ok(Some(Self { sites, blanks, recorded: recorded.unwrap_or_default() }))
    }

    /// Measures an episode of `scene`, or of a user's program.
    pub(super) fn read(&self, tracks: &Tracks, scene: Option<&Scene>) -> Result<Vec<Reading>> {
        let frames = Frames::new(tracks, &Settings::default())?;
        let seen = self.sites.observe(&frames);
        let end = scene.map_or_else(|| frames.time(frames.span()[1]), |scene| scene.steps as f64 / scene.spec.rate);
        let means_to_leave = |track: &Track| scene.is_none_or(|scene| scene.means_to_leave(track.group));
        let read = |(site, blank): &(usize, Reading)| {
            let (seen, simulated) = (&seen[*site], seen[*site].get(blank.quantity));
            let error = blank.real.map(|real| {
                let ratio = (simulated.unwrap_or(0.0) / real).max(LEAST_RATIO);
                libm::log(ratio).abs() + libm::log(seen.crossings.shortfall(stuck(&frames, seen, end, means_to_leave)))
            });
            Reading { simulated, error, ..blank.clone() }
        };
        Ok(self.blanks.iter().map(read).collect())
    }
}

/// With times from the first frame, which is when a replay starts.
fn curves(seen: &[Observation], frames: &Frames) -> Vec<Curves> {
    seen.iter().map(|seen| seen.curves(frames, frames.time(frames.span()[0]))).collect()
}

impl Problem {
    /// The tracks of one episode of a part, with no more than its measures need.
    pub(crate) fn measured_tracks(&self, part: usize, genome: &Genome, seed: u64) -> Result<Tracks> {
        self.parts[part].tracks(genome, seed)
    }

    /// The readings of one episode in each part, without the cost of any objective.
    pub(crate) fn readings(&self, genome: &Genome, seed: u64) -> Result<Vec<Reading>> {
        let measured = self.parts.iter().filter(|part| part.measures.is_some());
        Ok(measured.map(|part| part.read(&part.tracks(genome, seed)?)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Every measure of every part, in the tracks that `tracks_of` has for that part.
    pub(crate) fn charted(&self, tracks_of: impl Fn(usize) -> Result<Tracks>) -> Result<Vec<Charted>> {
        let mut charted = Vec::new();
        for (index, (part, (_, spec))) in self.parts.iter().zip(self.setup.specs()).enumerate() {
            let Some(Measures { sites, recorded, .. }) = &part.measures else { continue };
            let tracks = tracks_of(index)?;
            let frames = Frames::new(&tracks, &Settings::default())?;
            let each = sites.sites.iter().zip(curves(&sites.observe(&frames), &frames)).enumerate();
            charted.extend(each.map(|(index, (site, simulated))| Charted {
                scenario: part.name.clone(),
                measure: site.name.clone(),
                has_line: site.line.is_some(),
                simulated,
                recorded: recorded.get(index).cloned(),
                target: Quantity::ALL.map(|quantity| spec.target.get(&quantity.key(&site.name)).copied()),
            }));
        }
        Ok(charted)
    }
}

/// The mean error of a quantity, over the readings that have one.
pub(super) fn mean_error(readings: &[Reading], quantity: Quantity) -> Option<f64> {
    mean(&Vec::from_iter(readings.iter().filter(|it| it.quantity == quantity).filter_map(|it| it.error)))
}

fn weighs(terms: &[Term], quantity: Quantity) -> bool {
    terms.iter().any(|term| term.error_of == Some(quantity) && term.weight != 0.0)
}

/// How many have not passed, if the episode ended in a jam at the time `end`.
///
/// The steady state of the few who got through before a jam can look just like the real one.
fn stuck(frames: &Frames, seen: &Observation, end: f64, means_to_leave: impl Fn(&Track) -> bool) -> usize {
    let last_seen = |track: &Track| track.times[track.times.len() - 1];
    let stays = |track: &&Track| last_seen(track) > end - 0.5 / frames.fps;
    let departures = frames.tracks.iter().filter(|track| !stays(track)).map(last_seen);
    if departures.chain(seen.crossings.0.last().map(|last| frames.time(last.0))).any(|time| time > end - STALL_S) {
        return 0;
    }
    let passed: HashSet<&String> = seen.crossings.0.iter().map(|(_, person)| &frames.tracks[person.track].id).collect();
    frames.tracks.iter().filter(stays).filter(|track| means_to_leave(track) && !passed.contains(&track.id)).count()
}

/// The error of a quantity that the reference does not show.
fn unseen(quantity: Quantity, seen: &Observation) -> Error {
    let fault = match seen.crossings.steady_state() {
        Some(_) => "nobody of the reference walks in this area".to_owned(),
        None => format!("{} of the reference's people pass here, too few for a steady state", seen.crossings.0.len()),
    };
    Error::setting(quantity.place(), fault)
        .remedy("give metres in the reference's coordinates, whose range `evocrowd inspect` shows")
}
