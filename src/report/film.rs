//! Tracks as the player reads them (`assets/film.js`): thinned to a budget, and stored as small whole steps.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::format::rounded;
use super::page::Page;
use super::plot::nice_step;
use super::view::{CrowdView, Scenery, Staged, lifetime, walk};
use crate::body::{Body, State};
use crate::geometry::Vec3;

/// The positions of one film in a report, which take about 8 bytes each.
pub(super) const MAX_FILM_SAMPLES: usize = 150_000;
/// The player moves smoothly between frames, so more per second would show little more.
const MAX_FRAME_RATE: f64 = 15.0;
/// If agents would get fewer positions than this on average, some of them are left out.
const FEWEST_SAMPLES: usize = 20;
/// Positions are rounded to about this share of the scene's size.
const RESOLUTION: f64 = 1.0 / 5000.0;
/// How large a recorded person is drawn.
const PERSON_RADIUS: f64 = 0.2;

/// An entry of the player's menu.
#[derive(Serialize)]
pub(super) struct Show {
    label: String,
    note: String,
    /// The ids of the films that play side by side.
    films: Vec<String>,
}

impl Show {
    /// Stores the films of `staged` in the page, with at most `budget` positions in all.
    pub(super) fn of(page: &mut Page, label: &str, note: &str, staged: &Staged, budget: usize) -> Self {
        let each = budget / staged.crowds.len().max(1);
        let store = |crowd| page.store(&film(crowd, staged.scenery_of(crowd), staged.bounds_of(crowd), each));
        Self { label: label.to_owned(), note: note.to_owned(), films: staged.crowds.iter().map(store).collect() }
    }
}

pub(super) fn film(crowd: &CrowdView, scenery: &Scenery, bounds: [[f64; 3]; 2], budget: usize) -> Value {
    let tracks = crowd.tracks;
    let stride = (tracks.tracks.len() * FEWEST_SAMPLES).div_ceil(budget.max(1)).max(1);
    let kept = || tracks.tracks.iter().enumerate().step_by(stride);
    let seconds: f64 = kept().map(|(_, track)| lifetime(track)).map(|(from, to)| to - from).sum();
    let rate = MAX_FRAME_RATE.min(budget as f64 / seconds);
    let size = (0..3).map(|axis| bounds[1][axis] - bounds[0][axis]).fold(1.0, f64::max);
    let unit = nice_step(size * RESOLUTION);

    let mut profiles = IndexSet::<&str>::new();
    let mut actors = Vec::new();
    for (index, track) in kept() {
        let (from, to) = lifetime(track);
        let frames = (((to - from) * rate - 1e-6).ceil() as usize).min(track.times.len().saturating_sub(1));
        let samples: Vec<_> = walk(track, from, to, frames).collect();
        let along = |axis: usize| steps(samples.iter().map(|(_, position)| position[axis] / unit));
        let mut actor = json!({
            "track": index, "id": track.id, "group": track.group, "from": rounded(from, 4), "to": rounded(to, 4),
            "x": along(0), "y": along(1),
        });
        if tracks.three_d {
            actor["z"] = along(2);
        }
        if let Some(life) = crowd.playback.and_then(|playback| playback.lives.get(index)) {
            let angles = |angle: fn(Vec3) -> f32| {
                let forward = samples.iter().filter_map(|&(sample, _)| Some(life.axes.get(sample)?[0]));
                steps(forward.map(|forward| angle(forward).to_degrees().into()))
            };
            actor["yaw"] = angles(|forward| libm::atan2f(forward.y, forward.x));
            if tracks.three_d {
                actor["pitch"] = angles(|forward| libm::atan2f(forward.z, forward.xy().length()));
            }
            if life.end == State::Dead {
                actor["dies"] = true.into();
            }
            if let Some(profile) = life.profile {
                actor["profile"] = profiles.insert_full(profile).0.into();
            }
        }
        actors.push(actor);
    }

    let group = |name: &str| {
        let known = scenery.bodies.iter().find(|body| body.0 == name);
        let (body, radius) = known.map_or((Body::Pedestrian, PERSON_RADIUS), |body| (body.1, body.2));
        json!({ "name": name, "body": body, "radius": radius })
    };
    let unnamed = tracks.groups.is_empty().then_some("people");
    let shots = crowd.playback.iter().flat_map(|playback| &playback.shots).map(|shot| {
        let ends = [shot.from, shot.to].map(|end| end.map(|value| rounded(value, 2)));
        json!({ "time": rounded(shot.time, 4), "ends": ends })
    });
    let scored = crowd.segments.iter().filter(|segment| segment.episode == 0 && segment.track % stride == 0);
    let scored: Vec<_> = scored.collect();
    let scores = scored.iter().step_by(scored.len().div_ceil(budget / 4 + 1).max(1)).map(|segment| {
        json!([segment.track, rounded(segment.start_s, 2), rounded(segment.end_s, 2), rounded(segment.score, 3)])
    });
    let (start, end) = tracks.time_span();
    let millimetres = |points: &[[f64; 2]]| {
        Value::from_iter(points.iter().map(|point| point.map(|value| rounded(value, 3)).to_vec()))
    };
    json!({
        "title": crowd.title,
        "start": if crowd.playback.is_some() { 0.0 } else { rounded(start, 4) },
        "end": rounded(end, 4),
        "unit": unit,
        "bounds": bounds,
        "threeD": tracks.three_d,
        "stride": stride,
        "groups": Value::from_iter(tracks.groups.iter().map(String::as_str).chain(unnamed).map(group)),
        "profiles": profiles,
        "walls": Value::from_iter(scenery.walls.iter().map(|wall| millimetres(wall))),
        "solids": Value::from_iter(scenery.solids.iter().map(|ring| millimetres(ring))),
        "balls": scenery.balls,
        "zones": Value::from_iter(scenery.zones.iter().map(|ring| millimetres(ring))),
        "doors": Value::from_iter(scenery.shut_doors.iter().map(|(ends, [from, to])| {
            json!({ "ends": millimetres(ends), "from": from, "to": to })
        })),
        "goalLines": scenery.goal_lines,
        "goalBalls": scenery.goal_balls,
        "actors": actors,
        "shots": Value::from_iter(shots),
        "scores": Value::from_iter(scores),
    })
}

/// Each rounded value less the one before it.
fn steps(values: impl Iterator<Item = f64>) -> Value {
    let mut last = 0_i64;
    values
        .map(|value| value.round() as i64)
        .map(|value| value.saturating_sub(std::mem::replace(&mut last, value)))
        .collect()
}
