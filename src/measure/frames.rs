//! Tracks frame by frame, and each person's speed.

use std::borrow::Cow;

use super::Settings;
use crate::error::Result;
use crate::geometry::Point;
use crate::geometry::point::{length, way};
use crate::trajectory::{Track, Tracks};

/// What a speed is near the ends of a track, where its window does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ends {
    /// The frame itself stands in for the missing end of the window.
    SingleSided,
    /// The window shrinks on both sides. The first and the last frame have no speed.
    Adaptive,
    /// There is none.
    Exclude,
}

/// Tracks with a sample in every frame.
pub(crate) struct Frames<'a> {
    pub fps: f64,
    /// The time of frame 0.
    start: f64,
    pub tracks: Cow<'a, [Track]>,
    /// The first frame and the index of each track, in that order.
    entries: Vec<(i64, usize)>,
    /// The frames that a speed looks back and ahead.
    window: usize,
    ends: Ends,
}

/// Somebody in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Person {
    pub at: Point,
    pub track: usize,
    /// The index of the frame within the track.
    pub sample: usize,
}

impl<'a> Frames<'a> {
    pub(crate) fn new(tracks: &'a Tracks, settings: &Settings) -> Result<Self> {
        let (fps, start, tracks) = tracks.in_every_frame()?;
        let first = |track: &Track| ((track.times[0] - start) * fps).round() as i64;
        let mut entries: Vec<_> = tracks.iter().map(first).zip(0..).collect();
        entries.sort_unstable();
        let window = ((settings.speed_window * fps + 1e-9) as usize).max(1);
        Ok(Self { fps, start, tracks, entries, window, ends: settings.ends })
    }

    pub(crate) fn is_interpolated(&self) -> bool {
        matches!(self.tracks, Cow::Owned(_))
    }

    pub(crate) fn time(&self, frame: i64) -> f64 {
        self.start + frame as f64 / self.fps
    }

    /// The whole frames that are nearest to some seconds, and at least 1.
    pub(crate) fn frames_in(&self, seconds: f64) -> usize {
        ((seconds * self.fps).round() as usize).max(1)
    }

    /// The first and the last frame.
    pub(crate) fn span(&self) -> [i64; 2] {
        let lasts = self.entries.iter().map(|&(first, track)| first + self.tracks[track].times.len() as i64 - 1);
        [self.entries.first().map_or(0, |entry| entry.0), lasts.max().unwrap_or(0)]
    }

    /// Each track with its first frame and its index.
    pub(super) fn stretches(&self) -> impl Iterator<Item = (i64, usize, &Track)> {
        self.entries.iter().map(|&(first, track)| (first, track, &self.tracks[track]))
    }

    /// Visits rising frames, each with everybody in it.
    pub(super) fn visit(&self, frames: impl IntoIterator<Item = i64>, mut visit: impl FnMut(i64, &mut Vec<Person>)) {
        let (mut waiting, mut present, mut people) = (self.entries.iter().peekable(), Vec::new(), Vec::new());
        for frame in frames {
            present.extend(std::iter::from_fn(|| waiting.next_if(|entry| entry.0 <= frame)).copied());
            people.clear();
            present.retain(|&(first, track): &(i64, usize)| {
                let sample = (frame - first) as usize;
                let position = self.tracks[track].positions.get(sample);
                people.extend(position.map(|&[x, y, _]| Person { at: [x, y], track, sample }));
                position.is_some()
            });
            visit(frame, &mut people);
        }
    }

    /// The straight distance over the window, by its time.
    pub(crate) fn speed(&self, &Person { track, sample, .. }: &Person) -> Option<f64> {
        let (positions, window) = (&self.tracks[track].positions, self.window);
        let room = [sample, positions.len() - 1 - sample];
        let [back, ahead] = match self.ends {
            // A track that is too short for either side has its speed from end to end.
            Ends::SingleSided if room.iter().all(|&room| room < window) => room,
            Ends::SingleSided => room.map(|room| if room < window { 0 } else { window }),
            Ends::Adaptive => [window.min(room[0]).min(room[1]); 2],
            Ends::Exclude => [if room[0].min(room[1]) < window { 0 } else { window }; 2],
        };
        let [from, to] = [sample - back, sample + ahead].map(|at| [positions[at][0], positions[at][1]]);
        let step = way(from, to);
        (back + ahead > 0).then(|| length(step) * self.fps / (back + ahead) as f64)
    }
}
