//! The steps past a goal line that exported tracks need.
//!
//! An agent leaves the world as it crosses. A frame rate other than the scenario's may miss that moment, and PedPy
//! ignores the last frame of a track, so neither would count the crossing.

use super::playback::Playback;
use crate::body::Crowd;
use crate::geometry::{Segment, Vec2};
use crate::scenario::Scene;

/// Whoever leaves by a door goes through it at this many metres per second, or faster.
const LEAST_DOOR_SPEED: f32 = 0.5;
/// A run-out stops at this share of the way to a wall.
const SHORT_OF_WALL: f32 = 0.9;
/// The longest run-out, in seconds.
const LONGEST: f32 = 10.0;

/// How an agent that left at a goal line would have gone on.
#[derive(Clone, Copy)]
pub(crate) struct RunOut {
    /// To the line, if it is a door, which the agent only touched.
    to_door: Option<Vec2>,
    velocity: Vec2,
    /// The seconds until a wall stops it.
    lasts: f32,
}

impl RunOut {
    pub(super) fn of(scene: &Scene, crowd: &Crowd, agent: usize) -> Option<Self> {
        if !crowd.is(agent, |pack| pack.finished & pack.line_goal & pack.leaves) {
            return None;
        }
        let (here, velocity) = (crowd.position(agent).xy(), crowd.velocity(agent).xy());
        Some(match scene.door_of(crowd, agent) {
            Some(door) => {
                let to_door = door.nearest(here) - here;
                let velocity = to_door.unit_or_zero() * velocity.length().max(LEAST_DOOR_SPEED);
                Self { to_door: Some(to_door), velocity, lasts: LONGEST }
            }
            None => {
                let wall = scene.limits().tree().first_crossing(Segment::new(here, here + velocity * LONGEST));
                Self { to_door: None, velocity, lasts: LONGEST * wall.map_or(1.0, |(_, share)| share * SHORT_OF_WALL) }
            }
        })
    }
}

impl Playback {
    /// Continues each track that ends at a goal line until two frames at `fps` lie beyond the line.
    pub(crate) fn with_run_outs(&self, fps: f64) -> Self {
        let mut playback = self.clone();
        for (track, life) in playback.tracks.tracks.iter_mut().zip(&mut playback.lives) {
            let Some(RunOut { to_door, velocity, lasts }) = life.run_out else { continue };
            let last = track.times.len() - 1;
            let (end, [x, y, z]) = (track.times[last], track.positions[last]);
            let next = (end * fps + 1e-6).floor() + 1.0;
            let ends_on_frame_beyond = to_door.is_none() && end * fps + 1.0 - next < 1e-6;
            for frame in [next, next + 1.0].into_iter().take(if ends_on_frame_beyond { 1 } else { 2 }) {
                let way = to_door.unwrap_or(Vec2::ZERO) + velocity * ((frame / fps - end) as f32).min(lasts);
                track.times.push(frame / fps);
                track.positions.push([x + f64::from(way.x), y + f64::from(way.y), z]);
                life.axes.push(life.axes[last]);
            }
        }
        playback
    }
}
